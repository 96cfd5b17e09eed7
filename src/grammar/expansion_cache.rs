//! A bounded cache of rules' expansions, looked up by their first tokens.

use super::sequitur::VersionedRule;
use crate::util::ids::Id;

/// A rule is hashed by a prefix of its expansion: the longest of these lengths that fits.
const PREFIXES: [usize; 4] = [4, 8, 16, 32];
pub(super) const LONGEST: usize = 1024;
const SLOT_BITS: u32 = 13;
const WAYS: usize = 4;
/// The cache is cleared once it holds more tokens than this.
const MOST_TOKENS: usize = 1 << 20;
/// These bits of a way hold an entry's number. The others are bits of its hash, which spare most comparisons.
const NUMBER: u32 = (2 * MOST_TOKENS / PREFIXES[0] - 1) as u32;

/// A rule, where its expansion lies among the tokens, and the hash of its prefix.
#[derive(Clone, Copy, Default)]
struct Entry {
    rule: VersionedRule,
    start: u32,
    len: u32,
    hash: u32,
}

pub(super) struct ExpansionCache {
    /// A set-associative table, indexed by hash. Each slot has its most recent entry first.
    slots: Vec<[u32; WAYS]>,
    /// Entry 0 is empty, and means "no entry".
    entries: Vec<Entry>,
    /// The number of each rule's entry.
    numbers: Vec<u32>,
    tokens: Vec<u32>,
}

impl Default for ExpansionCache {
    fn default() -> Self {
        let slots = vec![[0; WAYS]; 1 << SLOT_BITS];
        Self { slots, entries: vec![Entry::default()], numbers: Vec::new(), tokens: Vec::new() }
    }
}

fn mix(hash: u64, tokens: &[u32]) -> u64 {
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    tokens.as_chunks().0.iter().fold(hash, |hash, &[a, b, c, d]| {
        let product = u128::from(pair(a, b) ^ hash ^ 0x9e37_79b9_7f4a_7c15)
            * u128::from(pair(c, d) ^ 0xd6e8_feb8_6659_fd93);
        product as u64 ^ (product >> 64) as u64
    })
}

/// The hash of each prefix that the tokens are long enough for, and the number of such prefixes.
#[inline(always)]
fn hashes(tokens: &[u32]) -> ([u32; PREFIXES.len()], usize) {
    let (mut hashes, mut hash, mut done) = ([0; PREFIXES.len()], 0, 0);
    for (index, prefix) in PREFIXES.into_iter().enumerate() {
        let Some(more) = tokens.get(done..prefix) else { return (hashes, index) };
        (hash, done) = (mix(hash, more), prefix);
        hashes[index] = hash as u32;
    }
    (hashes, PREFIXES.len())
}

fn slot(hash: u32) -> usize {
    hash as usize % (1 << SLOT_BITS)
}

impl ExpansionCache {
    /// The longest rule that the tokens start with and that still `exists`, and its length.
    #[inline]
    pub fn longest_at(
        &self,
        tokens: &[u32],
        exists: impl Fn(VersionedRule) -> bool,
    ) -> Option<(VersionedRule, usize)> {
        let (hashes, count) = hashes(tokens);
        for &hash in hashes[..count].iter().rev() {
            let mut best = &self.entries[0];
            for way in self.slots[slot(hash)].into_iter().filter(|way| way ^ hash <= NUMBER) {
                let entry = &self.entries[(way & NUMBER) as usize];
                if entry.len > best.len
                    && tokens.starts_with(&self.tokens[entry.start as usize..][..entry.len as usize])
                    && exists(entry.rule)
                {
                    best = entry;
                }
            }
            if best.len > 0 {
                return Some((best.rule, best.len as usize));
            }
        }
        None
    }

    #[inline]
    pub fn remember(&mut self, rule: VersionedRule, expansion: &[u32]) {
        if expansion.len() < PREFIXES[0] {
            return;
        }
        let known = self.numbers.get(rule.id().index()).copied();
        let number = known.filter(|&number| self.entries[number as usize].rule == rule);
        let number = number.unwrap_or_else(|| self.add(rule, expansion));
        let hash = self.entries[number as usize].hash;
        let (way, ways) = (hash & !NUMBER | number, &mut self.slots[slot(hash)]);
        let mut moved = way;
        for place in ways {
            moved = std::mem::replace(place, moved);
            if moved == way {
                break;
            }
        }
    }

    fn add(&mut self, rule: VersionedRule, expansion: &[u32]) -> u32 {
        if self.tokens.len() > MOST_TOKENS {
            *self = Self::default();
        }
        let ((hashes, count), number) = (hashes(expansion), self.entries.len() as u32);
        let (start, len) = (self.tokens.len() as u32, expansion.len() as u32);
        self.entries.push(Entry { rule, start, len, hash: hashes[count - 1] });
        self.tokens.extend(expansion);
        self.numbers.resize(self.numbers.len().max(rule.id().index() + 1), 0);
        self.numbers[rule.id()] = number;
        number
    }
}
