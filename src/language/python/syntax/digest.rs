//! A digest of code that comments, layout, quotes and spare brackets do not change.

use tree_sitter::Node;

use crate::language::syntax::tree::{self, children, is_field, text};

/// In these, a comma after the only item makes a tuple.
const COMMA_MATTERS: [&str; 6] =
    ["subscript", "pattern_list", "tuple_pattern", "expression_statement", "case_clause", "type_parameter"];

/// A larger field of an f-string counts by its text, which bounds the recursion.
const LARGEST_FIELD: usize = 500;

/// The bodies of functions are left out: each has a digest of its own.
pub(super) fn digest(nodes: &[Node<'_>], source: &str) -> u64 {
    tree::digest(nodes, |node, add| {
        match node.kind() {
            ";" => {}
            "string" => add(&string(&[node], source)),
            "concatenated_string" => add(&string(&children(node), source)),
            "format_specifier" => add(text(node, source)),
            "integer" | "float" => add(&number(text(node, source))),
            _ if node.child_count() == 0 => add(text(node, source)),
            kind => {
                let mut parts = children(node);
                add(match kind {
                    "expression_list" => "tuple",
                    "pattern_list" => "tuple_pattern",
                    _ => kind,
                });
                if COMMA_MATTERS.contains(&kind) && parts.iter().any(|part| part.kind() == ",") {
                    add(",");
                }
                parts.retain(|&part| match kind {
                    "function_definition" => !is_field(part, node, "body"),
                    "class_definition" => part.kind() != "argument_list" || part.named_child_count() > 0,
                    _ => true,
                });
                return Some(parts);
            }
        }
        None
    })
}

fn number(literal: &str) -> String {
    let plain = literal.to_lowercase().replace('_', "");
    let is_float = plain.contains(['.', 'e']);
    if is_float && let Ok(value) = plain.parse::<f64>() { format!("{value:?}") } else { plain }
}

/// The value of adjacent literals, with each change of prefix. Rare escapes stay as they are spelled.
pub(super) fn string(literals: &[Node<'_>], source: &str) -> String {
    let (mut value, mut last_prefix) = (String::new(), None);
    for &literal in literals {
        let parts = children(literal);
        let [start, .., end] = parts[..] else { continue };
        let prefix = text(start, source).trim_end_matches(['"', '\'']).to_lowercase();
        let kind = prefix.replace(['r', 'u'], "");
        if last_prefix.replace(kind.clone()).as_ref() != Some(&kind) {
            value.extend([&kind, "\u{1}"]);
        }
        // The closing token takes in the backslashes before it.
        let quotes = text(start, source).len() - prefix.len();
        let (mut inside, mut done) = (String::new(), start.end_byte());
        for &part in parts.iter().filter(|part| part.kind() == "interpolation") {
            // With `=`, a field prints its own text.
            let field = children(part);
            if field.iter().all(|token| token.kind() != "=") && part.descendant_count() < LARGEST_FIELD {
                inside += &format!(
                    "{}{{{}}}",
                    source.get(done..part.start_byte()).unwrap_or_default(),
                    digest(&field, source)
                );
                done = part.end_byte();
            }
        }
        inside += source.get(done..end.end_byte().saturating_sub(quotes)).unwrap_or_default();
        let mut letters = inside.chars();
        while let Some(letter) = letters.next() {
            let escaped = if letter == '\\' && !prefix.contains('r') { letters.next() } else { None };
            match escaped {
                None => value.push(letter),
                Some('\n') => {}
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some(same @ ('\\' | '\'' | '"')) => value.push(same),
                Some(other) => value.extend(['\0', other]),
            }
        }
    }
    value
}
