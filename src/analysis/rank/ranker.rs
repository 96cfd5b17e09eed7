//! Orders the candidates, and writes the log of steps.
//!
//! Losing a light chain raises a test's mean weight, so a priority can go up, which a lazy greedy queue would miss.
//! The scores lie in a tournament tree instead, and a pick replays only the matches of the tests that lost a chain.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::candidates::Candidates;
use super::remaining_coverage::RemainingCoverage;
use super::score::Score;
use super::strategy::{Measure, Strategy};
use super::tournament::Tournament;
use super::{Cause, Step};
use crate::util::ids::{BundleId, Id, TestId};
use crate::util::random::Random;

pub(super) struct Ranker<'a> {
    candidates: &'a Candidates,
    remaining: RemainingCoverage,
    waiting: FixedBitSet,
    most_chains: u32,
    just_restored: bool,
    steps: Vec<Step>,
}

impl<'a> Ranker<'a> {
    /// `None` if it is cancelled.
    pub fn rank(
        candidates: &'a Candidates,
        leaders: &[(TestId, Cause)],
        keep_going: &dyn Fn() -> bool,
    ) -> Option<Vec<Step>> {
        let mut waiting = FixedBitSet::with_capacity(candidates.suite_size());
        waiting.extend(candidates.tests.iter().map(|test| test.index()));
        let (remaining, steps) =
            (RemainingCoverage::new(candidates), Vec::with_capacity(candidates.tests.len()));
        let mut ranker = Self {
            candidates,
            remaining,
            waiting,
            most_chains: candidates.most_chains,
            just_restored: false,
            steps,
        };
        for &(test, cause) in leaders {
            if ranker.waiting.contains(test.index()) {
                ranker.rescale();
                ranker.pick(ranker.score(test), cause, None);
            }
        }
        if candidates.ordering.strategy.is_greedy() {
            ranker.pick_greedily(keep_going)?;
        }
        ranker.pick_the_rest();
        Some(ranker.steps)
    }

    fn pick_greedily(&mut self, keep_going: &dyn Fn() -> bool) -> Option<()> {
        let mut tournament = Tournament::new(self.candidates.suite_size());
        let mut stale = self.waiting.clone();
        while keep_going() {
            if self.rescale() {
                stale.union_with(&self.waiting);
            }
            tournament.update(stale.ones().map(|index| {
                let score = self.score(TestId::new(index));
                (
                    index,
                    (self.waiting.contains(index) && score.tally.adds_coverage())
                        .then(|| self.candidates.sort_key(score)),
                )
            }));
            stale.clear();
            let Some(winner) = tournament.winner() else {
                if !self.restore() {
                    return Some(());
                }
                stale.union_with(&self.waiting);
                continue;
            };
            let score = self.score(TestId::new(winner));
            let runner_up = tournament.runner_up().map(|index| self.score(TestId::new(index)));
            for bundle in self.pick(score, self.won_by(score, runner_up), runner_up) {
                for test in self.candidates.covering_tests(bundle) {
                    stale.insert(test.index());
                }
            }
            if score.unpaid != 0 {
                stale.union_with(&self.waiting);
            }
            stale.intersect_with(&self.waiting);
            stale.insert(winner);
        }
        None
    }

    /// Orders the waiting tests by their initial score. After greedy picks, these are the tail.
    fn pick_the_rest(&mut self) {
        let (candidates, strategy) = (self.candidates, self.candidates.ordering.strategy);
        let mut rest: Vec<_> =
            self.waiting.ones().map(|index| candidates.initial_score(TestId::new(index))).collect();
        rest.sort_by_cached_key(|&score| Reverse(candidates.sort_key(score)));
        if strategy == Strategy::Random {
            Random::new(candidates.ordering.seed).shuffle(&mut rest);
        }
        for (index, &score) in rest.iter().enumerate() {
            let runner_up = rest.get(index + 1).copied();
            if strategy.is_greedy() {
                self.steps.push(Step {
                    score,
                    cause: Cause::Tail,
                    runner_up,
                    restored: false,
                    removed: Box::default(),
                });
            } else if strategy.measure() == Measure::FixedOrder {
                self.pick(score, Cause::Order, None);
            } else {
                self.pick(score, self.won_by(score, runner_up), runner_up);
            }
        }
    }

    fn won_by(&self, winner: Score, runner_up: Option<Score>) -> Cause {
        if runner_up
            .is_some_and(|runner_up| self.candidates.sort_key(runner_up) == self.candidates.sort_key(winner))
        {
            Cause::Tie
        } else {
            Cause::Priority
        }
    }

    /// Logs a pick. Returns the bundles that now count for less in other tests' tallies.
    fn pick(&mut self, score: Score, cause: Cause, runner_up: Option<Score>) -> Vec<BundleId> {
        let count = self.remaining.tallies[score.test].chains as usize;
        let (mut bundles, mut removed) = (Vec::with_capacity(count), Vec::with_capacity(count));
        self.remaining.cover(self.candidates, score.test, |bundle| bundles.push(bundle));
        let firsts = bundles.iter().filter(|&&bundle| self.remaining.times_covered[bundle] == 1);
        let chains = firsts.flat_map(|&bundle| &self.candidates.bundles.chains[bundle]);
        removed.extend(chains.copied().filter(|&chain| self.candidates.is_in_scope(chain)));
        removed.sort_unstable();
        self.waiting.remove(score.test.index());
        let restored = std::mem::take(&mut self.just_restored);
        self.steps.push(Step { score, cause, runner_up, restored, removed: removed.into() });
        bundles
    }

    fn score(&self, test: TestId) -> Score {
        if self.candidates.ordering.strategy.is_greedy() {
            self.candidates.score(test, self.remaining.tallies[test], self.most_chains, self.remaining.paid())
        } else {
            self.candidates.initial_score(test)
        }
    }

    /// Tells whether max N changed.
    fn rescale(&mut self) -> bool {
        let before = self.most_chains;
        if self.candidates.ordering.rescales() {
            self.most_chains = self.most_waiting();
        }
        self.most_chains != before
    }

    /// Tells whether the chains were restored, and a waiting test now has one.
    fn restore(&mut self) -> bool {
        if !self.candidates.ordering.restores() {
            return false;
        }
        self.remaining = RemainingCoverage::new(self.candidates);
        self.most_chains = self.most_waiting();
        self.just_restored = self.most_chains > 0;
        self.just_restored
    }

    fn most_waiting(&self) -> u32 {
        self.waiting.ones().map(|index| self.remaining.tallies[index].chains).max().unwrap_or(0)
    }
}
