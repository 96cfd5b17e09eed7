//! Seeded faults: their cost and their truth, and the paper's experiment on them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::{Project, list, word};

/// Both sides use every core.
pub fn against_whole_runs(project: &Project, count: usize) -> Result<()> {
    let started = Instant::now();
    project.text(&format!(r#""$W" seed --count {count}"#))?;
    let (ours, dataset) = (started.elapsed().as_secs_f64(), project.json(r#""$W" export"#)?);
    let (faults, next, cores) =
        (list(&dataset, "faults"), AtomicUsize::new(0), std::thread::available_parallelism()?.get());
    let worker = || -> Result<Vec<_>> {
        let copy = Project::copy(&project.root(), &project.arguments)?;
        let turns = std::iter::from_fn(|| faults.get(next.fetch_add(1, Ordering::Relaxed)));
        turns.map(|fault| Ok((fault, whole_run(&copy, &dataset, fault)?))).collect()
    };
    let workers = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("a worker does not panic"))
            .collect::<Result<Vec<_>>>()
    })?;
    let (mut same, mut pairs, mut theirs, mut without_hangs) = (0, 0, 0.0, 0.0);
    for (fault, (expected, seconds)) in workers.concat() {
        let found: BTreeSet<_> = list(fault, "detected_by").iter().map(|id| word(id).to_owned()).collect();
        for test in found.symmetric_difference(&expected) {
            println!(
                "{}: {test} fails only {}",
                fault["id"],
                if found.contains(test) { "when seeded" } else { "in a whole run" }
            );
        }
        (same, pairs) = (same + usize::from(found == expected), pairs + expected.len());
        theirs += seconds / cores as f64;
        without_hangs += if fault["hangs"].is_null() { seconds / cores as f64 } else { 0.0 };
    }
    println!("{same} of {} faults have the same tests; {pairs} failures in all", faults.len());
    println!("seed {ours:.0} s, whole runs {theirs:.0} s: {:.2}x, on {cores} cores", ours / theirs);
    println!(
        "if the whole runs got the faults that hang for free, {without_hangs:.0} s: {:.2}x",
        ours / without_hangs
    );
    Ok(())
}

/// The tests that fail, and the seconds that it takes.
fn whole_run(project: &Project, dataset: &Value, fault: &Value) -> Result<(BTreeSet<String>, f64)> {
    let (file, mutation) =
        (word(&fault["method"]).split("::").next().context("no file")?, &fault["mutation"]);
    let (path, line) = (project.root().join(file), mutation["line"].as_u64().context("no line")? as usize);
    let original = std::fs::read_to_string(&path)?;
    let (above, rest) = original.split_at(original.split_inclusive('\n').take(line - 1).map(str::len).sum());
    std::fs::write(
        &path,
        above.to_owned() + &rest.replacen(word(&mutation["before"]), word(&mutation["after"]), 1),
    )?;
    project.forget_compiled(file)?;
    let started = Instant::now();
    let failures = project.failures(dataset)?;
    let seconds = started.elapsed().as_secs_f64();
    std::fs::write(path, original)?;
    project.forget_compiled(file).map(|()| (failures, seconds))
}

pub fn table(project: &Project, count: usize) -> Result<()> {
    project.text(&format!(r#""$W" history && "$W" seed --count {count}"#))?;
    let (dataset, comparison) =
        (project.json(r#""$W" export"#)?, project.json(r#""$W" compare --format json"#)?);
    let own: Vec<_> =
        list(&dataset, "methods").iter().filter(|method| method["test_code"].is_null()).collect();
    let files =
        list(&dataset, "files").iter().filter(|file| own.iter().any(|method| method["file"] == file["id"]));
    let lines =
        files.flat_map(|file| word(&file["source"]).lines()).filter(|line| !line.trim().is_empty()).count();
    let apfd = |name: &str| {
        let strategy = list(&comparison, "strategies").iter().find(|strategy| strategy["name"] == name);
        format!("{:.2}", strategy.and_then(|strategy| strategy["apfd"].as_f64()).unwrap_or(f64::NAN))
    };
    println!(
        "| Lines | Methods | Chains | Tests | Faults detected | Unordered | Random | `dynamic` | `additional` |"
    );
    let apfds = ["original", "random", "dynamic", "additional"].map(apfd).join(" | ");
    println!(
        "| {lines} | {} | {} | {} | {} | {apfds} |",
        own.len(),
        list(&dataset, "chains").len(),
        comparison["n"],
        comparison["m"]
    );
    Ok(())
}
