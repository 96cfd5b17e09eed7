//! The Edits view: what has changed since the last run, and the diff of each edit.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::{Canvas, warnings};
use crate::model::edit::Edit;
use crate::model::edit::EditKind;
use crate::page::{Column, Phrase, Styled, Tone, phrase_of, shortened_apart};
use crate::report::explain::{Explainer, diff_lines};
use crate::tui::state::{App, Pane};
use crate::util::choice::Choice;
use crate::util::ids::MethodId;
use crate::util::text::thousands;

/// From this width, the diff stands beside the list.
const WIDE: u16 = 140;
/// The least height worth giving to the selected tests.
const LEAST_TESTS: u16 = 5;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let Some(edits) = explainer.edits().filter(|edits| !edits.list.is_empty()) else {
        let inside = canvas.pane(area, Some(Pane::Edits), "Edits");
        return canvas.placeholder(inside, why_none(app));
    };
    let area = canvas.lead(
        area,
        Phrase::join(
            [
                explainer.edits_sentence().into(),
                explainer.selection_sentence(),
                explainer.widest_edit_sentence().into(),
            ],
            " ",
        ),
    );
    let area = warnings(canvas, area, explainer.safety_warnings());
    let chosen = app.cursor(Pane::Edits).index.min(edits.list.len() - 1);
    let (edit, lines) = (&edits.list[chosen], diff_lines(&edits.list[chosen].diff));
    let [list, side, below_diff] = lay_out(area, edits.list.len(), lines.len());
    let inside = canvas.pane(list, Some(Pane::Edits), format!("Edits · {}", thousands(edits.list.len())));
    let columns = vec![
        Column::text("edit").at_least(12),
        Column::name("of"),
        Column::number("selects").at_least(10),
        Column::name("").optional(),
    ];
    canvas.table(inside, Pane::Edits, edits.list.len(), columns, |index| explainer.edit_row(edits, index));
    let inside = canvas.pane(
        side,
        Some(Pane::Diff),
        Phrase::from(edit.place.as_str()).shortened(usize::from(side.width).saturating_sub(6)),
    );
    if lines.is_empty() {
        let is_digest = matches!(edit.kind, EditKind::Data | EditKind::Configuration);
        canvas.placeholder(
            inside,
            phrase_of![
                explainer.event(edit),
                ".",
                is_digest.then_some(" The recording holds only its digest, so there is no diff.")
            ],
        );
    } else {
        canvas.list(inside, Pane::Diff, lines.len(), |shown, _| lines[shown].to_vec());
    }
    if !below_diff.is_empty() {
        selected_by(canvas, below_diff, explainer, chosen);
    }
}

/// The list, the diff and, if that leaves room, the selected tests.
fn lay_out(area: Rect, edits: usize, lines: usize) -> [Rect; 3] {
    let list = (edits + 2 + usize::from(edits > 2)).min(usize::from(area.height) / 2).max(3) as u16;
    let diff = (lines.clamp(2, 999) + 2) as u16;
    let is_wide = area.width >= WIDE;
    let needed = if is_wide { list.max(diff) } else { list + diff };
    let height = if area.height >= needed + LEAST_TESTS { needed } else { area.height };
    let [top, tests] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    let layout = if is_wide {
        Layout::horizontal([Fill(2), Fill(3)])
    } else {
        Layout::vertical([Length(list), Fill(1)])
    };
    let [list, diff] = layout.areas(top);
    [list, diff, tests]
}

fn why_none(app: &App) -> &'static str {
    match &app.edits {
        Some(edits) if !edits.list.is_empty() => "You have cleared the edits. Press u to have them back.",
        Some(_) if app.suite.recalled.is_some() => {
            "The code is as in an earlier run, whose results are used. Save a file, and its edits show here."
        }
        Some(_) if app.follows_edits() => {
            "No code has changed since the last run. Save a file, and its edits show here."
        }
        Some(_) => "The change touches nothing that a test depends on.",
        None if app.root.is_some() => {
            "-c has named the change. Leave it out, or add --with-edits, to follow your edits."
        }
        None => {
            "Edits are found in a recorded project. For other data, name a change with --since REF or --diff FILE."
        }
    }
}

/// The tests that one edit selects, in their order.
fn selected_by(canvas: &mut Canvas<'_>, area: Rect, explainer: Explainer<'_>, edit: usize) {
    let inside = canvas.panel(area, "It selects");
    let tests = explainer.tests_of_edit(edit);
    if tests.is_empty() {
        return canvas.placeholder(inside, "No recorded test.");
    }
    let (room, digits) = (usize::from(inside.height), thousands(explainer.answer.steps().len()).len());
    let shown = if tests.len() > room { room.saturating_sub(1) } else { tests.len() };
    let names: Vec<_> = tests[..shown].iter().map(|&(_, test)| explainer.test(test)).collect();
    let width = usize::from(inside.width).saturating_sub(digits + 2);
    let column = names.iter().map(Phrase::width).max().unwrap_or(0).min(width / 2);
    let lines = tests.iter().zip(shortened_apart(&names, column)).map(|(&(place, test), name)| {
        let place = thousands(place + 1).tone(Tone::Good).right_aligned(digits);
        phrase_of![place, "  ", name.padded(column), "  ", explainer.verdict(test).dim()]
    });
    let more = (tests.len() > shown)
        .then(|| format!("… and {} more; 1 lists all", thousands(tests.len() - shown)).dim());
    let lines: Vec<_> = lines.chain(more).collect();
    for (row, line) in inside.rows().zip(&lines) {
        canvas.links(row, line);
    }
    canvas.lines(inside, lines);
}

pub(super) fn edit_of(app: &App, method: MethodId) -> Option<&Edit> {
    app.explainer().edits()?.list.iter().find(|edit| edit.method == Some(method) && !edit.diff.is_empty())
}

pub(super) fn preview(canvas: &mut Canvas<'_>, area: Rect, edit: &Edit) {
    let inside =
        canvas.pane(area, None, phrase_of![edit.kind.meaning(), " · ", canvas.app.explainer().edited(edit)]);
    canvas.lines(inside, diff_lines(&edit.diff));
    canvas.footnote(area, ["8 all edits · e edit".dim()]);
}
