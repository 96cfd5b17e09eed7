//! Recordings of toolz and sqlparse, against figures from a separate implementation and the reference.

use std::sync::LazyLock;

use whytest::{Cause, MethodId, Question, Strategy, Suite, ask};

use crate::agreement::assert_agrees;
use crate::generated::EXIT;
use crate::reference::{first_failure, raw::RawSuite};
use crate::support::{about, assert_near, changing, expand, suite};

const SIX_PLACES: f64 = 5e-7;

static TOOLZ: LazyLock<(Suite, RawSuite)> =
    LazyLock::new(|| read(include_str!("../../demo-data/toolz.json")));
static SQLPARSE: LazyLock<(Suite, RawSuite)> = LazyLock::new(|| {
    let json = zstd::decode_all(&include_bytes!("../data/sqlparse.json.zst")[..]).expect("a zstd file");
    read(&String::from_utf8(json).expect("UTF-8"))
});

fn read(json: &str) -> (Suite, RawSuite) {
    (suite(json), RawSuite::read(json))
}

/// Tests, methods, chains, calls and returns, faults.
fn sizes((suite, raw): &(Suite, RawSuite)) -> [usize; 5] {
    let events = expand(suite.grammar()).concat().into_iter().filter(|&event| event != EXIT).count();
    [suite.grammar().test_count(), raw.methods.len(), raw.chain_owners.len(), events, raw.faults.len()]
}

#[track_caller]
fn assert_apfd_rises(suite: &Suite, mut question: Question, original: f64, dynamic: f64) {
    let answer = ask(suite, &question);
    assert_near(answer.live_apfd(0), Some(original), SIX_PLACES);
    assert_near(answer.apfd(), Some(dynamic), SIX_PLACES);
    question.ordering.strategy = Strategy::Original;
    assert_near(ask(suite, &question).apfd(), Some(original), SIX_PLACES);
}

#[test]
fn toolz_gives_the_known_figures() {
    let suite = &TOOLZ.0;
    assert_eq!(sizes(&TOOLZ), [180, 155, 1_104, 38_518, 83]);
    assert_apfd_rises(suite, Question::default(), 0.551171, 0.801841);
    assert_eq!(
        ask(suite, &Question::default()).steps()[0].test(),
        suite.find_test("test_memoize_curried").unwrap()
    );
    let answer = ask(suite, &changing(suite, "itertoolz.py::getter"));
    assert_eq!((answer.impact().len(), answer.selected().len()), (13, 8));
}

#[test]
fn sqlparse_gives_the_known_figures() {
    let suite = &SQLPARSE.0;
    assert_eq!(sizes(&SQLPARSE), [464, 210, 1_697, 1_273_366, 76]);
    assert_apfd_rises(suite, Question::default(), 0.786127, 0.930155);
    let whole = ask(suite, &Question::default());
    assert_eq!(whole.steps()[0].test(), suite.find_test("test_long_identifier_list_with_functions").unwrap());
    assert_eq!(whole.steps().iter().filter(|step| step.cause() == Cause::Tail).count(), 395);

    let question = changing(suite, "NameAliasMixin.get_alias");
    let answer = ask(suite, &question);
    assert_eq!((answer.impact().len(), answer.selected().len()), (126, 44));
    assert_apfd_rises(suite, question, 0.819318, 0.910795);
}

#[test]
fn traces_fan_in_and_each_change_agree_with_the_reference() {
    for (suite, raw) in [&*TOOLZ, &*SQLPARSE] {
        assert!(expand(suite.grammar()).iter().eq(raw.tests.iter().map(|test| &test.trace)));
        for (id, method) in (0..).zip(&raw.methods) {
            assert_eq!(suite.fan_in(MethodId(id)), method.fan_in);
            assert_agrees(suite, raw, &about([id]));
        }
    }
}

#[test]
fn each_ordering_of_the_whole_suite_agrees_with_the_reference() {
    use Strategy::{Additional, Dynamic, Quickest, Static, Total};
    let plain = [Dynamic, Static, Total, Additional, Quickest].map(|strategy| (strategy, false, false));
    for (strategy, rescale, reset) in
        plain.into_iter().chain([(Dynamic, true, false), (Dynamic, false, true)])
    {
        let mut question = Question::default();
        (question.ordering.strategy, question.ordering.rescale, question.ordering.reset) =
            (strategy, rescale, reset);
        for (suite, raw) in [&*TOOLZ, &*SQLPARSE] {
            assert_agrees(suite, raw, &question);
        }
    }
}

#[test]
fn timed_reaches_the_first_failure_soonest() {
    for (suite, raw) in [&*TOOLZ, &*SQLPARSE] {
        let [timed, dynamic, quickest] = [Strategy::Timed, Strategy::Dynamic, Strategy::Quickest]
            .map(|strategy| first_failure::mean_seconds(suite, raw, strategy));
        assert!(timed <= 0.6 * dynamic && timed < quickest, "{timed} against {dynamic} and {quickest}");
        let apfdc = |strategy| first_failure::whole_suite_apfdc(suite, strategy);
        for other in first_failure::STRATEGIES.into_iter().filter(|&other| other != Strategy::Timed) {
            assert!(apfdc(Strategy::Timed) > apfdc(other), "{other:?}");
        }
    }
}
