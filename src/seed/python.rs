//! How pytest is started on a copy, with the seeder in it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::copy::Copy;
use crate::project::machine;
use crate::working::Working;

/// These find the environment by the project's place. They start there, and pytest moves to the copy.
const MANAGERS: [&str; 9] = ["uv", "poetry", "pdm", "hatch", "pipenv", "pixi", "rye", "conda", "micromamba"];
const PLUGIN: &str = "whytest_seeder.server";

/// `home` is the worker's folder, and lies in the one that all workers share.
pub(super) fn command(working: &Working, copy: &Copy<'_>, home: &Path, socket: &Path) -> Result<Command> {
    let (typed, folder) = (&working.command[0], copy.of(&working.folder));
    let program = machine::locate(typed, &working.folder).unwrap_or(typed.into());
    let is_manager = MANAGERS.iter().any(|name| program.ends_with(name));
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
    crate::record::install_python(&mut command, home)?;
    let plugins = std::env::var("PYTEST_PLUGINS").ok().filter(|usual| !usual.is_empty());
    command
        .current_dir(start)
        .env("PWD", start)
        .env("PYTEST_PLUGINS", plugins.map_or(PLUGIN.into(), |usual| format!("{usual},{PLUGIN}")))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("PYTHONHASHSEED", std::env::var_os("PYTHONHASHSEED").unwrap_or("0".into()))
        .env("UV_NO_SYNC", "1")
        .env("WHYTEST_COPY", &copy.top)
        .env("WHYTEST_FOLDER", &folder)
        .env("WHYTEST_COMPILED", home.with_file_name("compiled"))
        .env("WHYTEST_TRIALS", socket);
    Ok(command)
}
