//! Finds the Python code that may read a method's signature, a docstring or a new module.

use crate::language::index::SourceIndex;
use crate::language::syntax::Role;
use crate::model::edit::Target;

/// What an import calls the file.
pub(crate) fn module_name(path: &str) -> &str {
    let plain = path.trim_end_matches(".py").trim_end_matches("/__init__");
    crate::language::file_name(plain)
}

/// The code that may depend on a method's signature without running it: a test may inspect it or expect a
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
