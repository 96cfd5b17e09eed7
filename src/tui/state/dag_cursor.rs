//! A place in the DAG: a node in the centre, and a cursor on it or on one of its neighbours.

use std::sync::Arc;

use crate::grammar::{Grammar, Symbol};
use crate::util::ids::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Tier {
    Parents,
    Centre,
    Children,
}

pub(in crate::tui) struct DagCursor {
    pub centre: Symbol,
    pub parents: Vec<Symbol>,
    pub children: Arc<[Symbol]>,
    pub tier: Tier,
    /// Where the cursor is, or would land, among the parents and among the children.
    pub parent: usize,
    pub child: usize,
}

impl DagCursor {
    pub fn start(grammar: &Grammar) -> Self {
        Self::at(grammar, Symbol::Rule(RuleId::START))
    }

    pub fn at(grammar: &Grammar, centre: Symbol) -> Self {
        let parents = grammar.parents(centre).map(|(parent, _)| parent).collect();
        let children = match centre {
            Symbol::Rule(RuleId::START) => grammar.children_of_start(),
            _ => grammar.children(centre).collect(),
        };
        Self { centre, parents, children, tier: Tier::Centre, parent: 0, child: 0 }
    }

    /// The node under the cursor.
    pub fn focus(&self) -> Symbol {
        match self.tier {
            Tier::Parents => self.parents[self.parent],
            Tier::Centre => self.centre,
            Tier::Children => self.children[self.child],
        }
    }

    /// Goes one edge up or down. Past a neighbour, that neighbour becomes the centre.
    pub fn walk(&mut self, grammar: &Grammar, towards: Tier) {
        if self.tier == towards {
            self.recentre(grammar, self.focus());
        } else if self.tier != Tier::Centre {
            self.tier = Tier::Centre;
            return;
        }
        if !self.tier_mut(towards).0.is_empty() {
            self.tier = towards;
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
        let mut tiers = [self.tier, Tier::Children, Tier::Parents].into_iter();
        self.tier = tiers.find(|&tier| tier != Tier::Centre && !self.tier_mut(tier).0.is_empty())?;
        Some(self.tier_mut(self.tier))
    }

    pub fn tier_mut(&mut self, tier: Tier) -> (&[Symbol], &mut usize) {
        if tier == Tier::Parents {
            (&self.parents, &mut self.parent)
        } else {
            (&self.children, &mut self.child)
        }
    }
}
