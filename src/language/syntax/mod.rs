//! What whytest asks of a language's source code, and the terms of the answers.

mod definitions;
pub(crate) mod tree;

use tree_sitter::{Language, Node, Parser, Tree};

pub(crate) use definitions::{Definition, hash};

pub(crate) trait Syntax: Sync {
    fn grammar(&self) -> Language;
    fn is_source(&self, path: &str) -> bool;
    /// By its path alone.
    fn is_test_code(&self, path: &str) -> bool;
    /// The own name of each method that makes an object.
    fn constructor(&self) -> &'static str;
    /// Broken code is read as far as it goes.
    fn definitions(&self, source: &str) -> Vec<Definition>;
    /// Equal for two versions of a file that define the same names. It costs far less than parsing them.
    fn shape(&self, source: &str) -> u64;
    /// Where a file uses each name. Comments use none.
    fn mentions(&self, source: &str) -> Vec<Mention>;
    /// The functions that look as if they keep a result for later calls.
    fn memoized(&self, source: &str) -> Vec<MemoizedFunction>;
    /// `None` for a node that looks as the one around it does.
    fn token(&self, node: Node<'_>, parent: Node<'_>) -> Option<Token>;

    fn parse(&self, source: &str) -> Tree {
        let mut parser = Parser::new();
        parser.set_language(&self.grammar()).expect("the grammar fits the library");
        parser.parse(source, None).expect("nothing cancels the parser")
    }
}

/// The first and the last, from 1.
pub(crate) type Lines = (u32, u32);

/// `inner`, of `outer.<locals>.inner#2`, and `max`, of `Stats.max(int[])`.
pub(crate) fn own_name(name: &str) -> &str {
    name.rsplit('.').next().and_then(|last| last.split(['#', '(']).next()).unwrap_or(name)
}

#[derive(Clone, Copy)]
pub(crate) enum Token {
    Plain,
    Comment,
    Literal,
    Keyword,
    /// A name where it is defined, or a decorator.
    Heading,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Name,
    /// With the last name before its dot.
    Attribute(String),
    /// A string, or a part of one.
    Text,
    /// With the whole statement, and any name that it is imported as.
    Import(String, Option<String>),
    /// Of this class.
    Base(String),
    /// In what is read from a declaration without running it.
    Annotation,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub word: String,
    pub line: u32,
    pub role: Role,
}

impl Mention {
    /// `name`, or a dotted path to it as a patch or a registry would spell it.
    pub fn spells(&self, name: &str) -> bool {
        self.word == name
            || (self.role == Role::Text && self.word.split(['.', ':', '$', '#']).any(|part| part == name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Memoization {
    /// On these lines, it looks at this state, which outlives it, and fills that only if needed.
    ByItself(Lines, String),
    /// Other functions of its file call it only if the state that it fills is still missing.
    OnRequest,
    /// Its result may be used with no call to it, as when a decorator answers for it.
    Unseen,
    /// It is called only for what is missing, under no name of its own, and may store it.
    Fallback,
}

impl Memoization {
    /// `None` for all of it.
    pub fn lines(&self) -> Option<Lines> {
        if let Self::ByItself(lines, _) = self { Some(*lines) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MemoizedFunction {
    /// Of its name.
    pub line: u32,
    pub memoization: Memoization,
    /// What it keeps lasts only as long as its object.
    pub is_per_instance: bool,
}
