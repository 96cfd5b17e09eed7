//! The settings, each with what it does in a line.

use ratatui::layout::Rect;

use super::picker::centred;
use crate::page::{Column, Styled, Tone, phrase_of};
use crate::tui::model::{Model, Setting};
use crate::tui::view::View;
use crate::tui::widgets::{Canvas, List, Motion, Pane, Panes, ScreenMap, below};
use crate::util::choice::Choice;

const SETTINGS: Pane = Pane("Settings");
const ROWS: u16 = Setting::ALL.len() as u16;

pub(in crate::tui) struct Settings {
    panes: Panes,
}

impl Settings {
    pub fn new() -> Self {
        Self { panes: Panes::new([List::new(SETTINGS)]) }
    }

    fn chosen(&self) -> Setting {
        Setting::ALL[self.panes[SETTINGS].index.min(Setting::ALL.len() - 1)].0
    }

    fn turn(&self, model: &mut Model, is_forward: bool) {
        model.turn(self.chosen(), is_forward);
        // The popup says it all.
        model.outbox.notice = None;
    }
}

impl View for Settings {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn refresh(&mut self, _: &mut Model) {}

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        vec![(SETTINGS, centred(area, 86, ROWS + 5))]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, _: Pane, area: Rect) {
        let (model, list) = (canvas.model, &self.panes[SETTINGS]);
        let (inside, question) = (canvas.pane(area, list, "Options"), &model.question);
        let columns = vec![Column::text(""), Column::text("").at_least(10), Column::text("")];
        canvas.table(
            Rect { height: inside.height.min(ROWS), ..inside },
            list,
            ROWS.into(),
            columns,
            |index| {
                let setting = Setting::ALL[index].0;
                let is_changed = model.changed_settings().any(|changed| changed == setting);
                let value =
                    setting.value(question).tone(if is_changed { Tone::Warning } else { Tone::Plain }).bold();
                let effect = setting.effect(question).tone(if setting.why_idle(question).is_some() {
                    Tone::Dim
                } else {
                    Tone::Plain
                });
                vec![setting.key().tone(Tone::Accent), value, effect]
            },
        );
        let (chosen, default) = (self.chosen(), self.chosen().value(&model.defaults));
        let about =
            phrase_of![chosen.meaning(), format!("; {default} by default. "), chosen.why_idle(question)];
        canvas.placeholder(below(inside, usize::from(ROWS) + 1), about.dim());
        canvas.footnote(area, ["←→ change · esc close".dim()]);
    }

    fn press(&mut self, key: &str, model: &mut Model) -> bool {
        key == "Space" && self.enter(model)
    }

    fn steer(&mut self, motion: Motion, model: &mut Model, _: &ScreenMap) -> bool {
        let is_sideways = matches!(motion, Motion::Left | Motion::Right);
        if is_sideways {
            self.turn(model, motion == Motion::Right);
        }
        is_sideways
    }

    fn enter(&mut self, model: &mut Model) -> bool {
        self.turn(model, true);
        true
    }
}
