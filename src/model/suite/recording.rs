//! What a recording knows besides traces and coverage: outcomes, shared work, and the files behind it all.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::util::choice::Choice;
use crate::util::ids::{MethodId, SharedWorkId};
use crate::util::lists::unite;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passed,
    Failed,
    Error,
    Skipped,
    ExpectedFailure,
    UnexpectedPass,
}

impl Choice for Outcome {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Passed, "passed", "passed"),
        (Self::Failed, "failed", "failed"),
        (Self::Error, "error", "had an error in its setup or teardown"),
        (Self::Skipped, "skipped", "was skipped"),
        (Self::ExpectedFailure, "xfailed", "failed as expected"),
        (Self::UnexpectedPass, "xpassed", "passed, though it was expected to fail"),
    ];
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

/// Why a test that had to run has not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pending {
    NotReached,
    LeftOut,
}

impl Choice for Pending {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::NotReached, "not-reached", "was not reached by the last run"),
        (Self::LeftOut, "left-out", "was left out by the last command"),
    ];
}

/// What a test or a setup depends on, besides the methods that it runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dependencies {
    pub relies_on: Vec<SharedWorkId>,
    /// Paths from the project's root. One that ends in `/` is a folder that was listed.
    pub reads: Vec<String>,
    pub libraries: Vec<String>,
    /// Programs that it starts.
    pub spawns: Vec<String>,
    /// Why some of what it ran is not known.
    pub incomplete: Option<String>,
    /// Whether its trace leaves out calls that repeat others.
    pub is_abridged: bool,
}

impl Dependencies {
    /// `place` gives the other's setups their numbers here.
    pub fn absorb(&mut self, other: &Self, place: impl Fn(SharedWorkId) -> Option<SharedWorkId>) {
        unite(&mut self.relies_on, other.relies_on.iter().filter_map(|&work| place(work)));
        unite(&mut self.reads, other.reads.iter().cloned());
        unite(&mut self.libraries, other.libraries.iter().cloned());
        unite(&mut self.spawns, other.spawns.iter().cloned());
        self.is_abridged |= other.is_abridged;
        self.incomplete = self.incomplete.take().or(other.incomplete.clone());
    }
}

/// Work that is done once for many tests, or outside their process.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedWork {
    /// A kind and a name: `session`, `import a.py`, `collect a.py`, `fixture a.py::db`,
    /// `cache METHOD` or `process OWNER`.
    pub id: String,
    /// In dataset order, each once.
    pub runs: Vec<MethodId>,
    pub time: Option<Duration>,
    pub dependencies: Dependencies,
}

/// A file as it was when the tests ran. With neither source nor digest, it did not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct File {
    /// Its path from the project's root.
    pub id: String,
    pub source: Option<String>,
    pub digest: Option<String>,
    /// For a source that git ignores, the digest of its text. The text itself is never stored, so `source`
    /// is empty unless the working tree still has it.
    pub private: Option<String>,
    /// It changed while the tests ran, so what they saw of it is not known.
    pub is_unsettled: bool,
}

impl File {
    pub fn has_text(&self, text: Option<&str>) -> bool {
        match &self.private {
            Some(digest) => text.is_some_and(|text| text_digest(text) == *digest),
            None => self.source.as_deref() == text,
        }
    }

    /// The source as the tests saw it, if that is known.
    pub fn text(&self) -> Option<&str> {
        self.source.as_deref().filter(|text| self.private.is_none() || self.has_text(Some(text)))
    }
}

pub(crate) fn text_digest(text: &str) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(text.as_bytes()))
}

/// Stands for a digest or a link's target that changed while the tests ran. No real one equals it.
pub(crate) const UNSETTLED: &str = "";

/// How a recording was made.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Provenance {
    /// Without secrets or absolute paths.
    pub command: Vec<String>,
    /// What `--source` named.
    pub sources: Vec<String>,
    pub runtime: String,
    /// Each installed library's version.
    pub packages: BTreeMap<String, String>,
    /// Finds the whole command on the machine that recorded it.
    #[serde(skip_serializing_if = "is_default")]
    pub paths_key: Option<String>,
    /// The command of the last run.
    #[serde(skip_serializing_if = "is_default")]
    pub latest_command: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub latest_key: Option<String>,
    /// The top-level modules that the runner had loaded, besides the language's own.
    #[serde(skip_serializing_if = "is_default")]
    pub loaded: BTreeSet<String>,
    /// Where test ids start, unless at the root.
    #[serde(skip_serializing_if = "is_default")]
    pub rootdir: Option<String>,
    /// pytest's configuration file.
    #[serde(skip_serializing_if = "is_default")]
    pub ini: Option<String>,
    /// Patterns for the files that hold tests.
    #[serde(skip_serializing_if = "is_default")]
    pub test_files: Vec<String>,
    /// Whether docstrings hold tests.
    #[serde(skip_serializing_if = "is_default")]
    pub doctests: bool,
    /// Code and test files that were there, and that the run did not need.
    #[serde(skip_serializing_if = "is_default")]
    pub others: BTreeSet<String>,
    /// Test files with tests that the project's own configuration leaves out, and that are not listed.
    #[serde(skip_serializing_if = "is_default")]
    pub partly_run: BTreeSet<String>,
    /// Digests of the files that bear on all tests.
    #[serde(skip_serializing_if = "is_default")]
    pub configuration: BTreeMap<String, String>,
    /// Each link, with the path of what it led to. `None` in a store of format 1, which did not follow links.
    #[serde(skip_serializing_if = "is_default")]
    pub links: Option<BTreeMap<String, String>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Provenance {
    /// The path of the file that holds a test.
    pub fn file_of(&self, test: &str) -> String {
        let file = test.split("::").next().unwrap_or(test);
        let rootdir = self.rootdir.iter().flat_map(|rootdir| rootdir.split('/'));
        match rootdir.clone().all(|part| part == "..") {
            true => file.splitn(rootdir.count() + 1, '/').last().unwrap_or(file).to_owned(),
            false => format!("{}/{file}", self.rootdir.as_deref().unwrap_or_default()),
        }
    }
}

/// Empty for a dataset that was not recorded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recording {
    pub provenance: Option<Provenance>,
    pub shared_work: Vec<SharedWork>,
    pub files: Vec<File>,
}

impl Recording {
    /// The start of the ids of the tests in a file.
    pub fn id_of_file(&self, tests: &[super::Test], path: &str) -> String {
        let rootdir = self.provenance.as_ref().and_then(|provenance| provenance.rootdir.as_deref());
        let Some(rootdir) = rootdir else { return path.to_owned() };
        let depth = rootdir.split('/').take_while(|&part| part == "..").count();
        let above = tests.iter().take(1).flat_map(|test| test.id.split_inclusive('/').take(depth));
        above.chain([path.strip_prefix(&format!("{rootdir}/")).unwrap_or(path)]).collect()
    }

    pub fn source(&self, path: &str) -> Option<&str> {
        self.files.iter().find(|file| file.id == path)?.text()
    }

    pub fn has_source(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.id == path && file.source.is_some())
    }

    /// Makes these files and links count as changed, whatever they hold from now on.
    pub fn unsettle(&mut self, paths: &BTreeSet<String>) {
        for file in &mut self.files {
            file.is_unsettled |= paths.contains(&file.id);
        }
        let Some(provenance) = &mut self.provenance else { return };
        provenance.others.retain(|path| !paths.contains(path));
        for (path, value) in provenance.configuration.iter_mut().chain(provenance.links.iter_mut().flatten())
        {
            if paths.contains(path) {
                *value = UNSETTLED.into();
            }
        }
    }
}
