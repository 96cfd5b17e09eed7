//! A test's trace as a call tree, with the change marked.

use ratatui::layout::Rect;

use super::call_tree::CallTree;
use crate::analysis::impact::Reach;
use crate::grammar::{Call, Event};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::{Explainer, reach_tone, reach_words};
use crate::tui::widgets::{Canvas, Pane, Shown, Target};
use crate::util::text::counted;

pub(super) fn draw(canvas: &mut Canvas<'_>, [area, inside]: [Rect; 2], pane: Pane, tree: Option<&CallTree>) {
    let (explainer, grammar) = (canvas.explainer(), &canvas.model.suite.grammar);
    let Some(tree) = tree else { return canvas.placeholder(inside, "There is no test to show.") };
    let span = grammar.span(tree.test);
    if grammar.compression().is_none() {
        return canvas.placeholder(inside, "No test has a trace. Record the tests, or import traces.");
    }
    if tree.cursor.is_none() {
        let why = if span.is_empty() { "This test has no trace." } else { "This test calls no method." };
        return canvas.placeholder(inside, phrase_of![why, " Choose another."]);
    }
    let events = Phrase::from(counted(span.end - span.start, "event"));
    canvas.footnote(area, [phrase_of![explainer.test(tree.test), " · ", events.clone()].dim(), events.dim()]);
    let (calls, cursor) = tree.window(grammar, inside.height.into());
    if calls.is_empty() {
        return;
    }
    let shown = Shown { len: calls.len(), height: inside.height.into(), index: cursor, ..Shown::default() };
    canvas.map.lists.push((pane, shown));
    let width = usize::from(inside.width).saturating_sub(2);
    let depths: Vec<_> = calls.iter().map(|call| grammar.stack_at(call.offset).len()).collect();
    // Deep calls keep their names: the indent narrows, and then the outer levels scroll off.
    let (room, deepest) = (width / 4, depths.iter().copied().max().unwrap_or(0));
    let guide = if deepest * 2 <= room { "│ " } else { "│" };
    let hidden = deepest.saturating_sub(room);
    for (index, (area, (&call, depth))) in inside.rows().zip(calls.iter().zip(depths)).enumerate() {
        let indent =
            phrase_of![(hidden > 0).then_some("…"), guide.repeat(depth.saturating_sub(hidden))].dim();
        let line = call_row(explainer, tree, call, width.saturating_sub(indent.width()));
        canvas.target(area, Target::Call(call, index));
        canvas.list_row(area, pane, phrase_of![indent, line], index == cursor);
    }
}

fn call_row(explainer: Explainer<'_>, tree: &CallTree, call: Call, width: usize) -> Phrase {
    let (grammar, impact) = (&explainer.suite.grammar, &explainer.answer.impact);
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
    let (name, tone) = (explainer.method(call.method), reach.map_or(Tone::Dim, reach_tone));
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
