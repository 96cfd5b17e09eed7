//! The Source view: one method's code, and its chains.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::{Canvas, indented};
use crate::model::suite::Unit;
use crate::page::{CardSubject, Column, Phrase, Styled, Tone, phrase_of};
use crate::tui::state::{MethodSource, Pane};
use crate::util::ids::ChainId;
use crate::util::text::{counted, thousands};

/// From this width, the chains stand beside the code.
const WIDE: u16 = 116;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let Some(source) = &app.source else {
        let inside = canvas.pane(area, Some(Pane::Code), "Source");
        return canvas.placeholder(inside, "Move to a method in the list to see its source.");
    };
    let chosen = if app.focus == Pane::Flows {
        source.chains.get(app.cursor(Pane::Flows).index).copied()
    } else {
        None
    };
    let area = canvas.lead(
        area,
        chosen.map_or_else(
            || explainer.coverage_sentence(source.method),
            |chain| explainer.flow_sentence(chain),
        ),
    );
    let rows = (source.chains.len().max(1) + 2).min(usize::from(area.height) * 2 / 5) as u16;
    let [code_area, list] = match source.lines.len() {
        0 => Layout::vertical([Length(4), Fill(1)]).areas(area),
        _ if area.width >= WIDE => Layout::horizontal([Fill(1), Length(42)]).areas(area),
        lines => Layout::vertical([Length((area.height - rows).min(lines.min(999) as u16 + 2)), Fill(1)])
            .areas(area),
    };
    code(canvas, code_area, source, chosen);
    chains(canvas, list, source);
}

fn code(canvas: &mut Canvas<'_>, area: Rect, source: &MethodSource, chosen: Option<ChainId>) {
    let (app, suite) = (canvas.app, &canvas.app.suite);
    let file = suite.methods[source.method].file.as_deref().unwrap_or("Source");
    let inside = canvas.pane(
        area,
        Some(Pane::Code),
        Phrase::from(file).shortened(usize::from(area.width).saturating_sub(6)),
    );
    if source.lines.is_empty() {
        return canvas.placeholder(
            inside,
            "Its source is not here. Start whytest in the project's folder, with data that gives files and lines.",
        );
    }
    let has_gap = app.explainer().uncovered_in(source.method) > 0;
    let gap = if suite.unit == Unit::DuChain { " uncovered use · " } else { " not covered · " };
    let legend = has_gap.then(|| phrase_of!["×".tone(Tone::Bad), gap.dim()]);
    canvas.footnote(area, [phrase_of![legend, "e edit".dim()], "e edit".dim()]);
    let place = |line: Option<u32>| source.lines.iter().position(|(number, _)| Some(*number) == line);
    let ends = chosen
        .map(|chain| &suite.chains[chain])
        .and_then(|chain| place(chain.def_line.or(chain.use_line)).zip(place(chain.use_line)));
    let Some((def, used)) = ends else {
        canvas.list(inside, Pane::Code, source.lines.len(), |shown, _| {
            shown.map(|index| source.line(suite, index, None)).collect()
        });
        if app.active_pane() == Pane::Code {
            canvas.map.subject = Some(CardSubject::Method(source.method));
        }
        return;
    };
    let lines =
        lines_around([def.min(used), def.max(used)], source.lines.len(), inside.height.into()).map(|row| {
            match row {
                Ok(index) => source.line(suite, index, chosen),
                Err(hidden) => format!("   … {}", counted(hidden, "line")).dim(),
            }
        });
    canvas.lines(indented(inside, 1), lines);
}

/// The indices of the lines to show so that `first` and `last` are both visible.
/// Where they are far apart, an `Err` gives the number of lines that are hidden between them.
fn lines_around(
    [first, last]: [usize; 2],
    len: usize,
    height: usize,
) -> impl Iterator<Item = Result<usize, usize>> {
    let (upper, lower) = match height.checked_sub(last - first + 1) {
        Some(spare) => {
            let top = first.saturating_sub(spare / 2).min(len.saturating_sub(height));
            (top..len, 0..0)
        }
        None => {
            (first..first + (height.saturating_sub(1) / 2).max(1), last + 1 - (height / 2).max(1)..last + 1)
        }
    };
    let hidden = (!lower.is_empty() && height > 2).then(|| Err(lower.start.saturating_sub(upper.end)));
    upper.map(Ok).chain(hidden).chain(lower.map(Ok)).take(height)
}

fn chains(canvas: &mut Canvas<'_>, area: Rect, source: &MethodSource) {
    let (explainer, suite) = (canvas.app.explainer(), &canvas.app.suite);
    let (count, uncovered) = (source.chains.len(), explainer.uncovered_in(source.method));
    let title = format!("{} of {} covered", thousands(count - uncovered), explainer.chains(count));
    let inside = canvas.pane(area, Some(Pane::Flows), title);
    if count == 0 {
        let why = if suite.methods[source.method].is_test_code {
            "Test code has none."
        } else {
            "This method has none."
        };
        return canvas.placeholder(inside, why);
    }
    let columns = vec![Column::text(""), Column::name("").at_least(16), Column::number("")];
    canvas.table(inside, Pane::Flows, count, columns, |index| {
        let chain = source.chains[index];
        let name = explainer
            .flow(chain)
            .map_or_else(|| explainer.chain(chain), |flow| flow.link(CardSubject::Chain(chain)));
        match suite.covered_by[chain].len() {
            0 => vec!["×".tone(Tone::Bad).bold(), name, "no test".tone(Tone::Bad)],
            tests => vec!["✓".tone(Tone::Good), name, counted(tests, "test").dim()],
        }
    });
}
