//! Replaces files atomically, and keeps them from other users.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::model::suite::Suite;

/// Starts the name of a file that is still being written.
const DRAFT_PREFIX: &str = ".tmp";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readers {
    Owner,
    /// As the user's umask allows.
    Anyone,
}

impl Readers {
    /// A recording holds its project's source, unlike a dataset that was made from reports.
    pub fn of_dataset(suite: &Suite) -> Self {
        if suite.is_recording() { Self::Owner } else { Self::Anyone }
    }
}

pub(super) fn options(readers: Readers) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    if readers == Readers::Owner {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options
}

/// Removes all permissions of the group and of others.
#[cfg(unix)]
pub(crate) fn restrict_to_owner(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mode = path.metadata()?.permissions().mode();
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))
}

/// A user's folders are private already.
#[cfg(not(unix))]
pub(crate) fn restrict_to_owner(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Replaces the file whole, or not at all.
pub(crate) fn replace_file(
    path: &Path,
    readers: Readers,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder_of(path), |path| options(readers).create_new(true).open(path))?;
    let mut out = BufWriter::new(draft.as_file_mut());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// Removes the half-written files that killed commands have left.
pub(crate) fn remove_drafts(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            _ = fs::remove_file(entry.path());
        }
    }
}
