//! One test's trace as a foldable tree. Rows are read off the grammar as they come into view.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::grammar::{Call, Grammar, Marks};
use crate::tui::widgets::Motion;
use crate::util::ids::TestId;

/// A trace of up to this many events starts unfolded.
const SHORT_TRACE: u64 = 80;

pub(super) struct CallTree {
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
    /// Opens down to the first change. The cursor is on that, or else at the top.
    pub fn new(grammar: &Grammar, changes: &Marks, test: TestId) -> Self {
        let span = grammar.span(test);
        let change = changes.next_call(grammar, span.start).filter(|call| span.contains(&call.offset));
        let cursor = change.or_else(|| grammar.first_call(span.clone()));
        let mut tree = Self { test, cursor, row: usize::MAX, span, flipped: FxHashSet::default() };
        if let Some(first) = grammar.first_call(tree.span.clone()) {
            tree.set_unfolded(first, true);
        }
        if let Some(call) = cursor {
            tree.reveal(grammar, call);
        }
        tree
    }

    /// Goes to the next call of a changed method, and round to the first. Tells whether there is any.
    pub fn go_to_next(&mut self, grammar: &Grammar, changes: &Marks) -> bool {
        let from = |offset| changes.next_call(grammar, offset).filter(|call| call.offset < self.span.end);
        let next = self.cursor.and_then(|call| from(call.offset + 1)).or_else(|| from(self.span.start));
        next.inspect(|&call| self.reveal(grammar, call)).is_some()
    }

    /// Left folds a call or goes to its caller, and Right unfolds it. Tells whether the motion leads anywhere.
    pub fn steer(&mut self, grammar: &Grammar, motion: Motion, page: usize) -> bool {
        let Some(call) = self.cursor else { return false };
        let has_callees = grammar.end_of_call(call.offset).0 > call.offset + 1;
        let walk = |step: &dyn Fn(Call) -> Option<Call>| {
            std::iter::successors(Some(call), |&call| step(call)).take(page + 1).last()
        };
        let (target, rows) = match motion {
            Motion::Left | Motion::Right
                if has_callees && self.is_unfolded(call) == (motion == Motion::Left) =>
            {
                self.set_unfolded(call, motion == Motion::Right);
                return true;
            }
            Motion::Left => (grammar.stack_at(call.offset).pop(), -1),
            Motion::Up => (self.above(grammar, call), -1),
            Motion::Down | Motion::Right => (self.below(grammar, call), 1),
            Motion::PageUp => (walk(&|call| self.above(grammar, call)), 0),
            Motion::PageDown => (walk(&|call| self.below(grammar, call)), 0),
            Motion::First => (grammar.first_call(self.span.clone()), 0),
            Motion::Last => (self.last_before(grammar, self.span.end), 0),
        };
        if target.is_some() {
            (self.cursor, self.row) = (target, self.row.saturating_add_signed(rows));
        }
        target.is_some() || motion != Motion::Left
    }

    /// Unfolds the way to a call, and puts the cursor on it.
    fn reveal(&mut self, grammar: &Grammar, call: Call) {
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

    fn below(&self, grammar: &Grammar, call: Call) -> Option<Call> {
        let passed = if self.is_unfolded(call) { call.offset } else { grammar.end_of_call(call.offset).0 };
        grammar.first_call(passed + 1..self.span.end)
    }

    fn above(&self, grammar: &Grammar, call: Call) -> Option<Call> {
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
