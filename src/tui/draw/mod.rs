//! Draws a frame from the explorer's state.
//!
//! A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's keys.

mod algorithm_lessons;
mod banners;
mod bars;
mod canvas;
mod compare;
mod dag_picture;
mod edits;
mod faults;
mod grammar;
mod impact;
mod matrix;
mod methods;
mod overlays;
mod ranking;
mod run;
mod source;
mod steps;
mod test_list;
mod timeline;
mod trace;
mod why;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use self::canvas::Canvas;
use super::commands::View;
use super::state::{App, Pane, ScreenMap};

/// Below this width there is room for the method list or for a view, but not for both.
const TWO_COLUMNS: u16 = 66;
const WIDE: u16 = 110;

pub(super) fn draw(app: &App, buffer: &mut Buffer, has_colour: bool) -> ScreenMap {
    let area = buffer.area;
    let mut canvas = Canvas::new(app, buffer);
    // A lesson needs the room more than the settings do.
    let is_tight = area.height < 30 && (app.tour.is_some() || app.lesson.is_some());
    let header_rows = (area.height / 6).min(if is_tight { 2 } else { 3 });
    let [header, body, footer] = Layout::vertical([Length(header_rows), Fill(1), Length(1)]).areas(area);
    bars::header(&mut canvas, header);
    let body = banners::draw(&mut canvas, body);
    let list_width = match app.focus {
        // A diff and a traceback need the width more than the list does.
        focus
            if focus != Pane::Methods
                && area.width < WIDE
                && matches!(app.visible_view(), Some(View::Edits | View::Run | View::Faults)) =>
        {
            0
        }
        _ if area.width >= TWO_COLUMNS => methods::width(app, area.width),
        Pane::Methods if app.lesson.is_none() => area.width,
        _ => 0,
    };
    let [list, main] = Layout::horizontal([Length(list_width), Fill(1)]).areas(body);
    methods::draw(&mut canvas, list);
    if !main.is_empty() {
        view(&mut canvas, main);
    }
    if app.help.is_some() {
        overlays::help(&mut canvas, body);
    }
    bars::footer(&mut canvas, footer);
    canvas.finish(has_colour)
}

fn view(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    match (app.cards.last(), app.view) {
        _ if app.active_pane() == Pane::Matches => overlays::matching_tests(canvas, area),
        (Some(card), _) => overlays::card(canvas, area, card),
        _ if let Some(lesson) = &app.lesson => algorithm_lessons::draw(canvas, area, lesson),
        (None, View::Impact | View::Lesson) => impact::draw(canvas, area),
        (None, View::Grammar) => grammar::draw(canvas, area),
        (None, View::Ranking) => ranking::draw(canvas, area),
        (None, View::Why) => why::draw(canvas, area),
        (None, View::Compare) => compare::draw(canvas, area),
        (None, View::Source) => source::draw(canvas, area),
        (None, View::Edits) => edits::draw(canvas, area),
        (None, View::Run) => run::draw(canvas, area),
        (None, View::Faults) => faults::draw(canvas, area),
        (None, View::Matrix) => matrix::draw(canvas, area),
    }
}
