//! A place in the DAG: a node in the centre, and a cursor on it or on one of its neighbours.

use std::sync::Arc;

use crate::grammar::{Grammar, Symbol};
use crate::util::ids::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum NeighbourRow {
    Parents,
    Centre,
    Children,
}

pub(in crate::tui) struct DagCursor {
    pub centre: Symbol,
    pub parents: Vec<Symbol>,
    pub children: Arc<[Symbol]>,
    pub neighbour_row: NeighbourRow,
    /// Where the cursor is, or would land, among the parents and among the children.
    pub parent: usize,
    pub child: usize,
}

impl DagCursor {
    pub fn start(grammar: &Grammar) -> Self {
        Self::at(grammar, Symbol::Rule(RuleId::START))
    }

    pub fn at(grammar: &Grammar, centre: Symbol) -> Self {
        let mut parents = Vec::from_iter(grammar.parents(centre).map(|(parent, _)| parent));
        let children = match centre {
            Symbol::Rule(RuleId::START) => grammar.children_of_start(),
            _ => grammar.children(centre).collect(),
        };
        // The start rule says least about a node.
        parents.rotate_left(usize::from(grammar.times_in(centre, RuleId::START) > 0));
        Self { centre, parents, children, neighbour_row: NeighbourRow::Centre, parent: 0, child: 0 }
    }

    /// The node under the cursor.
    pub fn focus(&self) -> Symbol {
        match self.neighbour_row {
            NeighbourRow::Parents => self.parents[self.parent],
            NeighbourRow::Centre => self.centre,
            NeighbourRow::Children => self.children[self.child],
        }
    }

    /// Goes one edge up or down. Past a neighbour, that neighbour becomes the centre.
    pub fn walk(&mut self, grammar: &Grammar, towards: NeighbourRow) {
        if self.neighbour_row == towards {
            self.recentre(grammar, self.focus());
        } else if self.neighbour_row != NeighbourRow::Centre {
            self.neighbour_row = NeighbourRow::Centre;
            return;
        }
        if !self.neighbour_row_mut(towards).0.is_empty() {
            self.neighbour_row = towards;
        }
    }

    /// Moves the centre, and keeps the old centre as the neighbour to go back to.
    pub fn recentre(&mut self, grammar: &Grammar, centre: Symbol) {
        let old = std::mem::replace(self, Self::at(grammar, centre)).centre;
        self.parent = self.parents.iter().position(|&parent| parent == old).unwrap_or(0);
        self.child = self.children.iter().position(|&child| child == old).unwrap_or(0);
    }

    /// The tier that sideways keys move in. From the centre, that is the children if there are any.
    pub fn sideways(&mut self) -> Option<(&[Symbol], &mut usize)> {
        let mut tiers = [self.neighbour_row, NeighbourRow::Children, NeighbourRow::Parents].into_iter();
        self.neighbour_row = tiers.find(|&neighbour_row| {
            neighbour_row != NeighbourRow::Centre && !self.neighbour_row_mut(neighbour_row).0.is_empty()
        })?;
        Some(self.neighbour_row_mut(self.neighbour_row))
    }

    pub fn neighbour_row_mut(&mut self, neighbour_row: NeighbourRow) -> (&[Symbol], &mut usize) {
        if neighbour_row == NeighbourRow::Parents {
            (&self.parents, &mut self.parent)
        } else {
            (&self.children, &mut self.child)
        }
    }
}
