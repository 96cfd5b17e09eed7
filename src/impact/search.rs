//! WPDAGImpact: a forward and a backward search from the first changed call of each run.
//!
//! Three memos keep the cost to the grammar's size. The forward search opens a rule once. The backward
//! search opens one again only to take more of its open calls. Runs that lie inside a rule are searched
//! only where the rule first comes.

use fixedbitset::FixedBitSet;

use super::{Reach, Witness};
use crate::grammar::{Call, Grammar, Marks, Symbol};
use crate::ids::{Id, RuleId};

pub(super) struct Search<'a> {
    grammar: &'a Grammar,
    changed: &'a FixedBitSet,
    found: &'a mut Vec<Option<Witness>>,
    opened_forward: FixedBitSet,
    open_calls_taken: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn run(
        grammar: &'a Grammar,
        changed: &'a FixedBitSet,
        marks: &Marks,
        found: &'a mut Vec<Option<Witness>>,
    ) {
        let opened_forward = FixedBitSet::with_capacity(grammar.rule_count());
        let mut search =
            Self { grammar, changed, found, opened_forward, open_calls_taken: vec![0; grammar.rule_count()] };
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
                Symbol::Rule(rule)
                    if self.grammar.shape(symbol).exits > 0 || !self.opened_forward.put(rule.index()) =>
                {
                    walk.enter(offset, rule);
                }
                Symbol::Call(method) => self.note(Reach::CalledAfter, Call { offset, method }, cause),
                Symbol::Exit => return offset,
                Symbol::Rule(_) | Symbol::Return => {}
            }
        }
        self.grammar.whole().len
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

    /// Where to look on from after the exit at `exit`: past the runs that repeat earlier ones.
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
