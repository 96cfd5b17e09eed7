//! Walking tree-sitter's trees.

use tree_sitter::Node;

use super::Lines;

pub(crate) fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub(crate) fn field<'a>(node: Node<'_>, name: &str, source: &'a str) -> &'a str {
    node.child_by_field_name(name).map_or("", |child| text(child, source))
}

pub(crate) fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

pub(crate) fn lines(node: Node<'_>) -> Lines {
    (line(node), node.end_position().row as u32 + 1)
}

/// Without comments.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

pub(crate) fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(Node::is_named).collect()
}

/// In the order of the source, without recursion. `visit` gives the state for a node's children, or skips them.
pub(crate) fn descend<'t, S: Clone>(
    top: Node<'t>,
    state: S,
    mut visit: impl FnMut(Node<'t>, Node<'t>, S) -> Option<S>,
) {
    let mut ahead = vec![(top, top, state)];
    while let Some((node, parent, state)) = ahead.pop() {
        if let Some(state) = visit(node, parent, state).filter(|_| node.child_count() > 0) {
            ahead.extend(children(node).into_iter().rev().map(|child| (child, node, state.clone())));
        }
    }
}

pub(crate) fn is_field(node: Node<'_>, parent: Node<'_>, name: &str) -> bool {
    parent.child_by_field_name(name) == Some(node)
}
