//! What a recording knows besides traces and coverage: outcomes, shared work, and the files behind it all.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::ids::{MethodId, SetupId};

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
    pub fn from_key(key: &str) -> Option<Self> {
        Self::all().find(|outcome| outcome.key().eq_ignore_ascii_case(key))
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

/// What a test or a setup depends on, besides the methods that it runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    pub inherits: Vec<SetupId>,
    /// Paths from the project's root. One that ends in `/` is a folder that was listed.
    pub reads: Vec<String>,
    pub libraries: Vec<String>,
    /// Programs that it starts.
    pub spawns: Vec<String>,
    /// Why some of what it ran is not known.
    pub incomplete: Option<String>,
}

/// Work that is done once for many tests, or outside their process.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    /// A kind and a name: `session`, `import a.py`, `collect a.py`, `fixture a.py::db` or `process OWNER`.
    pub id: String,
    /// In dataset order, each once.
    pub runs: Vec<MethodId>,
    pub time: Option<Duration>,
    pub needs: Needs,
}

/// A file as it was when the tests ran. With neither source nor digest, it did not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct File {
    /// Its path from the project's root.
    pub id: String,
    pub source: Option<String>,
    pub digest: Option<String>,
}

/// How a recording was made.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Provenance {
    pub command: Vec<String>,
    /// What `--source` named.
    pub sources: Vec<String>,
    pub runtime: String,
    /// Each installed library's version.
    pub packages: BTreeMap<String, String>,
}

/// Empty for a dataset that was not recorded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recording {
    pub provenance: Option<Provenance>,
    pub setups: Vec<Setup>,
    pub files: Vec<File>,
}

impl Recording {
    pub fn source(&self, path: &str) -> Option<&str> {
        self.files.iter().find(|file| file.id == path)?.source.as_deref()
    }
}
