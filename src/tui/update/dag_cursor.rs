//! Moves the cursor in the Grammar view's DAG.

use ratatui::layout::Rect;

use crate::grammar::Symbol;
use crate::tui::commands::Motion;
use crate::tui::state::{App, DagCursor, NeighbourRow, Pane};

/// The neighbours that a page key passes.
const PAGE: usize = 10;

impl App {
    pub(super) fn go_to_start_rule(&mut self) {
        self.dag = DagCursor::start(&self.suite.grammar);
        self.focus = Pane::Graph;
    }

    /// Centres the DAG on a symbol, unless no trace contains it.
    pub(super) fn centre_on(&mut self, symbol: Symbol) {
        if !self.suite.grammar.uses(symbol).is_empty() || matches!(symbol, Symbol::Rule(_)) {
            self.dag.recentre(&self.suite.grammar, symbol);
        }
    }

    pub(super) fn move_in_graph(&mut self, motion: Motion) {
        if self.screen.shows_whole_dag {
            return self.move_in_picture(motion);
        }
        match motion {
            Motion::Up => self.dag.walk(&self.suite.grammar, NeighbourRow::Parents),
            Motion::Down => self.dag.walk(&self.suite.grammar, NeighbourRow::Children),
            _ => {
                let was_centre = self.dag.neighbour_row == NeighbourRow::Centre;
                if let Some((symbols, index)) = self.dag.sideways()
                    && !(was_centre && matches!(motion, Motion::Left | Motion::Right))
                {
                    *index = motion.apply(*index, symbols.len(), PAGE);
                }
            }
        }
    }

    /// Where the whole DAG is drawn, keys go to the nearest node in their direction.
    fn move_in_picture(&mut self, motion: Motion) {
        let here = DagCursor::at(&self.suite.grammar, self.dag.focus());
        let Some((from, _)) = self.screen.nodes().find(|&(_, symbol)| symbol == here.centre) else { return };
        let middle = |area: Rect| area.x + area.width / 2;
        let reachable = self.screen.nodes().filter(|&(area, symbol)| match motion {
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
        if let Some((_, symbol)) = target {
            self.centre_on(symbol);
        }
    }

    /// Goes to the next neighbour that holds a change.
    pub(super) fn next_marked_node(&mut self, by: isize) {
        let explainer = crate::report::explain::Explainer::new(&self.suite, &self.answer);
        let skipped = usize::from(self.dag.neighbour_row != NeighbourRow::Centre);
        let found = self.dag.sideways().and_then(|(symbols, index)| {
            let len = symbols.len();
            let mut around = (skipped..=len)
                .map(|steps| (*index as isize + by * steps as isize).rem_euclid(len as isize) as usize);
            *index = around.find(|&place| explainer.holds_change(symbols[place]))?;
            Some(())
        });
        if found.is_none() {
            self.notify("No neighbour here holds a changed method.");
        }
    }
}
