//! Keeps the user's reports as they are while tests run again out of sight.

use std::path::PathBuf;

use walkdir::WalkDir;

use crate::runner::record::Observed;
use crate::workspace::files;

/// Each file that a run has written its reports to, with its content.
pub(super) struct SavedReports(Vec<(PathBuf, Vec<u8>)>);

fn report_files(observed: &Observed) -> impl Iterator<Item = PathBuf> {
    let places = observed.report.iter().flat_map(|report| &report.reports);
    let entries = places.flat_map(|place| WalkDir::new(files::unescape(place))).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

impl SavedReports {
    pub fn new(observed: &Observed) -> Self {
        Self(
            report_files(observed)
                .filter_map(|path| Some((path.clone(), std::fs::read(path).ok()?)))
                .collect(),
        )
    }

    pub fn restore(self) -> std::io::Result<()> {
        for (path, content) in self.0 {
            if std::fs::read(&path).ok().as_ref() != Some(&content) {
                std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
                std::fs::write(path, content)?;
            }
        }
        Ok(())
    }
}
