//! A suite's health and its best order, against naive counts.

use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};

use crate::analysis::cover::greedy_cover;
use crate::analysis::health::Health;
use crate::analysis::optimal::Optimum;
use crate::store::generated::{check, dataset};
use crate::util::ids::{ChainId, FaultId, Id, TestId};

#[test]
fn health_agrees_with_naive_counts() {
    check(1000, dataset(), |json, hard| {
        let suite = crate::read("test.json", json.as_bytes()).unwrap().suite;
        let health = Health::new(&suite);
        let covers = |test: TestId| BTreeSet::from_iter(suite.covers[test].iter().copied());
        let together = |tests: &[TestId]| BTreeSet::from_iter(tests.iter().flat_map(|&test| covers(test)));
        let all = Vec::from_iter(suite.all_tests());
        let some = Vec::from_iter(suite.all_tests().filter(|&test| !covers(test).is_empty()));

        let alike =
            |test| Vec::from_iter(some.iter().copied().filter(|&other| covers(other) == covers(test)));
        let groups =
            BTreeSet::from_iter(some.iter().map(|&test| alike(test)).filter(|group| group.len() > 1));
        assert_eq!(health.duplicates, Vec::from_iter(groups));
        let is_part = |test, other| covers(test).is_subset(&covers(other)) && covers(test) != covers(other);
        let parts =
            some.iter().filter_map(|&test| Some((test, *all.iter().find(|&&other| is_part(test, other))?)));
        assert_eq!(health.parts, Vec::from_iter(parts));
        let uncovered = ChainId::all(suite.chains.len()).filter(|chain| !together(&all).contains(chain));
        assert_eq!(health.uncovered, Vec::from_iter(uncovered));

        assert_eq!(together(&health.minimal), together(&all));
        for spared in &health.minimal {
            let rest = Vec::from_iter(health.minimal.iter().copied().filter(|test| test != spared));
            assert_ne!(together(&rest), together(&all));
        }
        let detects = |tests: &[TestId], id: FaultId| {
            tests.iter().any(|test| suite.faults[id].detected_by.contains(test))
        };
        let lost =
            FaultId::all(suite.faults.len()).filter(|&id| detects(&all, id) && !detects(&health.minimal, id));
        assert_eq!(health.lost_faults, Vec::from_iter(lost));
        hard.note("duplicates", !health.duplicates.is_empty());
        hard.note("parts", !health.parts.is_empty());
        hard.note("lost faults", !health.lost_faults.is_empty());
    });
}

/// The sum of each fault's first position.
fn cost(order: &[TestId], faults: &[Vec<TestId>]) -> usize {
    faults
        .iter()
        .filter_map(|finders| order.iter().position(|test| finders.contains(test)))
        .map(|place| place + 1)
        .sum()
}

fn least_cost(order: &mut [TestId], fixed: usize, faults: &[Vec<TestId>]) -> usize {
    let with_next = |next| {
        order.swap(fixed, next);
        let least = least_cost(order, fixed + 1, faults);
        order.swap(fixed, next);
        least
    };
    let places = fixed..TESTS;
    places.map(with_next).min().unwrap_or_else(|| cost(order, faults))
}

const TESTS: usize = 6;

#[test]
fn no_permutation_beats_the_optimum() {
    check(400, vec(btree_set(0..TESTS, 2..4), 8..20), |faults, hard| {
        let faults = Vec::from_iter(
            faults.into_iter().map(|finders| Vec::from_iter(finders.into_iter().map(TestId::new))),
        );
        let mut tests = Vec::from_iter(TestId::all(TESTS));
        let optimum = Optimum::new(&tests, faults.iter().map(Vec::as_slice)).unwrap();
        assert_eq!(BTreeSet::from_iter(&optimum.order).len(), optimum.order.len());
        assert_eq!((optimum.order.len(), optimum.bound), (TESTS, None));
        assert_eq!(cost(&optimum.order, &faults), least_cost(&mut tests, 0, &faults));
        let finds = |test: usize| {
            let faults = &faults;
            (0..faults.len()).filter(move |&fault| faults[fault].contains(&TestId::new(test)))
        };
        let greedy = greedy_cover(TESTS, finds, &vec![1; faults.len()]);
        let greedy = Vec::from_iter(greedy.iter().map(|pick| TestId::new(pick.0)));
        hard.note("the greedy order loses", cost(&greedy, &faults) > cost(&optimum.order, &faults));
    });
}

#[test]
fn a_suite_that_is_too_large_to_search_gets_a_bound() {
    // Each test shares a fault with the next, round a ring, so every second test is best.
    let tests = Vec::from_iter(TestId::all(100));
    let ring =
        |place: usize| BTreeSet::from([place, (place + 1) % 100]).into_iter().map(TestId::new).collect();
    let mut faults: Vec<Vec<TestId>> = (0..100).map(ring).collect();
    let optimum = Optimum::new(&tests, faults.iter().map(Vec::as_slice)).unwrap();
    assert_eq!((cost(&optimum.order, &faults), optimum.bound), (2 * (1..=50).sum::<usize>(), None));
    // One more fault, which neighbours share, makes the simple bound unreachable.
    faults.push(vec![tests[0], tests[1]]);
    let optimum = Optimum::new(&tests, faults.iter().map(Vec::as_slice)).unwrap();
    let apfd = 1.0 - cost(&optimum.order, &faults) as f64 / (100.0 * 101.0) + 1.0 / 200.0;
    assert!(optimum.bound.unwrap() > apfd);
}
