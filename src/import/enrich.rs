//! Adds faults, results and history to a dataset or a recording, whose coverage and traces stay as they are.

use rustc_hash::FxHashSet;

use super::build::{faults, make_distinct};
use super::facts::{Facts, FaultFacts, Style};
use super::join::{Joined, Match, Matcher, Spelling};
use super::{Summary, remarks};
use crate::model::names::method_id;
use crate::model::suite::Suite;
use crate::store::{DatasetError, Problem};
use crate::util::ids::{Id, MethodId, TestId};
use crate::util::text::printable;

pub(super) fn enrich(
    name: &str,
    suite: Suite,
    facts: &Facts,
    summary: &mut Summary,
    warnings: &mut Vec<String>,
) -> Result<Suite, DatasetError> {
    if let Some(test) = facts.tests.iter().find(|test| !test.covers.is_empty() || !test.runs.is_empty()) {
        let what = format!("its coverage or traces cannot be added to the dataset {}", printable(name));
        let remedy =
            "A dataset takes faults, JUnit XML and past faults. Import all reports again, without it.";
        return Err(Problem::new(what, remedy).in_file(&facts.inputs[test.input]));
    }
    let killers: FxHashSet<_> = facts.faults.iter().flat_map(|fault| &fault.detected_by).collect();
    let tests = matched(
        suite.tests.iter().map(|test| &test.id),
        facts.tests.iter().map(|test| test.name.clone()),
        |test| killers.contains(&test) && facts.style_of(facts.tests[test].dialect) == Style::Full,
    );
    let method_names = facts.methods.iter().map(|method| match method.file {
        Some(file) if !method.is_global => method_id(&facts.files[file].1, &method.name),
        _ if method.is_global && suite.recording.provenance.is_some() => with_simple_types(&method.name),
        _ => method.name.clone(),
    });
    let mut methods = matched(suite.methods.iter().map(|method| &method.id), method_names, |_| false);
    let by_line = |fault: &FaultFacts| {
        let spot = &facts.spots[fault.spot? as usize];
        suite.find_method(&format!("{}:{}", facts.files[spot.file?].1, spot.line?)).ok()
    };
    // A line tells overloads apart, and which method a lambda lies in.
    for fault in facts.faults.iter() {
        let Some(spelling) = fault.method.filter(|&method| methods.entry(method).is_none()) else { continue };
        if let Some(method) = by_line(fault) {
            methods.links[spelling] = Match::One(method.index());
            methods.doubts.retain(|doubt| doubt.0 != spelling);
        }
    }
    let (mut found, lost) = faults(facts, &tests, TestId::new, |fault| {
        fault.method.and_then(|method| methods.entry(method)).map(MethodId::new).or_else(|| by_line(fault))
    });
    let mut parts = suite.into_parts();
    for (spelling, said) in facts.tests.iter().enumerate() {
        let Some(test) = tests.entry(spelling).map(|entry| &mut parts.tests[entry]) else { continue };
        test.time = said.time.or(test.time);
        // In a recording, a test that has failed or has not run is selected until whytest sees it pass.
        if parts.recording.provenance.is_none() {
            test.outcome = said.outcome.or(test.outcome);
        }
    }
    for (spelling, said) in facts.methods.iter().enumerate() {
        let Some(method) = methods.entry(spelling).map(|entry| &mut parts.methods[entry]) else { continue };
        let unlisted = said.past_faults.unwrap_or(method.unlisted_faults());
        method.past_faults = unlisted.saturating_add(method.history.len() as u32);
        method.fan_in = said.fan_in.or(method.fan_in);
    }

    make_distinct(found.iter_mut().map(|fault| &mut fault.id));
    let renewed: FxHashSet<&String> = found.iter().map(|fault| &fault.id).collect();
    parts.faults.retain(|fault| !renewed.contains(&fault.id));
    // A fix that is undone to be scored is no longer history.
    for method in parts.methods.iter_mut().filter(|method| !method.history.is_empty()) {
        method.edit_history(|history| {
            history.retain(|past| !found.iter().any(|fault| fault.is_commit(&past.id)))
        });
    }
    parts.faults.extend(found);

    summary.add_file(name, super::summary::DATASET, &["the tests, methods, coverage and traces".into()]);
    summary.add_matches(
        "tests",
        facts,
        &tests,
        |test| Some(facts.tests[test].dialect),
        |test| tests.links[test] != Match::None,
    );
    summary.add_matches(
        "methods",
        facts,
        &methods,
        |method| Some(facts.methods[method].dialect),
        |method| methods.entry(method).is_some(),
    );
    warnings.extend(remarks::of_unknown(facts, &tests, "test", |test| Some(facts.tests[test].dialect)));
    let mention = |method: usize| {
        let dialect = facts.methods[method].dialect;
        (facts.style_of(dialect) == Style::Mention).then_some(dialect)
    };
    warnings.extend(remarks::of_unknown(facts, &methods, "method", mention));
    warnings.extend(remarks::of_doubts(&tests, "test").chain(remarks::of_doubts(&methods, "method")));
    warnings.extend(remarks::of_faults(facts, &lost));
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
        matcher.add(entry, id, Spelling::Words);
    }
    for (spelling, name) in joined.names.iter().enumerate() {
        joined.links.push(match matcher.find(name, Spelling::Words) {
            family @ Match::Family(_) if stands_for_its_cases(spelling) => family,
            Match::Unsure(ref all) if let Some(bare) = bare_overload(all, &joined.ids) => Match::One(bare),
            Match::Family(candidates) | Match::Unsure(candidates) => {
                joined.doubts.push((spelling, candidates));
                Match::None
            }
            found => found,
        });
    }
    joined
}
