//! What a change can affect, and which tests that selects.

mod search;
mod simpler;
mod walkthrough;

use fixedbitset::FixedBitSet;

pub(crate) use simpler::Estimate;
pub(crate) use walkthrough::{Phase, Visit, walkthrough};

use crate::grammar::Marks;
use crate::model::suite::{Dependents, Suite, WorkKind};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};

/// How a change reaches a method. Where several hold, the first of these is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reach {
    /// It is itself changed, and some test runs it.
    Changed,
    /// It is on the stack when a changed method is called.
    ReturnedInto,
    /// It is called after a changed method, in the same run.
    CalledAfter,
    /// A test runs both it and a changed method, in an order that no trace shows.
    Unordered,
}

/// Why a method is in the impact set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Witness {
    /// How the change reaches it.
    pub reach: Reach,
    /// A test that shows it.
    pub test: TestId,
    /// The changed method that the test runs.
    pub cause: MethodId,
    /// The trace offset at which the impacted method is called, if a trace shows the call.
    pub(crate) offset: Option<u64>,
}

/// The result of impact analysis. All lists are in dataset order.
#[derive(Debug)]
pub(crate) struct Impact {
    pub changed: Vec<MethodId>,
    /// The impact set.
    pub methods: Vec<MethodId>,
    /// Changed methods that no test runs.
    pub untested: Vec<MethodId>,
    /// Tests that run a changed method.
    pub tests: Vec<TestId>,
    /// Tests that run a changed method which their own trace does not show.
    pub unordered_tests: Vec<TestId>,
    /// The parts of the grammar that call a changed method.
    pub marks: Marks,
    /// The shared work that runs a changed method, and the tests that rely on it.
    pub changed_shared_work: Dependents,
    /// The shared work whose record is incomplete, and the tests that rely on it.
    pub incomplete_shared_work: Dependents,
    witnesses: Vec<Option<Witness>>,
    is_changed: FixedBitSet,
}

impl Impact {
    pub fn new(suite: &Suite, changed: Vec<MethodId>) -> Self {
        let mut is_changed = FixedBitSet::with_capacity(suite.methods.len());
        is_changed.extend(changed.iter().map(|method| method.index()));
        let marks = Marks::new(&suite.grammar, changed.iter().copied());
        let search::Search { found: mut witnesses, tests: mut runs_change, .. } =
            search::Search::run(&suite.grammar, &is_changed, &marks);
        let changed_shared_work = Dependents::running(suite, &changed);
        // A test that fills a cache itself has the calls in its own trace, so their order is known.
        let is_shown = |&(test, work): &(TestId, SharedWorkId)| {
            runs_change.contains(test.index())
                && suite.recording.shared_work[work].key.kind == WorkKind::Cache
        };
        let through_shared_work = changed_shared_work
            .tests(suite)
            .filter(|dependent| !is_shown(dependent))
            .flat_map(|(test, work)| {
                let runs = suite.recording.shared_work[work].runs.iter().copied();
                runs.filter(|method| is_changed.contains(method.index()))
                    .take(1)
                    .map(move |cause| (test, cause))
            });
        let mut unordered: Vec<_> = through_shared_work.collect();
        for test in suite.tests_covering_any(&changed).ones().map(TestId::new) {
            if runs_change.put(test.index()) && changed.len() == 1 {
                continue;
            }
            let untraced = suite.untraced_methods(test);
            unordered.extend(
                untraced
                    .iter()
                    .find(|method| is_changed.contains(method.index()))
                    .map(|&cause| (test, cause)),
            );
        }
        unordered.sort_unstable();
        unordered.dedup_by_key(|(test, _)| *test);
        if !unordered.is_empty() && !suite.recording.shared_work.is_empty() {
            for &method in &changed {
                if witnesses[method].is_none() && suite.is_tested(method) {
                    let dependent = Dependents::running(suite, &[method]).tests(suite).next();
                    witnesses[method] = dependent.map(|(test, _)| Witness {
                        reach: Reach::Changed,
                        test,
                        cause: method,
                        offset: None,
                    });
                }
            }
        }
        for &(test, cause) in &unordered {
            runs_change.insert(test.index());
            for &method in suite.methods_run(test) {
                let reach =
                    if is_changed.contains(method.index()) { Reach::Changed } else { Reach::Unordered };
                witnesses[method].get_or_insert(Witness { reach, test, cause, offset: None });
            }
        }
        Self {
            methods: suite.all_methods().filter(|&method| witnesses[method].is_some()).collect(),
            untested: changed.iter().copied().filter(|&method| witnesses[method].is_none()).collect(),
            tests: runs_change.ones().map(TestId::new).collect(),
            changed,
            unordered_tests: unordered.into_iter().map(|(test, _)| test).collect(),
            marks,
            changed_shared_work,
            incomplete_shared_work: Dependents::new(suite, |work| work.dependencies.incomplete.is_some()),
            witnesses,
            is_changed,
        }
    }

    /// Test code is hidden unless it is changed itself, since every change returns into it.
    pub fn is_worth_showing(&self, suite: &Suite, method: MethodId) -> bool {
        !suite.methods[method].is_test_code || self.is_changed(method)
    }

    /// The impact set without unchanged test code.
    pub fn own_methods<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = MethodId> + 'a {
        self.methods.iter().copied().filter(|&method| self.is_worth_showing(suite, method))
    }

    pub fn witness(&self, method: MethodId) -> Option<Witness> {
        self.witnesses[method]
    }

    pub fn is_changed(&self, method: MethodId) -> bool {
        self.is_changed.contains(method.index())
    }
}
