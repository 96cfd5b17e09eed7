//! The Faults view: each fault as a diff, who detects it, and the survivors.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::canvas::{Canvas, below};
use crate::page::{Column, Phrase, Styled};
use crate::report::explain::diff_lines;
use crate::tui::state::Pane;
use crate::util::ids::FaultId;
use crate::util::text::thousands;

/// From this width, the tests stand beside the diff.
const WIDE: u16 = 140;
/// A line, the one that replaces it, and three on either side.
const DIFF_ROWS: u16 = 8;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let faults = explainer.fault_list(app.lists_only_survivors);
    let title = if app.lists_only_survivors { "Survivors" } else { "Faults" };
    let Some(&chosen) = faults.get(app.cursor(Pane::Faults).index).or(faults.last()) else {
        let inside = canvas.pane(area, Some(Pane::Faults), title);
        let why = if app.suite.faults.is_empty() {
            format!("No fault is known, and so there is no APFD. {}", explainer.why_no_apfd())
        } else {
            "No fault survives: a test detects each. Press t to list them all.".to_owned()
        };
        return canvas.placeholder(inside, why);
    };
    let [lead, area] = Layout::vertical([Length((area.height / 8).min(2)), Fill(1)]).areas(area);
    canvas.prose(lead.inner(Margin::new(1, 0)), explainer.faults_summary());
    let is_wide = area.width >= WIDE;
    let rows = (faults.len() + 3).min(usize::from(area.height) * if is_wide { 3 } else { 2 } / 5) as u16;
    let [list, rest] = Layout::vertical([Length(rows), Fill(1)]).areas(area);
    let inside = canvas.pane(list, Some(Pane::Faults), format!("{title} · {}", thousands(faults.len())));
    canvas.table(inside, Pane::Faults, faults.len(), explainer.fault_columns(), |index| {
        explainer.fault_row(faults[index])
    });

    let lines = diff_lines(&explainer.fault_diff(chosen));
    let layout = if lines.is_empty() {
        Layout::vertical([Length(0), Fill(1)])
    } else if is_wide {
        Layout::horizontal([Fill(1); 2])
    } else {
        Layout::vertical([Length((DIFF_ROWS + 2).min(rest.height / 2)), Fill(1)])
    };
    let [diff, tests] = layout.areas(rest);
    if !diff.is_empty() {
        show_diff(canvas, diff, chosen, lines);
    }
    detectors(canvas, tests, chosen);
}

/// The changed lines stay in sight, however little room there is.
fn show_diff(canvas: &mut Canvas<'_>, area: Rect, id: FaultId, lines: Vec<Phrase>) {
    let (suite, fault) = (&canvas.app.suite, &canvas.app.suite.faults[id]);
    let file = Phrase::from(
        fault.method.and_then(|method| suite.methods[method].file.as_deref()).unwrap_or(&fault.id),
    );
    let inside = canvas.panel(area, file.shortened(usize::from(area.width).saturating_sub(6)));
    let is_changed =
        |line: &Phrase| line.0.iter().any(|piece| piece.look.bold && piece.text.starts_with('-'));
    let first = lines.iter().position(is_changed).unwrap_or(0);
    let room = usize::from(inside.height);
    let top = first.saturating_sub(room.saturating_sub(1) / 2).min(lines.len().saturating_sub(room));
    canvas.lines(inside, lines.into_iter().skip(top));
}

fn detectors(canvas: &mut Canvas<'_>, area: Rect, id: FaultId) {
    let explainer = canvas.app.explainer();
    let tests = explainer.in_ranked_order(explainer.suite.faults[id].detected_by.clone());
    let inside = canvas.pane(area, Some(Pane::Detectors), "Who detects it");
    let (sentence, text) = (explainer.fault_sentence(id), inside.inner(Margin::new(1, 0)));
    let rows = sentence
        .wrapped(text.width.into())
        .len()
        .min(usize::from(inside.height).saturating_sub(tests.len().min(1)));
    canvas.prose(Rect { height: rows as u16, ..text }, sentence);
    let columns = vec![Column::number("").at_least(7), Column::name(""), Column::number("").optional()];
    canvas.table(below(inside, rows), Pane::Detectors, tests.len(), columns, |index| {
        explainer.test_row(tests[index])
    });
    canvas.footnote(area, [(tests.len() + rows > inside.height.into()).then_some("tab to scroll").dim()]);
}
