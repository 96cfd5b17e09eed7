//! A laid-out DAG, put on the screen.

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, below, indented, row};
use super::screen_map::Target;
use crate::grammar::Symbol;
use crate::page::{CardSubject, Styled, Tone, phrase_of};
use crate::tui::dag::{self, Node, Picture, Room};

/// What stands out in a picture.
pub(in crate::tui) struct Highlight {
    pub node: Option<Symbol>,
    /// The edges along this path are highlighted or, if it is empty, all edges of the node.
    pub path: Vec<Symbol>,
    /// Whether the node is the user's cursor, and so others can be clicked.
    pub is_cursor: bool,
    pub is_active: bool,
}

pub(in crate::tui) fn room(pane: Rect) -> Room {
    let inside = pane.inner(Margin::new(2, 1));
    Room { width: inside.width.into(), height: inside.height.into() }
}

/// Draws a picture in the middle of a pane.
pub(in crate::tui) fn paint(canvas: &mut Canvas<'_>, pane: Rect, picture: &Picture, shown: &Highlight) {
    let (inside, layout) = (pane.inner(Margin::new(2, 1)), &picture.layout);
    let area = below(inside, (usize::from(inside.height) - layout.height) / 2);
    let (focus, is_active) = (shown.node, shown.is_active);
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
            // The label of a changed method starts with this mark.
            Node::Symbol(symbol) if label.plain().starts_with('●') => (Target::Node(symbol), Tone::Changed),
            Node::Symbol(symbol) => (Target::Node(symbol), Tone::Dim),
            Node::More { neighbour_row, nearest, .. } => (Target::More(neighbour_row, nearest), Tone::Dim),
        };
        if shown.is_cursor {
            canvas.target(outer, target);
        }
        let inner = frame.width - 2;
        let text = label.clone().right_aligned((inner + label.width()) / 2).padded(inner);
        let (text, brackets) = if Some(index) != lit {
            (text, if layout.node_height == 1 { ["[", "]"] } else { ["│", "│"] })
        } else if is_active {
            (text.tone(Tone::Accent).bold().inverse(), ["▶", "◀"])
        } else {
            (text.bold(), ["›", "‹"])
        };
        if layout.node_height > 1 {
            canvas.outline(outer, tone);
        }
        canvas.text(
            row(outer, layout.node_height / 2),
            phrase_of![brackets[0].tone(tone), text, brackets[1].tone(tone)],
        );
    }
    let is_lit = |from: usize, to: usize| match shown.path.as_slice() {
        [] => lit == Some(from) || lit == Some(to),
        path => path.windows(2).any(|edge| {
            (picture.nodes[from].0, picture.nodes[to].0) == (Node::Symbol(edge[0]), Node::Symbol(edge[1]))
        }),
    };
    for ((x, y), glyph, is_lit) in dag::cells(layout, &is_lit) {
        let glyph =
            if is_lit { glyph.to_string().tone(Tone::Accent).bold() } else { glyph.to_string().dim() };
        canvas.text(indented(row(area, y), x), glyph);
    }
    if is_active && shown.is_cursor {
        canvas.map.subject = focus.and_then(CardSubject::of);
    }
}
