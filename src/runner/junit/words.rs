//! Matching the words of commands and build files.

use regex::Regex;

/// Whether a list with spaces between its entries has this one.
pub(super) fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}
