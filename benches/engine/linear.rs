//! SEQUITUR's pace as its input grows. Linear time keeps each row level, but for cache misses.

use anyhow::Result;
use whytest::{Event, Grammar, GrammarBuilder, GrammarError, MethodId};

use crate::best_of;
use crate::program::{Program, scramble};

const SMALLEST: usize = 250_000;
const GROWTH: [usize; 3] = [1, 4, 16];
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    let most = SMALLEST * GROWTH[2];
    let program = Program { methods: 500 };
    let call = |method: u64| Event::Call(MethodId(method as u32));
    println!("SEQUITUR: million events/s (and symbols), from {SMALLEST} events up, best of {RUNS}");
    println!("{:<16}{}", "", GROWTH.map(|times| format!("{:>18}", format!("{times}x"))).concat());
    row("a program", (0..).flat_map(|test| program.trace(test, 5000)).take(most).collect())?;
    row("one loop", [call(0), Event::Return].repeat(most / 2))?;
    row("random calls", (0..most as u64).map(|seed| call(scramble(seed) % 200)).collect())
}

fn row(name: &str, events: Vec<Event>) -> Result<()> {
    print!("{name:<16}");
    for times in GROWTH {
        let input = &events[..SMALLEST * times];
        let pace = input.len() as f64 / best_of(RUNS, || compress(input)) / 1e6;
        print!("{:>18}", format!("{pace:.1} ({})", compress(input)?.symbol_count()));
    }
    println!();
    Ok(())
}

fn compress(events: &[Event]) -> Result<Grammar, GrammarError> {
    let mut builder = GrammarBuilder::default();
    events.iter().try_for_each(|&event| builder.push(event))?;
    builder.finish()
}
