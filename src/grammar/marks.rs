//! The part of the grammar that holds some methods, found by climbing the DAG from them.

use std::ops::Range;

use fixedbitset::{Block, FixedBitSet};

use super::walk::USUAL_DEPTH;
use super::{Call, Grammar, Symbol};
use crate::ids::{Id, MethodId, RuleId, TestId};

#[derive(Debug)]
pub(crate) struct Marks {
    rules: FixedBitSet,
    positions: FixedBitSet,
}

impl Marks {
    pub fn new(grammar: &Grammar, methods: impl IntoIterator<Item = MethodId>) -> Self {
        let mut rules = FixedBitSet::with_capacity(grammar.rule_count());
        let mut positions = FixedBitSet::with_capacity(grammar.symbol_count());
        let mut climbing: Vec<Symbol> = methods.into_iter().map(Symbol::Call).collect();
        while let Some(symbol) = climbing.pop() {
            for (parent, position) in grammar.uses(symbol) {
                positions.insert(position);
                if !rules.put(parent.index()) {
                    climbing.push(Symbol::Rule(parent));
                }
            }
        }
        Self { rules, positions }
    }

    /// Whether the rule's expansion calls one of the methods.
    pub fn holds(&self, rule: RuleId) -> bool {
        self.rules.contains(rule.index())
    }

    pub fn rule_count(&self) -> usize {
        self.rules.count_ones(..)
    }

    /// The first of `positions` whose symbol is, or holds, one of the methods.
    pub fn first_in(&self, positions: Range<usize>) -> Option<usize> {
        const BITS: usize = Block::BITS as usize;
        let mut from = positions.start;
        while from < positions.end {
            match self.positions.as_slice()[from / BITS] >> (from % BITS) {
                0 => from = (from / BITS + 1) * BITS,
                bits => return Some(from + bits.trailing_zeros() as usize).filter(|&at| at < positions.end),
            }
        }
        None
    }

    /// The first call of one of the methods at or after `from`.
    pub fn next_call(&self, grammar: &Grammar, from: u64) -> Option<Call> {
        let rest_of = |rule: RuleId, start: u64| {
            let positions = grammar.positions(rule);
            if start >= from {
                return (start, positions);
            }
            let passed = grammar.offsets[positions.clone()].partition_point(|&at| start + at <= from);
            (start, positions.start + passed.saturating_sub(1)..positions.end)
        };
        let mut path = Vec::with_capacity(USUAL_DEPTH);
        path.push(rest_of(RuleId::START, 0));
        while let Some((start, positions)) = path.last_mut() {
            let Some(position) = self.first_in(positions.clone()) else {
                path.pop();
                continue;
            };
            positions.start = position + 1;
            let offset = *start + grammar.offset(position);
            match grammar.symbol(position) {
                Symbol::Rule(rule) => path.push(rest_of(rule, offset)),
                Symbol::Call(method) if offset >= from => return Some(Call { offset, method }),
                _ => {}
            }
        }
        None
    }

    /// Each test whose trace calls one of the methods, with the first such call.
    pub fn tests(&self, grammar: &Grammar) -> impl Iterator<Item = (TestId, Call)> {
        let next_from =
            move |from| self.next_call(grammar, from).map(|call| (grammar.test_at(call.offset), call));
        std::iter::successors(next_from(0), move |&(test, _)| next_from(grammar.span(test).end))
    }
}
