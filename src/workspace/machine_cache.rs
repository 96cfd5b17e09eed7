//! What holds only on this machine, and so stays out of a recording: where a command and its tools are.
//!
//! It is kept in the user's cache folder. Losing it costs one start of the runner, or typing the command again.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use crate::store::output::{Readers, replace_file, restrict_to_owner};

pub(crate) fn key(parts: &impl Serialize) -> String {
    format!("{:032x}", xxh3_128(&serde_json::to_vec(parts).unwrap_or_default()))
}

/// A place in the cache folder, if that can be made.
pub(crate) fn entry(key: &str) -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("whytest");
    std::fs::create_dir_all(&cache).and_then(|()| restrict_to_owner(&cache)).ok()?;
    key.chars().all(|c| c.is_ascii_hexdigit()).then(|| cache.join(key))
}

pub(crate) fn remember(key: &str, value: &impl Serialize) {
    if let Some(path) = entry(key) {
        _ = replace_file(&path, Readers::Owner, |out| Ok(serde_json::to_writer(out, value)?));
    }
}

pub(crate) fn recall<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_slice(&std::fs::read(entry(key)?).ok()?).ok()
}

pub(crate) fn locate(program: &str, folder: &Path) -> Option<PathBuf> {
    let paths = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        if program.contains('/') { vec![folder.to_owned()] } else { std::env::split_paths(&paths).collect() };
    folders.into_iter().map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Starts the user's command.
pub(crate) fn spawn(command: &mut Command) -> anyhow::Result<Child> {
    let program = crate::util::text::quoted(&command.get_program().to_string_lossy());
    command.spawn().map_err(|error| {
        anyhow::anyhow!("{program} cannot be started: {error}.\n  Activate the project's environment, or give the program's path.")
    })
}
