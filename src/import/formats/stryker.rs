//! Stryker's JSON, by the mutation-testing-report-schema.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::MapAccess;

use super::json::{ParseState, Report};
use super::mutants::{Mutant, MutantStatus, Mutants};
use super::{Format, ReadResult, Refusal, json, malformed};
use crate::import::input::{Head, Text};
use crate::import::reports::{NameForm, Reports, TestRef};
use crate::model::names::SEPARATOR;
use crate::store::Problem;
use crate::util::text::quoted;

pub(super) const FORMAT: Format = Format { name: "Stryker", recognises, read };

fn recognises(head: &Head) -> bool {
    let keys = json::top_keys(head);
    keys.iter().any(|key| matches!(&**key, "schemaVersion" | "testFiles"))
        && keys.iter().any(|key| key == "files")
        || keys.last().is_some_and(|key| key == "files")
            && ["\"mutants\"", "\"language\""].iter().any(|key| head.text.contains(key))
        || keys.last().is_some_and(|key| key == "testFiles")
}

#[derive(Deserialize)]
struct File {
    mutants: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: MutantId,
    mutator_name: String,
    replacement: Option<String>,
    status: String,
    location: Location,
    #[serde(rename = "static")]
    is_static: Option<bool>,
    covered_by: Option<Vec<String>>,
    killed_by: Option<Vec<String>>,
}

/// Older reports number their mutants.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a mutant's id to be text or a number")]
enum MutantId {
    Text(String),
    Number(u64),
}

#[derive(Debug, Deserialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Debug, Deserialize)]
struct Position {
    line: u32,
    column: u32,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    disable_bail: Option<bool>,
}

#[derive(Deserialize)]
struct TestFile {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    id: String,
    name: String,
}

/// A mutant whose tests are still known by their place in `ids`, as the report lists tests last.
fn unresolved(
    path: &str,
    entry: Entry,
    reports: &mut Reports,
    ids: &mut FxHashMap<String, usize>,
) -> Result<Mutant, Problem> {
    let status = match &*entry.status {
        "Killed" => MutantStatus::Killed,
        "Survived" => MutantStatus::Survived,
        "NoCoverage" => MutantStatus::NotCovered,
        "Timeout" => MutantStatus::Aborted,
        "CompileError" | "RuntimeError" | "Ignored" | "Pending" => MutantStatus::Invalid,
        other => return Err(malformed(format!("{} is no status of Stryker's", quoted(other)))),
    };
    let mut places = |list: Option<Vec<String>>| -> Vec<usize> {
        let place = |id| {
            let next = ids.len();
            *ids.entry(id).or_insert(next)
        };
        list.into_iter().flatten().map(place).collect()
    };
    let (Location { start, end }, file) = (entry.location, reports.file(path)?);
    let change = entry.replacement.as_ref().filter(|text| text.len() <= 40 && !text.contains('\n'));
    let number = match entry.id {
        MutantId::Text(text) => text,
        MutantId::Number(number) => number.to_string(),
    };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    Ok(Mutant {
        key: format!(
            "{path} {:?} {} {:?}",
            [start.line, start.column, end.line, end.column],
            entry.mutator_name,
            entry.replacement
        ),
        id: format!("#{number} {name}:{} {}", start.line, change.unwrap_or(&entry.mutator_name)),
        status,
        method: None,
        point: reports.mutated_line(file, start.line)?,
        killers: places(entry.killed_by),
        // A static mutant runs as its file loads, whichever test is said to cover it.
        covered_by: if entry.is_static == Some(true) { Vec::new() } else { places(entry.covered_by) },
        lists_all_killers: false,
    })
}

struct Reader<'a> {
    reports: &'a mut Reports,
    unlinked: Vec<Mutant>,
    ids: FxHashMap<String, usize>,
    test_files: BTreeMap<String, TestFile>,
    config: Option<Config>,
}

impl Report for Reader<'_> {
    fn take<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        state: &ParseState,
    ) -> Result<(), A::Error> {
        match key {
            "files" => state.each_entry(map, |path, file: File| {
                for entry in file.mutants {
                    let known = self.ids.len();
                    let mutant = unresolved(&path, entry, self.reports, &mut self.ids)?;
                    self.reports
                        .memory_budget
                        .spend_on_entries(1 + self.ids.len() - known, mutant.key.len() + mutant.id.len())?;
                    self.reports
                        .memory_budget
                        .spend_on_pairs(mutant.killers.len() + mutant.covered_by.len())?;
                    self.unlinked.push(mutant);
                }
                Ok(())
            }),
            "testFiles" => state.each_entry(map, |path, file: TestFile| {
                let text = file.tests.iter().map(|test| test.id.len() + test.name.len()).sum();
                self.reports.memory_budget.spend_on_entries(1 + file.tests.len(), text)?;
                self.test_files.insert(path, file);
                Ok(())
            }),
            "config" => map.next_value().map(|config| self.config = config),
            _ => state.skip(map),
        }
    }
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (unlinked, ids, test_files, config) = Default::default();
    let mut reader = Reader { reports, unlinked, ids, test_files, config };
    json::read_report(text, &mut reader)?;
    let Reader { unlinked, ids, test_files, config, .. } = reader;
    let listed =
        || test_files.iter().flat_map(|(path, file)| file.tests.iter().map(move |test| (path, test)));
    if listed().next().is_none() {
        let remedy = "Use a test runner's plugin, not the command runner: stryker run --coverageAnalysis perTest --disableBail --reporters json";
        return Err(Refusal::Unusable(Problem::new("this Stryker report names no test", remedy)));
    }
    let mut homes: FxHashMap<&str, Vec<&String>> = FxHashMap::default();
    for (path, test) in listed() {
        homes.entry(&test.name).or_default().push(path);
    }
    let mut tests: Vec<Option<TestRef>> = vec![None; ids.len()];
    for (path, test) in listed() {
        let is_unique = homes[&*test.name].iter().all(|&home| home == path);
        let name = if is_unique {
            test.name.trim().to_owned()
        } else {
            format!("{path}{SEPARATOR}{}", test.name.trim())
        };
        let found = reports.test(NameForm::FullyQualified, &name)?;
        if let Some(&place) = ids.get(&test.id) {
            tests[place] = Some(found);
        }
    }
    if let Some((id, _)) =
        ids.iter().filter(|(_, place)| tests[**place].is_none()).min_by_key(|entry| entry.1)
    {
        return Err(malformed(format!("a mutant names the test {}, which is not there", quoted(id)))
            .at("testFiles")
            .into());
    }
    let has_several = || unlinked.iter().any(|mutant: &Mutant| mutant.killers.len() > 1);
    let lists_all_killers = config.unwrap_or_default().disable_bail.unwrap_or_else(has_several);
    let resolved = |places: Vec<usize>| places.into_iter().filter_map(|place| tests[place]).collect();
    let mut mutants = Mutants::default();
    for mutant in unlinked {
        let (killers, covered_by) = (resolved(mutant.killers), resolved(mutant.covered_by));
        mutants.add(Mutant { killers, covered_by, lists_all_killers, ..mutant }, reports)?;
    }
    Ok(mutants.contents(listed().count()))
}
