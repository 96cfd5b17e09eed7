//! What whytest asks of a test runner when a file or a library changes. Every answer is data.

use crate::language::file_name;
use crate::language::index::{SourceIndex, SourceText};
use crate::language::syntax::{Mention, Role};
use crate::language::{Language, ParseFailure};
use crate::model::edit::{Edit, Target};
use crate::model::names::is_under;
use crate::model::suite::{Input, InputKind, Provenance, Suite};
use crate::workspace::{Environment, Globs, Toolchain};

/// A runner asks its language what an edit touches, and adds what it means for finding and running tests.
pub(crate) trait EditRules: Toolchain {
    /// An edit for each difference between two texts of a source file.
    fn compare(
        &self,
        context: &RuleContext<'_>,
        path: &str,
        texts: [&str; 2],
    ) -> Result<Vec<Edit>, ParseFailure>;
    /// Completes the edit of a source that is gone, or whose texts cannot be compared.
    fn add_whole_file(&self, context: &RuleContext<'_>, edit: &mut Edit);
    /// Completes the edit of a new source or test file.
    fn add_new_file(&self, context: &RuleContext<'_>, edit: &mut Edit, text: &str);
    /// What a new version of a library touches.
    fn library(&self, context: &RuleContext<'_>, name: &str, now: &Environment) -> Target;
    /// What a change to a file of configuration touches.
    fn configuration(&self, context: &RuleContext<'_>, path: &str) -> Target;
}

/// The recording, as the rules look things up in it.
pub(crate) struct RuleContext<'a> {
    pub suite: &'a Suite,
    pub provenance: &'a Provenance,
    pub index: SourceIndex<'a>,
    /// The runner's patterns for the files that hold tests.
    pub test_files: Globs,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(suite: &'a Suite, language: &'a dyn Language) -> Self {
        let provenance = suite.recording.provenance();
        Self {
            suite,
            provenance,
            index: SourceIndex::new(suite, language),
            test_files: Globs::lenient(&provenance.test_files),
        }
    }

    /// How the ids of the tests in a file start.
    pub fn id_of_file(&self, path: &str) -> String {
        self.provenance.id_of_file(&self.suite.tests, path)
    }

    /// The tests that use native code, and that depend on a string with `word` in it which `names_the_file`.
    pub fn native_readers(&self, word: &str, names_the_file: impl Fn(&str) -> bool) -> Target {
        let is_use = |_: &SourceText<'_>, mention: &Mention| {
            mention.role == Role::Text && names_the_file(&mention.word)
        };
        Target::AmongUsersOf(
            Input::native_code(),
            if word.is_empty() { Vec::new() } else { self.index.users(word, is_use) },
        )
    }

    /// For a file that some tests are seen to read, those that may also hand it to native code. They run a method that
    /// spells its name, or that reads a constant which is made from it.
    pub fn other_readers(&self, path: &str) -> Target {
        let (name, mut users, mut constants) = (file_name(path), Vec::new(), Vec::new());
        for source in self.index.sources.iter().filter(|source| source.text.contains(name)) {
            let names_it =
                |mention: &&Mention| mention.role == Role::Text && file_name(&mention.word) == name;
            for mention in source.mentions().iter().filter(names_it) {
                match source.assigned_names(mention) {
                    names if names.is_empty() => users.push(self.index.user(source, mention)),
                    names => constants.extend(names),
                }
            }
        }
        for constant in self.index.related_names(constants, |source, mention| source.assigned_names(mention))
        {
            let readers = self.index.users(&constant, |_, other| other.word == constant);
            users.extend(readers.into_iter().filter(|user| matches!(user, Target::Method(_))));
        }
        Target::AmongUsersOf(Input::native_code(), users)
    }

    /// Whether the recording knows a file, be it read or not.
    pub fn has_file(&self, path: &str) -> bool {
        self.provenance.inputs.contains_key(&Input::new(InputKind::File, path))
            || self.suite.recording.files.iter().any(|file| file.id == path)
    }

    /// Whether the recording has this test, or any in the file, class or function with this id.
    pub fn has_test(&self, id: &str) -> bool {
        self.suite.tests.iter().any(|test| is_under(&test.id, id))
    }
}
