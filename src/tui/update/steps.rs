//! Stepping through the ranking or a lesson, and playing it.
//!
//! The *tail* is the last tests of a ranking, which add no coverage to the earlier ones. A *lesson* plays one
//! algorithm move by move. The *tour* is the guided walk through the explorer's keys.

use std::sync::Arc;
use std::time::Duration;

use crate::tui::commands::{Motion, View};
use crate::tui::state::{App, Cursor, DetailJob, Lesson, Pane, Topic};
use crate::util::ids::TestId;

/// The pause between frames, and the steps in each frame. Few steps play slowly enough to read.
/// Many steps take about `millis` in all.
fn pace(steps: usize, millis: usize) -> (Duration, usize) {
    let pause = (millis / steps.max(1)).clamp(50, 900);
    (Duration::from_millis(pause as u64), (steps * pause / millis).max(1))
}

impl App {
    /// How many steps have been taken, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        self.lesson
            .as_ref()
            .map_or((self.step, self.answer.steps().len()), |lesson| (lesson.step, lesson.steps()))
    }

    pub(super) fn step(&mut self, motion: Motion) {
        let (done, steps) = self.progress();
        self.go_to_step(motion.apply(done, steps + 1, 0));
    }

    pub(super) fn go_to_step(&mut self, done: usize) {
        self.is_playing = false;
        self.seek(done);
    }

    pub(super) fn go_to_tail(&mut self) {
        match self.answer.ranking.tail_start() {
            Some(index) => self.go_to_step(index + 1),
            None => self.notify("This ranking has no tail."),
        }
    }

    pub(super) fn play_or_pause(&mut self) {
        let (done, steps) = self.progress();
        self.is_playing = !self.is_playing && steps > 0;
        if self.is_playing {
            self.seek(if done == steps { 0 } else { done + 1 });
        }
    }

    fn pace(&self) -> (Duration, usize) {
        let (done, steps) = self.progress();
        match self.answer.ranking.tail_start().unwrap_or(steps) {
            _ if self.lesson.is_some() => pace(steps, 60_000),
            head if done < head || steps < 20 => pace(head, 10_000),
            head => pace(steps - head, 2_000),
        }
    }

    /// How long until the next `tick`, if something is playing.
    pub fn pause(&self) -> Option<Duration> {
        self.is_playing.then(|| self.pace().0)
    }

    pub fn tick(&mut self) {
        self.seek(self.progress().0 + self.pace().1);
        self.catch_up();
    }

    fn seek(&mut self, done: usize) {
        match &mut self.lesson {
            Some(lesson) => lesson.seek(done),
            None => self.seek_ranking(done),
        }
        self.is_playing &= self.progress().0 < self.progress().1;
    }

    pub(super) fn seek_ranking(&mut self, done: usize) {
        self.step = done.min(self.answer.steps().len());
        if self.step == self.player.done {
            self.follow_pick();
        } else {
            self.request_detail(DetailJob::Seek(Arc::clone(&self.player), self.step));
        }
    }

    /// Puts the cursor on the last pick, with most of the pane left for the tests that wait.
    pub(super) fn follow_pick(&mut self) {
        let above = self.screen.lists.get(&Pane::Steps).map_or(2, |list| list.height / 4);
        let index = self.player.done.saturating_sub(1);
        *self.cursor_mut(Pane::Steps) = Cursor { index, top: index.saturating_sub(above) };
        self.follow_cursor(Pane::Steps);
    }

    /// Opens the lesson of the view, on the chosen test if that one has something to show.
    pub(super) fn resume_lesson(&mut self, step: usize) {
        let (suite, impact) = (&self.suite, &self.answer.impact);
        let with = |test: TestId| match self.view {
            View::Grammar => Lesson::sequitur(suite, test),
            _ => Lesson::search(suite, impact, test),
        };
        let fallback = match self.view {
            View::Grammar => suite.all_tests().find(|&test| !suite.grammar.span(test).is_empty()),
            _ => impact.marks.tests(&suite.grammar).next().map(|(test, _)| test),
        };
        self.lesson =
            self.chosen_test().into_iter().chain(fallback).map(with).find(|lesson| lesson.steps() > 0);
        match (&mut self.lesson, self.view) {
            (Some(lesson), _) => {
                lesson.seek(step);
                if self.cards.is_empty() {
                    self.focus = Pane::Methods;
                }
            }
            (None, View::Grammar) => self.notify("No test has a trace to compress."),
            (None, _) => {
                self.notify("Mark a method that some trace calls. Then p plays the search for its impact.")
            }
        }
        self.is_playing &= self.lesson.is_some();
    }

    /// Skips to the next method that joins the impact set or, in SEQUITUR, to the next violation.
    pub(super) fn next_event_of_lesson(&mut self, by: isize) {
        let Some(lesson) = &self.lesson else { return };
        let mut steps = std::iter::successors(Some(lesson.step), |step| {
            step.checked_add_signed(by).filter(|&step| step <= lesson.steps())
        })
        .skip(1);
        let found = match &lesson.topic {
            Topic::Search { visits } => steps.find(|&step| step > 0 && visits[step - 1].is_new),
            Topic::Sequitur { replay, .. } => steps.find(|&step| replay.has_violation[step]),
        };
        match found {
            Some(step) => self.go_to_step(step),
            None => self.notify("Nothing new happens that way."),
        }
    }
}
