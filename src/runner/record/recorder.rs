//! What whytest asks of a test runner in order to record it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Request;
use super::catalogue::Sources;
use super::process::RunnerReport;
use crate::workspace::{Environment, FileIndex, Toolchain};

pub(crate) trait Recorder: Toolchain {
    fn words(&self) -> &'static RunnerWords;
    /// Makes the command's processes report to the socket. A compiled language returns the sources that are
    /// about to be built, as its processes do not see those.
    fn prepare(&self, command: &mut Command, context: &RunContext<'_>) -> Result<Sources>;
    /// What a runner ran with.
    fn environment(&self, report: &RunnerReport, request: &Request) -> Environment;
}

/// What a recorder needs to know to prepare one run.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    /// A folder for this run. A process whose runtime is too old leaves a file `too-old` in it.
    pub scratch: &'a Path,
    pub socket: &'a Path,
    pub request: &'a Request,
    pub file_index: &'a FileIndex,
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
}
