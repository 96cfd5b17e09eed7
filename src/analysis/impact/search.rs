//! WPDAGImpact: a forward and a backward search from the first changed call of each run.
//!
//! Three memos keep the cost to the grammar's size. The forward search opens a rule once. The backward
//! search opens one again only to take more of its open calls. Runs that lie inside a rule are searched
//! only where the rule first comes.
//!
//! WPDAGImpact is the impact analysis of Liu and Yao 2007. It searches the whole-path DAG: all traces as one
//! grammar.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{Reach, Witness};
use crate::grammar::{Call, Grammar, Marks, Symbol};
use crate::util::ids::{Id, RuleId};

pub(super) struct Search<'a> {
    grammar: &'a Grammar,
    changed: &'a FixedBitSet,
    found: &'a mut Vec<Option<Witness>>,
    /// The DAG nodes that the forward search has finished. None of these rules contains an exit.
    passed: FixedBitSet,
    /// For each rule, how many of its open calls the backward search has noted.
    open_calls_taken: Vec<u32>,
    /// The stack of `note_whole_rule`: each enclosing rule's start offset and unread positions.
    path: Vec<(u64, Range<usize>)>,
}

impl<'a> Search<'a> {
    pub fn run(
        grammar: &'a Grammar,
        changed: &'a FixedBitSet,
        marks: &Marks,
        found: &'a mut Vec<Option<Witness>>,
    ) {
        let passed = FixedBitSet::with_capacity(grammar.node_count());
        let mut search = Self {
            grammar,
            changed,
            found,
            passed,
            open_calls_taken: vec![0; grammar.rule_count()],
            path: Vec::new(),
        };
        let mut from = 0;
        while let Some(cause) = marks.next_call(grammar, from) {
            search.note(Reach::Changed, cause, cause);
            let exit = search.forward(cause);
            search.backward(cause);
            from = search.next_new_run(exit);
        }
    }

    /// Notes every call up to the run's exit, and returns the exit's offset.
    fn forward(&mut self, cause: Call) -> u64 {
        let mut walk = self.grammar.forward(RuleId::START, cause.offset + 1..u64::MAX);
        while let Some((offset, symbol)) = walk.next() {
            match symbol {
                Symbol::Rule(rule) if self.passed.contains(self.grammar.node_of(rule)) => {}
                Symbol::Rule(rule) if self.grammar.shape(symbol).exits > 0 => walk.enter(offset, rule),
                Symbol::Rule(rule) => self.note_whole_rule(offset, rule, cause),
                Symbol::Call(method) => self.note(Reach::CalledAfter, Call { offset, method }, cause),
                Symbol::Exit => return offset,
                Symbol::Return => {}
            }
        }
        self.grammar.whole().len
    }

    /// Notes every call in a rule that contains no exit. This is the hot loop, so it avoids the bounds checks
    /// of a `Walk`.
    fn note_whole_rule(&mut self, mut start: u64, rule: RuleId, cause: Call) {
        let grammar = self.grammar;
        self.passed.insert(grammar.node_of(rule));
        let mut positions = grammar.positions(rule);
        loop {
            while let Some(position) = positions.next() {
                if self.passed.put(grammar.node_at(position)) {
                    continue;
                }
                match grammar.symbol(position) {
                    Symbol::Rule(child) => {
                        self.path.push((start, positions));
                        (start, positions) = (start + grammar.offset(position), grammar.positions(child));
                    }
                    Symbol::Call(method) => {
                        let offset = start + grammar.offset(position);
                        self.note(Reach::CalledAfter, Call { offset, method }, cause);
                    }
                    _ => {}
                }
            }
            let Some(outer) = self.path.pop() else { return };
            (start, positions) = outer;
        }
    }

    /// Notes every call that is on the stack.
    fn backward(&mut self, cause: Call) {
        let mut skip = 0;
        let mut walk = self.grammar.backward(RuleId::START, 0..cause.offset);
        while let Some((offset, symbol)) = walk.next() {
            let shape = self.grammar.shape(symbol);
            match symbol {
                Symbol::Rule(rule) if shape.open.saturating_sub(skip) > self.open_calls_taken[rule] => {
                    self.open_calls_taken[rule] = shape.open - skip;
                    walk.enter(offset, rule);
                }
                Symbol::Call(method) if skip == 0 => {
                    self.note(Reach::ReturnedInto, Call { offset, method }, cause)
                }
                _ if shape.exits > 0 => return,
                _ => skip = shape.skip_after(skip),
            }
        }
    }

    /// The offset at which to resume after `exit`. Runs that only repeat earlier ones are skipped.
    fn next_new_run(&self, exit: u64) -> u64 {
        let grammar = self.grammar;
        match grammar.rules_around(exit).find(|&(start, rule)| grammar.first_offset(rule) < start) {
            Some((start, rule)) => {
                let shape = grammar.shape(Symbol::Rule(rule));
                start + shape.len - shape.tail
            }
            None => exit + 1,
        }
    }

    fn note(&mut self, reach: Reach, call: Call, cause: Call) {
        let reach = if self.changed.contains(call.method.index()) { Reach::Changed } else { reach };
        let known = &mut self.found[call.method];
        if known.is_none_or(|known| reach < known.reach) {
            let test = self.grammar.test_at(call.offset);
            *known = Some(Witness { reach, test, cause: cause.method, offset: Some(call.offset) });
        }
    }
}
