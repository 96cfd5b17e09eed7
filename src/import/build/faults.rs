//! The faults of the suite.

use crate::import::facts::{Facts, FaultFacts, Style, TestRef};
use crate::import::join::{Joined, Match};
use crate::model::suite::Fault;
use crate::util::ids::{MethodId, TestId};
use crate::util::lists::unite;

/// Also the ids of those that are left out: with its only tests unknown, a fault would pass for undetected.
pub(in crate::import) fn faults(
    facts: &Facts,
    tests: &Joined,
    place: impl Fn(usize) -> TestId,
    method: impl Fn(&FaultFacts) -> Option<MethodId>,
) -> (Vec<Fault>, Vec<String>) {
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for fault in facts.faults.iter() {
        let mut detected_by = Vec::new();
        unite(
            &mut detected_by,
            fault
                .detected_by
                .iter()
                .flat_map(|&test| detectors(facts, tests, test))
                .map(|&entry| place(entry)),
        );
        if detected_by.is_empty() && !fault.detected_by.is_empty() {
            lost.push(fault.id.clone());
        } else {
            kept.push(Fault { id: fault.id.clone(), method: method(fault), detected_by, ..Fault::default() });
        }
    }
    (kept, lost)
}

/// A runner names a class or a template when that itself fails, and all its tests with it. A table that
/// names one does not say which of them fails.
pub(in crate::import) fn detectors<'a>(facts: &Facts, tests: &'a Joined, test: TestRef) -> &'a [usize] {
    match &tests.links[test] {
        Match::One(entry) => std::slice::from_ref(entry),
        Match::Family(cases) if facts.style_of(facts.tests[test].dialect) == Style::Full => cases,
        _ => &[],
    }
}
