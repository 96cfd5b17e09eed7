//! Appends a symbol, with fast paths for the common cases: a new digram, a reused rule and a growing rule.
//!
//! Each fast path gives the same grammar as the general repairs, but makes no temporary nodes or rules.

use std::collections::hash_map::Entry;

use super::{GUARD, NodeId, Rule, Sequitur, digram_of};
use crate::grammar::symbol::{Packed, Symbol};
use crate::util::ids::RuleId;

impl Sequitur {
    /// Appends to an open rule and restores both properties.
    pub fn push(&mut self, rule: RuleId, symbol: Symbol) {
        self.place(rule, Packed::new(symbol).0);
        self.settle();
    }

    fn place(&mut self, rule: RuleId, mut code: u32) {
        loop {
            let last = self.prev(self.rules[rule].guard);
            let left = self.code(last);
            // Digrams in a run may overlap, which the repairs know how to handle.
            if left & GUARD != 0 || left == code {
                break;
            }
            let old = match self.digrams.entry(digram_of(left, code)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    entry.insert(last);
                    self.link_last(rule, code);
                    return;
                }
            };
            if let Some(whole) = self.rule_made_of(old) {
                self.drop_last(last);
                code = Packed::new(Symbol::Rule(whole)).0;
            } else if let Some(grown) = self.rule_at(last).filter(|&rule| self.can_grow(rule)) {
                return self.grow(grown, old);
            } else {
                break;
            }
        }
        self.append(rule, Packed(code).symbol());
    }

    fn drop_last(&mut self, last: NodeId) {
        let before = self.prev(last);
        self.unindex(before);
        self.release(last);
        self.link(before, self.next(last));
        self.free_node(last);
    }

    fn can_grow(&self, rule: RuleId) -> bool {
        matches!(self.rules[rule], Rule { uses: 2, pinned: false, version, .. } if version < u32::MAX - 1)
    }

    /// The same symbol follows both uses of a rule, so it moves from behind the `old` use into the rule.
    fn grow(&mut self, rule: RuleId, old: NodeId) {
        let (moved, guard) = (self.next(old), self.rules[rule].guard);
        let end = self.prev(guard);
        self.unindex(moved);
        self.digrams.remove(&self.digram(old));
        self.link(old, self.next(moved));
        self.link(end, moved);
        self.link(moved, guard);
        self.rules[rule].len = self.rules[rule].len.saturating_add(self.len_at(moved));
        self.rules[rule].version += 1;
        self.unchecked.extend([end, old]);
    }
}
