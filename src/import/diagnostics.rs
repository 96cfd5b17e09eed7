//! The warnings and notes of an import: where a result may mislead, and what the import decided.
//!
//! A *namespace* is the names of one form from one source. An *entry* is the one test, method or file that
//! several reports' names mean.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::build::{Findings, detectors};
use super::formats::whole_run_remedy;
use super::join::{Joined, Joins, Match};
use super::name_lists::{MOST, MOST_LEFT_OUT, some_briefly, some_of};
use super::reports::{NameForm, Reports};
use crate::model::suite::{Outcome, Suite};
use crate::store::DatasetError;
use crate::util::ids::{MethodId, TestId};
use crate::util::text::{agree, counted, printable, quoted, thousands};

/// Keeps the first messages of the formats' readers, and counts the rest.
pub(super) fn of_readers(mut messages: Vec<String>) -> Vec<String> {
    if messages.len() > MOST_LEFT_OUT {
        let more = messages.split_off(MOST_LEFT_OUT).len();
        messages.push(format!("{} of this kind.", counted(more, "more remark")));
    }
    messages
}

fn a_few(messages: impl Iterator<Item = String>, kind: &str) -> std::vec::IntoIter<String> {
    let mut messages: Vec<String> = messages.collect();
    if messages.len() > MOST + 1 {
        let more = messages.split_off(MOST).len();
        messages.push(format!("the same goes for {} more {kind}.", thousands(more)));
    }
    messages.into_iter()
}

pub(super) fn of_unusable_files(errors: impl Iterator<Item = DatasetError>) -> Vec<String> {
    of_readers(errors.map(|error| error.to_string().replacen("\n  ", ". It is left out.\n  ", 1)).collect())
}

pub(super) fn of_import(
    reports: &Reports,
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
    warnings.extend(of_whole_runs(reports, joins, suite));
    let mention =
        |namespace: usize| (reports.form_of(namespace) == NameForm::ListedElsewhere).then_some(namespace);
    warnings.extend(of_unknown(reports, &joins.tests, "test", |test| mention(reports.tests[test].namespace)));
    warnings.extend(of_unknown(reports, &joins.methods, "method", |method| {
        mention(reports.methods[method].namespace)
    }));
    warnings.extend(of_ambiguities(&joins.tests, "test").chain(of_ambiguities(&joins.files, "file")));
    warnings.extend(of_faults(reports, &findings.lost_faults));

    let named = |methods: &[MethodId]| some_of(methods.iter().map(|&method| suite.method_name(method)));
    let ambiguous = |wanted: bool, ending: &'static str| {
        let found = findings.ambiguous_methods.iter().filter(move |ambiguous| ambiguous.2 == wanted);
        a_few(
            found.map(move |(name, fits, _)| {
                format!("{} fits {}{ending}", quoted(&joins.methods.names[*name]), named(fits))
            }),
            "methods",
        )
    };
    warnings.extend(ambiguous(false, ", so it is kept apart from them.\n  Give it with its file or its parameters, or add each test's coverage."));
    notes.extend(ambiguous(true, ". Each test's coverage tells which it calls."));

    let killers: FxHashSet<usize> =
        reports.faults.iter().flat_map(|fault| fault.detected_by.iter().copied()).collect();
    let families = joins
        .tests
        .matches
        .iter()
        .enumerate()
        .filter(|name_match| matches!(name_match.1, Match::CasesOrOverloads(_)));
    let (detecting, covering): (Vec<usize>, Vec<usize>) = families
        .map(|name_match| name_match.0)
        .partition(|test| killers.contains(test) && detectors(reports, &joins.tests, *test).is_empty());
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
    let has_files = reports.namespaces.iter().any(|namespace| namespace.form == NameForm::File);
    if let Some(message) = of_tests_without_coverage(suite, &findings.reported) {
        if has_files { warnings.push(message) } else { notes.push(message) }
    }
}

fn of_tests_without_coverage(suite: &Suite, reported: &FxHashSet<TestId>) -> Option<String> {
    let has_no_coverage = |&test: &TestId| {
        !reported.contains(&test)
            && suite.covers[test].is_empty()
            && suite.grammar.span(test).is_empty()
            && suite.tests[test].also_runs.is_empty()
    };
    let ran = suite.all_tests().filter(|&test| suite.tests[test].outcome != Some(Outcome::Skipped));
    let without_coverage: Vec<_> = ran.clone().filter(has_no_coverage).collect();
    (1..ran.count()).contains(&without_coverage.len()).then(|| {
        let names = some_of(without_coverage.iter().map(|&test| suite.test_name(test)));
        format!(
            "No report shows {names} running any code, so no change selects {}.",
            agree(without_coverage.len(), "it", "them")
        )
    })
}

fn of_whole_runs(reports: &Reports, joins: &Joins, suite: &Suite) -> Vec<String> {
    let is_python = reports.files.iter().any(|file| file.1.ends_with(".py"));
    let message = |test: usize, what: &str| {
        let test = &reports.tests[test];
        let remedy = whole_run_remedy(&reports.namespaces[test.namespace].source, is_python);
        format!("{}: {what}\n  {remedy}", printable(&reports.inputs[test.input]))
    };
    let aside = "it is named like no test, so it is taken for a whole-run report: it lists the code, and no test gets its coverage.";
    let only = (0..reports.tests.len()).find(|&test| {
        suite.tests.len() == 1 && reports.form_of(reports.tests[test].namespace) == NameForm::File
    });
    let only = only.map(|test| message(test, "it names no test, so all of it counts as one. A whole-run report leaves nothing to select or order."));
    joins.whole_runs.iter().map(|&test| message(test, aside)).chain(only).collect()
}

/// Warns of names that matched nothing. `namespace` gives a raw name's namespace, if it should have matched.
pub(super) fn of_unknown(
    reports: &Reports,
    joined: &Joined,
    noun: &str,
    namespace: impl Fn(usize) -> Option<usize>,
) -> Vec<String> {
    let ambiguous: FxHashSet<usize> = joined.ambiguities.iter().map(|ambiguity| ambiguity.0).collect();
    let mut unknown: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for name_index in (0..joined.matches.len())
        .filter(|name_index| joined.matches[*name_index] == Match::None && !ambiguous.contains(name_index))
    {
        if let Some(namespace) = namespace(name_index) {
            unknown.entry(namespace).or_default().push(&joined.names[name_index]);
        }
    }
    let message = |(namespace, names): (usize, Vec<&str>)| {
        let (source, verb) =
            (printable(&reports.namespaces[namespace].source), agree(names.len(), "is", "are"));
        format!(
            "{source}: {} that no other file has {verb} left out: {}.",
            counted(names.len(), noun),
            some_of(names)
        )
    };
    unknown.into_iter().map(message).collect()
}

pub(super) fn of_ambiguities(joined: &Joined, noun: &str) -> impl Iterator<Item = String> {
    let message = |(name_index, candidates): &(usize, Vec<usize>)| {
        let fits = some_of(candidates.iter().map(|&entry| joined.ids[entry].as_str()));
        let rival = if candidates.len() == 1 { ", as another does" } else { "" };
        let fate = if joined.entry(*name_index).is_some() { "kept apart" } else { "left out" };
        format!(
            "the {noun} {} fits {fits}{rival}, so it is {fate}.\n  Give it its full name.",
            quoted(&joined.names[*name_index])
        )
    };
    a_few(joined.ambiguities.iter().map(message), &format!("{noun}s"))
}

pub(super) fn of_faults(reports: &Reports, lost: &[String]) -> Vec<String> {
    let mut inputs = Vec::new();
    crate::util::lists::unite(&mut inputs, reports.faults.iter().filter_map(|fault| fault.first_killer_in));
    let biased = inputs.into_iter().map(|input| {
        format!(
            "{}: it lists only the first killer of each mutant, which biases APFD towards the tool's own order.\n  Run PIT with -DfullMutationMatrix=true, or Stryker with --disableBail.",
            printable(&reports.inputs[input])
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
