//! Adds faults, results and history to a dataset or a recording, whose coverage and traces stay as they are.
//!
//! A *namespace* is the names of one form from one source, such as the test names of JUnit XML. An *entry* is
//! the suite's test or method that a report's name means. A *coverage point* is a def-use chain, a line or a
//! branch.

use rustc_hash::FxHashSet;

use super::build::{faults, make_distinct};
use super::join::{Joined, Match, MatchMode, Matcher};
use super::reports::{NameForm, ReportedFault, Reports};
use super::{Summary, diagnostics};
use crate::model::names::method_id;
use crate::model::suite::Suite;
use crate::store::{DatasetError, Problem};
use crate::util::ids::{Id, MethodId, TestId};
use crate::util::text::printable;

pub(super) fn extend(
    name: &str,
    suite: Suite,
    reports: &Reports,
    summary: &mut Summary,
    warnings: &mut Vec<String>,
) -> Result<Suite, DatasetError> {
    if let Some(test) =
        reports.tests.iter().find(|test| !test.covers.is_empty() || !test.traced_runs.is_empty())
    {
        let what = format!("its coverage or traces cannot be added to the dataset {}", printable(name));
        let remedy =
            "A dataset takes faults, JUnit XML and past faults. Import all reports again, without it.";
        return Err(Problem::new(what, remedy).in_file(&reports.inputs[test.input]));
    }
    let killers: FxHashSet<_> = reports.faults.iter().flat_map(|fault| &fault.detected_by).collect();
    let tests = matched(
        suite.tests.iter().map(|test| &test.id),
        reports.tests.iter().map(|test| test.name.clone()),
        |test| {
            killers.contains(&test)
                && reports.form_of(reports.tests[test].namespace) == NameForm::FullyQualified
        },
    );
    let method_names = reports.methods.iter().map(|method| match method.file {
        Some(file) if !method.is_unique_without_file => method_id(&reports.files[file].1, &method.name),
        _ if method.is_unique_without_file && suite.is_recording() => with_simple_types(&method.name),
        _ => method.name.clone(),
    });
    let mut methods = matched(suite.methods.iter().map(|method| &method.id), method_names, |_| false);
    let by_line = |fault: &ReportedFault| {
        let coverage_point = &reports.points[fault.point? as usize];
        suite.find_method(&format!("{}:{}", reports.files[coverage_point.file?].1, coverage_point.line?)).ok()
    };
    // A fault's line says which overload is meant, and which method a lambda lies in.
    for fault in reports.faults.iter() {
        let Some(name_index) = fault.method.filter(|&method| methods.entry(method).is_none()) else {
            continue;
        };
        if let Some(method) = by_line(fault) {
            methods.matches[name_index] = Match::One(method.index());
            methods.ambiguities.retain(|ambiguity| ambiguity.0 != name_index);
        }
    }
    let (mut found, lost) = faults(reports, &tests, TestId::new, |fault| {
        fault.method.and_then(|method| methods.entry(method)).map(MethodId::new).or_else(|| by_line(fault))
    });
    let is_recording = suite.is_recording();
    let mut parts = suite.into_parts();
    for (name_index, reported) in reports.tests.iter().enumerate() {
        let Some(test) = tests.entry(name_index).map(|entry| &mut parts.tests[entry]) else { continue };
        test.time = reported.time.or(test.time);
        // In a recording, a test that has failed or has not run is selected until whytest sees it pass.
        if !is_recording {
            test.outcome = reported.outcome.or(test.outcome);
        }
    }
    for (name_index, reported) in reports.methods.iter().enumerate() {
        let Some(method) = methods.entry(name_index).map(|entry| &mut parts.methods[entry]) else { continue };
        let unlisted = reported.past_faults.unwrap_or(method.past_faults_without_history());
        method.past_faults = unlisted.saturating_add(method.history.len() as u32);
        method.fan_in = reported.fan_in.or(method.fan_in);
    }

    make_distinct(found.iter_mut().map(|fault| &mut fault.id));
    let renewed: FxHashSet<&String> = found.iter().map(|fault| &fault.id).collect();
    parts.faults.retain(|fault| !renewed.contains(&fault.id));
    // A commit that is now a fault to detect must not also count as a past fault.
    for method in parts.methods.iter_mut().filter(|method| !method.history.is_empty()) {
        method.edit_history(|history| {
            history.retain(|past| !found.iter().any(|fault| fault.is_commit(&past.id)))
        });
    }
    parts.faults.extend(found);

    summary.add_file(name, super::summary::DATASET, &["the tests, methods, coverage and traces".into()]);
    summary.add_matches(
        "tests",
        reports,
        &tests,
        |test| Some(reports.tests[test].namespace),
        |test| tests.matches[test] != Match::None,
    );
    summary.add_matches(
        "methods",
        reports,
        &methods,
        |method| Some(reports.methods[method].namespace),
        |method| methods.entry(method).is_some(),
    );
    warnings
        .extend(diagnostics::of_unknown(reports, &tests, "test", |test| Some(reports.tests[test].namespace)));
    let mention = |method: usize| {
        let namespace = reports.methods[method].namespace;
        (reports.form_of(namespace) == NameForm::ListedElsewhere).then_some(namespace)
    };
    warnings.extend(diagnostics::of_unknown(reports, &methods, "method", mention));
    warnings.extend(
        diagnostics::of_ambiguities(&tests, "test").chain(diagnostics::of_ambiguities(&methods, "method")),
    );
    warnings.extend(diagnostics::of_faults(reports, &lost));
    Ok(Suite::new(parts))
}

/// A recording names a method as its source does: `f(String)`, for a report's `f(java.lang.String)`.
fn with_simple_types(method: &str) -> String {
    let Some((name, types)) = method.split_once('(') else { return method.to_owned() };
    let simple = types.split(", ").filter_map(|kind| kind.rsplit(['.', '$']).next());
    format!("{name}({}", Vec::from_iter(simple).join(", "))
}

/// `f`, where all the others are its overloads such as `f(int)`.
fn bare_overload(candidates: &[usize], ids: &[String]) -> Option<usize> {
    let bare = *candidates.iter().min_by_key(|&&one| ids[one].len())?;
    let is_overload =
        |other: usize| ids[other].strip_prefix(&ids[bare]).is_some_and(|rest| rest.starts_with('('));
    (candidates.len() > 1 && candidates.iter().all(|&other| other == bare || is_overload(other)))
        .then_some(bare)
}

fn matched<'a>(
    ids: impl Iterator<Item = &'a String>,
    names: impl Iterator<Item = String>,
    stands_for_its_cases: impl Fn(usize) -> bool,
) -> Joined {
    let mut joined = Joined { ids: ids.cloned().collect(), names: names.collect(), ..Joined::default() };
    let mut matcher = Matcher::default();
    for (entry, id) in joined.ids.iter().enumerate() {
        matcher.add(entry, id, MatchMode::CodeOrSameWords);
    }
    for (name_index, name) in joined.names.iter().enumerate() {
        joined.matches.push(match matcher.find(name, MatchMode::CodeOrSameWords) {
            family @ Match::CasesOrOverloads(_) if stands_for_its_cases(name_index) => family,
            Match::Ambiguous(ref all) if let Some(bare) = bare_overload(all, &joined.ids) => Match::One(bare),
            Match::CasesOrOverloads(candidates) | Match::Ambiguous(candidates) => {
                joined.ambiguities.push((name_index, candidates));
                Match::None
            }
            found => found,
        });
    }
    joined
}
