//! What whytest asks of a language when its source is edited, and what holds for all languages.

use super::finder::{CHANGED_DURING_RUN, Finder, relying_on};
use super::{Edit, Kind, Link, User};
use crate::model::diff;
use crate::util::ids::{Id, TestId};
use crate::workspace::{Environment, Toolchain};

/// Each marks the tests that the latest edit calls for, unless it says otherwise.
pub(crate) trait Rules: Toolchain {
    /// Of the language.
    fn name(&self) -> &'static str;
    /// Begins an edit for each difference between two texts of a file.
    fn compare(&self, finder: &mut Finder<'_>, path: &str, texts: [&str; 2]) -> Result<(), Flaw>;
    /// For a file that is gone, or cannot be compared.
    fn whole_file(&self, finder: &mut Finder<'_>, path: &str);
    fn new_file(&self, finder: &mut Finder<'_>, path: &str, text: &str);
    fn library(&self, finder: &mut Finder<'_>, name: &str, now: &Environment);
    /// Whether a file of configuration leaves the tests outside its folder alone.
    fn configures_only_below(&self, finder: &Finder<'_>, path: &str) -> bool;
}

/// Why two texts cannot be compared.
pub(crate) enum Flaw {
    /// The earlier one is beyond the parser.
    Unreadable,
    /// The later one has a syntax error on this line.
    Error(u32),
}

impl Finder<'_> {
    /// `error` is the line of a syntax error that the language's own tools have found.
    pub(super) fn source(&mut self, path: &str, old: &str, new: Option<&str>, error: Option<u32>) {
        if new == Some(old) {
            return;
        }
        self.data(path, true, new.is_some(), Vec::new());
        let edit = match new {
            None => Edit::new(Kind::DeletedFile, path),
            Some(new) => {
                let flaw =
                    error.map(Flaw::Error).or_else(|| self.rules.compare(self, path, [old, new]).err());
                let (kind, detail) = match flaw {
                    None => return,
                    Some(Flaw::Unreadable) => (Kind::Module, None),
                    Some(Flaw::Error(line)) => {
                        (Kind::Broken, Some(format!("has a syntax error on line {line}")))
                    }
                };
                Edit { detail, diff: diff::whole(old, new), ..Edit::new(kind, path) }
            }
        };
        self.begin(edit);
        self.rules.whole_file(self, path);
    }

    /// For a source whose earlier text is private, or is not known to be what the tests saw.
    pub(super) fn uncomparable_source(&mut self, path: &str, new: Option<&str>, is_unsettled: bool) {
        self.data(path, true, new.is_some(), Vec::new());
        let Some(new) = new else {
            self.begin(Edit::new(Kind::DeletedFile, path));
            return self.rules.whole_file(self, path);
        };
        let detail = if is_unsettled {
            CHANGED_DURING_RUN
        } else {
            "changed, and git ignores it, so its earlier text was not kept"
        };
        self.begin(Edit { detail: Some(detail.into()), ..Edit::new(Kind::Data, path) });
        self.rules.whole_file(self, path);
        if is_unsettled && self.import_of(path).is_none() {
            // It may have appeared only after the tests had looked for it.
            self.rules.new_file(self, path, new);
        }
    }

    pub(super) fn new_file(&mut self, path: &str, text: &str) {
        self.begin(Edit { diff: diff::whole("", text), ..Edit::new(Kind::NewFile, path) });
        let known = self.edits.new_tests.len();
        self.rules.new_file(self, path, text);
        if self.edits.new_tests.len() == known {
            self.drop_if_idle();
        }
    }

    /// Only a test that imports the edited file can come upon its names.
    pub fn mark_users(&mut self, users: &[User], within: Option<&str>) {
        let (suite, importers) =
            (self.suite, within.filter(|_| !users.is_empty()).map(|path| self.importers(path)));
        for user in users {
            let reached: Vec<_> = match user {
                User::Method(method) => {
                    let tests = relying_on(suite, *method).into_iter();
                    tests.map(|(test, via)| (test, Link::Runs(*method), via)).collect()
                }
                User::Module(path) => {
                    let link = self.import_of(path).map_or(Link::Imports, Link::ImportsUser);
                    self.importers(path).ones().map(|test| (TestId::new(test), link, None)).collect()
                }
            };
            let is_near = |test: TestId| importers.as_ref().is_none_or(|tests| tests.contains(test.index()));
            reached
                .into_iter()
                .filter(|found| is_near(found.0))
                .for_each(|(test, link, via)| self.mark(test, link, via));
        }
    }
}
