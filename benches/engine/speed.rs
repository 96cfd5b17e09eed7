//! Impact and ranking on sqlparse, against the naive references. Neither side's loading is timed.

use anyhow::{Result, ensure};
use whytest::{Change, MethodId, Question, Select, Suite};

use crate::clock::timed;
use crate::reference::{self, raw::RawSuite};

const RUNS: usize = 5;

pub fn run(json: &str) -> Result<()> {
    let (suite, raw) = (whytest::read("sqlparse", json.as_bytes())?.suite, RawSuite::read(json));
    let changes = |select: Select| -> Vec<Question> {
        let question = |method| {
            let mut question = Question::default();
            (question.changes, question.select) = (vec![Change::Method(MethodId(method))], select);
            question
        };
        (0..raw.methods.len() as u32).map(question).collect()
    };
    let whole = |rescale, reset| {
        let mut question = Question::default();
        (question.ordering.rescale, question.ordering.reset) = (rescale, reset);
        vec![question]
    };
    println!("Impact and ranking on sqlparse: ms a question, best of {RUNS}");
    println!("{:<32}{:>8}{:>8}{:>8}{:>13}{:>9}", "", "naive", "whytest", "ratio", "least ratio", "slowest");
    row("each method changed in turn", &suite, &raw, &changes(Select::Changed))?;
    row("the same, --select impacted", &suite, &raw, &changes(Select::Impacted))?;
    row("the whole suite", &suite, &raw, &whole(false, false))?;
    row("the whole suite, --rescale", &suite, &raw, &whole(true, false))?;
    row("the whole suite, --reset", &suite, &raw, &whole(false, true))
}

fn row(name: &str, suite: &Suite, raw: &RawSuite, questions: &[Question]) -> Result<()> {
    for question in questions {
        let answer = whytest::ask(suite, question);
        let order = answer.steps().iter().map(|step| step.test().0 as usize);
        ensure!(order.eq(reference::ask(raw, question).order()), "the orders differ for {question:?}");
    }
    let naive = milliseconds(questions, |question| reference::ask(raw, question));
    let engine = milliseconds(questions, |question| whytest::ask(suite, question));
    let least_ratio =
        naive.iter().zip(&engine).map(|(naive, engine)| naive / engine).fold(f64::INFINITY, f64::min);
    let slowest = engine.iter().copied().fold(0.0, f64::max);
    let [naive, engine] = [naive, engine].map(|times| times.iter().sum::<f64>() / times.len() as f64);
    println!("{name:<32}{naive:>8.3}{engine:>8.3}{:>7.1}x{least_ratio:>12.1}x{slowest:>9.3}", naive / engine);
    Ok(())
}

/// Each question's best time. They take turns, so that the processor cannot learn one's branches.
fn milliseconds<T>(questions: &[Question], ask: impl Fn(&Question) -> T) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; questions.len()];
    for _ in 0..RUNS {
        for (question, best) in questions.iter().zip(&mut best) {
            *best = best.min(timed(|| ask(question)).1 * 1e3);
        }
    }
    best
}
