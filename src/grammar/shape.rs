//! Summarizes what a part of a trace does to the call stack, so that a search can skip a rule unread.

use super::GrammarError;
use crate::util::limits::{MAX_CALL_DEPTH, MAX_EVENTS};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// Calls, returns and exits.
    pub len: u64,
    pub exits: u64,
    /// Events after the last exit; all of them if there is none.
    pub tail: u64,
    /// Returns, before the first exit, that match no call in the stretch.
    pub returns: u32,
    /// Calls, after the last exit, that are still open at its end.
    pub open: u32,
}

impl Shape {
    pub const CALL: Self = Self { len: 1, exits: 0, tail: 1, returns: 0, open: 1 };
    pub const RETURN: Self = Self { len: 1, exits: 0, tail: 1, returns: 1, open: 0 };
    pub const EXIT: Self = Self { len: 1, exits: 1, tail: 0, returns: 0, open: 0 };

    /// This stretch followed by `next`.
    #[inline]
    pub fn then(self, next: Self) -> Result<Self, GrammarError> {
        let unmatched = next.returns.saturating_sub(self.open);
        if unmatched > 0 && self.exits > 0 {
            return Err(GrammarError::UnmatchedReturn);
        }
        let kept = if next.exits > 0 { 0 } else { self.open.saturating_sub(next.returns) };
        let joined = Self {
            len: self.len + next.len,
            exits: self.exits + next.exits,
            tail: if next.exits > 0 { next.tail } else { self.tail + next.len },
            returns: self.returns + unmatched,
            open: kept + next.open,
        };
        if joined.len > MAX_EVENTS {
            Err(GrammarError::TooManyEvents)
        } else if joined.open.max(joined.returns) > MAX_CALL_DEPTH {
            Err(GrammarError::TooDeep)
        } else {
            Ok(joined)
        }
    }

    /// The backward search's skip count (returns not yet matched with a call) after it crosses this part.
    pub fn skip_after(self, skip: u32) -> u32 {
        skip.saturating_sub(self.open) + self.returns
    }
}
