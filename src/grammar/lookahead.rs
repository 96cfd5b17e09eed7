//! Feeds SEQUITUR a whole rule at a time, where the coming tokens spell one that it has made before.
//!
//! Traces repeat so much that most tokens are only compared, and never enter the grammar one by one.

use super::sequitur::{Sequitur, Stamped};
use super::symbol::{Packed, Symbol};
use crate::ids::RuleId;

/// A rule is looked up by so many of its first tokens: the most of these that it has.
const PREFIXES: [usize; 3] = [32, 12, 4];
const LONGEST: usize = 1024;
/// Tokens wait until there are so many.
const BATCH: usize = 16 * LONGEST;
/// So many go in one by one, so that a short input gets the grammar of the textbook.
const WARM_UP: u64 = 1 << 16;
const SLOT_BITS: u32 = 15;
/// Once the cached rules spell more, they are forgotten.
const MOST_TOKENS: usize = 1 << 20;

/// A rule, and where its expansion lies among the cached tokens.
#[derive(Clone, Copy, Default)]
struct Entry {
    rule: Stamped,
    start: u32,
    len: u32,
}

pub(super) struct Lookahead {
    sequitur: Sequitur,
    /// The last tokens that went in, and from `next` on those that wait.
    window: Vec<u32>,
    next: usize,
    /// How many have left the window.
    past: u64,
    /// How many more go in one by one.
    pub plain: u64,
    /// By the hash of a prefix, the latest first. Empty until it is needed.
    slots: Vec<[Entry; 2]>,
    /// By rule, so that each is cached once.
    entries: Vec<Entry>,
    tokens: Vec<u32>,
}

impl Default for Lookahead {
    fn default() -> Self {
        let (window, slots, entries, tokens) = Default::default();
        Self {
            sequitur: Sequitur::default(),
            window,
            next: 0,
            past: 0,
            plain: WARM_UP,
            slots,
            entries,
            tokens,
        }
    }
}

fn slot(prefix: &[u32]) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let pairs = prefix.as_chunks().0.iter().map(|&[low, high]| u64::from(low) | u64::from(high) << 32);
    (pairs.fold(prefix.len() as u64, |hash, pair| (hash.rotate_left(23) ^ pair).wrapping_mul(ODD))
        >> (64 - SLOT_BITS)) as usize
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
        if self.next < end {
            self.slots.resize(1 << SLOT_BITS, Default::default());
        }
        while self.next < end {
            let coming = &self.window[self.next..];
            let (symbol, len) = self.spelled(coming).unwrap_or((Packed(coming[0]).symbol(), 1));
            self.sequitur.push(RuleId::START, symbol);
            self.next += len;
            self.cache_last_rule();
        }
    }

    /// The longest cached rule that the tokens start with, and its length.
    fn spelled(&self, coming: &[u32]) -> Option<(Symbol, usize)> {
        let fits = |entry: &&Entry| {
            entry.len > 0
                && coming.starts_with(&self.tokens[entry.start as usize..][..entry.len as usize])
                && self.sequitur.still_has(entry.rule)
        };
        let best = |&length: &usize| {
            self.slots[slot(coming.get(..length)?)].iter().filter(fits).max_by_key(|entry| entry.len)
        };
        PREFIXES.iter().find_map(best).map(|entry| (Symbol::Rule(entry.rule.id()), entry.len as usize))
    }

    fn cache_last_rule(&mut self) {
        let Some((rule, len)) = self.sequitur.last_popular_rule().filter(|found| found.1 <= LONGEST) else {
            return;
        };
        let Some(&prefix) = PREFIXES.iter().find(|&&prefix| prefix <= len) else { return };
        let spelling = &self.window[self.next - len..self.next];
        if self.tokens.len() > MOST_TOKENS {
            self.slots.fill(Default::default());
            self.entries.clear();
            self.tokens.clear();
        }
        self.entries.resize(self.entries.len().max(rule.id().0 as usize + 1), Entry::default());
        let entry = &mut self.entries[rule.id()];
        if entry.rule != rule {
            *entry = Entry { rule, start: self.tokens.len() as u32, len: len as u32 };
            self.tokens.extend(spelling);
        }
        let pair = &mut self.slots[slot(&spelling[..prefix])];
        if pair[0].rule != rule {
            *pair = [*entry, pair[0]];
        }
    }
}
