//! Holds a whole answer against the naive reference's.

use whytest::{Answer, MethodId, Question, Suite};

use crate::reference::raw::RawSuite;
use crate::reference::{self, apfd};
use crate::support::assert_near;

const ROUNDING: f64 = 1e-12;

pub fn assert_agrees(suite: &Suite, raw: &RawSuite, question: &Question) -> (Answer, reference::Answer) {
    let (answer, expected) = (whytest::ask(suite, question), reference::ask(raw, question));
    assert_same_impact(&answer, &expected);
    assert_same_steps(&answer, &expected);

    let order = expected.order();
    assert_near(answer.apfd(), apfd::apfd(&order, &expected.faults), ROUNDING);
    assert_near(answer.apfdc(), apfd::apfdc(raw, &order, &expected.faults), 1e-6);
    for steps in (0..=order.len()).step_by(1 + order.len() / 20) {
        assert_near(answer.live_apfd(steps), apfd::live_apfd(&order, &expected.faults, steps), ROUNDING);
    }
    (answer, expected)
}

fn assert_same_impact(answer: &Answer, expected: &reference::Answer) {
    let methods: Vec<_> = answer.impact().iter().map(|method| method.0 as usize).collect();
    assert_eq!(methods, expected.impact.methods(), "the impact set");
    for (method, &reach) in (0..).map(MethodId).zip(&expected.impact.reach) {
        assert_eq!(answer.witness(method).map(|witness| witness.reach), reach, "{method:?}");
    }
    assert_eq!(answer.is_approximate(), expected.impact.approximate, "approximate");
    let selected: Vec<_> = answer.selected().iter().map(|test| test.0 as usize).collect();
    assert_eq!(selected, expected.selected, "the selection");
    let uncovered: Vec<_> = answer.uncovered().iter().map(|chain| chain.0 as usize).collect();
    assert_eq!(uncovered, expected.uncovered, "the uncovered chains");
}

fn assert_same_steps(answer: &Answer, expected: &reference::Answer) {
    let order: Vec<_> = answer.steps().iter().map(|step| step.test().0 as usize).collect();
    assert_eq!(order, expected.order(), "the order");
    for (place, (step, expected)) in answer.steps().iter().zip(&expected.steps).enumerate() {
        let removed: Vec<_> = step.removed().iter().map(|chain| chain.0 as usize).collect();
        assert_eq!((step.cause(), &removed), (expected.cause, &expected.removed), "step {place}");
        let terms = answer.priority(step).map(|priority| [priority.value, priority.coverage, priority.risk]);
        for term in 0..3 {
            assert_near(terms.map(|terms| terms[term]), expected.priority.map(|terms| terms[term]), ROUNDING);
        }
    }
}
