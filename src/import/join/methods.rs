//! Joins the names of methods. A method with a file is matched within that file, and any other against all.

use std::collections::BTreeMap;

use super::{Joined, Match, MatchMode, Matcher, by_namespace};
use crate::import::reports::{NameForm, Reports};
use crate::model::names::method_id;

pub(super) fn join(reports: &Reports, files: &Joined) -> Joined {
    let mut methods = Joined::new(reports.methods.iter().map(|method| method.name.clone()).collect());
    let mut by_file: BTreeMap<Option<usize>, Vec<(usize, usize)>> = BTreeMap::new();
    for (name_index, method) in reports.methods.iter().enumerate().filter(|method| !method.1.is_class_body) {
        let file = match method.file {
            Some(file) if !method.is_unique_without_file => files.entry(file),
            _ => None,
        };
        by_file.entry(file).or_default().push((name_index, method.namespace));
    }
    let (unplaced, mut everywhere) = (by_file.remove(&None).unwrap_or_default(), Matcher::default());
    let are_listed =
        reports.methods.iter().any(|method| reports.form_of(method.namespace) != NameForm::ListedElsewhere);
    for (file, name_indexes) in by_file {
        let first = methods.ids.len();
        join_among(reports, name_indexes, &mut methods, &mut Matcher::default(), are_listed);
        for (entry, id) in methods.ids.iter_mut().enumerate().skip(first) {
            *id = method_id(&files.ids[file.unwrap_or_default()], id);
            if !unplaced.is_empty() {
                everywhere.add(entry, id, MatchMode::CodeOrSameWords);
            }
        }
    }
    join_among(reports, unplaced, &mut methods, &mut everywhere, are_listed);
    methods
}

fn join_among(
    reports: &Reports,
    name_indexes: Vec<(usize, usize)>,
    methods: &mut Joined,
    matcher: &mut Matcher,
    are_listed: bool,
) {
    for (form, group) in by_namespace(reports, name_indexes.into_iter()) {
        // To a compiler, `_free` and `Free` are other functions than `free`.
        let mode = if matches!(form, NameForm::Label | NameForm::ListedElsewhere) {
            MatchMode::CodeOrSameWords
        } else {
            MatchMode::Code
        };
        for (members, found) in methods.look_up(matcher, form, &group, mode) {
            match found {
                Match::One(entry) => {
                    methods.link_to_entry(matcher, &members, Some(entry), MatchMode::CodeOrSameWords);
                }
                Match::CasesOrOverloads(candidates) | Match::Ambiguous(candidates)
                    if candidates.len() > 1 || form == NameForm::ListedElsewhere =>
                {
                    methods.link(&members, Match::Ambiguous(candidates));
                }
                Match::None if form == NameForm::ListedElsewhere && are_listed => {}
                _ => {
                    methods.link_to_entry(matcher, &members, None, MatchMode::CodeOrSameWords);
                }
            }
        }
    }
}
