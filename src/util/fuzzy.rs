//! Fuzzy matching, kept in one place.

use std::cmp::Reverse;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

/// Above this many cells, the matcher falls back from its table to a greedy pass.
const LARGEST_TABLE: usize = 1 << 16;

fn matcher() -> SkimMatcherV2 {
    SkimMatcherV2::default().smart_case().element_limit(LARGEST_TABLE)
}

/// The indices of the choices that match every word of the query, best first. A choice that ends in the
/// query comes before one that holds it, and that before one that only has its letters in order.
pub(crate) fn search<'a>(query: &str, choices: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let matcher = matcher();
    let whole = query.trim().to_lowercase();
    let mut scored: Vec<_> = (choices.enumerate())
        .filter_map(|(index, choice)| {
            let score: i64 =
                query.split_whitespace().map(|word| matcher.fuzzy_match(choice, word)).sum::<Option<_>>()?;
            let choice = choice.to_lowercase();
            let is_name = choice
                .strip_suffix(&whole)
                .is_some_and(|head| !head.ends_with(|c: char| c.is_alphanumeric() || c == '_'));
            Some((Reverse((is_name, choice.contains(&whole), score)), index))
        })
        .collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, index)| index).collect()
}

/// Which characters of `choice` the query's words match.
pub(crate) fn matched_chars(query: &str, choice: &str) -> Vec<usize> {
    let matcher = matcher();
    query
        .split_whitespace()
        .filter_map(|word| matcher.fuzzy_indices(choice, word))
        .flat_map(|found| found.1)
        .collect()
}
