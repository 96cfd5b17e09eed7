//! Teamscale's testwise coverage. In version 1 each test names its files, and in version 2 it numbers them.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::MapAccess;

use super::json::{self, ParseState, Report};
use super::{Format, ReadResult, count_if_any, line_number, malformed};
use crate::import::input::{Head, Text};
use crate::import::name_lists::LeftOut;
use crate::import::reports::{FileRef, NameForm, PointRef, Reports, TestRef};
use crate::model::suite::Outcome;
use crate::store::Problem;
use crate::util::limits::MAX_SECONDS;
use crate::util::text::{counted, quoted};

pub(super) const FORMAT: Format = Format { name: "Teamscale", recognises, read };

fn recognises(head: &Head) -> bool {
    let has_key = |key: &str| head.text.split(key).skip(1).any(|rest| rest.trim_start().starts_with(':'));
    let keys = json::top_keys(head);
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    // The list of files may fill the head.
    let has_only_files = has("version")
        && keys.last().is_some_and(|key| key == "files")
        && has_key("\"path\"")
        && !has_key("\"id\"");
    (has("tests") || has("executionUnits")) && has_key("\"uniformPath\"") || has_only_files
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    uniform_path: String,
    parameters: Option<Vec<Parameter>>,
    duration: Option<f64>,
    result: Option<String>,
    /// Version 1.
    paths: Option<Vec<Folder>>,
    /// Version 2: the lines of each file, by its place in `files`.
    coverage: Option<BTreeMap<usize, String>>,
}

#[derive(Deserialize)]
struct Parameter {
    value: String,
}

#[derive(Deserialize)]
struct Folder {
    path: Option<String>,
    files: Vec<CoveredFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CoveredFile {
    file_name: String,
    covered_lines: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedFile {
    path: String,
    coverable_lines: Option<String>,
}

struct Reader<'a> {
    reports: &'a mut Reports,
    files: Vec<FileRef>,
    /// Numbered coverage that came before the files.
    deferred: Vec<(TestRef, BTreeMap<usize, String>)>,
    tests: FxHashSet<TestRef>,
    units: LeftOut,
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut reader = Reader {
        reports,
        files: Vec::new(),
        deferred: Vec::new(),
        tests: FxHashSet::default(),
        units: LeftOut::default(),
    };
    json::read_report(text, &mut reader)?;
    for (test, coverage) in std::mem::take(&mut reader.deferred) {
        reader
            .cover(test, &coverage)
            .map_err(|problem| problem.at(quoted(&reader.reports.tests[test].name)))?;
    }
    let Reader { reports, tests, units, .. } = reader;
    if let Some(units) = units.sentence() {
        reports.warn(
            format!(
                "each execution unit is read as one test, and the tests within it are left out: {units}."
            ),
            "To select those, list them under \"tests\" with their own coverage.",
        );
    }
    let tests = || tests.iter().map(|&test| &reports.tests[test]);
    let lines: FxHashSet<&PointRef> = tests().flat_map(|test| &test.covers).collect();
    let failed =
        tests().filter(|test| matches!(test.outcome, Some(Outcome::Failed | Outcome::Error))).count();
    Ok([counted(tests().count(), "test"), counted(lines.len(), "covered line")]
        .into_iter()
        .chain(count_if_any(failed, "failed"))
        .collect())
}

impl Report for Reader<'_> {
    fn take<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        state: &ParseState,
    ) -> Result<(), A::Error> {
        match key {
            "version" => match map.next_value()? {
                1 | 2 => Ok(()),
                other => state.pass(Err(Problem::new(
                    format!("this is version {other} of testwise coverage"),
                    "Write version 1 or 2.",
                ))),
            },
            "files" => state.each_item(map, |file| self.file(&file)),
            "tests" => state.each_item(map, |test| self.test(test).map(drop)),
            "executionUnits" => state.each_item(map, |unit| {
                let unit = self.test(unit)?;
                self.units.add(|| quoted(&self.reports.tests[unit].name));
                Ok(())
            }),
            _ => state.skip(map),
        }
    }
}

impl Reader<'_> {
    fn file(&mut self, listed: &ListedFile) -> Result<(), Problem> {
        let file = self.reports.file(&listed.path)?;
        self.reports.memory_budget.spend(size_of::<FileRef>())?;
        self.files.push(file);
        self.lines(file, listed.coverable_lines.as_deref().unwrap_or("")).map(drop)
    }

    fn test(&mut self, reported: Test) -> Result<TestRef, Problem> {
        let mut name = reported.uniform_path;
        let values: Vec<String> =
            reported.parameters.into_iter().flatten().map(|parameter| parameter.value).collect();
        if !values.is_empty() {
            name = format!("{}[{}]", name.trim_end_matches("()"), values.join(", "));
        }
        let test = self.reports.test(NameForm::FullyQualified, &name)?;
        self.tests.insert(test);
        let outcome = match reported.result.as_deref() {
            Some("PASSED") => Some(Outcome::Passed),
            Some("FAILURE") => Some(Outcome::Failed),
            Some("ERROR") => Some(Outcome::Error),
            Some("IGNORED" | "SKIPPED") => Some(Outcome::Skipped),
            Some("INCONCLUSIVE") | None => None,
            Some(other) => return Err(malformed(format!("{} is no result of Teamscale's", quoted(other)))),
        };
        if let Some(seconds) = reported.duration.filter(|seconds| !(0.0..=MAX_SECONDS).contains(seconds)) {
            return Err(malformed(format!("{seconds} is no duration")));
        }
        let entry = &mut self.reports.tests[test];
        entry.time = reported.duration.map(|seconds| Duration::from_secs_f64(seconds.abs())).or(entry.time);
        if !matches!(entry.outcome, Some(Outcome::Failed | Outcome::Error)) {
            entry.outcome = outcome.or(entry.outcome);
        }
        for folder in reported.paths.into_iter().flatten() {
            for covered in folder.files {
                let path = match folder.path.as_deref() {
                    None | Some("") => covered.file_name,
                    Some(folder) => format!("{folder}/{}", covered.file_name),
                };
                let file = self.reports.file(&path)?;
                let lines = self.lines(file, &covered.covered_lines)?;
                self.reports.tests[test].covers.extend(lines);
            }
        }
        match reported.coverage {
            Some(coverage) if self.files.is_empty() => {
                self.reports.memory_budget.spend(coverage.values().map(|ranges| 400 + ranges.len()).sum())?;
                self.deferred.push((test, coverage));
            }
            Some(coverage) => self.cover(test, &coverage)?,
            None => {}
        }
        Ok(test)
    }

    fn cover(&mut self, test: TestRef, coverage: &BTreeMap<usize, String>) -> Result<(), Problem> {
        for (&index, ranges) in coverage {
            let unknown = || {
                malformed(format!(
                    "\"coverage\" names files[{index}], but the list has {}",
                    counted(self.files.len(), "file")
                ))
            };
            let lines = self.lines(*self.files.get(index).ok_or_else(unknown)?, ranges)?;
            self.reports.tests[test].covers.extend(lines);
        }
        Ok(())
    }

    /// The lines of ranges such as `10-12,15`.
    fn lines(&mut self, file: FileRef, ranges: &str) -> Result<Vec<PointRef>, Problem> {
        let mut lines = Vec::new();
        for range in ranges.split(',').filter(|range| !range.trim().is_empty()) {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (line_number(first)?, line_number(last)?);
            if first > last {
                return Err(malformed(format!("{} is no range of lines", quoted(range))));
            }
            self.reports.memory_budget.spend_on_pairs((last - first) as usize + 1)?;
            for line in first.max(1)..=last {
                lines.push(self.reports.line(file, line)?);
            }
        }
        Ok(lines)
    }
}
