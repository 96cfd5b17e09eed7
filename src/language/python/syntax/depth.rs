//! Estimates how deep a file's syntax tree is, before it is built.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

/// Python 3.14 gives up soon after this many, and earlier versions well before.
pub(super) const MOST_LEVELS: usize = 20_000;
/// Python allows 200 open brackets and 100 open blocks.
const MOST_GROUPS: usize = 300;

/// A pair of brackets, or an indented block.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The depth at which each of its items starts.
    start: usize,
    deepest: usize,
}

/// Counts each operator, keyword and bracket as one more level, until a comma or a line's end starts another
/// item. So `a + b + c` has two levels, and `[a + b, c + d]` has two. Gives `None` if there are too many.
pub(super) fn estimate(source: &str) -> Option<usize> {
    let mut lexer = lexer::lex(source, Mode::Module);
    let (mut group, mut outer_groups) = (Group::default(), Vec::new());
    let (mut depth, mut deepest) = (0, 0);
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Some(deepest),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => {
                depth += 1;
                outer_groups.push(group);
                group = Group { start: depth, deepest: depth };
            }
            // What follows a bracket may have all of it as an operand, as in `(a + b) + c`.
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                depth = group.deepest;
                group = outer_groups.pop().unwrap_or_default();
            }
            TokenKind::Dedent => {
                group = outer_groups.pop().unwrap_or_default();
                depth = group.start;
            }
            TokenKind::Comma => depth = group.start,
            TokenKind::Newline => {
                // Outside brackets, each open group is a block.
                group.start = outer_groups.len();
                depth = group.start;
            }
            // These go on past a comma, as in `lambda a, b: lambda c, d: e`.
            TokenKind::Lambda | TokenKind::Yield => {
                depth += 1;
                group.start = depth;
            }
            kind if kind.is_operator() || kind.is_keyword() => depth += 1,
            _ => {}
        }
        group.deepest = group.deepest.max(depth);
        deepest = deepest.max(depth);
        if depth > MOST_LEVELS || outer_groups.len() > MOST_GROUPS {
            return None;
        }
    }
}
