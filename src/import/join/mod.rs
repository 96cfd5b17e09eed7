//! Joins the spellings of files, methods and tests across reports.

mod files;
mod matcher;
mod methods;
mod tests;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use matcher::{Match, Matcher, Spelling};

use super::facts::{Facts, Style};

/// One kind of name, joined.
#[derive(Default)]
pub(super) struct Joined {
    /// What each spelling stands for. `Match::None` is left out.
    pub links: Vec<Match>,
    /// Each spelling as it was matched.
    pub names: Vec<String>,
    /// Each entry's id.
    pub ids: Vec<String>,
    /// Spellings that were kept apart, with the entries that they might be.
    pub doubts: Vec<(usize, Vec<usize>)>,
}

pub(super) struct Joins {
    pub files: Joined,
    /// Of each file.
    pub paths: Vec<String>,
    pub methods: Joined,
    pub tests: Joined,
    /// Reports that were taken for those of a whole run.
    pub whole_runs: Vec<usize>,
}

pub(super) fn join(facts: &Facts) -> Joins {
    let (files, paths, roots) = files::join(facts);
    let (tests, whole_runs) = tests::join(facts, &roots);
    Joins { methods: methods::join(facts, &files), files, paths, tests, whole_runs }
}

/// Spellings by dialect, the dialects that give the best ids first.
fn by_dialect(facts: &Facts, spellings: impl Iterator<Item = (usize, usize)>) -> Vec<(Style, Vec<usize>)> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (spelling, dialect) in spellings {
        groups.entry((facts.style_of(dialect), &facts.dialects[dialect].source)).or_default().push(spelling);
    }
    groups.into_iter().map(|((style, _), spellings)| (style, spellings)).collect()
}

impl Joined {
    fn new(names: Vec<String>) -> Self {
        Self { links: vec![Match::None; names.len()], names, ..Self::default() }
    }

    pub fn entry(&self, spelling: usize) -> Option<usize> {
        if let Match::One(entry) = self.links[spelling] { Some(entry) } else { None }
    }

    /// Looks up one dialect's spellings. Those that are the same text come back together.
    fn look_up(
        &self,
        matcher: &Matcher,
        style: Style,
        group: &[usize],
        mode: Spelling,
    ) -> Vec<(Vec<usize>, Match)> {
        let (mut places, mut alike) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        for &member in group {
            let place = *places.entry(&self.names[member]).or_insert(alike.len());
            alike.resize(alike.len().max(place + 1), Vec::new());
            alike[place].push(member);
        }
        let names: Vec<&str> = alike.iter().map(|members| self.names[members[0]].as_str()).collect();
        let matches = match style {
            Style::Mention => names.iter().map(|name| matcher.find(name, mode)).collect(),
            _ => matcher.find_all(&names, mode, &mut FxHashSet::default()),
        };
        alike.into_iter().zip(matches).collect()
    }

    fn link(&mut self, members: &[usize], link: Match) {
        for &member in members {
            self.links[member] = link.clone();
        }
    }

    /// Links spellings to `entry`, or to a new one, which is returned and known by them from now on.
    fn settle(
        &mut self,
        matcher: &mut Matcher,
        members: &[usize],
        entry: Option<usize>,
        mode: Spelling,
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
