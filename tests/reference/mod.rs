//! The plainest way to work out each result, on expanded traces. Tests take their expected values from
//! here and benchmarks their baseline, so it shares no logic with the engine and wastes no time on purpose.

pub mod apfd;
pub mod first_failure;
pub mod impact;
pub mod rank;
pub mod raw;
pub mod timed;

use whytest::{Change, Faults, Question, Scope, Select};

use raw::RawSuite;

/// Everything is an index into the dataset's lists.
pub struct Answer {
    pub impact: impact::Impact,
    pub selected: Vec<usize>,
    pub steps: Vec<rank::Step>,
    pub uncovered: Vec<usize>,
    /// For each fault that the question counts, the tests that detect it.
    pub faults: Vec<Vec<usize>>,
}

impl Answer {
    pub fn order(&self) -> Vec<usize> {
        self.steps.iter().map(|step| step.test).collect()
    }
}

/// `Strategy::Random` is left in dataset order.
pub fn ask(suite: &RawSuite, question: &Question) -> Answer {
    let mut changed = vec![false; suite.methods.len()];
    for change in &question.changes {
        let Change::Method(method) = change else { panic!("the reference knows no change {change:?}") };
        changed[method.0 as usize] = true;
    }
    let impact = impact::impact(suite, &changed);
    let selected = select(suite, question, &impact);
    let in_scope: Vec<bool> = (suite.chain_owners.iter())
        .map(|owner| match question.scope {
            _ if question.changes.is_empty() => true,
            Scope::Impact => owner.is_some_and(|method| changed[method] || impact.reach[method].is_some()),
            Scope::Changed => owner.is_some_and(|method| changed[method]),
            _ => true,
        })
        .collect();
    let mut uncovered = in_scope.clone();
    for &chain in selected.iter().flat_map(|&test| &suite.tests[test].covers) {
        uncovered[chain] = false;
    }
    let faults = (suite.faults.iter())
        .filter(|fault| question.faults == Faults::All || fault.method.is_some_and(|method| changed[method]));
    Answer {
        steps: rank::rank(suite, question, &selected, &in_scope),
        uncovered: (0..uncovered.len()).filter(|&chain| uncovered[chain]).collect(),
        faults: faults.map(|fault| fault.detected_by.clone()).collect(),
        impact,
        selected,
    }
}

fn select(suite: &RawSuite, question: &Question, impact: &impact::Impact) -> Vec<usize> {
    let is_candidate = |test: usize| match question.select {
        _ if question.changes.is_empty() => true,
        Select::Changed => impact.runs_change[test],
        Select::Impacted => suite.methods_run(test).any(|method| impact.reach[method].is_some()),
        _ => true,
    };
    let lists = |tests: &[whytest::TestId], test: usize| tests.iter().any(|id| id.0 as usize == test);
    (0..suite.tests.len())
        .filter(|&test| {
            (is_candidate(test) || lists(&question.pins, test)) && !lists(&question.exclusions, test)
        })
        .collect()
}
