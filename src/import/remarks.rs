//! What an import tells its user: warnings where a result may mislead, and notes on what it decided.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::build::{Findings, detectors};
use super::facts::{Facts, Style};
use super::formats::whole_run_cure;
use super::join::{Joined, Joins, Match};
use super::listing::{MOST, MOST_LEFT_OUT, some_briefly, some_of};
use crate::model::suite::{Outcome, Suite};
use crate::store::DatasetError;
use crate::util::ids::{MethodId, TestId};
use crate::util::text::{agree, counted, printable, quoted, thousands};

/// What the readers said of their files.
pub(super) fn of_readers(mut remarks: Vec<String>) -> Vec<String> {
    if remarks.len() > MOST_LEFT_OUT {
        let more = remarks.split_off(MOST_LEFT_OUT).len();
        remarks.push(format!("{} of this kind.", counted(more, "more remark")));
    }
    remarks
}

fn a_few(remarks: impl Iterator<Item = String>, kind: &str) -> std::vec::IntoIter<String> {
    let mut remarks: Vec<String> = remarks.collect();
    if remarks.len() > MOST + 1 {
        let more = remarks.split_off(MOST).len();
        remarks.push(format!("the same goes for {} more {kind}.", thousands(more)));
    }
    remarks.into_iter()
}

pub(super) fn of_near_misses(misses: impl Iterator<Item = DatasetError>) -> Vec<String> {
    of_readers(misses.map(|miss| miss.to_string().replacen("\n  ", ". It is left out.\n  ", 1)).collect())
}

pub(super) fn of_import(
    facts: &Facts,
    joins: &Joins,
    findings: &Findings,
    suite: &Suite,
    notes: &mut Vec<String>,
    warnings: &mut Vec<String>,
) {
    if suite.tests.is_empty() {
        warnings.push(
            "no test is named.\n  Add coverage, traces or JUnit XML, or the dataset that this belongs to."
                .into(),
        );
    }
    warnings.extend(of_whole_runs(facts, joins, suite));
    let mention = |dialect: usize| (facts.style_of(dialect) == Style::Mention).then_some(dialect);
    warnings.extend(of_unknown(facts, &joins.tests, "test", |test| mention(facts.tests[test].dialect)));
    warnings
        .extend(of_unknown(facts, &joins.methods, "method", |method| mention(facts.methods[method].dialect)));
    warnings.extend(of_doubts(&joins.tests, "test").chain(of_doubts(&joins.files, "file")));
    warnings.extend(of_faults(facts, &findings.lost_faults));

    let named = |methods: &[MethodId]| some_of(methods.iter().map(|&method| suite.method_name(method)));
    let unsure = |wanted: bool, ending: &'static str| {
        let found = findings.unsure_methods.iter().filter(move |unsure| unsure.2 == wanted);
        a_few(
            found.map(move |(name, fits, _)| {
                format!("{} fits {}{ending}", quoted(&joins.methods.names[*name]), named(fits))
            }),
            "methods",
        )
    };
    warnings.extend(unsure(false, ", so it is kept apart from them.\n  Give it with its file or its parameters, or add each test's coverage."));
    notes.extend(unsure(true, ". Each test's coverage tells which it calls."));

    let killers: FxHashSet<usize> =
        facts.faults.iter().flat_map(|fault| fault.detected_by.iter().copied()).collect();
    let families = joins.tests.links.iter().enumerate().filter(|link| matches!(link.1, Match::Family(_)));
    let (detecting, covering): (Vec<usize>, Vec<usize>) = families
        .map(|link| link.0)
        .partition(|test| killers.contains(test) && detectors(facts, &joins.tests, *test).is_empty());
    let names = |tests: &[usize]| some_briefly(tests.iter().map(|&test| joins.tests.names[test].as_str()));
    if !detecting.is_empty() {
        warnings.push(format!(
            "which test of {} detects a fault is not said, so none counts.\n  Name the test in full.",
            names(&detecting)
        ));
    }
    if !covering.is_empty() {
        let verb = agree(covering.len(), "stands", "each stand");
        notes.push(format!(
            "{} {verb} for a group of tests. One that has no data of its own gets the group's.",
            names(&covering)
        ));
    }

    let outside: Vec<MethodId> =
        findings.outside.iter().copied().filter(|&method| !suite.methods[method].is_test_code).collect();
    if !outside.is_empty() {
        notes.push(format!("{} ran outside any test, as imports and fixtures do. A change there selects only the tests that run it themselves.", named(&outside)));
    }
    if findings.has_files_for_methods {
        notes.push("Where no report names a file's methods, the file stands in for them.".into());
    }
    if findings.has_mutated_lines {
        notes.push("Only the lines with a mutant are known. Add coverage for the rest.".into());
    }
    // coverage.py leaves out a test that covers nothing. A missing file is more likely a mistake.
    let has_files = facts.dialects.iter().any(|dialect| dialect.style == Style::File);
    if let Some(message) = of_blind_tests(suite, &findings.reported) {
        if has_files { warnings.push(message) } else { notes.push(message) }
    }
}

fn of_blind_tests(suite: &Suite, reported: &FxHashSet<TestId>) -> Option<String> {
    let is_blind = |&test: &TestId| {
        !reported.contains(&test)
            && suite.covers[test].is_empty()
            && suite.grammar.span(test).is_empty()
            && suite.tests[test].also_runs.is_empty()
    };
    let ran = suite.all_tests().filter(|&test| suite.tests[test].outcome != Some(Outcome::Skipped));
    let blind: Vec<_> = ran.clone().filter(is_blind).collect();
    (1..ran.count()).contains(&blind.len()).then(|| {
        let names = some_of(blind.iter().map(|&test| suite.test_name(test)));
        format!(
            "No report shows {names} running any code, so no change selects {}.",
            agree(blind.len(), "it", "them")
        )
    })
}

fn of_whole_runs(facts: &Facts, joins: &Joins, suite: &Suite) -> Vec<String> {
    let is_python = facts.files.iter().any(|file| file.1.ends_with(".py"));
    let remark = |test: usize, what: &str| {
        let test = &facts.tests[test];
        let cure = whole_run_cure(&facts.dialects[test.dialect].source, is_python);
        format!("{}: {what}\n  {cure}", printable(&facts.inputs[test.input]))
    };
    let aside = "it is named like no test, so it is taken for a whole-run report: it lists the code, and no test gets its coverage.";
    let only = (0..facts.tests.len())
        .find(|&test| suite.tests.len() == 1 && facts.style_of(facts.tests[test].dialect) == Style::File);
    let only = only.map(|test| remark(test, "it names no test, so all of it counts as one. A whole-run report leaves nothing to select or order."));
    joins.whole_runs.iter().map(|&test| remark(test, aside)).chain(only).collect()
}

/// `dialect` is that of a spelling, if it should have matched.
pub(super) fn of_unknown(
    facts: &Facts,
    joined: &Joined,
    noun: &str,
    dialect: impl Fn(usize) -> Option<usize>,
) -> Vec<String> {
    let doubted: FxHashSet<usize> = joined.doubts.iter().map(|doubt| doubt.0).collect();
    let mut unknown: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for spelling in (0..joined.links.len())
        .filter(|spelling| joined.links[*spelling] == Match::None && !doubted.contains(spelling))
    {
        if let Some(dialect) = dialect(spelling) {
            unknown.entry(dialect).or_default().push(&joined.names[spelling]);
        }
    }
    let remark = |(dialect, names): (usize, Vec<&str>)| {
        let (source, verb) = (printable(&facts.dialects[dialect].source), agree(names.len(), "is", "are"));
        format!(
            "{source}: {} that no other file has {verb} left out: {}.",
            counted(names.len(), noun),
            some_of(names)
        )
    };
    unknown.into_iter().map(remark).collect()
}

pub(super) fn of_doubts(joined: &Joined, noun: &str) -> impl Iterator<Item = String> {
    let remark = |(spelling, candidates): &(usize, Vec<usize>)| {
        let fits = some_of(candidates.iter().map(|&entry| joined.ids[entry].as_str()));
        let rival = if candidates.len() == 1 { ", as another does" } else { "" };
        let fate = if joined.entry(*spelling).is_some() { "kept apart" } else { "left out" };
        format!(
            "the {noun} {} fits {fits}{rival}, so it is {fate}.\n  Give it its full name.",
            quoted(&joined.names[*spelling])
        )
    };
    a_few(joined.doubts.iter().map(remark), &format!("{noun}s"))
}

pub(super) fn of_faults(facts: &Facts, lost: &[String]) -> Vec<String> {
    let mut inputs = Vec::new();
    crate::util::lists::unite(&mut inputs, facts.faults.iter().filter_map(|fault| fault.first_killer_in));
    let biased = inputs.into_iter().map(|input| {
        format!(
            "{}: it lists only the first killer of each mutant, which biases APFD towards the tool's own order.\n  Run PIT with -DfullMutationMatrix=true, or Stryker with --disableBail.",
            printable(&facts.inputs[input])
        )
    });
    let lost = (!lost.is_empty()).then(|| {
        let names = some_of(lost.iter().map(String::as_str));
        format!(
            "{} that only unknown tests detect {} left out: {names}.",
            counted(lost.len(), "fault"),
            agree(lost.len(), "is", "are")
        )
    });
    lost.into_iter().chain(a_few(biased, "files")).collect()
}
