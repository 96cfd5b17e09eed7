//! The tests that an edit to Python source calls for, beyond those that run an edited method.

mod compare;
mod libraries;
mod names;
mod test_code;

use std::ops::{Deref, DerefMut};

use fixedbitset::FixedBitSet;

use self::compare::{Finding, findings};
use self::names::{Lookup, module_name};
use super::Python;
use super::syntax::{self, Outline};
use crate::language::file_name;
use crate::language::syntax::Lines;
use crate::model::diff;
use crate::workspace::Environment;
use crate::workspace::edits::{Edit, Finder, Flaw, Kind, Link, Rules, User};

impl Rules for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn compare(&self, finder: &mut Finder<'_>, path: &str, [old, new]: [&str; 2]) -> Result<(), Flaw> {
        let before = Outline::new(old).map_err(|_| Flaw::Unreadable)?;
        let after = Outline::new(new).map_err(Flaw::Error)?;
        for finding in findings(&before, &after, old) {
            let sides = [(old, &before, finding.lines[0]), (new, &after, finding.lines[1])];
            let [from, to] = sides.map(|(text, outline, span)| lines_of(text, outline, &finding, span));
            Marker(finder).finding(path, &finding, diff::between(&from, &to));
        }
        Ok(())
    }

    fn whole_file(&self, finder: &mut Finder<'_>, path: &str) {
        Marker(finder).mark_whole_file(path);
    }

    fn new_file(&self, finder: &mut Finder<'_>, path: &str, text: &str) {
        // These change how pytest finds and runs the tests beside them.
        let name = file_name(path);
        if name == "conftest.py" || (name == "__init__.py" && path.contains('/')) {
            finder.mark_below(path);
        }
        Marker(finder).new_tests_in(path, text);
        let users = Lookup(&finder.names).users_of_module(module_name(path));
        finder.mark_users(&users, None);
    }

    fn library(&self, finder: &mut Finder<'_>, name: &str, now: &Environment) {
        Marker(finder).library(name, now);
    }

    /// pytest's own bears on the tests below it, unless it is the one in use.
    fn configures_only_below(&self, finder: &Finder<'_>, path: &str) -> bool {
        finder.provenance.ini.as_deref() != Some(path) && super::configuration::is_configuration(path)
    }
}

struct Marker<'f, 'a>(&'f mut Finder<'a>);

impl<'a> Deref for Marker<'_, 'a> {
    type Target = Finder<'a>;

    fn deref(&self) -> &Finder<'a> {
        self.0
    }
}

impl DerefMut for Marker<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}

/// For the module or a class, the lines that are in no function.
fn lines_of<'t>(
    text: &'t str,
    outline: &Outline,
    finding: &Finding<'_>,
    span: Option<Lines>,
) -> diff::Numbered<'t> {
    let holds = |lines: Lines, line| (lines.0..=lines.1).contains(&line);
    if !finding.name.is_empty() {
        return diff::numbered(text, |line| span.is_some_and(|span| holds(span, line)));
    }
    let items = outline.items.iter().flat_map(|item| item.all());
    let mut is_in_function = FixedBitSet::with_capacity(text.lines().count() + 2);
    for function in items.filter(|item| item.kind == syntax::Kind::Function) {
        is_in_function.extend(function.lines.0 as usize..=function.lines.1 as usize);
    }
    let lines = diff::numbered(text, |line| !is_in_function.contains(line as usize));
    lines.into_iter().filter(|line| !line.1.trim().is_empty()).collect()
}

impl Marker<'_, '_> {
    fn mark_whole_file(&mut self, path: &str) {
        self.mark_importers(path);
        if file_name(path) == "conftest.py" {
            self.mark_below(path);
        }
        let is_collected =
            self.test_files.matches(path) || (self.provenance.doctests && self.import_of(path).is_some());
        if is_collected && !self.edits.list.last().is_some_and(|edit| edit.kind == Kind::DeletedFile) {
            let file = self.suite.recording.id_of_file(&self.suite.tests, path);
            self.edits.reshaped.insert(file);
        }
    }

    fn finding(&mut self, path: &str, finding: &Finding<'_>, diff: Vec<diff::DiffLine>) {
        let (suite, kind) = (self.suite, finding.kind);
        let method = self.names.method(path, finding.name).filter(|&method| match kind {
            Kind::Moved => false,
            Kind::Docstring => Lookup(&self.names).are_docstrings_read() && suite.is_tested(method),
            _ => suite.is_tested(method) || (kind != Kind::Removed && !suite.methods[method].is_test_code),
        });
        let name = Some(finding.name.to_owned()).filter(|name| !name.is_empty());
        self.begin(Edit { name, method, diff, ..Edit::new(kind, path) });
        if kind == Kind::Docstring {
            return self.docstring(path, finding);
        } else if kind != Kind::Moved && self.edited_test(path, finding) {
            return;
        }
        if finding.affects_import
            || self.is_hook(path, finding)
            || (kind == Kind::Moved && self.ran_at_import(path, finding))
        {
            return self.mark_whole_file(path);
        }
        let users = match (kind, finding.item(), finding.class) {
            (Kind::Moved, ..) => return self.drop_if_idle(),
            (Kind::Added | Kind::Removed, _, Some(class)) => self.class_users(path, class.own_name()),
            (Kind::Signature, _, Some(class))
                if finding.items[0].map(|old| &old.decorators)
                    != finding.item().map(|new| &new.decorators) =>
            {
                self.class_users(path, class.own_name())
            }
            (Kind::Added, Some(item), None) => Lookup(&self.names).users_of_new(path, item.own_name()),
            (Kind::Removed, Some(item), None) => Lookup(&self.names).users_of_gone(path, item.own_name()),
            (Kind::Signature, Some(item), _) => Lookup(&self.names).users_of_signature(item.own_name()),
            _ => Vec::new(),
        };
        self.mark_users(&users, Some(path));
        if kind == Kind::Removed {
            let members = finding.item().into_iter().flat_map(|item| item.all()).skip(1);
            let members: Vec<_> = members
                .filter_map(|member| self.names.method(path, &member.name))
                .map(User::Method)
                .collect();
            self.mark_users(&members, None);
        }
    }

    fn class_users(&mut self, path: &str, class: &str) -> Vec<User> {
        let part = format!("::{class}::");
        self.mark_tests(Link::Is, |_, id| id.contains(&part) && id.contains(file_name(path)));
        Lookup(&self.names).users_of_class(path, class)
    }

    fn ran_at_import(&self, path: &str, finding: &Finding<'_>) -> bool {
        let runs =
            self.import_of(path).map_or(&[][..], |import| &self.suite.recording.shared_work[import].runs);
        let mut parts = finding.item().into_iter().flat_map(|item| item.all());
        parts.any(|part| self.names.method(path, &part.name).is_some_and(|method| runs.contains(&method)))
    }

    fn docstring(&mut self, path: &str, finding: &Finding<'_>) {
        let file = self.suite.recording.id_of_file(&self.suite.tests, path);
        let name =
            finding.name.split('#').next().filter(|name| !name.is_empty()).unwrap_or(module_name(path));
        let is_doctest = |id: &str| {
            let dotted = id.strip_prefix(&file).and_then(|rest| rest.strip_prefix("::"));
            dotted.is_some_and(|dotted| {
                dotted.ends_with(&format!(".{name}")) || (finding.name.is_empty() && dotted == name)
            })
        };
        self.mark_tests(Link::Is, |_, id| is_doctest(id));
        let has_example =
            |edit: &Edit| edit.tests.is_clear() && edit.diff.iter().any(|line| line.text.contains(">>>"));
        if self.provenance.doctests && self.edits.list.last().is_some_and(has_example) {
            self.edits.new_tests.insert(file);
        }
        let users = Lookup(&self.names).users_of_docstring(
            path,
            name.rsplit('.').next().unwrap_or(name),
            finding.name.is_empty(),
        );
        self.mark_users(&users, Some(path));
    }
}
