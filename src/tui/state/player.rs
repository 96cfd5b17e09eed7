//! Where the Ranking view is in the log of steps.

use crate::analysis::rank::{Playback, Ranking, Waiting};
use crate::util::ids::TestId;

pub(in crate::tui) struct Player {
    /// How many steps have been taken.
    pub done: usize,
    pub waiting: Vec<Waiting>,
    /// How many waiting tests lost coverage in the last step, or had shared work paid for.
    pub affected: usize,
    pub chains_left: usize,
    pub playback: Playback,
}

fn is_affected(Waiting { before, after }: &Waiting) -> bool {
    before.tally != after.tally || before.unpaid != after.unpaid
}

impl Player {
    pub fn new(ranking: &Ranking, done: usize) -> Self {
        Self::at(ranking, Playback::new(ranking), done)
    }

    /// Seeks from `playback`, which may be at any step. The nearer it is, the quicker the seek.
    pub fn at(ranking: &Ranking, mut playback: Playback, done: usize) -> Self {
        let done = done.min(ranking.steps.len());
        let mut waiting = playback.seek(ranking, done);
        // Tests that lose chains mostly sink out of sight, so they come right after the next pick.
        if let Some((_, others)) = waiting.split_first_mut() {
            others.sort_by_key(|waiting| !is_affected(waiting));
        }
        let affected = waiting.iter().filter(|test| is_affected(test)).count();
        let chains_left = ranking.candidates.scope().filter(|&chain| !playback.is_removed(chain)).count();
        Self { done, waiting, affected, chains_left, playback }
    }

    /// The list holds the picks so far, the next one, the tests that the last step affected, and the rest.
    pub fn row(&self, ranking: &Ranking, row: usize) -> Option<Waiting> {
        match row.checked_sub(self.done) {
            None => Some(Waiting { before: ranking.steps[row].score, after: ranking.steps[row].score }),
            Some(index) => self.waiting.get(index).copied(),
        }
    }

    pub fn row_of(&self, ranking: &Ranking, test: TestId) -> Option<usize> {
        let waits_at =
            || Some(self.done + self.waiting.iter().position(|waiting| waiting.after.test == test)?);
        ranking.place(test).filter(|&place| place < self.done).or_else(waits_at)
    }
}
