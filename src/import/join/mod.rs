//! Decides which names of files, methods and tests in different reports mean the same thing.
//!
//! A *raw name* is a name as one report writes it. An *entry* is the one thing that several raw names mean.

mod files;
mod matcher;
mod methods;
mod tests;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use matcher::{Match, MatchMode, Matcher};

use super::reports::{NameForm, Reports};

/// The raw names of files, of methods or of tests, and the entries that they mean.
#[derive(Default)]
pub(super) struct Joined {
    /// What each raw name stands for. `Match::None` is left out.
    pub matches: Vec<Match>,
    /// Each raw name as it was matched.
    pub names: Vec<String>,
    /// Each entry's id.
    pub ids: Vec<String>,
    /// Raw names that fit several entries and were joined to none, each with those entries.
    pub ambiguities: Vec<(usize, Vec<usize>)>,
}

pub(super) struct Joins {
    pub files: Joined,
    /// The path of each joined file.
    pub paths: Vec<String>,
    pub methods: Joined,
    pub tests: Joined,
    /// The raw test names that stand for a report of a whole run, and not for one test.
    pub whole_runs: Vec<usize>,
}

pub(super) fn join(reports: &Reports) -> Joins {
    let (files, paths, roots) = files::join(reports);
    let (tests, whole_runs) = tests::join(reports, &roots);
    Joins { methods: methods::join(reports, &files), files, paths, tests, whole_runs }
}

/// Groups raw names by namespace. The namespaces that give the best ids come first.
fn by_namespace(
    reports: &Reports,
    name_indexes: impl Iterator<Item = (usize, usize)>,
) -> Vec<(NameForm, Vec<usize>)> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (name_index, namespace) in name_indexes {
        groups
            .entry((reports.form_of(namespace), &reports.namespaces[namespace].source))
            .or_default()
            .push(name_index);
    }
    groups.into_iter().map(|((form, _), name_indexes)| (form, name_indexes)).collect()
}

impl Joined {
    fn new(names: Vec<String>) -> Self {
        Self { matches: vec![Match::None; names.len()], names, ..Self::default() }
    }

    pub fn entry(&self, name_index: usize) -> Option<usize> {
        if let Match::One(entry) = self.matches[name_index] { Some(entry) } else { None }
    }

    /// Looks up one namespace's raw names. Those that are the same text come back together.
    fn look_up(
        &self,
        matcher: &Matcher,
        form: NameForm,
        group: &[usize],
        mode: MatchMode,
    ) -> Vec<(Vec<usize>, Match)> {
        let (mut places, mut alike) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        for &member in group {
            let place = *places.entry(&self.names[member]).or_insert(alike.len());
            alike.resize(alike.len().max(place + 1), Vec::new());
            alike[place].push(member);
        }
        let names: Vec<&str> = alike.iter().map(|members| self.names[members[0]].as_str()).collect();
        let matches = match form {
            NameForm::ListedElsewhere => names.iter().map(|name| matcher.find(name, mode)).collect(),
            _ => matcher.find_all(&names, mode, &mut FxHashSet::default()),
        };
        alike.into_iter().zip(matches).collect()
    }

    fn link(&mut self, members: &[usize], name_match: Match) {
        for &member in members {
            self.matches[member] = name_match.clone();
        }
    }

    /// Links raw names to `entry`, or to a new entry, and returns it. The matcher learns the name.
    fn link_to_entry(
        &mut self,
        matcher: &mut Matcher,
        members: &[usize],
        entry: Option<usize>,
        mode: MatchMode,
    ) -> usize {
        let entry = entry.unwrap_or_else(|| {
            self.ids.push(self.names[members[0]].clone());
            self.ids.len() - 1
        });
        matcher.add(entry, &self.names[members[0]], mode);
        self.link(members, Match::One(entry));
        entry
    }
}
