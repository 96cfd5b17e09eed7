//! Keeps the user's reports as they are while tests run again out of sight.

use std::path::PathBuf;

use walkdir::WalkDir;

use crate::runner::record::{Observed, RunnerReport};
use crate::workspace::files;

/// Each file that a run has written its reports to, with its content.
pub(super) struct SavedReports(Vec<(PathBuf, Vec<u8>)>);

/// Only a build has folders that hold nothing but reports.
fn report_files(report: &RunnerReport) -> impl Iterator<Item = PathBuf> {
    let depth = usize::from(report.is_in_a_build);
    let entries =
        report.reports.iter().flat_map(move |place| WalkDir::new(files::unescape(place)).max_depth(depth));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

impl SavedReports {
    pub fn new(observed: &Observed) -> Self {
        Self(
            observed
                .report
                .iter()
                .flat_map(report_files)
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
