//! Measures the engine and prints tables. Compare figures only within one run.
//!
//! `cargo bench --bench engine` runs `speed`, `memory`, `linear` and `timed`. Name parts after `--` to run
//! only those. `large` takes minutes, so it runs only when named. A file of tokens, `*.zst`, is compressed beside zstd.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/reference/mod.rs"]
mod reference;

mod first_failure;
mod heap;
mod large;
mod memory;
mod program;
mod sequitur;
mod speed;

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    // `cargo test --all-targets` starts this too, unoptimized and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let mut parts: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if parts.is_empty() {
        parts.extend(["speed", "memory", "linear", "timed"].map(String::from));
    }
    let files: Vec<_> = parts.extract_if(.., |part| part.ends_with(".zst")).collect();
    if !files.is_empty() {
        sequitur::against_zstd(&files)?;
    }
    for part in parts {
        match part.as_str() {
            "speed" => speed::run(&sqlparse()?)?,
            "memory" => memory::run(&sqlparse()?)?,
            "linear" => sequitur::linear()?,
            "timed" => {
                first_failure::run("toolz", include_str!("../../demo-data/toolz.json"))?;
                first_failure::run("sqlparse", &sqlparse()?)?;
            }
            "large" => large::run()?,
            _ => bail!("there is no part \"{part}\": name speed, memory, linear, timed or large"),
        }
        println!();
    }
    Ok(())
}

fn sqlparse() -> Result<String> {
    Ok(String::from_utf8(zstd::decode_all(&include_bytes!("../../tests/data/sqlparse.json.zst")[..])?)?)
}

/// The result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

/// The seconds of the quickest run, which other work on the machine disturbed least.
fn best_of<T>(runs: usize, work: impl Fn() -> T) -> f64 {
    (0..runs).map(|_| timed(&work).1).fold(f64::INFINITY, f64::min)
}
