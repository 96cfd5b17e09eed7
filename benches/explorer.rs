//! The time from a key to its finished frame, on sqlparse, as a share of a 16 ms frame.
//!
//! Each key includes the analysis that it starts, and leaves out writing to a terminal.

use std::time::{Duration, Instant};

use anyhow::Result;
use whytest::Headless;

const FRAME: Duration = Duration::from_millis(16);

/// What is measured, the keys that lead there, the timed key, and the keys between two presses of it.
const CASES: [(&str, &str, &str, &str); 11] = [
    ("toggle in Impact", "1 g Down", "Space", "c Down"),
    ("toggle in Grammar", "2 Tab g Down", "Space", "c Down"),
    ("toggle in Ranking", "3 g Down", "Space", "c Down"),
    ("step the whole suite", "3", "Right", ""),
    ("walk the DAG", "2", "Right", ""),
    ("scroll a trace", "1 Shift-Tab", "Right", ""),
    ("explain the next test", "4", "Right", ""),
    ("compare anew", "5", "R", ""),
    ("scroll the matrix", "6", "Down", ""),
    ("step SEQUITUR", "2 p End", "Left", ""),
    ("type in a search", "/ to", "k", "Backspace"),
];

fn main() -> Result<()> {
    // `cargo test --all-targets` starts this too, unoptimized and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let json = zstd::decode_all(&include_bytes!("../tests/data/sqlparse.json.zst")[..])?;
    println!("{:28}{:>10}{:>10}{:>16}", "sqlparse at 200x50", "median ms", "worst ms", "worst / frame");
    for (name, start, key, between) in CASES {
        let mut explorer = Headless::new(whytest::read("sqlparse", json.as_slice())?.suite, 200, 50);
        explorer.press(start);
        let press = |_| {
            let started = Instant::now();
            explorer.press(key);
            let time = started.elapsed();
            explorer.press(between);
            time
        };
        // Enough to pass every method and every file.
        let mut times: Vec<_> = (0..230).map(press).collect();
        times.sort_unstable();
        let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
        let millis = |time: Duration| time.as_secs_f64() * 1e3;
        println!(
            "{name:28}{:10.2}{:10.2}{:16.2}",
            millis(median),
            millis(worst),
            worst.div_duration_f64(FRAME)
        );
    }
    Ok(())
}
