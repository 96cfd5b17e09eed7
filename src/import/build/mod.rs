//! Builds a suite from the reports, once their names are joined.

mod chains;
mod faults;
mod methods;
mod owners;
mod tests;

use rustc_hash::FxHashSet;

use super::join::Joins;
use super::reports::{MethodRef, NameForm, Reports};
use super::traces::{Spooled, too_large};
use crate::model::suite::{Parts, Recording};
use crate::store::Problem;
use crate::util::ids::{Id, MethodId, TestId};

pub(super) use faults::{detectors, faults};

/// What the build found that the user should know.
#[derive(Default)]
pub(super) struct Findings {
    /// Each name that fits several methods, those methods, and whether coverage chose one in every test.
    pub ambiguous_methods: Vec<(MethodRef, Vec<MethodId>, bool)>,
    /// Faults whose every test is unknown.
    pub lost_faults: Vec<String>,
    /// Methods that also ran while no test did.
    pub outside: Vec<MethodId>,
    /// Tests that have a report of their own, even an empty one.
    pub reported: FxHashSet<TestId>,
    pub has_files_for_methods: bool,
    /// The only lines known are those of mutants.
    pub has_mutated_lines: bool,
}

/// Returns the suite's parts, and apart from them the traces, which are not yet compressed.
pub(super) fn build(
    name: String,
    reports: &mut Reports,
    joins: &Joins,
) -> Result<(Parts, Spooled, Findings), Problem> {
    let mut methods = methods::Methods::new(reports, joins);
    let owners = owners::of_points(reports, joins, &mut methods);
    let members = tests::members(reports, &joins.tests);
    let mut chains = chains::Chains::new(reports, joins, &members, &owners);
    let built = tests::build(reports, joins, &members, &owners, &mut methods, &mut chains)?;
    let (faults, lost_faults) = faults(
        reports,
        &joins.tests,
        |entry| built.places[entry],
        |fault| {
            fault
                .method
                .and_then(|method| methods.unambiguous(method))
                .or_else(|| owners[fault.point? as usize])
        },
    );
    let mut outside = Vec::new();
    crate::util::lists::unite(
        &mut outside,
        reports.outside.iter().filter_map(|&method| methods.unambiguous(method)),
    );
    let findings = Findings {
        ambiguous_methods: methods.ambiguous(),
        has_files_for_methods: methods.has_files,
        has_mutated_lines: chains.are_mutated_lines,
        reported: (members.iter().zip(TestId::all(members.len())))
            .filter(|(test, _)| {
                test.own.iter().any(|&name_index| {
                    reports.tests[name_index].lists_calls
                        || reports.form_of(reports.tests[name_index].namespace) == NameForm::Label
                })
            })
            .map(|(_, test)| test)
            .collect(),
        lost_faults,
        outside,
    };
    let name_indexes = (0..reports.methods.len()).map(|name_index| methods.unambiguous(name_index)).collect();
    let traces = Spooled {
        spool: std::mem::take(&mut reports.events).into(),
        methods: name_indexes,
        tests: built.traces,
    };
    let mut parts = Parts {
        name,
        unit: chains.unit,
        methods: methods.list,
        chains: chains.list,
        tests: built.tests,
        faults,
        covers: built.covers,
        grammar: traces.outline().map_err(too_large)?,
        recording: Recording::default(),
    };
    make_distinct(parts.methods.iter_mut().map(|method| &mut method.id));
    make_distinct(parts.chains.iter_mut().map(|chain| &mut chain.id));
    make_distinct(parts.tests.iter_mut().map(|test| &mut test.id));
    make_distinct(parts.faults.iter_mut().map(|fault| &mut fault.id));
    Ok((parts, traces, findings))
}

/// Appends ` (2)`, ` (3)` and so on to repeated ids.
pub(super) fn make_distinct<'a>(ids: impl Iterator<Item = &'a mut String>) {
    let (mut seen, mut repeats) = (FxHashSet::default(), rustc_hash::FxHashMap::default());
    for id in ids {
        let plain = id.clone();
        while !seen.insert(id.clone()) {
            *id = format!(
                "{plain} ({})",
                repeats.entry(plain.clone()).and_modify(|count| *count += 1).or_insert(2_usize)
            );
        }
    }
}
