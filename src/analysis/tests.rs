//! Explanations must be true: their numbers add up to the ranking's, and what they predict happens.

use proptest::collection::{btree_set, vec};
use proptest::prelude::{Strategy as Inputs, any};
use proptest::sample::{Index, select};

use super::compare::{Comparison, SHUFFLES};
use super::head_to_head::Decider;
use super::rank::{Cause, Measure, Ordering, Phi, Strategy};
use super::why::Why;
use crate::store::generated::{METHODS, check, dataset};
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
    (dataset().prop_filter("six tests", |json| json.contains("\"t5\"")), question, any::<[Index; 2]>())
}

fn explain((json, question, tests): (String, Question, [Index; 2])) -> (Suite, Answer, Why) {
    let suite = crate::read("data.json", json.as_bytes()).unwrap().suite;
    let answer = ask(&suite, &question);
    let [test, other] = tests.map(|index| TestId::new(index.index(suite.tests.len())));
    let why = Why::new(&suite, &answer, test, Some(other), &|| true).unwrap();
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
            Measure::ProbabilityPerSecond => {
                assert_near(score.unwrap(), sum / candidates.cost(why.test).as_secs_f64())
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
                    assert!(
                        won > lost
                            && candidates.time(head_to_head.winner.test)
                                < candidates.time(head_to_head.loser.test)
                    )
                }
                Decider::FaultProbability => {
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
