//! Pages that cover a view: a card (one method, test, chain, rule or fault), the help, or search results.

use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, indented};
use super::methods::matched;
use crate::page::{CardSubject, Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::tui::state::{Card, Pane, SearchIn, Target};
use crate::util::ids::{Id, TestId};
use crate::util::text::{counted, ordinal};

const HELP_WIDTH: u16 = 94;

pub(super) fn card(canvas: &mut Canvas<'_>, area: Rect, card: &Card) {
    let (app, room) = (canvas.app, usize::from(area.width).saturating_sub(4));
    let trail = Phrase::join(app.cards.iter().map(|card| app.explainer().name(card.subject)), " › ");
    let title =
        if trail.width() <= room { trail } else { app.explainer().name(card.subject).shortened(room) };
    let inside = canvas.pane(area, Some(Pane::Card), title);
    page(canvas, inside, Pane::Card, &card.page);
}

/// The cursor runs over every line, and stands out on the rows that lead somewhere.
pub(super) fn page(canvas: &mut Canvas<'_>, inside: Rect, pane: Pane, page: &Page) {
    let layout = page.lay_out(usize::from(inside.width).saturating_sub(2), false, canvas.app.charset);
    let shown = canvas.window(inside, pane, layout.len());
    let cursor = canvas.app.cursor(pane).index.min(layout.len().saturating_sub(1));
    for ((area, index), line) in inside.rows().zip(shown.clone()).zip(layout.lines(shown)) {
        canvas.target(area, Target::Row(pane, index));
        if layout.link(index).is_some() {
            canvas.list_row(area, pane, line, index == cursor);
        } else {
            let has_marker =
                index == cursor && index > 0 && pane != Pane::Help && pane == canvas.app.active_pane();
            canvas.links(indented(area, 1), &line);
            canvas.text(area, phrase_of![if has_marker { "›" } else { " " }.tone(Tone::Accent), line]);
        }
    }
}

pub(super) fn help(canvas: &mut Canvas<'_>, area: Rect) {
    let Some(help) = &canvas.app.help else { return };
    let area = area.centered_horizontally(Length(HELP_WIDTH));
    // A wide character that starts outside would reach in.
    canvas.clear(area.outer(Margin::new(1, 0)));
    let inside = canvas.pane(area, Some(Pane::Help), "Help");
    page(canvas, inside, Pane::Help, help);
    canvas.footnote(area, ["↑↓ scroll · esc close".dim()]);
}

pub(super) fn matching_tests(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    let Some(search) = app.search_of(SearchIn::Tests) else {
        let inside = canvas.pane(area, Some(Pane::Matches), "Tests");
        return canvas.placeholder(inside, "Type part of a test's name.");
    };
    let inside = canvas.pane(area, Some(Pane::Matches), counted(search.matches.len(), "test"));
    if search.matches.is_empty() {
        return canvas.placeholder(inside, "No test matches. Press Esc to go back.");
    }
    let columns = vec![Column::number("").at_least(7), Column::name("")];
    canvas.table(inside, Pane::Matches, search.matches.len(), columns, |index| {
        let test = TestId::new(search.matches[index]);
        let place = app.answer.ranking.place(test).map_or("skipped".into(), |place| ordinal(place + 1));
        vec![place.dim(), matched(app.suite.test_name(test), &search.query).link(CardSubject::Test(test))]
    });
}
