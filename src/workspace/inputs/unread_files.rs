//! The project's files that no test is known to read, and that native code or another program may have.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::file_name;
use crate::model::suite::Suite;
use crate::workspace::ignored::IgnoredFiles;
use crate::workspace::{FileIndex, SETTINGS};

const DOCUMENT_NAMES: [&str; 6] = ["README", "LICEN", "COPYING", "CHANGE", "AUTHORS", "CONTRIBUTING"];
const DOCUMENT_ENDINGS: [&str; 3] = [".md", ".rst", ".adoc"];

/// Whether a file is written for people, or for git and whytest.
pub(crate) fn is_document(path: &str) -> bool {
    let name = file_name(path);
    DOCUMENT_NAMES.iter().any(|start| name.starts_with(start))
        || DOCUMENT_ENDINGS.contains(&ending(path))
        || path.starts_with("docs/")
        || name.starts_with(".git")
        || name == SETTINGS
}

/// `.xml`, or the whole name of a file such as `Makefile`.
pub(crate) fn ending(path: &str) -> &str {
    let name = file_name(path);
    &name[name.rfind('.').unwrap_or(0)..]
}

/// A program may read any file but a document. Native code is handed a path, so the source spells its ending.
pub(super) fn find<'a>(
    suite: &Suite,
    root: &Path,
    file_index: &'a FileIndex,
    has_programs: bool,
) -> Vec<&'a str> {
    let recorded: FxHashSet<_> = suite.recording.files.iter().map(|file| file.id.as_str()).collect();
    let sources = Vec::from_iter(suite.recording.files.iter().filter_map(|file| file.source.as_deref()));
    let (mut spelt, mut ignored) = (FxHashMap::default(), IgnoredFiles::new(root));
    let mut found = Vec::new();
    for path in &file_index.paths {
        let is_followed = recorded.contains(path.as_str())
            || file_index.toolchain.language().is_source(path)
            || file_index.toolchain.is_configuration(path);
        if is_followed || is_document(path) || crate::workspace::files::is_leftover(path.as_ref()) {
            continue;
        }
        let ending = ending(path);
        let is_spelt =
            *spelt.entry(ending).or_insert_with(|| sources.iter().any(|text| text.contains(ending)));
        // What git ignores is mostly made by a run, and differs after each.
        if (has_programs || is_spelt) && !ignored.contains(path) {
            found.push(path.as_str());
        }
    }
    found
}
