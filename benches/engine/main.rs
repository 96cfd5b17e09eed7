//! Measures the engine and prints tables. Compare figures only within one run.
//!
//! `cargo bench --bench engine` runs `speed`, `memory` and `timed`. Name parts after `--` to run only those.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/reference/mod.rs"]
mod reference;

#[path = "../common/clock.rs"]
mod clock;
mod first_failure;
mod heap;
mod memory;
mod speed;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    // `cargo test --all-targets` starts this too, unoptimized and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let mut parts: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if parts.is_empty() {
        parts.extend(["speed", "memory", "timed"].map(String::from));
    }
    for part in parts {
        match part.as_str() {
            "speed" => speed::run(&sqlparse()?)?,
            "memory" => memory::run(&sqlparse()?)?,
            "timed" => {
                first_failure::run("toolz", include_str!("../../demo-data/toolz.json"))?;
                first_failure::run("sqlparse", &sqlparse()?)?;
            }
            _ => bail!("there is no part \"{part}\": name speed, memory or timed"),
        }
        println!();
    }
    Ok(())
}

fn sqlparse() -> Result<String> {
    Ok(String::from_utf8(zstd::decode_all(&include_bytes!("../../tests/data/sqlparse.json.zst")[..])?)?)
}
