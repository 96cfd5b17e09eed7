//! The curve of faults found. Its shaded share is the live APFD.

use ratatui::layout::Rect;

use super::player::Player;
use crate::page::{Phrase, Styled, phrase_of};
use crate::report::explain::four_decimals;
use crate::tui::widgets::{Canvas, List, below};
use crate::util::text::{counted, thousands};

/// From this height, there is room for a note on what the curve counts.
const ROOM_FOR_NOTE: u16 = 10;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List, player: &Player) {
    let explainer = player.explainer(canvas.model);
    let Some(curve) = explainer.curve() else {
        let inside = canvas.pane(area, list, "No APFD");
        return canvas.placeholder(inside, explainer.why_no_apfd());
    };
    let (live, unordered) =
        (four_decimals(curve.live_apfd(player.done)).bold(), four_decimals(curve.live_apfd(0)));
    let (short, rest, note) = if player.answer.fault_curve.is_some() {
        let note = format!("{}. Unordered, APFD is {unordered}.", explainer.fault_counts());
        (
            phrase_of!["Live APFD ", live],
            format!(" · {} found", counted(curve.found[player.done], "fault")),
            note,
        )
    } else {
        let all = explainer.chains(player.answer.ranking.candidates.chains_in_scope);
        let note = format!(
            "These tests cover {} of the {all}. There is no APFD. {}",
            thousands(curve.targets),
            explainer.why_no_apfd()
        );
        (
            phrase_of!["Coverage area ", live],
            format!(" · {} covered", explainer.chains(curve.found[player.done])),
            note,
        )
    };
    let long = phrase_of![short.clone(), rest];
    let mut inside =
        canvas.pane(area, list, if long.width() + 4 <= area.width.into() { long } else { short });
    if inside.height >= ROOM_FOR_NOTE {
        let rows =
            Phrase::from(note.as_str()).wrapped(usize::from(inside.width).saturating_sub(2)).len().min(3);
        canvas.placeholder(Rect { height: rows as u16, ..inside }, note.dim());
        inside = below(inside, rows);
    }
    let plot = explainer.curve_plot(curve, &player.found, player.done);
    canvas.plot(inside, &plot);
    canvas.footnote(area, [plot.legend, format!("─ unordered {unordered}").into()]);
}
