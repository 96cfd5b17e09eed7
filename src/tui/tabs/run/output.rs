//! The chosen test's output if it has failed, and else the runner's.

use ratatui::layout::Rect;

use super::log::{RunLog, TestResult};
use crate::page::{Phrase, Styled, Tone};
use crate::tui::widgets::{Canvas, List, indented};

pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    list: &List,
    log: &RunLog,
    chosen: Option<&TestResult>,
) {
    let chosen = chosen.filter(|result| !result.output.is_empty());
    let title = Phrase::from(chosen.map_or("The runner's output", |result| &result.id));
    let inside = canvas.pane(area, list, title.shortened(usize::from(area.width).saturating_sub(6)));
    let width = usize::from(inside.width).saturating_sub(2).max(1);
    let texts: Vec<&str> = chosen.map_or_else(
        || log.lines.iter().map(String::as_str).collect(),
        |result| result.output.lines().collect(),
    );
    let lines = Vec::from_iter(texts.into_iter().flat_map(|text| wrapped(text, width)));
    if canvas.active == list.pane {
        canvas.list(inside, list, lines.len(), |shown, _| lines[shown].to_vec());
        return;
    }
    // Until it has the focus, it shows what matters most: the error, or the end.
    let end = match lines.iter().rposition(|line| line.plain().starts_with("E ")) {
        Some(error) if chosen.is_some() => (error + 3).min(lines.len()),
        _ => lines.len(),
    };
    canvas.lines(indented(inside, 1), lines[end.saturating_sub(inside.height.into())..].iter().cloned());
    canvas.footnote(area, [(lines.len() > inside.height.into()).then_some("tab to scroll").dim()]);
}

fn wrapped(text: &str, width: usize) -> Vec<Phrase> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let line = Phrase::from(text.replace('\t', "    "));
    match () {
        _ if line.is_empty() || starts_with(&["--- ", "_ _ ", "=="]) => vec![line.slice(0..width).dim()],
        _ if starts_with(&["E ", "error:", "! "]) => line.tone(Tone::Bad).wrapped(width),
        _ if starts_with(&["> "]) => line.tone(Tone::Changed).wrapped(width),
        _ => line.wrapped(width),
    }
}
