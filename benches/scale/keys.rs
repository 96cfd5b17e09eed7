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
const RUNS: usize = 3;
/// The keys that lead to each view, and its own keys. Those of a group undo each other.
const VIEWS: [(&str, &str, &str); 12] = [
    ("Impact", "1", "p Esc"),
    ("Grammar", "2", "Down Down Up t, p Esc"),
    ("Ranking", "3", "Right Left, End Left Home, t Right Home, : 9 9 Enter Home"),
    ("Why", "4", "Right Left, v t Enter v, : 3 0 0 Enter Right"),
    ("Compare", "5", "t t, z z"),
    ("Matrix", "6", "t > < t > < t > <"),
    ("Source", "7", ""),
    ("Edits", "8", ""),
    ("Run", "9", ""),
    ("Faults", "f", "t t"),
    ("WPDAGImpact", "1 p", "Right n End Left Home"),
    ("SEQUITUR", "2 p", "Right n End Left Home"),
];
/// These are tried in each pane.
const MOVES: &str = "Down Up, PageDown PageUp, G g, Right Left, Enter Esc, n N, y";
const ANYWHERE: &str = "? Esc, / e t Enter n Esc, L, Y";
/// A question is slow to compare, so these are tried in the views that do not.
const QUESTIONS: &str = "s u, + u, S u, O u, M u, F u, Space u, c u, / t Enter a u Esc";

/// A key, and its milliseconds.
type Press = (String, f64);

pub fn run(store: &Path) -> Result<()> {
    let json = zstd::decode_all(&include_bytes!("../../tests/data/sqlparse.json.zst")[..])?;
    let suites = [whytest::open(store)?.suite, whytest::read("sqlparse", json.as_slice())?.suite];
    let mut explorers = suites.map(|suite| Headless::new(suite, 200, 50));
    let mut views = vec![[Vec::new(), Vec::new()]; VIEWS.len()];
    // The whole suite, and then a method that nearly every test runs.
    for (side, most_used) in ["/method_0 Enter", "/FilterStack.run Enter"].into_iter().enumerate() {
        for change in ["", &format!("1 Esc Esc {most_used} Space Esc")] {
            explorers[side].press(change);
            for (presses, &(_, start, own)) in views.iter_mut().zip(&VIEWS) {
                presses[side].extend(tour(&mut explorers[side], start, own));
            }
        }
    }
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
    named().for_each(|(view, sides)| row(view, sides.each_ref().map(|side| median(side)), AtMost(3.0)));
    heading("The key that the large suite slows most: ms", "large", "sqlparse");
    for (view, [large, small]) in named() {
        let pairs = large.iter().zip(small).map(|(large, small)| (&large.0, [large.1, small.1]));
        if let Some((key, times)) = pairs.max_by(|(_, a), (_, b)| (a[0] / a[1]).total_cmp(&(b[0] / b[1]))) {
            row(&format!("{view}: {key}"), times, AtMost(3.0));
        }
    }
    Ok(())
}

fn tour(explorer: &mut Headless, start: &str, own: &str) -> Vec<Press> {
    let is_lesson = start.contains(' ');
    let mut groups = vec![own];
    if !is_lesson {
        groups.extend([MOVES, "Tab"].repeat(4));
        groups.extend([ANYWHERE].into_iter().chain(matches!(start, "1" | "3" | "6").then_some(QUESTIONS)));
    }
    let mut presses = least_times(explorer, &format!("8 {start}"));
    for group in groups.iter().flat_map(|groups| groups.split(", ")) {
        presses.extend(least_times(explorer, group));
    }
    presses
}

fn least_times(explorer: &mut Headless, keys: &str) -> Vec<Press> {
    let name = |index: usize| keys.split_whitespace().take(index + 1).collect::<Vec<_>>().join(" ");
    let mut presses: Vec<_> =
        (0..keys.split_whitespace().count()).map(|index| (name(index), f64::INFINITY)).collect();
    for _ in 0..if keys == "Tab" { 1 } else { RUNS } {
        for (key, (_, least)) in keys.split_whitespace().zip(&mut presses) {
            *least = least.min(explorer.longest_frame(key).as_secs_f64() * 1e3);
        }
    }
    presses
}
