//! An *activity* is what was done on behalf of one test, or of one piece of shared work such as an import.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reached::{ANYWHERE, Reached};
use crate::model::names::method_id;
use crate::model::suite::{Input, InputKind, WorkKey, WorkKind};
use crate::util::ids::MethodId;
use crate::workspace::inputs::variables::counts_for_a_library;

/// The cache that the method with this name in a file fills.
pub(super) fn cache_of(path: &str, name: &str) -> WorkKey {
    WorkKey::new(WorkKind::Cache, method_id(path, name))
}

/// On whose behalf code runs.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Owner {
    Test(String),
    Shared(WorkKey),
}

impl Owner {
    /// Parses a recorder's name for an owner: `test ID`, or the key of shared work.
    pub fn parse(text: &str) -> Self {
        match text.strip_prefix("test ") {
            Some(id) => Self::Test(id.into()),
            None => Self::Shared(WorkKey::parse(text)),
        }
    }
}

/// Something that an activity depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Note {
    RelyOn(WorkKey),
    /// A cache that was hit at some time in the activity, with the name of its function if that is known.
    Hit(WorkKey, Option<String>),
    Read(String),
    /// A module, by its dotted name.
    Import(String),
    Input(Input),
}

#[derive(Default)]
pub(super) struct Activity {
    /// A test's id, or the text of shared work's key.
    pub name: String,
    /// The methods that ran. For a test, only those that its trace does not hold.
    pub runs: FxHashSet<MethodId>,
    pub reached: Reached,
    /// For an import with probes, the lines of the module's own statements that ran.
    pub steps: Option<BTreeSet<u32>>,
    /// More methods that ran, which the recorder gave by their ids as text.
    pub named_runs: Vec<String>,
    pub relies_on: BTreeSet<WorkKey>,
    pub reads: BTreeSet<String>,
    /// Modules that were asked for by name.
    pub imports: BTreeSet<String>,
    pub libraries: BTreeSet<String>,
    pub spawns: BTreeSet<String>,
    pub inputs: BTreeSet<Input>,
    pub leaves: BTreeSet<Input>,
    /// The ids of the child processes that lived during the activity.
    pub children: BTreeSet<u32>,
    /// Why the record may lack something, if it may.
    pub incomplete: Option<String>,
    /// Whether the recorder left calls out of the trace.
    pub is_abridged: bool,
    pub time: Duration,
}

impl Note {
    /// The note with a recorder's key and value. `Ok(None)` if it does not count. `is_in_runner` says that it was made
    /// outside any test or import.
    pub fn parse(key: &str, value: String, is_in_runner: bool) -> Result<Option<Self>> {
        let input = |kind, name| Self::Input(Input::new(kind, name));
        Ok(Some(match key {
            "inherit" => Self::RelyOn(WorkKey::parse(&value)),
            "read" => Self::Read(value),
            "import" => Self::Import(value),
            "library-variable" if !counts_for_a_library(&value, is_in_runner) => return Ok(None),
            "variable" | "library-variable" => input(InputKind::Variable, value),
            "property" => input(InputKind::Option, format!("-D{value}")),
            "path" => input(InputKind::Path, value),
            "program" => input(InputKind::Program, value),
            "unseen" => input(InputKind::Unseen, value),
            "names" => input(InputKind::Names, value),
            "judge" => input(InputKind::Judge, value),
            _ => bail!("there is no note {key}"),
        }))
    }
}

impl Activity {
    pub fn note(&mut self, note: Note) {
        match note {
            Note::RelyOn(work) | Note::Hit(work, _) => self.relies_on.insert(work),
            Note::Read(path) => self.reads.insert(path),
            Note::Import(module) => self.imports.insert(module),
            Note::Input(input) => self.inputs.insert(input),
        };
    }

    pub fn absorb(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.reached.absorb(other.reached);
        if let Some(steps) = other.steps {
            self.steps.get_or_insert_default().extend(steps);
        }
        self.named_runs.extend(other.named_runs);
        self.relies_on.extend(other.relies_on);
        self.reads.extend(other.reads);
        self.imports.extend(other.imports);
        self.spawns.extend(other.spawns);
        self.inputs.extend(other.inputs);
        self.leaves.extend(other.leaves);
        self.children.extend(other.children);
        self.incomplete = self.incomplete.take().or(other.incomplete);
        self.time = self.time.max(other.time);
    }

    /// Counts what filled a cache as done by the step of this import that used the cache. An edit to that work then
    /// changes the names of one statement, and not the whole import.
    pub fn take_on_cache(&mut self, cache: &WorkKey, step: u32, all: &BTreeMap<WorkKey, Self>) {
        let (mut ahead, mut seen) = (vec![cache], BTreeSet::from([cache]));
        while let Some(key) = ahead.pop() {
            let Some(work) = all.get(key) else { continue };
            let (caches, others): (Vec<_>, Vec<_>) =
                work.relies_on.iter().partition(|used| used.kind == WorkKind::Cache);
            ahead.extend(caches.into_iter().filter(|&used| seen.insert(used)));
            self.relies_on.extend(others.into_iter().cloned());
            self.runs.extend(&work.runs);
            self.reached.copy_to_step(&work.reached, step);
            self.reads.extend(work.reads.iter().cloned());
            self.libraries.extend(work.libraries.iter().cloned());
            self.inputs.extend(work.inputs.iter().cloned());
        }
    }

    pub fn is_empty(&self) -> bool {
        let lists = [&self.reads, &self.libraries, &self.spawns];
        self.runs.is_empty()
            && self.relies_on.is_empty()
            && self.inputs.is_empty()
            && lists.iter().all(|list| list.is_empty())
            && self.incomplete.is_none()
    }
}

/// The activities of one process. Shared work that is taken up again adds to its earlier activity.
#[derive(Default)]
pub(super) struct Activities {
    pub all: Vec<Activity>,
    pub shared_work: FxHashMap<WorkKey, usize>,
}

impl Activities {
    pub fn has_reads(&self) -> bool {
        self.all.iter().any(|activity| !activity.reads.is_empty())
    }

    /// Makes the activity at `work` run each method as far as the activity beside that has run it.
    pub fn copy_runs(&mut self, work: usize, mut runs: Vec<(MethodId, usize)>) {
        runs.sort_unstable_by_key(|&(method, activity)| (activity, method));
        for own in runs.chunk_by(|a, b| a.1 == b.1) {
            let mut unseen = FxHashSet::from_iter(own.iter().map(|run| run.0));
            let passages = self.all[own[0].1].reached.settle().iter();
            let passages =
                Vec::from_iter(passages.filter(|passage| unseen.contains(&passage.method)).cloned());
            let work = &mut self.all[work];
            work.runs.extend(&unseen);
            for passage in passages {
                unseen.remove(&passage.method);
                let lines = if passage.lines.is_empty() { &[ANYWHERE] } else { &passage.lines[..] };
                for &line in lines {
                    work.reached.note(passage.method, 0, line);
                }
            }
            for method in unseen {
                work.reached.note(method, 0, ANYWHERE);
            }
        }
    }

    pub fn add(&mut self, name: &str) -> usize {
        self.all.push(Activity { name: name.to_owned(), ..Activity::default() });
        self.all.len() - 1
    }

    /// The place in `all` of some shared work, which is added if it is new.
    pub fn work(&mut self, key: &WorkKey) -> usize {
        if let Some(&index) = self.shared_work.get(key) {
            return index;
        }
        let index = self.add(&key.to_string());
        self.shared_work.insert(key.clone(), index);
        index
    }
}
