//! The faults of the suite.

use crate::ids::{MethodId, TestId};
use crate::import::facts::{Facts, FaultFacts, TestRef};
use crate::lists::unite;
use crate::suite::Fault;

/// Also the ids of those that are left out: with its only tests unknown, a fault would pass for undetected.
pub(in crate::import) fn faults(
    facts: &Facts,
    test: impl Fn(TestRef) -> Option<TestId>,
    method: impl Fn(&FaultFacts) -> Option<MethodId>,
) -> (Vec<Fault>, Vec<String>) {
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for fault in facts.faults.iter() {
        let mut detected_by = Vec::new();
        unite(&mut detected_by, fault.detected_by.iter().filter_map(|&spelling| test(spelling)));
        if detected_by.is_empty() && !fault.detected_by.is_empty() {
            lost.push(fault.id.clone());
        } else {
            kept.push(Fault { id: fault.id.clone(), method: method(fault), detected_by });
        }
    }
    (kept, lost)
}
