//! Seeded random traces and datasets, for the integration tests and the crate's unit tests alike.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::collection::{btree_set, vec};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

pub const METHODS: usize = 8;
pub const RETURN: i32 = -1;
pub const EXIT: i32 = -2;
const CHAINS: usize = 10;
const LEAST_HARD_CASES: usize = 10;

/// In a dataset's numbers, with its last exit. Empty for a test that has no trace.
pub type Trace = Vec<i32>;

/// How often the inputs reached each case that a property is meant to try.
#[derive(Default)]
pub struct HardCases(RefCell<BTreeMap<&'static str, usize>>);

impl HardCases {
    pub fn note(&self, case: &'static str, is_reached: bool) {
        *self.0.borrow_mut().entry(case).or_default() += usize::from(is_reached);
    }
}

/// Tries a property on the same inputs in every run. It also fails if a noted case is seldom reached.
pub fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value, &HardCases)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let hard = HardCases::default();
    let outcome = runner.run(&inputs, |input| {
        property(input, &hard);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
    for (case, times) in hard.0.into_inner() {
        assert!(times >= LEAST_HARD_CASES, "the inputs reached \"{case}\" only {times} times");
    }
}

/// Traces pieced together from a few shared motifs, so that rules nest, repeat and span exits.
pub fn traces() -> impl Strategy<Value = Vec<Trace>> {
    let motifs = (1..=METHODS as i32).prop_flat_map(|methods| {
        let event = prop_oneof![6 => 0..methods, 5 => Just(RETURN), 1 => Just(EXIT)];
        vec(vec(event, 1..8), 1..6)
    });
    let pieces = vec((0..6_usize, prop_oneof![4 => Just(1_usize), 1 => 2..9_usize]), 0..9);
    (motifs, vec(weighted(0.9, pieces), 0..13)).prop_map(|(motifs, tests)| {
        let join = |pieces: Vec<(usize, usize)>| {
            well_formed(pieces.iter().flat_map(|&(motif, times)| motifs[motif % motifs.len()].repeat(times)))
        };
        tests.into_iter().map(|pieces| pieces.map(join).unwrap_or_default()).collect()
    })
}

/// Drops the returns that end no call, and adds the last exit.
fn well_formed(events: impl Iterator<Item = i32>) -> Trace {
    let (mut trace, mut depth) = (Vec::new(), 0);
    for event in events {
        depth = match event {
            RETURN if depth == 0 => continue,
            RETURN => depth - 1,
            EXIT => 0,
            _ => depth + 1,
        };
        trace.push(event);
    }
    if trace.last() != Some(&EXIT) {
        trace.push(EXIT);
    }
    trace
}

/// The JSON of a dataset. Its numbers are small, so that ties are common.
pub fn dataset() -> impl Strategy<Value = String> {
    let methods = vec((0..3_u32, weighted(0.2, 0..4_u32)), METHODS);
    let owners = vec(weighted(0.9, 0..METHODS), CHAINS);
    let tests = (traces(), any::<bool>()).prop_flat_map(|(traces, all_timed)| {
        let seconds = weighted(0.7, 0..5_u8).prop_map(move |quarters| {
            quarters.or(all_timed.then_some(2)).map(|quarters| f64::from(quarters) / 4.0)
        });
        let facts = vec((btree_set(0..CHAINS, 0..6), seconds), traces.len());
        (Just(traces), facts)
    });
    let faults = vec((weighted(0.8, 0..METHODS), vec(0..13_usize, 0..4)), 0..6);
    (methods, owners, tests, faults).prop_map(|(methods, owners, (traces, facts), faults)| {
        let method_id = |method: Option<usize>| method.map(|method| format!("m{method}"));
        let methods =
            entries("m", methods, |(faults, fan_in)| json!({"past_faults": faults, "fan_in": fan_in}));
        let faults = entries("f", faults, |(method, tests)| {
            let tests = tests.into_iter().filter(|&test| test < traces.len());
            json!({"method": method_id(method), "detected_by": ids("t", tests)})
        });
        let tests = entries("t", traces.into_iter().zip(facts), |(trace, (covers, seconds))| {
            let trace = Some(trace).filter(|trace| !trace.is_empty());
            json!({"trace": trace, "covers": ids("c", covers), "seconds": seconds})
        });
        let chains = entries("c", owners, |owner| json!({"method": method_id(owner)}));
        json!({"version": 1, "methods": methods, "chains": chains, "tests": tests, "faults": faults})
            .to_string()
    })
}

/// Like `dataset`, with three fixtures that take time. The last relies on the first.
pub fn dataset_with_fixtures() -> impl Strategy<Value = String> {
    (dataset(), vec(btree_set(0..3_usize, 0..3), 13)).prop_map(|(json, needs)| {
        let mut dataset: Value = serde_json::from_str(&json).expect("a generated dataset");
        for (test, needs) in dataset["tests"].as_array_mut().into_iter().flatten().zip(needs) {
            test["inherits"] = ids("fixture ", needs).into();
        }
        let fixture = |(seconds, needs)| json!({"seconds": seconds, "inherits": ids("fixture ", needs)});
        dataset["setups"] = entries("fixture ", [(2.0, None), (0.5, None), (0.25, Some(0))], fixture).into();
        dataset.to_string()
    })
}

fn entries<T>(prefix: &str, items: impl IntoIterator<Item = T>, entry: impl Fn(T) -> Value) -> Vec<Value> {
    let mut entries: Vec<Value> = items.into_iter().map(entry).collect();
    for (index, entry) in entries.iter_mut().enumerate() {
        entry["id"] = format!("{prefix}{index}").into();
    }
    entries
}

fn ids(prefix: &str, indices: impl IntoIterator<Item = usize>) -> Vec<String> {
    indices.into_iter().map(|index| format!("{prefix}{index}")).collect()
}
