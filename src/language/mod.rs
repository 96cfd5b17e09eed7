//! Parses and compares source code. A language returns edits as data, and knows no test runner.

pub(crate) mod index;
pub(crate) mod java;
pub(crate) mod python;
pub(crate) mod syntax;

use self::syntax::Syntax;
use crate::model::suite::{Mutation, Recording};

/// Every language. The first is the default.
const ALL: [&dyn Language; 2] = [&python::Python, &java::Java];

/// A function's name within its file, and its first and last lines.
pub(crate) type Span = (String, u32, u32);

pub(crate) trait Language: Syntax {
    fn words(&self) -> &'static LanguageWords;
    /// A file's functions, each with whether it is a test. A recorder has `described` some or all of them.
    fn functions(&self, source: &str, described: &[Span]) -> Vec<(Span, bool)>;
    /// The place in `functions` of the one that `described[place]` is, or is part of. `None` if the compiler
    /// generated it.
    fn function_of(&self, described: &[Span], place: usize, functions: &[Span]) -> Option<usize>;
    /// What code in the file `importer` may load by this name.
    fn imported(&self, name: &str, importer: &str) -> Vec<Imported>;

    /// Each function's name, with the small mistakes that could be made in it.
    fn mutations(&self, _source: &str) -> Vec<(String, Vec<Mutation>)> {
        Vec::new()
    }
}

/// The words for an import in this language, for messages.
pub(crate) struct LanguageWords {
    pub name: &'static str,
    /// As in "the test imports a.py".
    pub imports: &'static str,
    /// As in "the import of a.py".
    pub import: &'static str,
}

pub(crate) enum Imported {
    Module(String),
    File(String),
    /// Counts only if neither the project nor the language has a module of that name.
    Library(String),
}

/// Why two texts of a file cannot be compared.
pub(crate) enum ParseFailure {
    /// The earlier text cannot be parsed.
    Earlier,
    /// The later one has a syntax error on this line.
    Later(u32),
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn of_path(path: &str) -> Option<&'static dyn Language> {
    ALL.into_iter().find(|language| language.is_source(path))
}

pub(crate) fn of(recording: &Recording) -> &'static dyn Language {
    let mut sources = recording.files.iter().filter(|file| file.source.is_some());
    sources.find_map(|file| of_path(&file.id)).unwrap_or(ALL[0])
}
