//! Where the Ranking view is in the log of steps.

use std::time::Duration;

use crate::ids::TestId;
use crate::rank::{Playback, Ranking, Waiting};
use crate::suite::Suite;

pub(in crate::tui) struct Player {
    /// The steps that are taken.
    pub done: usize,
    pub waiting: Vec<Waiting>,
    pub playback: Playback,
    pub is_playing: bool,
}

impl Player {
    pub fn new(suite: &Suite, ranking: &Ranking, done: usize) -> Self {
        let mut player =
            Self { done, waiting: Vec::new(), playback: Playback::new(ranking), is_playing: false };
        player.seek(suite, ranking, done);
        player
    }

    pub fn seek(&mut self, suite: &Suite, ranking: &Ranking, done: usize) {
        self.done = done.min(ranking.steps.len());
        self.waiting = self.playback.seek(suite, ranking, self.done);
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

    /// The pause between frames, and the steps in each. A short ranking can be read as it plays, a long
    /// one takes some ten seconds, and its tail two more.
    pub fn pace(&self, ranking: &Ranking) -> (Duration, usize) {
        let (all, head) = (ranking.steps.len(), ranking.tail_start().unwrap_or(ranking.steps.len()));
        let (steps, millis) = if self.done < head || all < 20 { (head, 10_000) } else { (all - head, 2_000) };
        let pause = (millis / steps.max(1)).clamp(50, 900);
        (Duration::from_millis(pause as u64), (steps * pause).div_ceil(millis).max(1))
    }
}
