//! Explanations must be true: their numbers add up to the ranking's, and what they predict happens.

mod suite;

use std::sync::Arc;
use std::time::Duration;

use proptest::collection::{btree_set, vec};
use proptest::prelude::{Strategy as Inputs, any};
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::compare::{Comparison, SHUFFLES};
use super::head_to_head::Decider;
use super::rank::{Cause, Measure, Ordering, Phi, Strategy};
use super::select::join;
use super::why::Why;
use crate::model::edit::{Edit, EditKind, Target};
use crate::store::generated::{METHODS, check, dataset_with_fixtures};
use crate::util::choice::Choice;
use crate::util::ids::{Id, MethodId, TestId};
use crate::{Answer, Change, Question, Suite, ask};

/// A suite with tests, a question about it, and two of its tests.
fn cases() -> impl Inputs<Value = (String, Question, [Index; 2])> {
    let strategies = select(Vec::from_iter(Strategy::all().chain([Strategy::Dynamic; 5])));
    let ordering = (strategies, select(vec![0, 300, 500, 1000]), any::<[bool; 2]>());
    let question = (btree_set(0..METHODS, 0..2), ordering, vec(0..6_usize, 0..2)).prop_map(
        |(methods, (strategy, phi1, [rescale, reset]), pins)| Question {
            changes: methods.into_iter().map(MethodId::new).map(Change::Method).collect(),
            ordering: Ordering { strategy, phi1: Phi::from_thousandths(phi1), rescale, reset, seed: 7 },
            pins: pins.into_iter().map(TestId::new).collect(),
            ..Question::default()
        },
    );
    (
        dataset_with_fixtures().prop_filter("six tests", |json| json.contains("\"t5\"")),
        question,
        any::<[Index; 2]>(),
    )
}

fn explain((json, question, tests): (String, Question, [Index; 2])) -> (Suite, Answer, Why) {
    let suite = crate::read("data.json", json.as_bytes()).unwrap().suite;
    let answer = ask(&suite, &question);
    let [test, other] = tests.map(|index| TestId::new(index.index(suite.tests.len())));
    let why = Why::new(&suite, &answer, test, Some(other)).with_what_ifs(&suite, &answer, &|| true).unwrap();
    (suite, answer, why)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{actual} is not {expected}");
}

#[test]
fn the_chains_that_are_cited_add_up_to_the_score() {
    check(2000, cases(), |case, hard| {
        let (suite, answer, why) = explain(case);
        let Some(place) = answer.ranking.place(why.test) else { return };
        let (step, candidates) = (&answer.steps()[place], &answer.ranking.candidates);
        let (count, sum) =
            (why.scored_chains.len() as f64, why.scored_chains.iter().map(|held| held.weight).sum::<f64>());
        let score = candidates.value(step.score);
        match candidates.ordering.strategy.measure() {
            Measure::Priority => {
                let phi1 = candidates.ordering.phi1.value();
                let coverage = count / f64::from(step.score.most_chains.max(1));
                assert_near(score.unwrap(), phi1 * coverage + (1.0 - phi1) * sum / count.max(1.0));
                let scale = f64::from(candidates.weights.most_past_faults * candidates.weights.most_fan_in);
                for held in &why.scored_chains {
                    let product =
                        held.method.map_or(0, |id| suite.methods[id].past_faults * suite.fan_in(id));
                    assert_near(held.weight * scale, product.into());
                }
            }
            Measure::Chains => assert_near(score.unwrap(), count),
            Measure::FaultScorePerSecond => {
                assert_near(score.unwrap(), sum / candidates.cost(step.score).as_secs_f64())
            }
            Measure::Time | Measure::FixedOrder => {}
        }
        hard.note("a risk", sum > 0.0 && candidates.ordering.strategy == Strategy::Dynamic && place > 0);
        hard.note("a placeholder chain", why.scored_chains.iter().any(|held| held.chain.is_none()));
        hard.note("the tail", step.cause == Cause::Tail && count > 0.0);
    });
}

#[test]
fn every_lost_chain_is_named_with_the_step_that_removed_it() {
    check(2000, cases(), |case, hard| {
        let (suite, answer, why) = explain(case);
        let (ranking, candidates) = (&answer.ranking, &answer.ranking.candidates);
        let Some(place) = ranking.place(why.test) else { return };
        if !candidates.ordering.strategy.is_greedy() {
            return;
        }
        for (step, chains) in &why.covered_earlier {
            let removed = answer.steps()[*step].removed();
            assert!(
                chains.iter().all(|chain| removed.contains(chain) && suite.covers[why.test].contains(chain))
            );
        }
        let taken: usize = why.covered_earlier.iter().map(|earlier| earlier.1.len()).sum();
        let first = candidates.initial_score(why.test).tally.chains as usize;
        assert_eq!(taken + answer.steps()[place].removed().len(), first);
        hard.note("several earlier tests", why.covered_earlier.len() > 1);
        hard.note("after a restore", ranking.round_start(place) > 0 && taken > 0);
    });
}

#[test]
fn each_head_to_head_is_won_by_that_step_s_pick_for_the_reason_given() {
    check(3000, cases(), |case, hard| {
        let (_, answer, why) = explain(case);
        let (ranking, candidates) = (&answer.ranking, &answer.ranking.candidates);
        assert_eq!(why.losses.len(), ranking.place(why.test).unwrap_or(0));
        let (other, versus) = why.versus.unwrap();
        let places = if other == why.test { None } else { ranking.place(why.test).zip(ranking.place(other)) };
        assert_eq!(versus.map(|head_to_head| head_to_head.step), places.map(|(one, other)| one.min(other)));
        for head_to_head in why.losses.iter().chain(&versus) {
            assert_eq!(head_to_head.winner.test, answer.steps()[head_to_head.step].test());
            let (won, lost) =
                (candidates.sort_key(head_to_head.winner), candidates.sort_key(head_to_head.loser));
            match head_to_head.decider {
                Decider::Pinned | Decider::Urgent => {
                    assert!(answer.question.pins.contains(&head_to_head.winner.test))
                }
                Decider::Order => assert_eq!(head_to_head.margin, None),
                Decider::Tie => assert!(won == lost && head_to_head.winner.test < head_to_head.loser.test),
                Decider::NoChainLeft => {
                    assert!(head_to_head.winner.tally.adds_coverage() && head_to_head.loser.tally.chains == 0)
                }
                Decider::Coverage => {
                    assert!(won > lost && head_to_head.winner.tally.chains > head_to_head.loser.tally.chains)
                }
                Decider::Risk => assert!(won > lost && head_to_head.terms.unwrap()[1] > 0.0),
                Decider::Chains => {
                    assert!(head_to_head.winner.tally.chains > head_to_head.loser.tally.chains)
                }
                Decider::Time => {
                    let is_timed = candidates.ordering.strategy == Strategy::Timed;
                    let [its, others] = [head_to_head.winner, head_to_head.loser].map(|score| {
                        if is_timed { candidates.cost(score) } else { candidates.time(score.test) }
                    });
                    assert!(won > lost && its < others)
                }
                Decider::FaultScore => {
                    assert!(won > lost && head_to_head.winner.tally.weight > head_to_head.loser.tally.weight)
                }
            }
            if let Some([coverage, risk]) = head_to_head.terms {
                assert_near(coverage + risk, head_to_head.margin.unwrap());
            }
            if let Some(runner_up) = answer.steps()[head_to_head.step]
                .runner_up
                .filter(|runner_up| runner_up.test == head_to_head.loser.test)
            {
                assert_eq!(head_to_head.loser, runner_up);
            }
            hard.note(crate::report::explain::decider_key(head_to_head.decider), true);
        }
    });
}

#[test]
fn the_path_runs_from_the_test_down_to_a_changed_method() {
    check(1000, cases(), |case, hard| {
        let (suite, answer, why) = explain(case);
        let (mut stack, mut expected) = (Vec::new(), Vec::new());
        for event in suite.grammar.events(why.test) {
            match event {
                crate::Event::Call(method) => stack.push(method),
                crate::Event::Return => {
                    stack.pop();
                }
                crate::Event::Exit => stack.clear(),
            }
            if stack.last().is_some_and(|&method| answer.impact.is_changed(method)) {
                expected = stack;
                break;
            }
        }
        assert_eq!(why.path, expected);
        hard.note("a deep path", expected.len() > 2);
    });
}

#[test]
fn random_in_a_comparison_is_the_mean_of_the_seeds_that_follow() {
    let suite = crate::open("demo-data/worked-example.json").unwrap().suite;
    let mut question = Question { pins: vec![TestId::new(3)], ..Question::default() };
    let comparison = Comparison::new(&suite, &ask(&suite, &question), &|| true).unwrap();
    let apfd = |seed| {
        question.ordering = Ordering { strategy: Strategy::Random, seed, ..Ordering::default() };
        ask(&suite, &question).apfd().unwrap()
    };
    let mean = (0..SHUFFLES as u64).map(apfd).sum::<f64>() / SHUFFLES as f64;
    assert_near(comparison.metrics(Strategy::Random).unwrap().apfd, mean);
    let [low, high] = comparison.spread.unwrap().apfd;
    assert!(low < mean && mean < high);
}

/// Each edit is given as the tests that reach it.
fn timed(dataset: &Value, edits: &[&str]) -> (Suite, Answer, String) {
    let suite = crate::read("data.json", dataset.to_string().as_bytes()).unwrap().suite;
    let edit = |tests: &&str| Edit {
        targets: tests.split(' ').map(|id| Target::Test(id.into())).collect(),
        ..Edit::new(EditKind::Module, "m.py")
    };
    let mut question =
        Question::default().with_edits(Some(Arc::new(join(&suite, edits.iter().map(edit).collect()))));
    question.ordering.strategy = Strategy::Timed;
    let answer = ask(&suite, &question);
    let order = Vec::from_iter(answer.ranking.order().map(|test| suite.test_id(test))).join(" ");
    (suite, answer, order)
}

#[test]
fn reaching_more_edits_or_a_rarer_one_beats_covering_more() {
    let tests = ["a", "b", "c", "d"]
        .map(|id| json!({"id": id, "seconds": 1, "covers": if id == "a" { vec!["x", "y"] } else { vec![] }}));
    let dataset = json!({"version": 1, "tests": tests});
    assert_eq!(timed(&dataset, &["a b c", "d"]).2, "d a b c");
    let (suite, answer, order) = timed(&dataset, &["a b c", "c d"]);
    assert_eq!(order, "c a d b");
    let why = Why::new(&suite, &answer, TestId(2), None);
    let cited =
        Vec::from_iter(why.scored_chains.iter().map(|scored| (scored.edit, (scored.weight * 6.0).round())));
    assert_eq!(cited, [(Some(1), 9.0), (Some(0), 8.0)]);
}

#[test]
fn the_first_test_to_need_shared_work_pays_for_it() {
    let test =
        |id: &str, seconds: u32, needs: &[&str]| json!({"id": id, "seconds": seconds, "inherits": needs});
    let dataset = json!({
        "version": 1,
        "setups": [
            {"id": "fixture db", "seconds": 100},
            {"id": "fixture app", "seconds": 10, "inherits": ["fixture db"]},
            {"id": "fixture mail", "seconds": 1000},
        ],
        "tests": [
            test("a", 1, &["fixture app"]), test("b", 2, &["fixture app"]), test("c", 20, &[]), test("d", 200, &[]),
            test("e", 3, &["fixture db", "fixture mail"]),
        ],
    });
    let (_, answer, order) = timed(&dataset, &["a b c d"]);
    assert_eq!(order, "c a b d");
    assert_eq!(answer.totals.shared_times, [0, 110, 0, 0].map(Duration::from_secs));
    let totals = [answer.totals.selected_time, answer.totals.skipped_time];
    assert_eq!(totals, [333, 1003].map(|seconds| Some(Duration::from_secs(seconds))));
}
