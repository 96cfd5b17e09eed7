//! The project as it is on disk now: its files, its configuration and its libraries.

pub(crate) mod command;
pub(crate) mod edits;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod history;
mod ignored;
pub(crate) mod machine;
pub(crate) mod origin;
pub(crate) mod private;
mod scratch;
mod settings;
mod stamp;
pub(crate) mod stored;
mod toolchain;
mod walk;
pub(crate) mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use scratch::Scratch;
pub(crate) use settings::{FILE as SETTINGS, Globs, Settings, fix_pattern};
pub(crate) use stamp::{Stamp, Stamps};
pub(crate) use toolchain::{Environment, Library, Toolchain};

use crate::model::suite::{File, Provenance, Recording, text_digest};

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
    /// Each link, with the path of what it leads to.
    pub links: BTreeMap<String, String>,
    /// The edited files that the language's own tools refuse, each with the line.
    pub syntax_errors: BTreeMap<String, u32>,
    /// `None` if only running the tests can tell.
    pub environment: Option<Environment>,
}

/// The paths of a project's files at one moment, and digests of those that configure it.
pub(crate) struct FileIndex {
    pub paths: Vec<String>,
    /// Each link, with the path of what it leads to.
    pub links: BTreeMap<String, String>,
    /// The real paths outside the root that links lead to, each with the project's path for it.
    pub outside: Vec<(PathBuf, String)>,
    /// Taken before any file was read.
    pub stamps: Stamps,
    skipped: BTreeSet<String>,
    toolchain: &'static dyn Toolchain,
    configuration: BTreeMap<String, String>,
    declared: BTreeMap<String, Library>,
}

/// `None` if the file says nothing that bears on tests.
fn settings_digest(toolchain: &dyn Toolchain, root: &Path, path: &str) -> Option<String> {
    let settings = toolchain.settings(path, &files::text(&files::at(root, path))?)?;
    Some(text_digest(&settings))
}

impl FileIndex {
    pub fn new(root: &Path, settings: &Settings, toolchain: &'static dyn Toolchain) -> Self {
        let mut listing = walk::walk(root, &settings.ignore);
        let hidden = Vec::from_iter(toolchain.hidden_configuration().iter().map(|&pattern| pattern.into()));
        listing.files.extend(walk::named_matches(root, &settings.triggers));
        listing.files.extend(walk::named_matches(root, &Globs::lenient(&hidden)));
        listing.files.sort_unstable();
        let stamps = Stamps::take(root, &listing);
        let walk::Listing { files: paths, links, outside, skipped, .. } = listing;
        let (mut configuration, mut declared) = (BTreeMap::new(), BTreeMap::new());
        for path in &paths {
            let digest = if settings.triggers.matches(path) {
                files::digest(&files::at(root, path))
            } else if toolchain.is_configuration(path) {
                let text = files::text(&files::at(root, path)).unwrap_or_default();
                for (name, version) in toolchain.declared_libraries(path, &text) {
                    declared.entry(name).or_insert(Library { version, ..Library::default() });
                }
                settings_digest(toolchain, root, path)
            } else {
                None
            };
            configuration.extend(digest.map(|digest| (path.clone(), digest)));
        }
        Self { paths, links, outside, stamps, skipped, toolchain, configuration, declared }
    }

    /// Whether a file with this path would have been found, and was not there.
    pub fn lacks(&self, path: &str) -> bool {
        let is_skipped = with_folders(path).any(|place| self.skipped.contains(place));
        !self.stamps.has_file(path) && !is_skipped && !path.starts_with("../")
    }

    /// Whether it is a file that bears on all tests.
    pub fn configures(&self, path: &str) -> bool {
        self.configuration.contains_key(path)
    }

    /// Adds the libraries that the project's configuration asks for.
    pub fn complete(&self, mut environment: Environment) -> Environment {
        environment.libraries.extend(self.declared.clone());
        environment
    }

    /// The files that might be code or tests, and are not recorded.
    pub fn others(&self, provenance: &Provenance, is_recorded: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let test_files = Globs::lenient(&provenance.test_files);
        let is_wanted = |path: &&String| {
            (self.toolchain.is_source(path) || test_files.matches(path)) && !is_recorded(path)
        };
        self.paths.iter().filter(is_wanted).cloned().collect()
    }

    /// With the file that the runner used, which may have any name and lie anywhere.
    pub fn configuration(&self, root: &Path, provenance: &Provenance) -> BTreeMap<String, String> {
        let used = provenance
            .ini
            .iter()
            .filter_map(|path| Some((path.clone(), settings_digest(self.toolchain, root, path)?)));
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

/// `a/b/c`, then `a/b` and `a`.
pub(crate) fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path.trim_end_matches('/')), |path| Some(path.rsplit_once('/')?.0))
}

/// The folder whose working tree a recording is of, if that is at hand.
pub(crate) fn root_of(data: &Path, recording: &Recording) -> Option<PathBuf> {
    recording.provenance.as_ref()?;
    let folder = data.canonicalize().or_else(|_| std::path::absolute(data)).ok()?.parent()?.to_owned();
    let places = match folder.ends_with(crate::store::binary::FOLDER) {
        true => [folder.parent().map(Path::to_owned), std::env::current_dir().ok()],
        false => [std::env::current_dir().ok(), Some(folder)],
    };
    let sources = || recording.files.iter().filter(|file| file.source.is_some());
    let found =
        places.into_iter().flatten().find(|root| sources().any(|file| files::at(root, &file.id).is_file()));
    found?.canonicalize().ok()
}
