//! The matrix's columns, in groups, and the order of its rows.

use std::cmp::Reverse;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::explain::Explainer;
use crate::language::file_name;
use crate::model::suite::Suite;
use crate::page::{Phrase, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, FaultId, Id, MethodId, TestId};
use crate::util::lists::gathered;

/// In a smaller suite, each method, chain or fault has a column of its own, and none is drawn as common.
const MANY_TESTS: usize = 20;
/// A page or a slide has room for the names of so many columns.
pub(crate) const FEW_COLUMNS: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ColumnKind {
    #[default]
    Methods,
    Chains,
    Faults,
}

impl Choice for ColumnKind {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Methods, "methods", "those that a test runs"),
        (Self::Chains, "chains", "those that a test covers"),
        (Self::Faults, "faults", "those that a test detects"),
    ];
}

impl ColumnKind {
    pub fn noun(self, explainer: Explainer<'_>) -> &'static str {
        ["method", explainer.unit(), "fault"][self.place()]
    }

    /// What a test does to one.
    pub fn verb(self) -> &'static str {
        ["runs", "covers", "detects"][self.place()]
    }

    /// Chains if each can be labelled, and otherwise methods. Data that has neither shows its faults.
    pub fn best_for(explainer: Explainer<'_>) -> Self {
        match (explainer.answer.ranking.candidates.chains_in_scope, explainer.suite.methods.len()) {
            (0, 0) => Self::Faults,
            (1..=FEW_COLUMNS, _) | (_, 0) => Self::Chains,
            _ => Self::Methods,
        }
    }
}

pub(crate) struct MatrixColumn {
    /// Indices into the suite's list of its kind. The same tests have them all.
    pub members: Vec<usize>,
    pub group: usize,
    /// Most selected tests have it, so it says little about any.
    pub is_common: bool,
}

/// The tests that have one method, chain or fault.
#[derive(Clone, Copy, Default)]
struct Holders {
    selected: usize,
    /// Of all its tests, selected or not.
    digest: u64,
}

fn holders(explainer: Explainer<'_>, kind: ColumnKind) -> Vec<Holders> {
    let suite = explainer.suite;
    let mut all =
        vec![Holders::default(); [suite.methods.len(), suite.chains.len(), suite.faults.len()][kind.place()]];
    let mut add = |index: usize, test: TestId| {
        all[index].selected += usize::from(explainer.answer.ranking.place(test).is_some());
        all[index].digest = xxh3_64_with_seed(&test.0.to_le_bytes(), all[index].digest);
    };
    match kind {
        ColumnKind::Methods => {
            for test in suite.all_tests() {
                for method in suite.methods_run(test) {
                    add(method.index(), test);
                }
            }
        }
        ColumnKind::Chains => {
            for test in suite.all_tests() {
                for chain in &suite.covers[test] {
                    add(chain.index(), test);
                }
            }
        }
        ColumnKind::Faults => {
            for (index, fault) in suite.faults.iter().enumerate() {
                for &test in fault.detected_by.iter() {
                    add(index, test);
                }
            }
        }
    }
    all
}

pub(crate) struct MatrixColumns {
    pub kind: ColumnKind,
    /// Methods and chains that are out of scope are left out.
    pub list: Vec<MatrixColumn>,
    /// The members of all columns.
    pub count: usize,
    /// The file of some methods, or the method of some chains or faults.
    pub groups: Vec<String>,
    /// The columns that part the tests most evenly, the best first.
    telling: Vec<usize>,
}

impl MatrixColumns {
    pub fn new(explainer: Explainer<'_>, kind: ColumnKind) -> Self {
        let (suite, selected, holders) =
            (explainer.suite, explainer.answer.selected().len(), holders(explainer, kind));
        let (mut list, mut groups, indices) = (Vec::new(), Vec::new(), in_scope(explainer, kind));
        let (count, is_large) = (indices.len(), selected >= MANY_TESTS);
        for mut group in gathered(indices, |&index| group_name(suite, kind, index)) {
            let name = group_name(suite, kind, group[0]);
            if is_large {
                group.sort_by_key(|&index| Reverse(holders[index].selected));
            }
            for members in
                gathered(group, |&index| if is_large { holders[index].digest } else { index as u64 })
            {
                let is_common = is_large && 2 * holders[members[0]].selected > selected;
                list.push(MatrixColumn { members, group: groups.len(), is_common });
            }
            groups.push(if kind == ColumnKind::Methods { file_name(name) } else { name }.to_owned());
        }
        let mut telling = Vec::from_iter(list.iter().map(|column| column.members[0]));
        telling.sort_by_key(|&index| (2 * holders[index].selected).abs_diff(selected));
        telling.truncate(u128::BITS as usize);
        Self { kind, list, count, groups, telling }
    }

    /// The name of its first member.
    pub fn name(&self, explainer: Explainer<'_>, column: &MatrixColumn) -> Phrase {
        match self.kind {
            ColumnKind::Methods => explainer.method(MethodId::new(column.members[0])),
            ColumnKind::Chains => explainer.chain(ChainId::new(column.members[0])),
            ColumnKind::Faults => explainer.fault(FaultId::new(column.members[0])),
        }
    }

    /// Its name, and how many more members it has.
    pub fn label(&self, explainer: Explainer<'_>, column: &MatrixColumn) -> Phrase {
        let more = column.members.len() - 1;
        phrase_of![self.name(explainer, column), (more > 0).then(|| format!(" +{more}"))]
    }

    /// `Which test covers which chain`
    pub fn title(&self, explainer: Explainer<'_>) -> String {
        format!("Which test {} which {}", self.kind.verb(), self.kind.noun(explainer))
    }

    pub fn id<'a>(&self, suite: &'a Suite, index: usize) -> &'a str {
        match self.kind {
            ColumnKind::Methods => &suite.methods[index].id,
            ColumnKind::Chains => &suite.chains[index].id,
            ColumnKind::Faults => &suite.faults[index].id,
        }
    }

    /// The tests that cover a chain or detect a fault.
    pub fn tests_of<'a>(&self, suite: &'a Suite, index: usize) -> &'a [TestId] {
        match self.kind {
            ColumnKind::Methods => &[],
            ColumnKind::Chains => &suite.covered_by[ChainId::new(index)],
            ColumnKind::Faults => &suite.faults[index].detected_by,
        }
    }

    pub fn has(&self, suite: &Suite, test: TestId, index: usize) -> bool {
        match self.kind {
            ColumnKind::Methods => suite.methods_run(test).binary_search(&MethodId::new(index)).is_ok(),
            _ => self.tests_of(suite, index).binary_search(&test).is_ok(),
        }
    }

    /// Sorted by this, tests that do much the same stand together. It is a row's place in the Gray code, where
    /// neighbours differ in one column.
    pub fn likeness(&self, suite: &Suite, test: TestId) -> Reverse<u128> {
        let bit =
            |code: u128, &index: &usize| code << 1 | (code & 1) ^ u128::from(self.has(suite, test, index));
        Reverse(self.telling.iter().fold(0, bit))
    }

    /// The first column of the next group, or of the nearest group that starts before this column.
    pub fn start_of_group(&self, column: usize, is_forward: bool) -> usize {
        let Some(from) = self.list.get(if is_forward { column } else { column.saturating_sub(1) }) else {
            return 0;
        };
        let start = self.list.partition_point(|other| other.group < from.group + usize::from(is_forward));
        start.min(self.list.len() - 1)
    }
}

fn in_scope(explainer: Explainer<'_>, kind: ColumnKind) -> Vec<usize> {
    let (suite, answer, candidates) =
        (explainer.suite, explainer.answer, &explainer.answer.ranking.candidates);
    let counts = |&method: &MethodId| match suite.chains_of[method].first() {
        _ if answer.impact.is_changed(method) => true,
        _ if suite.methods[method].is_test_code => false,
        _ if !explainer.has_change() => true,
        Some(&chain) => candidates.is_in_scope(chain),
        None => answer.witness(method).is_some(),
    };
    match kind {
        ColumnKind::Methods => suite.all_methods().filter(counts).map(Id::index).collect(),
        ColumnKind::Chains => candidates.scope().map(Id::index).collect(),
        ColumnKind::Faults => (0..suite.faults.len()).collect(),
    }
}

fn group_name(suite: &Suite, kind: ColumnKind, index: usize) -> &str {
    match kind {
        ColumnKind::Methods => suite.methods[index].file.as_deref(),
        ColumnKind::Chains => suite.chains[index].method.map(|method| suite.method_name(method)),
        ColumnKind::Faults => suite.faults[index].method.map(|method| suite.method_name(method)),
    }
    .unwrap_or_default()
}
