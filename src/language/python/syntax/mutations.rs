//! The small mistakes that could be made in each function.

use std::ops::Range;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef as Node, Expr, Number, StmtFunctionDef, UnaryOp};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::file::{File, parse};
use super::tree::{descend, functions, is_annotation, is_field};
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
type Swap = (MutationKind, TextRange, String);

/// Each function's name, with its mutations in the order of the source. Layout and comments do not change that order.
/// A fault's id has its place in it, so the order must stay as it is.
pub(crate) fn mutations(source: &str) -> Vec<(String, Vec<Mutation>)> {
    let read = |file: &File<'_>| {
        let all = functions(file.module()).into_iter();
        all.map(|(name, function)| (name, of_function(function, file))).collect()
    };
    parse(source, read).unwrap_or_default()
}

fn of_function(function: &StmtFunctionDef, file: &File<'_>) -> Vec<Mutation> {
    let mut mutator = Mutator { file, swaps: Vec::new() };
    for statement in &function.body {
        descend(statement, (), |node, parent, ()| {
            if is_left_alone(node, parent, file) {
                return None;
            }
            if is_condition(node, parent) {
                mutator.negate(node);
            }
            mutator.change(node, parent);
            (!is_string(node)).then_some(())
        });
    }
    mutator.swaps.into_iter().filter_map(|swap| in_whole_lines(swap, file.source)).collect()
}

fn is_left_alone(node: Node<'_>, parent: Node<'_>, file: &File<'_>) -> bool {
    match (node, parent) {
        (Node::StmtFunctionDef(_) | Node::StmtClassDef(_) | Node::StmtTypeAlias(_), _) => true,
        (Node::StmtAssert(_) | Node::StmtRaise(_), _) => true,
        (Node::Arguments(arguments), Node::ExprCall(call)) => {
            let callee = file.text(&*call.func).rsplit('.').next().unwrap_or_default();
            let is_loop = matches!(&*arguments.args, [Expr::Generator(only)] if !only.parenthesized);
            REPORTERS.contains(&callee) && !is_loop
        }
        (_, Node::StmtExpr(_)) if is_string(node) => node.range() == parent.range(),
        _ => node.is_pattern() || is_annotation(node, parent),
    }
}

fn is_condition(node: Node<'_>, parent: Node<'_>) -> bool {
    match parent {
        Node::StmtIf(statement) => is_field(node, &statement.test),
        Node::ExprIf(choice) => is_field(node, &choice.test),
        Node::Comprehension(clause) => clause.ifs.iter().any(|test| is_field(node, test)),
        Node::ElifElseClause(_) | Node::MatchCase(_) => node.is_expression(),
        _ => false,
    }
}

fn is_string(node: Node<'_>) -> bool {
    matches!(
        node,
        Node::ExprStringLiteral(_) | Node::ExprBytesLiteral(_) | Node::ExprFString(_) | Node::ExprTString(_)
    )
}

/// Whether it is a string in one pair of quotes.
fn is_one_string(node: Node<'_>) -> bool {
    match node {
        Node::ExprStringLiteral(string) => !string.value.is_implicit_concatenated(),
        Node::ExprBytesLiteral(string) => !string.value.is_implicit_concatenated(),
        Node::ExprFString(string) => !string.value.is_implicit_concatenated(),
        Node::ExprTString(string) => !string.value.is_implicit_concatenated(),
        _ => false,
    }
}

struct Mutator<'a> {
    file: &'a File<'a>,
    swaps: Vec<Swap>,
}

impl Mutator<'_> {
    fn swap(&mut self, kind: MutationKind, old: TextRange, new: &str) {
        self.swaps.push((kind, old, new.to_owned()));
    }

    fn negate(&mut self, condition: Node<'_>) {
        let whole = self.with_brackets(condition);
        let written = self.file.text(whole);
        let negation = match condition {
            _ if whole != condition.range() => format!("not {written}"),
            // A comparison is negated through its operator, and `not` by dropping it.
            Node::ExprCompare(_) => return,
            Node::ExprUnaryOp(unary) if unary.op == UnaryOp::Not => return,
            Node::ExprName(_) | Node::ExprAttribute(_) | Node::ExprCall(_) | Node::ExprSubscript(_) => {
                format!("not {written}")
            }
            _ => format!("not ({written})"),
        };
        self.swap(Condition, whole, &negation);
    }

    fn change(&mut self, node: Node<'_>, parent: Node<'_>) -> Option<()> {
        match node {
            Node::ExprBinOp(binary) => {
                self.arithmetic(&binary.left, binary.op.as_str(), &binary.right, "")?
            }
            Node::StmtAugAssign(update) => {
                self.arithmetic(&update.target, update.op.as_str(), &update.value, "=")?
            }
            Node::ExprUnaryOp(unary) => {
                let mut tokens = self.file.tokens(unary.start(), unary.end());
                let (sign, next) = (tokens.next()?.range(), tokens.next()?.start());
                match unary.op {
                    UnaryOp::USub => self.swap(Operator, sign, "+"),
                    UnaryOp::Not => self.swap(Condition, sign.cover_offset(next), ""),
                    UnaryOp::UAdd | UnaryOp::Invert => {}
                }
            }
            // The last operator is the outermost, as in `a + b + c`.
            Node::ExprBoolOp(chain) => {
                for pair in chain.values.windows(2).rev() {
                    let other = if chain.op.is_and() { "or" } else { "and" };
                    self.swap(Condition, self.operator(&pair[0], &pair[1])?, other);
                }
            }
            Node::ExprCompare(chain) => {
                let lefts = [&*chain.left].into_iter().chain(&chain.comparators);
                for ((left, right), sign) in lefts.zip(&chain.comparators).zip(&chain.ops) {
                    for other in COMPARISONS.iter().find(|&&(own, _)| own == sign.as_str())?.1 {
                        self.swap(Condition, self.operator(left, right)?, other);
                    }
                }
            }
            Node::StmtReturn(statement) => {
                let value = self.with_brackets(statement.value.as_deref()?.into());
                if !matches!(self.file.text(value), "None" | "True" | "False") {
                    self.swap(Return, statement.range, "return None");
                }
            }
            _ => {
                let new = other_constant(node, self.file.text(node))?;
                match parent {
                    Node::StmtWhile(_) if self.is_bare(node) => {}
                    Node::StmtReturn(_) if self.is_bare(node) => self.swap(Return, node.range(), &new),
                    _ => self.swap(Constant, node.range(), &new),
                }
            }
        }
        Some(())
    }

    fn arithmetic(&mut self, left: &Expr, sign: &str, right: &Expr, ending: &str) -> Option<()> {
        let (_, other) = ARITHMETIC.iter().find(|&&(own, _)| own == sign)?;
        // No other operator works on a string.
        if ![left, right].into_iter().any(|side| is_one_string(side.into()) && self.is_bare(side.into())) {
            self.swap(Operator, self.operator(left, right)?, &format!("{other}{ending}"));
        }
        Some(())
    }

    fn operator(&self, left: &Expr, right: &Expr) -> Option<TextRange> {
        let between = self.file.tokens(left.end(), right.start());
        let words = between.filter(|token| !matches!(token.kind(), TokenKind::Lpar | TokenKind::Rpar));
        words.map(Ranged::range).reduce(TextRange::cover)
    }

    fn with_brackets(&self, node: Node<'_>) -> TextRange {
        let before = self.file.tokens(TextSize::default(), node.start()).rev();
        let after = self.file.tokens(node.end(), self.file.module().end());
        let pairs = before
            .zip(after)
            .take_while(|(open, close)| (open.kind(), close.kind()) == (TokenKind::Lpar, TokenKind::Rpar));
        pairs.last().map_or(node.range(), |(open, close)| open.range().cover(close.range()))
    }

    fn is_bare(&self, node: Node<'_>) -> bool {
        self.with_brackets(node) == node.range()
    }
}

fn other_constant(node: Node<'_>, written: &str) -> Option<String> {
    match node {
        Node::ExprBooleanLiteral(boolean) => Some(if boolean.value { "False" } else { "True" }.into()),
        Node::ExprNumberLiteral(number) => match number.value {
            Number::Int(_) => {
                let plain = written.to_lowercase().replace('_', "");
                let bases = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
                let (digits, radix) =
                    bases.iter().find_map(|(start, radix)| Some((plain.strip_prefix(start)?, *radix)))?;
                Some(u128::from_str_radix(digits, radix).ok()?.checked_add(1)?.to_string())
            }
            Number::Float(value) => (value + 1.0 != value).then(|| format!("{:?}", value + 1.0)),
            Number::Complex { .. } => None,
        },
        Node::ExprFString(string) if string.value.elements().any(|part| part.is_interpolation()) => None,
        Node::ExprTString(string) if string.value.elements().any(|part| part.is_interpolation()) => None,
        _ if is_one_string(node) => {
            let quoted = written.trim_start_matches(char::is_alphabetic);
            let quotes = if quoted.starts_with("'''") || quoted.starts_with(r#"""""#) { 3 } else { 1 };
            let (start, rest) = written.split_at_checked(written.len() - quoted.len() + quotes)?;
            Some(format!("{start}XX{rest}"))
        }
        _ => None,
    }
}

fn in_whole_lines((kind, range, new): Swap, source: &str) -> Option<Mutation> {
    let range = Range::<usize>::from(range);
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
