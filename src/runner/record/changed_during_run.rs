//! Finds the files that changed while the tests ran, so that no result is credited to a version it did not see.
//!
//! A recorder reports the state in which it found each file that a test read. For what whytest or a build reads
//! beforehand, the file index has the stamps. Either is compared with the file's state after the run.

use std::collections::{BTreeMap, BTreeSet};

use super::file_state::FileState;
use super::process::Process;
use super::{Observed, Request};
use crate::model::suite::{Input, InputKind, Suite};
use crate::workspace::{FileIndex, Globs, files};

/// Which source files the processes of a run loaded, and whether they agree on the texts.
#[derive(Default)]
pub(super) struct SourceUse {
    /// The files that some process loaded. The others were only described.
    loaded: BTreeSet<String>,
    /// The files of which two processes had different texts.
    differing: BTreeSet<String>,
    /// Whether a build compiled them, and copied resources, at a moment that no recorder saw.
    is_built: bool,
}

impl SourceUse {
    pub fn new(processes: &[Process], is_built: bool) -> Self {
        let (mut sources, mut texts) = (Self { is_built, ..Self::default() }, BTreeMap::new());
        for (module, file) in processes.iter().flat_map(|process| &process.files) {
            if module.is_some() {
                sources.loaded.insert(file.path.clone());
            }
            if **texts.entry(&file.path).or_insert(&file.source) != file.source {
                sources.differing.insert(file.path.clone());
            }
        }
        sources
    }
}

pub(super) struct Races<'a> {
    pub request: &'a Request,
    pub file_index: &'a FileIndex,
    pub observed: &'a Observed,
    pub sources: SourceUse,
}

impl Races<'_> {
    /// Marks the files, folders and links whose recorded state may not be the one that the tests saw, and returns
    /// them. The suite's digests must have been taken already, so that a save after this check counts as a later edit.
    pub fn mark(&self, suite: &mut Suite) -> BTreeSet<String> {
        let saved = self.saved_since_file_index();
        let unsettled = self.unsettled(suite, &saved);
        suite.unsettle(&unsettled);
        for file in suite.recording.files.iter_mut().filter(|file| file.source.is_some()) {
            // Its text is from the run and its digest from afterwards, so only the text may be trusted.
            if saved.contains(file.id.as_str()) || !self.file_index.stamps.has_file(&file.id) {
                file.digest = None;
            }
        }
        unsettled
    }

    fn unsettled(&self, suite: &Suite, saved: &BTreeSet<&str>) -> BTreeSet<String> {
        let mut unsettled = self.sources.differing.clone();
        for (path, states) in &self.observed.seen {
            let now = FileState::read(&files::at(&self.request.root, path));
            if states.iter().any(|seen| self.differs(path, seen, &now)) {
                unsettled.insert(path.clone());
            }
        }
        let test_files = Globs::lenient(&suite.recording.provenance().test_files);
        let language = self.request.recorder.language();
        for &path in saved {
            let is_unneeded =
                self.request.plan.as_ref().is_some_and(|plan| plan.unneeded_files.contains(path));
            // The runner finds tests and their helpers by name, and the file may have been away just then.
            let is_found_by_name =
                test_files.matches(path) || (language.is_source(path) && language.is_test_code(path));
            let may_be_overlooked = is_found_by_name && !is_unneeded && !self.sources.loaded.contains(path);
            let is_read_beforehand = self.sources.is_built
                || self.file_index.configures(path)
                || self.file_index.links.contains_key(path);
            let may_be_read_unseen =
                suite.recording.provenance().inputs.contains_key(&Input::new(InputKind::File, path));
            if is_read_beforehand || may_be_overlooked || may_be_read_unseen {
                unsettled.insert(path.to_owned());
            }
        }
        for file in &suite.recording.files {
            let path = file.id.as_str();
            let is_seen = self.observed.seen.contains_key(path)
                || (self.sources.loaded.contains(path) && !self.sources.is_built);
            let is_new = match path.strip_suffix('/') {
                Some(folder) => self.file_index.stamps.has_other_entries(&self.request.root, folder),
                None => self.file_index.lacks(path) && (file.source.is_some() || file.digest.is_some()),
            };
            if is_new && !is_seen {
                unsettled.insert(path.to_owned());
            }
        }
        unsettled.retain(|path| !self.observed.has_written(path));
        unsettled
    }

    /// A folder may differ by what the tests and their runner leave in it.
    fn differs(&self, path: &str, seen: &FileState, now: &FileState) -> bool {
        let (FileState::Folder(seen), FileState::Folder(now)) = (seen, now) else { return seen != now };
        let folder = path.trim_start_matches("./");
        seen.symmetric_difference(now).any(|name| {
            !files::is_leftover(name.as_ref()) && !self.observed.has_written(&format!("{folder}{name}"))
        })
    }

    /// The files and links that the file index has, and that have been saved or moved since.
    fn saved_since_file_index(&self) -> BTreeSet<&str> {
        let Self { file_index, request, .. } = self;
        let mut saved = BTreeSet::from_iter(file_index.stamps.saved_files(&request.root));
        let moved = BTreeSet::from_iter(file_index.stamps.moved_folders_and_links(&request.root));
        if !moved.is_empty() {
            let paths = file_index.paths.iter().chain(file_index.links.keys()).map(String::as_str);
            saved.extend(paths.filter(|path| files::with_folders(path).any(|place| moved.contains(place))));
        }
        saved
    }
}
