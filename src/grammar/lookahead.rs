//! Feeds SEQUITUR a whole rule at a time, where the coming tokens are the expansion of an existing rule.
//!
//! Traces repeat so much that most tokens are only compared, and never enter the grammar one by one.

use super::expansion_cache::{ExpansionCache, LONGEST};
use super::sequitur::Sequitur;
use super::symbol::{Packed, Symbol};
use crate::util::ids::RuleId;

/// Tokens are buffered until there are this many.
const BATCH: usize = 16 * LONGEST;
/// This many tokens are fed one by one first, so that a short input gets the textbook grammar.
const WARM_UP: u64 = 4096;

pub(super) struct Lookahead {
    sequitur: Sequitur,
    /// The last tokens that were fed, followed from index `next` by the tokens still to feed.
    window: Vec<u32>,
    next: usize,
    /// How many tokens have left the window.
    past: u64,
    /// How many more tokens are to be fed one by one.
    pub plain: u64,
    /// Made when first needed.
    expansion_cache: Option<ExpansionCache>,
}

impl Default for Lookahead {
    fn default() -> Self {
        let (sequitur, window, expansion_cache) = Default::default();
        Self { sequitur, window, next: 0, past: 0, plain: WARM_UP, expansion_cache }
    }
}

impl Lookahead {
    #[inline]
    pub fn push(&mut self, token: Packed) {
        self.window.push(token.0);
        if self.window.len() == BATCH {
            self.slide();
        }
    }

    pub fn len(&self) -> u64 {
        self.past + self.window.len() as u64
    }

    pub fn last(&self) -> Option<Packed> {
        self.window.last().copied().map(Packed)
    }

    #[cold]
    fn slide(&mut self) {
        self.feed(BATCH - LONGEST);
        let done = self.next - LONGEST;
        self.window.drain(..done);
        (self.next, self.past) = (self.next - done, self.past + done as u64);
    }

    pub fn finish(mut self) -> Sequitur {
        self.feed(self.window.len());
        self.sequitur
    }

    fn feed(&mut self, end: usize) {
        while self.next < end && self.plain > 0 {
            self.sequitur.push(RuleId::START, Packed(self.window[self.next]).symbol());
            (self.next, self.plain) = (self.next + 1, self.plain - 1);
        }
        while self.next < end {
            let (expansion_cache, coming) =
                (self.expansion_cache.get_or_insert_default(), &self.window[self.next..]);
            let (symbol, len) = match expansion_cache.longest_at(coming, |rule| self.sequitur.still_has(rule))
            {
                Some((rule, len)) => (Symbol::Rule(rule.id()), len),
                None => (Packed(coming[0]).symbol(), 1),
            };
            self.sequitur.push(RuleId::START, symbol);
            self.next += len;
            if let Some((rule, len @ ..=LONGEST)) = self.sequitur.last_popular_rule() {
                expansion_cache.remember(rule, &self.window[self.next - len..self.next]);
            }
        }
    }
}
