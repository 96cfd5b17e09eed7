//! Orders tests. A ranking is a log of steps, which playback, explanations and JSON all read.

mod apfd;
mod candidates;
mod playback;
mod ranker;
mod ratio;
mod remaining_coverage;
mod risk_weights;
mod score;
mod shard;
mod shared_costs;
mod strategy;
#[cfg(test)]
mod tests;
mod timed_strategy;
mod tournament;

pub(crate) use apfd::Curve;
pub(crate) use candidates::{Candidates, RankingInput};
pub(crate) use playback::{Playback, Waiting};
pub(crate) use risk_weights::Weights;
pub use score::Priority;
pub(crate) use score::Score;
pub(crate) use shard::Shard;
pub(crate) use shared_costs::{SharedCosts, WorkSet, members};
pub(crate) use strategy::Measure;
pub use strategy::{Ordering, Phi, Strategy};
pub(crate) use timed_strategy::{ChangedCode, FaultScores, Placeholder, as_fault_score};

use crate::util::ids::{ChainId, TestId};

/// What gave a test its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// It was the best of the waiting tests by the strategy's measure.
    Priority,
    /// Another was as good, and came later in the dataset.
    Tie,
    /// It had no chain left, so its first priority placed it.
    Tail,
    /// The question pins it.
    Pinned,
    /// The strategy measures nothing: it keeps the dataset's order, or shuffles it.
    Order,
    /// It has never run, or it failed last time.
    Urgent,
}

impl Cause {
    /// Whether the test was put first before any score was looked at.
    pub(crate) fn skips_scoring(self) -> bool {
        matches!(self, Self::Pinned | Self::Urgent)
    }
}

/// One pick of a ranking.
#[derive(Clone, Debug)]
pub struct Step {
    /// The picked test and its score.
    pub(crate) score: Score,
    pub(crate) cause: Cause,
    /// The best of the tests that were not picked.
    pub(crate) runner_up: Option<Score>,
    /// Whether all chains were marked as uncovered again just before this pick.
    pub(crate) restored: bool,
    pub(crate) removed: Box<[ChainId]>,
}

impl Step {
    /// The test that was picked.
    pub fn test(&self) -> TestId {
        self.score.test
    }

    /// What gave it this place.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The chains in scope that it is the first to cover, since they were last restored.
    pub fn removed(&self) -> &[ChainId] {
        &self.removed
    }
}

#[derive(Debug)]
pub(crate) struct Ranking {
    pub candidates: Candidates,
    pub steps: Vec<Step>,
    /// Each test's index in `steps`.
    places: Vec<Option<u32>>,
    /// The steps before which all chains were restored.
    restorations: Vec<usize>,
}

impl Ranking {
    /// `leaders` go first, whatever their score. `None` if it is cancelled.
    pub fn new(
        candidates: Candidates,
        leaders: &[(TestId, Cause)],
        keep_going: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let steps = ranker::Ranker::rank(&candidates, leaders, keep_going)?;
        let mut places = vec![None; candidates.suite_size()];
        for (place, step) in (0..).zip(&steps) {
            places[step.test()] = Some(place);
        }
        let restorations = (0..steps.len()).filter(|&index| steps[index].restored).collect();
        Some(Self { candidates, steps, places, restorations })
    }

    pub fn order(&self) -> impl ExactSizeIterator<Item = TestId> + DoubleEndedIterator + Clone {
        self.steps.iter().map(Step::test)
    }

    /// The test's index in `steps`.
    pub fn place(&self, test: TestId) -> Option<usize> {
        self.places[test].map(|place| place as usize)
    }

    /// The last step up to `index` before which all chains were restored, or 0.
    pub fn round_start(&self, index: usize) -> usize {
        self.restorations[..self.restorations.partition_point(|&start| start <= index)]
            .last()
            .copied()
            .unwrap_or(0)
    }

    /// The chains in scope that a candidate covers. For `timed`, its placeholder chains follow.
    pub fn chains_of(&self, test: TestId) -> Vec<ChainId> {
        let candidates = &self.candidates;
        let has_fault_score = |chain: ChainId| {
            candidates.fault_scores.as_ref().is_some_and(|fault_scores| fault_scores.of_chain[chain] > 0)
        };
        let chains = candidates.all_chains_of(test);
        let mut chains: Vec<_> =
            chains.filter(|&chain| candidates.is_in_scope(chain) || has_fault_score(chain)).collect();
        chains.sort_unstable();
        chains
    }

    /// The first of `steps` whose pick covers the chain.
    pub fn first_covering_step(&self, chain: ChainId, steps: std::ops::Range<usize>) -> Option<usize> {
        self.covering_tests(chain)
            .filter_map(|test| self.place(test))
            .filter(|place| steps.contains(place))
            .min()
    }

    /// Where the tail starts. The tail is the tests that add no coverage once the others are picked.
    pub fn tail_start(&self) -> Option<usize> {
        let start = self.steps.partition_point(|step| step.cause != Cause::Tail);
        (start < self.steps.len()).then_some(start)
    }

    /// The candidates that cover a chain in scope, in dataset order.
    pub fn covering_tests(&self, chain: ChainId) -> impl Iterator<Item = TestId> {
        self.candidates
            .covering_tests(self.candidates.bundles.of_chain[chain])
            .iter()
            .copied()
            .filter(|&test| self.places[test].is_some())
    }

    /// The chains in scope that no candidate covers.
    pub fn uncovered(&self) -> impl Iterator<Item = ChainId> {
        self.candidates.scope().filter(|&chain| self.covering_tests(chain).next().is_none())
    }
}
