//! A parsed Python file: its tree, its tokens and its lines.

use ruff_python_ast::token::Token;
use ruff_python_ast::{Decorator, ModModule, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};
use ruff_text_size::{Ranged, TextSize};

use super::depth;
use crate::language::syntax::Lines;

/// Enough for the largest frames, which are those of a debug build. Only the pages in use take memory.
const STACK_PER_LEVEL: usize = 16 << 10;
const LEAST_STACK: usize = 512 << 10;

pub(super) struct File<'a> {
    pub source: &'a str,
    pub parsed: Parsed<ModModule>,
    line_ends: Vec<usize>,
}

/// Parses broken code too, as far as it goes. Gives `None` if the code is nested too deeply.
///
/// Ruff sets no limit on a tree's depth, and visits and drops it by recursion. So the tree lives only during
/// `read`, on a stack that is large enough for it.
pub(super) fn parse<T>(source: &str, read: impl FnOnce(&File<'_>) -> T) -> Option<T> {
    let stack = LEAST_STACK + depth::estimate(source)? * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let parsed = parse_unchecked_source(source, PySourceType::Python);
        let line_ends = source.match_indices('\n').map(|(at, _)| at).collect();
        Some(read(&File { source, parsed, line_ends }))
    })
}

impl<'a> File<'a> {
    pub fn module(&self) -> &ModModule {
        self.parsed.syntax()
    }

    pub fn text(&self, node: impl Ranged) -> &'a str {
        self.source.get(node.start().to_usize()..node.end().to_usize()).unwrap_or_default()
    }

    pub fn line_at(&self, offset: TextSize) -> u32 {
        self.line_ends.partition_point(|&end| end < offset.to_usize()) as u32 + 1
    }

    pub fn lines(&self, node: impl Ranged) -> Lines {
        (self.line_at(node.start()), self.line_at(node.end()))
    }

    /// The tokens that start in `start..end`, without comments. Unlike Ruff's `Tokens::in_range`, it takes any
    /// offsets, as broken code needs.
    pub fn tokens(&self, start: TextSize, end: TextSize) -> impl DoubleEndedIterator<Item = &Token> {
        let all = self.parsed.tokens();
        let [first, last] = [start, end].map(|offset| all.partition_point(|token| token.start() < offset));
        all.get(first..last).unwrap_or_default().iter().filter(|token| !token.kind().is_trivia())
    }

    /// What each decorator names, without its arguments.
    pub fn decorator_names(&self, decorators: &[Decorator]) -> Vec<String> {
        let texts = decorators.iter().map(|decorator| self.text(&decorator.expression));
        texts.map(|text| text.split('(').next().unwrap_or(text).trim().to_owned()).collect()
    }
}
