//! Opening, impact and ranking on the large suite, against the plain ways.

use std::path::Path;

use anyhow::{Result, ensure};
use whytest::{Cause, Change, MethodId, Question, Suite};

use crate::clock::timed;
use crate::made_up::{MadeUp, RETURN, Run};
use crate::table::Goal::{AtLeast, AtMost};
use crate::table::{heading, row};
use crate::{best_of, naive};

const RUNS: usize = 5;
const NAIVE_STEPS: usize = 30;

pub fn run(store: &Path, project: MadeUp, runs: &[Run]) -> Result<()> {
    let suite = whytest::open(store)?.suite;
    println!(
        "\n{} tests, {} methods, {} chains, {} covered pairs, {} events in {} symbols, a store of {:.0} MB",
        project.tests,
        project.methods,
        project.chains(),
        runs.iter().map(|run| run.covers.len()).sum::<usize>(),
        runs.iter().map(|run| run.trace.len()).sum::<usize>(),
        suite.grammar().symbol_count(),
        store.metadata()?.len() as f64 / 1e6
    );
    let scan = best_of(RUNS, || naive::scan(runs, project.methods, 0)) * 1e3;
    heading("The large suite: ms", "", "against");
    row("opening, against a scan", [best_of(RUNS, || whytest::open(store)) * 1e3, scan], AtMost(3.0));
    let users = by_users(project, runs);
    for (name, (tests, method), goal) in
        [("median", users[users.len() / 2], 100.0), ("most used", users[users.len() - 1], 10.0)]
    {
        let mut question = Question::default();
        question.changes.push(Change::Method(MethodId(method)));
        let impact = || whytest::impact(&suite, &[MethodId(method)]);
        ensure!(impact() == naive::impact(runs, project.methods, method), "the impact sets differ");
        let name = format!("a scan, against the {name} method's impact ({tests} tests)");
        row(&name, [scan, best_of(RUNS, impact) * 1e3], AtLeast(goal));
        let whole = best_of(RUNS, || whytest::ask(&suite, &question)) * 1e3;
        println!("    with selection, ranking and APFD: {whole:.2}");
    }
    ranking(&suite, project, runs)
}

/// The methods that tests call, with how many do, the fewest first.
fn by_users(project: MadeUp, runs: &[Run]) -> Vec<(usize, u32)> {
    let mut users = vec![(0, usize::MAX); project.methods as usize];
    for (test, run) in runs.iter().enumerate() {
        for &event in run.trace.iter().filter(|&&event| event != RETURN) {
            let (count, latest) = &mut users[event as usize];
            *count += usize::from(std::mem::replace(latest, test) != test);
        }
    }
    let mut users: Vec<_> =
        users.into_iter().map(|(count, _)| count).zip(0..).filter(|user| user.0 > 0).collect();
    users.sort_unstable();
    users
}

fn ranking(suite: &Suite, project: MadeUp, runs: &[Run]) -> Result<()> {
    let rank = || whytest::ask(suite, &Question::default());
    let (answer, (picks, seconds)) =
        (rank(), timed(|| naive::first_picks(suite, project, runs, NAIVE_STEPS)));
    let order = || answer.steps().iter().map(|step| step.test().0 as usize);
    ensure!(order().take(NAIVE_STEPS).eq(picks), "the orders differ");
    // A step costs as much as the waiting tests cover, and the tail costs nothing.
    let all: usize = runs.iter().map(|run| run.covers.len()).sum();
    let steps = answer.steps().iter().filter(|step| step.cause() != Cause::Tail).count();
    let taken = order()
        .take(steps)
        .scan(0, |taken, test| Some(std::mem::replace(taken, *taken + runs[test].covers.len())));
    let work: f64 = taken.map(|taken| 1.0 - taken as f64 / all as f64).sum();
    let times = [seconds / NAIVE_STEPS as f64 * work, best_of(RUNS, rank)].map(|seconds| seconds * 1e3);
    row(&format!("all priorities anew at each of {steps} steps, against dynamic"), times, AtLeast(100.0));
    Ok(())
}
