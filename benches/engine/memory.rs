//! What loading sqlparse allocates, as its traces grow longer and when its coverage is left out.

use anyhow::{Context, Result};
use serde_json::Value;
use whytest::TestId;

use crate::clock::timed;
use crate::heap::Meter;

pub fn run(json: &str) -> Result<()> {
    println!("Loading sqlparse: MB on the heap, against traces of 4 bytes an event");
    println!(
        "{:<24}{:>10}{:>9}{:>7}{:>8}{:>7}{:>7}{:>7}",
        "", "events", "symbols", "rules", "traces", "held", "peak", "ms"
    );
    row("as recorded", json)?;
    row("each trace 10 times", &edited(json, 10, true)?)?;
    row("no coverage", &edited(json, 1, false)?)?;
    row("no coverage, 10 times", &edited(json, 10, false)?)
}

fn edited(json: &str, repeats: usize, keeps_coverage: bool) -> Result<String> {
    let mut dataset: Value = serde_json::from_str(json)?;
    for test in dataset["tests"].as_array_mut().context("no tests")? {
        let mut run: Vec<i32> = serde_json::from_value(test["trace"].take())?;
        if run.last() != Some(&-2) {
            run.push(-2);
        }
        test["trace"] = run.repeat(repeats).into();
        if !keeps_coverage {
            test["covers"].take();
        }
    }
    Ok(dataset.to_string())
}

fn row(name: &str, json: &str) -> Result<()> {
    let meter = Meter::start();
    let (dataset, seconds) = timed(|| whytest::read("sqlparse", json.as_bytes()));
    let (suite, held, peak) = (dataset?.suite, meter.held(), meter.take_peak());
    let grammar = suite.grammar();
    let events: usize =
        (0..grammar.test_count() as u32).map(|test| grammar.events(TestId(test)).count()).sum();
    let (symbols, rules, traces) = (grammar.symbol_count(), grammar.rule_count(), events as f64 * 4e-6);
    println!(
        "{name:<24}{events:>10}{symbols:>9}{rules:>7}{traces:>8.1}{held:>7.2}{peak:>7.2}{:>7.0}",
        seconds * 1e3
    );
    Ok(())
}
