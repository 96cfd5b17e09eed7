//! Python, tested by pytest.

mod configuration;
mod edits;
mod environment;
mod interpreter;
mod recorder;
mod seeder;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Language, Seeder};
use crate::workspace::{Environment, Toolchain};

const PROGRAMS: [&str; 7] = ["python", "pytest", "py.test", "pypy", "tox", "nox", "uv"];
const MARKS: [&str; 6] = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py"];
pub(super) const COMMAND: &str = "pytest";

pub(super) struct Python;

impl Language for Python {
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

impl Toolchain for Python {
    fn is_configuration(&self, path: &str) -> bool {
        configuration::is_configuration(path)
    }

    fn settings(&self, path: &str, text: &str) -> Option<String> {
        configuration::part(path, text)
    }

    fn inspect(&self, command: &[String], folder: &Path, root: &Path) -> Option<(Environment, PathBuf)> {
        interpreter::environment(command, folder, root)
    }

    fn syntax_errors(&self, program: &Path, root: &Path, paths: &[&str]) -> BTreeMap<String, u32> {
        environment::syntax_errors(program, root, paths).unwrap_or_default()
    }
}
