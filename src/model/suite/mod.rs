//! A test suite in memory: its methods, chains, tests and faults, and the grammar of its traces.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value. *Shared work*
//! runs once on behalf of many tests, such as an import or a fixture.
//!
//! A store holds the fields of these types by position. See `store/tables.rs` before you add or move one.

mod bundles;
mod dependents;
mod faults;
mod find;
mod inputs;
mod recording;
mod shared_work;
pub(crate) mod short_names;
mod statements;
mod times;
mod traced;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use bundles::Bundles;
pub(crate) use dependents::Dependents;
pub(crate) use faults::{Fault, Mutation, MutationKind, PastFault, PastFaultKind, SHORT_HASH};
pub use find::LookupError;
pub(crate) use find::nearest;
pub(crate) use inputs::{Input, InputKind};
pub(crate) use recording::{File, Outcome, Pending, Provenance, Recalled, Recording, UNSETTLED, text_digest};
pub(crate) use shared_work::{Dependencies, SharedWork, WorkKey, WorkKind};
pub(crate) use statements::{Moves, Route, Routes, RoutesBuilder, Visitor};
use traced::Traced;

use super::names::without_file;
use crate::grammar::{Grammar, Marks};
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::lists::Lists;
use crate::util::parallel::both;

/// What stands for a chain in data that has no def-use information.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unit {
    #[default]
    DuChain,
    Line,
    Branch,
    Method,
}

impl Unit {
    pub const ALL: [Self; 4] = [Self::DuChain, Self::Line, Self::Branch, Self::Method];

    /// Its name in a dataset.
    pub fn key(self) -> &'static str {
        if self == Self::DuChain { "du-chain" } else { self.noun() }
    }

    /// Its name on the screen.
    pub fn noun(self) -> &'static str {
        match self {
            Self::DuChain => "chain",
            Self::Line => "line",
            Self::Branch => "branch",
            Self::Method => "method",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Method {
    pub id: String,
    pub file: Option<String>,
    /// The first and the last line.
    pub lines: Option<(u32, u32)>,
    pub past_faults: u32,
    /// What is known of the past faults, the latest first.
    #[serde(skip)]
    pub history: Vec<PastFault>,
    /// As the dataset gives it. See `Suite::fan_in`.
    pub fan_in: Option<u32>,
    pub is_test_code: bool,
}

/// A def-use chain: a line that gives a variable its value, and a line that reads that value. It is the unit
/// of coverage. In a suite whose `Unit` is another, such as lines or branches, each of those is a `Chain`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Chain {
    pub id: String,
    pub method: Option<MethodId>,
    pub var: Option<String>,
    pub def_line: Option<u32>,
    pub use_line: Option<u32>,
}

impl Chain {
    /// The id that a recording gives the chain at this place.
    pub fn numbered(index: usize) -> String {
        format!("du{}", index + 1)
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Test {
    pub id: String,
    pub time: Option<Duration>,
    pub outcome: Option<Outcome>,
    pub pending: Option<Pending>,
    /// When the run that gave it its outcome began.
    pub ran_at: Option<SystemTime>,
    /// The process that ran it, and how many tests that had run before.
    pub process: Option<u32>,
    pub run_order: Option<u32>,
    /// It has failed or been skipped for want of the tests before it, so it runs with those, in their order.
    pub needs_order: bool,
    /// It has failed and then passed, though no edit reached it in between.
    pub has_flaked: bool,
    pub dependencies: Dependencies,
    /// Methods that it is known to run, though no chain or trace shows it. In dataset order, each once.
    pub also_runs: Vec<MethodId>,
}

impl Test {
    pub fn has_failed(&self) -> bool {
        self.outcome.is_some_and(Outcome::is_failure)
    }

    /// Takes over what another record of the same test has shown, and no single run can.
    pub fn keep_traits_of(&mut self, other: &Self) {
        self.needs_order |= other.needs_order;
        self.has_flaked |= other.has_flaked;
    }

    /// It is known to exist, and has never run.
    pub fn is_new(&self) -> bool {
        self.pending.is_some() && self.outcome.is_none()
    }
}

/// What a reader hands over. Every reference is in range, and each list in `covers` is sorted and distinct.
pub(crate) struct Parts {
    pub name: String,
    pub unit: Unit,
    pub methods: Vec<Method>,
    pub chains: Vec<Chain>,
    pub tests: Vec<Test>,
    pub faults: Vec<Fault>,
    pub covers: Lists<TestId, ChainId>,
    pub grammar: Grammar,
    pub recording: Recording,
}

/// A test suite, ready to be asked questions. See [`crate::open`] and [`crate::ask`].
#[derive(Debug)]
pub struct Suite {
    pub(crate) name: String,
    pub(crate) unit: Unit,
    pub(crate) methods: Vec<Method>,
    pub(crate) chains: Vec<Chain>,
    pub(crate) tests: Vec<Test>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) covers: Lists<TestId, ChainId>,
    pub(crate) covered_by: Arc<Bundles>,
    pub(crate) chains_of: Lists<MethodId, ChainId>,
    pub(crate) grammar: Grammar,
    pub(crate) recording: Recording,
    pub(crate) recalled: Option<Recalled>,
    run_in_shared_work: FixedBitSet,
    also_run_by: Lists<MethodId, TestId>,
    /// The short names are made when they are first needed. A run needs few or none.
    method_names: OnceLock<Vec<String>>,
    test_names: OnceLock<Vec<String>>,
    own_method_count: usize,
    traced: Traced,
}

impl Suite {
    /// Whether whytest recorded it from a run of the tests. Any other suite is imported or written by hand.
    pub(crate) fn is_recording(&self) -> bool {
        self.recording.provenance.is_some()
    }

    pub(crate) fn new(parts: Parts) -> Self {
        let Parts { name, unit, methods, chains, tests, faults, covers, grammar, recording } = parts;
        let covered_by = Arc::new(Bundles::new(chains.len(), &covers));
        let owners = ChainId::all(chains.len()).filter_map(|chain| Some((chains[chain].method?, chain)));
        let also_run = TestId::all(tests.len())
            .flat_map(|test| tests[test].also_runs.iter().map(move |&method| (method, test)));
        Self {
            also_run_by: Lists::group(methods.len(), also_run),
            covered_by,
            recalled: None,
            chains_of: Lists::group(methods.len(), owners),
            method_names: OnceLock::new(),
            test_names: OnceLock::new(),
            own_method_count: methods.iter().filter(|method| !method.is_test_code).count(),
            traced: Traced::new(tests.len()),
            run_in_shared_work: recording
                .shared_work
                .iter()
                .flat_map(|work| &work.runs)
                .map(|method| method.index())
                .collect(),
            recording,
            name,
            unit,
            methods,
            chains,
            tests,
            faults,
            covers,
            grammar,
        }
    }

    pub(crate) fn into_parts(self) -> Parts {
        let Self { name, unit, methods, chains, tests, faults, covers, grammar, recording, .. } = self;
        Parts { name, unit, methods, chains, tests, faults, covers, grammar, recording }
    }

    /// The method's id in the dataset.
    pub fn method_id(&self, method: MethodId) -> &str {
        &self.methods[method].id
    }

    /// The test's id in the dataset.
    pub fn test_id(&self, test: TestId) -> &str {
        &self.tests[test].id
    }

    /// The chain's id in the dataset.
    pub fn chain_id(&self, chain: ChainId) -> &str {
        &self.chains[chain].id
    }

    /// All methods, in dataset order.
    pub fn all_methods(&self) -> impl ExactSizeIterator<Item = MethodId> + Clone + use<> {
        (0..self.methods.len()).map(MethodId::new)
    }

    /// Whether the project's usual command leaves the test out, as `-m "not slow"` does.
    pub(crate) fn is_usually_left_out(&self, test: TestId) -> bool {
        let Provenance { command, filters, latest_command, latest_filters, .. } = self.recording.provenance();
        self.tests[test].pending == Some(Pending::LeftOut)
            && command == latest_command
            && filters == latest_filters
    }

    /// All tests, in dataset order.
    pub fn all_tests(&self) -> impl ExactSizeIterator<Item = TestId> + Clone + use<> {
        (0..self.tests.len()).map(TestId::new)
    }

    /// The grammar of all traces.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// A short, printable name that no other method has.
    pub(crate) fn method_name(&self, method: MethodId) -> &str {
        &self.method_names()[method]
    }

    /// A short, printable name that no other test has.
    pub(crate) fn test_name(&self, test: TestId) -> &str {
        &self.test_names()[test]
    }

    fn method_names(&self) -> &Vec<String> {
        self.method_names
            .get_or_init(|| short_names::of(self.all_methods().map(|method| self.method_id(method))))
    }

    fn test_names(&self) -> &Vec<String> {
        self.test_names.get_or_init(|| short_names::of(self.all_tests().map(|test| self.test_id(test))))
    }

    /// Makes the short names now, so that no frame of the explorer waits for them.
    pub(crate) fn name_all(&self) {
        both(|| self.method_names(), || self.test_names());
    }

    pub(crate) fn methods_by_id(&self) -> FxHashMap<&str, MethodId> {
        self.all_methods().map(|method| (self.method_id(method), method)).collect()
    }

    pub(crate) fn tests_by_id(&self) -> FxHashMap<&str, TestId> {
        self.all_tests().map(|test| (self.test_id(test), test)).collect()
    }

    /// The method that has this name in a file.
    pub(crate) fn method_in(&self, path: &str, name: &str) -> Option<MethodId> {
        self.all_methods().find(|&method| {
            self.methods[method].file.as_deref() == Some(path) && without_file(self.method_id(method)) == name
        })
    }

    /// The recorded text of a method's file.
    pub(crate) fn source_of(&self, method: MethodId) -> Option<&str> {
        self.recording.source(self.methods[method].file.as_deref()?)
    }

    /// The number of a method's first line, and its recorded lines.
    pub(crate) fn lines_of(&self, method: MethodId) -> Option<(u32, Vec<&str>)> {
        let (first, last) = self.methods[method].lines?;
        let lines =
            self.source_of(method)?.lines().take(last as usize).skip((first as usize).saturating_sub(1));
        Some((first, lines.collect()))
    }

    /// The number of methods that are not test code.
    pub(crate) fn own_method_count(&self) -> usize {
        self.own_method_count
    }

    pub(crate) fn tests_covering_any(&self, methods: &[MethodId]) -> FixedBitSet {
        let mut seen = FixedBitSet::with_capacity(self.covered_by.count());
        let mut tests = FixedBitSet::with_capacity(self.tests.len());
        for &chain in methods.iter().flat_map(|&method| &self.chains_of[method]) {
            if !seen.put(self.covered_by.of_chain[chain].index()) {
                for test in &self.covered_by[chain] {
                    tests.insert(test.index());
                }
            }
        }
        tests.extend(methods.iter().flat_map(|&method| &self.also_run_by[method]).map(|test| test.index()));
        tests
    }

    /// The tests that run any of the methods, in dataset order.
    pub(crate) fn tests_running(&self, methods: &[MethodId]) -> Vec<TestId> {
        let mut tests = self.tests_covering_any(methods);
        let others: Vec<_> = tests.zeroes().map(TestId::new).collect();
        let events: u64 =
            others.iter().map(|&test| self.grammar.span(test)).map(|span| span.end - span.start).sum();
        // Two ways give the same answer. If coverage leaves only a few short traces in doubt, reading those
        // is cheaper than a search up the whole grammar from the methods.
        if events < self.grammar.symbol_count() as u64 {
            let wanted: FixedBitSet = methods.iter().map(|method| method.index()).collect();
            let calls_one = |&test: &TestId| {
                self.grammar.methods_called(test).iter().any(|method| wanted.contains(method.index()))
            };
            tests.extend(others.into_iter().filter(calls_one).map(TestId::index));
        } else {
            let marks = Marks::new(&self.grammar, methods.iter().copied());
            tests.extend(marks.tests(&self.grammar).map(|(test, _)| test.index()));
        }
        tests.ones().map(TestId::new).collect()
    }

    pub(crate) fn is_tested(&self, method: MethodId) -> bool {
        self.grammar.is_called(method)
            || self.run_in_shared_work.contains(method.index())
            || !self.also_run_by[method].is_empty()
            || self.chains_of[method].iter().any(|&chain| !self.covered_by[chain].is_empty())
    }

    /// The dependencies of each test and each piece of shared work.
    pub(crate) fn all_dependencies(&self) -> impl Iterator<Item = &Dependencies> {
        self.tests
            .iter()
            .map(|test| &test.dependencies)
            .chain(self.recording.shared_work.iter().map(|work| &work.dependencies))
    }

    /// Makes these files and links count as changed, whatever they hold from now on.
    pub(crate) fn unsettle(&mut self, paths: &BTreeSet<String>) {
        let asked = self.all_dependencies().flat_map(|dependencies| &dependencies.inputs);
        let inputs = asked.chain(self.recording.provenance().inputs.keys()).filter(|input| {
            matches!(input.kind, InputKind::Path | InputKind::File) && paths.contains(&input.name)
        });
        let inputs = Vec::from_iter(inputs.cloned());
        for file in &mut self.recording.files {
            file.is_unsettled |= paths.contains(&file.id);
        }
        let Some(provenance) = &mut self.recording.provenance else { return };
        provenance.inputs.extend(inputs.into_iter().map(|input| (input, UNSETTLED.into())));
        provenance.others.retain(|path| !paths.contains(path));
        for (path, value) in provenance.configuration.iter_mut().chain(provenance.links.iter_mut().flatten())
        {
            if paths.contains(path) {
                *value = UNSETTLED.into();
            }
        }
    }
}
