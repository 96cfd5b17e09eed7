//! Reading a stretch of trace off the grammar in either direction, opening only the rules one asks for.

use std::ops::Range;

use super::{Event, Grammar, Symbol};
use crate::util::ids::RuleId;

/// Rules seldom nest deeper, so a path with this much room seldom has to grow.
pub(super) const USUAL_DEPTH: usize = 32;

/// Yields the largest symbols that lie wholly inside a range of offsets, each with its own offset.
pub(crate) struct Walk<'a> {
    grammar: &'a Grammar,
    offsets: Range<u64>,
    backward: bool,
    /// For each rule being read: its start offset, its unread positions, and its first and last in range.
    path: Vec<(u64, Range<usize>, [usize; 2])>,
}

impl Walk<'_> {
    /// Reads the body of `rule`, which starts at `start`, before going on.
    pub fn enter(&mut self, start: u64, rule: RuleId) {
        let mut positions = self.grammar.positions(rule);
        let offsets = &self.grammar.offsets[positions.clone()];
        if start + self.grammar.shapes[rule].len > self.offsets.end {
            positions.end = positions.start + offsets.partition_point(|&at| start + at < self.offsets.end);
        }
        if start < self.offsets.start {
            positions.start += offsets.partition_point(|&at| start + at <= self.offsets.start) - 1;
        }
        let outermost = [positions.start, positions.end - 1];
        self.path.push((start, positions, outermost));
    }

    /// The next event, opening every rule on the way.
    pub fn next_event(&mut self) -> Option<(u64, Event)> {
        loop {
            match self.next()? {
                (offset, Symbol::Rule(rule)) => self.enter(offset, rule),
                (offset, Symbol::Call(method)) => return Some((offset, Event::Call(method))),
                (offset, Symbol::Return) => return Some((offset, Event::Return)),
                (offset, Symbol::Exit) => return Some((offset, Event::Exit)),
            }
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = (u64, Symbol);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, positions, [first, last]) = self.path.last_mut()?;
            let Some(position) = (if self.backward { positions.next_back() } else { positions.next() })
            else {
                self.path.pop();
                continue;
            };
            // Only the outermost of a body's positions can reach past the range.
            let may_overhang = position == *last || position == *first;
            let (offset, symbol) = (*start + self.grammar.offset(position), self.grammar.symbol(position));
            match symbol {
                Symbol::Rule(rule)
                    if may_overhang
                        && (offset < self.offsets.start
                            || offset + self.grammar.shapes[rule].len > self.offsets.end) =>
                {
                    self.enter(offset, rule);
                }
                _ => return Some((offset, symbol)),
            }
        }
    }
}

impl Grammar {
    pub(crate) fn forward(&self, rule: RuleId, offsets: Range<u64>) -> Walk<'_> {
        self.walk(rule, offsets, false)
    }

    pub(crate) fn backward(&self, rule: RuleId, offsets: Range<u64>) -> Walk<'_> {
        self.walk(rule, offsets, true)
    }

    /// Part of a rule's expansion.
    pub(crate) fn events_in(&self, rule: RuleId, offsets: Range<u64>) -> impl Iterator<Item = Event> {
        let mut walk = self.forward(rule, offsets);
        std::iter::from_fn(move || walk.next_event().map(|(_, event)| event))
    }

    /// The rules around the event at `offset`, outermost first and without the start rule, each with its offset.
    pub(crate) fn rules_around(&self, offset: u64) -> impl Iterator<Item = (u64, RuleId)> {
        let inner = move |&(start, rule): &(u64, RuleId)| {
            let positions = self.positions(rule);
            let passed = self.offsets[positions.clone()].partition_point(|&at| start + at <= offset);
            let position = positions.start + passed.checked_sub(1)?;
            self.bodies.items()[position].rule().map(|child| (start + self.offset(position), child))
        };
        std::iter::successors(Some((0, RuleId::START)), inner).skip(1)
    }

    fn walk(&self, rule: RuleId, offsets: Range<u64>, backward: bool) -> Walk<'_> {
        let offsets = offsets.start..offsets.end.min(self.shapes[rule].len);
        let mut walk = Walk { grammar: self, offsets, backward, path: Vec::with_capacity(USUAL_DEPTH) };
        if !walk.offsets.is_empty() {
            walk.enter(0, rule);
        }
        walk
    }
}
