//! The Run view: results as they arrive, a failure's output, and the curve of real failures.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::Canvas;
use crate::model::suite::Outcome;
use crate::page::{Column, Mark, Phrase, Plot, Series, Styled, Tone, phrase_of};
use crate::report::explain::four_decimals;
use crate::tui::state::{Pane, RunLog};
use crate::util::choice::Choice;
use crate::util::text::{counted, duration, ordinal, thousands};

/// From this width, the curve stands beside the results.
const WITH_CURVE: u16 = 70;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    let Some(run) = &app.run else {
        let inside = canvas.pane(area, Some(Pane::Results), "Run");
        let pending = app.explainer().failed_or_unreached_tests();
        let count = if pending > 0 && !app.question.has_change() {
            pending
        } else {
            app.answer.selected().len() + app.explainer().new_tests().len()
        };
        let tests = counted(count, "test");
        let invitation = phrase_of![
            "Press ",
            "r".tone(Tone::Accent).bold(),
            format!(" to run the {tests} in ranked order.")
        ];
        let why_not = crate::tui::NOT_RUNNABLE;
        return canvas.placeholder(inside, if app.root.is_some() { invitation } else { why_not.into() });
    };
    let area = canvas
        .lead(area, phrase_of![run.is_stored.then_some("A stored run of the example edit. "), progress(run)]);
    let rows = (run.results.len() + 2).clamp(8, usize::from(area.height * 2 / 5).max(8)) as u16;
    let [top, bottom] = Layout::vertical([Length(rows.min(area.height / 2)), Fill(1)]).areas(area);
    let curve_width = if run.failures > 0 && top.width >= WITH_CURVE { top.width * 2 / 5 } else { 0 };
    let [list, chart] = Layout::horizontal([Fill(1), Length(curve_width)]).areas(top);
    results(canvas, list, run);
    if !chart.is_empty() {
        curve(canvas, chart, run);
    }
    output(canvas, bottom, run);
}

fn progress(run: &RunLog) -> Phrase {
    let first = if run.failures > 0 { run.results.first() } else { None };
    let first = first.map(|result| format!(" The first failure came {}.", ordinal(result.run_order + 1)));
    let failed = (run.failures > 0)
        .then(|| phrase_of![", ", format!("{} failed", thousands(run.failures)).tone(Tone::Bad).bold()]);
    match (&run.closing_line, run.planned) {
        (Some(line), _) => {
            phrase_of![
                line.as_str().tone(if run.failures > 0 { Tone::Bad } else { Tone::Plain }).bold(),
                first
            ]
        }
        _ if run.has_ended => {
            "The run ended with an error, which its output below gives.".tone(Tone::Bad).bold()
        }
        _ if run.is_stopping => "Stopping. What has run is kept, and the rest stays selected.".into(),
        (None, None) => "Collecting the tests…".into(),
        (None, Some(planned)) => {
            phrase_of![
                "Running: ",
                thousands(run.results.len()).bold(),
                format!(" of {}", counted(planned, "test")),
                failed,
                ".",
                first
            ]
        }
    }
}

fn results(canvas: &mut Canvas<'_>, area: Rect, run: &RunLog) {
    let inside = canvas.pane(
        area,
        Some(Pane::Results),
        if run.failures > 0 { "Results, failures first" } else { "Results" },
    );
    if run.results.is_empty() {
        return canvas.placeholder(inside, if run.has_ended { "No test ran." } else { "None yet." });
    }
    let place = Column::number("").at_least(thousands(run.planned.unwrap_or(0)).len());
    let columns = vec![
        place,
        Column::text("").at_least(7),
        Column::name(""),
        Column::number("").at_least(7).optional(),
    ];
    canvas.table(inside, Pane::Results, run.results.len(), columns, |index| {
        let result = &run.results[index];
        let tone = match result.outcome {
            Outcome::Passed => Tone::Good,
            outcome if outcome.is_failure() => Tone::Bad,
            _ => Tone::Dim,
        };
        let name = crate::model::names::without_file(&result.id);
        vec![
            thousands(result.run_order + 1).dim(),
            result.outcome.key().tone(tone),
            name.into(),
            duration(result.time).dim(),
        ]
    });
}

fn curve(canvas: &mut Canvas<'_>, area: Rect, run: &RunLog) {
    let [ranked, usual] = run.curves();
    // With each failure as a fault, APFD is the mean height less half a test.
    let apfd = |shares: &[f32]| {
        four_decimals((shares.iter().map(|&share| f64::from(share)).sum::<f64>() - 0.5) / shares.len() as f64)
    };
    let inside = canvas.panel(area, phrase_of!["Failures · APFD ", apfd(&ranked)]);
    canvas.footnote(area, [format!("{} in the usual order", apfd(&usual)).dim()]);
    let points = run.planned.unwrap_or(0).max(ranked.len());
    let series = [(Mark::Area, Tone::Bad, ranked), (Mark::Line, Tone::Dim, usual)];
    let plot = Plot {
        series: series.into_iter().map(|(mark, tone, values)| Series { mark, tone, values }).collect(),
        points,
        y_labels: [thousands(run.failures), "0".into()],
        x_labels: [
            "1".into(),
            phrase_of!["█ as run".tone(Tone::Bad), "  ─ unordered".dim()],
            counted(points, "test").into(),
        ],
    };
    canvas.plot(inside, &plot);
}

/// Draws the chosen test's output if it has failed, and else the runner's.
fn output(canvas: &mut Canvas<'_>, area: Rect, run: &RunLog) {
    let chosen =
        run.results.get(canvas.app.cursor(Pane::Results).index).filter(|result| !result.output.is_empty());
    let title = Phrase::from(chosen.map_or("The runner's output", |result| &result.id));
    let inside =
        canvas.pane(area, Some(Pane::Output), title.shortened(usize::from(area.width).saturating_sub(6)));
    let width = usize::from(inside.width).saturating_sub(2).max(1);
    let texts: Vec<&str> = chosen.map_or_else(
        || run.lines.iter().map(String::as_str).collect(),
        |result| result.output.lines().collect(),
    );
    let lines = texts.iter().flat_map(|text| {
        let tone = match text {
            _ if text.starts_with("E ") || text.starts_with("error:") || text.starts_with("! ") => Tone::Bad,
            _ if text.starts_with("> ") => Tone::Changed,
            _ if text.starts_with("--- ") || text.starts_with("_ _ ") || text.starts_with("==") => Tone::Dim,
            _ => Tone::Plain,
        };
        let line = text.replace('\t', "    ").tone(tone);
        let length = if tone == Tone::Dim { 1 } else { line.width().max(1) };
        (0..length).step_by(width).map(move |start| line.slice(start..start + width))
    });
    let lines: Vec<_> = lines.collect();
    if canvas.app.active_pane() == Pane::Output {
        canvas.list(inside, Pane::Output, lines.len(), |shown, _| lines[shown].to_vec());
    } else {
        // Until it has the focus, it shows what matters most: the error, or the end.
        let error = lines.iter().rposition(|line| line.plain().starts_with("E "));
        let end = match error {
            Some(line) if chosen.is_some() => (line + 3).min(lines.len()),
            _ => lines.len(),
        };
        canvas.lines(
            super::canvas::indented(inside, 1),
            lines[end.saturating_sub(inside.height.into())..].iter().cloned(),
        );
        canvas.footnote(area, [(lines.len() > inside.height.into()).then_some("tab to scroll").dim()]);
    }
}
