//! Replays real commits with whytest and with pytest-testmon, beside a full run of each.
//!
//! `cargo bench --bench replay -- FOLDER PYTHON END [--undo] [-- ARGUMENTS]`

mod checkout;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use self::checkout::{Checkout, Run, Tool, git};

#[derive(Parser)]
struct Options {
    /// A git repository. It is only read.
    folder: PathBuf,
    /// An interpreter with the project's dependencies, pytest and pytest-testmon
    python: PathBuf,
    /// The last commit to replay, or START..END for every first-parent commit after START
    end: String,
    /// How many first-parent commits that touch a .py file to replay
    #[arg(long, default_value_t = 25)]
    commits: usize,
    /// Also undo each commit's package under its new tests, and look for failing tests that are not run
    #[arg(long)]
    undo: bool,
    /// The whytest to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_whytest"))]
    whytest: PathBuf,
    /// For pytest
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// Of one tool, over some commits.
#[derive(Clone, Copy, Default)]
struct Cost {
    tests: usize,
    seconds: f64,
}

#[derive(Default)]
struct Undone {
    commits: usize,
    failures: usize,
    /// By whytest and by testmon.
    lost: [usize; 2],
}

fn main() -> Result<()> {
    let options = Options::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let count = format!("-{}", options.commits + 1);
    let log =
        |rest: &[&str]| git(&options.folder, &[&["log", "--first-parent", "--format=%H"], rest].concat());
    let log = match options.end.split_once("..") {
        Some((start, _)) => log(&[&options.end])? + &log(&["-1", start])?,
        None => log(&[&count, &options.end, "--", "*.py"])?,
    };
    let commits: Vec<_> = log.lines().rev().collect();
    ensure!(commits.len() > 1, "{} has no two commits that touch a .py file", options.end);

    let checkouts = [
        Checkout::new(Tool::Full, &options)?,
        Checkout::new(Tool::Whytest, &options)?,
        Checkout::new(Tool::Testmon, &options)?,
    ];
    run_all(&checkouts, commits[0])?;
    println!(
        "| Commit | Tests | whytest runs | testmon runs | Full run, s | whytest's time | testmon's time |"
    );
    println!("|---|---|---|---|---|---|---|");
    let (mut totals, mut undone) = ([Cost::default(); 3], Undone::default());
    for commit in &commits[1..] {
        let runs = run_all(&checkouts, commit)?;
        let costs = runs.each_ref().map(|run| Cost { tests: run.tests.len(), seconds: run.seconds });
        print_row(&commit[..8], costs);
        for (total, cost) in totals.iter_mut().zip(costs) {
            total.tests += cost.tests;
            total.seconds += cost.seconds;
        }
        if options.undo {
            undo(&checkouts, commit, &runs[0], &mut undone)?;
        }
    }
    let folder = options.folder.canonicalize()?;
    let name = folder.file_name().context("the folder has no name")?.display();
    print_row(&format!("{name}, {} commits to {}", commits.len() - 1, options.end), totals);
    if options.undo {
        let Undone { commits, failures, lost: [ours, theirs] } = undone;
        println!(
            "\n{commits} undone commits fail {failures} tests. whytest loses {ours}, and testmon {theirs}."
        );
        ensure!(ours == 0, "whytest did not run a failing test");
    }
    Ok(())
}

fn run_all(checkouts: &[Checkout; 3], commit: &str) -> Result<[Run; 3]> {
    let [full, ours, theirs] = checkouts.each_ref().map(|checkout| {
        checkout.switch_to(commit)?;
        checkout.run()
    });
    let runs = [full?, ours?, theirs?];
    ensure!(!runs[0].tests.is_empty(), "pytest runs no test at {commit}:\n{}", runs[0].output);
    for run in &runs {
        ensure!(run.has_ended, "a run broke off at {commit}:\n{}", run.output);
    }
    Ok(runs)
}

fn print_row(name: &str, [full, ours, theirs]: [Cost; 3]) {
    let tests =
        |cost: Cost| format!("{} ({:.1}%)", cost.tests, 100.0 * cost.tests as f64 / full.tests as f64);
    let time = |cost: Cost| format!("{:.2}x", cost.seconds / full.seconds);
    println!(
        "| {name} | {} | {} | {} | {:.1} | {} | {} |",
        full.tests,
        tests(ours),
        tests(theirs),
        full.seconds,
        time(ours),
        time(theirs)
    );
}

/// `before` is the full run of the commit as it is.
fn undo(checkouts: &[Checkout; 3], commit: &str, before: &Run, undone: &mut Undone) -> Result<()> {
    let Some(full) = checkouts[0].run_undone(commit)? else { return Ok(()) };
    if full.failed.is_subset(&before.failed) && full.has_ended {
        return Ok(());
    }
    undone.commits += 1;
    undone.failures += full.failed.len();
    for (checkout, total) in checkouts[1..].iter().zip(&mut undone.lost) {
        let run = checkout.run_undone(commit)?.context("the copies differ")?;
        let functions: BTreeSet<_> = run.tests.iter().map(|test| function_of(test)).collect();
        // An id may hold the time of day, and so be new in each run.
        let was_run = |test: &str| {
            run.tests.contains(test)
                || (!before.tests.contains(test) && functions.contains(function_of(test)))
        };
        let mut lost: Vec<_> = full.failed.iter().map(String::as_str).filter(|test| !was_run(test)).collect();
        if lost.is_empty() && run.has_passed {
            lost.push("the run's verdict");
        }
        *total += lost.len();
        if let Some(first) = lost.first() {
            eprintln!("{} undone: {:?} loses {}, such as {first}", &commit[..8], checkout.tool, lost.len());
        }
    }
    Ok(())
}

fn function_of(test: &str) -> &str {
    test.split_once('[').map_or(test, |(function, _)| function)
}
