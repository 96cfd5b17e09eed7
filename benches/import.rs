//! Imports made-up reports of two sizes, a tenth apart, and prints time and peak memory. Linux only.
//!
//! `cargo bench --bench import` needs 2 GB in `TMPDIR`. Name parts after `--` to run only those.

#[path = "common/program.rs"]
mod program;
#[path = "common/resident.rs"]
mod resident;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use program::{Program, scramble};
use whytest::{Event, MethodId};

const PROGRAM: Program = Program { methods: 2000 };
const EVENTS_PER_TEST: usize = 20_000;

/// A file's start, what each test adds to it, and its end.
struct Report {
    name: &'static str,
    megabytes: u64,
    start: &'static str,
    test: fn(u64, &mut dyn Write) -> io::Result<()>,
    end: &'static str,
    output: &'static str,
}

const TRACE: Report = Report {
    name: "trace",
    megabytes: 1000,
    start: r#"{"traceEvents":["#,
    test: |test, out| whole_events(test, PROGRAM.trace(test, EVENTS_PER_TEST), out),
    end: r#"{"ph":"M"}]}"#,
    output: "out.json",
};

const RANDOM: Report =
    Report { name: "random", test: |test, out| whole_events(test, random_calls(test), out), ..TRACE };

const REPORTS: &[Report] = &[
    TRACE,
    Report { name: "trace-compact", output: "out", ..TRACE },
    Report { name: "begin-end", test: begin_and_end_events, ..TRACE },
    RANDOM,
    Report { name: "random-compact", output: "out", ..RANDOM },
    Report { name: "lcov", megabytes: 200, start: "", test: lcov, end: "", ..TRACE },
    Report { name: "pit", megabytes: 200, start: "<mutations>", test: mutant, end: "</mutations>", ..TRACE },
    Report { name: "pairs", megabytes: 100, start: "test,chain\n", test: pairs, end: "", ..TRACE },
];

fn main() -> Result<()> {
    let mut parts: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` starts this too, without the flag.
    let Some(flag) = parts.iter().position(|part| part == "--bench") else { return Ok(()) };
    parts.remove(flag);
    let folder = tempfile::tempdir()?;
    println!(
        "{:16}{:>8}{:>9}{:>9}{:>14}{:>18}",
        "report", "MB", "seconds", "peak MB", "peak / size", "time / a tenth's"
    );
    for report in
        REPORTS.iter().filter(|report| parts.is_empty() || parts.iter().any(|part| part == report.name))
    {
        let (_, tenth, _) = measure(report, report.megabytes / 10, folder.path())?;
        let (size, seconds, peak) = measure(report, report.megabytes, folder.path())?;
        println!(
            "{:16}{size:8.0}{seconds:9.1}{peak:9.0}{:14.3}{:18.1}",
            report.name,
            peak / size,
            seconds / tenth
        );
    }
    Ok(())
}

/// Megabytes, seconds and peak resident megabytes, of the quickest of three runs.
fn measure(report: &Report, megabytes: u64, folder: &Path) -> Result<(f64, f64, f64)> {
    let mut out = BufWriter::new(File::create(folder.join("report"))?);
    out.write_all(report.start.as_bytes())?;
    for test in 0.. {
        if out.get_ref().metadata()?.len() >= megabytes * 1_000_000 {
            break;
        }
        (report.test)(test, &mut out)?;
    }
    out.write_all(report.end.as_bytes())?;
    let file = out.into_inner()?;
    file.sync_all()?;
    let runs: Vec<_> = (0..3).map(|_| import(folder, report.output)).collect::<Result<_>>()?;
    let (seconds, peak) =
        runs.into_iter().fold((f64::INFINITY, 0.0), |best, run| if run.0 < best.0 { run } else { best });
    Ok((file.metadata()?.len() as f64 / 1e6, seconds, peak))
}

fn import(folder: &Path, output: &str) -> Result<(f64, f64)> {
    let (start, mut megabytes) = (Instant::now(), 0.0);
    let mut command = Command::new(env!("CARGO_BIN_EXE_whytest"));
    let mut child =
        command.args(["import", "report", "-o", output]).current_dir(folder).stdout(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        megabytes = resident::peak(child.id()).unwrap_or(megabytes);
        std::thread::sleep(Duration::from_millis(2));
    }
    ensure!(child.wait()?.success(), "the import failed");
    Ok((start.elapsed().as_secs_f64(), megabytes))
}

/// Calls that follow no pattern, so that the grammar grows with the trace.
fn random_calls(test: u64) -> Vec<Event> {
    let call =
        |index| Event::Call(MethodId((scramble(test << 32 | index) % u64::from(PROGRAM.methods)) as u32));
    (0..EVENTS_PER_TEST as u64 / 2).flat_map(|index| [call(index), Event::Return]).collect()
}

/// Each call's name, start and end, callees first. Tests come in no order of time.
fn spans(test: u64, trace: Vec<Event>) -> Vec<(String, u64, u64)> {
    let start = u64::from((test as u16).reverse_bits()) * 1_000_000;
    let (mut spans, mut open) = (Vec::new(), Vec::new());
    for (time, event) in (start + 1..).zip(trace) {
        match event {
            Event::Call(method) => open.push((format!("function_{}", method.0), time)),
            _ => spans.extend(open.pop().map(|(name, start)| (name, start, time))),
        }
    }
    spans.push((format!("test_{test}"), start, start + 999_999));
    spans
}

fn whole_events(test: u64, trace: Vec<Event>, out: &mut dyn Write) -> io::Result<()> {
    for (name, start, end) in spans(test, trace) {
        writeln!(out, r#"{{"pid":1,"tid":1,"ph":"X","ts":{start},"dur":{},"name":"{name}"}},"#, end - start)?;
    }
    Ok(())
}

fn begin_and_end_events(test: u64, out: &mut dyn Write) -> io::Result<()> {
    for (name, start, end) in spans(test, PROGRAM.trace(test, EVENTS_PER_TEST)) {
        writeln!(
            out,
            r#"{{"pid":1,"ph":"B","ts":{start},"name":"{name}"}},{{"pid":1,"ph":"E","ts":{end}}},"#
        )?;
    }
    Ok(())
}

fn lcov(test: u64, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "TN:test_{test}")?;
    for file in 0..50 {
        writeln!(out, "SF:src/file_{file}.c")?;
        for function in 0..20 {
            let (first, hits) =
                (function * 10 + 1, u8::from(scramble(test << 20 | file << 10 | function).is_multiple_of(4)));
            writeln!(out, "FN:{first},f{function}\nFNDA:{hits},f{function}")?;
            for line in first..first + 10 {
                writeln!(out, "DA:{line},{hits}")?;
            }
        }
        writeln!(out, "end_of_record")?;
    }
    Ok(())
}

fn mutant(index: u64, out: &mut dyn Write) -> io::Result<()> {
    let killers: Vec<_> = (0..30)
        .map(|index| format!("demo.Test.case{}(demo.Test)", scramble(index << 8 | index) % 5000))
        .collect();
    writeln!(
        out,
        "<mutation status='KILLED'><mutatedClass>demo.C{}</mutatedClass><mutatedMethod>m{}</mutatedMethod><methodDescription>()V</methodDescription><lineNumber>{}</lineNumber><mutator>M</mutator><index>{index}</index><killingTests>{}</killingTests></mutation>",
        index / 200,
        index / 10,
        index % 200 + 1,
        killers.join("|")
    )
}

fn pairs(test: u64, out: &mut dyn Write) -> io::Result<()> {
    for index in 0..1000 {
        writeln!(out, "test_{test},du{}", scramble(test << 12 | index) % 50_000)?;
    }
    Ok(())
}
