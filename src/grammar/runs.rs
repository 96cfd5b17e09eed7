//! Finds where a run starts. A run is a part of a trace that ends with an exit.

use super::{Grammar, Symbol};
use crate::util::ids::RuleId;

impl Grammar {
    /// The offset just after the last exit before `offset`.
    pub(crate) fn run_start(&self, offset: u64) -> u64 {
        let mut earlier = self
            .backward(RuleId::START, 0..offset)
            .map(|(start, symbol): (u64, Symbol)| (start, self.shape(symbol)));
        earlier.find(|(_, shape)| shape.exits > 0).map_or(0, |(start, shape)| start + shape.len - shape.tail)
    }
}
