//! A made-up suite of 50,000 methods and 500 million events, which must fit in 1 GB.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use anyhow::{Result, ensure};
use whytest::{Change, Event, Grammar, GrammarBuilder, MethodId, Question, Source, TestId};

use crate::heap::Meter;
use crate::program::Program;
use crate::timed;

const PROGRAM: Program = Program { methods: 50_000 };
const TESTS: u32 = 20_000;
const EVENTS_A_TEST: usize = 25_000;
const SHARDS: u32 = 4;
const SHARD_TESTS: u32 = TESTS / SHARDS;

pub fn run() -> Result<()> {
    println!("{} methods, {TESTS} tests of {EVENTS_A_TEST} events or more: MB on the heap", PROGRAM.methods);
    println!("{:<40}{:>10}{:>8}{:>8}{:>9}", "", "symbols", "held", "peak", "seconds");
    let meter = Meter::start();
    let report = |name: &str, symbols: usize, seconds: f64| {
        println!("{name:<40}{symbols:>10}{:>8.0}{:>8.0}{seconds:>9.2}", meter.held(), meter.take_peak());
    };

    let record_shard = |shard| record(shard * SHARD_TESTS..(shard + 1) * SHARD_TESTS);
    let (shards, seconds) = timed(|| (0..SHARDS).map(record_shard).collect::<Result<Vec<_>>>());
    let shards = shards?;
    report("generate and compress 4 shards", shards.iter().map(Grammar::symbol_count).sum(), seconds);

    let (merged, seconds) = timed(|| splice(shards, |test| (test / SHARD_TESTS, test % SHARD_TESTS)));
    let merged = merged?;
    report("merge them", merged.symbol_count(), seconds);

    let sources = vec![merged, record(TESTS..TESTS + 1)?];
    let (replaced, seconds) = timed(|| splice(sources, |test| if test == 7 { (1, 0) } else { (0, test) }));
    let replaced = replaced?;
    report("replace one test", replaced.symbol_count(), seconds);

    let (restored, seconds) = timed(|| store_and_read(replaced));
    let (restored, bytes) = restored?;
    report(
        &format!("store in {:.1} MB, and read back", bytes as f64 / 1e6),
        restored.symbol_count(),
        seconds,
    );
    for (test, original) in [(0, 0), (7, TESTS), (TESTS - 1, TESTS - 1)] {
        ensure!(restored.events(TestId(test)).eq(trace(original)), "test {test} has another trace");
    }
    drop(restored);

    let (reader, writer) = io::pipe()?;
    let writing = std::thread::spawn(|| write_dataset(BufWriter::new(writer)));
    let (dataset, seconds) = timed(|| whytest::read("large", reader));
    let (suite, events) = (dataset?.suite, writing.join().expect("the writer does not panic")?);
    report(&format!("read {events} events as JSON"), suite.grammar().symbol_count(), seconds);

    let mut question = Question::default();
    question.changes.push(Change::Method(MethodId(PROGRAM.methods - 1)));
    let (answer, seconds) = timed(|| whytest::ask(&suite, &question));
    let name = format!("impact: {} methods, {} tests", answer.impact().len(), answer.selected().len());
    report(&name, suite.grammar().symbol_count(), seconds);
    Ok(())
}

fn trace(test: u32) -> impl Iterator<Item = Event> {
    PROGRAM.trace(test.into(), EVENTS_A_TEST).into_iter().chain([Event::Exit])
}

fn record(tests: Range<u32>) -> Result<Grammar> {
    let mut builder = GrammarBuilder::default();
    for test in tests {
        trace(test).try_for_each(|event| builder.push(event))?;
        builder.end_test();
    }
    Ok(builder.finish()?)
}

/// `origin` gives each test's grammar and its number there.
fn splice(grammars: Vec<Grammar>, origin: fn(u32) -> (u32, u32)) -> Result<Grammar> {
    let tests: Vec<_> =
        (0..TESTS).map(origin).map(|(source, test)| (source as usize, TestId(test))).collect();
    Ok(Grammar::splice(&Vec::from_iter(grammars.iter().map(Source::new)), &tests)?)
}

fn store_and_read(grammar: Grammar) -> Result<(Grammar, usize)> {
    let mut bytes = Vec::new();
    grammar.write_to(&mut bytes)?;
    drop(grammar);
    Ok((Grammar::read_from(&bytes[..])?, bytes.len()))
}

/// Returns the number of calls and returns.
fn write_dataset(mut out: impl Write) -> Result<usize> {
    let methods: Vec<_> = (0..PROGRAM.methods).map(|method| format!(r#"{{"id": "m{method}"}}"#)).collect();
    write!(out, r#"{{"version": 1, "methods": [{}], "tests": ["#, methods.join(","))?;
    let mut events = 0;
    for test in 0..TESTS {
        let number = |event| if let Event::Call(method) = event { i64::from(method.0) } else { -1 };
        let numbers: Vec<_> = PROGRAM.trace(test.into(), EVENTS_A_TEST).into_iter().map(number).collect();
        events += numbers.len();
        let comma = if test == 0 { "" } else { "," };
        write!(out, r#"{comma}{{"id": "t{test}", "trace": {}}}"#, serde_json::to_string(&numbers)?)?;
    }
    write!(out, "]}}")?;
    out.flush()?;
    Ok(events)
}
