//! What a column holds, judged by its header: tests, faults, covered code, times and so on.

use super::cells::{is_a_total, label_stem, normalized, words};
use super::times::{TimeUnit, unit_of_header};
use crate::model::suite::Unit;

/// What a header says that its column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColumnRole {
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
    /// A yes or no: whether the row's test covers or detects its item.
    Mark,
    /// Either such a yes or no, or something else about the row.
    Status,
    Total,
    /// A note, an index or a weight, which the import ignores.
    Annotation,
}

pub(super) const METHOD: ColumnRole = ColumnRole::Covered(Unit::Method);

pub(super) fn role(header: &str) -> Option<ColumnRole> {
    let word = normalized(header);
    let bare =
        ["ids", "id", "names", "name", "no", "number"].iter().find_map(|ending| word.strip_suffix(ending));
    let bare = bare.unwrap_or(&word);
    let known = [bare, bare.trim_end_matches('s')].into_iter().find_map(|word| {
        Some(match word {
            "test" | "testcase" | "tc" | "detectedby" | "killedby" | "coveredby" | "killingtest"
            | "failingtest" => ColumnRole::Test,
            // `test\method` is the corner of a matrix.
            "testmethod" | "testfunction" if !header.contains(['\\', '/']) => ColumnRole::Test,
            "fault" | "mutant" | "mutation" | "bug" | "defect" | "detects" | "kills" => ColumnRole::Fault,
            "chain" | "du" | "duchain" | "dupair" | "defuse" | "defusechain" | "defusepair" | "covers" => {
                ColumnRole::Covered(Unit::DuChain)
            }
            "line" | "statement" | "stmt" => ColumnRole::Covered(Unit::Line),
            "branch" | "branches" => ColumnRole::Covered(Unit::Branch),
            "method" | "function" | "procedure" => METHOD,
            "pastfault" | "pastbug" | "faultcount" | "bugcount" | "numberoffault" | "numfault"
            | "history" | "faulthistory" | "historicalfault" | "previousfault" => ColumnRole::PastFaults,
            "fanin" => ColumnRole::FanIn,
            "unit" | "timeunit" => ColumnRole::UnitOfTime,
            "var" | "variable" => ColumnRole::Var,
            "def" | "defline" | "definition" => ColumnRole::Def,
            "use" | "useline" => ColumnRole::Use,
            "covered" | "detected" | "killed" | "hit" | "hitcount" | "executed" | "found" | "caught" => {
                ColumnRole::Mark
            }
            "value" | "result" | "status" | "outcome" => ColumnRole::Status,
            "count" => ColumnRole::Total,
            "index" | "nr" | "row" | "severity" | "weight" | "priority" | "cost" | "rank" | "order"
            | "note" | "comment" | "description" => ColumnRole::Annotation,
            _ => ColumnRole::Qualifier(Qualifier::of_header(word)?),
        })
    });
    known.or_else(|| unit_of_header(header).map(ColumnRole::Time)).or_else(|| {
        match header.to_lowercase().as_str() {
            "#" | "no" | "no." | "id" => Some(ColumnRole::Annotation),
            _ => is_a_total(header).then_some(ColumnRole::Total),
        }
    })
}

/// What the words of a title or a file's name speak of, in their order.
pub(super) fn roles_in(text: &str) -> impl Iterator<Item = ColumnRole> + use<> {
    words(text)
        .into_iter()
        .filter_map(|word| if word == "kill" { Some(ColumnRole::Fault) } else { role(&word) })
}

pub(in crate::import::formats) fn unit_named_in(text: &str) -> Option<Unit> {
    roles_in(text)
        .filter_map(|role| if let ColumnRole::Covered(unit) = role { Some(unit) } else { None })
        .last()
}

/// What a label such as `t3` or `F12` names.
pub(super) fn role_of_label(label: &str) -> Option<ColumnRole> {
    if label.to_lowercase().contains("test") {
        return Some(ColumnRole::Test);
    }
    match label_stem(label)?.as_str() {
        "t" => Some(ColumnRole::Test),
        "f" | "mut" => Some(ColumnRole::Fault),
        stem => role(stem)
            .filter(|role| matches!(role, ColumnRole::Test | ColumnRole::Fault | ColumnRole::Covered(_))),
    }
}

/// What a qualifier names, from the widest to the narrowest.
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
    /// Whether it qualifies the test and not the code, if the header says.
    pub is_of_tests: Option<bool>,
}

impl Qualifier {
    /// `word` is in lower case, with letters and digits only.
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
