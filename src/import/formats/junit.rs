//! JUnit XML: tests, their times and their outcomes. Its headers are often wrong, so elements are counted.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::xml::{self, Element, Node};
use super::{Format, ReadResult, count_if_any};
use crate::import::input::{Head, Text};
use crate::import::reports::Reports;
use crate::model::names::SEPARATOR;
use crate::model::suite::Outcome;
use crate::store::Problem;
use crate::util::limits::MAX_SECONDS;
use crate::util::text::{counted, quoted};

pub(super) const FORMAT: Format = Format { name: "JUnit", recognises, read };

fn recognises(head: &Head) -> bool {
    matches!(xml::root(head).as_deref(), Some("testsuites" | "testsuite"))
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (mut tests, mut current, mut outcome) = (FxHashSet::default(), None, Outcome::Passed);
    let (mut suites, mut repeats) = (Vec::<String>::new(), 0);
    let mut first_homes = FxHashMap::default();
    xml::walk(text, |node| {
        match node {
            Node::Open(suite) if suite.name == "testsuite" => {
                suites.push(suite.get("name")?.unwrap_or_default().trim().to_owned());
            }
            Node::Close("testsuite", _) => {
                suites.pop();
            }
            Node::Open(case) if case.name == "testcase" => {
                let class = case.get("classname")?.unwrap_or_default();
                let is_pytest = suites.last().is_some_and(|suite| suite == "pytest");
                let class = if is_pytest && !class.is_empty() { pytest_place(&class) } else { class.into() };
                let (own, file) = (case.require("name")?, case.get("file")?.unwrap_or_default());
                let name = test_name(class.trim(), own.trim());
                let home: Vec<&str> = suites
                    .iter()
                    .map(String::as_str)
                    .chain([&*file])
                    .filter(|part| !part.is_empty())
                    .collect();
                let home = home.join(SEPARATOR);
                // With its class, a name is the same test in another report, whatever that calls its suites.
                let has_a_class = name != own.trim().trim_end_matches("()");
                let is_its_first_home =
                    *first_homes.entry(name.clone()).or_insert_with(|| home.clone()) == home;
                let test = reports.test_in_suite(&home, &name, has_a_class && is_its_first_home)?;
                // A test comes again for a rerun or a failed teardown, each part of what it costs.
                let earlier = match reports.tests[test].time {
                    Some(time) if tests.contains(&test) => time,
                    _ => Duration::ZERO,
                };
                if let Some(time) = time(&case)? {
                    reports.tests[test].time =
                        Some((earlier + time).min(Duration::from_secs_f64(MAX_SECONDS)));
                }
                repeats += usize::from(!tests.insert(test));
                let has_run =
                    !matches!(case.get("status")?.as_deref(), Some("notrun" | "disabled" | "skipped"));
                (current, outcome) = (Some(test), if has_run { Outcome::Passed } else { Outcome::Skipped });
            }
            Node::Open(child) if child.parent == "testcase" => {
                let own = match child.name {
                    "failure" => Outcome::Failed,
                    "error" => Outcome::Error,
                    "skipped" if child.get("type")?.as_deref() == Some("pytest.xfail") => {
                        Outcome::ExpectedFailure
                    }
                    "skipped" => Outcome::Skipped,
                    _ => return Ok(()),
                };
                outcome = if outcome == Outcome::Passed { own } else { worse(outcome, own) };
            }
            Node::Close("testcase", _) => {
                if let Some(test) = current.take().map(|test| &mut reports.tests[test]) {
                    test.outcome = Some(test.outcome.map_or(outcome, |earlier| worse(earlier, outcome)));
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    let count = |outcome| tests.iter().filter(|&&test| reports.tests[test].outcome == Some(outcome)).count();
    let outcomes = [
        count_if_any(count(Outcome::Failed), "failed"),
        count_if_any(count(Outcome::Error), "with an error"),
        count_if_any(count(Outcome::Skipped), "skipped"),
        count_if_any(count(Outcome::ExpectedFailure), "failed as expected"),
        count_if_any(repeats, "listed again"),
    ];
    Ok([counted(tests.len(), "test")].into_iter().chain(outcomes.into_iter().flatten()).collect())
}

fn worse(one: Outcome, other: Outcome) -> Outcome {
    let worst_first = [Outcome::Failed, Outcome::Error, Outcome::Passed];
    worst_first.into_iter().find(|outcome| [one, other].contains(outcome)).unwrap_or(other)
}

/// `tests.test_a.TestCart` as pytest takes it: `tests/test_a.py::TestCart`.
fn pytest_place(class: &str) -> String {
    let parts: Vec<&str> = class.split('.').collect();
    let module = parts.iter().rposition(|part| !part.starts_with(char::is_uppercase)).unwrap_or(0);
    let file = parts[..=module].join("/") + ".py";
    [&[file.as_str()], &parts[module + 1..]].concat().join(SEPARATOR)
}

fn test_name(class: &str, name: &str) -> String {
    let name = name.strip_suffix("()").filter(|bare| !bare.is_empty() && !bare.contains(' ')).unwrap_or(name);
    let is_a_sentence = class.contains(' ') && (name.starts_with(class) || name.ends_with(class));
    let is_a_path = class.contains(['/', ':'])
        || class.ends_with(".py")
        || name.split(['[', '(']).next().is_some_and(|path| path.contains("::"));
    // jest repeats the name as the class.
    if class.is_empty() || class == name || is_a_sentence {
        name.to_owned()
    } else if is_a_path {
        format!("{class}{SEPARATOR}{name}")
    } else {
        format!("{class}.{name}")
    }
}

fn time(case: &Element<'_>) -> Result<Option<Duration>, Problem> {
    let Some(text) = case.get("time")?.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    // Surefire groups thousands, and some runners follow the locale's decimal comma.
    let plain = text.trim().replace(',', if text.contains('.') { "" } else { "." });
    let seconds = plain.parse().ok().filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    let problem = || {
        Problem::new(
            format!("time={} is no number of seconds", quoted(&text)),
            "Correct it, or leave it out.",
        )
    };
    seconds.map(|seconds| Some(Duration::from_secs_f64(seconds))).ok_or_else(problem)
}
