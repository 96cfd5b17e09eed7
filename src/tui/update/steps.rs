//! Stepping through the ranking, and playing it.

use std::time::Duration;

use crate::tui::commands::Motion;
use crate::tui::state::{App, Cursor, Pane};

impl App {
    pub(super) fn step(&mut self, motion: Motion) {
        self.go_to_step(motion.apply(self.player.done, self.answer.steps().len() + 1, 0));
    }

    pub(super) fn go_to_step(&mut self, done: usize) {
        self.player.is_playing = false;
        self.seek(done);
    }

    pub(super) fn go_to_tail(&mut self) {
        match self.answer.ranking.tail_start() {
            Some(index) => self.go_to_step(index + 1),
            None => self.notify("This ranking has no tail."),
        }
    }

    pub(super) fn play_or_pause(&mut self) {
        self.player.is_playing = !self.player.is_playing && !self.answer.steps().is_empty();
        if self.player.is_playing {
            self.seek(if self.player.done == self.answer.steps().len() { 0 } else { self.player.done + 1 });
        }
    }

    /// How long until `tick` is due, if anything moves by itself.
    pub fn pause(&self) -> Option<Duration> {
        self.player.is_playing.then(|| self.player.pace(&self.answer.ranking).0)
    }

    pub fn tick(&mut self) {
        self.seek(self.player.done + self.player.pace(&self.answer.ranking).1);
    }

    fn seek(&mut self, done: usize) {
        self.player.seek(&self.suite, &self.answer.ranking, done);
        self.player.is_playing &= self.player.done < self.answer.steps().len();
        self.follow_pick();
    }

    /// Puts the cursor on the last pick, with most of the pane left for the tests that wait.
    pub(super) fn follow_pick(&mut self) {
        let above = self.screen.lists.get(&Pane::Steps).map_or(0, |list| list.height / 4);
        let index = self.player.done.saturating_sub(1);
        *self.cursor_mut(Pane::Steps) = Cursor { index, top: index.saturating_sub(above) };
        self.follow_cursor(Pane::Steps);
    }
}
