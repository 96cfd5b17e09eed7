//! A test command as a recording holds it: without secrets, and without this machine's paths.
//!
//! The whole command stays in the user's cache folder, under a random key that the recording holds.

mod secrets;

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::{files, machine_cache};
use crate::model::suite::Provenance;

#[derive(Clone, Default)]
pub(crate) struct StoredCommand {
    pub words: Vec<String>,
    /// `None` if the words are the whole command.
    pub key: Option<String>,
    /// A digest of the filters that a variable adds to it, if any.
    pub filters: Option<String>,
}

/// A stored command as it runs on this machine.
pub(crate) enum LocalCommand {
    Exact(Vec<String>),
    /// The program was found by name, and may not be the recorded one.
    Guessed(Vec<String>),
    /// It has hidden values that this machine does not know.
    Incomplete,
}

impl StoredCommand {
    pub fn new(typed: &[String], added_filters: &[String], root: &Path) -> Self {
        let inside = root.to_string_lossy() + "/";
        let (mut portable, mut local) = (Vec::new(), Vec::new());
        for word in typed {
            let relative = portable_word(word, root);
            // A path into the project follows it to a copy.
            local.push(if word.contains(&*inside) { relative.clone() } else { word.clone() });
            portable.push(relative);
        }
        let words = secrets::hide(typed, portable, root);
        let filters = (!added_filters.is_empty()).then(|| machine_cache::key(&added_filters)[..12].into());
        Self { key: (words != local).then(|| remember(&local)), words, filters }
    }

    /// The command that a bare `whytest run` uses.
    pub fn usual(provenance: &Provenance) -> Self {
        Self {
            words: provenance.command.clone(),
            key: provenance.paths_key.clone(),
            filters: provenance.filters.clone(),
        }
    }

    pub fn latest(provenance: &Provenance) -> Self {
        Self {
            words: provenance.latest_command.clone(),
            key: provenance.latest_key.clone(),
            filters: provenance.latest_filters.clone(),
        }
    }

    /// Hides the values of a command that was stored with its secrets.
    pub(super) fn redacted(self, root: &Path) -> Self {
        let whole = self.recall().unwrap_or_else(|| self.words.clone());
        let words = secrets::hide(&whole, self.words.clone(), root);
        if words == self.words { self } else { Self { words, key: Some(remember(&whole)), ..self } }
    }

    fn has_hidden_values(&self) -> bool {
        self.words.iter().any(|word| word.contains(secrets::HIDDEN))
    }

    fn recall(&self) -> Option<Vec<String>> {
        machine_cache::recall(self.key.as_deref()?)
    }

    /// Hidden values may pick other tests, so they must be known to be the same.
    pub fn is_same(&self, other: &Self) -> bool {
        self.words == other.words
            && self.filters == other.filters
            && (!self.has_hidden_values() || self.key == other.key)
    }

    /// Whether `other` supplies the hidden values that this machine lacks for it.
    pub fn is_completed_by(&self, other: &Self) -> bool {
        self.words == other.words && self.has_hidden_values() && self.recall().is_none()
    }

    pub fn local(&self, root: &Path) -> LocalCommand {
        let is_found = |words: &[String]| {
            words.first().is_some_and(|program| machine_cache::locate(program, root).is_some())
        };
        let mut words = match self.recall() {
            Some(whole) if is_found(&whole) => return LocalCommand::Exact(whole),
            Some(whole) if self.has_hidden_values() => whole,
            None if self.has_hidden_values() => return LocalCommand::Incomplete,
            _ => self.words.clone(),
        };
        if !is_found(&words)
            && let Some(program) = words.first_mut()
        {
            *program = if root.join(&*program).is_file() {
                format!("./{program}")
            } else {
                program.rsplit('/').next().unwrap_or_default().into()
            };
        }
        if self.key.is_some() && words.first().is_some_and(|program| !program.contains('/')) {
            LocalCommand::Guessed(words)
        } else {
            LocalCommand::Exact(words)
        }
    }
}

/// Keeps a whole command in the cache folder, and returns its key, which is the same each time. The key is
/// random, as a digest would let a weak password be guessed.
fn remember(whole: &[String]) -> String {
    let index = machine_cache::key(&("key of", whole));
    let key = machine_cache::recall(&index)
        .unwrap_or_else(|| machine_cache::key(&[0, 1].map(|n| RandomState::new().hash_one(n))));
    if machine_cache::recall::<Vec<String>>(&key).is_none() {
        machine_cache::remember(&index, &key);
        machine_cache::remember(&key, &whole);
    }
    key
}

/// A word of a command, with an absolute path in it made relative. One that is far from the root keeps only its end.
fn portable_word(word: &str, root: &Path) -> String {
    let start = if word.starts_with('/') { Some(0) } else { word.find("=/").map(|at| at + 1) };
    let Some((head, path)) = start.map(|start| word.split_at(start)) else { return word.to_owned() };
    let path = Path::new(path);
    match path.file_name() {
        Some(name) if path.components().nth(1) != root.components().nth(1) => {
            format!("{head}{}", name.display())
        }
        _ => format!("{head}{}", files::relative(path, root)),
    }
}
