//! Java's syntax, from tree-sitter.

mod bodies;
mod digest;
mod effects;
mod highlights;
mod members;
mod mentions;
mod outline;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub(crate) use self::bodies::Bodies;
pub(crate) use self::members::MemberKind;
pub(crate) use self::outline::{Member, Outline};
use super::{BUILD_FOLDERS, Java, is_resource, source_set};
use crate::language::file_name;
use crate::language::syntax::{Body, Definition, Mention, Syntax, Token, hash};

const TEST_ENDINGS: [&str; 4] = ["Test.java", "Tests.java", "TestCase.java", "IT.java"];

impl Syntax for Java {
    fn is_source(&self, path: &str) -> bool {
        let steers_build = file_name(path) == "module-info.java"
            || path.split('/').any(|folder| BUILD_FOLDERS.contains(&folder));
        path.ends_with(".java") && !is_resource(path) && !steers_build
    }

    fn is_test_code(&self, path: &str) -> bool {
        match source_set(path) {
            Some((set, "java")) => set == "it" || set.to_lowercase().contains("test"),
            _ => {
                TEST_ENDINGS.iter().any(|ending| file_name(path).ends_with(ending))
                    || path.split('/').any(|folder| matches!(folder, "test" | "tests"))
            }
        }
    }

    fn constructor(&self) -> &'static str {
        members::CONSTRUCTOR
    }

    fn definitions(&self, source: &str) -> Vec<Definition> {
        outline::definitions(source)
    }

    /// A line that starts with a word and has no `;` may head a class or a method. A long head goes on below.
    fn defined_names_hash(&self, source: &str) -> u64 {
        let is_head = |line: &&str| {
            let first = line.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let is_statement = "if else for while try catch switch case return do throw"
                .split(' ')
                .any(|word| word == first);
            line.starts_with(|c: char| c.is_alphabetic() || "@<".contains(c))
                && !is_statement
                && (!line.ends_with(';') || line.contains('{'))
        };
        hash(Vec::from_iter(source.lines().map(str::trim).filter(is_head)))
    }

    fn bodies(&self, source: &str) -> Vec<Body> {
        Bodies::new(source).all
    }

    fn mentions(&self, source: &str) -> Vec<Mention> {
        mentions::mentions(source)
    }

    fn highlights(&self, code: &str) -> Vec<(Range<usize>, Token)> {
        highlights::highlights(code)
    }
}

/// `a/b/`, for a file in the package `a.b`. It costs far less than parsing the file.
pub(crate) fn package_folder(source: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|\bpackage\s+([\w.$\s]+);|\b(import|class|interface|enum|record)\s"#;
        Regex::new(pattern).expect("the pattern is well formed")
    });
    let first = START.captures_iter(source).find(|found| found.get(1).or(found.get(2)).is_some());
    let package = first.and_then(|found| found.get(1)).map(|name| name.as_str());
    package.into_iter().flat_map(|name| name.split('.')).flat_map(|part| [part.trim(), "/"]).collect()
}
