//! An exercise's sheet, and its worked solution.

use super::explain::{Explainer, four_decimals, reach_words};
use crate::analysis::answer::Answer;
use crate::analysis::own_order::OwnOrder;
use crate::analysis::rank::{Cause, Measure, Playback, Strategy, Weights};
use crate::grammar::Symbol;
use crate::page::{Column, Page, Phrase, Styled, phrase_of};
use crate::store::exercise::{Exercise, impact_of, ranked_by};
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, TestId};

const RULES: [&str; 4] = [
    "the test with the most chains goes first",
    "the test with the most chains that are not yet covered goes next; when no test adds one, all are restored",
    "by priority, worked out once",
    "the test of highest priority goes next, and its chains are removed from the others; those with none left follow by their first priority",
];

pub(crate) fn task(exercise: &Exercise) -> Page {
    let (mut page, suite) = (Page::default(), &exercise.suite);
    let answer = ranked_by(suite, Strategy::Original);
    let explainer = Explainer::new(suite, &answer);
    page.heading(suite.name.as_str());
    page.text("In a trace, a letter is a call, r is a return and x is the exit. Chains a1 and a2 belong to method A, and so on.");
    let tests = suite.all_tests().map(|test| {
        let faults = suite.faults.iter().filter(|fault| fault.detected_by.contains(&test));
        vec![
            explainer.test(test),
            explainer.symbols(suite.grammar.events(test).map(Symbol::from), usize::MAX),
            chains(explainer, suite.covers[test].iter().copied()),
            Phrase::join(faults.map(|fault| fault.id.as_str()), " "),
        ]
    });
    page.table(["test", "trace", "covers", "detects"].map(Column::text), tests);
    let methods = suite.all_methods().map(|method| {
        let numbers =
            [suite.methods[method].past_faults, suite.fan_in(method)].map(|number| number.to_string().into());
        [vec![explainer.method(method)], numbers.into()].concat()
    });
    page.table([Column::text("method"), Column::number("past faults"), Column::number("fan-in")], methods);
    page.heading("Tasks");
    let changed = explainer.method(exercise.changed).bold();
    page.text(phrase_of![
        "Task 1. Method ",
        changed,
        " changes. Give the impact set, and the tests that must run."
    ]);
    page.text("Task 2. Order all tests by each of these strategies. A tie goes to the earlier test.");
    page.terms(
        Exercise::STRATEGIES
            .into_iter()
            .zip(RULES)
            .map(|(strategy, rule)| (strategy.key().bold(), rule.into())),
    );
    page.text("A test's priority is 0.5 × coverage + 0.5 × risk. Coverage is the number of chains that it still has, over the most that any test has at the start. Risk is the mean weight of those chains. A chain's weight is (past faults × fan-in) of its method, over (the most past faults × the highest fan-in of a method that has a past fault).");
    page.text("Task 3. Work out the APFD of each order. Which is the best, and can any order do better?");
    page
}

pub(crate) fn solution(exercise: &Exercise) -> Page {
    let (mut page, suite) = (Page::default(), &exercise.suite);
    page.heading("Solution 1: impact");
    add_impact(&mut page, Explainer::new(suite, &impact_of(suite, exercise.changed)));
    let answers = Exercise::STRATEGIES.map(|strategy| ranked_by(suite, strategy));
    for answer in &answers {
        let explainer = Explainer::new(suite, answer);
        page.heading(format!("Solution 2: {}", explainer.strategy().key()));
        if explainer.strategy() == Strategy::Static {
            add_weights(&mut page, explainer, &answer.ranking.candidates.weights);
        }
        add_steps(&mut page, explainer);
    }
    page.heading("Solution 3: APFD");
    add_apfds(&mut page, exercise, &answers);
    page.text(format!("To step through it: whytest exercise:{}", exercise.seed));
    page
}

fn chains(explainer: Explainer<'_>, chains: impl Iterator<Item = ChainId>) -> Phrase {
    Phrase::join(chains.map(|chain| explainer.chain(chain)), " ")
}

fn order(explainer: Explainer<'_>, tests: impl IntoIterator<Item = TestId>) -> Phrase {
    Phrase::join(tests.into_iter().map(|test| explainer.test(test)), " ")
}

fn add_impact(page: &mut Page, explainer: Explainer<'_>) {
    let answer = explainer.answer;
    page.text("In each trace, take the first call of the changed method. Impacted are that method, all that are called after it, and those that it returns into.");
    let rows = answer.impact().iter().filter_map(|&method| {
        let witness = answer.witness(method)?;
        Some(vec![explainer.method(method), reach_words(witness.reach).into(), explainer.test(witness.test)])
    });
    page.table(["method", "how", "as in"].map(Column::text), rows);
    let (set, tests) =
        (explainer.methods(answer.impact(), usize::MAX), explainer.tests(answer.selected(), usize::MAX));
    page.text(phrase_of![
        "The impact set is ",
        set.bold(),
        ". The tests that call the changed method must run: ",
        tests.bold(),
        "."
    ]);
}

fn add_weights(page: &mut Page, explainer: Explainer<'_>, weights: &Weights) {
    let rows = explainer.suite.all_methods().map(|method| {
        let (faults, fan_in) = (weights.past_faults[method], weights.fan_in[method]);
        let sum = format!("({faults} × {fan_in}) / ({} × {})", weights.most_past_faults, weights.most_fan_in);
        vec![explainer.method(method), format!("{sum} = {}", four_decimals(weights.weight(method))).into()]
    });
    page.table(["method", "weight of its chains"].map(Column::text), rows);
}

fn add_steps(page: &mut Page, explainer: Explainer<'_>) {
    let (ranking, strategy) = (&explainer.answer.ranking, explainer.strategy());
    let mut playback = Playback::new(ranking);
    let rows = ranking.steps.iter().enumerate().map(|(index, step)| {
        playback.seek_choice(ranking, index);
        let is_contest = strategy.is_greedy() && step.cause() != Cause::Tail;
        let (mut waiting, removed) = if is_contest {
            (Vec::from_iter(ranking.order().skip(index + 1)), step.removed())
        } else {
            Default::default()
        };
        waiting.sort_unstable();
        let rival = |test| {
            phrase_of![explainer.test(test), ": ", explainer.score_text(playback.score(ranking, test))]
        };
        let score = match strategy.measure() {
            Measure::Priority => explainer.formula(step.score)[1].clone(),
            _ => explainer.score_text(step.score).into(),
        };
        let remark = match step.cause() {
            Cause::Tail => Some("no chain left: by first priority"),
            Cause::Tie => Some("wins a tie"),
            _ => None,
        };
        vec![
            (index + 1).to_string().into(),
            explainer.test(step.test()),
            score,
            Phrase::join(waiting.into_iter().map(rival), ", "),
            chains(explainer, removed.iter().copied()),
            Phrase::join([step.restored.then_some("all chains are restored first"), remark], "; "),
        ]
    });
    let titles = ["step", "test", &explainer.measure_name(), "the others then", "removes", "note"];
    page.table(titles.map(Column::text), Vec::from_iter(rows));
    page.text(phrase_of!["The order is ", order(explainer, ranking.order()).bold(), "."]);
}

fn add_apfds(page: &mut Page, exercise: &Exercise, answers: &[Answer]) {
    let explainer = Explainer::new(&exercise.suite, &answers[0]);
    page.text("For n tests and m faults, APFD = 1 − sum(TF) / (n × m) + 1 / (2 × n). TF is the position of the first test that detects a fault. The sums below go from f1 to f4.");
    let orders = answers
        .iter()
        .map(|answer| (answer.question.ordering.strategy.key(), answer.ranking.order().collect()));
    let optimal = answers[0].optimum(&exercise.suite).map(|optimum| ("optimal", optimum.order));
    let orders =
        orders.chain(optimal).map(|(name, tests)| (name, OwnOrder::of(&exercise.suite, &answers[0], tests)));
    let orders = Vec::from_iter(orders);
    let rows = orders.iter().map(|(name, own)| {
        vec![(*name).into(), order(explainer, own.order.clone()), explainer.own_formula(own)]
    });
    page.table(["strategy", "order", "worked out"].map(Column::text), rows);
    let sums = Vec::from_iter(orders.iter().map(|(_, own)| own.positions().sum::<usize>()));
    let least = sums[..answers.len()].iter().min();
    let best =
        Vec::from_iter(orders.iter().zip(&sums).take(answers.len()).filter(|pair| Some(pair.1) == least));
    let names = Phrase::list(best.iter().map(|((name, _), _)| name.bold()), usize::MAX);
    let verdict = if sums.last() == least {
        "No order does better."
    } else {
        "The optimal order does better, as it knows the faults."
    };
    page.text(phrase_of!["Of the strategies, the highest APFD is that of ", names, ". ", verdict]);
}
