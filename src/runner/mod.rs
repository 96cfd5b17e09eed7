//! Starts the user's tests: to record them, to run a selection, or to try seeded faults.
//!
//! Each test runner has a folder here, and a line in `ALL`. No other code names one.

pub(crate) mod alone;
mod assets;
mod budget;
pub(crate) mod event;
mod junit;
mod plan;
pub(crate) mod project;
mod pytest;
pub(crate) mod recall;
pub(crate) mod record;
pub(crate) mod run;
#[cfg(unix)]
pub(crate) mod seed;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use self::record::Recorder;
use crate::language::{self, file_name};
use crate::model::suite::Recording;
use crate::workspace::edits::EditRules;

/// Every runner. The first is the default.
const ALL: [&dyn Runner; 2] = [&pytest::Pytest, &junit::JUnit];

pub(crate) trait Runner: EditRules + Recorder {
    /// Whether a program of this name starts it.
    fn is_its_program(&self, name: &str) -> bool;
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
    let name = language::of(recording).words().name;
    ALL.into_iter().find(|runner| runner.language().words().name == name).unwrap_or(ALL[0])
}

/// The runner for a command: by the first program that it names, or else by the project's files.
pub(crate) fn of_command(command: &[String], root: &Path) -> &'static dyn Runner {
    let mut names = command.iter().flat_map(|word| word.split_whitespace()).map(file_name);
    let named = names.find_map(|name| ALL.into_iter().find(|runner| runner.is_its_program(name)));
    named.or_else(|| ALL.into_iter().find(|runner| runner.usual_command(root).is_some())).unwrap_or(ALL[0])
}

/// The line that makes a first recording in this folder, for messages.
pub(crate) fn first_run(root: impl AsRef<Path>) -> String {
    let command = ALL.into_iter().find_map(|runner| runner.usual_command(root.as_ref()));
    format!("whytest run -- {}", command.unwrap_or(pytest::COMMAND))
}

pub(crate) fn seeder_of(runner: &dyn Runner) -> Result<&dyn Seeder> {
    runner.seeder().with_context(|| {
        format!(
            "whytest does not plant faults in {}.\n  Add a mutation report: whytest import .whytest mutations.xml -o .whytest",
            runner.language().words().name
        )
    })
}
