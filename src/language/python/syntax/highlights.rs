//! What to highlight in Python code. It goes by tokens, as a few lines of a file may have no sound tree.

use std::ops::Range;

use ruff_python_ast::token::TokenKind as Kind;
use ruff_text_size::Ranged;

use super::file::{File, parse};
use crate::language::syntax::Token;

pub(super) fn highlights(code: &str) -> Vec<(Range<usize>, Token)> {
    parse(code, spans).unwrap_or_default()
}

fn spans(file: &File<'_>) -> Vec<(Range<usize>, Token)> {
    let (mut spans, mut last) = (Vec::new(), Kind::Newline);
    // In a decorator, where its last token ended.
    let mut decorator_end = None;
    for token in file.parsed.tokens() {
        let (kind, bytes) = (token.kind(), Range::<usize>::from(token.range()));
        if kind == Kind::Newline {
            decorator_end = None;
        } else if kind == Kind::At && matches!(last, Kind::Newline | Kind::Indent | Kind::Dedent) {
            decorator_end = Some(bytes.start);
        }
        if let Some(end) = &mut decorator_end {
            spans.push((bytes.start.min(*end)..bytes.end, Token::Heading));
            *end = bytes.end;
        }
        match kind {
            Kind::Comment => spans.push((bytes, Token::Comment)),
            Kind::Name if matches!(last, Kind::Def | Kind::Class) => spans.push((bytes, Token::Heading)),
            Kind::Int | Kind::Float | Kind::Complex => spans.push((bytes, Token::Literal)),
            _ if kind.is_singleton() || token.string_flags().is_some() => spans.push((bytes, Token::Literal)),
            _ if kind.is_keyword() => spans.push((bytes, Token::Keyword)),
            _ => {}
        }
        if !kind.is_trivia() {
            last = kind;
        }
    }
    spans
}
