//! Starts the user's tests: to record them, to run a selection, or to try seeded faults.
//!
//! Each test runner has a folder here, and a line in `ALL`. No other code names one. A recording names its
//! runner, unless that is the first for its language.

pub(crate) mod alone;
mod assets;
mod budget;
pub(crate) mod event;
mod junit;
mod plan;
pub(crate) mod project;
mod python;
pub(crate) mod recall;
pub(crate) mod record;
pub(crate) mod run;
#[cfg(unix)]
pub(crate) mod seed;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use self::python::PythonRunner;
use self::record::Recorder;
use crate::language::{self, file_name};
use crate::model::suite::Recording;
use crate::workspace::edits::EditRules;

/// Every runner. The first is the default.
const ALL: [&dyn Runner; 3] = [&PythonRunner::Pytest, &PythonRunner::Unittest, &junit::JUnit];

/// Knows how tests are configured, found and started.
pub(crate) trait Runner: EditRules + Recorder {
    /// Whether a program or a module of this name starts it.
    fn is_its_program(&self, name: &str) -> bool;
    /// Whether such a program only may start it, as `python` and `tox` do.
    fn is_its_launcher(&self, _name: &str) -> bool {
        false
    }
    /// What it takes as an argument to run a test, or a file or class of tests.
    fn argument_for(&self, id: &str) -> String {
        id.into()
    }
    /// What is likely to run the tests of the project in this folder, if its files point to this runner.
    fn usual_command(&self, root: &Path) -> Option<&'static str>;
    fn seeder(&self) -> Option<&dyn Seeder>;
}

/// Starts a runner so that it can try seeded faults.
pub(crate) trait Seeder {
    /// Whether a program must start in the real project, and not in its copy.
    fn starts_in_project(&self, program: &Path) -> bool;
    /// `home` is the worker's folder, and lies in the one that all workers share.
    fn prepare(&self, command: &mut Command, home: &Path) -> Result<()>;
}

/// The runner that made a recording.
pub(crate) fn of(recording: &Recording) -> &'static dyn Runner {
    let (name, language) = (&recording.provenance().runner, language::of(recording).words().name);
    let named = ALL.into_iter().find(|runner| runner.words().runner == name);
    named
        .or_else(|| ALL.into_iter().find(|runner| runner.language().words().name == language))
        .unwrap_or(ALL[0])
}

/// The runner for a command: by the first program that it names, or else by the project's files.
pub(crate) fn of_command(command: &[String], root: &Path) -> &'static dyn Runner {
    let named = |is_its_own: fn(&dyn Runner, &str) -> bool| {
        let mut names = command.iter().flat_map(|word| word.split_whitespace()).map(file_name);
        names.find_map(|name| ALL.into_iter().find(|&runner| is_its_own(runner, name)))
    };
    named(|runner, name| runner.is_its_program(name))
        .or_else(|| named(|runner, name| runner.is_its_launcher(name)))
        .or_else(|| ALL.into_iter().find(|runner| runner.usual_command(root).is_some()))
        .unwrap_or(ALL[0])
}

/// The line that makes a first recording in this folder, for messages.
pub(crate) fn first_run(root: impl AsRef<Path>) -> String {
    let command = ALL.into_iter().find_map(|runner| runner.usual_command(root.as_ref()));
    format!("whytest run -- {}", command.unwrap_or(python::COMMAND))
}

pub(crate) fn seeder_of(runner: &dyn Runner) -> Result<&dyn Seeder> {
    runner.seeder().with_context(|| {
        format!(
            "whytest does not plant faults under {}.\n  {}",
            runner.words().runner,
            runner.words().instead_of_seeding
        )
    })
}
