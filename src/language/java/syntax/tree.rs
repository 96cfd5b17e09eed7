//! Parsing Java, and walking tree-sitter's trees.

use tree_sitter::{Node, Parser, Tree};
use xxhash_rust::xxh3::Xxh3Default;

use crate::language::syntax::Lines;

pub(super) fn parse(source: &str) -> Tree {
    let mut parser = Parser::new();
    // Unlike `tree-sitter-java`, this grammar reads Java 25.
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).expect("the grammar fits the library");
    parser.parse(source, None).expect("nothing cancels the parser")
}

pub(super) fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub(super) fn field<'a>(node: Node<'_>, name: &str, source: &'a str) -> &'a str {
    node.child_by_field_name(name).map_or("", |child| text(child, source))
}

pub(super) fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

pub(super) fn lines(node: Node<'_>) -> Lines {
    (line(node), node.end_position().row as u32 + 1)
}

/// A node's children, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

pub(super) fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(Node::is_named).collect()
}

/// Visits a tree in the order of the source, without recursion. `visit` gets a node, its parent and a state.
/// It returns the state for the node's children, or `None` to skip them.
pub(super) fn descend<'t, S: Clone>(
    top: Node<'t>,
    state: S,
    mut visit: impl FnMut(Node<'t>, Node<'t>, S) -> Option<S>,
) {
    let mut ahead = vec![(top, top, state)];
    while let Some((node, parent, state)) = ahead.pop() {
        if let Some(state) = visit(node, parent, state)
            && node.child_count() > 0
        {
            ahead.extend(children(node).into_iter().rev().map(|child| (child, node, state.clone())));
        }
    }
}

pub(super) fn tokens<'a>(nodes: &[Node<'_>], source: &'a str) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    for &top in nodes {
        descend(top, (), |node, _, ()| {
            if node.child_count() == 0 {
                tokens.push(text(node, source));
            }
            Some(())
        });
    }
    tokens
}

/// A digest of a walk. `visit` adds a node's words, and gives the children that count, if it has any.
/// Commas and brackets count only by the structure that they make.
pub(super) fn digest<'t>(
    nodes: &[Node<'t>],
    mut visit: impl FnMut(Node<'t>, &mut dyn FnMut(&str)) -> Option<Vec<Node<'t>>>,
) -> u64 {
    let mut hasher = Xxh3Default::new();
    let mut add = |word: &str| {
        hasher.update(word.as_bytes());
        hasher.update(&[0xff]);
    };
    // `None` closes a node.
    let mut ahead: Vec<_> = nodes.iter().rev().copied().map(Some).collect();
    while let Some(next) = ahead.pop() {
        let Some(node) = next else {
            add(")");
            continue;
        };
        match node.kind() {
            "," | "(" | ")" => {}
            "parenthesized_expression" => ahead.extend(children(node).into_iter().rev().map(Some)),
            _ => {
                if let Some(parts) = visit(node, &mut add) {
                    ahead.push(None);
                    ahead.extend(parts.into_iter().rev().map(Some));
                }
            }
        }
    }
    hasher.digest()
}

pub(super) fn is_field(node: Node<'_>, parent: Node<'_>, name: &str) -> bool {
    parent.child_by_field_name(name) == Some(node)
}
