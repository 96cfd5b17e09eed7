//! The Grammar view: the DAG as nodes and edges, and the rule under the cursor.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::canvas::{Canvas, below, indented, row};
use crate::explain::Teller;
use crate::grammar::Symbol;
use crate::ids::{Id, RuleId};
use crate::page::{Phrase, Styled, Subject, Tone, say};
use crate::text::{counted, thousands};
use crate::tui::dag::{self, Node, Picture, Room};
use crate::tui::state::{DagCursor, Pane, Target, Tier};

/// The list of rules beside a whole DAG.
const RULES_WIDTH: u16 = 34;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (teller, cursor) = (canvas.app.teller(), &canvas.app.dag);
    let area = canvas.lead(area, teller.grammar_sentence());
    if teller.suite.grammar.symbol_count() == 0 {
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
    node_detail(canvas, detail, teller, cursor.focus());
    let [beside, rules] = Layout::horizontal([Fill(1), Length(RULES_WIDTH)]).areas(graph);
    if let Some(picture) = Picture::whole(teller, room(beside)) {
        rule_list(canvas, rules, teller, cursor.focus());
        whole(canvas, beside, &picture);
    } else if let Some(picture) = Picture::whole(teller, room(graph)) {
        whole(canvas, graph, &picture);
    } else {
        neighbourhood(canvas, graph, cursor);
    }
}

pub(super) fn room(pane: Rect) -> Room {
    let inside = pane.inner(Margin::new(2, 1));
    Room { width: inside.width.into(), height: inside.height.into() }
}

fn whole(canvas: &mut Canvas<'_>, area: Rect, picture: &Picture) {
    canvas.map.shows_whole_dag = true;
    canvas.pane(
        area,
        Some(Pane::Graph),
        format!("Whole-path DAG · all {}", counted(picture.nodes.len(), "node")),
    );
    paint(canvas, area, picture, Some(canvas.app.dag.focus()));
    legend(canvas, area);
}

fn neighbourhood(canvas: &mut Canvas<'_>, area: Rect, cursor: &DagCursor) {
    let teller = canvas.app.teller();
    let place = |noun, index: usize, len| format!("{noun} {} of {}", thousands(index + 1), thousands(len));
    let place = match cursor.tier {
        Tier::Parents => place("parent", cursor.parent, cursor.parents.len()),
        Tier::Children => place("child", cursor.child, cursor.children.len()),
        Tier::Centre => {
            format!("{} above, {} below", thousands(cursor.parents.len()), thousands(cursor.children.len()))
        }
    };
    let centre = teller.symbol(cursor.centre).shortened(usize::from(area.width) / 3);
    let inside = canvas.pane(area, Some(Pane::Graph), say!["DAG around ", centre, " · ", place]);
    match Picture::around(teller, cursor, room(area)) {
        Some(picture) => paint(canvas, area, &picture, Some(cursor.focus())),
        None => canvas.placeholder(
            inside,
            say![teller.node_sentence(cursor.focus()), " A larger window shows the drawing."],
        ),
    }
    legend(canvas, area);
}

fn legend(canvas: &mut Canvas<'_>, area: Rect) {
    let mark =
        canvas.app.teller().has_change().then(|| say!["●".tone(Tone::Changed), " holds a change · ".dim()]);
    let terminals = "r return · x exit".dim();
    let more = (!canvas.map.shows_whole_dag).then_some("+n not drawn · ").dim();
    canvas.footnote(
        area,
        [say![mark.clone(), more, terminals.clone()], say![mark, terminals.clone()], terminals],
    );
}

/// Draws a picture in the middle of a pane, with the edges of `focus` lit.
pub(super) fn paint(canvas: &mut Canvas<'_>, pane: Rect, picture: &Picture, focus: Option<Symbol>) {
    let (inside, layout) = (pane.inner(Margin::new(2, 1)), &picture.layout);
    let area = below(inside, (usize::from(inside.height) - layout.height) / 2);
    let is_active = canvas.app.active_pane() == Pane::Graph;
    let lit = picture.nodes.iter().position(|(node, _)| Some(*node) == focus.map(Node::Symbol));
    for (index, ((node, label), frame)) in picture.nodes.iter().zip(&layout.frames).enumerate() {
        let outer = Rect::new(
            area.x + frame.x as u16,
            area.y + frame.y as u16,
            frame.width as u16,
            layout.node_height as u16,
        );
        let (target, tone) = match *node {
            Node::Symbol(symbol) if Some(index) == lit => (Target::Node(symbol), Tone::Accent),
            Node::Symbol(symbol) if label.plain().starts_with('●') => (Target::Node(symbol), Tone::Changed),
            Node::Symbol(symbol) => (Target::Node(symbol), Tone::Dim),
            Node::More { tier, nearest, .. } => (Target::More(tier, nearest), Tone::Dim),
        };
        canvas.target(outer, target);
        let inner = frame.width - 2;
        let text = label.clone().right_aligned((inner + label.width()) / 2).padded(inner);
        let (text, brackets) = match Some(index) == lit {
            true if is_active => (text.tone(Tone::Accent).bold().inverse(), ["▶", "◀"]),
            true => (text.bold(), ["›", "‹"]),
            false => (text, if layout.node_height == 1 { ["[", "]"] } else { ["│", "│"] }),
        };
        if layout.node_height > 1 {
            canvas.outline(outer, tone);
        }
        canvas.text(
            row(outer, layout.node_height / 2),
            say![brackets[0].tone(tone), text, brackets[1].tone(tone)],
        );
    }
    for ((x, y), glyph, is_lit) in dag::cells(layout, lit) {
        let glyph =
            if is_lit { glyph.to_string().tone(Tone::Accent).bold() } else { glyph.to_string().dim() };
        canvas.text(indented(row(area, y), x), glyph);
    }
    if is_active {
        canvas.map.subject = focus.and_then(Subject::of);
    }
}

fn node_detail(canvas: &mut Canvas<'_>, area: Rect, teller: Teller<'_>, symbol: Symbol) {
    let grammar = &teller.suite.grammar;
    let inside = canvas.panel(area, teller.node_sentence(symbol));
    let (width, rows) = (usize::from(inside.width).saturating_sub(9), usize::from(inside.height));
    // A node may have many thousands of uses, and a few lines' worth are enough to read.
    let mut users: Vec<_> =
        grammar.uses(symbol).map(|(rule, _)| Symbol::Rule(rule)).take(width * rows).collect();
    users.dedup();
    users.reverse();
    let mut terms = Vec::new();
    match symbol {
        Symbol::Rule(rule) => {
            terms.push(("body", teller.symbols(grammar.body(rule), width * rows)));
            terms.extend(
                (!users.is_empty()).then(|| ("used by", teller.symbols(users.iter().copied(), width))),
            );
            terms.push(("expands", teller.expansion(rule, width * rows)));
        }
        _ => terms.push(("used by", teller.symbols(users.iter().copied(), width * rows))),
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
pub(super) fn rule_list(canvas: &mut Canvas<'_>, area: Rect, teller: Teller<'_>, focus: Symbol) {
    let (inside, grammar) = (canvas.panel(area, "Rules"), &teller.suite.grammar);
    let width = usize::from(inside.width).saturating_sub(6);
    let lines = RuleId::all(grammar.rule_count()).flat_map(|rule| {
        let light =
            |symbol| if symbol == focus { teller.symbol(symbol).inverse() } else { teller.symbol(symbol) };
        let body = Phrase::join(grammar.body(rule).map(light), " ").wrapped(width);
        let head = say![light(Symbol::Rule(rule)).right_aligned(3), " → ".dim()];
        body.into_iter()
            .enumerate()
            .map(move |(index, line)| say![Phrase::from((index == 0).then(|| head.clone())).padded(6), line])
    });
    canvas.lines(inside, lines);
}
