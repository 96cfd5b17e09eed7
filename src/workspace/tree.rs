//! The recorded files as they are in the working tree now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::inputs::States;
use super::{Environment, FileIndex, files};
use crate::model::suite::{File, Recording};

/// What a recording is compared with.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree {
    /// Each recorded file, in the form in which it was recorded.
    pub files: BTreeMap<String, File>,
    /// The other files that might be code or tests.
    pub others: BTreeSet<String>,
    /// The texts of those of `others` that are new.
    pub new_texts: BTreeMap<String, String>,
    /// Digests of the files that bear on all tests.
    pub configuration: BTreeMap<String, String>,
    /// Each link, with the path of what it leads to.
    pub links: BTreeMap<String, String>,
    /// The edited files that the language's own tools refuse, each with the line.
    pub syntax_errors: BTreeMap<String, u32>,
    /// `None` if they have not been looked at.
    pub inputs: Option<States>,
    /// `None` if only running the tests can tell.
    pub environment: Option<Environment>,
}

impl Tree {
    /// The paths of the recorded sources that differ now, or are gone.
    pub fn edited_sources<'a>(&self, recording: &'a Recording) -> Vec<&'a str> {
        let edited =
            recording.files.iter().filter(|old| old.source.is_some() && self.files[&old.id] != **old);
        edited.map(|file| file.id.as_str()).collect()
    }

    pub fn read(root: &Path, recording: &Recording, file_index: &FileIndex) -> Self {
        let now = recording.files.iter().map(|file| (file.id.clone(), files::read_like(root, file)));
        let mut tree = Self { files: now.collect(), links: file_index.links.clone(), ..Self::default() };
        if let Some(provenance) = &recording.provenance {
            tree.others = file_index
                .others(provenance, |path| tree.files.get(path).is_some_and(|file| file.source.is_some()));
            tree.configuration = file_index.configuration(root, provenance);
            let new = tree.others.difference(&provenance.others);
            tree.new_texts =
                new.filter_map(|path| Some((path.clone(), files::text(&files::at(root, path))?))).collect();
        }
        tree
    }
}
