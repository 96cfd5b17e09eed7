//! Plays a ranking's log in either direction.

use std::cmp::Reverse;
use std::sync::Arc;

use super::remaining_coverage::RemainingCoverage;
use super::score::Score;
use super::{Cause, Ranking};
use crate::model::suite::Bundles;
use crate::util::ids::{ChainId, TestId};

/// The state of a ranking at one moment. Every call must get the ranking that it was made from.
#[derive(Clone, Debug)]
pub(crate) struct Playback {
    remaining: RemainingCoverage,
    bundles: Arc<Bundles>,
    /// The steps that `remaining` accounts for. The range starts where the chains were last restored.
    taken: std::ops::Range<usize>,
}

/// The score of a test that is not yet picked, before and after a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiting {
    pub before: Score,
    pub after: Score,
}

impl Playback {
    pub fn new(ranking: &Ranking) -> Self {
        Self {
            remaining: RemainingCoverage::new(&ranking.candidates),
            bundles: Arc::clone(&ranking.candidates.bundles),
            taken: 0..0,
        }
    }

    /// Goes to the moment at which `steps[index]` is chosen.
    pub fn seek_choice(&mut self, ranking: &Ranking, index: usize) {
        let round = ranking.round_start(index);
        if round != self.taken.start {
            *self = Self { taken: round..round, ..Self::new(ranking) };
        }
        self.seek_in_round(ranking, index);
    }

    /// Goes to the moment after `done` steps, and lists the tests that wait, the most promising first.
    pub fn seek(&mut self, ranking: &Ranking, done: usize) -> Vec<Waiting> {
        let (candidates, last) = (&ranking.candidates, done.saturating_sub(1));
        self.seek_choice(ranking, last);
        let before: Vec<_> = ranking.order().skip(done).map(|test| self.score(ranking, test)).collect();
        self.seek_in_round(ranking, done);
        let mut waiting: Vec<_> = before
            .into_iter()
            .map(|before| Waiting { before, after: self.score(ranking, before.test) })
            .collect();
        if candidates.ordering.strategy.is_greedy() {
            waiting.sort_by_cached_key(|&Waiting { after, .. }| {
                let place = ranking.place(after.test);
                match place.map(|place| ranking.steps[place].cause) {
                    Some(Cause::Pinned | Cause::Urgent) => (0, None, place),
                    _ if after.tally.adds_coverage() => {
                        (1, Some((Reverse(candidates.sort_key(after)), after.test)), place)
                    }
                    _ => (2, None, place),
                }
            });
        }
        waiting
    }

    /// A test's score at this moment. Only greedy strategies discount what is already covered.
    pub fn score(&self, ranking: &Ranking, test: TestId) -> Score {
        let first = ranking.candidates.initial_score(test);
        if !ranking.candidates.ordering.strategy.is_greedy() {
            return first;
        }
        // Before a restore and in the tail, no test has a chain left, so max N does not matter.
        let next = ranking.steps.get(self.taken.end);
        let most_chains = next.map_or(first.most_chains, |step| step.score.most_chains);
        ranking.candidates.score(test, self.remaining.tallies[test], most_chains, self.remaining.paid())
    }

    /// How many picks cover a chain, since the chains were last restored.
    pub fn times_covered(&self, chain: ChainId) -> u32 {
        self.remaining.times_covered[self.bundles.of_chain[chain]]
    }

    pub fn is_removed(&self, chain: ChainId) -> bool {
        self.times_covered(chain) > 0
    }

    fn seek_in_round(&mut self, ranking: &Ranking, end: usize) {
        // Picks in the tail cover nothing new.
        let end = end.min(ranking.tail_start().unwrap_or(ranking.steps.len()));
        while self.taken.end < end {
            self.remaining.cover(&ranking.candidates, ranking.steps[self.taken.end].test(), drop);
            self.taken.end += 1;
        }
        while self.taken.end > end {
            self.taken.end -= 1;
            self.remaining.uncover(&ranking.candidates, ranking.steps[self.taken.end].test());
        }
    }
}
