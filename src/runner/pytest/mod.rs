//! pytest: how it is configured, recorded and told what to run, and how it finds tests.

mod configuration;
mod edited_tests;
mod edits;
mod environment;
mod interpreter;
mod libraries;
mod options;
mod read_by_name;
mod recorder;
mod seeder;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Runner, Seeder};
use crate::language::Language;
use crate::language::python::Python;
use crate::workspace::{Environment, Toolchain};

/// The recording's switch for `--doctest-modules`.
const DOCTESTS: &str = "doctests";
const PROGRAMS: [&str; 7] = ["python", "pytest", "py.test", "pypy", "tox", "nox", "uv"];
const MARKS: [&str; 6] = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py"];
pub(super) const COMMAND: &str = "pytest";

pub(super) struct Pytest;

impl Runner for Pytest {
    fn is_its_program(&self, name: &str) -> bool {
        PROGRAMS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    }

    fn usual_command(&self, root: &Path) -> Option<&'static str> {
        MARKS.iter().any(|mark| root.join(mark).is_file()).then_some(COMMAND)
    }

    fn seeder(&self) -> Option<&dyn Seeder> {
        Some(self)
    }
}

impl Toolchain for Pytest {
    fn language(&self) -> &'static dyn Language {
        &Python
    }

    fn is_configuration(&self, path: &str) -> bool {
        configuration::is_configuration(path)
    }

    fn settings(&self, path: &str, text: &str) -> Option<String> {
        configuration::part(path, text)
    }

    fn inspect(&self, command: &[String], folder: &Path, root: &Path) -> Option<(Environment, PathBuf)> {
        interpreter::environment(command, folder, root)
    }

    fn options(
        &self,
        command: &[String],
        variables: &BTreeMap<String, String>,
        root: &Path,
    ) -> Vec<(String, String)> {
        let mut found = options::of_command(command, variables);
        if options::has_coverage_threshold(command, variables, root) {
            found.push(("--cov".into(), String::new()));
        }
        found
    }

    fn added_filters(&self) -> Vec<String> {
        options::filters(&std::env::var(options::ADDED_OPTIONS).unwrap_or_default())
    }

    fn syntax_errors(&self, program: &Path, root: &Path, paths: &[&str]) -> BTreeMap<String, u32> {
        environment::syntax_errors(program, root, paths).unwrap_or_default()
    }
}
