//! The recorders' own source, which is embedded in the program.

use std::path::Path;

use anyhow::{Context, Result};
use include_dir::Dir;

use crate::workspace::machine_cache;

pub(super) fn unpack(files: &Dir<'_>, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| files.extract(folder))
        .context("the recorder cannot be unpacked")
}

/// Tells the versions of a recorder apart.
pub(super) fn digest(files: &Dir<'_>) -> String {
    let own = files.files().map(|file| (file.path(), file.contents_utf8()));
    machine_cache::key(&(Vec::from_iter(own), Vec::from_iter(files.dirs().map(digest))))
}
