//! The time from each key to its frame, in each view, on the large suite and on sqlparse.
//!
//! Analysis runs behind the frame, so it is left out. Taking its outcome in and drawing that holds up the next key,
//! so it counts as a frame of its own.

use std::path::Path;

use anyhow::Result;
use whytest::Headless;

use crate::table::Goal::AtMost;
use crate::table::{heading, row};

const FRAME: f64 = 16.0;
const RUNS: usize = 2;
/// The keys that lead to each view, and its own keys. Those of a group undo each other.
const VIEWS: [(&str, &str, &str); 12] = [
    ("Impact", "1", "p Esc, ] Down ] Down ] Down ] Down ]"),
    ("Grammar", "2", "Down Down Up t, p Esc"),
    ("Ranking", "3", "Right Left, End Left Home, t Right Home, : 9 9 Enter Home"),
    ("Why", "4", "Down Up, v t Enter v, : 3 0 0 Enter Down"),
    ("Compare", "5", "t t"),
    ("Matrix", "6", "t > < t > < t > <"),
    ("Faults", "6 ]", "Down G g ]"),
    ("Run", "7", "r"),
    ("WPDAGImpact", "1 p", "Right n End Left Home"),
    ("SEQUITUR", "2 p", "Right n End Left Home"),
    ("Copying all ids", "1 L", ""),
    ("Reloading", "1 Reload", ""),
];
/// These are tried in each pane.
const MOVES: &str = "Down Up, PageDown PageUp, G g, y, z z";
const ANYWHERE: &str = "Enter Esc, Z Z, b b b, f e Esc, ? Esc, o Esc, : e Esc, Y, / e t Enter";
/// A question is slow to compare, so these are tried in the views that do not.
const QUESTIONS: &str = "s u, + u, S u, O u, M u, F u, c u, / e t Enter Space u, f t Enter a u Esc";

/// A key, and its milliseconds.
type Press = (String, f64);

pub fn run(store: &Path) -> Result<()> {
    let mut sqlparse = tempfile::Builder::new().suffix(".json").tempfile()?;
    zstd::stream::copy_decode(&include_bytes!("../../tests/data/sqlparse.json.zst")[..], &mut sqlparse)?;
    let large = best_tours(store, "method_0")?;
    let small = best_tours(sqlparse.path(), "FilterStack.run")?;
    let views: Vec<[Vec<Press>; 2]> = large.into_iter().zip(small).map(Into::into).collect();
    let slowest =
        |presses: &[Press]| presses.iter().max_by(|a, b| a.1.total_cmp(&b.1)).cloned().unwrap_or_default();
    let median = |presses: &[Press]| {
        let mut times: Vec<_> = presses.iter().map(|press| press.1).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    let named = || VIEWS.iter().map(|view| view.0).zip(&views);
    heading("The slowest key at 200x50: ms", "large", "a frame");
    for (view, [large, _]) in named() {
        let (key, time) = slowest(large);
        row(&format!("{view}: {key}"), [time, FRAME], AtMost(1.0));
    }
    heading("The median key at 200x50: ms", "large", "sqlparse");
    for (view, sides) in named() {
        row(view, sides.each_ref().map(|side| median(side)), AtMost(3.0));
    }
    heading("The key that the large suite slows most: ms", "large", "sqlparse");
    for (view, [large, small]) in named() {
        let pairs = large.iter().zip(small).map(|(large, small)| (&large.0, [large.1, small.1]));
        if let Some((key, times)) = pairs.max_by(|(_, a), (_, b)| (a[0] / a[1]).total_cmp(&(b[0] / b[1]))) {
            row(&format!("{view}: {key}"), times, AtMost(3.0));
        }
    }
    Ok(())
}

/// For each view, the keys with nothing changed, and then with a method changed that nearly every test runs.
/// Each run starts afresh, so that no key gains from what an earlier run has worked out.
fn best_tours(data: &Path, most_used: &str) -> Result<Vec<Vec<Press>>> {
    let mut best: Vec<Vec<Press>> = Vec::new();
    for _ in 0..RUNS {
        let (mut explorer, mut views) =
            (whytest::headless(&[&data.to_string_lossy()], 200, 50)?, vec![Vec::new(); VIEWS.len()]);
        for change in ["", &format!("1 /{most_used} Enter Space")] {
            explorer.press(change);
            for (presses, &(_, start, own)) in views.iter_mut().zip(&VIEWS) {
                presses.extend(tour(&mut explorer, start, own));
            }
        }
        for (new, old) in views.iter_mut().flatten().zip(best.iter().flatten()) {
            new.1 = new.1.min(old.1);
        }
        best = views;
    }
    Ok(best)
}

fn tour(explorer: &mut Headless, start: &str, own: &str) -> Vec<Press> {
    let mut groups = vec![start, own];
    if !start.contains(' ') {
        groups.extend([MOVES, "Tab"].repeat(3));
        groups.push(ANYWHERE);
        if matches!(start, "1" | "3") {
            groups.push(QUESTIONS);
        }
    }
    let mut presses = Vec::new();
    for group in groups.iter().flat_map(|groups| groups.split(", ")) {
        let keys: Vec<_> = group.split_whitespace().collect();
        for (index, key) in keys.iter().enumerate() {
            explorer.longest_frame();
            let explorer = if *key == "Reload" { explorer.reload() } else { explorer.press(key) };
            presses.push((keys[..=index].join(" "), explorer.longest_frame().as_secs_f64() * 1e3));
        }
    }
    presses
}
