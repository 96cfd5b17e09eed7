//! The Impact view: the impact set, the tests, and the chosen test's trace.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::{Canvas, warnings};
use super::{test_list, trace};
use crate::page::{Column, Phrase, Styled, Tone, phrase_of};
use crate::tui::state::{App, MethodRow, MethodSource, Pane};
use crate::util::text::thousands;

/// From this width, the tests and the trace stand side by side.
const SIDE_BY_SIDE: u16 = 80;
/// Below this height, only the pane with the focus is shown.
const STACKED: u16 = 12;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let area = canvas.lead(area, explainer.impact_paragraph());
    let area = warnings(canvas, area, explainer.warnings());
    let share = |pane| Fill(if app.focus == pane { 2 } else { 1 });
    let source = app.source.as_ref().filter(|source| !source.lines.is_empty());
    let [set, tests, tree] = if area.height < STACKED {
        let shown = if app.focus == Pane::Methods { Pane::Impact } else { app.focus };
        [Pane::Impact, Pane::Tests, Pane::Trace]
            .map(|pane| if pane == shown { area } else { Rect::default() })
    } else if area.width < SIDE_BY_SIDE {
        let set = if app.impact_rows.is_empty() { Length(4) } else { share(Pane::Impact) };
        Layout::vertical([set, share(Pane::Tests), share(Pane::Trace)]).areas(area)
    } else {
        let rows = app.impact_rows.len().max(source.map_or(0, |source| source.lines.len())).max(1) + 3;
        let [mut top, bottom] =
            Layout::vertical([Length(rows.min(usize::from(area.height) / 2) as u16), Fill(1)]).areas(area);
        if let Some(source) = source {
            let [left, right] = Layout::horizontal([Fill(1); 2]).areas(top);
            match super::edits::edit_of(app, source.method) {
                Some(edit) => super::edits::preview(canvas, right, edit),
                None => source_pane(canvas, right, source),
            }
            top = left;
        }
        let [tests, tree] = Layout::horizontal([Fill(1); 2]).areas(bottom);
        [top, tests, tree]
    };
    impact_set(canvas, set);
    test_list::draw(canvas, tests);
    trace::draw(canvas, tree);
}

fn impact_set(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let inside = canvas.pane(
        area,
        Some(Pane::Impact),
        format!("Impact set · {}", thousands(explainer.impacted_count())),
    );
    if app.impact_rows.is_empty() {
        return canvas.placeholder(inside, invitation(app));
    }
    let names = Column::name("method").at_least(app.methods.widest_name.min(40));
    let columns = vec![names, Column::text("reached").at_least(13), Column::name("shown by").optional()];
    canvas.table(inside, Pane::Impact, app.impact_rows.len(), columns, |index| {
        let method = app.impact_rows[index];
        vec![
            explainer.method(method),
            explainer.reach(method),
            app.answer.witness(method).map(|witness| explainer.test(witness.test)).dim(),
        ]
    });
}

fn invitation(app: &App) -> Phrase {
    let key = |name: &str| name.tone(Tone::Accent).bold();
    if app.explainer().has_change() && app.question.changes.is_empty() {
        return phrase_of!["No method's body has changed. Press ", key("8"), " to see what has."];
    }
    let target = match app.method_row() {
        _ if app.suite.methods.is_empty() => {
            return "The dataset names no method, so none can be marked as changed.".into();
        }
        Some(MethodRow::Method(method)) if app.focus == Pane::Methods => app.explainer().method(method),
        Some(MethodRow::File(_)) if app.focus == Pane::Methods => "this file".into(),
        _ => "a method in the list".into(),
    };
    phrase_of![
        "Press ",
        key("Space"),
        " to mark ",
        target,
        " as changed, or ",
        key("/"),
        " to find a method."
    ]
}

fn source_pane(canvas: &mut Canvas<'_>, area: Rect, source: &MethodSource) {
    let inside =
        canvas.pane(area, None, phrase_of!["Source · ", canvas.app.explainer().method(source.method)]);
    let (suite, count) = (&canvas.app.suite, source.lines.len().min(inside.height.into()));
    canvas.lines(inside, (0..count).map(|index| source.line(suite, index, None)));
    canvas.footnote(area, ["7 in full · e edit".dim()]);
}
