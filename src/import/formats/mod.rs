//! The formats that can be imported. A new one is a module here and a line in `FORMATS`.

mod badua;
mod chrome;
mod coveragepy;
mod gzoltar;
mod jacoco;
mod json;
mod junit;
mod jvm;
mod labels;
mod lcov;
mod mutants;
mod notation;
mod pit;
mod rows;
mod scanner;
mod stryker;
mod table;
mod teamscale;
mod unusable;
mod xml;

pub(super) use gzoltar::require_whole_folders;
pub(super) use unusable::{explain_unusable, whole_run_remedy};

use super::input::{Head, Text};
use super::reports::Reports;
use crate::store::Problem;

pub(super) struct Format {
    pub name: &'static str,
    recognises: fn(&Head) -> bool,
    pub read: fn(&Head, Text, &mut Reports) -> ReadResult,
}

/// What a file held, as phrases for the summary such as `12 tests`.
pub(super) type ReadResult = Result<Vec<String>, Refusal>;

pub(super) enum Refusal {
    Broken(Problem),
    /// The file is valid, but was written without what whytest needs.
    Unusable(Problem),
    /// The file is in no known format. It may be meant for another program.
    Unknown(Problem),
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Broken(problem)
    }
}

/// Tried in order, so the formats that accept the most come last.
const FORMATS: &[Format] = &[
    teamscale::FORMAT,
    coveragepy::FORMAT,
    chrome::FORMAT,
    stryker::FORMAT,
    jacoco::FORMAT,
    badua::FORMAT,
    junit::FORMAT,
    pit::MUTATIONS,
    pit::COVERAGE,
    lcov::FORMAT,
    gzoltar::MATRIX,
    gzoltar::SPECTRA,
    gzoltar::TESTS,
    gzoltar::SCORES,
    rows::FORMAT,
    table::FORMAT,
    notation::FORMAT,
    table::LISTS,
];

pub(super) fn recognise(head: &Head) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(head))
}

/// What to do about a file that its own tool would not have written.
const WRITE_AGAIN: &str = "The file is damaged or cut short: have the tool write it again.";

fn malformed(what: impl Into<String>) -> Problem {
    Problem::new(what, WRITE_AGAIN)
}

fn not_utf8() -> Problem {
    Problem::new("this text is not UTF-8", "Save the file as UTF-8.")
}

fn line_number(text: &str) -> Result<u32, Problem> {
    text.trim()
        .parse()
        .map_err(|_| malformed(format!("{} is no line number", crate::util::text::quoted(text))))
}

/// `3 of 7 methods`.
fn part_of(part: usize, whole: usize, noun: &str) -> String {
    format!("{} of {}", crate::util::text::thousands(part), crate::util::text::counted(whole, noun))
}

/// `2 skipped`, unless there are none.
fn count_if_any(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("{} {what}", crate::util::text::thousands(count)))
}
