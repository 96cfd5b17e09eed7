//! Selection beside pytest-testmon's. `WHYTEST_PYTHON` names an interpreter with pytest and pytest-testmon.
//!
//! Each part works on a copy of FOLDER, and passes what follows to pytest.
//!
//! `cargo bench --bench select -- edits FOLDER EDITS.json ...` makes each edit in turn.
//! `cargo bench --bench select -- idle FOLDER ...` times a run with no edit.
//!
//! `cargo bench --bench select -- faults FILE` looks for detecting tests that are left out.

#[path = "common/shell.rs"]
mod shell;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

const ROUNDS: usize = 11;

/// On `line` (from 1) at `column` (from 0), `delete` characters give way to `insert`.
#[derive(Deserialize)]
struct TextEdit {
    /// One that starts with `h` is aimed at code that runs at import or only once.
    id: String,
    file: String,
    line: usize,
    column: usize,
    delete: usize,
    insert: String,
    method: String,
    detected_by: BTreeSet<String>,
}

struct Project<'a> {
    copy: tempfile::TempDir,
    arguments: &'a [String],
}

fn main() -> Result<()> {
    match shell::arguments().as_slice() {
        [part, folder, edits, rest @ ..] if part == "edits" => {
            Project::new(folder, rest)?.edits(edits.as_ref())
        }
        [part, folder, rest @ ..] if part == "idle" => Project::new(folder, rest)?.idle(),
        [part, data] if part == "faults" => faults(data),
        _ => {
            eprintln!("Name a part: edits FOLDER EDITS.json, idle FOLDER, or faults FILE.");
            Ok(())
        }
    }
}

/// Marks each fault's method as changed.
fn faults(data: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Fault {
        method: String,
        detected_by: BTreeSet<String>,
    }
    let export = shell::command(".".as_ref(), r#""$W" export -d "$1""#).arg(data).output()?.stdout;
    let mut export: Value = serde_json::from_slice(&export)?;
    let faults: Vec<Fault> = serde_json::from_value(export["faults"].take())?;
    let suite = whytest::open(data)?.suite;
    let (mut detections, mut selected, mut left_out) = (0, 0, 0);
    for fault in &faults {
        let mut question = whytest::Question::default();
        question.changes.push(whytest::Change::Method(suite.find_method(&fault.method)?));
        let answer = whytest::ask(&suite, &question);
        let tests = BTreeSet::from_iter(answer.steps().iter().map(|step| suite.test_id(step.test())));
        left_out += fault.detected_by.iter().filter(|test| !tests.contains(test.as_str())).count();
        detections += fault.detected_by.len();
        selected += tests.len();
    }
    let (count, tests) = (faults.len(), export["tests"].as_array().map_or(0, Vec::len));
    let share = 100.0 * selected as f64 / (count * tests) as f64;
    println!(
        "{count} faults, {detections} detections, {left_out} left out; {share:.0}% of {tests} tests selected"
    );
    Ok(())
}

impl<'a> Project<'a> {
    fn new(folder: &str, arguments: &'a [String]) -> Result<Self> {
        let project = Self { copy: tempfile::tempdir()?, arguments };
        shell::command(folder.as_ref(), r#"cp -R . "$1""#).arg(project.copy.path()).status()?;
        project.text("rm -rf .whytest .testmondata*")?;
        Ok(project)
    }

    fn text(&self, script: &str) -> Result<String> {
        let output = shell::command(self.copy.path(), script)
            .args(self.arguments)
            .env("PYTHONHASHSEED", "0")
            .output()?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn record_with_both(&self) -> Result<String> {
        self.text(r#""$W" run -- $PY -m pytest "$@"; $PY -m pytest --testmon "$@"; mkdir .kept; cp .testmondata* .kept"#)
    }

    fn edits(&self, list: &Path) -> Result<()> {
        let edits: Vec<TextEdit> = serde_json::from_slice(&std::fs::read(list)?)?;
        self.record_with_both()?;
        let export: Value =
            serde_json::from_str(&self.text(r#""$W" export"#)?).context("recording failed")?;
        let is_import = |work: &&Value| work["id"].as_str().is_some_and(|id| id.starts_with("import "));
        let imports = export["setups"].as_array().into_iter().flatten().filter(is_import);
        let at_import: BTreeSet<_> =
            imports.flat_map(|work| work["runs"].as_array()).flatten().filter_map(Value::as_str).collect();
        // Edits, then tests selected and edits that lose a detecting test, for whytest and for testmon.
        let mut totals = [[0; 5]; 2];
        for edit in &edits {
            let [ours, theirs] = self.selections(edit)?;
            let loses = |tests: &BTreeSet<String>| usize::from(!edit.detected_by.is_subset(tests));
            let row = [1, ours.len(), loses(&ours), theirs.len(), loses(&theirs)];
            let is_ordinary = !edit.id.starts_with('h') && !at_import.contains(edit.method.as_str());
            for total in &mut totals[usize::from(!is_ordinary)..] {
                for (sum, more) in total.iter_mut().zip(row) {
                    *sum += more;
                }
            }
        }
        println!(
            "| Edits | Count | whytest selects | Unsafe | testmon selects | Unsafe | Ratio | Share of all tests |"
        );
        let tests = export["tests"].as_array().map_or(0, Vec::len);
        for (name, [count, ours, our_losses, theirs, their_losses]) in ["ordinary", "all"].iter().zip(totals)
        {
            let (ratio, share) = (ours as f64 / theirs as f64, 100.0 * ours as f64 / (count * tests) as f64);
            println!(
                "| {name} | {count} | {ours} | {our_losses} | {theirs} | {their_losses} | {ratio:.2} | {share:.0}% |"
            );
        }
        Ok(())
    }

    fn selections(&self, edit: &TextEdit) -> Result<[BTreeSet<String>; 2]> {
        let path = self.copy.path().join(&edit.file);
        let original = std::fs::read_to_string(&path)?;
        let before: usize =
            original.split_inclusive('\n').take(edit.line - 1).map(|line| line.chars().count()).sum();
        let mut letters: Vec<_> = original.chars().collect();
        letters.splice(before + edit.column..before + edit.column + edit.delete, edit.insert.chars());
        std::fs::write(&path, String::from_iter(letters))?;
        let selection: Value = serde_json::from_str(&self.text(r#""$W" select --format json"#)?)?;
        let ours = selection["tests"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut ours = BTreeSet::from_iter(ours.map(str::to_owned));
        if !edit.detected_by.is_subset(&ours) {
            ours.extend(self.run_by_whytest(&edit.detected_by)?);
        }
        let script = format!(
            r#"rm -f .testmondata* {:?}/__pycache__/{}.*; cp .kept/.testmondata* .; $PY -B -m pytest --testmon --collect-only -q "$@""#,
            path.parent().context("no folder")?,
            path.file_stem().context("no name")?.display(),
        );
        let theirs =
            self.text(&script)?.lines().filter(|line| line.contains(".py::")).map(str::to_owned).collect();
        std::fs::write(&path, original)?;
        Ok([ours, theirs])
    }

    /// Those of `tests` that a run gives a result, or whose file it does. It takes more than `select` if an import fails.
    fn run_by_whytest(&self, tests: &BTreeSet<String>) -> Result<Vec<String>> {
        let output = self.text(r#"cp -R .whytest .copy; "$W" run -d .copy --format jsonl; rm -r .copy"#)?;
        let events = output.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let ran = BTreeSet::from_iter(events.iter().filter_map(|event| event["test"].as_str()));
        let has_run = |test: &&String| {
            ran.contains(test.as_str()) || test.split_once("::").is_some_and(|(file, _)| ran.contains(file))
        };
        Ok(tests.iter().filter(has_run).cloned().collect())
    }

    fn idle(&self) -> Result<()> {
        self.record_with_both()?;
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (script, times) in [r#""$W" run"#, r#"$PY -m pytest --testmon "$@""#].iter().zip(&mut times) {
                let start = Instant::now();
                self.text(script)?;
                times.push(start.elapsed());
            }
        }
        let [ours, theirs] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
        println!(
            "whytest run {ours:.0?}, pytest --testmon {theirs:.0?}: {:.2}x",
            ours.div_duration_f64(theirs)
        );
        Ok(())
    }
}
