//! The input of a ranking: the candidate tests, the chains in scope, and how a test is scored.
//!
//! N, ME and CM are the paper's symbols for a test's chain count, a method's past faults and its fan-in.
//! A *bundle* is a group of chains that exactly the same tests cover.

use std::ops::{AddAssign, SubAssign};
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::fault_probability::{ChangedCode, FaultProbabilities, MOST_DISCOUNTS, as_probability, discounted};
use super::ordering::{Measure, Ordering, Phi};
use super::ratio::Ratio;
use super::weights::Weights;
use crate::model::suite::{Bundles, Suite};
use crate::util::ids::{BundleId, ChainId, Id, TestId};
use crate::util::lists::Lists;

/// Totals over the chains in scope that a test would still add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// N: the number of chains.
    pub chains: u32,
    /// The sum of the chains' ME × CM or, for `timed`, of their fault probabilities.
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

/// A test's score at one moment, kept as its exact inputs. See `Candidates::value` and `sort_key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Score {
    pub test: TestId,
    pub tally: Tally,
    /// max N: the highest chain count of any candidate.
    pub most_chains: u32,
}

/// A priority and its two terms.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Priority {
    /// φ1 × coverage + (1 − φ1) × risk.
    pub value: f64,
    /// The test's chains, as a share of the most that any has.
    pub coverage: f64,
    /// The mean weight of its chains.
    pub risk: f64,
}

/// The tests to rank, with everything that is needed to score them.
#[derive(Debug)]
pub(crate) struct Candidates {
    pub ordering: Ordering,
    /// The tests to rank, in dataset order.
    pub tests: Vec<TestId>,
    pub weights: Weights,
    /// Present only for the `timed` strategy.
    pub probabilities: Option<FaultProbabilities>,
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

impl Candidates {
    pub fn new(
        suite: &Suite,
        ordering: Ordering,
        tests: Vec<TestId>,
        weights: Weights,
        changed_code: &ChangedCode<'_>,
        in_scope: impl Fn(ChainId) -> bool,
    ) -> Self {
        let probabilities = (ordering.strategy.measure() == Measure::ProbabilityPerSecond)
            .then(|| FaultProbabilities::new(suite, changed_code, &in_scope));
        let bundles = match &probabilities {
            Some(probabilities) if !probabilities.chainless_methods.is_empty() => {
                Arc::new(probabilities.bundles(suite, &tests))
            }
            _ => Arc::clone(&suite.covered_by),
        };
        let mut scope = FixedBitSet::with_capacity(suite.chains.len());
        let mut bundle_tallies = vec![Tally::default(); bundles.count()];
        for chain in ChainId::all(suite.chains.len()).filter(|&chain| in_scope(chain)) {
            scope.insert(chain.index());
            let weight = match suite.chains[chain].method {
                Some(method) if probabilities.is_none() => weights.product(method),
                _ => 0,
            };
            bundle_tallies[bundles.of_chain[chain]] += Tally { chains: 1, weight: weight.into() };
        }
        if let Some(probabilities) = &probabilities {
            for (&bundle, &probability) in bundles.of_chain.iter().zip(&probabilities.of_chain) {
                bundle_tallies[bundle].weight += probability;
            }
        }
        let covering_candidates = (tests.len() * 2 < suite.tests.len()).then(|| {
            let of_test = |&test: &TestId| bundles.of_test[test].iter().map(move |&bundle| (bundle, test));
            let pairs = tests.iter().flat_map(of_test);
            Lists::group(bundles.count(), pairs.filter(|&(bundle, _)| bundle_tallies[bundle].adds_coverage()))
        });
        let mut initial_tallies = vec![Tally::default(); suite.tests.len()];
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
            for test in suite.all_tests() {
                tally(test);
            }
        }
        let times: Vec<_> = suite.tests.iter().map(|test| test.time).collect();
        let shortest = tests.iter().filter_map(|&test| times[test]).filter(|time| !time.is_zero()).min();
        Self {
            least_cost: shortest
                .map_or(Duration::from_secs(1), |time| (time / 2).max(Duration::from_nanos(1))),
            probabilities,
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

    /// The candidates that cover a bundle with a chain in scope, and perhaps other tests.
    pub(super) fn covering_tests(&self, bundle: BundleId) -> &[TestId] {
        &self.covering_candidates.as_ref().unwrap_or(&self.bundles.tests)[bundle]
    }

    /// What each test that covers a bundle loses from its tally when the `nth` pick covers that bundle.
    pub(super) fn loss(&self, bundle: BundleId, nth: u32) -> Option<Tally> {
        let Tally { chains, weight } = self.bundle_tallies[bundle];
        let loss = match (&self.probabilities, nth) {
            (None, 1) => Tally { chains, weight },
            (Some(_), 1..=MOST_DISCOUNTS) => Tally {
                chains: if nth == 1 { chains } else { 0 },
                weight: discounted(weight, nth - 1) - discounted(weight, nth),
            },
            _ => return None,
        };
        loss.adds_coverage().then_some(loss)
    }

    /// The time that `timed` divides by. It is never 0.
    pub fn cost(&self, test: TestId) -> Duration {
        self.time(test).max(self.least_cost)
    }

    /// The score as a number for people, in the strategy's own unit. `None` if it measures nothing.
    pub fn value(&self, score: Score) -> Option<f64> {
        match self.ordering.strategy.measure() {
            Measure::Priority => self.priority(score).map(|priority| priority.value),
            Measure::Chains => Some(score.tally.chains.into()),
            Measure::Time => Some(self.time(score.test).as_secs_f64()),
            Measure::ProbabilityPerSecond => {
                Some(as_probability(score.tally.weight) / self.cost(score.test).as_secs_f64())
            }
            Measure::Place => None,
        }
    }

    pub fn initial_score(&self, test: TestId) -> Score {
        Score { test, tally: self.initial_tallies[test], most_chains: self.most_chains }
    }

    /// The test's time, or else the median of the candidates'.
    pub fn time(&self, test: TestId) -> Duration {
        self.times[test].unwrap_or(self.median_time)
    }

    /// The score as an exact fraction. Higher goes first. Keys are comparable only at the same max N.
    pub fn sort_key(&self, score: Score) -> Ratio {
        let Score { test, tally, most_chains } = score;
        match self.ordering.strategy.measure() {
            Measure::Priority if tally.chains > 0 => {
                // The priority times 1000 × max N × max ME × max CM. The limits keep this below 2^123.
                let share = |phi: Phi| u128::from(phi.thousandths());
                let coverage = u128::from(tally.chains).pow(2) * u128::from(self.weights.scale());
                let risk = tally.weight * u128::from(most_chains);
                let numerator =
                    share(self.ordering.phi1) * coverage + share(self.ordering.phi1.rest()) * risk;
                Ratio { numerator, denominator: tally.chains.into() }
            }
            Measure::Chains => Ratio::whole(tally.chains),
            Measure::Time => Ratio { numerator: 1, denominator: self.time(test).as_nanos() as u64 + 1 },
            // Among tests with a fault probability of 0, the quicker one wins.
            Measure::ProbabilityPerSecond => {
                Ratio { numerator: tally.weight.max(1), denominator: self.cost(test).as_nanos() as u64 }
            }
            Measure::Priority | Measure::Place => Ratio::whole(0_u8),
        }
    }

    /// `None` if the strategy has no priorities.
    pub fn priority(&self, score: Score) -> Option<Priority> {
        let Score { tally, most_chains, .. } = score;
        let coverage = f64::from(tally.chains) / f64::from(most_chains.max(1));
        let risk = tally.weight as f64 / (f64::from(tally.chains.max(1)) * self.weights.scale() as f64);
        let value = self.ordering.phi1.value() * coverage + self.ordering.phi1.rest().value() * risk;
        (self.ordering.strategy.measure() == Measure::Priority).then_some(Priority { value, coverage, risk })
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
