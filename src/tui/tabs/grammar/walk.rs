//! Moves the cursor along the DAG's edges.

use ratatui::layout::Rect;

use crate::grammar::{Grammar, Symbol};
use crate::tui::dag::{DagCursor, NeighbourRow};
use crate::tui::model::Model;
use crate::tui::widgets::{Motion, ScreenMap};

/// The neighbours that a page key passes.
const PAGE: usize = 10;

/// Always takes the motion, so that a walk never falls out of the pane.
pub(super) fn steer(cursor: &mut DagCursor, grammar: &Grammar, motion: Motion, screen: &ScreenMap) -> bool {
    match motion {
        _ if screen.shows_whole_dag => {
            if let Some(symbol) = nearest(grammar, cursor.focus(), motion, screen) {
                cursor.recentre(grammar, symbol);
            }
        }
        Motion::Up => cursor.walk(grammar, NeighbourRow::Parents),
        Motion::Down => cursor.walk(grammar, NeighbourRow::Children),
        _ => {
            let was_centre = cursor.neighbour_row == NeighbourRow::Centre;
            if let Some((symbols, index)) = cursor.sideways()
                && !(was_centre && matches!(motion, Motion::Left | Motion::Right))
            {
                *index = motion.apply(*index, symbols.len(), PAGE);
            }
        }
    }
    true
}

/// Where the whole DAG is drawn, keys go to the nearest node in their direction.
fn nearest(grammar: &Grammar, symbol: Symbol, motion: Motion, screen: &ScreenMap) -> Option<Symbol> {
    let here = DagCursor::at(grammar, symbol);
    let (from, _) = screen.nodes().find(|&(_, symbol)| symbol == here.centre)?;
    let middle = |area: Rect| area.x + area.width / 2;
    let reachable = screen.nodes().filter(|&(area, symbol)| match motion {
        Motion::Up | Motion::PageUp => here.parents.contains(&symbol),
        Motion::Down | Motion::PageDown => here.children.contains(&symbol),
        Motion::Left | Motion::First => area.y == from.y && area.x < from.x,
        Motion::Right | Motion::Last => area.y == from.y && area.x > from.x,
    });
    let distance =
        |(area, _): &(Rect, Symbol)| (area.y.abs_diff(from.y), middle(*area).abs_diff(middle(from)));
    let target = match motion {
        Motion::First | Motion::Last => reachable.max_by_key(distance),
        _ => reachable.min_by_key(distance),
    };
    target.map(|(_, symbol)| symbol)
}

pub(super) fn to_next_marked(cursor: &mut DagCursor, model: &mut Model) {
    let (explainer, skipped) = (model.explainer(), usize::from(cursor.neighbour_row != NeighbourRow::Centre));
    let found = cursor.sideways().and_then(|(symbols, index)| {
        let mut around = (skipped..=symbols.len()).map(|steps| (*index + steps) % symbols.len());
        *index = around.find(|&place| explainer.holds_change(symbols[place]))?;
        Some(())
    });
    if found.is_none() {
        model.notify("No neighbour here holds a changed method.");
    }
}
