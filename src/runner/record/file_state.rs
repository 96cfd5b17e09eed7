//! The state of a file or a folder at one moment, to tell later whether it has changed.

use std::collections::BTreeSet;
use std::path::Path;

use crate::workspace::{Stamp, files};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileState {
    /// Nothing is there, or something that is neither a file nor a folder.
    Missing,
    File(Stamp),
    Folder(BTreeSet<String>),
}

impl FileState {
    /// Parses the state in a recorder's `saw` note.
    pub(super) fn parse(text: &str) -> Self {
        match text.strip_prefix('/') {
            Some(names) => Self::Folder(names.split_terminator('/').map(Into::into).collect()),
            None => Stamp::parse(text).map_or(Self::Missing, Self::File),
        }
    }

    pub(super) fn read(path: &Path) -> Self {
        match path.read_dir() {
            Ok(entries) => {
                Self::Folder(entries.flatten().map(|entry| files::escape(entry.file_name())).collect())
            }
            Err(_) => Stamp::of_file(path).map_or(Self::Missing, Self::File),
        }
    }
}
