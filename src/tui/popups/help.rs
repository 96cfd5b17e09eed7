//! The help page.

use ratatui::layout::Rect;

use super::picker::centred;
use crate::page::{Page, Styled, Tone, phrase_of};
use crate::report::explain::GLOSSARY;
use crate::tui::keys::Keys;
use crate::tui::model::Model;
use crate::tui::view::View;
use crate::tui::widgets::{Canvas, List, Pane, Panes};

const HELP: Pane = Pane("Help");

pub(in crate::tui) struct Help {
    panes: Panes,
    page: Page,
}

impl Help {
    pub fn new(groups: Vec<Keys>) -> Self {
        let mut page = Page::default();
        page.text("Mark the methods that you changed, and every view answers: which tests must run, in what order, and why? A glossary is at the end: press G.");
        page.text(phrase_of![
        "●".tone(Tone::Changed),
        " changed, ",
        "◐".tone(Tone::CalledAfter),
        " impacted, ○ untouched, × run by no test. A click selects, a second click opens, and the wheel scrolls.",
    ]);
        for group in groups {
            page.heading(group.title);
            page.terms(group.list.iter().map(|key| (key.names.bold().padded(12), key.help.into())));
        }
        page.heading("Glossary");
        page.terms(GLOSSARY.iter().map(|&(term, meaning)| (term.bold(), meaning.into())));
        Self { panes: Panes::new([List::new(HELP)]), page }
    }
}

impl View for Help {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn refresh(&mut self, _: &mut Model) {}

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        vec![(HELP, centred(area, 94, area.height))]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, _: Pane, area: Rect) {
        let inside = canvas.pane(area, &self.panes[HELP], "Help");
        canvas.page(inside, &self.panes[HELP], &self.page, true);
        canvas.footnote(area, ["↑↓ scroll · enter fold · esc close".dim()]);
    }
}
