//! The input of a ranking: the candidate tests, and the chains in scope that each covers.
//!
//! N, ME and CM stand for a test's chain count, a method's past faults and its fan-in (Pan et al. 2017).
//! A *bundle* is a group of chains that exactly the same tests cover.
//!
//! A *tally* is the count and the total weight of the chains that a test would still add.

use std::ops::{AddAssign, SubAssign};
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::risk_weights::Weights;
use super::shared_costs::SharedCosts;
use super::strategy::{Measure, Ordering};
use super::timed_strategy::{ChangedCode, FaultScores, score_after_passes};
use crate::model::suite::{Bundles, Suite};
use crate::util::ids::{BundleId, ChainId, Id, MethodId, TestId};
use crate::util::lists::Lists;

/// Totals over the chains in scope that a test would still add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// N: the number of chains.
    pub chains: u32,
    /// The sum of the chains' ME × CM or, for `timed`, of their fault scores.
    pub weight: u128,
}

impl Tally {
    /// Whether running the test would still cover anything.
    pub fn adds_coverage(self) -> bool {
        self != Self::default()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.chains += other.chains;
        self.weight += other.weight;
    }
}

impl SubAssign for Tally {
    fn sub_assign(&mut self, other: Self) {
        self.chains -= other.chains;
        self.weight -= other.weight;
    }
}

/// The tests to rank, with everything that is needed to score them.
#[derive(Debug)]
pub(crate) struct Candidates {
    pub ordering: Ordering,
    /// The tests to rank, in dataset order.
    pub tests: Vec<TestId>,
    pub weights: Weights,
    /// Present only for the `timed` strategy.
    pub fault_scores: Option<FaultScores>,
    pub shared_costs: SharedCosts,
    pub chains_in_scope: usize,
    /// max N before the first pick.
    pub most_chains: u32,
    in_scope: FixedBitSet,
    pub(super) bundles: Arc<Bundles>,
    /// The chains in scope of each bundle.
    pub(super) bundle_tallies: Vec<Tally>,
    /// The candidates that cover each bundle. Built only where they are under half of the suite.
    covering_candidates: Option<Lists<BundleId, TestId>>,
    /// Each test's tally before the first pick.
    pub(super) initial_tallies: Vec<Tally>,
    /// Used for a test with no recorded time.
    median_time: Duration,
    /// Used in place of a time of 0.
    least_cost: Duration,
    times: Vec<Option<Duration>>,
}

/// All that an order depends on, but for the tests that go first anyway.
pub(crate) struct RankingInput {
    pub ordering: Ordering,
    /// The tests to rank, in dataset order.
    pub tests: Vec<TestId>,
    /// For every test, ranked or not.
    pub times: Vec<Option<Duration>>,
    pub bundles: Arc<Bundles>,
    pub scope: FixedBitSet,
    pub weights: Weights,
    pub fault_scores: Option<FaultScores>,
    pub shared_costs: SharedCosts,
}

impl Candidates {
    pub fn new(
        suite: &Suite,
        ordering: Ordering,
        tests: Vec<TestId>,
        weights: Weights,
        changed_code: &ChangedCode<'_>,
        in_scope: impl Fn(ChainId) -> bool,
    ) -> Self {
        let fault_scores = (ordering.strategy.measure() == Measure::FaultScorePerSecond)
            .then(|| FaultScores::new(suite, changed_code, &in_scope));
        let bundles = match &fault_scores {
            Some(fault_scores) if !fault_scores.placeholders.is_empty() => {
                Arc::new(fault_scores.bundles(suite, changed_code, &tests))
            }
            _ => Arc::clone(&suite.covered_by),
        };
        let mut scope = FixedBitSet::with_capacity(suite.chains.len());
        scope.extend(ChainId::all(suite.chains.len()).filter(|&chain| in_scope(chain)).map(Id::index));
        let (times, shared_costs) =
            (suite.tests.iter().map(|test| test.time).collect(), SharedCosts::new(suite, &tests));
        let input =
            RankingInput { ordering, tests, times, bundles, scope, weights, fault_scores, shared_costs };
        Self::of(input, |chain| suite.chains[chain].method)
    }

    pub fn of(input: RankingInput, method_of: impl Fn(ChainId) -> Option<MethodId>) -> Self {
        let RankingInput { ordering, tests, times, bundles, scope, weights, mut fault_scores, shared_costs } =
            input;
        let mut bundle_tallies = vec![Tally::default(); bundles.count()];
        for chain in scope.ones().map(ChainId::new) {
            let weight = match method_of(chain) {
                Some(method) if fault_scores.is_none() => weights.product(method),
                _ => 0,
            };
            bundle_tallies[bundles.of_chain[chain]] += Tally { chains: 1, weight: weight.into() };
        }
        if let Some(fault_scores) = &fault_scores {
            for (&bundle, &fault_score) in bundles.of_chain.iter().zip(&fault_scores.of_chain) {
                bundle_tallies[bundle].weight += fault_score;
            }
        }
        let covering_candidates = (tests.len() * 2 < times.len()).then(|| {
            let of_test = |&test: &TestId| bundles.of_test[test].iter().map(move |&bundle| (bundle, test));
            let pairs = tests.iter().flat_map(of_test);
            Lists::group(bundles.count(), pairs.filter(|&(bundle, _)| bundle_tallies[bundle].adds_coverage()))
        });
        if let Some(fault_scores) = &mut fault_scores {
            let covering = covering_candidates.as_ref().unwrap_or(&bundles.tests);
            let counted =
                BundleId::all(bundles.count()).filter(|&bundle| bundle_tallies[bundle].adds_coverage());
            fault_scores.limit_passes(counted.map(|bundle| covering[bundle].len()).sum());
        }
        let mut initial_tallies = vec![Tally::default(); times.len()];
        let mut tally = |test: TestId| {
            let mut sum = Tally::default();
            for &bundle in &bundles.of_test[test] {
                sum += bundle_tallies[bundle];
            }
            initial_tallies[test] = sum;
        };
        if covering_candidates.is_some() {
            for &test in &tests {
                tally(test);
            }
        } else {
            for test in TestId::all(times.len()) {
                tally(test);
            }
        }
        let shortest = tests.iter().filter_map(|&test| times[test]).filter(|time| !time.is_zero()).min();
        Self {
            least_cost: shortest
                .map_or(Duration::from_secs(1), |time| (time / 2).max(Duration::from_nanos(1))),
            fault_scores,
            shared_costs,
            chains_in_scope: scope.count_ones(..),
            most_chains: tests.iter().map(|&test| initial_tallies[test].chains).max().unwrap_or(0),
            median_time: median(tests.iter().filter_map(|&test| times[test]).collect()),
            ordering,
            tests,
            weights,
            in_scope: scope,
            bundles,
            bundle_tallies,
            covering_candidates,
            initial_tallies,
            times,
        }
    }

    pub fn is_in_scope(&self, chain: ChainId) -> bool {
        self.in_scope.contains(chain.index())
    }

    pub fn scope(&self) -> impl Iterator<Item = ChainId> {
        self.in_scope.ones().map(ChainId::new)
    }

    /// How many tests the suite has.
    pub(super) fn suite_size(&self) -> usize {
        self.times.len()
    }

    /// All chains that a candidate covers, in scope or not. For `timed`, its placeholder chains are among them.
    pub fn all_chains_of(&self, test: TestId) -> impl Iterator<Item = ChainId> {
        self.bundles.of_test[test].iter().flat_map(|&bundle| &self.bundles.chains[bundle]).copied()
    }

    /// The candidates that cover a bundle with a chain in scope, and perhaps other tests.
    pub(super) fn covering_tests(&self, bundle: BundleId) -> &[TestId] {
        &self.covering_candidates.as_ref().unwrap_or(&self.bundles.tests)[bundle]
    }

    /// What each test that covers a bundle loses from its tally when the `nth` pick covers that bundle.
    pub(super) fn loss(&self, bundle: BundleId, nth: u32) -> Option<Tally> {
        let Tally { chains, weight } = self.bundle_tallies[bundle];
        let loss = match (&self.fault_scores, nth) {
            (None, 1) => Tally { chains, weight },
            (Some(fault_scores), 1..) if nth <= fault_scores.counted_passes => Tally {
                chains: if nth == 1 { chains } else { 0 },
                weight: score_after_passes(weight, nth - 1) - score_after_passes(weight, nth),
            },
            _ => return None,
        };
        loss.adds_coverage().then_some(loss)
    }

    /// The test's own part of the time that `timed` divides by. It is never 0.
    pub fn own_cost(&self, test: TestId) -> Duration {
        self.time(test).max(self.least_cost)
    }

    /// The test's time, or else the median of the candidates'.
    pub fn time(&self, test: TestId) -> Duration {
        self.times[test].unwrap_or(self.median_time)
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    if times.is_empty() {
        Duration::ZERO
    } else {
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
    }
}
