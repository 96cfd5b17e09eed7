//! coverage.py's JSON report, with a context for each test.
//!
//! A *context* is coverage.py's label for the test during which a line ran.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::MapAccess;

use super::json::{ParseState, Report};
use super::unusable::CONTEXTS;
use super::{Format, ReadResult, Refusal, json, part_of};
use crate::import::input::{Head, Text};
use crate::import::reports::{MethodRef, NameForm, Reports, TestRef};
use crate::store::Problem;
use crate::util::text::counted;

pub(super) const FORMAT: Format = Format { name: "coverage.py", recognises, read };

fn recognises(head: &Head) -> bool {
    let is_its_own = || ["\"show_contexts\"", "\"executed_lines\""].iter().any(|key| head.text.contains(key));
    let keys = json::top_keys(head);
    keys.iter().any(|key| matches!(&**key, "meta" | "files"))
        && !keys.iter().any(|key| matches!(&**key, "version" | "tests" | "schemaVersion"))
        && is_its_own()
}

#[derive(Deserialize)]
struct File {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    contexts: BTreeMap<u32, Vec<String>>,
    #[serde(default)]
    functions: BTreeMap<String, Function>,
}

#[derive(Deserialize)]
struct Function {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    start_line: Option<u32>,
}

#[derive(Default)]
struct ReadSoFar {
    /// The test behind each context.
    tests: FxHashMap<String, TestRef>,
    methods: usize,
    lines: usize,
    covered: usize,
}

struct Reader<'a>(&'a mut Reports, &'a mut ReadSoFar);

impl Report for Reader<'_> {
    fn take<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        state: &ParseState,
    ) -> Result<(), A::Error> {
        match key {
            "files" => state.each_entry(map, |path, file| read_file(&path, file, self.0, self.1)),
            _ => state.skip(map),
        }
    }
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut so_far = ReadSoFar::default();
    json::read_report(text, &mut Reader(reports, &mut so_far))?;
    let tests: rustc_hash::FxHashSet<_> = so_far.tests.values().collect();
    if tests.is_empty() {
        return Err(Refusal::Unusable(Problem::new(
            "this coverage has no contexts, so it names no test",
            CONTEXTS,
        )));
    }
    Ok(vec![
        counted(tests.len(), "test"),
        counted(so_far.methods, "method"),
        part_of(so_far.covered, so_far.lines, "line"),
    ])
}

fn read_file(path: &str, report: File, reports: &mut Reports, so_far: &mut ReadSoFar) -> Result<(), Problem> {
    let file = reports.file(path)?;
    let mut owners: FxHashMap<u32, MethodRef> = FxHashMap::default();
    for (name, function) in report.functions.iter().filter(|(name, _)| !name.is_empty()) {
        let method = reports.method(NameForm::FullyQualified, Some(file), name)?;
        let lines = function.executed_lines.iter().chain(&function.missing_lines).copied();
        let entry = &mut reports.methods[method];
        entry.start = lines.clone().chain(function.start_line).min();
        entry.end = lines.clone().max().or(entry.start);
        owners.extend(lines.map(|line| (line, method)));
        so_far.methods += 1;
    }
    // An empty file has line 0.
    for &line in report.executed_lines.iter().chain(&report.missing_lines).filter(|&&line| line > 0) {
        let (point, owner) = (reports.line(file, line)?, owners.get(&line).copied());
        let entry = &mut reports.points[point as usize];
        (entry.method, entry.is_placed) = (owner, !report.functions.is_empty());
        let mut is_covered = false;
        for context in report.contexts.get(&line).into_iter().flatten() {
            let Some(test) = test_of(context, reports, so_far)? else {
                reports.outside.extend(owner);
                continue;
            };
            reports.memory_budget.spend_on_pairs(1)?;
            reports.tests[test].covers.push(point);
            is_covered = true;
        }
        so_far.lines += 1;
        so_far.covered += usize::from(is_covered);
    }
    Ok(())
}

fn test_of(context: &str, reports: &mut Reports, so_far: &mut ReadSoFar) -> Result<Option<TestRef>, Problem> {
    if let Some(&test) = so_far.tests.get(context) {
        return Ok(Some(test));
    }
    let test = match context.rsplit_once('|') {
        _ if context.is_empty() => return Ok(None),
        Some((id, "setup" | "run" | "teardown")) => reports.test(NameForm::Runnable, id)?,
        _ => reports.test(NameForm::Function, context)?,
    };
    so_far.tests.insert(context.into(), test);
    Ok(Some(test))
}
