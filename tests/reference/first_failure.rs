//! How long a strategy takes to expose each fault, when that fault's method is the one that changed.

use whytest::{Change, MethodId, Question, Strategy, Suite};

use super::raw::RawSuite;

pub const STRATEGIES: [Strategy; 8] = {
    use Strategy::*;
    [Dynamic, Static, Original, Random, Total, Additional, Quickest, Timed]
};

/// The mean test time up to and including the first detecting test, over the faults that have one selected.
pub fn mean_seconds(suite: &Suite, raw: &RawSuite, strategy: Strategy) -> f64 {
    let times: Vec<f64> = (raw.faults.iter())
        .filter_map(|fault| {
            let mut question = Question::default();
            question.changes.push(Change::Method(MethodId(fault.method? as u32)));
            question.ordering.strategy = strategy;
            let answer = whytest::ask(suite, &question);
            let order: Vec<_> = answer.steps().iter().map(|step| step.test().0 as usize).collect();
            let first = order.iter().position(|test| fault.detected_by.contains(test))?;
            order[..=first].iter().map(|&test| raw.tests[test].seconds).sum::<Option<f64>>()
        })
        .collect();
    times.iter().sum::<f64>() / times.len() as f64
}

pub fn whole_suite_apfdc(suite: &Suite, strategy: Strategy) -> Option<f64> {
    let mut question = Question::default();
    question.ordering.strategy = strategy;
    whytest::ask(suite, &question).apfdc()
}
