//! The Compare view: every strategy's figures and curve, and APFD against φ1.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::canvas::Canvas;
use crate::analysis::compare::{Comparison, SHUFFLES};
use crate::analysis::rank::Strategy;
use crate::page::{Phrase, Styled, phrase_of};
use crate::report::explain::strategy_key;
use crate::tui::state::{Pane, ShownList};
use crate::util::choice::Choice;

/// From this width, the chart of φ1 stands beside the table.
const WIDE: u16 = 120;
/// A chart with less room is left out.
const LEAST_CHART: u16 = 5;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let Some(comparison) = app
        .on_demand
        .comparison
        .as_ref()
        .filter(|comparison| comparison.spread.is_some() && explainer.curve().is_some())
    else {
        let inside = canvas.pane(area, Some(Pane::Strategies), "Strategies");
        let is_empty = explainer.curve().is_none();
        let why = phrase_of!["There is nothing to compare the strategies by. ", explainer.why_no_apfd()];
        return canvas.placeholder(inside, if is_empty { why } else { "Trying every strategy…".into() });
    };
    if app.chart.is_zoomed {
        let count = Strategy::ALL.len();
        canvas.map.lists.insert(Pane::Strategies, ShownList { len: count, top: 0, height: count });
        let key = Strategy::all().map(|strategy| strategy_key(strategy, strategy == app.chosen_strategy()));
        let area = canvas.lead(area, phrase_of![Phrase::join(key, "  "), "  ↑↓ choose".dim()]);
        return charts(canvas, area, Rect::default(), comparison);
    }
    let mut area = canvas.lead(area, explainer.comparison_sentence(comparison));
    let table = explainer.comparison_table(comparison);
    let table_rows = table.rows.len() as u16 + 3;
    let source = explainer.faults_sentence(app.origin.about_faults(&app.suite)).dim();
    let source_rows = source.wrapped(usize::from(area.width).saturating_sub(2)).len() as u16;
    let is_tall = area.height >= table_rows + source_rows + 2 * LEAST_CHART;
    if is_tall {
        let [rest, note] = Layout::vertical([Fill(1), Length(source_rows)]).areas(area);
        canvas.prose(note.inner(Margin::new(1, 0)), source);
        area = rest;
    }
    let [mut figures, mut curves] = Layout::vertical([Length(table_rows), Fill(1)]).areas(area);
    let phi;
    if area.width >= WIDE {
        [figures, phi] = Layout::horizontal([Length(84), Fill(1)]).areas(figures);
    } else {
        [curves, phi] = Layout::horizontal([Fill(1), Length((area.width / 3).max(22))]).areas(curves);
    }
    let inside = canvas.pane(
        figures,
        Some(Pane::Strategies),
        format!("Strategies · random is the mean of {SHUFFLES}"),
    );
    canvas.table(inside, Pane::Strategies, table.rows.len(), table.columns.clone(), |index| {
        table.rows[index].clone()
    });
    let counts = app
        .answer
        .fault_curve
        .is_some()
        .then(|| format!("the dataset's faults: {}", explainer.fault_counts()));
    let counts = counts.unwrap_or_else(|| format!("{} covered, not APFD: no faults", explainer.units()));
    canvas.footnote(figures, [if is_tall { "enter uses a strategy".dim() } else { counts.dim() }]);
    if curves.height >= LEAST_CHART {
        charts(canvas, curves, phi, comparison);
    }
}

fn charts(canvas: &mut Canvas<'_>, curves: Rect, phi: Rect, comparison: &Comparison) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let inside = canvas.pane(curves, None, explainer.curves_title(app.chart.by_time));
    match explainer.curves_plot(comparison, app.chosen_strategy(), app.chart.by_time) {
        Some(plot) => canvas.plot(inside, &plot),
        None => canvas.placeholder(inside, "Not every test has a time. Press t to count tests instead."),
    }
    let title = Phrase::from(explainer.phi_title(comparison));
    let inside =
        canvas.pane(phi, None, if title.width() + 4 <= phi.width.into() { title } else { "By φ1".into() });
    if let Some(plot) = explainer.phi_plot(comparison) {
        canvas.plot(inside, &plot);
    }
}
