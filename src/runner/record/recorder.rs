//! What whytest asks of a language in order to record its tests.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Request, RunnerReport};
use crate::workspace::{Environment, FileIndex, Toolchain};

/// A function's name within its file, and its first and last lines.
pub(crate) type Span = (String, u32, u32);

/// Texts by their paths.
pub(crate) type Sources = BTreeMap<String, String>;

pub(crate) trait Recorder: Toolchain {
    fn words(&self) -> &'static Words;
    /// Makes the command's processes report to the socket. A compiled language returns the sources that are
    /// about to be built, as its processes do not see those.
    fn prepare(&self, command: &mut Command, site: &Site<'_>) -> Result<Sources>;
    /// What a runner ran with.
    fn environment(&self, report: &RunnerReport, request: &Request) -> Environment;
    /// A file's functions, each with whether it is a test. A process has `described` some or all of them.
    fn functions(&self, source: &str, described: &[Span]) -> Vec<(Span, bool)>;
    /// Which of those the described function at `place` is, or is part of. `None` if the compiler made it up.
    fn function_of(&self, described: &[Span], place: usize, functions: &[Span]) -> Option<usize>;
    /// What code in the file `importer` may load by this name.
    fn imported(&self, name: &str, importer: &str) -> Vec<Imported>;
}

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    /// A folder for this run. A process whose runtime is too old leaves a file `too-old` in it.
    pub scratch: &'a Path,
    pub socket: &'a Path,
    pub request: &'a Request,
    pub file_index: &'a FileIndex,
}

pub(crate) enum Imported {
    Module(String),
    File(String),
    /// Unless the project or the language has any of the others.
    Library(String),
}

/// For messages.
pub(crate) struct Words {
    pub runner: &'static str,
    /// The oldest runtime that can be recorded.
    pub oldest: &'static str,
    /// What a command must do for its tests to be recorded.
    pub requirement: &'static str,
    /// What to do when a test ends its process.
    pub after_crash: &'static str,
    /// What code does to a file that it needs, and what then happens to the file.
    pub imports: &'static str,
    pub import: &'static str,
}
