//! What recording costs. For Python, `WHYTEST_PYTHON` names an interpreter with pytest and pytest-testmon.
//!
//! `cargo bench --bench record -- time FOLDER [PYTEST ARGUMENTS]` sets it beside both on a project.
//! `cargo bench --bench record -- build FOLDER COMMAND` sets it beside a plain Java build.
//! `cargo bench --bench record -- memory` records one test of 1, 10 and 100 million events.

#[path = "common/shell.rs"]
mod shell;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

const ROUNDS: usize = 5;

/// A name, what is removed first, and the command.
type Case = (&'static str, &'static str, &'static str);

const BUILD: [Case; 2] = [("plain", "", r#""$@""#), ("whytest record", "", r#""$W" record -- "$@""#)];
const PYTEST: [Case; 4] = [
    ("pytest", "", r#"$PY -m pytest "$@""#),
    ("first pytest --testmon", "rm -f .testmondata*", r#"$PY -m pytest --testmon "$@""#),
    (
        "first whytest record",
        "find . -name '*.whytest' -prune -exec rm -r {} +",
        r#""$W" record -- $PY -m pytest "$@""#,
    ),
    ("whytest record again", "", r#""$W" record -- $PY -m pytest "$@""#),
];

const LONG_TEST: &str = "
import os, machine
def test_long(): machine.run(int(os.environ['EVENTS']) // 2)
";
const MACHINE: &str = "
def push(stack, n): stack.append(n)
def pop(stack): return stack.pop()
def add(stack): push(stack, pop(stack) + pop(stack))
def run(calls):
    stack = []
    for n in range(calls // 7):
        push(stack, n), push(stack, 1), add(stack), pop(stack)
";
/// Runs a command, and prints the peak memory in kB of the largest process under it.
const PEAK: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

fn main() -> Result<()> {
    match shell::arguments().as_slice() {
        [part, folder, rest @ ..] if part == "time" => time(&PYTEST, folder.as_ref(), rest),
        [part, folder, rest @ ..] if part == "build" => time(&BUILD, folder.as_ref(), rest),
        [part] if part == "memory" => memory(),
        _ => {
            eprintln!("Name a part: time FOLDER [PYTEST ARGUMENTS], build FOLDER COMMAND, or memory.");
            Ok(())
        }
    }
}

/// The cases take turns. A first plain run leaves its compiled files for all of them.
fn time(cases: &[Case], folder: &Path, arguments: &[String]) -> Result<()> {
    let expected = shell::command(folder, cases[0].2).args(arguments).output()?.status;
    ensure!(matches!(expected.code(), Some(0 | 1)), "the tests do not run there: {expected}");
    let mut times = vec![Vec::new(); cases.len()];
    for _ in 0..ROUNDS {
        for ((name, removal, script), times) in cases.iter().zip(&mut times) {
            shell::command(folder, removal).output()?;
            let started = Instant::now();
            ensure!(
                shell::command(folder, script).args(arguments).output()?.status == expected,
                "{name} ends otherwise"
            );
            times.push(started.elapsed().as_secs_f64());
        }
    }
    for times in times.iter_mut() {
        times.sort_by(f64::total_cmp);
    }
    println!("{:26}{:>10}{:>10}", format!("median of {ROUNDS}"), "seconds", "/ plain");
    for ((name, ..), own) in cases.iter().zip(&times) {
        println!("{name:26}{:>10.2}{:>10.2}", own[ROUNDS / 2], own[ROUNDS / 2] / times[0][ROUNDS / 2]);
    }
    Ok(())
}

fn memory() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("test_long.py"), LONG_TEST)?;
    std::fs::write(folder.path().join("machine.py"), MACHINE)?;
    println!(
        "{:>12}{:>12}{:>12}{:>8}{:>12}{:>12}{:>12}",
        "events", "pytest MB", "record MB", "ratio", "pytest s", "record s", "store bytes"
    );
    for events in [1_000_000, 10_000_000, 100_000_000] {
        let run = |prefix: &str| -> Result<(f64, f64)> {
            let (script, started) = (format!(r#"$PY -c "$1" {prefix} $PY -m pytest"#), Instant::now());
            let output = shell::command(folder.path(), &script)
                .arg(PEAK)
                .env("EVENTS", events.to_string())
                .output()?;
            Ok((
                String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1e3,
                started.elapsed().as_secs_f64(),
            ))
        };
        let ((plain, plain_time), (recorded, time)) = (run("")?, run(r#""$W" record --"#)?);
        let store = folder.path().join(".whytest/recording");
        let count = whytest::open(&store)?.suite.grammar().events(whytest::TestId(0)).count();
        let (ratio, bytes) = (recorded / plain, store.metadata()?.len());
        println!(
            "{count:>12}{plain:>12.1}{recorded:>12.1}{ratio:>8.2}{plain_time:>12.1}{time:>12.1}{bytes:>12}"
        );
    }
    Ok(())
}
