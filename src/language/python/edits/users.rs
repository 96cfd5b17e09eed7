//! Finds the Python code that an edit to a name may affect without a call, as by an import, a string or
//! reflection.

use crate::language::index::{SourceIndex, SourceText};
use crate::language::syntax::{Mention, Role};
use crate::model::edit::Target;
use crate::model::names::split_file;

/// With these, code can reach a name that it does not mention.
const REFLECTION: [&str; 6] = ["getattr", "dir", "vars", "getmembers", "__dict__", "globals"];
const CLASS_REGISTRIES: [&str; 3] = ["__subclasses__", "__init_subclass__", "metaclass"];

/// What an import calls the file.
pub(crate) fn module_name(path: &str) -> &str {
    let plain = path.trim_end_matches(".py").trim_end_matches("/__init__");
    crate::language::file_name(plain)
}

/// A new function may hide a builtin or an import, or answer a lookup that used to fail.
pub(crate) fn users_of_new(
    index: &SourceIndex<'_>,
    path: &str,
    name: &str,
    is_visible_everywhere: bool,
) -> Vec<Target> {
    let module = module_name(path);
    let mut users = index.users(name, |source, mention| {
        mention.refers_to(name)
            && match &mention.role {
                Role::Attribute(owner) => owner == module,
                Role::Import(statement, _) => source.path == path || statement.contains(module),
                Role::Text => true,
                _ => source.path == path || is_visible_everywhere || source.text.contains("import *"),
            }
    });
    if let Some((start, _)) = name.trim_start_matches('_').split_once('_') {
        let is_start = |word: &str| {
            word.contains('_')
                && word.len() > 2
                && name.starts_with(word.split(['%', '{']).next().unwrap_or(word))
                && word.contains(start)
        };
        users.extend(
            index.users(&format!("{start}_"), |_, mention| {
                mention.role == Role::Text && is_start(&mention.word)
            }),
        );
    }
    users.extend(reflecting_on(index, path));
    users
}

/// Code that may list a module's names, or look up one that it computes.
fn reflecting_on(index: &SourceIndex<'_>, path: &str) -> Vec<Target> {
    let module = module_name(path);
    let is_aimed = |source: &SourceText<'_>, mention: &Mention| {
        let (line, word) = (source.line(mention).replace(' ', ""), &mention.word);
        let argument =
            line.split_once(&format!("{word}(")).and_then(|(_, rest)| rest.split([',', ')']).next());
        let is_own = source.path == path && (word == "globals" || line.contains("__name__"));
        is_own
            || argument.is_some_and(|argument| argument.rsplit('.').next() == Some(module))
            || mention.role == Role::Attribute(module.into())
    };
    let holds = |source: &&SourceText<'_>| {
        (source.path == path || source.text.contains(module))
            && REFLECTION.iter().any(|word| source.text.contains(word))
    };
    let uses = index
        .sources
        .iter()
        .filter(holds)
        .flat_map(|source| source.mentions().iter().map(move |mention| (source, mention)));
    let uses = uses.filter(|(source, mention)| {
        let is_builtin = mention.role == Role::Name
            || (mention.word != "globals" && matches!(mention.role, Role::Attribute(_)));
        REFLECTION.contains(&mention.word.as_str()) && is_builtin && is_aimed(source, mention)
    });
    uses.map(|(source, mention)| index.user(source, mention)).collect()
}

pub(crate) fn users_of_removed(index: &SourceIndex<'_>, path: &str, name: &str) -> Vec<Target> {
    let mut users = index.users(name, |_, mention| mention.refers_to(name));
    users.extend(reflecting_on(index, path));
    users
}

/// The code that may depend on a function's signature without running it: a test may inspect it or expect a
/// call to fail, and module code may wrap it. If the project uses `autospec`, whose mocks copy signatures,
/// any caller may. So may any caller of a generator or a coroutine, which `is_deferred` and may never start.
pub(crate) fn users_of_signature(index: &SourceIndex<'_>, name: &str, is_deferred: bool) -> Vec<Target> {
    let has_mocks = index.sources.iter().any(|source| source.text.contains("autospec"));
    let users = index.users(name, |_, mention| {
        mention.word == name
            && !name.starts_with("__")
            && matches!(mention.role, Role::Name | Role::Attribute(_))
    });
    users
        .into_iter()
        .filter(|user| {
            has_mocks
                || is_deferred
                || !matches!(user, Target::Method(method) if !index.suite.methods[*method].is_test_code)
        })
        .collect()
}

/// A class's methods, and the code that names the class. If a decorator or a registry may find the class
/// without its name, also every importer of its file.
pub(crate) fn users_of_class(index: &SourceIndex<'_>, path: &str, class: &str) -> Vec<Target> {
    let (family, mut users) = (index.family(class), reflecting_on(index, path));
    let is_decorated = |source: &SourceText<'_>, name: &str| {
        let lines: Vec<_> = source.text.lines().map(str::trim).collect();
        let is_class = |line: &str| {
            line.strip_prefix("class ").is_some_and(|rest| rest.split(['(', ':', '[']).next() == Some(name))
        };
        lines.windows(2).any(|pair| {
            is_class(pair[1])
                && !pair[0].contains("dataclass")
                && (pair[0].starts_with('@') || pair[0] == ")")
        })
    };
    for name in &family {
        let is_listed = |source: &SourceText<'_>, mention: &Mention| {
            mention.role == Role::Text
                && mention.word == *name
                && source.text.contains("__all__")
                && index.method_at(source.path, mention.line).is_none()
        };
        users.extend(index.users(name, |source, mention| {
            mention.refers_to(name)
                && !matches!(mention.role, Role::Import(..) | Role::Base(_))
                && !is_listed(source, mention)
        }));
        let is_member = |id: &str| {
            split_file(id).is_some_and(|(_, qualified)| qualified.split('.').any(|part| part == name))
        };
        users.extend(
            index
                .suite
                .all_methods()
                .filter(|&method| is_member(index.suite.method_id(method)))
                .map(Target::Method),
        );
        let homes =
            index.sources.iter().filter(|source| source.text.contains(name) && is_decorated(source, name));
        users.extend(homes.map(|source| Target::ModuleCode(source.path.into())));
    }
    let has_registry =
        index.sources.iter().any(|source| CLASS_REGISTRIES.iter().any(|word| source.text.contains(word)));
    let has_base = |source: &SourceText<'_>| {
        source.mentions().iter().any(|mention| mention.role == Role::Base(class.into()))
    };
    let is_registered =
        has_registry && index.sources.iter().any(|source| source.path == path && has_base(source));
    if is_registered {
        users.push(Target::ModuleCode(path.into()));
    }
    users
}

pub(crate) fn are_docstrings_read(index: &SourceIndex<'_>) -> bool {
    index.sources.iter().any(|source| source.text.contains("__doc__") || source.text.contains("getdoc"))
}

pub(crate) fn users_of_docstring(
    index: &SourceIndex<'_>,
    path: &str,
    name: &str,
    is_module: bool,
) -> Vec<Target> {
    index.users("doc", |source, mention| match (mention.word.as_str(), &mention.role) {
        ("__doc__", Role::Attribute(owner)) => owner == name,
        ("__doc__", _) => is_module && source.path == path,
        ("getdoc" | "testmod" | "run_docstring_examples" | "DocTestSuite", _) => {
            let line = source.line(mention);
            line.contains(name) || line.contains(module_name(path))
        }
        _ => false,
    })
}

/// A new module may hide another, or answer an import that used to fail.
pub(crate) fn users_of_module(index: &SourceIndex<'_>, name: &str) -> Vec<Target> {
    index.users(name, |source, mention| match &mention.role {
        Role::Import(..) => mention.word == name,
        Role::Text => mention.refers_to(name) && source.line(mention).contains("import"),
        _ => false,
    })
}
