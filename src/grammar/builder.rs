//! Traces in, one event at a time; a grammar out.

use super::lookahead::Lookahead;
use super::symbol::Packed;
use super::{Event, Grammar, GrammarError};
use crate::ids::Id;
use crate::limits::{MAX_CALL_DEPTH, MAX_ENTRIES};

/// Compresses traces as they arrive. Its memory follows the grammar, not the traces.
///
/// Tests that run side by side each get a builder, and [`Grammar::splice`] joins the results.
#[derive(Default)]
pub struct GrammarBuilder {
    input: Lookahead,
    ends: Vec<u64>,
    len: u64,
    depth: u32,
    last: Option<Event>,
}

impl GrammarBuilder {
    /// One that never looks ahead, to measure that against. Not part of the stable interface.
    #[doc(hidden)]
    pub fn token_by_token() -> Self {
        let mut builder = Self::default();
        builder.input.plain = u64::MAX;
        builder
    }

    /// Adds an event to the current test. A refused event leaves the builder as it was.
    #[inline]
    pub fn push(&mut self, event: Event) -> Result<(), GrammarError> {
        self.depth = match event {
            Event::Call(method) if method.index() >= MAX_ENTRIES => return Err(GrammarError::UnknownMethod),
            Event::Call(_) if self.depth == MAX_CALL_DEPTH => return Err(GrammarError::TooDeep),
            Event::Call(_) => self.depth + 1,
            Event::Return => self.depth.checked_sub(1).ok_or(GrammarError::UnmatchedReturn)?,
            Event::Exit => 0,
        };
        self.append(event);
        Ok(())
    }

    /// Ends the current test, whose trace may be empty, and adds its last exit if that is missing.
    pub fn end_test(&mut self) {
        if self.last != Some(Event::Exit) {
            self.append(Event::Exit);
        }
        (self.depth, self.last) = (0, None);
        self.ends.push(self.len);
    }

    /// Ends the current test as one that has no trace, unless it was given events.
    pub fn skip_test(&mut self) {
        match self.last {
            Some(_) => self.end_test(),
            None => self.ends.push(self.len),
        }
    }

    /// The grammar of all tests, in the order in which they came. Events after the last end make a test.
    pub fn finish(mut self) -> Result<Grammar, GrammarError> {
        if self.last.is_some() {
            self.end_test();
        }
        Grammar::assemble(self.input.finish().finish(), [0].into_iter().chain(self.ends).collect())
    }

    #[inline]
    fn append(&mut self, event: Event) {
        self.input.push(Packed::new(event.into()));
        self.len += 1;
        self.last = Some(event);
    }
}

impl Grammar {
    /// What to splice in for a test that has not run.
    pub(crate) fn of_one_untraced_test() -> Self {
        let mut builder = GrammarBuilder::default();
        builder.skip_test();
        builder.finish().expect("no events make a grammar")
    }
}
