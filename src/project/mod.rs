//! The project as it is on disk now: its files, its configuration and its libraries.

mod configuration;
mod environment;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod machine;
mod scratch;
mod settings;
pub(crate) mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use configuration::{is_configuration, says_the_same_to_pytest};
pub(crate) use environment::{Environment, Library, syntax_errors};
pub(crate) use scratch::Scratch;
pub(crate) use settings::{FILE as SETTINGS, Globs, Settings, fix_pattern};

use crate::suite::{File, Provenance, Recording};
use crate::syntax::is_python;

/// What a recording is compared with.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree {
    /// Each recorded file, in the form in which it was recorded.
    pub files: BTreeMap<String, File>,
    /// The other files that might be code or tests.
    pub others: BTreeSet<String>,
    /// The text of those that were not there before.
    pub new_texts: BTreeMap<String, String>,
    /// Digests of the files that bear on all tests.
    pub configuration: BTreeMap<String, String>,
    /// The edited files that Python refuses, each with the line.
    pub syntax_errors: BTreeMap<String, u32>,
    /// `None` if only running the tests can tell.
    pub environment: Option<Environment>,
}

/// The paths of a project's files at one moment, and digests of those that configure it.
pub(crate) struct Survey {
    paths: Vec<String>,
    configuration: BTreeMap<String, String>,
}

impl Survey {
    pub fn new(root: &Path, settings: &Settings) -> Self {
        let mut paths = files::walk(root, &settings.ignore).files;
        paths.extend(files::named_matches(root, &settings.triggers));
        let digests = paths.iter().filter_map(|path| {
            let digest = match settings.triggers.matches(path) {
                true => files::digest(&root.join(path)),
                false => is_configuration(path).then(|| configuration::digest(&root.join(path)))?,
            };
            Some((path.clone(), digest?))
        });
        Self { configuration: digests.collect(), paths }
    }

    /// The files that might be code or tests, and are not recorded.
    pub fn others(&self, provenance: &Provenance, is_recorded: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let test_files = Globs::lenient(&provenance.test_files);
        let is_wanted = |path: &&String| (is_python(path) || test_files.matches(path)) && !is_recorded(path);
        self.paths.iter().filter(is_wanted).cloned().collect()
    }

    /// With the file that pytest used, which may have any name and lie anywhere.
    pub fn configuration(&self, root: &Path, provenance: &Provenance) -> BTreeMap<String, String> {
        let used = provenance
            .ini
            .iter()
            .filter_map(|path| Some((path.clone(), configuration::digest(&root.join(path))?)));
        used.chain(self.configuration.clone()).collect()
    }
}

impl Tree {
    /// The paths of the recorded sources that differ now, or are gone.
    pub fn edited_sources<'a>(&self, recording: &'a Recording) -> Vec<&'a str> {
        let edited =
            recording.files.iter().filter(|old| old.source.is_some() && self.files[&old.id] != **old);
        edited.map(|file| file.id.as_str()).collect()
    }

    pub fn read(root: &Path, recording: &Recording, survey: &Survey) -> Self {
        let now = recording.files.iter().map(|file| (file.id.clone(), files::read_like(root, file)));
        let mut tree = Self { files: now.collect(), ..Self::default() };
        if let Some(provenance) = &recording.provenance {
            tree.others = survey
                .others(provenance, |path| tree.files.get(path).is_some_and(|file| file.source.is_some()));
            tree.configuration = survey.configuration(root, provenance);
            let new = tree.others.difference(&provenance.others);
            tree.new_texts =
                new.filter_map(|path| Some((path.clone(), files::text(&root.join(path))?))).collect();
        }
        tree
    }
}

/// The folder whose working tree a recording is of, if that is at hand.
pub(crate) fn root_of(data: &Path, recording: &Recording) -> Option<PathBuf> {
    recording.provenance.as_ref()?;
    let folder = data.canonicalize().ok()?.parent()?.to_owned();
    let places = match folder.ends_with(crate::dataset::store::FOLDER) {
        true => [folder.parent().map(Path::to_owned), std::env::current_dir().ok()],
        false => [std::env::current_dir().ok(), Some(folder)],
    };
    let sources = || recording.files.iter().filter(|file| file.source.is_some());
    let found = places.into_iter().flatten().find(|root| sources().any(|file| root.join(&file.id).is_file()));
    found?.canonicalize().ok()
}
