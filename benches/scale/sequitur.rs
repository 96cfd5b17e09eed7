//! SEQUITUR beside `zstd -3` on real traces, and its pace on inputs that could slow it down.

use anyhow::Result;
use whytest::{Event, Grammar, GrammarBuilder, GrammarError, MethodId};

use crate::best_of;
use crate::program::{Program, scramble};
use crate::table::Goal::{AtLeast, AtMost};
use crate::table::{heading, row};

const MOST: usize = 4_000_000;
const DEPTH: usize = 100_000;
const RUNS: usize = 5;

/// Each holds zstd of little-endian `u32`s: 0 returns, 1 exits, and any other number calls a method.
const TRACES: [(&str, &[u8]); 3] = [
    ("Jinja", include_bytes!("../data/jinja.u32.zst")),
    ("Markdown", include_bytes!("../data/markdown.u32.zst")),
    ("sqlparse", include_bytes!("../data/sqlparse.u32.zst")),
];

pub fn run() -> Result<()> {
    against_zstd()?;
    linear()
}

fn against_zstd() -> Result<()> {
    heading("SEQUITUR on real traces", "whytest", "against");
    for (name, packed) in TRACES {
        let bytes = zstd::decode_all(packed)?;
        let events = bytes.as_chunks().0.iter().map(|&token| match u32::from_le_bytes(token) {
            0 => Event::Return,
            1 => Event::Exit,
            method => Event::Call(MethodId(method - 2)),
        });
        let ours = || compress(GrammarBuilder::default(), events.clone());
        let paces = [best_of(RUNS, ours), best_of(RUNS, || zstd::bulk::compress(&bytes, 3))]
            .map(|seconds| events.len() as f64 / seconds / 1e6);
        row(&format!("{name}: million events/s, against zstd -3"), paces, AtLeast(0.5));
        let sizes = [ours()?, compress(GrammarBuilder::token_by_token(), events.clone())?]
            .map(|grammar| grammar.symbol_count() as f64);
        row(&format!("{name}: symbols, against token by token"), sizes, AtMost(1.15));
    }
    Ok(())
}

/// Linear time keeps an event's cost level, but for cache misses.
fn linear() -> Result<()> {
    let program = Program { methods: 500 };
    let call = |method: u64| Event::Call(MethodId(method as u32));
    heading("SEQUITUR: ns an event", "4 M", "0.4 M");
    let inputs = [
        ("a made-up program", (0..).flat_map(|test| program.trace(test, 5000)).take(MOST).collect()),
        ("one loop", [call(0), Event::Return].repeat(MOST / 2)),
        (
            "recursion 100,000 deep",
            [vec![call(0); DEPTH], vec![Event::Return; DEPTH]].concat().repeat(MOST / DEPTH / 2),
        ),
        ("random calls", (0..MOST as u64).map(|seed| call(scramble(seed) % 200)).collect()),
    ];
    for (name, events) in inputs {
        compress(GrammarBuilder::default(), events.iter().copied())?;
        let cost = |count: usize| {
            let ours = || compress(GrammarBuilder::default(), events[..count].iter().copied());
            best_of(RUNS, ours) * 1e9 / count as f64
        };
        row(name, [MOST, MOST / 10].map(cost), AtMost(2.0));
    }
    Ok(())
}

fn compress(
    mut builder: GrammarBuilder,
    events: impl Iterator<Item = Event>,
) -> Result<Grammar, GrammarError> {
    for event in events {
        builder.push(event)?;
    }
    builder.finish()
}
