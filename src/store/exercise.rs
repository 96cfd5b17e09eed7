//! Makes up a suite that is small enough to work out by hand, and in which the strategies differ.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::analysis::answer::{Answer, ask};
use crate::analysis::question::{Change, Question};
use crate::analysis::rank::{Cause, Ordering, Strategy};
use crate::model::suite::Suite;
use crate::util::ids::MethodId;
use crate::util::random::Random;

const METHODS: [&str; 5] = ["A", "B", "C", "D", "E"];
const CHAINS_OF_METHOD: usize = 2;
const TESTS: usize = 5;
const FAULTS: usize = 4;

pub(crate) struct Exercise {
    pub seed: u64,
    pub suite: Suite,
    /// The method whose impact is asked for.
    pub changed: MethodId,
}

impl Exercise {
    /// Those that it asks for, from the simplest up.
    pub const STRATEGIES: [Strategy; 4] =
        [Strategy::Total, Strategy::Additional, Strategy::Static, Strategy::Dynamic];

    /// Draws suites until one has something to teach.
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        loop {
            let dataset = draw(&mut random, seed).to_string();
            let suite = super::read("exercise", dataset.as_bytes()).expect("a drawn dataset is valid").suite;
            let changed = suite.all_methods().find(|&method| has_telling_impact(&suite, method));
            if let Some(changed) = changed
                && has_telling_orders(&suite)
            {
                return Self { seed, suite, changed };
            }
        }
    }
}

/// The order of the whole suite.
pub(crate) fn ranked_by(suite: &Suite, strategy: Strategy) -> Answer {
    ask(suite, &Question { ordering: Ordering { strategy, ..Ordering::default() }, ..Question::default() })
}

pub(crate) fn impact_of(suite: &Suite, method: MethodId) -> Answer {
    ask(suite, &Question { changes: vec![Change::Method(method)], ..Question::default() })
}

fn chain_id(chain: usize) -> String {
    format!("{}{}", METHODS[chain / CHAINS_OF_METHOD].to_lowercase(), chain % CHAINS_OF_METHOD + 1)
}

fn draw(random: &mut Random, seed: u64) -> Value {
    let (mut tests, mut covers) = (Vec::new(), Vec::new());
    for number in 1..=TESTS {
        let (mut trace, mut chains) = (Vec::new(), BTreeSet::new());
        call(random.below(2), random, &mut trace, &mut chains);
        let ids = Value::from_iter(chains.iter().map(|&chain| chain_id(chain)));
        tests.push(json!({"id": format!("t{number}"), "trace": trace.join(" "), "covers": ids, "seconds": 1 + random.below(9)}));
        covers.push(chains);
    }
    let mut chains = Vec::from_iter(0..METHODS.len() * CHAINS_OF_METHOD);
    let listed = Vec::from_iter(
        chains
            .iter()
            .map(|&chain| json!({"id": chain_id(chain), "method": METHODS[chain / CHAINS_OF_METHOD]})),
    );
    random.shuffle(&mut chains);
    // A fault lies on a chain, and the tests that cover that detect it.
    let faults = (1..=FAULTS).zip(chains).map(|(number, chain)| {
        let finders = (0..TESTS).filter(|&test| covers[test].contains(&chain)).map(|test| format!("t{}", test + 1));
        json!({"id": format!("f{number}"), "method": METHODS[chain / CHAINS_OF_METHOD], "detected_by": Value::from_iter(finders)})
    });
    let methods = METHODS.map(|id| json!({"id": id, "past_faults": ([0, 0, 1, 2, 4][random.below(5)])}));
    json!({"version": 1, "name": format!("Exercise {seed}"), "methods": methods, "chains": listed, "tests": tests, "faults": Value::from_iter(faults)})
}

/// A method covers one or both of its chains, and calls some of the methods after it.
fn call(method: usize, random: &mut Random, trace: &mut Vec<&str>, chains: &mut BTreeSet<usize>) {
    trace.push(METHODS[method]);
    chains.extend([(); 2].map(|()| method * CHAINS_OF_METHOD + random.below(CHAINS_OF_METHOD)));
    for (callee, name) in METHODS.iter().enumerate().skip(method + 1) {
        if random.below(5) < 2 && !trace.contains(name) {
            call(callee, random, trace, chains);
        }
    }
    trace.push("r");
}

/// Some test can be skipped, and some method that the selected tests run is not impacted.
fn has_telling_impact(suite: &Suite, method: MethodId) -> bool {
    let answer = impact_of(suite, method);
    let mut run = answer.selected().iter().flat_map(|&test| suite.methods_run(test));
    (2..TESTS).contains(&answer.selected().len())
        && answer.impact().len() >= 3
        && run.any(|&other| answer.witness(other).is_none())
}

/// All four orders differ, as do three of their APFDs. Three picks come before the tail, no tie decides a priority,
/// and nothing goes uncovered.
fn has_telling_orders(suite: &Suite) -> bool {
    let answers = Exercise::STRATEGIES.map(|strategy| ranked_by(suite, strategy));
    let orders = BTreeSet::from_iter(answers.iter().map(|answer| Vec::from_iter(answer.ranking.order())));
    let apfds = BTreeSet::from_iter(answers.iter().map(|answer| answer.apfd().map(f64::to_bits)));
    let [.., fixed, dynamic] = &answers;
    orders.len() == answers.len()
        && apfds.len() >= 3
        && dynamic.ranking.tail_start().is_none_or(|start| start >= 3)
        && dynamic.uncovered().is_empty()
        && fixed.steps().iter().chain(dynamic.steps()).all(|step| step.cause() != Cause::Tie)
}
