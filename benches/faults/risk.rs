//! Whether history helps: the last bug fixes are undone one by one, and only older ones count as past faults.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::{Project, list, word};

const ORDERS: [&str; 5] = ["--phi1 0", "--phi1 0.5", "--phi1 1", "--strategy additional", "--strategy timed"];

/// For each of `ORDERS` and for a shuffle: the APFD, and the seconds until the first failure.
type Scores = Vec<[f64; 2]>;

pub fn measure(project: &Project, count: usize) -> Result<()> {
    let all = fixes(&project.json(r#""$W" history >&2 && "$W" export"#)?);
    let line = project.text("git rev-list --first-parent HEAD")?;
    let mut cut = None;
    for commit in line.lines() {
        let later = project.text(&format!("git rev-list {commit}..HEAD"))?;
        let later: Vec<_> = later.lines().filter(|id| all.contains(*id)).map(str::to_owned).collect();
        if later.len() >= count {
            cut = Some((commit, later));
            break;
        }
    }
    let (cut, later) = cut.context("the project has fewer bug fixes")?;
    let dataset = project.json(&format!(r#""$W" history --until {cut} >&2 && "$W" export"#))?;
    let times = list(&dataset, "tests")
        .iter()
        .map(|test| (word(&test["id"]), test["seconds"].as_f64().unwrap_or(0.0)));
    let (times, whole) = (BTreeMap::from_iter(times), orders(project)?);
    let (mut applied, mut scores, mut foretold) = (0, [Vec::new(), Vec::new()], 0);
    for commit in &later {
        let code = "'*.py' ':!*tests/*' ':!*test_*' ':!setup.py' ':!docs'";
        if project.text(&format!("git diff {commit} {commit}^ -- {code} | git apply --3way")).is_ok() {
            applied += 1;
            project.text("find . -name '*.pyc' -delete")?;
            let failures = project.failures(&dataset)?;
            // A fix that later code builds on cannot be undone by itself.
            if !failures.is_empty() && failures.len() < times.len() / 2 {
                let changed = project.json(r#""$W" impact --format json"#)?;
                let has_past = |id: &Value| {
                    list(&dataset, "methods")
                        .iter()
                        .any(|method| method["id"] == *id && !method["history"].is_null())
                };
                foretold += usize::from(list(&changed, "changed").iter().any(has_past));
                for (scores, orders) in scores.iter_mut().zip([&whole, &orders(project)?]) {
                    scores.push(
                        score(orders, &failures, &times)
                            .with_context(|| format!("{commit} is not selected for"))?,
                    );
                }
            }
        }
        project.text("git reset -q --hard")?;
    }
    println!(
        "History: {} fixes up to {}. Of {} later ones, {applied} can be undone and {} then fail a test; {foretold} of those touch a method with a past fault.",
        fixes(&dataset).len(),
        project.text(&format!("git log -1 --format='%h, %as' {cut}"))?.trim(),
        later.len(),
        scores[0].len()
    );
    println!("| Order | Whole suite: APFD | ms | Selection: APFD | ms |");
    for (row, name) in ORDERS.iter().chain(&["random"]).enumerate() {
        let mean = |scores: &[Scores], part: usize| {
            scores.iter().map(|fault| fault[row][part]).sum::<f64>() / scores.len() as f64
        };
        let cells = scores
            .each_ref()
            .map(|scores| format!("{:.3} | {:.0}", mean(scores, 0), 1000.0 * mean(scores, 1)));
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}

fn fixes(dataset: &Value) -> BTreeSet<String> {
    let past_faults = list(dataset, "methods").iter().flat_map(|method| list(method, "history"));
    past_faults.map(|past_fault| word(&past_fault["id"]).to_owned()).collect()
}

/// Of what the working tree's edits select, or of all tests if there is none.
fn orders(project: &Project) -> Result<Vec<Vec<String>>> {
    let order = |flags: &&str| {
        let ranking = project.json(&format!(r#""$W" rank --format json {flags}"#))?;
        Ok(list(&ranking, "order").iter().map(|test| word(test).to_owned()).collect())
    };
    ORDERS.iter().map(order).collect()
}

/// A shuffle's figures are the exact mean over all orders.
fn score(orders: &[Vec<String>], failures: &BTreeSet<String>, times: &BTreeMap<&str, f64>) -> Option<Scores> {
    let (tests, time) = (&orders[0], |test: &String| times.get(test.as_str()).copied().unwrap_or(0.0));
    let apfd = |position: f64| 1.0 - (position - 0.5) / tests.len() as f64;
    let of_order = |order: &Vec<String>| {
        let place = order.iter().position(|test| failures.contains(test))?;
        Some([apfd(place as f64 + 1.0), order[..=place].iter().map(time).sum()])
    };
    let (failing, passing): (Vec<_>, Vec<_>) = tests.iter().partition(|test| failures.contains(*test));
    let [failing_time, passing_time] =
        [&failing, &passing].map(|tests| tests.iter().copied().map(time).sum::<f64>());
    let count = failing.len() as f64;
    let shuffled =
        [apfd((tests.len() + 1) as f64 / (count + 1.0)), passing_time / (count + 1.0) + failing_time / count];
    orders.iter().map(of_order).chain([Some(shuffled)]).collect()
}
