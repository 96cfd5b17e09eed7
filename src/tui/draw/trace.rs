//! The chosen test's trace as a call tree, with the change marked.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::analysis::impact::Reach;
use crate::grammar::{Call, Event};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::{reach_tone, reach_words};
use crate::tui::state::{App, CallTree, Pane, ShownList, Target};
use crate::util::text::counted;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, grammar) = (canvas.app, &canvas.app.suite.grammar);
    let name = app.tree.as_ref().map(|tree| {
        phrase_of![
            " of ",
            app.explainer().test(tree.test).shortened(usize::from(area.width).saturating_sub(13))
        ]
    });
    let inside = canvas.pane(area, Some(Pane::Trace), phrase_of!["Trace", name]);
    let Some(tree) = &app.tree else { return canvas.placeholder(inside, "There is no test to show.") };
    let span = grammar.span(tree.test);
    if grammar.compression().is_none() {
        return canvas.placeholder(inside, "No test has a trace. Record the tests, or import traces.");
    }
    if tree.cursor.is_none() {
        let why = if span.is_empty() { "This test has no trace." } else { "This test calls no method." };
        return canvas.placeholder(inside, phrase_of![why, " Choose another under Tests."]);
    }
    canvas.footnote(area, [counted(span.end - span.start, "event").dim()]);
    let (calls, cursor) = tree.window(grammar, inside.height.into());
    if calls.is_empty() {
        return;
    }
    canvas.map.call_row = Some(cursor);
    canvas
        .map
        .lists
        .insert(Pane::Trace, ShownList { len: calls.len(), top: 0, height: inside.height.into() });
    let width = usize::from(inside.width).saturating_sub(2);
    let depths: Vec<_> = calls.iter().map(|call| grammar.stack_at(call.offset).len()).collect();
    // Deep calls keep their names: the indent narrows, and then the outer levels scroll off.
    let (room, deepest) = (width / 4, depths.iter().copied().max().unwrap_or(0));
    let guide = if deepest * 2 <= room { "│ " } else { "│" };
    let hidden = deepest.saturating_sub(room);
    for (index, (area, (&call, depth))) in inside.rows().zip(calls.iter().zip(depths)).enumerate() {
        let indent =
            phrase_of![(hidden > 0).then_some("…"), guide.repeat(depth.saturating_sub(hidden))].dim();
        let line = call_row(app, tree, call, width.saturating_sub(indent.width()));
        canvas.target(area, Target::Call(call, index));
        canvas.list_row(area, Pane::Trace, phrase_of![indent, line], index == cursor);
    }
}

fn call_row(app: &App, tree: &CallTree, call: Call, width: usize) -> Phrase {
    let (grammar, impact) = (&app.suite.grammar, &app.answer.impact);
    let (end, ended_by) = grammar.end_of_call(call.offset);
    let fold = match end - call.offset {
        1 => "  ",
        _ if tree.is_unfolded(call) => "▾ ",
        _ => "▸ ",
    };
    let first_change =
        impact.marks.next_call(grammar, grammar.run_start(call.offset)).filter(|change| change.offset < end);
    let reach = first_change.map(|change| {
        if impact.is_changed(call.method) {
            Reach::Changed
        } else if change.offset < call.offset {
            Reach::CalledAfter
        } else {
            Reach::ReturnedInto
        }
    });
    let (name, tone) = (app.explainer().method(call.method), reach.map_or(Tone::Dim, reach_tone));
    let name = match reach {
        Some(Reach::Changed) => phrase_of!["● ", name].tone(tone).bold(),
        _ => name,
    };
    let words =
        reach.map(reach_words).or((ended_by == Event::Exit).then_some("never returns")).unwrap_or_default();
    let is_roomy = name.width() + words.len() + 3 <= width;
    let note = if is_roomy { words } else { words.trim_start_matches("called ").trim_end_matches(" into") };
    let room = width.saturating_sub(2 + if note.is_empty() { 0 } else { note.len() + 1 });
    phrase_of![fold.dim(), name.shortened(room).padded(room), " ", note.tone(tone)]
}
