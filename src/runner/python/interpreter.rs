//! Which Python a command starts.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::command_line::{CommandLine, is_python};
use super::environment::{self, Copies, probe};
use crate::runner::record::{Observed, Request};
use crate::workspace::inputs::variables::assignments;
use crate::workspace::machine_cache::{key, locate, recall, remember};
use crate::workspace::{Environment, files};

/// For each environment of a wrapper: its name, its interpreter and its folders of libraries.
type Learned = Vec<(String, String, Vec<String>)>;

/// These decide which Python a wrapper starts, and what it installs first.
const VARIABLES: [&str; 6] =
    ["PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "TOXENV", "NOXSESSION"];
const PINS: [&str; 13] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "tox.toml",
    "noxfile.py",
    "uv.toml",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "pixi.lock",
    "Pipfile.lock",
    ".python-version",
];

/// The interpreter of a command that starts its runner directly. Any other command may start one of its own.
pub(super) fn interpreter(command: &[String], folder: &Path) -> Option<PathBuf> {
    let (program, line) = (locate(command.first()?, folder)?, CommandLine::new(command));
    let (_, name, _) = line.runner.as_ref()?;
    if is_python(&command[0]) {
        return line.before.iter().skip(1).all(|word| word.starts_with('-')).then_some(program);
    }
    let mut first = String::new();
    BufReader::new(std::fs::File::open(&program).ok()?.take(1024)).read_line(&mut first).ok()?;
    let path = first.strip_prefix("#!")?.trim();
    let path = path.strip_prefix("/usr/bin/env ").unwrap_or(path);
    if *name == command[0] && is_python(path) { locate(path, folder) } else { None }
}

/// The digests of the files that list requirements, in the root and in a folder such as `requirements/`.
fn requirements(root: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let entries = WalkDir::new(root)
        .max_depth(2)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    let lists_some = |path: &PathBuf| {
        let name = files::relative(path, root);
        name.ends_with(".txt") && (name.contains("requirements") || name.contains("constraints"))
    };
    let paths = entries.flatten().map(DirEntry::into_path).filter(lists_some);
    paths.map(|path| (path.clone(), files::digest(&path))).collect()
}

fn wrapper_key(command: &[String], folder: &Path, root: &Path) -> Option<String> {
    let variables = VARIABLES.map(|name| std::env::var(name).ok());
    let locks = PINS.map(|name| files::digest(&root.join(name)));
    let before_runner = CommandLine::new(command).before;
    Some(key(&(
        files::escape(root),
        files::escape(locate(command.first()?, folder)?.canonicalize().ok()?),
        (Vec::from_iter(assignments(command)), before_runner.get(1..)),
        variables,
        (locks, Vec::from_iter(requirements(root).into_values())),
    )))
}

fn paths(escaped: &[String]) -> Vec<PathBuf> {
    escaped.iter().map(|folder| files::unescape(folder)).collect()
}

/// The environment that a command would run with, and its interpreter. `folder` is where the command runs.
pub(super) fn environment(command: &[String], folder: &Path, root: &Path) -> Option<(Environment, PathBuf)> {
    if let Some(interpreter) = interpreter(command, folder) {
        let (runtime, folders) = probe(&interpreter, folder)?;
        return Some((environment::installed(runtime, &folders, root, Copies::AsTheyAre), interpreter));
    }
    let (learned, mut all): (Learned, _) = (recall(&wrapper_key(command, folder, root)?)?, Vec::new());
    for (name, interpreter, folders) in &learned {
        let (runtime, _) = probe(&files::unescape(interpreter), folder)?;
        all.push((name.as_str(), environment::installed(runtime, &paths(folders), root, Copies::Renewed)));
    }
    Some((environment::joined(all), files::unescape(&learned.first()?.1)))
}

/// What a command has run with. For a wrapper, such as `uv run`, that is remembered.
pub(super) fn learn(observed: &Observed, Request { command, folder, root, .. }: &Request) -> Environment {
    let reports = || observed.environments.iter();
    if interpreter(command, folder).is_none()
        && let Some(key) = wrapper_key(command, folder, root)
    {
        let learned =
            reports().map(|(name, one)| (name.clone(), one.executable.clone(), one.library_folders.clone()));
        remember(&key, &Learned::from_iter(learned));
    }
    let installed = reports().map(|(name, one)| {
        let folders = paths(&one.library_folders);
        (name.as_str(), environment::installed(one.runtime.clone(), &folders, root, Copies::AsTheyAre))
    });
    environment::joined(installed.collect())
}
