//! Python's syntax, from Ruff's parser.

mod bodies;
mod compiler;
mod definitions;
mod depth;
mod digest;
mod file;
mod highlights;
mod mentions;
mod mutations;
mod outline;
#[cfg(test)]
mod tests;
mod tree;
mod uses;
mod validity;

use std::ops::Range;

pub(super) use self::mutations::mutations;
pub(crate) use self::outline::{Function, Item, ItemKind, Outline};
pub(crate) use self::uses::{How, Import, Root, SOME_MODULE, Use, Uses};
use super::Python;
use crate::language::syntax::{Body, Definition, Lines, Mention, Syntax, Token};

impl Syntax for Python {
    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".py")
    }

    fn is_test_code(&self, path: &str) -> bool {
        let mut parts = path.rsplit('/');
        let file = parts.next().unwrap_or(path);
        file.starts_with("test_")
            || file.ends_with("_test.py")
            || matches!(file, "conftest.py" | "tests.py")
            || parts.any(|folder| matches!(folder, "tests" | "test"))
    }

    fn constructor(&self) -> &'static str {
        "__init__"
    }

    fn definitions(&self, source: &str) -> Vec<Definition> {
        definitions::definitions(source)
    }

    fn defined_names_hash(&self, source: &str) -> u64 {
        definitions::defined_names_hash(source)
    }

    fn bodies(&self, source: &str) -> Vec<Body> {
        bodies::bodies(source)
    }

    fn mentions(&self, source: &str) -> Vec<Mention> {
        mentions::mentions(source)
    }

    fn assignments(&self, source: &str) -> Vec<(Lines, String)> {
        mentions::assignments(source)
    }

    fn highlights(&self, code: &str) -> Vec<(Range<usize>, Token)> {
        highlights::highlights(code)
    }
}
