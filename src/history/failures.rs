//! Past faults from the failures of a run.

use std::time::SystemTime;

use rustc_hash::FxHashSet;

use super::Succession;
use crate::ids::{MethodId, TestId};
use crate::impact::Impact;
use crate::suite::{Incident, IncidentKind, Suite};

/// Gives one past fault to each changed method that a newly failing test ran. `marked` are methods of `old`
/// that were named as changed. Returns the ids of the methods that got one.
pub(crate) fn count_failures(old: &Suite, new: &mut Suite, marked: &[MethodId]) -> Vec<String> {
    let failed_before: FxHashSet<_> =
        old.tests.iter().filter(|test| test.has_failed()).map(|test| &test.id).collect();
    let (still, newly): (Vec<TestId>, Vec<TestId>) = (new.all_tests())
        .filter(|&test| new.tests[test].has_failed())
        .partition(|&test| failed_before.contains(&new.tests[test].id));
    if newly.is_empty() {
        return Vec::new();
    }
    let (succession, places) = (Succession::new(old, new), new.methods_by_id());
    let mut changed: Vec<_> =
        marked.iter().filter_map(|&method| places.get(old.method_id(method)).copied()).collect();
    crate::lists::unite(&mut changed, succession.edited.keys().copied());
    let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10].to_owned();
    let incident = |method: MethodId| {
        let own = &new.methods[method];
        // While the test that showed a fault still fails, further failures are that fault's.
        let is_open = |incident: &Incident| {
            incident.kind == IncidentKind::Run && still.iter().any(|&test| new.test_id(test) == incident.text)
        };
        let is_a_seeded_fault =
            || succession.ancestor(method).is_some_and(|before| is_seeded(old, before, new, method));
        if own.is_test_code || own.history.iter().any(is_open) || is_a_seeded_fault() {
            return None;
        }
        let runners = Impact::new(new, vec![method]).tests;
        let test = newly.iter().find(|test| runners.binary_search(test).is_ok())?;
        let version = succession.edited.get(&method).copied();
        let version = version
            .or_else(|| Some(xxhash_rust::xxh3::xxh3_64(new.lines_of(method)?.1.concat().as_bytes())))?;
        let (id, text) = (format!("{version:016x}"), new.test_id(*test).to_owned());
        let is_known = own.history.iter().any(|incident| incident.id == id);
        (!is_known).then(|| (method, Incident { kind: IncidentKind::Run, id, date: date.clone(), text }))
    };
    let found: Vec<_> = changed.into_iter().filter_map(incident).collect();
    let count = |(method, incident): (MethodId, Incident)| {
        new.methods[method].edit_history(|history| history.insert(0, incident));
        new.method_id(method).to_owned()
    };
    found.into_iter().map(count).collect()
}

/// Whether the edit is one of the method's seeded faults, tried by hand.
fn is_seeded(old: &Suite, before: MethodId, new: &Suite, now: MethodId) -> bool {
    let text =
        |suite: &Suite, method| suite.lines_of(method).map(|lines| lines.1.join("\n")).unwrap_or_default();
    let (was, is) = (text(old, before), text(new, now));
    let mutations =
        old.faults.iter().filter(|fault| fault.method == Some(before)).flat_map(|fault| &fault.mutation);
    mutations.into_iter().any(|mutation| {
        was.match_indices(&mutation.before)
            .any(|(at, found)| [&was[..at], &mutation.after, &was[at + found.len()..]].concat() == is)
    })
}
