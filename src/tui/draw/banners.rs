//! Notes that show in every view: an unreadable dataset, the what-ifs, and the tour.
//!
//! A *what-if* is a trial change to the question, such as pinning a test or replacing a method's past faults.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::canvas::{Canvas, below};
use crate::page::{Phrase, Styled, Tone, phrase_of, warning_lines};
use crate::report::explain::four_decimals;
use crate::tui::tour::STOPS;

/// Returns the room that is left for the panes.
pub(super) fn draw(canvas: &mut Canvas<'_>, mut area: Rect) -> Rect {
    let (app, width) = (canvas.app, usize::from(area.width).saturating_sub(2));
    let mut lines = Vec::new();
    if let Some(error) = &app.load_error {
        let error = Phrase::join(error.lines().map(str::trim), ". ");
        lines = warning_lines(&phrase_of![error, " The last good data stays on screen."], width);
    }
    if let Some((answer_without_what_ifs, words)) =
        app.answer_without_what_ifs.as_ref().zip(app.explainer().what_if_words())
    {
        let change = |name: &str, then: Option<f64>, now: Option<f64>| {
            let (then, now) = then.zip(now)?;
            let tone = if now > then {
                Tone::Good
            } else if now < then {
                Tone::Bad
            } else {
                Tone::Plain
            };
            Some(phrase_of![
                format!(" · {name} {} → ", four_decimals(then)),
                four_decimals(now).tone(tone).bold()
            ])
        };
        let apfdc = if width > 110 {
            change("APFDc", answer_without_what_ifs.apfdc(), app.answer.apfdc())
        } else {
            None
        };
        let effect = phrase_of![
            change("APFD", answer_without_what_ifs.apfd(), app.answer.apfd()),
            apfdc,
            " · u undo".dim()
        ];
        let label = phrase_of![" What if ".tone(Tone::Warning).bold().inverse(), " "];
        lines.push(phrase_of![
            label.clone(),
            words.shortened(width.saturating_sub(label.width() + effect.width())),
            effect
        ]);
    }
    lines.truncate(usize::from(area.height) / 3);
    let rest = below(area, lines.len());
    canvas.lines(area.inner(Margin::new(1, 0)), lines);
    area = rest;
    if let Some(stop) = app.tour {
        let label = format!(" Tour {}/{} ", stop + 1, STOPS.len()).tone(Tone::Warning).bold().inverse();
        let lines = phrase_of![label, " ", STOPS[stop].words()].wrapped(width);
        let rows = (if width < 120 { 3 } else { 2 }).max(lines.len() as u16).min(area.height / 2);
        let [rest, note] = Layout::vertical([Fill(1), Length(rows)]).areas(area);
        canvas.lines(note.inner(Margin::new(1, 0)), lines);
        area = rest;
    }
    area
}
