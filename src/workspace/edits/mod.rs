//! What has been edited since a recording, and which tests each edit calls for.

mod finder;
mod git;
mod libraries;
mod links;
mod names;
mod patch;
mod sources;

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use crate::model::diff;
use crate::model::diff::DiffLine;
pub(crate) use git::{Base, since, submodule_patch};
pub(crate) use patch::{Project as PatchedProject, read as read_patch};

pub(crate) use self::finder::Finder;
pub(crate) use self::names::{Names, Source, User};
pub(crate) use self::sources::{Flaw, Rules};
use super::{Settings, Tree};
use crate::model::suite::{Fault, Suite};
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, MethodId, SharedWorkId, TestId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Body,
    Signature,
    Docstring,
    Added,
    Removed,
    Moved,
    Module,
    /// Or an initialiser.
    Field,
    /// Its head, or what its file says of all its classes.
    Class,
    Broken,
    Lines,
    /// Code of which a dataset has no method.
    Unknown,
    NewFile,
    DeletedFile,
    Data,
    Configuration,
    Library,
    Runtime,
}

impl Choice for Kind {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Body, "body", "edited"),
        (Self::Signature, "signature", "signature"),
        (Self::Docstring, "docstring", "docstring"),
        (Self::Added, "added", "new"),
        (Self::Removed, "removed", "removed"),
        (Self::Moved, "moved", "moved"),
        (Self::Module, "module", "module code"),
        (Self::Field, "field", "field"),
        (Self::Class, "class", "class"),
        (Self::Broken, "syntax-error", "syntax error"),
        (Self::Lines, "lines", "other lines"),
        (Self::Unknown, "unknown-file", "not in the data"),
        (Self::NewFile, "new-file", "new file"),
        (Self::DeletedFile, "deleted-file", "deleted"),
        (Self::Data, "file", "data"),
        (Self::Configuration, "configuration", "settings"),
        (Self::Library, "library", "library"),
        (Self::Runtime, "runtime", "runtime"),
    ];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub kind: Kind,
    /// A path, or the name of a library.
    pub place: String,
    /// The function or class, if it is one.
    pub name: Option<String>,
    /// The method that it marks as changed.
    pub method: Option<MethodId>,
    /// What happened, where the kind does not say it all: `went from 1.0 to 2.0`.
    pub detail: Option<String>,
    pub diff: Vec<DiffLine>,
    /// The tests that it selects.
    pub tests: FixedBitSet,
}

impl Edit {
    pub fn new(kind: Kind, place: &str) -> Self {
        Self {
            kind,
            place: place.into(),
            name: None,
            method: None,
            detail: None,
            diff: Vec::new(),
            tests: FixedBitSet::new(),
        }
    }

    /// The recorded lines that it replaces, or beside which it adds.
    pub fn lines(&self) -> BTreeSet<u32> {
        diff::touched_lines(&self.diff)
    }
}

/// How a test depends on what was edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Imports,
    /// It runs this method, which uses the edited name or class.
    Runs(MethodId),
    /// It imports the file of this setup, whose module code uses it.
    ImportsUser(SharedWorkId),
    Reads,
    Uses,
    Below,
    /// No test runs unless the whole is built.
    BuiltWith,
    /// It is the edited test, or its doctest.
    Is,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EditReason {
    /// Its place in `Edits::list`.
    pub edit: usize,
    pub link: Link,
    /// The setup that has the link, if the test only inherits it.
    pub via: Option<SharedWorkId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edits {
    pub list: Vec<Edit>,
    /// Tests that the source has and the suite lacks. Where syntax cannot tell them, their file or class.
    pub new_tests: BTreeSet<String>,
    /// Files and functions that may have gained or lost cases.
    pub reshaped: BTreeSet<String>,
    /// Tests that the source no longer has.
    pub gone: BTreeSet<TestId>,
    /// Tests that `whytest.toml` always selects.
    pub always: BTreeSet<TestId>,
    /// The flag and the value that named them, unless they are the working tree's.
    pub named_by: Option<(&'static str, String)>,
    /// A few for each test.
    edit_reasons: Vec<Vec<EditReason>>,
}

/// One file of a change that git or a patch names.
pub(crate) struct FileChange {
    /// One that ends in `/` is a submodule in which any file may have changed.
    pub path: String,
    /// Before and after, if they are known. `None` stands for no file.
    pub texts: Option<[Option<String>; 2]>,
    pub diff: Vec<DiffLine>,
}

impl FileChange {
    fn whole_folder(path: &str) -> Self {
        Self { path: format!("{path}/"), texts: None, diff: Vec::new() }
    }
}

impl Edits {
    /// `tree` is compared with the recording, and `named` is taken as it is.
    pub fn find(
        suite: &Suite,
        settings: &Settings,
        rules: &dyn Rules,
        tree: Option<&Tree>,
        named: &[FileChange],
    ) -> Self {
        let mut finder = Finder::new(suite, settings, rules);
        tree.into_iter().for_each(|tree| finder.tree(tree));
        let is_found_already = |change: &&FileChange| {
            let (then, now) =
                (suite.recording.source(&change.path), tree.and_then(|tree| tree.files.get(&change.path)));
            then.is_some()
                && change
                    .texts
                    .as_ref()
                    .zip(now)
                    .is_some_and(|([old, new], now)| old.as_deref() == then && *new == now.source)
        };
        named.iter().filter(|change| !is_found_already(change)).for_each(|change| finder.named(change));
        finder.finish()
    }

    pub fn edit_reasons(&self, test: TestId) -> &[EditReason] {
        &self.edit_reasons[test]
    }

    /// A seeded fault no longer holds once the working tree has another text for its method.
    pub fn drops(&self, fault: &Fault) -> bool {
        let is_rewritten = |edit: &Edit| {
            edit.method == fault.method && matches!(edit.kind, Kind::Body | Kind::Signature | Kind::Removed)
        };
        self.named_by.is_none() && fault.mutation.is_some() && self.list.iter().any(is_rewritten)
    }

    /// Whether the edit is what one of the new tests comes from.
    pub fn brings_tests(&self, edit: &Edit) -> bool {
        let name = edit.name.as_deref().map(|name| name.trim_end_matches("()").replace('.', "::"));
        let file = edit.place.rsplit('/').next().unwrap_or_default();
        self.new_tests
            .iter()
            .any(|id| id.contains(file) && name.as_ref().is_none_or(|name| id.contains(name)))
    }

    /// The chains that show a test to have reached an edited line, in dataset order.
    pub fn chains(&self, suite: &Suite) -> Vec<ChainId> {
        let mut found = BTreeSet::new();
        for (edit, method) in self.list.iter().filter_map(|edit| Some((edit, edit.method?))) {
            let (lines, chains) = (edit.lines(), suite.chains_of[method].iter().copied());
            let is_edited = |line: Option<u32>| line.is_some_and(|line| lines.contains(&line));
            found.extend(chains.filter(|&chain| {
                is_edited(suite.chains[chain].use_line) || is_edited(suite.chains[chain].def_line)
            }));
        }
        found.into_iter().collect()
    }

    /// In dataset order, each once.
    pub fn methods(&self) -> Vec<MethodId> {
        Vec::from_iter(BTreeSet::from_iter(self.list.iter().filter_map(|edit| edit.method)))
    }
}

/// Whether a test's id is `start`, or lies in the file, class or function of that id.
pub(crate) fn is_under(id: &str, start: &str) -> bool {
    id.strip_prefix(start)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("::") || rest.starts_with(['[', '/']))
}
