//! The languages that whytest records. Nothing outside their folders names one.

mod java;
mod python;
pub(crate) mod syntax;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use include_dir::Dir;

use crate::model::suite::{Mutation, Recording};
use crate::runner::record::Recorder;
use crate::workspace::edits::Rules;

/// The first is taken where nothing tells.
const ALL: [&dyn Language; 2] = [&python::Python, &java::Java];

pub(crate) trait Language: Rules + Recorder {
    /// Whether a program of this name runs its tests.
    fn is_its_program(&self, name: &str) -> bool;
    /// What is likely to run the tests of the project in this folder, if its files show it to be in this language.
    fn usual_command(&self, root: &Path) -> Option<&'static str>;
    fn seeder(&self) -> Option<&dyn Seeder>;
}

pub(crate) trait Seeder {
    /// Each function's name, with the small mistakes that could be made in it.
    fn mutations(&self, source: &str) -> Vec<(String, Vec<Mutation>)>;
    /// Whether a program must start in the real project, and not in its copy.
    fn starts_in_project(&self, program: &Path) -> bool;
    /// `home` is the worker's folder, and lies in the one that all workers share.
    fn prepare(&self, command: &mut Command, home: &Path) -> Result<()>;
}

/// Writes out a folder of `assets/`.
fn unpack(files: &Dir<'_>, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| files.extract(folder))
        .context("the recorder cannot be unpacked")
}

/// Tells the versions of a folder of `assets/` apart.
fn digest(files: &Dir<'_>) -> String {
    let own = files.files().map(|file| (file.path(), file.contents_utf8()));
    crate::workspace::machine::key(&(Vec::from_iter(own), Vec::from_iter(files.dirs().map(digest))))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn of_path(path: &str) -> Option<&'static dyn Language> {
    ALL.into_iter().find(|language| language.is_source(path))
}

pub(crate) fn of(recording: &Recording) -> &'static dyn Language {
    let mut sources = recording.files.iter().filter(|file| file.source.is_some());
    sources.find_map(|file| of_path(&file.id)).unwrap_or(ALL[0])
}

/// By the first program that the command names, and else by the project's files.
pub(crate) fn of_command(command: &[String], root: &Path) -> &'static dyn Language {
    let mut names = command.iter().flat_map(|word| word.split_whitespace()).map(file_name);
    let named = names.find_map(|name| ALL.into_iter().find(|language| language.is_its_program(name)));
    named
        .or_else(|| ALL.into_iter().find(|language| language.usual_command(root).is_some()))
        .unwrap_or(ALL[0])
}

/// The line that makes a first recording in this folder, for messages.
pub(crate) fn first_run(root: impl AsRef<Path>) -> String {
    let command = ALL.into_iter().find_map(|language| language.usual_command(root.as_ref()));
    format!("whytest run -- {}", command.unwrap_or(python::COMMAND))
}

pub(crate) fn seeder_of(language: &dyn Language) -> Result<&dyn Seeder> {
    language.seeder().with_context(|| {
        format!(
            "whytest does not plant faults in {}.\n  Add a mutation report: whytest import .whytest mutations.xml -o .whytest",
            language.name()
        )
    })
}
