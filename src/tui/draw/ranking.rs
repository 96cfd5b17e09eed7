//! The Ranking view: its layout, the timeline, the formula and the curve.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value. The *tail* is
//! the last tests of a ranking, which add no coverage to the earlier ones.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::{Canvas, below, row};
use super::{steps, timeline};
use crate::analysis::rank::Waiting;
use crate::page::{Styled, Tone, phrase_of};
use crate::report::explain::four_decimals;
use crate::tui::state::Pane;
use crate::util::text::thousands;

/// From this width, the chains stand beside the tests.
const WIDE: u16 = 130;
/// Below this height, only one list is shown.
const TALL_ENOUGH: u16 = 14;
const FORMULA_ROWS: u16 = 5;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let (player, ranking) = (&app.player, &app.answer.ranking);
    let key = |name: &str| name.tone(Tone::Accent).bold();
    let invitation = (player.done == 0 && !ranking.steps.is_empty())
        .then(|| phrase_of![" Press ", key("→"), " to step, or ", key("p"), " to play."]);
    let area =
        canvas.lead(area, phrase_of![explainer.step_sentence(player.done, player.affected), invitation]);
    let Some(chosen) =
        player.row(ranking, app.cursor(Pane::Steps).index.min(ranking.steps.len().saturating_sub(1)))
    else {
        let inside = canvas.pane(area, Some(Pane::Steps), "Ranking");
        return canvas.placeholder(inside, "Mark a method that some test runs, press S to select more widely, or press c to rank the whole suite.");
    };
    let tail = ranking.tail_start().filter(|&start| start > 0);
    timeline::draw(
        canvas,
        row(area, 0),
        tail,
        tail.map(|start| format!(" tail from {}", thousands(start + 1))),
    );
    let area = below(area, 1);
    if area.height < TALL_ENOUGH {
        return if app.focus == Pane::Chains {
            steps::chains(canvas, area, chosen)
        } else {
            steps::tests(canvas, area)
        };
    }
    let list_rows = (ranking.steps.len() + 3).min(usize::from(area.height) / 2).max(7) as u16;
    let (list, formula_area, chains, curve_area);
    if area.width >= WIDE {
        let [left, right] = Layout::horizontal([Fill(1), Length(area.width * 3 / 10)]).areas(area);
        [list, curve_area] = Layout::vertical([Length(list_rows), Fill(1)]).areas(left);
        [formula_area, chains] = Layout::vertical([Length(FORMULA_ROWS), Fill(1)]).areas(right);
    } else {
        let (bottom, left);
        [list, bottom] = Layout::vertical([Length(list_rows.min(area.height - 8)), Fill(1)]).areas(area);
        [left, curve_area] =
            Layout::horizontal([Length((area.width * 9 / 20).max(33)), Fill(1)]).areas(bottom);
        let is_cramped = app.focus == Pane::Chains && left.height < 2 * FORMULA_ROWS;
        [formula_area, chains] =
            Layout::vertical([Length(if is_cramped { 0 } else { FORMULA_ROWS }), Fill(1)]).areas(left);
    }
    steps::tests(canvas, list);
    steps::chains(canvas, chains, chosen);
    formula(canvas, formula_area, chosen);
    curve(canvas, curve_area);
}

fn formula(canvas: &mut Canvas<'_>, area: Rect, chosen: Waiting) {
    let explainer = canvas.app.explainer();
    let inside = canvas
        .panel(area, explainer.test(chosen.after.test).shortened(usize::from(area.width).saturating_sub(4)));
    let terms = explainer.formula(chosen.before, chosen.after);
    let lines = terms.into_iter().map(|(name, value)| {
        let line = phrase_of![name.padded(8), " ", value];
        if line.width() > inside.width.into() {
            line.restyled(|piece| {
                piece.text = piece.text.replace(" + ", "+").replace(" =", "=").replace("= ", "=")
            })
        } else {
            line
        }
    });
    canvas.lines(Rect { width: inside.width + u16::from(!inside.is_empty()), ..inside }, lines);
}

fn curve(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer, done) = (canvas.app, canvas.app.explainer(), canvas.app.player.done);
    let Some(curve) = explainer.curve() else {
        let inside = canvas.pane(area, None, "No APFD");
        return canvas.placeholder(inside, explainer.why_no_apfd());
    };
    let counts_faults = app.answer.fault_curve.is_some();
    let found = format!("{} of {}", thousands(curve.found[done]), thousands(curve.targets));
    let live = four_decimals(curve.live_apfd(done)).bold();
    let titles = if counts_faults {
        [
            phrase_of!["Live APFD ", live.clone(), format!(" · {found} faults found")],
            phrase_of!["Live APFD ", live],
        ]
    } else {
        [
            phrase_of![format!("{found} {} covered · area ", explainer.units()), live],
            format!("{found} {} covered", explainer.units()).into(),
        ]
    };
    let title = titles.iter().find(|title| title.width() + 4 <= area.width.into()).unwrap_or(&titles[1]);
    let mut inside = canvas.pane(area, None, title.clone());
    if counts_faults {
        let counts = explainer.fault_counts();
        let unordered = format!("unordered {} · {counts}", four_decimals(curve.live_apfd(0)));
        let terse = counts.replace(" · ", " ").replace("undetected", "missed");
        canvas.footnote(area, [unordered.dim(), counts.dim(), terse.dim()]);
    } else {
        let note = phrase_of!["No APFD. ", explainer.why_no_apfd()].dim();
        let rows = note
            .wrapped(usize::from(inside.width).saturating_sub(2))
            .len()
            .min(usize::from(inside.height) / 2);
        canvas.placeholder(Rect { height: rows as u16, ..inside }, note);
        inside = below(inside, rows);
    }
    canvas.plot(inside, &explainer.curve_plot(curve, done));
}
