//! The command palette: every command that applies, found by what it does.

use ratatui::layout::Rect;
use tui_input::Input;

use super::picker;
use crate::page::Column;
use crate::tui::keys::Key;
use crate::tui::model::{Model, Request};
use crate::tui::view::View;
use crate::tui::widgets::{Canvas, List, Pane, Panes, key_word};
use crate::util::fuzzy;
use crate::util::text::{ordinal, thousands};

const COMMANDS: Pane = Pane("Commands");

pub(in crate::tui) struct Palette {
    panes: Panes,
    input: Input,
    keys: Vec<&'static Key>,
    /// Whether a number means a step, and not a test's position.
    has_steps: bool,
    /// The query that the cursor belongs to.
    query: String,
}

impl Palette {
    pub fn new(keys: Vec<&'static Key>, has_steps: bool) -> Self {
        Self {
            panes: Panes::new([List::new(COMMANDS)]),
            input: Input::default(),
            keys,
            has_steps,
            query: String::new(),
        }
    }

    fn number(&self) -> Option<usize> {
        self.query.trim().replace(',', "").parse().ok()
    }

    fn matches(&self) -> Vec<&'static Key> {
        let found = fuzzy::search(&self.query, self.keys.iter().map(|key| key.help));
        if self.query.trim().is_empty() {
            self.keys.clone()
        } else {
            found.into_iter().map(|index| self.keys[index]).collect()
        }
    }
}

impl View for Palette {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn refresh(&mut self, _: &mut Model) {
        if self.query != self.input.value() {
            self.query = self.input.value().to_owned();
            self.panes[COMMANDS].rewind();
        }
    }

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        vec![(COMMANDS, picker::area_in(area))]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, _: Pane, area: Rect) {
        let (list, matches) = (&self.panes[COMMANDS], self.matches());
        let invitation = if self.has_steps {
            "what you want to do, or a step's number"
        } else {
            "what you want to do, or a test's position"
        };
        let inside = picker::frame(canvas, area, list, ["Commands", invitation], &self.input);
        match self.number() {
            Some(step) if self.has_steps => {
                _ = canvas
                    .list(inside, list, 1, |_, _| vec![format!("go to step {}", thousands(step)).into()])
            }
            Some(place) => {
                _ = canvas
                    .list(inside, list, 1, |_, _| vec![format!("why is a test {}?", ordinal(place)).into()])
            }
            None if matches.is_empty() => canvas.placeholder(inside, "No command matches."),
            None => canvas.table(
                inside,
                list,
                matches.len(),
                vec![Column::text("").at_least(6), Column::text("")],
                |index| {
                    vec![
                        key_word(matches[index].first_name()),
                        picker::matched(matches[index].help, &self.query),
                    ]
                },
            ),
        }
    }

    fn enter(&mut self, model: &mut Model) -> bool {
        let command =
            self.matches().get(self.panes[COMMANDS].index).map(|key| Request::Press(key.first_name()));
        model.request(Request::ClosePopup);
        model.outbox.requests.extend(self.number().map(Request::GoToNumber).or(command));
        true
    }

    fn input_mut(&mut self) -> Option<&mut Input> {
        Some(&mut self.input)
    }
}
