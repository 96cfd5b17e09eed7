//! Short ways to build inputs and read answers.

use whytest::{Answer, Change, Event, Grammar, GrammarBuilder, MethodId, Question, Suite, TestId};

use crate::generated::{EXIT, RETURN, Trace};

pub const WORKED_EXAMPLE: &str = include_str!("../../demo-data/worked-example.json");
pub const THREE_TRACES: &str = include_str!("../../demo-data/three-traces.json");

pub fn suite(json: &str) -> Suite {
    whytest::read("data.json", json.as_bytes()).expect("a valid dataset").suite
}

/// A question about the methods with these names, which spaces separate.
pub fn changing(suite: &Suite, names: &str) -> Question {
    about(names.split_whitespace().map(|name| suite.find_method(name).expect("a known method").0))
}

pub fn about(methods: impl IntoIterator<Item = u32>) -> Question {
    let mut question = Question::default();
    question.changes.extend(methods.into_iter().map(MethodId).map(Change::Method));
    question
}

pub fn order(suite: &Suite, answer: &Answer) -> String {
    test_ids(suite, answer.steps().iter().map(|step| step.test()))
}

pub fn test_ids(suite: &Suite, tests: impl IntoIterator<Item = TestId>) -> String {
    tests.into_iter().map(|test| suite.test_id(test)).collect::<Vec<_>>().join(" ")
}

pub fn method_ids(suite: &Suite, methods: &[MethodId]) -> String {
    methods.iter().map(|&method| suite.method_id(method)).collect::<Vec<_>>().join(" ")
}

pub fn event(number: i32) -> Event {
    match number {
        RETURN => Event::Return,
        EXIT => Event::Exit,
        method => Event::Call(MethodId(method as u32)),
    }
}

pub fn compress(traces: &[Trace]) -> Grammar {
    let mut builder = GrammarBuilder::default();
    for trace in traces {
        for &number in trace.iter() {
            builder.push(event(number)).expect("a valid trace");
        }
        builder.skip_test();
    }
    builder.finish().expect("a small grammar")
}

pub fn expand(grammar: &Grammar) -> Vec<Trace> {
    let number = |event| match event {
        Event::Return => RETURN,
        Event::Exit => EXIT,
        Event::Call(method) => method.0 as i32,
    };
    (0..grammar.test_count() as u32).map(|test| grammar.events(TestId(test)).map(number).collect()).collect()
}

#[track_caller]
pub fn assert_near(actual: Option<f64>, expected: Option<f64>, tolerance: f64) {
    let is_near = match (actual, expected) {
        (Some(actual), Some(expected)) => (actual - expected).abs() <= tolerance,
        _ => actual == expected,
    };
    assert!(is_near, "{actual:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
