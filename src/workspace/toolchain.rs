//! What whytest asks of a test runner's tools: how they are configured, and what they would run with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::language::Language;

/// Says which files configure the tests, and which runtime and libraries a command would use.
pub(crate) trait Toolchain: Sync {
    fn language(&self) -> &'static dyn Language;
    fn is_configuration(&self, path: &str) -> bool;
    /// The part of a configuration file that bears on tests, so that comments and other tools' settings
    /// select nothing.
    fn settings(&self, path: &str, text: &str) -> Option<String>;
    /// What a command would run with, and the interpreter or JVM that it starts. `folder` is where it runs.
    /// `None` if only running it can tell.
    fn inspect(&self, command: &[String], folder: &Path, root: &Path) -> Option<(Environment, PathBuf)>;

    /// The name and value of each option that can change a result, from a command and from the variables that add to
    /// it. Filters, and flags that only shape the output, are left out.
    fn options(
        &self,
        _command: &[String],
        _variables: &BTreeMap<String, String>,
        _root: &Path,
    ) -> Vec<(String, String)> {
        Vec::new()
    }

    /// What a variable adds to every command, as far as it may pick tests.
    fn added_filters(&self) -> Vec<String> {
        Vec::new()
    }

    /// Patterns for configuration in folders that are otherwise passed over.
    fn hidden_configuration(&self) -> &'static [&'static str] {
        &[]
    }

    /// Takes apart the `settings` of files, given by their paths, that also hold what bears on few tests or none.
    fn split_configuration(&self, _settings: &BTreeMap<String, String>) -> SplitConfiguration {
        SplitConfiguration::default()
    }

    /// The files in which the program from `inspect` finds a syntax error, each with the line.
    fn syntax_errors(&self, _program: &Path, _root: &Path, _paths: &[&str]) -> BTreeMap<String, u32> {
        BTreeMap::new()
    }
}

#[derive(Default)]
pub(crate) struct SplitConfiguration {
    /// The part of each file that bears on all tests. A file that is not here counts whole.
    pub steering: BTreeMap<String, String>,
    /// The name and version of each library that the rest asks for.
    pub libraries: Vec<(String, String)>,
}

impl SplitConfiguration {
    /// A library that is asked for in several versions has them all, in order.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, version) in &self.libraries {
            all.entry(name).or_default().push(version.as_str());
        }
        let join = |own: Vec<&str>| {
            if own.iter().all(|one| *one == own[0]) { own[0].into() } else { own.join(", ") }
        };
        all.into_iter().map(|(name, own)| (name.clone(), join(own))).collect()
    }
}

/// Joins a library's name with the class path or the named environment that it is in: `six for py312`.
const ON_PATH: &str = " for ";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Environment {
    /// Empty if only named environments are known.
    pub runtime: String,
    /// The libraries, by normalised name.
    pub libraries: BTreeMap<String, Library>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Library {
    pub version: String,
    /// The libraries that it needs, each with whether only an extra does.
    pub requires: Vec<(String, bool)>,
    /// Where its metadata lie, if it is installed.
    pub folder: PathBuf,
}

impl Environment {
    pub fn own_name(library: &str) -> &str {
        library.split_once(ON_PATH).map_or(library, |(name, _)| name)
    }

    /// The class path or the named environment of a library, if it has one.
    pub fn place_of(library: &str) -> Option<&str> {
        library.split_once(ON_PATH).map(|(_, place)| place)
    }

    /// Whether a library is in a place of which nothing is `known`. Only a run of its tests shows such a place.
    pub fn is_unseen<V>(library: &str, runtime: &str, known: &BTreeMap<String, V>) -> bool {
        match Self::place_of(library) {
            None => runtime.is_empty() && known.keys().any(|other| Self::place_of(other).is_some()),
            place => !known.keys().any(|other| Self::place_of(other) == place),
        }
    }

    /// Takes in the libraries of a named environment.
    pub fn add(&mut self, place: &str, libraries: BTreeMap<String, Library>) {
        let placed = |(name, library)| (format!("{name}{ON_PATH}{place}"), library);
        self.libraries.extend(libraries.into_iter().map(placed));
    }

    /// The reverse of `add`.
    pub fn part(&self, place: &str) -> Self {
        let own = self.libraries.iter().filter(|(name, _)| Self::place_of(name) == Some(place));
        let libraries = own.map(|(name, library)| (Self::own_name(name).to_owned(), library.clone()));
        Self { runtime: String::new(), libraries: libraries.collect() }
    }

    pub fn versions(&self) -> BTreeMap<String, String> {
        self.libraries.iter().map(|(name, library)| (name.clone(), library.version.clone())).collect()
    }
}
