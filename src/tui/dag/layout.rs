//! Places nodes in layers, and routes the edges between each layer and the next.

use std::ops::Range;

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

/// An edge that passes a layer takes one of this many columns there, so that it can dodge another.
const TRUNK_WIDTH: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tui) struct Frame {
    pub x: usize,
    pub y: usize,
    pub width: usize,
}

/// Part of one or more edges: down from `from`, along the row `track`, and down to `to`.
#[derive(Debug)]
pub(in crate::tui) struct Wire {
    pub net: usize,
    pub from: (usize, usize),
    pub track: usize,
    pub to: (usize, usize),
    pub ends_at_node: bool,
    /// The node that the edges leave, and those that they reach.
    pub source: usize,
    pub targets: Vec<usize>,
}

#[derive(Debug, Default)]
pub(in crate::tui) struct Layout {
    pub frames: Vec<Frame>,
    pub wires: Vec<Wire>,
    pub node_height: usize,
    pub height: usize,
}

/// A place in a layer: a node, or the trunk of a node's edges to lower layers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Node(usize),
    Trunk(usize),
}

/// Where a node's edges leave a layer.
#[derive(Clone, Copy)]
struct Stem {
    source: usize,
    x: usize,
    y: usize,
}

/// The edges between two layers whose sources have the same targets. They share one horizontal track.
struct Net {
    stems: Vec<Stem>,
    targets: Vec<Slot>,
    /// The column at which it reaches each target.
    drops: Vec<(Slot, usize)>,
}

struct Builder<'a> {
    labels: &'a [usize],
    children: Vec<Vec<usize>>,
    layers: Vec<usize>,
    width: usize,
    layout: Layout,
}

/// Lays out nodes with labels of these widths, or gives `None` if they need more than `width` by `height`.
pub(super) fn lay_out(
    labels: &[usize],
    edges: &[(usize, usize)],
    node_height: usize,
    (width, height): (usize, usize),
) -> Option<Layout> {
    let mut children = vec![Vec::new(); labels.len()];
    for &(from, to) in edges {
        children[from].push(to);
    }
    let mut layers = vec![0; labels.len()];
    let graph = DiGraph::<(), (), usize>::from_edges(edges);
    for node in toposort(&graph, None).ok()? {
        for &child in &children[node.index()] {
            layers[child] = layers[child].max(layers[node.index()] + 1);
        }
    }
    let layout = Layout { frames: vec![Frame::default(); labels.len()], node_height, ..Layout::default() };
    let mut builder = Builder { labels, children, layers, width, layout };
    let mut stems = Vec::new();
    for layer in 0..=builder.layers.iter().copied().max()? {
        stems = builder.add_layer(layer, &stems)?;
        if builder.layout.height > height {
            return None;
        }
    }
    Some(builder.layout)
}

impl Builder<'_> {
    /// Returns the stems that leave the new layer.
    fn add_layer(&mut self, layer: usize, stems: &[Stem]) -> Option<Vec<Stem>> {
        let mut nets = self.nets(layer, stems);
        let mut slots: Vec<Slot> = Vec::new();
        let roots =
            (0..self.labels.len()).filter(|&node| layer == 0 && self.layers[node] == 0).map(Slot::Node);
        for slot in roots.chain(nets.iter().flat_map(|net| net.targets.iter().copied())) {
            if !slots.contains(&slot) {
                slots.push(slot);
            }
        }
        let wish = |slot: Slot| {
            let above: Vec<_> =
                nets.iter().filter(|net| net.targets.contains(&slot)).flat_map(|net| &net.stems).collect();
            above.iter().map(|stem| stem.x).sum::<usize>().checked_div(above.len()).unwrap_or(self.width / 2)
        };
        slots.sort_by_cached_key(|&slot| wish(slot));
        let wishes: Vec<_> = slots.iter().map(|&slot| (wish(slot), self.slot_width(slot, &nets))).collect();
        let spans = spread(&wishes, self.width)?;
        for (&slot, span) in slots.iter().zip(&spans) {
            let ports =
                if matches!(slot, Slot::Node(_)) { span.start + 1..span.end - 1 } else { span.clone() };
            assign_drops(slot, ports, &mut nets, stems)?;
        }
        let y = self.route(layer, &nets);
        self.layout.height = y + self.layout.node_height;
        let leaving = slots.iter().zip(spans).map(|(&slot, span)| match slot {
            Slot::Node(source) => {
                self.layout.frames[source] = Frame { x: span.start, y, width: span.len() };
                Stem { source, x: span.start + span.len() / 2, y: y + self.layout.node_height - 1 }
            }
            Slot::Trunk(source) => {
                let drop = nets.iter().flat_map(|net| &net.drops).find(|drop| drop.0 == slot);
                Stem { source, x: drop.map_or(span.start, |drop| drop.1), y }
            }
        });
        Some(leaving.collect())
    }

    fn nets(&self, layer: usize, stems: &[Stem]) -> Vec<Net> {
        let mut nets: Vec<Net> = Vec::new();
        for &stem in stems {
            let children = &self.children[stem.source];
            let mut targets: Vec<_> = children
                .iter()
                .filter(|&&child| self.layers[child] == layer)
                .map(|&child| Slot::Node(child))
                .collect();
            if children.iter().any(|&child| self.layers[child] > layer) {
                // Among the siblings that have children too, it crosses the fewest of their edges.
                let has_children =
                    |slot: &Slot| matches!(slot, Slot::Node(node) if !self.children[*node].is_empty());
                let inner: Vec<_> =
                    (0..targets.len()).filter(|&place| has_children(&targets[place])).collect();
                let place = inner.get(inner.len() / 2).copied().unwrap_or(targets.len() / 2);
                targets.insert(place, Slot::Trunk(stem.source));
            }
            let is_twin = |net: &&mut Net| {
                net.targets.len() == targets.len() && targets.iter().all(|slot| net.targets.contains(slot))
            };
            match nets.iter_mut().find(is_twin) {
                Some(net) => net.stems.push(stem),
                None if targets.is_empty() => {}
                None => nets.push(Net { stems: vec![stem], targets, drops: Vec::new() }),
            }
        }
        nets
    }

    /// Stems are at least two columns apart, so this width leaves a free column for each net that arrives.
    fn slot_width(&self, slot: Slot, nets: &[Net]) -> usize {
        let Slot::Node(node) = slot else { return TRUNK_WIDTH };
        let arriving = nets.iter().filter(|net| net.targets.contains(&slot)).count();
        let padding = if self.layout.node_height > 1 { 2 } else { 0 };
        (self.labels[node] + padding).max(2 * arriving + 1) + 2
    }

    /// Gives each net a track, adds the wires, and returns the row at which the layer starts.
    fn route(&mut self, layer: usize, nets: &[Net]) -> usize {
        let top = self.layout.height;
        let mut tracks: Vec<Vec<Range<usize>>> = Vec::new();
        let mut track_of = |net: &Net| {
            let columns = net.stems.iter().map(|stem| stem.x).chain(net.drops.iter().map(|drop| drop.1));
            let span = columns.clone().min().unwrap_or(0)..columns.max().unwrap_or(0) + 1;
            let is_free = |track: &Vec<Range<usize>>| {
                span.len() == 1 || track.iter().all(|used| used.end < span.start || span.end < used.start)
            };
            let track = tracks.iter().position(is_free).unwrap_or(tracks.len());
            tracks.resize(tracks.len().max(track + 1), Vec::new());
            if span.len() > 1 {
                tracks[track].push(span);
            }
            top + track
        };
        let rows: Vec<_> = nets.iter().map(&mut track_of).collect();
        // A flat node has no border to hold the arrowheads, so they get a row of their own.
        let arrow_row = top + tracks.len();
        let y = arrow_row + usize::from(self.layout.node_height == 1 && layer > 0);
        for (net, track) in nets.iter().zip(rows) {
            let number = self.layout.wires.len();
            for (stem, &(slot, x)) in
                net.stems.iter().flat_map(|stem| net.drops.iter().map(move |drop| (stem, drop)))
            {
                let (targets, end) = match slot {
                    Slot::Node(node) => (vec![node], arrow_row),
                    Slot::Trunk(_) => (
                        self.children[stem.source]
                            .iter()
                            .copied()
                            .filter(|&child| self.layers[child] > layer)
                            .collect(),
                        y,
                    ),
                };
                let ends_at_node = matches!(slot, Slot::Node(_));
                let (from, to) = ((stem.x, stem.y), (x, end));
                self.layout.wires.push(Wire {
                    net: number,
                    from,
                    track,
                    to,
                    ends_at_node,
                    source: stem.source,
                    targets,
                });
            }
        }
        y
    }
}

/// Chooses the column at which each net enters the slot: under its own stem, or else under no stem.
fn assign_drops(slot: Slot, ports: Range<usize>, nets: &mut [Net], stems: &[Stem]) -> Option<()> {
    let mut arriving: Vec<_> = nets.iter_mut().filter(|net| net.targets.contains(&slot)).collect();
    let (is_alone, mut taken) = (arriving.len() == 1, Vec::new());
    for net in &mut arriving {
        let ideal = if is_alone { ports.start + ports.len() / 2 } else { net.stems[0].x };
        let own = net
            .stems
            .iter()
            .map(|stem| stem.x)
            .filter(|x| ports.contains(x))
            .min_by_key(|x| x.abs_diff(ideal));
        let free = ports.clone().filter(|x| !taken.contains(x) && stems.iter().all(|stem| stem.x != *x));
        let port = own.or_else(|| free.min_by_key(|x| x.abs_diff(ideal)))?;
        taken.push(port);
        net.drops.push((slot, port));
    }
    Some(())
}

/// Places items in a row. Each is given as (preferred centre, width), and gets as near as the others allow.
fn spread(wishes: &[(usize, usize)], room: usize) -> Option<Vec<Range<usize>>> {
    let slack = (room + 1).checked_sub(wishes.iter().map(|(_, width)| width + 1).sum())?;
    // Items that would overlap move as one block, to the mean of their preferred places.
    let (mut blocks, mut packed): (Vec<(isize, isize)>, usize) = (Vec::new(), 0);
    for &(centre, width) in wishes {
        let mut block = (centre as isize - (packed + width / 2) as isize, 1);
        while let Some(last) = blocks.pop_if(|last| last.0 * block.1 >= block.0 * last.1) {
            block = (block.0 + last.0, block.1 + last.1);
        }
        blocks.push(block);
        packed += width + 1;
    }
    let shifts = blocks
        .iter()
        .flat_map(|&(sum, count)| (0..count).map(move |_| (sum / count).clamp(0, slack as isize) as usize));
    let spans = wishes.iter().zip(shifts).scan(0, |packed, (&(_, width), shift)| {
        let start = shift + std::mem::replace(packed, *packed + width + 1);
        Some(start..start + width)
    });
    Some(spans.collect())
}
