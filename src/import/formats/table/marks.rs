//! Reads marks: cells that say yes or no, such as `x`, `1`, `✓` or `-`.

use super::numbers::plain_number;
use super::sheet::Row;
use crate::import::reports::Reports;
use crate::store::Problem;
use crate::util::text::quoted;

const REMEDY: &str = "Write 1 or x for yes, and 0 or nothing for no.";

/// A kind of mark. Variants of one sign, such as `✓` and `✔`, are one kind.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    No,
    Passed,
    Failed,
    Count,
    Tick,
    Cross,
    Word,
    Sign(char),
}

fn parse(cell: &str) -> Option<Mark> {
    match cell {
        "1" => return Some(Mark::Count),
        "" | "0" => return Some(Mark::No),
        _ => {}
    }
    Some(match cell.trim_end_matches('\u{fe0f}').to_lowercase().as_str() {
        "x" | "×" => Mark::Cross,
        "✓" | "✔" | "✅" | "☑" | "√" => Mark::Tick,
        "•" | "●" => Mark::Sign('•'),
        "*" => Mark::Sign('*'),
        "+" => Mark::Sign('+'),
        "y" | "yes" | "true" | "covered" | "detected" | "killed" | "wahr" | "vrai" | "verdadero" => {
            Mark::Word
        }
        "fail" | "failed" => Mark::Failed,
        "pass" | "passed" => Mark::Passed,
        "-" | "–" | "—" | "." | "☐" | "n" | "no" | "false" | "survived" | "falsch" | "faux" | "falso" => {
            Mark::No
        }
        _ if plain_number(cell)? > 0.0 => Mark::Count,
        _ => Mark::No,
    })
}

/// Whether a cell says yes or no, if it says either.
pub(super) fn mark(cell: &str) -> Option<bool> {
    parse(cell).map(|mark| !matches!(mark, Mark::No | Mark::Passed))
}

/// `pass` and `fail` say whether a test detects a fault, but not what it covers.
pub(super) fn is_an_outcome(cell: &str) -> bool {
    matches!(parse(cell), Some(Mark::Passed | Mark::Failed))
}

fn two_kinds(one: &str, other: &str) -> Problem {
    Problem::new(
        format!("there are two kinds of mark, {} and {}, and either may mean no", quoted(one), quoted(other)),
        REMEDY,
    )
}

/// Reads the marks of a table's faults, or of its coverage, and sees that only one kind of mark means yes.
pub(super) struct Marks {
    are_of_faults: bool,
    /// Each kind of yes, as it was first written.
    yeses: Vec<(Mark, String)>,
    /// The error for a second kind of yes. It is only a warning if some cell says no.
    conflict: Option<Problem>,
    has_a_no: bool,
    /// The first three different counts.
    counts: Vec<String>,
}

impl Marks {
    pub fn new(are_of_faults: bool) -> Self {
        Self { are_of_faults, yeses: Vec::new(), conflict: None, has_a_no: false, counts: Vec::new() }
    }

    pub fn read(&mut self, row: &Row, column: usize) -> Result<bool, Problem> {
        let cell = row.cell(column);
        let refuse = |what: String| row.place(column, Problem::new(what, REMEDY));
        let mark = parse(cell).ok_or_else(|| refuse(format!("{} is no mark", quoted(cell))))?;
        if matches!(mark, Mark::Passed | Mark::Failed) && !self.are_of_faults {
            return Err(refuse(format!(
                "{} is a test's outcome, and does not say what it covers",
                quoted(cell)
            )));
        }
        if matches!(mark, Mark::No | Mark::Passed) {
            self.has_a_no = true;
            return Ok(false);
        }
        if mark == Mark::Count && self.counts.len() < 3 && !self.counts.iter().any(|count| count == cell) {
            self.counts.push(cell.to_owned());
        }
        if self.yeses.iter().any(|yes| yes.0 == mark) {
            return Ok(true);
        }
        for (other, spelled) in &self.yeses {
            let conflict = row.place(column, two_kinds(spelled, cell));
            // People use two symbols for opposites, even where they leave other cells empty.
            if ![mark, *other].iter().any(|mark| matches!(mark, Mark::Count | Mark::Word)) {
                return Err(conflict);
            }
            self.conflict.get_or_insert(conflict);
        }
        self.yeses.push((mark, cell.to_owned()));
        Ok(true)
    }

    /// A matrix that is full of 1 and 2 holds a code for yes and no rather than counts.
    pub fn finish_matrix(self, reports: &mut Reports) -> Result<(), Problem> {
        match &self.counts[..] {
            [one, other] if !self.has_a_no => Err(two_kinds(one, other)),
            _ => self.finish(reports),
        }
    }

    pub fn finish(self, reports: &mut Reports) -> Result<(), Problem> {
        let Some(conflict) = self.conflict else { return Ok(()) };
        if !self.has_a_no {
            return Err(conflict);
        }
        let marks = crate::import::name_lists::all_of(self.yeses.iter().map(|yes| yes.1.as_str()));
        reports.warn(format!("the marks {marks} are each read as yes."), "Write 0 or nothing for no.");
        Ok(())
    }
}
