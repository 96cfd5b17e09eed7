//! How the runner is started on a copy, with the seeder in it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::copy::Copy;
use crate::language;
use crate::project::machine;
use crate::working::Working;

/// `home` is the worker's folder, and lies in the one that all workers share.
pub(super) fn command(working: &Working, copy: &Copy<'_>, home: &Path, socket: &Path) -> Result<Command> {
    let seeder = language::seeder_of(working.language)?;
    let (typed, folder) = (&working.command[0], copy.of(&working.folder));
    let program = machine::locate(typed, &working.folder).unwrap_or(typed.into());
    let is_manager = seeder.starts_in_project(&program);
    // A script of the project's runs from the copy. An interpreter must keep its place.
    let own = Some(copy.of(&program))
        .filter(|own| own.canonicalize().is_ok_and(|real| real.starts_with(&copy.top)));
    let mut command = Command::new(own.unwrap_or(program));
    command.args(
        working.command[1..]
            .iter()
            .map(|word| if is_manager { word.clone() } else { copy.word(word, &working.root) }),
    );
    let start = if is_manager { &working.folder } else { &folder };
    seeder.prepare(&mut command, home)?;
    command
        .current_dir(start)
        .env("PWD", start)
        .env("WHYTEST_COPY", &copy.top)
        .env("WHYTEST_FOLDER", &folder)
        .env("WHYTEST_TRIALS", socket);
    Ok(command)
}
