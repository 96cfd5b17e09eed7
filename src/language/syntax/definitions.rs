//! A file's functions, in the form in which two versions of it are compared. Broken code is read as far as it goes.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: String,
    /// A digest of its decorators, parameters and body, without its name, annotations and docstring.
    pub digest: u64,
    /// A hash of each two tokens of its body that follow one another, sorted.
    pairs: Vec<u32>,
}

impl Definition {
    /// `tokens` are those of its body.
    pub fn new(name: String, digest: u64, tokens: &[&str]) -> Self {
        let earlier = [""].iter().chain(tokens);
        let mut pairs: Vec<_> = earlier.zip(tokens).map(|pair| hash(pair) as u32).collect();
        pairs.sort_unstable();
        Self { name, digest, pairs }
    }

    /// From 0 to 1: the share of their bodies that the two have in common.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (mut theirs, mut common) = (other.pairs.iter().peekable(), 0);
        for pair in &self.pairs {
            while theirs.next_if(|&next| next < pair).is_some() {}
            common += usize::from(theirs.next_if_eq(&pair).is_some());
        }
        (2 * common) as f64 / (self.pairs.len() + other.pairs.len()).max(1) as f64
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}
