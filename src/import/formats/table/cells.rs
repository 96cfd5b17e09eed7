//! What people write in headers and as names.

use std::borrow::Cow;

use super::numbers::plain_number;
use super::qualifiers::Qualifier;
use super::times::{TimeUnit, unit_of_header};
use super::totals::is_a_total;
use crate::model::suite::Unit;
use crate::store::Problem;

/// What a header says that its column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Test,
    Fault,
    Covered(Unit),
    PastFaults,
    FanIn,
    Time(Option<TimeUnit>),
    UnitOfTime,
    Qualifier(Qualifier),
    Var,
    Def,
    Use,
    /// Whether the row's pair holds.
    Mark,
    /// That, or something else about the row.
    Status,
    Total,
    /// Something for the reader alone, which may be a number.
    Remark,
}

pub(super) const METHOD: Role = Role::Covered(Unit::Method);

/// In lower case, with letters and digits only.
pub(super) fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn role(header: &str) -> Option<Role> {
    let word = squeezed(header);
    let bare =
        ["ids", "id", "names", "name", "no", "number"].iter().find_map(|ending| word.strip_suffix(ending));
    let bare = bare.unwrap_or(&word);
    let known = [bare, bare.trim_end_matches('s')].into_iter().find_map(|word| {
        Some(match word {
            "test" | "testcase" | "tc" | "detectedby" | "killedby" | "coveredby" | "killingtest"
            | "failingtest" => Role::Test,
            // `test\method` is the corner of a matrix.
            "testmethod" | "testfunction" if !header.contains(['\\', '/']) => Role::Test,
            "fault" | "mutant" | "mutation" | "bug" | "defect" | "detects" | "kills" => Role::Fault,
            "chain" | "du" | "duchain" | "dupair" | "defuse" | "defusechain" | "defusepair" | "covers" => {
                Role::Covered(Unit::DuChain)
            }
            "line" | "statement" | "stmt" => Role::Covered(Unit::Line),
            "branch" | "branches" => Role::Covered(Unit::Branch),
            "method" | "function" | "procedure" => METHOD,
            "pastfault" | "pastbug" | "faultcount" | "bugcount" | "numberoffault" | "numfault"
            | "history" | "faulthistory" | "historicalfault" | "previousfault" => Role::PastFaults,
            "fanin" => Role::FanIn,
            "unit" | "timeunit" => Role::UnitOfTime,
            "var" | "variable" => Role::Var,
            "def" | "defline" | "definition" => Role::Def,
            "use" | "useline" => Role::Use,
            "covered" | "detected" | "killed" | "hit" | "hitcount" | "executed" | "found" | "caught" => {
                Role::Mark
            }
            "value" | "result" | "status" | "outcome" => Role::Status,
            "count" => Role::Total,
            "index" | "nr" | "row" | "severity" | "weight" | "priority" | "cost" | "rank" | "order"
            | "note" | "comment" | "description" => Role::Remark,
            _ => Role::Qualifier(Qualifier::of_header(word)?),
        })
    });
    known.or_else(|| unit_of_header(header).map(Role::Time)).or_else(|| {
        match header.to_lowercase().as_str() {
            "#" | "no" | "no." | "id" => Some(Role::Remark),
            _ => is_a_total(header).then_some(Role::Total),
        }
    })
}

/// In lower case. `runTime_ms` has three.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in text.chars() {
        if c.is_alphabetic() {
            match words.last_mut() {
                Some(word) if last.is_alphabetic() && !(last.is_lowercase() && c.is_uppercase()) => {
                    word.extend(c.to_lowercase());
                }
                _ => words.push(c.to_lowercase().collect()),
            }
        }
        last = c;
    }
    words
}

/// What the words of a title or a file's name speak of, in their order.
pub(super) fn roles_in(text: &str) -> impl Iterator<Item = Role> + use<> {
    words(text).into_iter().filter_map(|word| if word == "kill" { Some(Role::Fault) } else { role(&word) })
}

pub(in crate::import::formats) fn unit_named_in(text: &str) -> Option<Unit> {
    roles_in(text).filter_map(|role| if let Role::Covered(unit) = role { Some(unit) } else { None }).last()
}

/// What stands before the number in a label such as `t3`, `F12` or `DU 4`, squeezed.
pub(super) fn label_stem(label: &str) -> Option<String> {
    let stem = label.trim_end_matches(char::is_numeric);
    let is_plain = stem.chars().all(|c| c.is_alphabetic() || " _-#".contains(c));
    (is_plain && stem.len() < label.len()).then(|| squeezed(stem)).filter(|stem| !stem.is_empty())
}

/// Such as `flaky` or `Lines hit`, and unlike `a`, `du1` or `Cart.add`.
pub(super) fn is_plain_words(label: &str) -> bool {
    label.len() > 2 && label.chars().all(|c| c.is_alphabetic() || " ?".contains(c))
}

/// What such a label is of.
pub(super) fn role_of_label(label: &str) -> Option<Role> {
    if label.to_lowercase().contains("test") {
        return Some(Role::Test);
    }
    match label_stem(label)?.as_str() {
        "t" => Some(Role::Test),
        "f" | "mut" => Some(Role::Fault),
        stem => role(stem).filter(|role| matches!(role, Role::Test | Role::Fault | Role::Covered(_))),
    }
}

/// A spreadsheet may save the name `3` as `3.0` or `3.00E+00`.
pub(super) fn name(cell: &str) -> Result<Cow<'_, str>, Problem> {
    if ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].contains(&cell) {
        return Err(Problem::new(
            format!("{cell} is a spreadsheet's error, not a name"),
            "Correct the formula.",
        ));
    }
    let is_formatted = cell.starts_with(char::is_numeric) && (cell.contains(['.', '+']) || !cell.is_ascii());
    match is_formatted.then(|| plain_number(cell)).flatten() {
        Some(number) if number.fract() == 0.0 && number < 1e15 => Ok(number.to_string().into()),
        _ => Ok(cell.into()),
    }
}
