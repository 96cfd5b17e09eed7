//! Which Python a command starts.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::environment::probe;
use crate::workspace::machine_cache::{key, locate, recall, remember};
use crate::workspace::{Environment, files};

/// These decide which Python a wrapper starts, and what it installs first.
const VARIABLES: [&str; 4] = ["PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION"];
const PINS: [&str; 13] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "uv.toml",
    "requirements-dev.txt",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "pixi.lock",
    "Pipfile.lock",
    "requirements.txt",
    ".python-version",
];

/// The interpreter of `python -m pytest` or `pytest`. Any other command may start one of its own.
fn interpreter(command: &[String], folder: &Path) -> Option<PathBuf> {
    let program = locate(command.first()?, folder)?;
    let is_named =
        |path: &Path, start| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start));
    if is_named(&program, "python") {
        return (command[1..].iter().find(|word| !word.starts_with('-'))? == "pytest").then_some(program);
    }
    let mut first = String::new();
    BufReader::new(std::fs::File::open(&program).ok()?.take(1024)).read_line(&mut first).ok()?;
    Some(PathBuf::from(first.strip_prefix("#!")?.trim()))
        .filter(|path| is_named(&program, "pytest") && is_named(path, "python"))
}

fn wrapper_key(command: &[String], folder: &Path, root: &Path) -> Option<String> {
    let variables = VARIABLES.map(|name| std::env::var(name).ok());
    let locks = PINS.map(|name| files::digest(&root.join(name)));
    let before_pytest: Vec<_> = command.iter().skip(1).take_while(|word| !word.ends_with("pytest")).collect();
    Some(key(&(
        files::escape(root),
        files::escape(locate(command.first()?, folder)?.canonicalize().ok()?),
        before_pytest,
        variables,
        locks,
    )))
}

/// The environment that a command would run with, and its interpreter. `folder` is where the command runs.
pub(super) fn environment(command: &[String], folder: &Path, root: &Path) -> Option<(Environment, PathBuf)> {
    if let Some(interpreter) = interpreter(command, folder) {
        return Some((probe(&interpreter, folder, None)?, interpreter));
    }
    let (interpreter, folders): (String, Vec<String>) = recall(&wrapper_key(command, folder, root)?)?;
    let interpreter = files::unescape(&interpreter);
    let folders = Vec::from_iter(folders.iter().map(|folder| files::unescape(folder)));
    Some((probe(&interpreter, folder, Some(&folders))?, interpreter))
}

/// Remembers which interpreter and library folders a wrapper, such as `uv run`, turned out to use.
pub(super) fn learn(command: &[String], folder: &Path, root: &Path, found: (&str, &[String])) {
    let is_wrapper = interpreter(command, folder).is_none();
    if is_wrapper && let Some(key) = wrapper_key(command, folder, root) {
        remember(&key, &found);
    }
}
