//! The Why tab: the ranked tests, and beside them the verdict on one.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::page::{Phrase, phrase_of};
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Model, Request};
use crate::tui::start::ViewName;
use crate::tui::view::{Content, View};
use crate::tui::widgets::{Canvas, List, Pane, Panes, WhyPage, test_list};
use crate::util::ids::TestId;

const TESTS: Pane = Pane("Tests");
const PAGE: Pane = Pane("Why");

#[rustfmt::skip]
const KEYS: Group<Why> = Group("In Why", &[
    on("v", "v versus", "set the test against another, by name or position, or stop that", |_, model| toggle_versus(model)),
]);

pub(in crate::tui) struct Why {
    panes: Panes,
    page: WhyPage,
}

fn toggle_versus(model: &mut Model) {
    match model.chosen.versus.take() {
        Some(_) => model.notify("The other test is gone."),
        None => model.request(Request::PickVersus),
    }
}

fn versus(model: &Model) -> Option<TestId> {
    model.chosen.versus.filter(|&other| Some(other) != model.test())
}

impl Why {
    pub fn new() -> Self {
        Self { panes: Panes::new([test_list::new(TESTS), List::new(PAGE)]), page: WhyPage::default() }
    }
}

impl View for Why {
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

    fn refresh(&mut self, model: &mut Model) {
        test_list::refresh(&mut self.panes[TESTS], model);
        if self.panes.focus == TESTS {
            self.panes[PAGE].rewind();
        }
        if let Some(test) = model.test() {
            self.page.refresh(&self.panes[PAGE], model, test, versus(model));
        }
    }

    /// The verdict leads the page.
    fn lead_rows(&self) -> u16 {
        0
    }

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        let [tests, page] = Layout::horizontal([Length((area.width * 3 / 8).min(80)), Fill(1)]).areas(area);
        vec![(TESTS, tests), (PAGE, page)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        let (list, test) = (&self.panes[pane], canvas.model.test());
        if pane == TESTS {
            return test_list::draw(canvas, area, list);
        }
        let name = Phrase::from(test.map(|test| canvas.explainer().test(test)));
        let inside = canvas.pane(
            area,
            list,
            phrase_of!["Why ", name.shortened(usize::from(area.width).saturating_sub(10)), "?"],
        );
        match test {
            Some(test) => self.page.draw(canvas, inside, list, test),
            None => canvas.placeholder(inside, "The dataset has no test to explain."),
        }
    }

    fn enter(&mut self, _: &mut Model) -> bool {
        std::mem::replace(&mut self.panes.focus, PAGE) == TESTS
    }

    fn test(&self, model: &Model) -> Option<TestId> {
        model.test()
    }

    fn content(&self, model: &Model) -> Content {
        model.test().map_or(Content::Picture, |test| Content::Why(test, versus(model)))
    }

    fn name(&self) -> Option<ViewName> {
        Some(ViewName::Why)
    }
}
