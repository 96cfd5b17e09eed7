//! How soon the failures came, beside how soon they would have in the recording's order.

use ratatui::layout::Rect;

use super::log::RunLog;
use crate::page::{Axis, Mark, Plot, Series, Styled, Tone, phrase_of};
use crate::report::explain::four_decimals;
use crate::tui::widgets::{Canvas, List};
use crate::util::text::agree;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List, log: &RunLog) {
    let ([ranked, usual], tests) = (log.curves(), log.results.len());
    // With each failure as a fault, APFD is the mean height less half a test.
    let apfd = |shares: &[f32]| {
        four_decimals((shares.iter().copied().map(f64::from).sum::<f64>() - 0.5) / tests.max(1) as f64)
    };
    let inside = canvas.pane(area, list, phrase_of!["Failures · APFD ", apfd(&ranked)]);
    let unordered = phrase_of!["─ unordered ", apfd(&usual)];
    let legend = phrase_of!["█ as run ".tone(Tone::Bad), unordered.clone()];
    canvas.footnote(area, [legend.clone(), unordered]);
    let series = [(Mark::Area(tests), Tone::Bad, ranked), (Mark::Line, Tone::Plain, usual)];
    let plot = Plot {
        series: series.into_iter().map(|(mark, tone, values)| Series { mark, tone, values }).collect(),
        last_point: tests,
        x: Axis::counting(tests, agree(tests, "test", "tests")),
        y: Axis::counting(log.failures, ""),
        legend,
    };
    canvas.plot(inside, &plot);
}
