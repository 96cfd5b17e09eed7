//! Turns the routed edges into line-drawing characters.

use rustc_hash::FxHashMap;

use super::layout::{Layout, Wire};

const UP: u8 = 1;
const DOWN: u8 = 2;
const LEFT: u8 = 4;
const RIGHT: u8 = 8;

#[derive(Clone, Copy)]
struct Cell {
    net: usize,
    arms: u8,
    is_lit: bool,
}

/// Each cell that an edge runs through: its place, its glyph, and whether that edge is highlighted.
pub(in crate::tui) fn cells(
    layout: &Layout,
    lit: &dyn Fn(usize, usize) -> bool,
) -> Vec<((usize, usize), char, bool)> {
    let is_lit = |wire: &Wire| wire.targets.iter().any(|&target| lit(wire.source, target));
    let mut grid: FxHashMap<(usize, usize), Cell> = FxHashMap::default();
    let mut add = |wire: &Wire, place, arms| {
        let new = Cell { net: wire.net, arms, is_lit: is_lit(wire) };
        let old = grid.get(&place).filter(|old| old.net == new.net);
        let joined = old.map(|old| Cell { arms: old.arms | arms, is_lit: old.is_lit || new.is_lit, ..new });
        grid.insert(place, joined.unwrap_or(new));
    };
    for wire in &layout.wires {
        let (left, right) = (wire.from.0.min(wire.to.0), wire.from.0.max(wire.to.0));
        if left == right {
            continue;
        }
        for x in left..=right {
            add(wire, (x, wire.track), if x > left { LEFT } else { 0 } | if x < right { RIGHT } else { 0 });
        }
    }
    // Upright lines come last, so that they run on at a crossing.
    for wire in &layout.wires {
        for y in wire.from.1 + 1..wire.track {
            add(wire, (wire.from.0, y), UP | DOWN);
        }
        add(wire, (wire.from.0, wire.track), UP);
        add(wire, (wire.to.0, wire.track), DOWN);
        for y in wire.track + 1..=wire.to.1 {
            add(wire, (wire.to.0, y), UP | DOWN);
        }
    }
    let mut cells: FxHashMap<_, _> =
        grid.into_iter().map(|(place, cell)| (place, (glyph(cell.arms), cell.is_lit))).collect();
    for wire in &layout.wires {
        if wire.ends_at_node {
            cells.entry(wire.to).and_modify(|cell| cell.0 = '▼');
        }
        let frame = layout.frames[wire.source];
        if layout.node_height > 1 && wire.from.1 + 1 == frame.y + layout.node_height {
            cells.entry(wire.from).or_insert(('┬', false)).1 |= is_lit(wire);
        }
    }
    cells.into_iter().map(|(place, (glyph, is_lit))| (place, glyph, is_lit)).collect()
}

pub(super) fn has_crossing(layout: &Layout) -> bool {
    let crosses = |level: &Wire, other: &Wire| {
        let passes = |x: usize| level.from.0.min(level.to.0) < x && x < level.from.0.max(level.to.0);
        let uprights = [(other.from.0, other.from.1..=other.track), (other.to.0, other.track..=other.to.1)];
        level.net != other.net && uprights.iter().any(|(x, rows)| passes(*x) && rows.contains(&level.track))
    };
    layout.wires.iter().any(|level| layout.wires.iter().any(|other| crosses(level, other)))
}

fn glyph(arms: u8) -> char {
    [' ', '│', '│', '│', '─', '╯', '╮', '┤', '─', '╰', '╭', '├', '─', '┴', '┬', '┼'][usize::from(arms)]
}
