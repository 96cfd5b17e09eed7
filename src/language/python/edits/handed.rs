//! Finds out whether a function or a class is handed to a library, which may read its docstring or its signature
//! without running it.

use super::users::module_name;
use crate::language::index::{SourceIndex, SourceText};
use crate::language::python::syntax::{Item, ItemKind};
use crate::language::syntax::{Mention, Role, Usage};
use crate::model::edit::Target;
use crate::model::names::without_file;

/// The code that hands an item on. `class` is the one that it is a method of.
pub(super) fn targets(index: &SourceIndex<'_>, path: &str, item: &Item, class: Option<&Item>) -> Vec<Target> {
    let Some(source) = index.sources.iter().find(|source| source.path == path) else { return Vec::new() };
    let mut decorators = [Some(item), class].into_iter().flatten().flat_map(|item| &item.decorators);
    let own_class = if item.kind == ItemKind::Class { Some(item) } else { class };
    if decorators.any(|name| is_decorator_of_library(index, source, name))
        || own_class.is_some_and(|class| has_base_of_library(index, class.own_name()))
    {
        return vec![Target::Module(path.into())];
    }
    match (item.kind, class) {
        (ItemKind::Class, _) => Vec::new(),
        (_, Some(class)) if matches!(item.own_name(), "__init__" | "__call__") => {
            passers(index, class.own_name(), |mention| mention.usage == Usage::PassedInHeader)
        }
        (_, Some(_)) => passers(index, item.own_name(), |mention| matches!(mention.role, Role::Attribute(_))),
        (_, None) => passers(index, item.own_name(), |mention| {
            mention.role == Role::Name || mention.role == Role::Attribute(module_name(path).into())
        }),
    }
}

fn passers(index: &SourceIndex<'_>, name: &str, is_meant: impl Fn(&Mention) -> bool) -> Vec<Target> {
    let mut targets = Vec::new();
    for source in index.sources.iter().filter(|source| source.text.contains(name)) {
        for mention in source.mentions().iter().filter(|mention| mention.word == name && is_meant(mention)) {
            match mention.usage {
                Usage::Passed => targets.push(index.user(source, mention)),
                Usage::PassedInHeader => targets.push(Target::ModuleCode(source.path.into())),
                Usage::Plain | Usage::Changed => {}
            }
        }
    }
    targets
}

/// The top-level module that a file imports a name from, which is empty for a relative import.
fn origin<'a>(source: &'a SourceText<'_>, name: &str) -> Option<&'a str> {
    source.mentions().iter().find_map(|mention| match &mention.role {
        Role::Import(statement, _) if mention.word == name => {
            statement.split_whitespace().nth(1)?.split(['.', ',']).next()
        }
        _ => None,
    })
}

fn is_own(index: &SourceIndex<'_>, module: &str) -> bool {
    let has_it =
        |source: &SourceText<'_>| source.path.trim_end_matches(".py").split('/').any(|part| part == module);
    module.is_empty() || index.sources.iter().any(has_it)
}

/// pytest reads no docstring of a test or a fixture.
fn is_library(index: &SourceIndex<'_>, module: &str) -> bool {
    let is_for_types = module.starts_with("typing");
    module != "pytest"
        && !is_for_types
        && index.suite.recording.provenance().loaded.contains(module)
        && !is_own(index, module)
}

/// One of a library, such as `click.command`, or a method of its object, such as `app.get`.
fn is_decorator_of_library(index: &SourceIndex<'_>, source: &SourceText<'_>, decorator: &str) -> bool {
    let (root, last) =
        (decorator.split('.').next().unwrap_or(decorator), decorator.rsplit('.').next().unwrap_or(decorator));
    if let Some(module) = origin(source, root).filter(|module| !is_own(index, module)) {
        return is_library(index, module);
    }
    let is_own_function =
        || index.suite.all_methods().any(|method| without_file(index.suite.method_id(method)) == last);
    root != last && !matches!(last, "setter" | "getter" | "deleter") && !is_own_function()
}

fn has_base_of_library(index: &SourceIndex<'_>, class: &str) -> bool {
    let (mut classes, mut next) = (vec![class.to_owned()], 0);
    while let Some(name) = classes.get(next).cloned() {
        let (role, header) = (Role::Base(name.clone()), format!("class {name}"));
        for source in index.sources.iter().filter(|source| source.text.contains(&header)) {
            for base in source.mentions().iter().filter(|mention| mention.role == role) {
                if origin(source, &base.word).is_some_and(|module| is_library(index, module)) {
                    return true;
                } else if !classes.contains(&base.word) {
                    classes.push(base.word.clone());
                }
            }
        }
        next += 1;
    }
    false
}
