//! SEQUITUR beside `zstd -3` on real traces, and its pace on inputs that could slow it down.

use anyhow::{Context, Result};
use whytest::{Event, Grammar, GrammarBuilder, GrammarError, MethodId};

use crate::best_of;
use crate::program::{Program, scramble};

const SMALLEST: usize = 250_000;
const GROWTH: [usize; 3] = [1, 4, 16];
const DEPTH: usize = 100_000;
const RUNS: usize = 5;

/// A file holds zstd of little-endian `u32`s: 0 returns, 1 exits, and any other number calls a method.
pub fn against_zstd(files: &[String]) -> Result<()> {
    println!("SEQUITUR: million events/s, best of {RUNS}");
    println!(
        "{:<20}{:>12}{:>10}{:>10}{:>8}{:>10}{:>18}",
        "", "events", "whytest", "zstd -3", "ratio", "symbols", "/ token by token"
    );
    for file in files {
        let bytes = zstd::decode_all(std::fs::File::open(file).with_context(|| file.clone())?)?;
        let events = bytes.as_chunks().0.iter().map(|&token| match u32::from_le_bytes(token) {
            0 => Event::Return,
            1 => Event::Exit,
            method => Event::Call(MethodId(method - 2)),
        });
        let ours = || compress(GrammarBuilder::default(), events.clone());
        let pace = |seconds: f64| events.len() as f64 / seconds / 1e6;
        let (own, theirs) =
            (pace(best_of(RUNS, ours)), pace(best_of(RUNS, || zstd::bulk::compress(&bytes, 3))));
        let (size, plain) = (
            ours()?.symbol_count(),
            compress(GrammarBuilder::token_by_token(), events.clone())?.symbol_count(),
        );
        let name = file.rsplit('/').next().unwrap_or(file);
        println!(
            "{name:<20}{:>12}{own:>10.0}{theirs:>10.0}{:>8.2}{size:>10}{:>18.2}",
            events.len(),
            own / theirs,
            size as f64 / plain as f64
        );
    }
    Ok(())
}

/// Linear time keeps each row level, but for cache misses.
pub fn linear() -> Result<()> {
    let most = SMALLEST * GROWTH[2];
    let program = Program { methods: 500 };
    let call = |method: u64| Event::Call(MethodId(method as u32));
    println!("SEQUITUR: million events/s (and symbols), from {SMALLEST} events up, best of {RUNS}");
    println!("{:<16}{}", "", GROWTH.map(|times| format!("{:>18}", format!("{times}x"))).concat());
    row("a program", (0..).flat_map(|test| program.trace(test, 5000)).take(most).collect())?;
    row("one loop", [call(0), Event::Return].repeat(most / 2))?;
    row(
        "deep recursion",
        [vec![call(0); DEPTH], vec![Event::Return; DEPTH]].concat().repeat(most / DEPTH / 2),
    )?;
    row("random calls", (0..most as u64).map(|seed| call(scramble(seed) % 200)).collect())
}

fn row(name: &str, events: Vec<Event>) -> Result<()> {
    print!("{name:<16}");
    for times in GROWTH {
        let ours = || compress(GrammarBuilder::default(), events[..SMALLEST * times].iter().copied());
        let pace = (SMALLEST * times) as f64 / best_of(RUNS, ours) / 1e6;
        print!("{:>18}", format!("{pace:.1} ({})", ours()?.symbol_count()));
    }
    println!();
    Ok(())
}

fn compress(
    mut builder: GrammarBuilder,
    mut events: impl Iterator<Item = Event>,
) -> Result<Grammar, GrammarError> {
    events.try_for_each(|event| builder.push(event))?;
    builder.finish()
}
