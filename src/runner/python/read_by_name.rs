//! What pytest reads in a module by name: tests, fixtures, hooks and settings. Doctests read names too.

use super::{DOCTESTS, configuration, edited_tests};
use crate::language::python::names::Affected;
use crate::language::python::syntax::{Item, ItemKind};
use crate::model::edit::{Edit, Target};
use crate::model::names::{self, TestName};
use crate::workspace::edits::RuleContext;

/// In test code, the names that start so bear on all tests of their file or folder.
const HOOKS: [&str; 6] = ["pytest", "setup", "teardown", "load_tests", "collect_ignore", "__test__"];

/// Adds the tests that the changed names and definitions bear on by way of pytest.
pub(super) fn add<'a>(context: &RuleContext<'_>, affected: &mut Affected<'a>, edit: &mut Edit) {
    for (path, name) in &affected.globals {
        let is_test_code = edited_tests::is_test_code(context, path);
        let is_hook = HOOKS.iter().any(|start| name.to_lowercase().starts_with(start)) && name != "pytest";
        if name.starts_with(edited_tests::PLUGIN_HOOK) || (is_hook && is_test_code) {
            affected.whole_files.entry(path).or_insert_with(|| format!("pytest reads {name} of {path}"));
        } else if context.test_files.matches(path) {
            // Whatever it binds may be a test, or a class of them.
            let id = names::test_id(&context.id_of_file(path), name);
            edit.targets.push(Target::Test(id.clone()));
            if context.has_test(&id) && !edit.removed_tests.contains(&id) {
                edit.to_collect.push(id);
            } else if name.to_lowercase().contains("test")
                && edit.new_tests.is_empty()
                && edit.removed_tests.is_empty()
                && !name.ends_with("test")
            {
                edit.to_collect.push(context.id_of_file(path));
            }
        }
        if configuration::is_conftest(path) || context.test_files.matches(path) {
            add_if_imported_fixture(context, path, name, affected.whole_files.contains_key(path), edit);
        }
    }
    for &(path, item) in &affected.definitions {
        let is_fixture = item.decorators.iter().any(|name| name.ends_with("fixture"));
        if is_fixture && item.arguments.iter().any(|keyword| keyword == "autouse" || keyword == "name") {
            affected
                .whole_files
                .entry(path)
                .or_insert_with(|| format!("tests get the fixture {} unasked", item.own_name()));
        } else if is_fixture {
            edit.targets.push(askers(context, path, item.own_name()));
        } else if item.kind == ItemKind::Function && edited_tests::is_test_in(context, path, item) {
            add_test(context, path, item, edit);
        }
    }
    edit.targets.extend(doctests(context, affected));
}

fn add_test(context: &RuleContext<'_>, path: &str, test: &Item, edit: &mut Edit) {
    let id = edited_tests::id_of(&context.id_of_file(path), test);
    if context.has_test(&id) && !edit.removed_tests.contains(&id) && !test.decorators.is_empty() {
        edit.to_collect.push(id.clone());
    }
    // Subclasses inherit a method, under its own name.
    let inherited = test.name.contains('.').then(|| Target::TestsNamed(test.own_name().into()));
    edit.targets
        .push(Target::AmongImporters(path.into(), [Target::Test(id)].into_iter().chain(inherited).collect()));
}

/// The code that asks for a fixture, by a parameter or in a string.
fn askers(context: &RuleContext<'_>, path: &str, fixture: &str) -> Target {
    Target::AmongImporters(path.into(), context.index.users(fixture, |_, mention| mention.word == fixture))
}

/// A file has the fixtures that it imports.
fn add_if_imported_fixture(
    context: &RuleContext<'_>,
    path: &str,
    name: &str,
    is_whole: bool,
    edit: &mut Edit,
) {
    let (header, later) = (format!("def {name}("), context.index.edited.values().flatten());
    let mut homes = context.index.sources.iter().chain(later).filter(|source| source.path != path);
    let is_fixture = homes.any(|source| {
        let above = source.text.split_once(&header).and_then(|(above, _)| above.rsplit("\n\n").next());
        above.is_some_and(|decorators| decorators.contains("fixture"))
    });
    let is_imported = || {
        let own = context.index.sources.iter().chain(context.index.edited.values().flatten());
        own.filter(|source| source.path == path)
            .any(|source| !source.text.contains(&header) && source.text.contains(name))
    };
    if is_fixture && !is_whole && is_imported() {
        edit.targets.push(Target::Module(path.into()));
    }
}

/// A doctest has the globals of its module, and may import any other.
fn doctests(context: &RuleContext<'_>, affected: &Affected<'_>) -> Vec<Target> {
    let has_doctests = context.provenance.is_switched_on(DOCTESTS);
    let may_read_one = |file: &str| match context.suite.recording.source(file) {
        Some(text) => {
            let mut examples = text.lines().filter(|line| line.contains(">>>") || line.contains("..."));
            examples.any(|line| affected.globals.iter().any(|(_, name)| line.contains(name)))
        }
        None => true,
    };
    if affected.globals.is_empty() {
        return Vec::new();
    }
    let (mut ids, mut last) = (Vec::new(), None);
    for test in &context.suite.tests {
        let file = TestName::of(&test.id).file;
        let is_doctest = !file.ends_with(".py") || (has_doctests && !context.test_files.matches(file));
        let is_reader = match last {
            Some((known, is_reader)) if known == file => is_reader,
            _ => is_doctest && may_read_one(&context.provenance.file_of(file)),
        };
        if last.is_none_or(|(known, _)| known != file) && is_reader {
            ids.push(Target::Test(file.into()));
        }
        last = Some((file, is_reader));
    }
    if ids.is_empty() {
        return Vec::new();
    }
    let paths = std::collections::BTreeSet::from_iter(affected.globals.iter().map(|&(path, _)| path));
    paths.into_iter().map(|path| Target::AmongImporters(path.into(), ids.clone())).collect()
}
