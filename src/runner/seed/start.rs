//! Builds the command that starts the test runner on a copy, with whytest's seeding plugin loaded.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::project_copy::ProjectCopy;
use crate::runner::project::Project;
use crate::workspace::machine_cache;

/// `home` is the worker's folder, and lies in the one that all workers share.
pub(super) fn command(
    project: &Project,
    copy: &ProjectCopy<'_>,
    home: &Path,
    socket: &Path,
) -> Result<Command> {
    let seeder = crate::runner::seeder_of(project.runner)?;
    let (typed, folder) = (&project.command[0], copy.of(&project.folder));
    let program = machine_cache::locate(typed, &project.folder).unwrap_or(typed.into());
    let is_manager = seeder.starts_in_project(&program);
    // A script of the project's runs from the copy. An interpreter must keep its place.
    let copied = copy.of(&program);
    let is_in_copy = copied.canonicalize().is_ok_and(|real| real.starts_with(&copy.top));
    let mut command = Command::new(if is_in_copy { copied } else { program });
    command.args(
        project.command[1..]
            .iter()
            .map(|word| if is_manager { word.clone() } else { copy.word(word, &project.root) }),
    );
    let start = if is_manager { &project.folder } else { &folder };
    seeder.prepare(&mut command, home)?;
    command
        .current_dir(start)
        .env("PWD", start)
        .env("WHYTEST_COPY", &copy.top)
        .env("WHYTEST_FOLDER", &folder)
        .env("WHYTEST_TRIALS", socket);
    Ok(command)
}
