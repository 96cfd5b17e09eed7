//! Joined facts as a suite.

mod chains;
mod faults;
mod methods;
mod owners;
mod tests;

use rustc_hash::FxHashSet;

use super::facts::{Facts, MethodRef, Style};
use super::join::Joins;
use super::traces::{Spooled, too_large};
use crate::model::suite::{Parts, Recording};
use crate::store::Problem;
use crate::util::ids::{Id, MethodId, TestId};

pub(super) use faults::{detectors, faults};

/// What came up on the way, for the summary.
#[derive(Default)]
pub(super) struct Findings {
    /// Names that fit several methods, and whether coverage told which in every test.
    pub unsure_methods: Vec<(MethodRef, Vec<MethodId>, bool)>,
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

/// The traces are not yet in the grammar.
pub(super) fn build(
    name: String,
    facts: &mut Facts,
    joins: &Joins,
) -> Result<(Parts, Spooled, Findings), Problem> {
    let mut methods = methods::Methods::new(facts, joins);
    let owners = owners::of_spots(facts, joins, &mut methods);
    let members = tests::members(facts, &joins.tests);
    let mut chains = chains::Chains::new(facts, joins, &members, &owners);
    let built = tests::build(facts, joins, &members, &owners, &mut methods, &mut chains)?;
    let (faults, lost_faults) = faults(
        facts,
        &joins.tests,
        |entry| built.places[entry],
        |fault| fault.method.and_then(|method| methods.sure(method)).or_else(|| owners[fault.spot? as usize]),
    );
    let mut outside = Vec::new();
    crate::util::lists::unite(&mut outside, facts.outside.iter().filter_map(|&method| methods.sure(method)));
    let findings = Findings {
        unsure_methods: methods.unsure(),
        has_files_for_methods: methods.has_files,
        has_mutated_lines: chains.are_mutated_lines,
        reported: (members.iter().zip(TestId::all(members.len())))
            .filter(|(test, _)| {
                test.own.iter().any(|&spelling| {
                    facts.tests[spelling].lists_calls
                        || facts.style_of(facts.tests[spelling].dialect) == Style::Label
                })
            })
            .map(|(_, test)| test)
            .collect(),
        lost_faults,
        outside,
    };
    let spellings = (0..facts.methods.len()).map(|spelling| methods.sure(spelling)).collect();
    let traces =
        Spooled { spool: std::mem::take(&mut facts.events).into(), methods: spellings, tests: built.traces };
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

/// Numbers an id that has come before.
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
