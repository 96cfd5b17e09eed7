//! Feeds SEQUITUR a whole rule at a time, where the coming tokens are the expansion of an existing rule.
//!
//! Traces repeat so much that most tokens are only compared, and never enter the grammar one by one. A rule is taken if
//! it spells two tokens, or 4 to 1,024 and has more than two uses.

use super::expansion_cache::{ExpansionCache, LONGEST};
use super::sequitur::Sequitur;
use super::symbol::{Packed, Symbol};
use crate::util::ids::RuleId;

pub(super) struct Lookahead {
    sequitur: Sequitur,
    /// The last tokens that were fed, followed from index `next` by the tokens still to feed.
    window: Vec<u32>,
    next: usize,
    /// How many more tokens are to be fed one by one.
    plain: u64,
    /// Made when first needed.
    expansion_cache: Option<ExpansionCache>,
}

impl Lookahead {
    /// The first `plain` tokens are fed one by one.
    pub fn compress(batches: impl IntoIterator<Item = Vec<u32>>, plain: u64) -> Sequitur {
        let (sequitur, window, expansion_cache) = Default::default();
        let mut input = Self { sequitur, window, next: 0, plain, expansion_cache };
        for batch in batches {
            input.window.extend(batch);
            input.feed(input.window.len().saturating_sub(LONGEST));
            let done = input.next.saturating_sub(LONGEST);
            input.window.drain(..done);
            input.next -= done;
        }
        input.feed(input.window.len());
        input.sequitur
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
                None => match coming.first_chunk().and_then(|&pair| self.sequitur.rule_of_pair(pair)) {
                    Some(rule) => (Symbol::Rule(rule), 2),
                    None => (Packed(coming[0]).symbol(), 1),
                },
            };
            self.sequitur.push(RuleId::START, symbol);
            self.next += len;
            if let Some((rule, len @ ..=LONGEST)) = self.sequitur.last_popular_rule() {
                expansion_cache.remember(rule, &self.window[self.next - len..self.next]);
            }
        }
    }
}
