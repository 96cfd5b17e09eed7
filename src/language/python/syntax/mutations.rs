//! The small mistakes that could be made in each function.

use std::ops::Range;

use tree_sitter::Node;

use super::{functions, is_docstring, parse, statements};
use crate::language::syntax::tree::{children, descend, field, is_field, text};
use crate::model::suite::MutationKind::{Condition, Constant, Operator, Return};
use crate::model::suite::{Mutation, MutationKind};

/// A mutation that spans more lines than this is dropped.
const MOST_LINES: usize = 6;

const ARITHMETIC: [(&str, &str); 12] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("//", "*"),
    ("%", "//"),
    ("**", "*"),
    ("<<", ">>"),
    (">>", "<<"),
    ("&", "|"),
    ("|", "&"),
    ("^", "&"),
];
const COMPARISONS: [(&str, &[&str]); 10] = [
    ("<", &["<=", ">="]),
    ("<=", &["<", ">"]),
    (">", &[">=", "<="]),
    (">=", &[">", "<"]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("in", &["not in"]),
    ("not in", &["in"]),
    ("is", &["is not"]),
    ("is not", &["is"]),
];
/// The arguments of these functions are messages, which few tests check, so they are not mutated.
const REPORTERS: [&str; 8] = ["print", "warn", "warning", "debug", "info", "error", "exception", "critical"];

/// A kind of mutation, the bytes to replace, and the new text.
type Swap = (MutationKind, Range<usize>, String);

/// Each function's name, with its mutations in the order of the source. Layout and comments do not change that order.
pub(crate) fn mutations(source: &str) -> Vec<(String, Vec<Mutation>)> {
    let tree = parse(source);
    let of_function = |(name, node, _)| {
        let mut swaps = Vec::new();
        for statement in statements(node) {
            descend(statement, (), |node, parent, ()| {
                if is_left_alone(node, parent, source) {
                    return None;
                }
                swaps.extend(swaps_of(node, parent, source));
                (node.kind() != "string" && node.kind() != "concatenated_string").then_some(())
            });
        }
        (name, swaps.into_iter().filter_map(|swap| in_whole_lines(swap, source)).collect())
    };
    functions(tree.root_node(), source).into_iter().map(of_function).collect()
}

fn is_left_alone(node: Node<'_>, parent: Node<'_>, source: &str) -> bool {
    let callee = || field(parent, "function", source).rsplit('.').next().unwrap_or_default();
    match node.kind() {
        "function_definition" | "decorated_definition" | "class_definition" => true,
        "type" | "case_pattern" | "assert_statement" | "raise_statement" => true,
        "argument_list" => REPORTERS.contains(&callee()),
        _ => is_docstring(node),
    }
}

fn swaps_of(node: Node<'_>, parent: Node<'_>, source: &str) -> Vec<Swap> {
    let (written, parts) = (text(node, source), children(node));
    let swap = |kind, node: Node<'_>, new: &str| (kind, node.byte_range(), new.to_owned());
    let operator = node.child_by_field_name("operator");
    let is_condition = match parent.kind() {
        "if_statement" | "elif_clause" => is_field(node, parent, "condition"),
        "conditional_expression" => children(parent).get(2) == Some(&node),
        outer => outer == "if_clause" && node.is_named(),
    };
    // A comparison is negated through its operator, and `not` by dropping it.
    let is_negated = is_condition && !matches!(node.kind(), "comparison_operator" | "not_operator");
    let is_one_term =
        matches!(node.kind(), "identifier" | "attribute" | "call" | "subscript" | "parenthesized_expression");
    let negation = if is_one_term { format!("not {written}") } else { format!("not ({written})") };
    let mut swaps = Vec::new();
    if is_negated {
        swaps.push(swap(Condition, node, &negation));
    }
    match (node.kind(), operator) {
        ("binary_operator" | "augmented_assignment", Some(operator))
            if parts.iter().all(|part| part.kind() != "string") =>
        {
            let (sign, ending) =
                operator.kind().strip_suffix('=').map_or((operator.kind(), ""), |sign| (sign, "="));
            if let Some((_, other)) = ARITHMETIC.iter().find(|&&(own, _)| own == sign) {
                swaps.push(swap(Operator, operator, &format!("{other}{ending}")));
            }
        }
        ("unary_operator", Some(operator)) if operator.kind() == "-" => {
            swaps.push(swap(Operator, operator, "+"))
        }
        ("boolean_operator", Some(operator)) => {
            swaps.push(swap(Condition, operator, if operator.kind() == "and" { "or" } else { "and" }));
        }
        ("not_operator", _) if let [word, operand] = parts[..] => {
            swaps.push((Condition, word.start_byte()..operand.start_byte(), String::new()));
        }
        ("comparison_operator", _) => {
            for part in parts {
                let others = COMPARISONS
                    .iter()
                    .filter(|&&(own, _)| own == part.kind())
                    .flat_map(|&(_, others)| others);
                swaps.extend(others.map(|other| swap(Condition, part, other)));
            }
        }
        ("return_statement", _)
            if let [_, value] = parts[..]
                && !matches!(value.kind(), "none" | "true" | "false") =>
        {
            swaps.push(swap(Return, node, "return None"));
        }
        _ if parent.kind() == "while_statement" => {}
        _ => {
            let kind = if parent.kind() == "return_statement" { Return } else { Constant };
            swaps.extend(other_constant(node, source).map(|new| swap(kind, node, &new)));
        }
    }
    swaps
}

fn other_constant(node: Node<'_>, source: &str) -> Option<String> {
    let written = text(node, source);
    match (node.kind(), &children(node)[..]) {
        ("true", _) => Some("False".into()),
        ("false", _) => Some("True".into()),
        ("integer", _) => {
            let plain = written.to_lowercase().replace('_', "");
            let bases = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
            let (digits, radix) =
                bases.iter().find_map(|(start, radix)| Some((plain.strip_prefix(start)?, *radix)))?;
            Some(u128::from_str_radix(digits, radix).ok()?.checked_add(1)?.to_string())
        }
        ("float", _) => {
            let value: f64 = written.replace('_', "").parse().ok()?;
            (value + 1.0 != value).then(|| format!("{:?}", value + 1.0))
        }
        ("string", [start, inside @ ..]) if inside.iter().all(|part| part.kind() != "interpolation") => {
            let (quote, rest) = written.split_at(start.byte_range().len());
            Some(format!("{quote}XX{rest}"))
        }
        _ => None,
    }
}

fn in_whole_lines((kind, range, new): Swap, source: &str) -> Option<Mutation> {
    let start = source[..range.start].rfind('\n').map_or(0, |end| end + 1);
    let end = source[range.end..].find('\n').map_or(source.len(), |length| range.end + length);
    let head = &source[start..range.start];
    // As in `if(a)` and `return'a'`.
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let gap = if head.ends_with(is_word) && new.starts_with(is_word) { " " } else { "" };
    (source[start..end].lines().count() <= MOST_LINES).then(|| Mutation {
        kind,
        line: source[..start].matches('\n').count() as u32 + 1,
        before: source[start..end].to_owned(),
        after: [head, gap, &new, &source[range.end..end]].concat(),
    })
}
