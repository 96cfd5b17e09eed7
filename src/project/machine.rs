//! What holds only on this machine, and so stays out of a recording: where a command and its tools are.
//!
//! It is kept in the user's cache folder. Losing it costs one start of the runner.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::files;
use crate::dataset::store::replace_file;
use crate::suite::Provenance;

pub(crate) fn key(parts: &impl Serialize) -> String {
    format!("{:032x}", xxh3_128(&serde_json::to_vec(parts).unwrap_or_default()))
}

/// A place in the cache folder, if that can be made.
pub(crate) fn entry(key: &str) -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("whytest");
    let is_sound = key.chars().all(|c| c.is_ascii_hexdigit()) && std::fs::create_dir_all(&cache).is_ok();
    is_sound.then(|| cache.join(key))
}

pub(crate) fn remember(key: &str, value: &impl Serialize) {
    if let Some(path) = entry(key) {
        _ = replace_file(&path, |out| Ok(serde_json::to_writer(out, value)?));
    }
}

pub(crate) fn recall<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_slice(&std::fs::read(entry(key)?).ok()?).ok()
}

/// The command with no absolute path, and the key to those that led out of the project.
pub(crate) fn portable_command(typed: &[String], root: &Path) -> (Vec<String>, Option<String>) {
    let portable: Vec<_> = typed.iter().map(|word| files::portable_word(word, root)).collect();
    let inside = root.to_string_lossy() + "/";
    let words = typed
        .iter()
        .zip(&portable)
        .map(|(typed, portable)| if typed.contains(&*inside) { portable } else { typed });
    let local: Vec<_> = words.cloned().collect();
    let key = (local != portable).then(|| key(&local)).inspect(|key| remember(key, &local));
    (portable, key)
}

/// The recorded command as it runs here, and whether its program is only a namesake of the recorded one.
pub(crate) fn local_command(provenance: &Provenance, root: &Path) -> (Vec<String>, bool) {
    let typed = provenance.paths_key.as_deref().and_then(recall::<Vec<String>>);
    let is_here = |words: &Vec<String>| words.first().is_some_and(|program| locate(program, root).is_some());
    let typed = typed.filter(is_here);
    let is_lost = provenance.paths_key.is_some() && typed.is_none();
    let mut words = typed.unwrap_or_else(|| provenance.command.clone());
    if let Some(program) = words.first_mut().filter(|program| locate(program, root).is_none()) {
        let is_in_root = root.join(&*program).is_file();
        *program =
            if is_in_root { format!("./{program}") } else { program.rsplit('/').next().unwrap_or("").into() };
    }
    let is_guess = is_lost && words.first().is_some_and(|program| !program.contains('/'));
    (words, is_guess)
}

pub(crate) fn locate(program: &str, folder: &Path) -> Option<PathBuf> {
    let paths = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        if program.contains('/') { vec![folder.to_owned()] } else { std::env::split_paths(&paths).collect() };
    folders.into_iter().map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Starts the user's command.
pub(crate) fn spawn(command: &mut Command) -> anyhow::Result<Child> {
    let program = crate::text::quoted(&command.get_program().to_string_lossy());
    command.spawn().map_err(|error| {
        anyhow::anyhow!("{program} cannot be started: {error}.\n  Activate the project's environment, or give the program's path.")
    })
}
