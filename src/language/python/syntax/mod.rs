//! Python's syntax, from tree-sitter.

mod caches;
mod definitions;
mod digest;
mod mentions;
mod mutations;
mod outline;
#[cfg(test)]
mod tests;
mod validity;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, Tree};

pub(super) use self::mutations::mutations;
pub(crate) use self::outline::{Item, ItemKind, Outline};
use super::Python;
use crate::language::syntax::tree::{children, descend, field, is_field, named_children, text};
use crate::language::syntax::{Definition, MemoizedFunction, Mention, Syntax, Token};

impl Syntax for Python {
    fn grammar(&self) -> Language {
        tree_sitter_python::LANGUAGE.into()
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".py")
    }

    fn is_test_code(&self, path: &str) -> bool {
        let mut parts = path.rsplit('/');
        let file = parts.next().unwrap_or(path);
        file.starts_with("test_")
            || file.ends_with("_test.py")
            || matches!(file, "conftest.py" | "tests.py")
            || parts.any(|folder| matches!(folder, "tests" | "test"))
    }

    fn constructor(&self) -> &'static str {
        "__init__"
    }

    fn definitions(&self, source: &str) -> Vec<Definition> {
        definitions::definitions(source)
    }

    fn defined_names_hash(&self, source: &str) -> u64 {
        definitions::defined_names_hash(source)
    }

    fn mentions(&self, source: &str) -> Vec<Mention> {
        mentions::mentions(source)
    }

    fn memoized(&self, source: &str) -> Vec<MemoizedFunction> {
        caches::memoized(source)
    }

    fn token(&self, node: Node<'_>, parent: Node<'_>) -> Option<Token> {
        let is_defined = || parent.kind().ends_with("definition") && is_field(node, parent, "name");
        match node.kind() {
            "comment" => Some(Token::Comment),
            "string" | "integer" | "float" | "true" | "false" | "none" => Some(Token::Literal),
            "interpolation" => Some(Token::Plain),
            "decorator" => Some(Token::Heading),
            "identifier" if is_defined() => Some(Token::Heading),
            _ => None,
        }
    }
}

fn parse(source: &str) -> Tree {
    Python.parse(source)
}

/// Each `def` at any depth, in the order of the source: its name as the recorder gives it, its node, and the
/// node around it that has its decorators.
fn functions<'t>(root: Node<'t>, source: &str) -> Vec<(String, Node<'t>, Node<'t>)> {
    let (mut found, mut namesakes) = (Vec::new(), FxHashMap::default());
    descend(root, String::new(), |node, parent, prefix| match node.kind() {
        "class_definition" => Some(format!("{prefix}{}.", field(node, "name", source))),
        "function_definition" => {
            let plain = format!("{prefix}{}", field(node, "name", source));
            let count = namesakes.entry(plain.clone()).and_modify(|count| *count += 1).or_insert(1);
            let name = if *count == 1 { plain.clone() } else { format!("{plain}#{count}") };
            found.push((name, node, if parent.kind() == "decorated_definition" { parent } else { node }));
            Some(format!("{plain}.<locals>."))
        }
        "expression_statement" | "return_statement" => None,
        _ => Some(prefix),
    });
    found
}

/// A function's body, less its docstring.
fn statements(function: Node<'_>) -> Vec<Node<'_>> {
    let mut body = function.child_by_field_name("body").map(named_children).unwrap_or_default();
    body.drain(..usize::from(body.first().is_some_and(|&first| is_docstring(first))));
    body
}

fn is_docstring(statement: Node<'_>) -> bool {
    let is_plain = |string: Node<'_>| children(string).iter().all(|part| part.kind() != "interpolation");
    statement.kind() == "expression_statement"
        && matches!(children(statement)[..], [only] if only.kind() == "string" && is_plain(only))
}

/// What each decorator names, without its arguments. `outer` is the node around a definition.
fn decorators(outer: Node<'_>, source: &str) -> Vec<String> {
    let all = children(outer).into_iter().filter(|child| child.kind() == "decorator");
    let name = |decorator| text(decorator, source)[1..].split(['(', '#']).next().unwrap_or("").trim().into();
    all.map(name).collect()
}
