//! What whytest asks of a test runner in order to record it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::catalogue::Sources;
use super::run_observations::Observed;
use crate::runner::plan::Plan;
use crate::workspace::{Environment, FileIndex, Toolchain};

/// Gets a recorder into a command, and says what the command ran with.
pub(crate) trait Recorder: Toolchain {
    fn words(&self) -> &'static RunnerWords;
    /// Why a command cannot be recorded, if its words show that.
    fn refusal(&self, _command: &[String]) -> Option<String> {
        None
    }
    /// Makes the command's processes report to the socket. A compiled language returns the sources that are
    /// about to be built, as its processes do not see those.
    fn prepare(&self, command: &mut Command, context: &RunContext<'_>) -> Result<Sources>;
    /// Whether a build tool starts the runner, and so takes seconds before any test.
    fn is_started_by_a_build(&self) -> bool {
        false
    }
    /// The project's files that say what a command does, such as the `tox.ini` of `tox`.
    fn files_of_command(&self, _request: &Request) -> Vec<String> {
        Vec::new()
    }
    /// Whether the runner loads a file that holds no tests when it looks for tests in that folder.
    fn is_loaded_with_its_folder(&self, _path: &str) -> bool {
        false
    }
    /// Whether the command starts a tool that runs the tests in environments with names.
    fn has_environments(&self, _command: &[String]) -> bool {
        false
    }
    /// Whether the command can start before there is a plan, and wait for one before it uses the project.
    fn can_wait(&self, _request: &Request) -> bool {
        false
    }
    /// What the runners ran with.
    fn environment(&self, observed: &Observed, request: &Request) -> Environment;
}

#[derive(Clone)]
pub(crate) struct Request {
    pub recorder: &'static dyn Recorder,
    /// The project's root. It and `sources` are canonical paths.
    pub root: PathBuf,
    pub sources: Vec<PathBuf>,
    pub command: Vec<String>,
    /// Where the command runs.
    pub folder: PathBuf,
    pub plan: Option<Plan>,
    pub output: Output,
}

/// Where the command's output goes.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    Shown,
    ToStandardError,
    /// It gets no input either.
    Hidden,
}

/// What a recorder needs to know to prepare one run.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    /// A folder for this run. A process whose runtime is too old leaves a file `too-old` in it.
    pub scratch: &'a Path,
    pub socket: &'a Path,
    pub request: &'a Request,
    pub file_index: &'a FileIndex,
    /// Whether the command is to wait for a plan that is yet to be made.
    pub is_spare: bool,
}

/// The parts of error messages that differ between runners.
pub(crate) struct RunnerWords {
    pub runner: &'static str,
    /// The oldest runtime that can be recorded.
    pub oldest: &'static str,
    /// What a command must do for its tests to be recorded.
    pub requirement: &'static str,
    /// What to do when a test ends its process.
    pub after_crash: &'static str,
    /// What to say, after its name, when its ids start at another folder than the recorded ones.
    pub other_id_folder: &'static str,
    /// How to get faults, if it has no seeder.
    pub instead_of_seeding: &'static str,
}
