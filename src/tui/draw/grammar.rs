//! The Grammar view: the DAG as nodes and edges, and the rule under the cursor.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::canvas::{Canvas, below, indented};
use super::dag_picture::{Highlight, paint, room};
use crate::grammar::Symbol;
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::Explainer;
use crate::tui::dag::{Picture, Scene};
use crate::tui::state::{App, DagCursor, NeighbourRow, Pane};
use crate::util::ids::{Id, RuleId};
use crate::util::text::{counted, thousands};

/// The list of rules beside a whole DAG.
const RULES_WIDTH: u16 = 34;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (explainer, cursor) = (canvas.app.explainer(), &canvas.app.dag);
    let area = canvas.lead(area, explainer.grammar_sentence());
    if explainer.suite.grammar.symbol_count() == 0 {
        let inside = canvas.pane(area, Some(Pane::Graph), "Whole-path DAG");
        return canvas.placeholder(
            inside,
            "There is nothing to draw without traces. Press 3 for the ranking, which needs none.",
        );
    }
    let detail_rows = match area.height {
        ..12 => 0,
        12..24 => 5,
        24..36 => 6,
        _ => 9,
    };
    let [graph, detail] = Layout::vertical([Fill(1), Length(detail_rows)]).areas(area);
    node_detail(canvas, detail, explainer, cursor.focus());
    let scene = Scene {
        grammar: &explainer.suite.grammar,
        name: &|symbol| explainer.symbol(symbol),
        is_marked: &|symbol| explainer.holds_change(symbol),
    };
    let [beside, rules] = Layout::horizontal([Fill(1), Length(RULES_WIDTH)]).areas(graph);
    if let Some(picture) = Picture::whole(scene, room(beside)) {
        rule_list(canvas, rules, explainer, cursor.focus());
        whole(canvas, beside, &picture);
    } else if let Some(picture) = Picture::whole(scene, room(graph)) {
        whole(canvas, graph, &picture);
    } else {
        neighbourhood(canvas, graph, scene, cursor);
    }
}

fn lit(app: &App) -> Highlight {
    Highlight { node: Some(app.dag.focus()), path: Vec::new(), is_cursor: true }
}

fn whole(canvas: &mut Canvas<'_>, area: Rect, picture: &Picture) {
    canvas.map.shows_whole_dag = true;
    canvas.pane(
        area,
        Some(Pane::Graph),
        format!("Whole-path DAG · all {}", counted(picture.nodes.len(), "node")),
    );
    paint(canvas, area, picture, &lit(canvas.app));
    legend(canvas, area);
}

fn neighbourhood(canvas: &mut Canvas<'_>, area: Rect, scene: Scene<'_>, cursor: &DagCursor) {
    let explainer = canvas.app.explainer();
    let place = |noun, index: usize, len| format!("{noun} {} of {}", thousands(index + 1), thousands(len));
    let place = match cursor.neighbour_row {
        NeighbourRow::Parents => place("parent", cursor.parent, cursor.parents.len()),
        NeighbourRow::Children => place("child", cursor.child, cursor.children.len()),
        NeighbourRow::Centre => {
            format!("{} above, {} below", thousands(cursor.parents.len()), thousands(cursor.children.len()))
        }
    };
    let centre = explainer.symbol(cursor.centre).shortened(usize::from(area.width) / 3);
    let inside = canvas.pane(area, Some(Pane::Graph), phrase_of!["DAG around ", centre, " · ", place]);
    match Picture::around(scene, cursor, room(area)) {
        Some(picture) => paint(canvas, area, &picture, &lit(canvas.app)),
        None => canvas.placeholder(
            inside,
            phrase_of![explainer.node_sentence(cursor.focus()), " A larger window shows the drawing."],
        ),
    }
    legend(canvas, area);
}

fn legend(canvas: &mut Canvas<'_>, area: Rect) {
    let mark = canvas
        .app
        .explainer()
        .has_change()
        .then(|| phrase_of!["●".tone(Tone::Changed), " holds a change · ".dim()]);
    let terminals = "r return · x exit".dim();
    let more = (!canvas.map.shows_whole_dag).then_some("+n not drawn · ").dim();
    canvas.footnote(
        area,
        [phrase_of![mark.clone(), more, terminals.clone()], phrase_of![mark, terminals.clone()], terminals],
    );
}

fn node_detail(canvas: &mut Canvas<'_>, area: Rect, explainer: Explainer<'_>, symbol: Symbol) {
    let grammar = &explainer.suite.grammar;
    let inside = canvas.panel(area, explainer.node_sentence(symbol));
    let (width, rows) = (usize::from(inside.width).saturating_sub(9), usize::from(inside.height));
    // A node may have many thousands of uses, and a few lines' worth are enough to read.
    let users: Vec<_> = grammar.parents(symbol).map(|(rule, _)| rule).take(width * rows).collect();
    let mut terms = Vec::new();
    match symbol {
        Symbol::Rule(rule) => {
            terms.push(("body", explainer.symbols(grammar.body(rule), width * rows)));
            if !users.is_empty() {
                terms.push(("used by", explainer.symbols(users.iter().copied(), width)));
            }
            terms.push(("expands", explainer.expansion(rule, width * rows)));
        }
        _ => terms.push(("used by", explainer.symbols(users.iter().copied(), width * rows))),
    }
    let mut area = inside;
    for (index, (term, text)) in terms.iter().enumerate() {
        let share = usize::from(area.height) / (terms.len() - index);
        let height = text.wrapped(width).len().min(share.max(1));
        canvas.text(area, term.dim());
        canvas.prose(
            indented(Rect { height: area.height.min(height as u16), ..area }, 9),
            text.clone().restyled(|piece| piece.link = None),
        );
        area = below(area, height);
    }
}

/// The grammar as the papers print it.
fn rule_list(canvas: &mut Canvas<'_>, area: Rect, explainer: Explainer<'_>, focus: Symbol) {
    let (inside, grammar) = (canvas.panel(area, "Rules"), &explainer.suite.grammar);
    let width = usize::from(inside.width).saturating_sub(6);
    let lines = RuleId::all(grammar.rule_count()).flat_map(|rule| {
        let light = |symbol| {
            if symbol == focus { explainer.symbol(symbol).inverse() } else { explainer.symbol(symbol) }
        };
        let body = Phrase::join(grammar.body(rule).map(light), " ").wrapped(width);
        let head = phrase_of![light(Symbol::Rule(rule)).right_aligned(3), " → ".dim()];
        body.into_iter().enumerate().map(move |(index, line)| {
            phrase_of![Phrase::from((index == 0).then(|| head.clone())).padded(6), line]
        })
    });
    canvas.lines(inside, lines);
}
