//! What whytest asks of a test runner's tools: how they are configured, and what they would run with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::language::Language;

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
    fn options(&self, _command: &[String], _variables: &BTreeMap<String, String>) -> Vec<(String, String)> {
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

    /// The libraries that a file of configuration asks for, with their versions.
    fn declared_libraries(&self, _path: &str, _text: &str) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The files in which the program from `inspect` finds a syntax error, each with the line.
    fn syntax_errors(&self, _program: &Path, _root: &Path, _paths: &[&str]) -> BTreeMap<String, u32> {
        BTreeMap::new()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Environment {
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
    pub fn versions(&self) -> BTreeMap<String, String> {
        self.libraries.iter().map(|(name, library)| (name.clone(), library.version.clone())).collect()
    }
}
