//! The Ranking tab: the order step by step, the chains that each pick removes, and the live APFD.

mod chains;
mod curve;
mod player;
mod steps;

use std::sync::Arc;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use self::player::Player;
use crate::page::{Phrase, phrase_of};
use crate::report::explain::QuizQuestion;
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Detail, Model};
use crate::tui::start::ViewName;
use crate::tui::view::{Content, View};
use crate::tui::widgets::{Canvas, List, Pane, Panes, Timeline, key_word};
use crate::util::ids::TestId;

const STEPS: Pane = Pane("Steps");
const CHAINS: Pane = Pane("Chains");
const CURVE: Pane = Pane("Curve");
/// From this width, the chains stand beside the tests.
const WIDE: u16 = 130;
/// Below this height, only one pane is shown.
const TALL_ENOUGH: u16 = 14;
const PLAY_MILLIS: usize = 10_000;

#[rustfmt::skip]
const KEYS: Group<Ranking> = Group("In Ranking", &[
    on("t", "", "to the start of the tail", |ranking, model| ranking.go_to_tail(model)),
]);

pub(in crate::tui) struct Ranking {
    panes: Panes,
    timeline: Timeline,
    /// By its step, and whether it hides the next.
    player: Detail<(usize, bool), Arc<Player>>,
    /// The chosen test when the cursor last followed it.
    followed: Option<TestId>,
}

impl Ranking {
    pub fn new(model: &Model, step: usize) -> Self {
        let mut timeline = Timeline::new(model.answer.steps().len(), PLAY_MILLIS);
        timeline.go_to(step);
        let panes = Panes::new([List::new(STEPS), chains::new(CHAINS), List::new(CURVE)]);
        Self { panes, timeline, player: Detail::default(), followed: None }
    }

    fn go_to_tail(&mut self, model: &mut Model) {
        match model.answer.ranking.tail_start() {
            Some(index) => self.timeline.go_to(index + 1),
            None => model.notify("This ranking has no tail."),
        }
    }

    fn refresh_player(&mut self, model: &mut Model) {
        let (step, test) = (self.player.key().map(|key| key.0), self.chosen());
        let has_changed = self.player.receive(model);
        // A seek is left to finish, or steps that come faster than seeks would never show.
        if !self.player.is_pending() {
            let (answer, last, done) =
                (Arc::clone(&model.answer), self.player.get().cloned(), self.timeline.step);
            let is_quiz = self.timeline.is_quiz;
            self.player.update(model, (done, is_quiz), move |_, _| {
                Some(Arc::new(Player::new(answer, last.as_deref(), done, is_quiz)))
            });
        }
        let (Some(player), list) = (self.player.get(), &mut self.panes[STEPS]) else { return };
        let keeps_its_test = model.chosen.test == test && step == Some(player.done);
        if has_changed
            && keeps_its_test
            && let Some(index) = test.and_then(|test| player.row_of(test))
        {
            list.index = index;
        } else if has_changed {
            // Most of the pane is left for the tests that wait.
            list.index = player.done.saturating_sub(1);
            list.top = list.index.saturating_sub((list.height() / 4).max(2));
        }
        if list.take_move() {
            model.chosen.test = player.row(list.index).map(|row| row.after.test);
        } else if self.followed != model.chosen.test
            && step.is_some()
            && let Some(test) = model.chosen.test
        {
            list.index = player.row_of(test).unwrap_or(list.index);
        }
        self.followed = model.chosen.test;
    }

    fn chosen(&self) -> Option<TestId> {
        self.player.get()?.row(self.panes[STEPS].index).map(|row| row.after.test)
    }
}

impl View for Ranking {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn keys(&self) -> Keys {
        KEYS.keys()
    }

    fn press(&mut self, key: &str, model: &mut Model) -> bool {
        KEYS.press(key, self, model)
    }

    fn has_methods(&self) -> bool {
        true
    }

    fn timeline(&self) -> Option<&Timeline> {
        Some(&self.timeline)
    }

    fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        Some(&mut self.timeline)
    }

    fn refresh(&mut self, model: &mut Model) {
        self.timeline.set_steps(model.answer.steps().len());
        self.timeline.tail = model.answer.ranking.tail_start();
        self.refresh_player(model);
        let chosen = self.player.get().cloned().zip(self.chosen());
        chains::refresh(&mut self.panes[CHAINS], model, chosen);
    }

    fn quiz_question(&self, model: &Model, step: usize) -> Option<QuizQuestion> {
        model.explainer().pick_question(step)
    }

    fn lead(&self, model: &Model, _: usize) -> Phrase {
        let Some(player) = self.player.get() else { return Phrase::default() };
        let invitation = (player.done == 0 && !player.is_quiz && !player.answer.steps().is_empty())
            .then(|| phrase_of![" Press ", key_word("→"), " to step, or ", key_word("p"), " to play."]);
        phrase_of![player.explainer(model).step_sentence(player.done, player.affected), invitation]
    }

    fn layout(&self, model: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        if area.height < TALL_ENOUGH || model.answer.steps().is_empty() {
            return vec![(STEPS, area)];
        }
        let rows = (model.answer.steps().len() + 4).min(usize::from(area.height + 1) / 2).max(7) as u16;
        let (steps, chains, curve, rest);
        if area.width >= WIDE {
            [rest, chains] = Layout::horizontal([Fill(1), Length(area.width * 3 / 10)]).areas(area);
            [steps, curve] = Layout::vertical([Length(rows), Fill(1)]).areas(rest);
        } else {
            [steps, rest] = Layout::vertical([Length(rows), Fill(1)]).areas(area);
            [chains, curve] = Layout::horizontal([Length(area.width * 9 / 20), Fill(1)]).areas(rest);
        }
        vec![(STEPS, steps), (CHAINS, chains), (CURVE, curve)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        let list = &self.panes[pane];
        match (self.player.get(), pane) {
            (None, _) => _ = canvas.pane(area, list, pane.0),
            (Some(player), STEPS) => steps::draw(canvas, area, list, player),
            (Some(player), CHAINS) => chains::draw(canvas, area, list, player, self.chosen()),
            (Some(player), _) => curve::draw(canvas, area, list, player),
        }
    }

    fn test(&self, _: &Model) -> Option<TestId> {
        self.chosen()
    }

    fn content(&self, _: &Model) -> Content {
        Content::Ranking
    }

    fn name(&self) -> Option<ViewName> {
        Some(ViewName::Ranking)
    }
}
