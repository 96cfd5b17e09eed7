//! Edits to tests themselves: which are new, which are gone, and which may have other cases.

use globset::Glob;

use super::{DOCTESTS, configuration};
use crate::analysis::select::selects_any;
use crate::language::python::Python;
use crate::language::python::edits::{Difference, users};
use crate::language::python::syntax::{Item, ItemKind, Outline};
use crate::language::syntax::Syntax;
use crate::model::edit::{Edit, EditKind, Target};
use crate::model::names;
use crate::workspace::edits::RuleContext;

const PLUGIN_HOOK: &str = "pytest_";
/// In test code, pytest calls the functions whose names start so.
const HOOKS: [&str; 4] = [PLUGIN_HOOK, "setup", "teardown", "load_tests"];

pub(super) fn id_of(file: &str, item: &Item) -> String {
    names::test_id(file, item.name.split('#').next().unwrap_or_default())
}

/// Whether all of a class's tests are in its own body, as it has no base class that could add some.
fn stands_alone(class: &Item) -> bool {
    class.arguments.iter().all(|base| base.ends_with("TestCase") || base == "object")
}

fn is_test_code(context: &RuleContext<'_>, path: &str) -> bool {
    context.test_files.matches(path)
        || configuration::is_conftest(path)
        || context.index.methods_in(path).iter().any(|&method| context.suite.methods[method].is_test_code)
}

/// As pytest matches a name: it starts with a pattern, or fits one that has wildcards.
fn fits(name: &str, patterns: &[String], usual: &str) -> bool {
    let fits_one = |pattern: &String| {
        name.starts_with(pattern)
            || Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(name))
    };
    if patterns.is_empty() { name.starts_with(usual) } else { patterns.iter().any(fits_one) }
}

fn has_test_class_name(context: &RuleContext<'_>, class: &Item) -> bool {
    fits(class.own_name(), &context.provenance.test_classes, "Test")
}

fn is_test(context: &RuleContext<'_>, item: &Item) -> bool {
    let name = item.own_name();
    match item.kind {
        // unittest's own prefix holds whatever the project's patterns are.
        ItemKind::Function => {
            (name.starts_with("test") || fits(name, &context.provenance.test_functions, "test"))
                && !item.decorators.iter().any(|name| name.ends_with("fixture"))
        }
        ItemKind::Class => {
            has_test_class_name(context, item) || item.members.iter().any(|member| is_test(context, member))
        }
        ItemKind::Statement => false,
    }
}

/// Whether pytest may call the function by its name alone.
pub(super) fn is_hook(context: &RuleContext<'_>, path: &str, difference: &Difference<'_>) -> bool {
    let name = difference.name.to_lowercase();
    if difference.kind == EditKind::Body {
        // The traces show who runs the body of a `setup_module`.
        return name.starts_with(PLUGIN_HOOK) && is_test_code(context, path);
    }
    difference.name.starts_with(PLUGIN_HOOK)
        || (HOOKS.iter().any(|start| name.starts_with(start)) && is_test_code(context, path))
}

/// Completes the edit if the difference is in a test or a class of tests. Tells whether nothing else can notice it.
pub(super) fn add_if_test(context: &RuleContext<'_>, difference: &Difference<'_>, edit: &mut Edit) -> bool {
    let path = &edit.place.clone();
    let Some(item) = difference.item().filter(|item| is_test_code(context, path) && is_test(context, item))
    else {
        return false;
    };
    let file = context.id_of_file(path);
    let id = id_of(&file, item);
    let (mut tests, mut subclass_files) = (vec![Target::Test(id.clone())], Vec::new());
    if let Some(class) = difference.class {
        // Subclasses inherit the test, under its own name.
        tests.push(Target::TestsNamed(item.own_name().into()));
        let paths = context.index.subclassing_files(class.own_name());
        subclass_files.extend(
            paths.iter().filter(|path| context.test_files.matches(path)).map(|path| context.id_of_file(path)),
        );
    }
    edit.targets.push(Target::AmongImporters(path.clone(), tests));
    match difference.kind {
        EditKind::Added => {
            edit.to_collect.extend(subclass_files);
            let is_collected = |class: &Item| {
                has_test_class_name(context, class)
                    || !class.arguments.is_empty()
                    || context.has_test(&id_of(&file, class))
            };
            if context.test_files.matches(path) && difference.class.is_none_or(is_collected) {
                edit.new_tests.extend(new_tests(context, &file, item));
            }
        }
        EditKind::Removed => {
            edit.to_collect.extend(subclass_files);
            if difference.class.is_none_or(stands_alone) && !item.name.contains('#') {
                edit.removed_tests.push(id);
            }
            let mut users = users::users_of_removed(&context.index, path, item.own_name());
            users.retain(|user| difference.class.is_none() || matches!(user, Target::Method(_)));
            edit.targets.push(Target::AmongImporters(path.clone(), users));
        }
        _ => {
            let may_have_cases = difference.items.iter().flatten().any(|item| !item.decorators.is_empty());
            if may_have_cases && context.has_test(&id) {
                edit.to_collect.push(id);
            }
        }
    }
    // Only importing the file can show whether that still works, so some test must be there to do so.
    !difference.affects_import
        || context.test_files.matches(path)
        || selects_any(context.suite, &edit.targets)
}

/// The ids of the tests in a new function or class. A class with other bases stands for its tests.
fn new_tests(context: &RuleContext<'_>, file: &str, item: &Item) -> Vec<String> {
    let mut ids = Vec::new();
    if item.kind != ItemKind::Class || !stands_alone(item) {
        ids.push(id_of(file, item));
        ids.retain(|id| !context.has_test(id));
    } else if has_test_class_name(context, item) || !item.arguments.is_empty() {
        for member in item.members.iter().filter(|member| is_test(context, member)) {
            ids.extend(new_tests(context, file, member));
        }
    }
    ids
}

/// The ids of the tests in a new file. Where its syntax may not show them all, the file stands for them.
pub(super) fn in_new_file(context: &RuleContext<'_>, path: &str, text: &str) -> Vec<String> {
    let has_doctests =
        text.contains(">>>") && (context.provenance.is_switched_on(DOCTESTS) || !Python.is_source(path));
    if !has_doctests && !context.test_files.matches(path) {
        return Vec::new();
    }
    let makes_tests = |item: &Item| {
        let is_test_name =
            |name: &String| name.to_lowercase().starts_with("test") && name != "TestCase" && name != "tests";
        item.kind == ItemKind::Statement && item.binds.iter().any(is_test_name)
    };
    let (file, mut ids) = (context.id_of_file(path), Vec::new());
    if let Ok(outline) = Outline::new(text)
        && Python.is_source(path)
        && !has_doctests
        && !text.contains("import *")
        && !outline.items.iter().any(makes_tests)
    {
        for item in outline.items.iter().filter(|item| is_test(context, item)) {
            ids.extend(new_tests(context, &file, item));
        }
    }
    if ids.is_empty() { vec![file] } else { ids }
}
