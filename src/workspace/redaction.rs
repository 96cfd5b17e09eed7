//! Keeps secrets out of a recording: the text of files that git ignores, and values on the command line.

use std::collections::BTreeSet;
use std::path::Path;

use super::command::StoredCommand;
use super::files;
use super::ignored::IgnoredFiles;
use crate::model::names::is_under;
use crate::model::suite::{Recording, Suite, text_digest};

/// Prepares a suite for being stored or exported. Without its project's `root`, no more files become private.
pub(crate) fn redact(suite: &mut Suite, root: Option<&Path>) {
    if !suite.is_recording() {
        return;
    }
    redact_commands(&mut suite.recording, root.unwrap_or(Path::new(".")));
    for dependencies in suite
        .tests
        .iter_mut()
        .map(|test| &mut test.dependencies)
        .chain(suite.recording.shared_work.iter_mut().map(|work| &mut work.dependencies))
    {
        // Format 1 took `TOKEN=abc` at the start of a shell's line for its program.
        dependencies.spawns.retain(|program| !program.contains('='));
    }
    if let Some(root) = root {
        let mut ignored = IgnoredFiles::new(root);
        let named = suite.recording.provenance().sources.clone();
        for file in
            suite.recording.files.iter_mut().filter(|file| file.private.is_none() && file.source.is_some())
        {
            let is_beside =
                file.id.starts_with("../") && !named.iter().any(|source| is_under(&file.id, source));
            if ignored.contains(&file.id) || (is_beside && ignored.is_kept_out_of_git(&file.id)) {
                file.private = file.source.as_deref().map(text_digest);
            }
        }
    }
    let private_files = suite.recording.files.iter().filter(|file| file.private.is_some());
    let private_paths: BTreeSet<_> = private_files.map(|file| &file.id).collect();
    for fault in &mut suite.faults {
        let path = fault.method.and_then(|method| suite.methods[method].file.as_ref());
        if path.is_some_and(|path| private_paths.contains(path)) {
            // A mutation quotes lines of the private file.
            fault.mutation = None;
        }
    }
}

/// Only a recording of format 1, which is known by having no `links`, holds whole commands.
pub(crate) fn redact_commands(recording: &mut Recording, root: &Path) {
    let Some(provenance) = recording.provenance.as_mut().filter(|provenance| provenance.links.is_none())
    else {
        return;
    };
    let usual = StoredCommand::usual(provenance).redacted(root);
    let latest = if provenance.latest_command == provenance.command {
        usual.clone()
    } else {
        StoredCommand::latest(provenance).redacted(root)
    };
    (provenance.command, provenance.paths_key) = (usual.words, usual.key);
    (provenance.latest_command, provenance.latest_key) = (latest.words, latest.key);
}

/// Gives the private sources their text back, where the working tree still has it.
pub(crate) fn restore(recording: &mut Recording, root: &Path) {
    for file in recording.files.iter_mut().filter(|file| file.private.is_some()) {
        let text = files::text(&files::at(root, &file.id));
        if file.has_text(text.as_deref()) {
            file.source = text;
        }
    }
}
