//! Where the Ranking view is in the log of steps.

use crate::ids::TestId;
use crate::rank::{Playback, Ranking, Waiting};

pub(in crate::tui) struct Player {
    /// The steps that are taken.
    pub done: usize,
    pub waiting: Vec<Waiting>,
    pub playback: Playback,
}

impl Player {
    pub fn new(ranking: &Ranking, done: usize) -> Self {
        let mut player = Self { done, waiting: Vec::new(), playback: Playback::new(ranking) };
        player.seek(ranking, done);
        player
    }

    pub fn seek(&mut self, ranking: &Ranking, done: usize) {
        self.done = done.min(ranking.steps.len());
        self.waiting = self.playback.seek(ranking, self.done);
        // Tests that lose chains mostly sink out of sight, so they come right after the next pick.
        if let Some((_, others)) = self.waiting.split_first_mut() {
            others.sort_by_key(|waiting| waiting.before.tally == waiting.after.tally);
        }
    }

    /// The list holds the picks so far, the next one, the tests that the last step affected, and the rest.
    pub fn row(&self, ranking: &Ranking, row: usize) -> Option<Waiting> {
        match row.checked_sub(self.done) {
            None => Some(Waiting { before: ranking.steps[row].standing, after: ranking.steps[row].standing }),
            Some(index) => self.waiting.get(index).copied(),
        }
    }

    pub fn row_of(&self, ranking: &Ranking, test: TestId) -> Option<usize> {
        let waits_at =
            || Some(self.done + self.waiting.iter().position(|waiting| waiting.after.test == test)?);
        ranking.place(test).filter(|&place| place < self.done).or_else(waits_at)
    }
}
