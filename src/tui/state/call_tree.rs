//! One test's trace as a foldable tree. Rows are read off the grammar as they come into view.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::grammar::{Call, Grammar, Marks};
use crate::util::ids::TestId;

/// A trace of up to this many events starts unfolded.
const SHORT_TRACE: u64 = 80;

pub(in crate::tui) struct CallTree {
    pub test: TestId,
    /// `None` if the trace has no call.
    pub cursor: Option<Call>,
    /// The preferred screen row of the cursor, or `usize::MAX` for the middle.
    pub row: usize,
    span: Range<u64>,
    /// Calls that are folded in a short trace, or unfolded in a long one.
    flipped: FxHashSet<u64>,
}

impl CallTree {
    /// Opens down to the first change. The cursor is on the call at `focus`, on that change, or at the top.
    pub fn new(grammar: &Grammar, changes: &Marks, test: TestId, focus: Option<u64>) -> Self {
        let span = grammar.span(test);
        let from = focus.map_or(span.start, |offset| grammar.run_start(offset));
        let change = changes.next_call(grammar, from).filter(|call| span.contains(&call.offset));
        let cursor =
            grammar.first_call(focus.or(change.map(|call| call.offset)).unwrap_or(span.start)..span.end);
        let mut tree = Self { test, cursor, row: usize::MAX, span, flipped: FxHashSet::default() };
        if let Some(first) = grammar.first_call(tree.span.clone()) {
            tree.set_unfolded(first, true);
        }
        for call in change.into_iter().chain(cursor) {
            tree.reveal(grammar, call);
        }
        tree
    }

    /// Unfolds the way to a call, and puts the cursor on it.
    pub fn reveal(&mut self, grammar: &Grammar, call: Call) {
        for caller in grammar.stack_at(call.offset) {
            self.set_unfolded(caller, true);
        }
        self.cursor = Some(call);
    }

    pub fn is_unfolded(&self, call: Call) -> bool {
        (self.span.end - self.span.start <= SHORT_TRACE) != self.flipped.contains(&call.offset)
    }

    pub fn set_unfolded(&mut self, call: Call, is_unfolded: bool) {
        if self.is_unfolded(call) != is_unfolded && !self.flipped.remove(&call.offset) {
            self.flipped.insert(call.offset);
        }
    }

    pub fn first(&self, grammar: &Grammar) -> Option<Call> {
        grammar.first_call(self.span.clone())
    }

    pub fn last(&self, grammar: &Grammar) -> Option<Call> {
        self.last_before(grammar, self.span.end)
    }

    pub fn below(&self, grammar: &Grammar, call: Call) -> Option<Call> {
        let passed = if self.is_unfolded(call) { call.offset } else { grammar.end_of_call(call.offset).0 };
        grammar.first_call(passed + 1..self.span.end)
    }

    pub fn above(&self, grammar: &Grammar, call: Call) -> Option<Call> {
        self.last_before(grammar, call.offset)
    }

    /// The rows to show, and which of them has the cursor.
    pub fn window(&self, grammar: &Grammar, height: usize) -> (Vec<Call>, usize) {
        if height == 0 {
            return (Vec::new(), 0);
        }
        let Some(cursor) = self.cursor else { return (Vec::new(), 0) };
        let wanted = if self.row == usize::MAX { height / 2 } else { self.row.min(height - 1) };
        let below: Vec<_> =
            std::iter::successors(Some(cursor), |&call| self.below(grammar, call)).take(height).collect();
        let upward = std::iter::successors(self.above(grammar, cursor), |&call| self.above(grammar, call));
        let mut rows: Vec<_> = upward.take(wanted.max(height - below.len())).collect();
        let row = rows.len();
        rows.reverse();
        rows.extend(below.into_iter().take(height - row));
        (rows, row)
    }

    fn last_before(&self, grammar: &Grammar, offset: u64) -> Option<Call> {
        let call = grammar.last_call(self.span.start..offset)?;
        grammar.stack_at(call.offset).into_iter().find(|&caller| !self.is_unfolded(caller)).or(Some(call))
    }
}
