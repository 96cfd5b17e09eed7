//! Draws the whole DAG if it fits, and else the part around the cursor.

use ratatui::layout::Rect;

use crate::grammar::{Grammar, Symbol};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::Explainer;
use crate::tui::dag::{DagCursor, NeighbourRow, Picture, Scene};
use crate::tui::widgets::dag_picture::{Highlight, paint, room};
use crate::tui::widgets::{Canvas, List};
use crate::util::ids::RuleId;
use crate::util::text::{counted, thousands};

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List, cursor: &DagCursor) {
    let (explainer, grammar) = (canvas.explainer(), &canvas.model.suite.grammar);
    if grammar.symbol_count() == 0 {
        let inside = canvas.pane(area, list, "Whole-path DAG");
        return canvas.placeholder(
            inside,
            "There is nothing to draw without traces. Press 3 for the ranking, which needs none.",
        );
    }
    let is_marked = &|symbol| explainer.holds_change(symbol);
    let names =
        Scene { grammar, label: &|symbol, width| explainer.symbol(symbol).shortened(width), is_marked };
    let whole = Picture::whole(names, room(area));
    canvas.map.shows_whole_dag = whole.is_some();
    let title = match &whole {
        Some(picture) => format!("Whole-path DAG · all {}", counted(picture.nodes.len(), "node")).into(),
        None => title(explainer, cursor, usize::from(area.width) / 3),
    };
    let inside = canvas.pane(area, list, title);
    // Only the nodes next to the centre have room to say what they stand for.
    let is_near = |symbol| {
        symbol == cursor.centre
            || is_edge(grammar, symbol, cursor.centre)
            || is_edge(grammar, cursor.centre, symbol)
    };
    let meanings =
        Scene { label: &|symbol, width| label(explainer, symbol, width, is_near(symbol)), ..names };
    let around =
        || [meanings, names].into_iter().find_map(|scene| Picture::around(scene, cursor, room(area)));
    let is_active = canvas.active == list.pane;
    match whole.or_else(around) {
        Some(picture) => paint(
            canvas,
            area,
            &picture,
            &Highlight { node: Some(cursor.focus()), path: Vec::new(), is_cursor: true, is_active },
        ),
        None => canvas.placeholder(
            inside,
            phrase_of![explainer.node_sentence(cursor.focus()), " Press z for the drawing."],
        ),
    }
    let mark = explainer.has_change().then(|| phrase_of!["●".tone(Tone::Changed), " holds a change".dim()]);
    let more = (!canvas.map.shows_whole_dag).then_some("+n not drawn").dim();
    let notes = [mark.into(), more, "r is a return, x an exit".dim()];
    canvas.footnote(
        area,
        [&notes[..], &notes[..2], &notes[..1]].map(|notes| Phrase::join(notes.to_vec(), " · ".dim())),
    );
}

fn is_edge(grammar: &Grammar, parent: Symbol, child: Symbol) -> bool {
    matches!(parent, Symbol::Rule(rule) if grammar.times_in(child, rule) > 0)
}

/// `R12 ×48 tax_on → rate_for`
fn label(explainer: Explainer<'_>, symbol: Symbol, width: usize, is_near: bool) -> Phrase {
    match symbol {
        Symbol::Rule(RuleId::START) => phrase_of![explainer.symbol(symbol), " all traces".dim()],
        Symbol::Rule(rule) if !is_near => {
            phrase_of![explainer.symbol(symbol), " ", explainer.rule_uses(rule)]
        }
        Symbol::Rule(rule) => Phrase::join(
            [explainer.symbol(symbol), explainer.rule_uses(rule), explainer.rule_meaning(rule, width)],
            " ",
        ),
        _ => explainer.symbol(symbol).shortened(width),
    }
    .cut(width)
}

fn title(explainer: Explainer<'_>, cursor: &DagCursor, name_width: usize) -> Phrase {
    let place = |noun, index: usize, len| format!("{noun} {} of {}", thousands(index + 1), thousands(len));
    let place = match cursor.neighbour_row {
        NeighbourRow::Parents => place("parent", cursor.parent, cursor.parents.len()),
        NeighbourRow::Children => place("child", cursor.child, cursor.children.len()),
        NeighbourRow::Centre if cursor.parents.is_empty() => {
            format!("made of {}", counted(cursor.children.len(), "symbol"))
        }
        NeighbourRow::Centre => format!("in {}", counted(cursor.parents.len(), "rule")),
    };
    phrase_of!["DAG around ", explainer.symbol(cursor.centre).shortened(name_width), " · ", place]
}
