//! Which nodes to draw: all of them if they fit, or else as many around the centre as do.

use std::ops::Range;

use petgraph::visit::EdgeRef;

use super::layout::{Layout, lay_out};
use crate::explain::Teller;
use crate::grammar::Symbol;
use crate::page::{Phrase, Styled, Tone, say};
use crate::text::thousands;
use crate::tui::state::{DagCursor, Tier};

/// No screen holds a grammar of more symbols, so none is tried.
const LARGEST_WHOLE: usize = 300;
/// Nodes have borders from this height up, and are one row high below it.
const ROOM_FOR_BOXES: usize = 15;
/// A rule with more distinct children shows them only when it is the centre.
const MOST_GRANDCHILDREN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Node {
    Symbol(Symbol),
    /// So many of the centre's neighbours are not drawn. The nearest has this index.
    More {
        tier: Tier,
        count: usize,
        nearest: usize,
    },
}

#[derive(Clone, Copy)]
pub(in crate::tui) struct Room {
    pub width: usize,
    pub height: usize,
}

pub(in crate::tui) struct Picture {
    pub nodes: Vec<(Node, Phrase)>,
    pub layout: Layout,
}

/// What part of the DAG around a centre is drawn.
#[derive(Clone)]
struct Extent {
    parents: Range<usize>,
    children: Range<usize>,
    /// Rules below the centre whose own children are drawn too.
    opened: Vec<Symbol>,
}

impl Picture {
    pub fn whole(teller: Teller<'_>, room: Room) -> Option<Self> {
        let grammar = &teller.suite.grammar;
        let dag = (grammar.symbol_count() <= LARGEST_WHOLE).then(|| grammar.merged_dag())?;
        let nodes: Vec<_> = dag.node_weights().map(|&symbol| Node::Symbol(symbol)).collect();
        let edges: Vec<_> =
            dag.edge_references().map(|edge| (edge.source().index(), edge.target().index())).collect();
        [3, 1].into_iter().find_map(|node_height| Self::new(teller, &nodes, &edges, node_height, room))
    }

    /// Grows outward from the cursor while the picture fits. `None` if not even the least does.
    pub fn around(teller: Teller<'_>, cursor: &DagCursor, room: Room) -> Option<Self> {
        let node_height = if room.height >= ROOM_FOR_BOXES { 3 } else { 1 };
        let draw = |extent: &Extent| {
            let (nodes, edges) = extent.graph(teller, cursor);
            Self::new(teller, &nodes, &edges, node_height, room)
        };
        let only = |index: usize, len: usize| index..len.min(index + 1);
        let (parents, children) =
            (only(cursor.parent, cursor.parents.len()), only(cursor.child, cursor.children.len()));
        let mut extent = Extent { parents, children, opened: Vec::new() };
        let mut picture = draw(&extent)?;
        let mut adopt = |extent: &mut Extent, wider: Extent| {
            draw(&wider).map(|drawn| (*extent, picture) = (wider, drawn)).is_some()
        };
        // All of a tier may fit where a part does not, as a part needs nodes to stand for the rest.
        for (tier, len) in [(Tier::Children, cursor.children.len()), (Tier::Parents, cursor.parents.len())] {
            let all = extent.with(tier, 0..len);
            let mut grows = len > room.width / 4 || !adopt(&mut extent, all);
            while std::mem::take(&mut grows) {
                for (before, after) in [(0, 1), (1, 0)] {
                    let shown = if tier == Tier::Parents { &extent.parents } else { &extent.children };
                    let range = shown.start.saturating_sub(before)..len.min(shown.end + after);
                    let wider = (range != *shown).then(|| extent.with(tier, range));
                    grows |= wider.is_some_and(|wider| adopt(&mut extent, wider));
                }
            }
        }
        let mut below = cursor.children[extent.children.clone()].to_vec();
        below.sort_by_key(|&symbol| (symbol != cursor.focus(), !teller.holds_change(symbol)));
        let mut next = 0;
        while let Some(&symbol) = below.get(next) {
            next += 1;
            let children = teller.suite.grammar.children(symbol);
            let wider = Extent { opened: [&extent.opened[..], &[symbol]].concat(), ..extent.clone() };
            if (1..=MOST_GRANDCHILDREN).contains(&children.len()) && adopt(&mut extent, wider) {
                let new: Vec<_> = children
                    .into_iter()
                    .map(|(child, _)| child)
                    .filter(|child| !below.contains(child))
                    .collect();
                below.extend(new);
            }
        }
        Some(picture)
    }

    fn new(
        teller: Teller<'_>,
        nodes: &[Node],
        edges: &[(usize, usize)],
        node_height: usize,
        room: Room,
    ) -> Option<Self> {
        let widest = (room.width / 4).clamp(10, 34);
        let nodes: Vec<_> = nodes.iter().map(|&node| (node, label(teller, node, widest))).collect();
        let widths: Vec<_> = nodes.iter().map(|(_, label)| label.width()).collect();
        Some(Self { layout: lay_out(&widths, edges, node_height, (room.width, room.height))?, nodes })
    }
}

fn label(teller: Teller<'_>, node: Node, widest: usize) -> Phrase {
    match node {
        Node::Symbol(symbol) => {
            say![
                teller.holds_change(symbol).then_some("●").tone(Tone::Changed),
                teller.symbol(symbol).shortened(widest)
            ]
        }
        Node::More { count, .. } => format!("+{}", thousands(count)).dim(),
    }
}

impl Extent {
    fn with(&self, tier: Tier, range: Range<usize>) -> Self {
        match tier {
            Tier::Parents => Self { parents: range, ..self.clone() },
            _ => Self { children: range, ..self.clone() },
        }
    }

    fn graph(&self, teller: Teller<'_>, cursor: &DagCursor) -> (Vec<Node>, Vec<(usize, usize)>) {
        let centre = Node::Symbol(cursor.centre);
        let upper = tier_nodes(Tier::Parents, &cursor.parents, &self.parents).map(|parent| (parent, centre));
        let lower = tier_nodes(Tier::Children, &cursor.children, &self.children).map(|child| (centre, child));
        let deeper = self.opened.iter().flat_map(|&rule| {
            teller
                .suite
                .grammar
                .children(rule)
                .into_iter()
                .map(move |(child, _)| (Node::Symbol(rule), Node::Symbol(child)))
        });
        let mut nodes = vec![centre];
        let mut place = |node| {
            nodes.iter().position(|&known| known == node).unwrap_or_else(|| {
                nodes.push(node);
                nodes.len() - 1
            })
        };
        let edges = upper.chain(lower).chain(deeper).map(|(from, to)| (place(from), place(to))).collect();
        (nodes, edges)
    }
}

fn tier_nodes(tier: Tier, symbols: &[Symbol], shown: &Range<usize>) -> impl Iterator<Item = Node> {
    let before = (shown.start > 0).then(|| Node::More { tier, count: shown.start, nearest: shown.start - 1 });
    let after = (shown.end < symbols.len()).then(|| Node::More {
        tier,
        count: symbols.len() - shown.end,
        nearest: shown.end,
    });
    before.into_iter().chain(symbols[shown.clone()].iter().copied().map(Node::Symbol)).chain(after)
}
