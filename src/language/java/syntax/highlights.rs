//! What to highlight in Java code.

use std::ops::Range;

use tree_sitter::Node;

use super::tree::{is_field, parse};
use crate::language::syntax::Token;

pub(super) fn highlights(code: &str) -> Vec<(Range<usize>, Token)> {
    let (tree, mut spans) = (parse(code), Vec::new());
    let mut ahead = vec![(tree.root_node(), tree.root_node())];
    while let Some((node, parent)) = ahead.pop() {
        if let Some(token) = token(node, parent) {
            spans.push((node.byte_range(), token));
        }
        ahead.extend(node.children(&mut node.walk()).map(|child| (child, node)));
    }
    spans
}

fn token(node: Node<'_>, parent: Node<'_>) -> Option<Token> {
    let is_heading = || parent.kind().ends_with("_declaration") || parent.kind().ends_with("annotation");
    match node.kind() {
        "line_comment" | "block_comment" => Some(Token::Comment),
        "this" | "super" | "modifier" | "void_type" | "boolean_type" => Some(Token::Keyword),
        "@" => Some(Token::Heading),
        "identifier" if is_heading() && is_field(node, parent, "name") => Some(Token::Heading),
        "class_literal" => None,
        kind if kind.ends_with("_literal") || matches!(kind, "true" | "false") => Some(Token::Literal),
        kind if !node.is_named() && kind.starts_with(char::is_alphabetic) => Some(Token::Keyword),
        _ => None,
    }
}
