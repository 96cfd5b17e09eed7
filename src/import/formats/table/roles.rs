//! What a column holds, judged by its header: tests, faults, covered code, times and so on.

use super::cells::{is_a_total, label_stem, squeezed, words};
use super::times::{TimeUnit, unit_of_header};
use crate::model::suite::Unit;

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

/// What the words of a title or a file's name speak of, in their order.
pub(super) fn roles_in(text: &str) -> impl Iterator<Item = Role> + use<> {
    words(text).into_iter().filter_map(|word| if word == "kill" { Some(Role::Fault) } else { role(&word) })
}

pub(in crate::import::formats) fn unit_named_in(text: &str) -> Option<Unit> {
    roles_in(text).filter_map(|role| if let Role::Covered(unit) = role { Some(unit) } else { None }).last()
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

/// The widest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Project,
    File,
    Package,
    Module,
    Suite,
    Class,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Qualifier {
    pub level: Level,
    /// Whether it is the test's, if the header says.
    pub is_of_tests: Option<bool>,
}

impl Qualifier {
    /// `word` is squeezed.
    pub fn of_header(word: &str) -> Option<Self> {
        let of_code = ["source", "src", "method", "mutated", "target"]
            .iter()
            .find_map(|start| word.strip_prefix(start));
        let (word, is_of_tests) =
            match (word.strip_prefix("test"), of_code.or(word.strip_suffix("undertest"))) {
                (Some(rest), _) => (rest, Some(true)),
                (_, Some(rest)) => (rest, Some(false)),
                _ => (word, None),
            };
        let level = match word {
            "project" | "assembly" | "crate" | "component" | "folder" | "directory" | "dir" => Level::Project,
            "file" | "path" | "filepath" => Level::File,
            "package" | "pkg" | "namespace" => Level::Package,
            "module" => Level::Module,
            "suite" | "fixture" | "describe" | "spec" => {
                return Some(Self { level: Level::Suite, is_of_tests: Some(true) });
            }
            "class" | "struct" => Level::Class,
            _ => return None,
        };
        Some(Self { level, is_of_tests })
    }
}
