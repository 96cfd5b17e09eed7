//! Edits to tests themselves: which are new, which are gone, and which may have other cases.

use super::Marker;
use super::compare::Finding;
use super::names::Lookup;
use crate::language::python::Python;
use crate::language::python::syntax::{self, Item, Outline};
use crate::language::syntax::Syntax;
use crate::workspace::edits::{Kind, Link, User, is_under};

/// pytest calls these by their names.
const HOOKS: [&str; 4] = ["pytest_", "setup", "teardown", "load_tests"];

/// `test_a`, of `file.py::A::test_a[1]`.
fn function_of(id: &str) -> &str {
    id.split('[').next().and_then(|plain| plain.rsplit("::").next()).unwrap_or(id)
}

/// Whether all its tests are in its own body.
fn stands_alone(class: &Item) -> bool {
    class.arguments.iter().all(|base| base.ends_with("TestCase") || base == "object")
}

impl Marker<'_, '_> {
    fn is_test_code(&self, path: &str) -> bool {
        self.test_files.matches(path)
            || path.ends_with("conftest.py")
            || self.names.methods_in(path).iter().any(|&method| self.suite.methods[method].is_test_code)
    }

    /// A project may name its tests otherwise, as the known ones show.
    fn is_test(&self, item: &Item) -> bool {
        let name = item.own_name();
        let is_like_others = || {
            let start =
                name.split_inclusive('_').next().filter(|start| start.len() > 2 && start.ends_with('_'));
            start.is_some_and(|start| {
                self.suite.tests.iter().any(|test| function_of(&test.id).starts_with(start))
            })
        };
        match item.kind {
            syntax::Kind::Function => {
                (name.starts_with("test") || is_like_others())
                    && !item.decorators.iter().any(|name| name.ends_with("fixture"))
            }
            syntax::Kind::Class => {
                name.starts_with("Test") || item.members.iter().any(|member| self.is_test(member))
            }
            syntax::Kind::Statement => false,
        }
    }

    pub fn is_hook(&self, path: &str, finding: &Finding<'_>) -> bool {
        let hooks = if finding.kind == Kind::Body { &HOOKS[..1] } else { &HOOKS };
        let is_plugin = finding.name.starts_with(HOOKS[0]) && finding.kind != Kind::Body;
        (is_plugin || self.is_test_code(path))
            && hooks.iter().any(|start| finding.name.to_lowercase().starts_with(start))
    }

    /// Tells whether the finding is about a test, or a class of them.
    pub fn edited_test(&mut self, path: &str, finding: &Finding<'_>) -> bool {
        let Some(item) = finding.item().filter(|item| self.is_test_code(path) && self.is_test(item)) else {
            return false;
        };
        let (suite, importers) = (self.suite, self.importers(path));
        let file = suite.recording.id_of_file(&suite.tests, path);
        let id = id_of(&file, item);
        // Its heirs in other classes and files have its name.
        let is_it = |other: &str| {
            is_under(other, &id) || (finding.class.is_some() && function_of(other) == item.own_name())
        };
        self.mark_tests(Link::Is, |test, other| importers.contains(test.0 as usize) && is_it(other));
        let heirs =
            finding.class.map(|class| self.names.subclassing_files(class.own_name())).unwrap_or_default();
        let heirs = heirs.iter().filter(|path| self.test_files.matches(path));
        let heirs: Vec<_> = heirs.map(|path| suite.recording.id_of_file(&suite.tests, path)).collect();
        let is_collected = |class: &Item| {
            let start = id_of(&file, class);
            class.own_name().starts_with("Test") || suite.tests.iter().any(|test| is_under(&test.id, &start))
        };
        match finding.kind {
            Kind::Added => {
                self.edits.reshaped.extend(heirs);
                if self.test_files.matches(path) && finding.class.is_none_or(is_collected) {
                    self.add_new_tests(&file, item);
                }
            }
            Kind::Removed => {
                if finding.class.is_none_or(stands_alone) && !item.name.contains('#') {
                    self.edits
                        .gone
                        .extend(suite.all_tests().filter(|&test| is_under(suite.test_id(test), &id)));
                }
                self.edits.reshaped.extend(heirs);
                let users = Lookup(&self.names).users_of_gone(path, item.own_name());
                self.mark_users(
                    &Vec::from_iter(
                        users
                            .into_iter()
                            .filter(|user| finding.class.is_none() || matches!(user, User::Method(_))),
                    ),
                    Some(path),
                );
            }
            _ if suite.tests.iter().any(|test| is_under(&test.id, &id)) => {
                let has_cases = finding.items.iter().flatten().any(|item| !item.decorators.is_empty());
                self.edits.reshaped.extend(has_cases.then_some(id));
            }
            _ => {}
        }
        // Only collecting the file can show whether its import still works, so a test of it must be there to run.
        !finding.affects_import || self.has_marked_any() || self.test_files.matches(path)
    }

    fn add_new_tests(&mut self, file: &str, item: &Item) {
        if item.kind == syntax::Kind::Class && stands_alone(item) {
            let members: Vec<_> = item.members.iter().filter(|member| self.is_test(member)).collect();
            let is_collected = item.own_name().starts_with("Test") || !item.arguments.is_empty();
            return members
                .into_iter()
                .filter(|_| is_collected)
                .for_each(|member| self.add_new_tests(file, member));
        }
        let id = id_of(file, item);
        let is_known = self.suite.tests.iter().any(|test| is_under(&test.id, &id));
        self.edits.new_tests.extend((!is_known).then_some(id));
    }

    pub fn new_tests_in(&mut self, path: &str, text: &str) {
        let file = self.suite.recording.id_of_file(&self.suite.tests, path);
        let has_doctests = text.contains(">>>") && (self.provenance.doctests || !Python.is_source(path));
        if !has_doctests && !self.test_files.matches(path) {
            return;
        }
        let known = self.edits.new_tests.len();
        let makes_tests = |item: &Item| {
            item.kind == syntax::Kind::Statement
                && item.binds.iter().any(|name| {
                    name.to_lowercase().starts_with("test") && name != "TestCase" && name != "tests"
                })
        };
        if let Ok(outline) = Outline::new(text)
            && !has_doctests
            && !text.contains("import *")
            && !outline.items.iter().any(makes_tests)
        {
            let tests: Vec<_> = outline.items.iter().filter(|item| self.is_test(item)).collect();
            tests.into_iter().for_each(|item| self.add_new_tests(&file, item));
        }
        if self.edits.new_tests.len() == known {
            self.edits.new_tests.insert(file);
        }
    }
}

fn id_of(file: &str, item: &Item) -> String {
    format!("{file}::{}", item.name.split('#').next().unwrap_or_default().replace('.', "::"))
}
