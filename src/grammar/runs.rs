//! Finds where a run starts and ends. A run is a part of a trace that ends with an exit.

use super::{Grammar, Symbol};
use crate::util::ids::RuleId;

impl Grammar {
    pub(crate) fn has_one_run_a_test(&self) -> bool {
        self.has_one_run_a_test
    }

    /// The offset of the first exit from `offset` on, or else of the end of all traces.
    pub(crate) fn run_end(&self, offset: u64) -> u64 {
        if self.has_one_run_a_test {
            return self.span(self.test_at(offset)).end - 1;
        }
        let mut walk = self.forward(RuleId::START, offset..u64::MAX);
        while let Some((offset, symbol)) = walk.next() {
            match symbol {
                Symbol::Exit => return offset,
                Symbol::Rule(rule) if self.shape(symbol).exits > 0 => walk.enter(offset, rule),
                _ => {}
            }
        }
        self.whole().len
    }

    /// The offset just after the last exit before `offset`.
    pub(crate) fn run_start(&self, offset: u64) -> u64 {
        let mut earlier = self
            .backward(RuleId::START, 0..offset)
            .map(|(start, symbol): (u64, Symbol)| (start, self.shape(symbol)));
        earlier.find(|(_, shape)| shape.exits > 0).map_or(0, |(start, shape)| start + shape.len - shape.tail)
    }
}
