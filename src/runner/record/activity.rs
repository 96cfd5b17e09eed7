//! What was done on behalf of one test or setup, while names are still text.

use std::collections::BTreeSet;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::util::ids::MethodId;

pub(super) const SESSION: &str = "session";

pub(super) fn import_of(path: &str) -> String {
    format!("import {path}")
}

pub(super) fn cache_of(method: &str) -> String {
    format!("cache {method}")
}

/// Something that an activity depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Note {
    RelyOn(String),
    /// A cache that was hit at some time in the activity, with the name by which code asks it, if that is known.
    Hit(String, Option<String>),
    Read(String),
    /// A module, by its dotted name.
    Import(String),
}

#[derive(Default)]
pub(super) struct Activity {
    pub name: String,
    /// For a test, only what its trace does not hold.
    pub runs: FxHashSet<MethodId>,
    /// The same, by id.
    pub named_runs: Vec<String>,
    pub relies_on: BTreeSet<String>,
    pub reads: BTreeSet<String>,
    /// Modules that were asked for by name.
    pub imports: BTreeSet<String>,
    pub libraries: BTreeSet<String>,
    pub spawns: BTreeSet<String>,
    pub children: BTreeSet<u32>,
    pub incomplete: Option<String>,
    pub is_abridged: bool,
    pub time: Duration,
}

impl Activity {
    pub fn note(&mut self, note: Note) {
        match note {
            Note::RelyOn(work) | Note::Hit(work, _) => self.relies_on.insert(work),
            Note::Read(path) => self.reads.insert(path),
            Note::Import(module) => self.imports.insert(module),
        };
    }

    pub fn absorb(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.named_runs.extend(other.named_runs);
        self.relies_on.extend(other.relies_on);
        self.reads.extend(other.reads);
        self.imports.extend(other.imports);
        self.spawns.extend(other.spawns);
        self.children.extend(other.children);
        self.incomplete = self.incomplete.take().or(other.incomplete);
        self.time = self.time.max(other.time);
    }

    pub fn is_empty(&self) -> bool {
        let lists = [&self.relies_on, &self.reads, &self.libraries, &self.spawns];
        self.runs.is_empty() && lists.iter().all(|list| list.is_empty()) && self.incomplete.is_none()
    }
}

/// Those of one process. A setup that comes again goes on where it was.
#[derive(Default)]
pub(super) struct Activities {
    pub all: Vec<Activity>,
    pub shared_work: FxHashMap<String, usize>,
}

impl Activities {
    pub fn has_reads(&self) -> bool {
        self.all.iter().any(|activity| !activity.reads.is_empty())
    }

    pub fn add(&mut self, name: &str) -> usize {
        self.all.push(Activity { name: name.to_owned(), ..Activity::default() });
        self.all.len() - 1
    }

    pub fn work(&mut self, name: &str) -> usize {
        self.shared_work.get(name).copied().unwrap_or_else(|| {
            let index = self.add(name);
            *self.shared_work.entry(name.to_owned()).or_insert(index)
        })
    }
}
