//! Orders the candidates, and writes the log of steps.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::field::{Field, Standing};
use super::ledger::Ledger;
use super::ordering::{Measure, Strategy};
use super::tournament::Tournament;
use super::{Cause, Step};
use crate::model::suite::Suite;
use crate::util::ids::{BundleId, Id, TestId};

pub(super) struct Ranker<'a> {
    suite: &'a Suite,
    field: &'a Field,
    ledger: Ledger,
    waiting: FixedBitSet,
    most_chains: u32,
    just_restored: bool,
    steps: Vec<Step>,
}

impl<'a> Ranker<'a> {
    /// `None` if `is_wanted` turns false on the way.
    pub fn rank(
        suite: &'a Suite,
        field: &'a Field,
        leaders: &[(TestId, Cause)],
        is_wanted: &dyn Fn() -> bool,
    ) -> Option<Vec<Step>> {
        let mut waiting = FixedBitSet::with_capacity(suite.tests.len());
        waiting.extend(field.candidates.iter().map(|test| test.index()));
        let (ledger, steps) = (Ledger::new(field), Vec::with_capacity(field.candidates.len()));
        let mut ranker = Self {
            suite,
            field,
            ledger,
            waiting,
            most_chains: field.most_chains,
            just_restored: false,
            steps,
        };
        for &(test, cause) in leaders {
            if ranker.waiting.contains(test.index()) {
                ranker.rescale();
                ranker.pick(ranker.standing(test), cause, None);
            }
        }
        if field.ordering.strategy.is_greedy() {
            ranker.pick_greedily(is_wanted)?;
        }
        ranker.pick_the_rest();
        Some(ranker.steps)
    }

    fn pick_greedily(&mut self, is_wanted: &dyn Fn() -> bool) -> Option<()> {
        let mut tournament = Tournament::new(self.suite.tests.len());
        let mut stale = self.waiting.clone();
        while is_wanted() {
            if self.rescale() {
                stale.union_with(&self.waiting);
            }
            tournament.update(stale.ones().map(|index| {
                let standing = self.standing(TestId::new(index));
                (
                    index,
                    (self.waiting.contains(index) && standing.tally.is_live())
                        .then(|| self.field.score(standing)),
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
            let standing = self.standing(TestId::new(winner));
            let rival = tournament.runner_up().map(|index| self.standing(TestId::new(index)));
            for bundle in self.pick(standing, self.won_by(standing, rival), rival) {
                self.field.holders(bundle).iter().for_each(|holder| stale.insert(holder.index()));
            }
            stale.intersect_with(&self.waiting);
            stale.insert(winner);
        }
        None
    }

    /// Orders the waiting tests by their first standing. After greedy picks, these are the tail.
    fn pick_the_rest(&mut self) {
        let (field, strategy) = (self.field, self.field.ordering.strategy);
        let mut rest: Vec<_> =
            self.waiting.ones().map(|index| field.first_standing(TestId::new(index))).collect();
        rest.sort_by_cached_key(|&standing| Reverse(field.score(standing)));
        if strategy == Strategy::Random {
            shuffle(&mut rest, field.ordering.seed);
        }
        for (index, &standing) in rest.iter().enumerate() {
            let rival = rest.get(index + 1).copied();
            if strategy.is_greedy() {
                self.steps.push(Step {
                    standing,
                    cause: Cause::Tail,
                    rival,
                    restored: false,
                    removed: Box::default(),
                });
            } else if strategy.measure() == Measure::Place {
                self.pick(standing, Cause::Order, None);
            } else {
                self.pick(standing, self.won_by(standing, rival), rival);
            }
        }
    }

    fn won_by(&self, winner: Standing, rival: Option<Standing>) -> Cause {
        if rival.is_some_and(|rival| self.field.score(rival) == self.field.score(winner)) {
            Cause::Tie
        } else {
            Cause::Priority
        }
    }

    /// Returns the bundles whose holders lose something by the pick.
    fn pick(&mut self, standing: Standing, cause: Cause, rival: Option<Standing>) -> Vec<BundleId> {
        let count = self.ledger.tallies[standing.test].chains as usize;
        let (mut bundles, mut removed) = (Vec::with_capacity(count), Vec::with_capacity(count));
        self.ledger.take(self.field, standing.test, |bundle| bundles.push(bundle));
        let firsts = bundles.iter().filter(|&&bundle| self.ledger.times_taken[bundle] == 1);
        let chains = firsts.flat_map(|&bundle| &self.field.bundles.chains[bundle]);
        removed.extend(chains.copied().filter(|&chain| self.field.is_in_scope(chain)));
        removed.sort_unstable();
        self.waiting.remove(standing.test.index());
        let restored = std::mem::take(&mut self.just_restored);
        self.steps.push(Step { standing, cause, rival, restored, removed: removed.into() });
        bundles
    }

    fn standing(&self, test: TestId) -> Standing {
        if self.field.ordering.strategy.is_greedy() {
            Standing { test, tally: self.ledger.tallies[test], most_chains: self.most_chains }
        } else {
            self.field.first_standing(test)
        }
    }

    /// Tells whether max N changed.
    fn rescale(&mut self) -> bool {
        let before = self.most_chains;
        if self.field.ordering.rescales() {
            self.most_chains = self.most_waiting();
        }
        self.most_chains != before
    }

    /// Tells whether the chains were restored, and a waiting test now has one.
    fn restore(&mut self) -> bool {
        if !self.field.ordering.restores() {
            return false;
        }
        self.ledger = Ledger::new(self.field);
        self.most_chains = self.most_waiting();
        self.just_restored = self.most_chains > 0;
        self.just_restored
    }

    fn most_waiting(&self) -> u32 {
        self.waiting.ones().map(|index| self.ledger.tallies[index].chains).max().unwrap_or(0)
    }
}

/// Fisher-Yates on SplitMix64, written out so that a seed gives the same order in every release.
pub(crate) fn shuffle<T>(items: &mut [T], mut seed: u64) {
    for last in (1..items.len()).rev() {
        seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (seed ^ (seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        items.swap(last, ((u128::from(bits) * (last as u128 + 1)) >> 64) as usize);
    }
}
