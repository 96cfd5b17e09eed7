//! Scores a test under each strategy: by its priority, its chains, its time, or its fault score per
//! second.
//!
//! N, ME and CM stand for a test's chain count, a method's past faults and its fan-in (Pan et al. 2017).

use std::time::Duration;

use super::candidates::{Candidates, Tally};
use super::ratio::Ratio;
use super::shared_costs::WorkSet;
use super::strategy::{Measure, Phi};
use super::timed_strategy::as_fault_score;
use crate::util::ids::TestId;

/// A test's score at one moment, kept as its exact inputs. See `Candidates::value` and `sort_key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Score {
    pub test: TestId,
    pub tally: Tally,
    /// max N: the highest chain count of any candidate.
    pub most_chains: u32,
    /// For `timed`, the shared work that it needs and no earlier pick has paid for.
    pub unpaid: WorkSet,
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

impl Candidates {
    /// The score as a number for people, in the strategy's own unit. `None` if it measures nothing.
    pub fn value(&self, score: Score) -> Option<f64> {
        match self.ordering.strategy.measure() {
            Measure::Priority => self.priority(score).map(|priority| priority.value),
            Measure::Chains => Some(score.tally.chains.into()),
            Measure::Time => Some(self.time(score.test).as_secs_f64()),
            Measure::FaultScorePerSecond => {
                Some(as_fault_score(score.tally.weight) / self.cost(score).as_secs_f64())
            }
            Measure::FixedOrder => None,
        }
    }

    pub fn initial_score(&self, test: TestId) -> Score {
        self.score(test, self.initial_tallies[test], self.most_chains, 0)
    }

    /// `paid` is the shared work that earlier picks need.
    pub(super) fn score(&self, test: TestId, tally: Tally, most_chains: u32, paid: WorkSet) -> Score {
        // The tail is sorted once, by the tests' own times.
        let counts_work = self.fault_scores.is_some() && tally.adds_coverage();
        let unpaid = self.shared_costs.needs(test) & !paid & !self.shared_costs.unavoidable;
        Score { test, tally, most_chains, unpaid: if counts_work { unpaid } else { 0 } }
    }

    /// The time that `timed` divides by.
    pub fn cost(&self, score: Score) -> Duration {
        self.own_cost(score.test) + self.shared_costs.time(score.unpaid)
    }

    /// The score as an exact fraction. Higher goes first. Keys are comparable only at the same max N.
    pub fn sort_key(&self, score: Score) -> Ratio {
        let Score { test, tally, most_chains, .. } = score;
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
            // Among tests with a fault score of 0, the quicker one wins.
            Measure::FaultScorePerSecond => Ratio {
                numerator: tally.weight.max(1),
                denominator: u64::try_from(self.cost(score).as_nanos()).unwrap_or(u64::MAX),
            },
            Measure::Priority | Measure::FixedOrder => Ratio::whole(0_u8),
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
