//! Methods. Those with a file are matched within it, and the others against all.

use std::collections::BTreeMap;

use super::{Joined, Match, Matcher, Spelling, by_dialect};
use crate::import::facts::{Facts, Style};
use crate::model::names::method_id;

pub(super) fn join(facts: &Facts, files: &Joined) -> Joined {
    let mut methods = Joined::new(facts.methods.iter().map(|method| method.name.clone()).collect());
    let mut by_file: BTreeMap<Option<usize>, Vec<(usize, usize)>> = BTreeMap::new();
    for (spelling, method) in facts.methods.iter().enumerate().filter(|method| !method.1.is_class_body) {
        let file = match method.file {
            Some(file) if !method.is_global => files.entry(file),
            _ => None,
        };
        by_file.entry(file).or_default().push((spelling, method.dialect));
    }
    let (unplaced, mut everywhere) = (by_file.remove(&None).unwrap_or_default(), Matcher::default());
    let are_listed = facts.methods.iter().any(|method| facts.style_of(method.dialect) != Style::Mention);
    for (file, spellings) in by_file {
        let first = methods.ids.len();
        join_among(facts, spellings, &mut methods, &mut Matcher::default(), are_listed);
        for (entry, id) in methods.ids.iter_mut().enumerate().skip(first) {
            *id = method_id(&files.ids[file.unwrap_or_default()], id);
            if !unplaced.is_empty() {
                everywhere.add(entry, id, Spelling::Words);
            }
        }
    }
    join_among(facts, unplaced, &mut methods, &mut everywhere, are_listed);
    methods
}

fn join_among(
    facts: &Facts,
    spellings: Vec<(usize, usize)>,
    methods: &mut Joined,
    matcher: &mut Matcher,
    are_listed: bool,
) {
    for (style, group) in by_dialect(facts, spellings.into_iter()) {
        // To a compiler, `_free` and `Free` are other functions than `free`.
        let mode =
            if matches!(style, Style::Label | Style::Mention) { Spelling::Words } else { Spelling::Code };
        for (members, found) in methods.look_up(matcher, style, &group, mode) {
            match found {
                Match::One(entry) => {
                    methods.settle(matcher, &members, Some(entry), Spelling::Words);
                }
                Match::Family(candidates) | Match::Unsure(candidates)
                    if candidates.len() > 1 || style == Style::Mention =>
                {
                    methods.link(&members, Match::Unsure(candidates));
                }
                Match::None if style == Style::Mention && are_listed => {}
                _ => {
                    methods.settle(matcher, &members, None, Spelling::Words);
                }
            }
        }
    }
}
