//! Ranking and APFD against working everything out again at each step.

use std::collections::BTreeSet;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::{Strategy as Inputs, any, prop_oneof};
use proptest::sample::select;
use whytest::{Cause, Faults, MethodId, Phi, Question, Scope, Strategy, TestId, ask};

use crate::agreement::assert_agrees;
use crate::generated::{METHODS, check, dataset};
use crate::reference::raw::RawSuite;
use crate::reference::{self, apfd};
use crate::support::{WORKED_EXAMPLE, about, assert_near, order, suite};

/// Its pins and exclusions may name tests that a dataset lacks.
fn questions(strategies: &'static [Strategy]) -> impl Inputs<Value = Question> {
    let phi1 = prop_oneof![select(&[0, 500, 1000][..]), 0..=1000_u16].prop_map(Phi::from_thousandths);
    let tests = || vec((0..16_u32).prop_map(TestId), 0..4);
    let edits = || btree_map((0..METHODS as u32).prop_map(MethodId), 0..5_u32, 0..2);
    let settings = (select(strategies), phi1, any::<[bool; 4]>(), [tests(), tests()], [edits(), edits()]);
    (btree_set(0..METHODS as u32, 0..3), settings).prop_map(
        |(methods, (strategy, phi1, switches, tests, edits))| {
            let [rescale, reset, narrow_scope, few_faults] = switches;
            let mut question = about(methods);
            (question.ordering.strategy, question.ordering.phi1) = (strategy, phi1);
            (question.ordering.rescale, question.ordering.reset) = (rescale, reset);
            question.scope = if narrow_scope { Scope::Changed } else { Scope::Impact };
            question.faults = if few_faults { Faults::Changed } else { Faults::All };
            [question.pins, question.exclusions] = tests;
            [question.past_faults, question.fan_in] = edits;
            question
        },
    )
}

fn fitted(mut question: Question, raw: &RawSuite) -> Question {
    question.pins.retain(|test| (test.0 as usize) < raw.tests.len());
    question.exclusions.retain(|test| (test.0 as usize) < raw.tests.len());
    question
}

#[test]
fn greedy_strategies_match_recomputing_every_step() {
    let strategies = &[Strategy::Dynamic, Strategy::Dynamic, Strategy::Additional];
    check(3000, (dataset(), questions(strategies)), |(json, question), hard| {
        let raw = RawSuite::read(&json);
        let question = fitted(question, &raw);
        let (answer, expected) = assert_agrees(&suite(&json), &raw, &question);

        let steps = &expected.steps;
        let has = |cause| steps.iter().any(|step| step.cause == cause);
        let removed: Vec<_> = steps.iter().flat_map(|step| &step.removed).collect();
        let mut unchanging = question.clone();
        unchanging.ordering.strategy = Strategy::Static;
        let rises = reference::ask(&raw, &unchanging)
            .steps
            .iter()
            .any(|first| steps.iter().any(|step| step.test == first.test && step.priority > first.priority));
        hard.note("a tie", has(Cause::Tie));
        hard.note("a pin and a tail", has(Cause::Pinned) && has(Cause::Tail));
        hard.note("an excluded pin", question.pins.iter().any(|pin| question.exclusions.contains(pin)));
        hard.note("restored chains", BTreeSet::from_iter(&removed).len() < removed.len());
        hard.note("a priority that rises", rises && !question.ordering.rescale && !question.ordering.reset);
        hard.note("few candidates", steps.len() > 1 && steps.len() * 2 < raw.tests.len());
        hard.note("APFDc", answer.apfdc().is_some());
        hard.note("APFD but no APFDc", answer.apfd().is_some() && answer.apfdc().is_none());
        hard.note("no fault to count", answer.apfd().is_none());
    });
}

#[test]
fn sorting_strategies_match_the_reference() {
    let strategies = &[Strategy::Static, Strategy::Original, Strategy::Total, Strategy::Quickest];
    check(1500, (dataset(), questions(strategies)), |(json, question), hard| {
        let raw = RawSuite::read(&json);
        let question = fitted(question, &raw);
        let (_, expected) = assert_agrees(&suite(&json), &raw, &question);
        let lacks_time = expected.selected.iter().any(|&test| raw.tests[test].seconds.is_none());
        hard.note("a missing time", lacks_time && question.ordering.strategy == Strategy::Quickest);
        hard.note("a tie", expected.steps.iter().any(|step| step.cause == Cause::Tie));
        hard.note("a pin", expected.steps.iter().any(|step| step.cause == Cause::Pinned));
    });
}

#[test]
fn random_shuffles_the_candidates_that_are_not_pinned() {
    check(300, (dataset(), questions(&[Strategy::Random]), any::<u64>()), |(json, question, seed), hard| {
        let raw = RawSuite::read(&json);
        let mut question = fitted(question, &raw);
        question.ordering.seed = seed;
        let (answer, unshuffled) = (ask(&suite(&json), &question), reference::ask(&raw, &question));
        let mut order: Vec<_> = answer.steps().iter().map(|step| step.test().0 as usize).collect();
        assert_near(answer.apfd(), apfd::apfd(&order, &unshuffled.faults), 1e-12);
        assert!(
            answer.steps().iter().map(|step| step.cause()).eq(unshuffled.steps.iter().map(|step| step.cause))
        );
        hard.note("a changed order", order != unshuffled.order());
        let pinned = unshuffled.steps.iter().filter(|step| step.cause == Cause::Pinned).count();
        order[pinned..].sort_unstable();
        assert_eq!(order, unshuffled.order());
    });
}

#[test]
fn a_seed_fixes_the_shuffle_and_seeds_reach_every_order() {
    let suite = suite(WORKED_EXAMPLE);
    let shuffled = |seed| {
        let mut question = Question::default();
        (question.ordering.strategy, question.ordering.seed) = (Strategy::Random, seed);
        order(&suite, &ask(&suite, &question))
    };
    assert_eq!(shuffled(7), shuffled(7));
    assert_eq!((0..10_000).map(shuffled).collect::<BTreeSet<_>>().len(), 720);
}

#[test]
fn rounding_never_decides_an_order() {
    // With n = 2^32 - 2, the weights are as n² - 1 to n², which are one number as doubles.
    let suite = suite(
        r#"{"version": 1,
            "methods": [{"id": "A", "past_faults": 4294967295, "fan_in": 4294967293},
                        {"id": "B", "past_faults": 4294967294, "fan_in": 4294967294}],
            "chains": [{"id": "a", "method": "A"}, {"id": "b", "method": "B"}],
            "tests": [{"id": "lighter", "covers": ["a"]}, {"id": "heavier", "covers": ["b"]}]}"#,
    );
    let answer = ask(&suite, &Question::default());
    assert_eq!(order(&suite, &answer), "heavier lighter");
    assert_eq!(answer.steps()[0].cause(), Cause::Priority);
}

#[test]
fn phi1_takes_a_decimal_of_up_to_three_places() {
    for thousandths in 0..=1000 {
        let text = format!("{}.{:03}", thousandths / 1000, thousandths % 1000);
        assert_eq!(text.parse(), Ok(Phi::from_thousandths(thousandths)));
    }
    for text in ["1.001", "-0.1", "0.1234", "NaN", "inf", "", "0,5"] {
        assert!(text.parse::<Phi>().is_err(), "{text}");
    }
}
