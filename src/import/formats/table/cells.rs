//! What people write in headers and cells.

use std::borrow::Cow;
use std::time::Duration;

use crate::dataset::Problem;
use crate::limits::MAX_SECONDS;
use crate::suite::Unit;
use crate::text::quoted;

/// What a header says that its column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Test,
    Fault,
    Covered(Unit),
    PastFaults,
    FanIn,
    Seconds,
    Milliseconds,
    File,
    Var,
    Def,
    Use,
    /// Whether the row's pair holds.
    Mark,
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
    [bare, bare.trim_end_matches('s')].into_iter().find_map(|word| {
        Some(match word {
            "test" | "testcase" | "tc" | "detectedby" | "killedby" | "coveredby" | "killingtest"
            | "failingtest" => Role::Test,
            "fault" | "mutant" | "mutation" | "bug" | "defect" | "detects" | "kills" => Role::Fault,
            "chain" | "du" | "duchain" | "dupair" | "defuse" | "defusechain" | "defusepair" | "covers" => {
                Role::Covered(Unit::DuChain)
            }
            "line" | "statement" => Role::Covered(Unit::Line),
            "branch" | "branches" => Role::Covered(Unit::Branch),
            "method" | "function" | "procedure" => METHOD,
            "pastfault" | "pastbug" | "faultcount" | "bugcount" | "numberoffault" | "numfault"
            | "history" | "faulthistory" | "historicalfault" | "previousfault" => Role::PastFaults,
            "fanin" => Role::FanIn,
            "time" | "duration" | "second" | "timeseconds" | "durationseconds" => Role::Seconds,
            "ms" | "timems" | "durationms" | "millisecond" => Role::Milliseconds,
            "file" | "path" => Role::File,
            "var" | "variable" => Role::Var,
            "def" | "defline" | "definition" => Role::Def,
            "use" | "useline" => Role::Use,
            "covered" | "detected" | "killed" | "hit" | "value" | "result" | "status" | "outcome" => {
                Role::Mark
            }
            "count" => Role::Total,
            "index" | "nr" | "row" | "severity" | "weight" | "priority" | "cost" | "rank" | "order"
            | "note" | "comment" | "description" => Role::Remark,
            _ if is_a_total(header) => Role::Total,
            _ if matches!(header.to_lowercase().as_str(), "#" | "no" | "no." | "id") => Role::Remark,
            _ => return None,
        })
    })
}

/// `Total`, `Total faults`, `No. of faults` and their like. `sum adds` may well be a test.
pub(super) fn is_a_total(cell: &str) -> bool {
    const STARTS: &[&str] = &[
        "Total",
        "total",
        "TOTAL",
        "Totals",
        "Sum",
        "SUM",
        "Average",
        "Grand Total",
        "No. of",
        "Number of",
        "# of",
    ];
    let rests = STARTS.iter().filter_map(|start| cell.trim_end_matches(':').strip_prefix(start));
    let is_counted = |what: &str| {
        ["tests", "faults", "mutants", "chains", "covered", "detected", "killed"]
            .iter()
            .any(|known| what.eq_ignore_ascii_case(known))
    };
    rests.into_iter().any(|rest| rest.is_empty() || rest.strip_prefix(' ').is_some_and(is_counted))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// What the words of a title or a file's name speak of, in their order.
pub(super) fn roles_in(text: &str) -> impl Iterator<Item = Role> {
    words(text)
        .filter_map(|word| if word.eq_ignore_ascii_case("kill") { Some(Role::Fault) } else { role(word) })
}

pub(in crate::import::formats) fn unit_named_in(text: &str) -> Option<Unit> {
    roles_in(text).filter_map(|role| if let Role::Covered(unit) = role { Some(unit) } else { None }).last()
}

/// What a label such as `t3`, `F12` or `DU 4` is of.
pub(super) fn role_of_label(label: &str) -> Option<Role> {
    let start = words(label).next()?.to_lowercase();
    let is_numbered = squeezed(label).strip_prefix(&start).is_some_and(|rest| rest.parse::<u64>().is_ok());
    match &*start {
        _ if label.to_lowercase().contains("test") => Some(Role::Test),
        "t" if is_numbered => Some(Role::Test),
        "f" | "mut" if is_numbered => Some(Role::Fault),
        _ => role(&start)
            .filter(|role| is_numbered && matches!(role, Role::Test | Role::Fault | Role::Covered(_))),
    }
}

fn number(cell: &str) -> Option<f64> {
    let plain = |c: char| match c {
        ',' => '.',
        '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
        _ => c,
    };
    cell.chars()
        .map(plain)
        .collect::<String>()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

/// Whether a cell of a matrix says yes or no, if it says either.
pub(super) fn mark(cell: &str) -> Option<bool> {
    match cell {
        "1" => return Some(true),
        "" | "0" => return Some(false),
        _ => {}
    }
    match cell.trim_end_matches('\u{fe0f}').to_lowercase().as_str() {
        "x" | "×" | "✓" | "✔" | "✅" | "☑" | "√" | "•" | "●" | "*" | "+" | "y" | "yes" | "true"
        | "covered" | "detected" | "killed" | "fail" | "failed" | "wahr" | "vrai" | "verdadero" => Some(true),
        "-" | "–" | "—" | "." | "☐" | "n" | "no" | "false" | "survived" | "pass" | "passed" | "falsch"
        | "faux" | "falso" => Some(false),
        _ => number(cell).map(|count| count > 0.0),
    }
}

pub(super) fn require_mark(cell: &str) -> Result<bool, Problem> {
    mark(cell).ok_or_else(|| {
        Problem::new(format!("{} is no mark", quoted(cell)), "Write 1 or x for yes, and 0 or nothing for no.")
    })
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
    let whole =
        is_formatted.then(|| number(cell)).flatten().filter(|number| number.fract() == 0.0 && *number < 1e15);
    Ok(whole.map_or(cell.into(), |number| number.to_string().into()))
}

pub(super) fn count(cell: &str) -> Result<u32, Problem> {
    let whole = number(cell).filter(|&number| f64::from(number as u32) == number);
    whole.map(|number| number as u32).ok_or_else(|| {
        Problem::new(format!("{} is no count", quoted(cell)), "Write a whole number, 0 or more.")
    })
}

pub(super) fn time(cell: &str, role: Role) -> Result<Duration, Problem> {
    let seconds = number(cell).map(|number| if role == Role::Milliseconds { number / 1e3 } else { number });
    let time = seconds.filter(|&seconds| seconds <= MAX_SECONDS).map(Duration::from_secs_f64);
    time.ok_or_else(|| {
        Problem::new(format!("{} is no time", quoted(cell)), "Write a number with no unit, 0 or more.")
    })
}
