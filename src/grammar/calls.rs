//! A trace as a tree of calls, read off the grammar.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::walk::Walk;
use super::{Event, Grammar, Packed, Symbol};
use crate::util::ids::{Id, MethodId, RuleId, TestId};

/// One call in the traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Call {
    pub offset: u64,
    pub method: MethodId,
}

impl Grammar {
    pub(crate) fn first_call(&self, offsets: Range<u64>) -> Option<Call> {
        next_call(self.forward(RuleId::START, offsets))
    }

    pub(crate) fn last_call(&self, offsets: Range<u64>) -> Option<Call> {
        next_call(self.backward(RuleId::START, offsets))
    }

    /// The calls that are open just before `offset`, outermost first.
    pub(crate) fn stack_at(&self, offset: u64) -> Vec<Call> {
        let mut stack = Vec::new();
        let mut skip = 0;
        let mut walk = self.backward(RuleId::START, 0..offset);
        while let Some((offset, symbol)) = walk.next() {
            let shape = self.shape(symbol);
            match symbol {
                Symbol::Rule(rule) if shape.open > skip => walk.enter(offset, rule),
                Symbol::Call(method) if skip == 0 => stack.push(Call { offset, method }),
                _ if shape.exits > 0 => break,
                _ => skip = shape.skip_after(skip),
            }
        }
        stack.reverse();
        stack
    }

    /// The return or exit that ends the call at `offset`.
    pub(crate) fn end_of_call(&self, offset: u64) -> (u64, Event) {
        let mut open = 1;
        let mut walk = self.forward(RuleId::START, offset + 1..u64::MAX);
        while let Some((offset, symbol)) = walk.next() {
            let shape = self.shape(symbol);
            match symbol {
                _ if shape.returns < open && shape.exits == 0 => open = open - shape.returns + shape.open,
                Symbol::Rule(rule) => walk.enter(offset, rule),
                Symbol::Return => return (offset, Event::Return),
                _ => return (offset, Event::Exit),
            }
        }
        (self.whole().len, Event::Exit)
    }

    /// The methods that a test's trace calls, in dataset order.
    pub(crate) fn methods_called(&self, test: TestId) -> Vec<MethodId> {
        self.methods_called_by_any(&[test])
    }

    /// The methods that any of the tests calls, in dataset order. Each rule is read once.
    pub(crate) fn methods_called_by_any(&self, tests: &[TestId]) -> Vec<MethodId> {
        let mut seen = FixedBitSet::with_capacity(self.node_count());
        let mut is_new = |packed: &Packed| !seen.put(packed.node(self.terminals).index());
        let outermost = tests.iter().flat_map(|&test| self.forward(RuleId::START, self.span(test)));
        let mut ahead: Vec<_> =
            outermost.map(|(_, symbol)| Packed::new(symbol)).filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(packed) = ahead.get(next) {
            let body = packed.rule().map_or(&[][..], |rule| &self.bodies[rule]);
            ahead.extend(body.iter().copied().filter(&mut is_new));
            next += 1;
        }
        let terminals = seen.ones().take_while(|&node| node < self.terminals as usize);
        let call =
            |node| if let Symbol::Call(method) = Packed(node as u32).symbol() { Some(method) } else { None };
        terminals.filter_map(call).collect()
    }
}

fn next_call(mut walk: Walk<'_>) -> Option<Call> {
    loop {
        if let (offset, Event::Call(method)) = walk.next_event()? {
            return Some(Call { offset, method });
        }
    }
}
