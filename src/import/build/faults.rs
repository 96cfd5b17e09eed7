//! Builds the suite's faults, each with the tests that detect it.

use crate::import::join::{Joined, Match};
use crate::import::reports::{NameForm, ReportedFault, Reports, TestRef};
use crate::model::suite::Fault;
use crate::util::ids::{MethodId, TestId};
use crate::util::lists::unite;

/// Returns the faults, and the ids of those that only unknown tests detect. These are left out, as they
/// would look undetected.
pub(in crate::import) fn faults(
    reports: &Reports,
    tests: &Joined,
    place: impl Fn(usize) -> TestId,
    method: impl Fn(&ReportedFault) -> Option<MethodId>,
) -> (Vec<Fault>, Vec<String>) {
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for fault in reports.faults.iter() {
        let mut detected_by = Vec::new();
        unite(
            &mut detected_by,
            fault
                .detected_by
                .iter()
                .flat_map(|&test| detectors(reports, tests, test))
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

/// The joined tests that a detecting test's name stands for.
///
/// A runner names a class or a template when that itself fails, and all its tests with it. A table that
/// names one does not say which of them fails.
pub(in crate::import) fn detectors<'a>(reports: &Reports, tests: &'a Joined, test: TestRef) -> &'a [usize] {
    match &tests.matches[test] {
        Match::One(entry) => std::slice::from_ref(entry),
        Match::CasesOrOverloads(cases)
            if reports.form_of(reports.tests[test].namespace) == NameForm::FullyQualified =>
        {
            cases
        }
        _ => &[],
    }
}
