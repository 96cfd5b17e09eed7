//! Examples that are small enough to check by hand.

use serde_json::json;
use whytest::{Cause, ChainId, Faults, Phi, Question, Strategy, TestId, ask};

use crate::support::{
    THREE_TRACES, WORKED_EXAMPLE, assert_near, changing, method_ids, order, suite, test_ids,
};

const FOUR_PLACES: f64 = 5e-5;

/// The impact set and the selected tests.
fn impact(json: &str, changed: &str) -> [String; 2] {
    let suite = suite(json);
    let answer = ask(&suite, &changing(&suite, changed));
    [method_ids(&suite, answer.impact()), test_ids(&suite, answer.selected().iter().copied())]
}

#[test]
fn liu_and_yaos_traces_give_their_impact_sets() {
    let first_alone = r#"{"version": 1, "tests": [{"id": "t1", "trace": "A C G r r B F I r H r r r r x"}]}"#;
    assert_eq!(impact(first_alone, "H"), ["A B F H", "t1"]);
    assert_eq!(impact(THREE_TRACES, "F"), ["A B C F H I", "t1 t3"]);
    assert_eq!(impact(THREE_TRACES, "D"), ["A C D", "t2"]);
}

#[test]
fn a_run_cut_short_still_impacts_its_stack() {
    assert_eq!(impact(r#"{"version": 1, "tests": [{"id": "t", "trace": "A B x"}]}"#, "B"), ["A B", "t"]);
}

#[test]
fn a_method_that_no_test_runs_is_untested_and_its_chains_uncovered() {
    let suite = suite(WORKED_EXAMPLE);
    let answer = ask(&suite, &changing(&suite, "J"));
    assert_eq!(method_ids(&suite, answer.untested()), "J");
    assert!(answer.impact().is_empty() && answer.steps().is_empty());
    assert_eq!(answer.uncovered(), [ChainId(13)]);
    assert_eq!([answer.apfd(), answer.apfdc(), answer.live_apfd(0)], [None; 3]);
}

#[test]
fn rothermels_orders_have_their_published_apfd() {
    let detectors = ["ABC", "C", "C", "C", "ABCD", "BC", "BC", "E", "E", "E"];
    let faults = detectors.iter().enumerate().map(
        |(index, tests)| json!({"id": index.to_string(), "detected_by": tests.chars().collect::<Vec<_>>()}),
    );
    let tests = ["A", "B", "C", "D", "E"].map(|id| json!({"id": id}));
    let suite = suite(&json!({"version": 1, "tests": tests, "faults": Vec::from_iter(faults)}).to_string());
    for (order, apfd) in [("ABCDE", 0.50), ("EDCBA", 0.64), ("CEBAD", 0.84)] {
        let mut question = Question::default();
        question.pins.extend(order.bytes().map(|letter| TestId((letter - b'A').into())));
        assert_near(ask(&suite, &question).apfd(), Some(apfd), 1e-12);
    }
}

#[test]
fn nine_tests_and_two_faults_reach_the_apfd_in_pans_table() {
    let tests: Vec<_> = (1..=9).map(|test| json!({"id": test.to_string()})).collect();
    let faults = ["f", "g"].map(|id| json!({"id": id, "detected_by": ["1"]}));
    let suite = suite(&json!({"version": 1, "tests": tests, "faults": faults}).to_string());
    assert_near(ask(&suite, &Question::default()).apfd(), Some(0.944), 5e-4);
}

#[test]
fn the_worked_example_step_by_step() {
    let table = [
        ("t2", [0.6625, 0.625, 0.7], "a1 c1 d1 d2 d3", 0.55, Cause::Priority),
        ("t6", [0.5, 0.5, 0.5], "b2 f1 h1 h2", 0.75, Cause::Priority),
        ("t1", [0.25, 0.5, 0.0], "b1 f2 g1 i1", 0.75, Cause::Priority),
        ("t3", [0.4375, 0.5, 0.375], "", 0.75, Cause::Tail),
        ("t5", [0.2708, 0.375, 0.1667], "", 0.75, Cause::Tail),
        ("t4", [0.1875, 0.375, 0.0], "", 0.75, Cause::Tail),
    ];
    let suite = suite(WORKED_EXAMPLE);
    let chain_ids =
        |chains: &[ChainId]| Vec::from_iter(chains.iter().map(|&chain| suite.chain_id(chain))).join(" ");
    let answer = ask(&suite, &Question::default());
    assert_eq!(answer.steps().len(), table.len());
    assert_near(answer.live_apfd(0), Some(0.55), FOUR_PLACES);
    for (place, (test, terms, removed, live_apfd, cause)) in table.into_iter().enumerate() {
        let step = &answer.steps()[place];
        assert_eq!(
            (suite.test_id(step.test()), &*chain_ids(step.removed()), step.cause()),
            (test, removed, cause)
        );
        let priority = answer.priority(step).unwrap();
        for (actual, expected) in [priority.value, priority.coverage, priority.risk].into_iter().zip(terms) {
            assert_near(Some(actual), Some(expected), FOUR_PLACES);
        }
        assert_near(answer.live_apfd(place + 1), Some(live_apfd), FOUR_PLACES);
    }
    assert_near(answer.apfd(), Some(0.75), FOUR_PLACES);
    assert_near(answer.apfdc(), Some(0.775), FOUR_PLACES);
    assert_eq!(chain_ids(&answer.uncovered()), "j1");
}

#[test]
fn the_worked_example_under_other_settings() {
    let suite = suite(WORKED_EXAMPLE);
    let order_with = |set: fn(&mut whytest::Ordering)| {
        let mut question = Question::default();
        set(&mut question.ordering);
        order(&suite, &ask(&suite, &question))
    };
    assert_eq!(order_with(|ordering| ordering.strategy = Strategy::Static), "t2 t1 t6 t3 t5 t4");
    assert_eq!(order_with(|ordering| ordering.rescale = true), "t2 t1 t3 t4 t6 t5");
    assert_eq!(order_with(|ordering| ordering.reset = true), "t2 t6 t1 t3 t4 t5");
    assert_eq!(order_with(|ordering| ordering.phi1 = Phi::from_thousandths(1000)), "t1 t2 t6 t3 t4 t5");
    assert_eq!(order_with(|ordering| ordering.phi1 = Phi::from_thousandths(0)), "t2 t3 t6 t1 t5 t4");
}

#[test]
fn the_worked_example_with_h_changed() {
    let suite = suite(WORKED_EXAMPLE);
    let mut question = changing(&suite, "H");
    let priority_of_t3 = |question: &Question| {
        let answer = ask(&suite, question);
        let step = answer.steps().iter().find(|step| suite.test_id(step.test()) == "t3")?;
        answer.priority(step).map(|priority| priority.value)
    };
    let answer = ask(&suite, &question);
    assert_eq!(order(&suite, &answer), "t1 t3 t6");
    assert_eq!(method_ids(&suite, answer.impact()), "A B C F H");
    assert_near(answer.apfd(), Some(5.0 / 12.0), 1e-12);
    assert_near(priority_of_t3(&question), Some(0.5833), FOUR_PLACES);

    question.faults = Faults::Changed;
    assert_near(ask(&suite, &question).apfd(), Some(0.5), 1e-12);
    question.ordering.strategy = Strategy::Static;
    assert_near(priority_of_t3(&question), Some(0.5208), FOUR_PLACES);
}
