//! Edits to what tests ask of their surroundings: variables, options, paths, programs, and files read unseen.

use std::collections::BTreeSet;

use super::finder::{CHANGED_DURING_RUN, Finder};
use crate::language::file_name;
use crate::model::edit::{Edit, EditKind, Target};
use crate::model::suite::{Input, InputKind, UNSETTLED};
use crate::workspace::inputs::{States, unread_files};

pub(super) fn edits(finder: &Finder<'_>, now: &States) -> Vec<Edit> {
    let then = &finder.context.provenance.inputs;
    let mut edits = Vec::new();
    for input in BTreeSet::from_iter(then.keys().chain(now.keys())) {
        let is_path = matches!(input.kind, InputKind::Path | InputKind::File);
        let detail = match (then.get(input), now.get(input)) {
            (old, new) if old == new || (is_path && finder.settings.ignore.matches(&input.name)) => continue,
            (Some(old), _) if old == UNSETTLED && is_path => CHANGED_DURING_RUN,
            (None, _) => "is new",
            (_, None) => "is gone",
            _ => "changed",
        };
        edits.push(edit(finder, input).with_detail(detail));
    }
    edits
}

fn edit(finder: &Finder<'_>, input: &Input) -> Edit {
    let (name, own) = (input.name.as_str(), Target::Input(input.clone()));
    match input.kind {
        InputKind::Variable => {
            let listers = [Input::all_variables(), Input::unseen_program()].map(Target::Input);
            Edit {
                targets: [own].into_iter().chain(listers).collect(),
                ..Edit::new(EditKind::Variable, name)
            }
        }
        InputKind::Option => Edit::new(EditKind::Option, name).with_target(own),
        InputKind::File => unread_file(finder, name),
        _ => Edit::new(EditKind::Existence, name).with_target(own),
    }
}

/// For a file that no test is known to read.
fn unread_file(finder: &Finder<'_>, path: &str) -> Edit {
    let ending = unread_files::ending(path);
    let folder = path.rsplit_once('/').map(|(folder, _)| folder);
    // The name may be computed, as in `{name}.xml`, or come from a file beside it, which includes this one.
    let may_lead_to_it = |text: &str| {
        let Some(stem) = file_name(text).strip_suffix(ending) else { return false };
        let is_computed = stem.is_empty() || stem.contains(['{', '*', '%']);
        let lies_beside = |folder: &str| finder.context.has_file(&format!("{folder}/{}", file_name(text)));
        is_computed || file_name(text) == file_name(path) || folder.is_some_and(lies_beside)
    };
    Edit::new(EditKind::Data, path)
        .with_target(finder.context.native_readers(ending, may_lead_to_it))
        .with_target(Target::Input(Input::unseen_program()))
}
