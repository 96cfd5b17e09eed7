//! Links that lead elsewhere than when the tests ran.
//!
//! A place outside the project is known by its link's path, so comparing its files shows any change. A place inside
//! has a path of its own, and its files stay the same when the link leaves it. So the link itself is the edit.

use std::collections::BTreeSet;

use super::finder::{CHANGED_DURING_RUN, Finder};
use crate::model::edit::{Edit, EditKind, Relation, Target};
use crate::model::names::is_under;
use crate::model::suite::UNSETTLED;
use crate::workspace::Tree;

pub(super) fn edits(finder: &Finder<'_>, tree: &Tree) -> Vec<Edit> {
    let Some(provenance) = &finder.context.suite.recording.provenance else { return Vec::new() };
    let Some(recorded) = &provenance.links else {
        // A store of format 1 says neither where links led, nor what tests read through them.
        let first = tree.links.keys().next();
        return Vec::from_iter(first.map(|link| {
            retargeted(link, UNSETTLED).with_detail("is a link that the recording did not follow")
        }));
    };
    let mut edits = Vec::new();
    for link in BTreeSet::from_iter(recorded.keys().chain(tree.links.keys())) {
        let (old, new) = (recorded.get(link), tree.links.get(link));
        if old == new || finder.settings.ignore.matches(link) {
            continue;
        }
        let mut edit = match old {
            Some(old) if old != link => retargeted(link, old),
            _ => Edit::new(EditKind::Data, link),
        };
        if let Some(new) = new.filter(|new| *new != link) {
            let is_test_file = |path: &String| is_under(path, new) && finder.context.test_files.matches(path);
            if tree.files.keys().chain(&tree.others).any(is_test_file) {
                edit.to_collect.push(finder.context.id_of_file(link));
            }
        }
        edits.push(edit.with_detail(match (old, new) {
            (Some(old), _) if old == UNSETTLED => CHANGED_DURING_RUN.into(),
            (_, Some(new)) => format!("now leads to {new}"),
            _ => "is no longer a link to the same place".into(),
        }));
    }
    edits
}

/// For a link that has left `old_target`.
pub(super) fn retargeted(link: &str, old_target: &str) -> Edit {
    let target = match old_target {
        "." | UNSETTLED => Target::AllTests(Relation::Uses),
        _ => Target::Subtree(old_target.into()),
    };
    Edit::new(EditKind::Data, link).with_detail("leads elsewhere").with_target(target)
}
