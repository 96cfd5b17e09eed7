//! What is weak or wasted in a suite as a whole, whatever has changed.

use std::cmp::Reverse;
use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::cover::greedy_cover;
use super::rank::Weights;
use crate::model::suite::Suite;
use crate::util::ids::{BundleId, ChainId, FaultId, Id, MethodId, TestId};
use crate::util::lists::gathered;

/// Lists are in dataset order.
pub(crate) struct Health {
    /// The project's methods that no test runs.
    pub untested: Vec<MethodId>,
    /// The chains that no test covers.
    pub uncovered: Vec<ChainId>,
    /// Groups of tests that cover the same chains, and some.
    pub duplicates: Vec<Vec<TestId>>,
    /// Tests that cover only a part of what another does, each with the first such other.
    pub parts: Vec<(TestId, TestId)>,
    /// Tests that cover every covered chain, of which none can be spared.
    pub minimal: Vec<TestId>,
    /// The faults that the suite detects, and the minimal one does not.
    pub lost_faults: Vec<FaultId>,
    /// The faults that no test detects.
    pub survivors: Vec<FaultId>,
    /// The tests that have failed in one order and passed in another.
    pub order_dependent: Vec<TestId>,
    /// The tests that have failed and then passed, with no edit in between.
    pub flaky: Vec<TestId>,
}

impl Health {
    pub fn new(suite: &Suite) -> Self {
        let (groups, minimal) = (by_coverage(suite), minimal(suite));
        let faults = |is_listed: &dyn Fn(&[TestId]) -> bool| {
            Vec::from_iter(
                FaultId::all(suite.faults.len()).filter(|&id| is_listed(&suite.faults[id].detected_by)),
            )
        };
        let is_kept = |test: &TestId| minimal.binary_search(test).is_ok();
        let with_wider = |group: &Vec<TestId>| Some((group.clone(), wider_test(suite, group[0])?));
        let mut parts = Vec::from_iter(
            (groups.iter().filter_map(with_wider))
                .flat_map(|(group, wider)| group.into_iter().map(move |test| (test, wider))),
        );
        parts.sort_unstable();
        Self {
            untested: (suite.all_methods())
                .filter(|&method| !suite.methods[method].is_test_code && !suite.is_tested(method))
                .collect(),
            uncovered: ChainId::all(suite.chains.len())
                .filter(|&chain| suite.covered_by[chain].is_empty())
                .collect(),
            duplicates: groups.into_iter().filter(|group| group.len() > 1).collect(),
            parts,
            lost_faults: faults(&|finders| !finders.is_empty() && !finders.iter().any(is_kept)),
            survivors: faults(&|finders| finders.is_empty()),
            order_dependent: suite.all_tests().filter(|&test| suite.tests[test].needs_order).collect(),
            flaky: suite.all_tests().filter(|&test| suite.tests[test].has_flaked).collect(),
            minimal,
        }
    }

    /// The times of the minimal suite and of the whole, if every test has one.
    pub fn times(&self, suite: &Suite) -> Option<[Duration; 2]> {
        Some([suite.time_of(self.minimal.iter().copied())?, suite.time_of(suite.all_tests())?])
    }
}

/// The tests that have a time, the slowest first.
pub(crate) fn slowest(suite: &Suite) -> Vec<TestId> {
    let mut tests = Vec::from_iter(suite.all_tests().filter(|&test| suite.tests[test].time.is_some()));
    tests.sort_by_key(|&test| Reverse(suite.tests[test].time));
    tests
}

/// Sorts the riskiest method first: by past faults × fan-in, then by each of those, and then by its chains.
pub(crate) fn risk_key(suite: &Suite, weights: &Weights, method: MethodId) -> impl Ord + use<> {
    let parts = (weights.past_faults[method], weights.fan_in[method], suite.chains_of[method].len());
    Reverse((weights.product(method), parts))
}

/// The tests that cover something, grouped by what they cover.
fn by_coverage(suite: &Suite) -> Vec<Vec<TestId>> {
    let covering = suite.all_tests().filter(|&test| !suite.covers[test].is_empty());
    gathered(covering, |&test| &suite.covered_by.of_test[test])
}

/// The first test that covers all that this one does, and more.
fn wider_test(suite: &Suite, test: TestId) -> Option<TestId> {
    let bundles = &suite.covered_by;
    let mut own = bundles.of_test[test].to_vec();
    // The rarest bundles leave the fewest tests to try, and rule those out soonest.
    own.sort_by_key(|&bundle| bundles.tests[bundle].len());
    bundles.tests[*own.first()?].iter().copied().find(|&other| {
        let theirs = &bundles.of_test[other];
        theirs.len() > own.len() && own.iter().all(|bundle| theirs.binary_search(bundle).is_ok())
    })
}

/// A greedy cover, in which the quicker of two equals wins, less the tests that later picks have made needless.
fn minimal(suite: &Suite) -> Vec<TestId> {
    let (bundles, mut tests) = (&suite.covered_by, Vec::from_iter(suite.all_tests()));
    tests.sort_by_key(|&test| suite.tests[test].time.unwrap_or(Duration::MAX));
    let members = |test: TestId| bundles.of_test[test].iter().map(|bundle| bundle.index());
    let sizes = Vec::from_iter(BundleId::all(bundles.count()).map(|bundle| bundles.chains[bundle].len()));
    let mut picks = greedy_cover(tests.len(), |place| members(tests[place]), &sizes);
    let mut counts = vec![0_u32; bundles.count()];
    for bundle in picks.iter().flat_map(|&(place, _)| members(tests[place])) {
        counts[bundle] += 1;
    }
    // The slowest get the first chance to go.
    picks.sort_unstable_by_key(|&(place, _)| Reverse(place));
    let mut kept = FixedBitSet::with_capacity(tests.len());
    for test in picks.into_iter().map(|(place, _)| tests[place]) {
        if members(test).all(|bundle| counts[bundle] > 1) {
            for bundle in members(test) {
                counts[bundle] -= 1;
            }
        } else {
            kept.insert(test.index());
        }
    }
    kept.ones().map(TestId::new).collect()
}
