//! Lists a project's files before a run, and reads those that configure its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file_stamp::Stamps;
use super::files::{self, with_folders};
use super::{Environment, Globs, Library, Settings, Toolchain, walk};
use crate::model::suite::{Provenance, text_digest};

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
    pub(super) toolchain: &'static dyn Toolchain,
    configuration: BTreeMap<String, String>,
    declared: BTreeMap<String, Library>,
}

/// `None` if the file says nothing that bears on tests.
fn settings_digest(toolchain: &dyn Toolchain, root: &Path, path: &str) -> Option<String> {
    let settings = toolchain.settings(path, &files::text(&files::at(root, path))?)?;
    Some(text_digest(&settings))
}

/// Of a file's state in `FileIndex::configuration`, the digest of what bears on all tests. That of the whole may follow.
pub(super) fn steering_digest(state: &str) -> &str {
    state.split_once(' ').map_or(state, |(steering, _)| steering)
}

impl FileIndex {
    /// `searched` are the names of tools' folders in which the runner looks for tests all the same.
    pub fn new(
        root: &Path,
        settings: &Settings,
        toolchain: &'static dyn Toolchain,
        searched: &[String],
    ) -> Self {
        let mut listing = walk::walk(root, &settings.ignore, searched);
        let hidden = Vec::from_iter(toolchain.hidden_configuration().iter().map(|&pattern| pattern.into()));
        listing.files.extend(walk::named_matches(root, &settings.triggers));
        listing.files.extend(walk::named_matches(root, &Globs::lenient(&hidden)));
        listing.files.sort_unstable();
        let stamps = Stamps::take(root, &listing);
        let walk::Listing { files: paths, links, outside, skipped, .. } = listing;
        let (mut configuration, mut texts) = (BTreeMap::new(), BTreeMap::new());
        for path in &paths {
            if settings.triggers.matches(path) {
                configuration
                    .extend(files::digest(&files::at(root, path)).map(|digest| (path.clone(), digest)));
            }
            if toolchain.is_configuration(path) {
                let text =
                    files::text(&files::at(root, path)).and_then(|text| toolchain.settings(path, &text));
                texts.extend(text.map(|text| (path.clone(), text)));
            }
        }
        let split = toolchain.split_configuration(&texts);
        for (path, text) in texts {
            let steering = split.steering.get(&path).map(|steering| text_digest(steering) + " ");
            configuration.entry(path).or_insert_with(|| steering.unwrap_or_default() + &text_digest(&text));
        }
        let library = |(name, version)| (name, Library { version, ..Library::default() });
        let declared = split.versions().into_iter().map(library).collect();
        Self { paths, links, outside, stamps, skipped, toolchain, configuration, declared }
    }

    /// Whether a file with this path would have been found, and was not there.
    pub fn lacks(&self, path: &str) -> bool {
        let is_skipped = with_folders(path).any(|place| self.skipped.contains(place));
        !self.stamps.has_file(path)
            && !is_skipped
            && !["../", "~/", "/"].iter().any(|outside| path.starts_with(outside))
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
            (self.toolchain.language().is_source(path) || test_files.matches(path)) && !is_recorded(path)
        };
        self.paths.iter().filter(is_wanted).cloned().collect()
    }

    /// The digests of the configuration files, including the one that the runner used, which may have any
    /// name and lie anywhere.
    pub fn configuration(&self, root: &Path, provenance: &Provenance) -> BTreeMap<String, String> {
        let used = provenance
            .settings_file
            .iter()
            .filter_map(|path| Some((path.clone(), settings_digest(self.toolchain, root, path)?)));
        used.chain(self.configuration.clone()).collect()
    }
}
