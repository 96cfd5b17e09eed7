//! A made-up project with the skew of a real one.
//!
//! Its first packages are a library that all others call, some methods far more often than the rest. Each test
//! works on one package, and some packages have many more tests. What a call does depends on its argument.

use std::io::{self, Write};
use std::ops::Range;

use crate::program::scramble;

const PACKAGE: u32 = 100;
const LIBRARY: u32 = 1000;
const METHODS_A_FILE: u32 = 20;
/// So many tests in a row are cases of one function: the same calls, with other arguments.
const CASES: u32 = 3;
const ARGUMENTS: u64 = 4;
const CALL_SITES: u64 = 3;
/// Where the chains of each of eight methods start. They have four on average.
const CHAINS: [u32; 9] = [0, 1, 3, 9, 12, 14, 25, 28, 32];
const FEWEST_EVENTS: f64 = 1050.0;
pub const RETURN: i32 = -1;

#[derive(Clone, Copy)]
pub struct MadeUp {
    pub methods: u32,
    pub tests: u32,
}

/// What one test does.
#[derive(Default)]
pub struct Run {
    /// A method's number calls it.
    pub trace: Vec<i32>,
    pub covers: Vec<u32>,
}

fn draws(mut bits: u64) -> impl FnMut() -> u64 {
    move || {
        bits = scramble(bits);
        bits
    }
}

/// From 0 up to 1.
fn share(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// Below `count`, with a chance that falls as 1 / rank.
fn zipf(bits: u64, count: u32) -> u32 {
    (f64::from(count + 1).powf(share(bits)) as u32).clamp(1, count) - 1
}

impl MadeUp {
    pub fn chains_of(method: u32) -> Range<u32> {
        let start = |place: u32| method / 8 * CHAINS[8] + CHAINS[place as usize];
        start(method % 8)..start(method % 8 + 1)
    }

    pub fn past_faults(method: u32) -> u32 {
        let bits = scramble(!u64::from(method));
        if bits.is_multiple_of(10) { 1 + zipf(bits, 8) } else { 0 }
    }

    pub fn chains(self) -> u32 {
        Self::chains_of(self.methods).start
    }

    pub fn run(self, test: u32) -> Run {
        let mut draw = draws(u64::from(test / CASES) << 32);
        let package = (share(draw()).powi(2) * f64::from((self.methods - LIBRARY) / PACKAGE)) as u32;
        let first = (self.methods / PACKAGE - 1 - package) * PACKAGE;
        // Most tests are short, and a few are 60 times as long.
        let events = FEWEST_EVENTS * 60_f64.powf(share(draw()));
        let entries: Vec<_> =
            (0..8 + draw() % 50).map(|_| first + PACKAGE - 1 - zipf(draw(), LIBRARY)).collect();
        let (mut run, mut calls, mut draw) = (Run::default(), Vec::new(), draws(!u64::from(test)));
        while (run.trace.len() as f64) < events {
            let (start, argument) = (run.trace.len(), draw() % ARGUMENTS);
            for &entry in entries.iter() {
                self.call(entry, argument, &mut run.trace, &mut calls);
            }
            let round = start..run.trace.len();
            for _ in 0..zipf(draw(), 40) {
                if (run.trace.len() as f64) < events {
                    run.trace.extend_from_within(round.clone());
                }
            }
        }
        for (method, argument) in calls {
            let chains = Self::chains_of(method);
            let is_passed = |&chain: &u32| !scramble(u64::from(chain) << 8 | argument).is_multiple_of(3);
            run.covers.extend(chains.clone().take(1).chain(chains.filter(is_passed)));
        }
        run.covers.sort_unstable();
        run.covers.dedup();
        run
    }

    /// A method calls only those before it, so every call ends.
    fn call(self, method: u32, argument: u64, trace: &mut Vec<i32>, calls: &mut Vec<(u32, u64)>) {
        trace.push(method as i32);
        calls.push((method, argument));
        let is_in_library = method < LIBRARY;
        let sites = if method > 0 { CALL_SITES } else { 0 };
        for site in 0..sites {
            let site_bits = scramble(u64::from(method) * CALL_SITES + site);
            let callee = match method % PACKAGE {
                place @ 4.. if site < 2 => method - 1 - (site_bits % u64::from(place)) as u32,
                _ => zipf(site_bits, method.min(LIBRARY)),
            };
            let bits = scramble(site_bits ^ argument);
            let times = if is_in_library { [0, 0, 0, 0, 0, 1, 1, 2] } else { [0, 0, 1, 1, 1, 1, 1, 1] };
            let times = times[bits as usize % 8];
            for _ in 0..times {
                self.call(callee, (bits >> 32) % ARGUMENTS, trace, calls);
            }
        }
        trace.push(RETURN);
    }

    fn file(method: u32) -> String {
        format!("src/package_{}/module_{}.py", method / PACKAGE, method % PACKAGE / METHODS_A_FILE)
    }

    fn method_id(method: u32) -> String {
        format!("{}::Class{}.method_{method}", Self::file(method), method / 10)
    }

    fn test_id(test: u32) -> String {
        format!("tests/test_part_{}.py::test_case_{test}", test / 25)
    }

    /// With one fault for every 100 methods, which a third of the tests that cover its chain detect.
    pub fn write_dataset(self, runs: &[Run], mut out: impl Write) -> io::Result<()> {
        let methods = (0..self.methods).map(|method| {
            let line = method % METHODS_A_FILE * 15 + 1;
            let (id, file, faults) = (Self::method_id(method), Self::file(method), Self::past_faults(method));
            format!(
                r#"{{"id":"{id}","file":"{file}","lines":[{line},{}],"past_faults":{faults}}}"#,
                line + 13
            )
        });
        let chains = (0..self.methods).flat_map(|method| {
            let (id, line) = (Self::method_id(method), method % METHODS_A_FILE * 15 + 1);
            Self::chains_of(method).zip(line + 1..).map(move |(chain, used)| {
                format!(
                    r#"{{"id":"du{}","method":"{id}","var":"value","def":{line},"use":{used}}}"#,
                    chain + 1
                )
            })
        });
        let faults = (0..self.methods).step_by(101).map(|method| {
            let chain = Self::chains_of(method).end - 1;
            let detects = |&test: &u32| {
                scramble(u64::from(test ^ method)).is_multiple_of(3)
                    && runs[test as usize].covers.binary_search(&chain).is_ok()
            };
            let tests: Vec<_> = (0..self.tests).filter(detects).map(Self::test_id).collect();
            format!(r#"{{"id":"f{method}","method":"{}","detected_by":{tests:?}}}"#, Self::method_id(method))
        });
        let tests = (0..).zip(runs).map(|(test, run)| {
            let covers: Vec<_> = run.covers.iter().map(|chain| format!("du{}", chain + 1)).collect();
            let (id, seconds) = (Self::test_id(test), run.trace.len() as f64 / 1e6);
            format!(r#"{{"id":"{id}","seconds":{seconds},"covers":{covers:?},"trace":{:?}}}"#, run.trace)
        });
        write!(out, r#"{{"version":1,"name":"made-up""#)?;
        list(&mut out, "methods", methods)?;
        list(&mut out, "chains", chains)?;
        list(&mut out, "tests", tests)?;
        list(&mut out, "faults", faults)?;
        write!(out, "}}")?;
        out.flush()
    }
}

fn list(out: &mut impl Write, key: &str, entries: impl Iterator<Item = String>) -> io::Result<()> {
    write!(out, r#","{key}":["#)?;
    for (index, entry) in entries.enumerate() {
        write!(out, "{}{entry}", if index == 0 { "" } else { "," })?;
    }
    write!(out, "]")
}
