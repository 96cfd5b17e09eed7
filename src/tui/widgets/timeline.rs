//! Steps that can be taken one by one, or played.

use std::cmp::Ordering;
use std::time::Duration;

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, indented};
use super::screen_map::Target;
use crate::page::{Styled, Tone};
use crate::tui::keys::{Group, on};
use crate::util::text::thousands;

const TAIL_MILLIS: usize = 2_000;
/// With fewer steps, a tail plays as slowly as the rest.
const FEW_STEPS: usize = 20;

pub(in crate::tui) struct Timeline {
    /// How many steps have been taken.
    pub step: usize,
    pub steps: usize,
    /// The steps before the tail, if there is one.
    pub tail: Option<usize>,
    pub is_playing: bool,
    /// A quiz is on, so nothing may show what the next step is.
    pub is_quiz: bool,
    /// About how long many steps take to play.
    millis: usize,
}

impl Timeline {
    #[rustfmt::skip]
    pub const KEYS: Group<Self> = Group("In Ranking, and while an algorithm plays", &[
        on("Right l", "←→ step", "one step forward", |line, _| line.go_to(line.step + 1)),
        on("Left h", "", "one step back", |line, _| line.go_to(line.step.saturating_sub(1))),
        on("p", "p play", "play or pause", |line, _| line.play_or_pause()),
        on("Home", "", "to before the first step", |line, _| line.go_to(0)),
        on("End", "", "to the last step", |line, _| line.go_to(line.steps)),
        on("Q", "Q quiz", "start or end a quiz on what comes next", |line, _| line.is_quiz = !line.is_quiz),
    ]);

    pub fn new(steps: usize, millis: usize) -> Self {
        Self { step: 0, steps, tail: None, is_playing: false, is_quiz: false, millis }
    }

    /// One that is at its last step stays at its last step.
    pub fn set_steps(&mut self, steps: usize) {
        self.step = if self.step > 0 && self.step == self.steps { steps } else { self.step.min(steps) };
        self.steps = steps;
        self.is_playing &= self.step < steps;
    }

    /// For a player that goes out of sight.
    pub fn stop(&mut self) {
        (self.is_playing, self.is_quiz) = (false, false);
    }

    pub fn go_to(&mut self, step: usize) {
        (self.step, self.is_playing) = (step.min(self.steps), false);
    }

    fn play_or_pause(&mut self) {
        if self.is_playing {
            self.is_playing = false;
        } else {
            self.go_to(if self.step == self.steps { 0 } else { self.step + 1 });
            self.is_playing = self.step < self.steps;
        }
    }

    /// The pause between frames, and the steps in each frame. Few steps play slowly enough to read.
    fn pace(&self) -> (Duration, usize) {
        let (steps, millis) = match self.tail.unwrap_or(self.steps) {
            head if self.step < head || self.steps < FEW_STEPS => (head, self.millis),
            head => (self.steps - head, TAIL_MILLIS),
        };
        let pause = (millis / steps.max(1)).clamp(50, 900);
        (Duration::from_millis(pause as u64), (steps * pause / millis).max(1))
    }

    /// How long until the next `tick`, if it is playing.
    pub fn pause(&self) -> Option<Duration> {
        self.is_playing.then(|| self.pace().0)
    }

    pub fn tick(&mut self) {
        self.step = (self.step + self.pace().1).min(self.steps);
        self.is_playing &= self.step < self.steps;
    }

    /// A line that can be clicked. It is dashed from the tail on.
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let tail = self.tail.filter(|&start| start > 0);
        let note = tail.map(|start| format!(", tail from {}", thousands(start + 1))).unwrap_or_default();
        let digits = thousands(self.steps).len();
        let note =
            format!(" step {:>digits$} of {}{note}", thousands(self.step), thousands(self.steps)).dim();
        let area = area.inner(Margin::new(1, 0));
        let cells = usize::from(area.width).saturating_sub(note.width()).max(2);
        let cell_of = |step: usize| step * (cells - 1) / self.steps.max(1);
        for cell in 0..cells {
            let is_tail = tail.is_some_and(|start| cell > cell_of(start));
            let glyph = match cell.cmp(&cell_of(self.step)) {
                Ordering::Equal => "●".tone(Tone::Accent),
                Ordering::Less => if is_tail { "┄" } else { "━" }.tone(Tone::Accent),
                Ordering::Greater => if is_tail { "┄" } else { "─" }.dim(),
            };
            let used = canvas.text(indented(area, cell), glyph);
            canvas.target(used, Target::Step((cell * self.steps + (cells - 1) / 2) / (cells - 1)));
        }
        canvas.text(indented(area, cells), note);
    }
}
