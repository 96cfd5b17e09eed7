//! The large suite against a tenth of it. Each is measured in a process of its own, for the sake of memory.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use whytest::{Headless, Question};

use crate::clock::timed;
use crate::resident;
use crate::table::Goal::AtMost;
use crate::table::{heading, row};

pub const CHILD: &str = "--stages-of";
const STAGES: [&str; 5] = [
    "opening",
    "ranking the whole suite",
    "toggling 20 ordinary methods",
    "toggling the most used",
    "why, for 5 tests",
];
const RUNS: usize = 3;

/// Milliseconds, and the peak of resident megabytes so far.
type Stage = [f64; 2];

pub fn run(stores: [&Path; 2]) -> Result<()> {
    let [all, tenth] = stores.map(best_stages);
    let (all, tenth) = (all?, tenth?);
    for (figure, title, most) in [(0, "Growth: ms", 15.0), (1, "Growth: peak MB", 12.0)] {
        heading(title, "all", "a tenth");
        for (index, name) in STAGES.iter().enumerate() {
            row(name, [all[index][figure], tenth[index][figure]], AtMost(most));
        }
    }
    row("the most, against 1 GB", [all[STAGES.len() - 1][1], 1000.0], AtMost(1.0));
    Ok(())
}

fn best_stages(store: &Path) -> Result<Vec<Stage>> {
    let mut best = vec![[f64::INFINITY; 2]; STAGES.len()];
    for _ in 0..RUNS {
        let output = Command::new(std::env::current_exe()?).arg(CHILD).arg(store).output()?;
        let stages: Vec<Stage> = serde_json::from_slice(&output.stdout)?;
        for (best, new) in best.as_flattened_mut().iter_mut().zip(stages.as_flattened()) {
            *best = best.min(*new);
        }
    }
    Ok(best)
}

pub fn report_stages(store: &Path) -> Result<()> {
    let mut stages = Vec::new();
    let mut note = |seconds: f64| {
        resident::peak("self").map(|peak| stages.push([seconds * 1e3, peak])).context("no peak of memory")
    };
    let (dataset, seconds) = timed(|| whytest::open(store));
    let suite = dataset?.suite;
    note(seconds)?;
    note(timed(|| whytest::ask(&suite, &Question::default())).1)?;
    let mut explorer = Headless::new(suite, 200, 50);
    // Marking the next before unmarking the last keeps the whole suite from being ranked in between.
    explorer.press("G Space");
    note(timed(|| _ = explorer.press(&"Up Space Down Space Up ".repeat(10))).1)?;
    explorer.press("c g Down");
    note(timed(|| _ = explorer.press("Space")).1)?;
    note(timed(|| _ = explorer.press("4 :10 Enter :100 Enter :500 Enter :1900 Enter")).1)?;
    println!("{}", serde_json::to_string(&stages)?);
    Ok(())
}
