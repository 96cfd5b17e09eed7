//! The Why view: one test's page, beside the order in which it stands.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::Canvas;
use super::{overlays, test_list};
use crate::page::{Styled, phrase_of};
use crate::tui::state::Pane;
use crate::util::text::thousands;

/// From this width, the order always shows.
const WIDE: u16 = 130;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    let Some(test) = app.chosen_test() else {
        let inside = canvas.pane(area, Some(Pane::Why), "Why");
        return canvas.placeholder(inside, "The dataset has no test to explain.");
    };
    let (page, order);
    if area.width >= WIDE {
        [order, page] = Layout::horizontal([Length(area.width * 3 / 10), Fill(1)]).areas(area);
    } else {
        let shows_order = app.answer_without_what_ifs.is_some() || app.focus == Pane::Tests;
        let rows = if shows_order {
            (app.test_rows.len() + 3).min(usize::from(area.height) * 2 / 5) as u16
        } else {
            0
        };
        [page, order] = Layout::vertical([Fill(1), Length(rows)]).areas(area);
    }
    test_list::draw(canvas, order);
    let name = app.explainer().test(test).shortened(usize::from(page.width).saturating_sub(10));
    let inside = canvas.pane(page, Some(Pane::Why), phrase_of!["Why ", name, "?"]);
    overlays::page(canvas, inside, Pane::Why, &app.on_demand.why_page);
    let place =
        format!("← {} of {} →", thousands(app.cursor(Pane::Tests).index + 1), thousands(app.test_rows.len()));
    canvas.footnote(page, [place.dim()]);
}
