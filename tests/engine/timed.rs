//! The `timed` strategy against its rule, with shared work, and with missing and zero times.

use proptest::collection::btree_set;
use whytest::{Cause, Strategy, ask};

use crate::generated::{METHODS, check, dataset_with_fixtures};
use crate::reference::raw::RawSuite;
use crate::reference::{impact::impact, timed};
use crate::support::{about, order, suite};

#[test]
fn each_pick_has_the_highest_fault_score_per_second() {
    check(2000, (dataset_with_fixtures(), btree_set(0..METHODS as u32, 0..3)), |(json, methods), hard| {
        let (raw, mut question) = (RawSuite::read(&json), about(methods.iter().copied()));
        question.ordering.strategy = Strategy::Timed;
        let answer = ask(&suite(&json), &question);
        let changed: Vec<_> = (0..METHODS as u32).map(|method| methods.contains(&method)).collect();
        let reach = impact(&raw, &changed).reach;
        let counts =
            |owner: &Option<usize>| owner.is_some_and(|method| changed[method] || reach[method].is_some());
        let in_scope: Vec<_> =
            raw.chain_owners.iter().map(|owner| methods.is_empty() || counts(owner)).collect();
        let candidates: Vec<_> = answer.selected().iter().map(|test| test.0 as usize).collect();
        let picks: Vec<_> = answer.steps().iter().map(|step| step.test().0 as usize).collect();

        for (place, step) in answer.steps().iter().enumerate() {
            let scores = timed::scores(&raw, &changed, &in_scope, &candidates, &picks[..place]);
            let score = |test: &usize| scores[candidates.binary_search(test).unwrap()];
            let cost = |test: &usize| timed::cost(&raw, &candidates, *test);
            let (pick, later) = (&picks[place], &picks[place + 1..]);
            assert!(later.iter().all(|other| score(other) <= score(pick) * (1.0 + 1e-9)), "step {place}");
            assert_eq!(step.cause() == Cause::Tail, score(pick) == 0.0);
            assert!(score(pick) > 0.0 || later.iter().all(|other| cost(other) >= cost(pick)));
            let unpaid = |picks| timed::unpaid(&raw, &candidates, picks, *pick);
            hard.note("work to pay for", unpaid(&picks[..place]) > 0.0);
            hard.note("work that is paid for", unpaid(&picks[..place]) < unpaid(&[]));
            hard.note("a missing time", raw.tests[*pick].seconds.is_none());
            hard.note("a time of zero", raw.tests[*pick].seconds == Some(0.0));
            hard.note(
                "only discounted fault scores",
                step.cause() != Cause::Tail && step.removed().is_empty(),
            );
            hard.note("the tail", step.cause() == Cause::Tail && !later.is_empty());
        }
    });
}

#[test]
fn with_no_times_it_goes_by_fault_score_alone() {
    for seconds in ["", r#", "seconds": 0"#] {
        let suite = suite(&format!(
            r#"{{"version": 1, "tests": [{{"id": "one", "covers": ["a"]{seconds}}},
              {{"id": "two", "covers": ["a", "b"]{seconds}}}, {{"id": "new", "covers": ["c"]{seconds}}}]}}"#
        ));
        let mut question = about([]);
        question.ordering.strategy = Strategy::Timed;
        assert_eq!(order(&suite, &ask(&suite, &question)), "two new one");
    }
}
