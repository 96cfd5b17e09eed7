//! What whytest knows of Python's syntax, from tree-sitter.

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
use tree_sitter::{Node, Parser, Tree};

pub(crate) use caches::{FALLBACKS, Keeper, Keeping, keepers};
pub(crate) use definitions::{Definition, definitions, shape};
pub(crate) use mentions::{Mention, Role, mentions};
pub(crate) use mutations::mutations;
pub(crate) use outline::{Item, Kind, Outline};

/// The first and the last, from 1.
pub(crate) type Lines = (u32, u32);

pub(crate) fn is_python(path: &str) -> bool {
    path.ends_with(".py")
}

/// By its path alone, as the recorder decides it.
pub(crate) fn is_test_code(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or(path);
    file.starts_with("test_")
        || file.ends_with("_test.py")
        || matches!(file, "conftest.py" | "tests.py")
        || parts.any(|folder| matches!(folder, "tests" | "test"))
}

/// `inner`, of `outer.<locals>.inner#2`.
pub(crate) fn own_name(name: &str) -> &str {
    name.rsplit('.').next().and_then(|last| last.split('#').next()).unwrap_or(name)
}

pub(crate) fn parse(source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("the grammar fits the library");
    parser.parse(source, None).expect("nothing cancels the parser")
}

fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

fn field<'a>(node: Node<'_>, name: &str, source: &'a str) -> &'a str {
    node.child_by_field_name(name).map_or("", |child| text(child, source))
}

fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

fn lines(node: Node<'_>) -> Lines {
    (line(node), node.end_position().row as u32 + 1)
}

/// Without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(Node::is_named).collect()
}

/// In the order of the source, without recursion. `visit` gives the state for a node's children, or skips them.
fn descend<'t, S: Clone>(top: Node<'t>, state: S, mut visit: impl FnMut(Node<'t>, Node<'t>, S) -> Option<S>) {
    let mut ahead = vec![(top, top, state)];
    while let Some((node, parent, state)) = ahead.pop() {
        if let Some(state) = visit(node, parent, state).filter(|_| node.child_count() > 0) {
            ahead.extend(children(node).into_iter().rev().map(|child| (child, node, state.clone())));
        }
    }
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

fn is_field(node: Node<'_>, parent: Node<'_>, name: &str) -> bool {
    parent.child_by_field_name(name) == Some(node)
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
