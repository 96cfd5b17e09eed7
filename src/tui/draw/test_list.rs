//! The list of all tests: the ranked ones, and then the skipped.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::page::{Column, Phrase, Styled, Tone, phrase_of};
use crate::tui::state::{App, Pane};
use crate::util::ids::TestId;
use crate::util::text::{duration, thousands};

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let (selected, all) = (app.answer.selected().len(), app.test_rows.len());
    let title = format!("Tests · {} to run, {} skipped", thousands(selected), thousands(all - selected));
    let inside = canvas.pane(area, Some(Pane::Tests), title);
    if all == 0 {
        return canvas.placeholder(inside, "The dataset has no test.");
    }
    let saved = if selected < all { app.answer.totals.skipped_time } else { None };
    canvas.footnote(area, [saved.map(|time| format!("skipping saves {}", duration(time))).dim()]);
    let place =
        Column::number("#").at_least(if selected < all { 4 } else { 0 }.max(thousands(selected).len()));
    let columns = [
        Some(place),
        app.answer_without_what_ifs.is_some().then(|| Column::number("was").at_least(5)),
        Some(Column::name("test")),
        Some(Column::number("time")),
        explainer.has_change().then(|| Column::name("because it").optional()),
    ];
    canvas.table(inside, Pane::Tests, all, columns.into_iter().flatten().collect(), |index| {
        let test = app.test_rows[index];
        let shows_why = explainer.has_change() && inside.width > 50;
        let failed = app.suite.tests[test]
            .outcome
            .filter(|outcome| outcome.is_failure())
            .map(|_| "failed ".tone(Tone::Bad));
        let cells = [
            phrase_of![failed, explainer.test(test)],
            explainer.time(test),
            shows_why.then(|| explainer.verdict(test)).into(),
        ];
        let place = if index < selected { thousands(index + 1).tone(Tone::Good) } else { "skip".dim() };
        let cells = cells.map(|cell| if index < selected { cell } else { cell.dim() });
        [place].into_iter().chain(former_place(app, test)).chain(cells).collect()
    });
}

/// Where the test stands without the what-ifs, if there are any. Empty if that is where it stands now.
pub(super) fn former_place(app: &App, test: TestId) -> Option<Phrase> {
    let (then, now) =
        (app.answer_without_what_ifs.as_ref()?.ranking.place(test), app.answer.ranking.place(test));
    let place = then.map_or("skip".into(), |place| thousands(place + 1));
    Some(match now.unwrap_or(usize::MAX).cmp(&then.unwrap_or(usize::MAX)) {
        std::cmp::Ordering::Less => phrase_of!["▲ ".tone(Tone::Good), place],
        std::cmp::Ordering::Greater => phrase_of!["▼ ".tone(Tone::Bad), place],
        std::cmp::Ordering::Equal => Phrase::default(),
    })
}
