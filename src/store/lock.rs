//! Lets one command at a time write a store. Readers need no lock, as a store is replaced atomically.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::output;
use super::output::{Readers, folder_of};

/// The ending of the lock's file, which lies beside the store.
pub(crate) const ENDING: &str = ".whytest-lock";

pub(crate) fn name(store: &Path) -> String {
    format!(".{}{ENDING}", store.file_name().unwrap_or_default().display())
}

/// A lock on a store. The system releases it if the process dies, and dropping it removes its file.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
    has_made_folder: bool,
}

impl Lock {
    /// `None` while another process holds it.
    pub fn try_new(store: &Path) -> io::Result<Option<Self>> {
        let folder = folder_of(store);
        let has_made_folder = !folder.exists();
        if has_made_folder {
            fs::create_dir_all(folder)?;
            output::restrict_to_owner(folder)?;
        }
        let path = folder.join(name(store));
        let file = match output::options(Readers::Owner).create(true).open(&path) {
            // The last holder has just removed the folder.
            Err(error) if error.kind() == ErrorKind::NotFound && !folder.exists() => return Ok(None),
            opened => opened?,
        };
        match file.try_lock() {
            Ok(()) if is_still_at(&file, &path) => Ok(Some(Self { path, _file: file, has_made_folder })),
            Ok(()) | Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// The last holder may have removed the file after this process opened it.
#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    matches!((file.metadata(), path.metadata()), (Ok(opened), Ok(named)) if opened.ino() == named.ino())
}

#[cfg(not(unix))]
fn is_still_at(_: &File, path: &Path) -> bool {
    path.exists()
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
        if self.has_made_folder {
            // This fails if a store has been saved in it.
            _ = fs::remove_dir(folder_of(&self.path));
        }
    }
}
