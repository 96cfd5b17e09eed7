//! Which nodes to draw: all of them if they fit, or else as many around the centre as do.

use std::ops::Range;

use petgraph::visit::EdgeRef;

use super::cursor::{DagCursor, NeighbourRow};
use super::layout::{Layout, lay_out};
use super::wires::has_crossing;
use crate::grammar::{Grammar, Symbol};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::util::text::thousands;

/// A grammar with more symbols than this fits no screen, so it is never drawn whole.
const LARGEST_WHOLE: usize = 300;
/// Nodes have borders from this height up, and are one row high below it.
const ROOM_FOR_BOXES: usize = 15;
/// A rule with more distinct children shows them only when it is the centre.
const MOST_GRANDCHILDREN: usize = 8;
/// A picture of fewer edges has room for the centre's grandparents.
const SPARSE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Node {
    Symbol(Symbol),
    /// Stands for `count` neighbours of the centre that are not drawn. `nearest` is the index of the closest.
    More {
        neighbour_row: NeighbourRow,
        count: usize,
        nearest: usize,
    },
}

#[derive(Clone, Copy)]
pub(in crate::tui) struct Room {
    pub width: usize,
    pub height: usize,
}

/// A grammar, and how to label its nodes.
#[derive(Clone, Copy)]
pub(in crate::tui) struct Scene<'a> {
    pub grammar: &'a Grammar,
    /// Gives a node's label, in at most so many cells.
    pub label: &'a dyn Fn(Symbol, usize) -> Phrase,
    pub is_marked: &'a dyn Fn(Symbol) -> bool,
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
    /// Edges further out, from parent to child.
    further: Vec<(Symbol, Symbol)>,
}

impl Picture {
    pub fn whole(scene: Scene<'_>, room: Room) -> Option<Self> {
        let grammar = scene.grammar;
        if grammar.symbol_count() > LARGEST_WHOLE {
            return None;
        }
        let dag = grammar.merged_dag();
        let nodes: Vec<_> = dag.node_weights().map(|&symbol| Node::Symbol(symbol)).collect();
        let edges: Vec<_> =
            dag.edge_references().map(|edge| (edge.source().index(), edge.target().index())).collect();
        [3, 1].into_iter().find_map(|node_height| Self::new(scene, &nodes, &edges, node_height, room))
    }

    /// Grows outward from the cursor while the picture fits and no edges cross. `None` if even the smallest picture does not.
    pub fn around(scene: Scene<'_>, cursor: &DagCursor, room: Room) -> Option<Self> {
        let node_height = if room.height >= ROOM_FOR_BOXES { 3 } else { 1 };
        let draw = |extent: &Extent| {
            let (nodes, edges) = extent.graph(cursor);
            Self::new(scene, &nodes, &edges, node_height, room)
        };
        let only = |index: usize, len: usize| index..len.min(index + 1);
        let (parents, children) =
            (only(cursor.parent, cursor.parents.len()), only(cursor.child, cursor.children.len()));
        let mut extent = Extent { parents, children, further: Vec::new() };
        let mut picture = draw(&extent)?;
        let mut adopt = |extent: &mut Extent, wider: Extent| {
            let Some(drawn) = draw(&wider).filter(|drawn| !has_crossing(&drawn.layout)) else { return false };
            (*extent, picture) = (wider, drawn);
            true
        };
        // All of a tier may fit where a part does not, as a part needs nodes to stand for the rest.
        for (neighbour_row, len) in
            [(NeighbourRow::Children, cursor.children.len()), (NeighbourRow::Parents, cursor.parents.len())]
        {
            let all = extent.with(neighbour_row, 0..len);
            let mut grows = len > room.width / 4 || !adopt(&mut extent, all);
            while std::mem::take(&mut grows) {
                for (before, after) in [(0, 1), (1, 0)] {
                    let shown = if neighbour_row == NeighbourRow::Parents {
                        &extent.parents
                    } else {
                        &extent.children
                    };
                    let range = shown.start.saturating_sub(before)..len.min(shown.end + after);
                    if range != *shown {
                        let wider = extent.with(neighbour_row, range);
                        grows |= adopt(&mut extent, wider);
                    }
                }
            }
        }
        let grammar = scene.grammar;
        for (neighbour_row, shown) in [
            (NeighbourRow::Children, &cursor.children[extent.children.clone()]),
            (NeighbourRow::Parents, &cursor.parents[extent.parents.clone()]),
        ] {
            let mut reached = shown.to_vec();
            reached.sort_by_key(|&symbol| !(scene.is_marked)(symbol));
            for next in 0.. {
                let Some(&symbol) = reached.get(next) else { break };
                // Above the centre, more is drawn only to give a sparse picture some context.
                let (beyond, most): (Vec<_>, _) = match neighbour_row {
                    NeighbourRow::Parents
                        if extent.len() >= SPARSE || grammar.uses(symbol).len() > SPARSE =>
                    {
                        continue;
                    }
                    NeighbourRow::Parents => {
                        (grammar.parents(symbol).map(|parent| parent.0).collect(), SPARSE - extent.len())
                    }
                    _ => {
                        (grammar.children(symbol).take(MOST_GRANDCHILDREN + 1).collect(), MOST_GRANDCHILDREN)
                    }
                };
                let edges = beyond.iter().map(|&other| {
                    if neighbour_row == NeighbourRow::Parents { (other, symbol) } else { (symbol, other) }
                });
                let wider = Extent {
                    further: extent.further.iter().copied().chain(edges).collect(),
                    ..extent.clone()
                };
                if (1..=most).contains(&beyond.len()) && adopt(&mut extent, wider) {
                    let new: Vec<_> = beyond.into_iter().filter(|other| !reached.contains(other)).collect();
                    reached.extend(new);
                }
            }
        }
        Some(picture)
    }

    fn new(
        scene: Scene<'_>,
        nodes: &[Node],
        edges: &[(usize, usize)],
        node_height: usize,
        room: Room,
    ) -> Option<Self> {
        let widest = (room.width / 4 + 4).clamp(20, 34).min(room.width / 2);
        let nodes: Vec<_> = nodes.iter().map(|&node| (node, label(scene, node, widest))).collect();
        let widths: Vec<_> = nodes.iter().map(|(_, label)| label.width()).collect();
        Some(Self { layout: lay_out(&widths, edges, node_height, (room.width, room.height))?, nodes })
    }
}

fn label(scene: Scene<'_>, node: Node, widest: usize) -> Phrase {
    match node {
        Node::Symbol(symbol) => {
            phrase_of![
                (scene.is_marked)(symbol).then_some("●").tone(Tone::Changed),
                (scene.label)(symbol, widest)
            ]
        }
        Node::More { count, .. } => format!("+{}", thousands(count)).dim(),
    }
}

impl Extent {
    fn with(&self, neighbour_row: NeighbourRow, range: Range<usize>) -> Self {
        match neighbour_row {
            NeighbourRow::Parents => Self { parents: range, ..self.clone() },
            _ => Self { children: range, ..self.clone() },
        }
    }

    /// The number of edges that are drawn.
    fn len(&self) -> usize {
        self.parents.len() + self.children.len() + self.further.len()
    }

    fn graph(&self, cursor: &DagCursor) -> (Vec<Node>, Vec<(usize, usize)>) {
        let centre = Node::Symbol(cursor.centre);
        let upper =
            tier_nodes(NeighbourRow::Parents, &cursor.parents, &self.parents).map(|parent| (parent, centre));
        let lower =
            tier_nodes(NeighbourRow::Children, &cursor.children, &self.children).map(|child| (centre, child));
        let deeper = self.further.iter().map(|&(parent, child)| (Node::Symbol(parent), Node::Symbol(child)));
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

fn tier_nodes(
    neighbour_row: NeighbourRow,
    symbols: &[Symbol],
    shown: &Range<usize>,
) -> impl Iterator<Item = Node> {
    let before =
        (shown.start > 0).then(|| Node::More { neighbour_row, count: shown.start, nearest: shown.start - 1 });
    let after = (shown.end < symbols.len()).then(|| Node::More {
        neighbour_row,
        count: symbols.len() - shown.end,
        nearest: shown.end,
    });
    before.into_iter().chain(symbols[shown.clone()].iter().copied().map(Node::Symbol)).chain(after)
}
