//! Checks a set of rules, and derives from them what searches need.

use super::{Grammar, GrammarError, Packed, Shape, Symbol};
use crate::util::ids::{Id, RuleId};
use crate::util::limits::MAX_ENTRIES;
use crate::util::lists::Lists;

const UNSEEN: u64 = u64::MAX;

impl Grammar {
    pub(super) fn assemble(bodies: Lists<RuleId, Packed>, bounds: Vec<u64>) -> Result<Self, GrammarError> {
        let (rules, symbols) = (bodies.len(), bodies.items());
        let terminal_limit = |packed: &Packed| if packed.rule().is_none() { packed.0 + 1 } else { 0 };
        let terminals = symbols.iter().map(terminal_limit).max().unwrap_or(0);
        if terminals as usize > MAX_ENTRIES + 2 {
            return Err(GrammarError::UnknownMethod);
        }
        let mut counts = vec![0; terminals as usize + rules];
        for packed in symbols {
            *counts.get_mut(packed.node(terminals).index()).ok_or_else(|| damaged("a rule is missing"))? += 1;
        }
        let uses = RuleId::all(rules).flat_map(|rule| {
            bodies
                .range(rule)
                .map(move |position| (symbols[position].node(terminals), (rule, position as u32)))
        });
        let mut grammar = Self {
            uses: Lists::group_counted(counts, uses),
            bottom_up: Vec::with_capacity(rules),
            offsets: vec![0; symbols.len()],
            shapes: vec![Shape::default(); rules],
            first_offsets: vec![UNSEEN; rules],
            children_of_start: Default::default(),
            terminals,
            bodies,
            bounds,
        };
        grammar.measure()?;
        if grammar.bottom_up.len() == rules { Ok(grammar) } else { Err(damaged("a rule is never used")) }
    }

    /// Computes each rule's shape and offsets, depth first. A rule on the stack has a first offset but no
    /// length yet, which is how a cycle is found.
    fn measure(&mut self) -> Result<(), GrammarError> {
        self.first_offsets[RuleId::START] = 0;
        let mut path = vec![(RuleId::START, self.positions(RuleId::START), Shape::default())];
        'rules: while let Some((rule, mut positions, mut shape)) = path.pop() {
            for position in positions.clone() {
                let symbol = self.symbol(position);
                let next = self.shape(symbol);
                if let (Symbol::Rule(child), 0) = (symbol, next.len) {
                    if self.first_offsets[child] != UNSEEN {
                        return Err(damaged("a rule holds itself"));
                    }
                    self.first_offsets[child] =
                        self.first_offsets[rule].saturating_add(shape.len).min(UNSEEN - 1);
                    positions.start = position;
                    path.extend([(rule, positions, shape), (child, self.positions(child), Shape::default())]);
                    continue 'rules;
                }
                self.offsets[position] = shape.len;
                shape = shape.then(next)?;
            }
            self.shapes[rule] = shape;
            self.bottom_up.push(rule);
        }
        Ok(())
    }
}

fn damaged(why: &str) -> GrammarError {
    GrammarError::Damaged(why.to_owned())
}
