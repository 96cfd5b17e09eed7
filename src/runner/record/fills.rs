//! A *fill* is some lines of a method that may fill a cache. A recorder lists them, and says which have done
//! so.
//!
//! A file's `fills` has an array for each, such as `[17, 3, 4, "_rates", false]`: a node of the method, the
//! first and the last line, the variable, and whether that belongs to another file. Methods of one file that
//! fill the same variable share a cache.
//!
//! whytest gathers all that those lines lead to, and drops it whenever no test or shared work is open any
//! more, or the first begins. Before that, the note `filled` keeps it as the shared work `cache METHOD`. The
//! note has up to three fields:
//!
//! 1. The probe of the fill's node.
//! 2. Who relies on the work, as one of `Users`. The default is `callers`.
//! 3. A number, if the recorder does not know yet whether the cache lasts. `lasts` with that number keeps the
//!    work, and `forget` drops it. With neither, it is kept.

use anyhow::{Result, bail};

use crate::language::syntax::Lines;
use crate::util::ids::MethodId;

#[derive(Clone)]
pub(super) struct Fill {
    /// The node of its file by whose probe the recorder names it. Several fills may share one.
    pub node: u32,
    pub method: MethodId,
    /// The lines that are skipped once the cache is filled.
    pub lines: Lines,
    /// The name of what it stores to. May be empty.
    pub variable: String,
    /// Whether that belongs to another file.
    pub is_imported: bool,
}

impl Fill {
    pub fn shares_cache_with(&self, other: &Self, is_in_same_file: bool) -> bool {
        !self.variable.is_empty()
            && self.variable == other.variable
            && (is_in_same_file || self.is_imported || other.is_imported)
    }
}

/// Who may get what a method has stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Users {
    /// Code that runs the method, or another that fills the same variable.
    Callers,
    /// Shared work as for `Callers`, but only those tests that the recorder reports.
    Reported,
    /// Also code that mentions the method's name, as the result can be had without a call.
    Mentions,
    /// As `Mentions`, but the name must be an attribute or a string.
    Attributes,
    /// Also code that imports its file, as the result has no name of its own.
    Importers,
}

impl Users {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(match text {
            "callers" => Self::Callers,
            "reported" => Self::Reported,
            "mentions" => Self::Mentions,
            "attributes" => Self::Attributes,
            "importers" => Self::Importers,
            _ => bail!("a cache has no users {text}"),
        })
    }
}
