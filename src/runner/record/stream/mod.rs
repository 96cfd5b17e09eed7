//! Reads the messages that one recorded process sends. This is the protocol of all recorders.
//!
//! Each process connects to the Unix socket in `WHYTEST_SOCKET`. A message is a little-endian `u32` length, a
//! one-byte tag, and that many bytes: `u32`s for `E` and `T`, and otherwise text fields with NUL between
//! them.
//!
//! - `H` opens each connection, with the protocol's version; the role, which is `runner`, `child` or
//!   `question`; and the process id.
//! - `F`: a module; whether it is `loaded`, `opaque` (loaded without probes) or only `listed`; and JSON with
//!   its source, methods, imports, flow graph and fills. The graph's nodes take the next probe numbers. A
//!   Java class has no source, as whytest reads that before the build.
//! - `E`: a thread's number, then the probes that it passed. From 2^31 up, a number is a coroutine id: it
//!   names the generator or coroutine that is running.
//! - `T`: the probes that were passed in lambdas and comprehensions, in no order.
//! - `B`: a test or some shared work begins.
//! - `D`: the one that began last is done: its outcome and seconds.
//! - `W`: which worker the next `B`, `D` and `N` are from, where tests run in parallel.
//! - `N`: a note on the current test or shared work: a key and a value.
//! - `K`: a file or class, how its collection ended, and its children or its error.
//! - `C`, `L`, `P`: the tests that the command wants; those that it leaves out; how many will run.
//! - `A`: a question for the plan's settings.
//! - `Q`: a question for the tests to run, with the number of workers, then the collected ids.
//! - `Z`: JSON on how the run ended, and its environment.
//!
//! A question has a connection of its own, and gets JSON for an answer. Only Python asks. The answer to `Q`
//! is a list of places among the ids, counted from 0: the tests to run, in order. If `e` is new and `c` is
//! ranked before `a`, the fields `1 a b c d e` get `[4,2,0]`.
//!
//! In a path, a byte that is not UTF-8 is written as `\udce9`. If a test closes the socket, Python writes the
//! rest of its messages to `rest-PID` beside it. The socket lies under `TMPDIR`, or under `/tmp` if that path
//! is too long or has one of `:,="`.

mod notes;

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Note, Owner};
use super::caches::CachedWork;
use super::catalogue::{Catalogue, Probe};
use super::process::{Collector, Process, RunnerReport, TestRun};
use super::replay::ProbeReplay;
use crate::model::names::in_environment;
use crate::model::suite::{Outcome, WorkKey, WorkKind};
use crate::runner::event::{Listener, RunEvent};
use crate::runner::plan::Plan;
use crate::util::choice::Choice;
use crate::util::ids::MethodId;
use crate::util::limits::MAX_SECONDS;

/// Each recorder starts with this number. It changes whenever a message does.
const PROTOCOL_VERSION: &str = "2";

/// What the readers of all processes share.
#[derive(Clone, Copy)]
pub(super) struct StreamContext<'a> {
    pub catalogue: &'a Mutex<Catalogue>,
    pub plan: Option<&'a Plan>,
    pub listener: &'a dyn Listener,
    /// Named environments run one after another, and are announced as one run.
    pub first_environment: &'a Once,
}

struct StreamReader<'a> {
    session: StreamContext<'a>,
    /// Where the answer to a question goes.
    reply: &'a mut dyn Write,
    process: Process,
    probes: Vec<Arc<Probe>>,
    replay: ProbeReplay,
    /// The output of the current test's failure.
    output: String,
}

/// Reads a process's stream to its end. If a test closes the socket, the runner writes the rest to a file,
/// which `find_rest` opens by process id.
pub(super) fn read(
    input: impl Read,
    reply: &mut dyn Write,
    find_rest: impl FnOnce(u32) -> Option<File>,
    session: StreamContext<'_>,
) -> Result<Process> {
    let mut reader = StreamReader {
        session,
        reply,
        process: Process::default(),
        probes: Vec::new(),
        replay: ProbeReplay::new(),
        output: String::new(),
    };
    reader.messages(input)?;
    if !reader.process.is_child
        && reader.process.id != 0
        && reader.process.report.is_none()
        && let Some(rest) = find_rest(reader.process.id)
    {
        reader.messages(rest)?;
    }
    while !reader.process.is_child && reader.replay.switch_to_open_activity() {
        reader.replay.current().incomplete = Some("its process died".into());
        reader.output = "Its process died.".into();
        reader.end(Some(Outcome::Failed), Duration::ZERO)?;
    }
    let StreamReader { mut process, mut replay, .. } = reader;
    let mut methods_by_mention: FxHashMap<String, FxHashSet<MethodId>> = FxHashMap::default();
    for CachedWork { method: memoized, runs, mut notes, users } in std::mem::take(&mut replay.caches).finish()
    {
        process.cache_users.extend(users.into_iter().map(|users| (memoized, users)));
        // A hit is noted late, for every cache that was filled lately. Keep it only where the code names the
        // function that was hit.
        notes.retain(|note| {
            let Note::Hit(_, Some(name)) = note else { return true };
            let methods = methods_by_mention.entry(name.clone()).or_insert_with(|| {
                process.files.iter().flat_map(|(_, file)| file.methods_naming(name)).collect()
            });
            runs.iter().map(|run| &run.0).chain([&memoized]).any(|method| methods.contains(method))
        });
        let name = WorkKey::new(
            WorkKind::Cache,
            &session.catalogue.lock().expect("a reader does not panic").methods[memoized].id,
        );
        let index = replay.activities.work(&name);
        replay.activities.copy_runs(index, runs);
        for note in notes {
            replay.activities.all[index].note(note);
        }
    }
    let grammar = if process.tests.is_empty() { None } else { Some(replay.grammar()?) };
    Ok(Process { activities: replay.activities, imported: replay.imported, grammar, ..process })
}

impl StreamReader<'_> {
    /// A message that is cut short was the last of a process that died.
    fn messages(&mut self, input: impl Read) -> Result<()> {
        let mut input = BufReader::with_capacity(1 << 18, input);
        let (mut header, mut payload) = ([0; 5], Vec::new());
        while input.read_exact(&mut header).is_ok() {
            let [length @ .., tag] = header;
            let length = u32::from_le_bytes(length).into();
            payload.clear();
            if !input.by_ref().take(length).read_to_end(&mut payload).is_ok_and(|read| read as u64 == length)
            {
                break;
            }
            self.message(tag, &payload).context("the recorder sent something that whytest cannot follow")?;
        }
        Ok(())
    }

    fn message(&mut self, tag: u8, payload: &[u8]) -> Result<()> {
        let mut numbers = payload.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        match tag {
            b'E' => self.replay.events(&self.probes, numbers.next().unwrap_or(0), numbers),
            b'T' => {
                for number in numbers {
                    self.replay
                        .touch(self.probes.get(number as usize).context("a probe is out of range")?)?;
                }
                Ok(())
            }
            _ => self.text_message(tag, &String::from_utf8_lossy(payload)),
        }
    }

    fn text_message(&mut self, tag: u8, text: &str) -> Result<()> {
        let (first, rest) = text.split_once('\0').unwrap_or((text, ""));
        match tag {
            b'H' => self.hello(first, rest)?,
            b'A' => self.send_plan()?,
            b'Q' => self.answer(first.parse()?, rest)?,
            b'F' => self.file(first, rest)?,
            // A child that a test forked goes on to run the runner's hooks, so its messages about tests are
            // ignored.
            b'B' | b'D' | b'C' | b'L' | b'K' | b'P' | b'Z' if self.process.is_child => {}
            b'B' if text.starts_with("test ") => self.replay.begin(&Owner::parse(&self.own_id(text))),
            b'B' => self.replay.begin(&Owner::parse(text)),
            b'D' => {
                let time = Duration::try_from_secs_f64(rest.parse::<f64>()?.min(MAX_SECONDS))?;
                self.end(Outcome::from_key(first), time)?;
            }
            b'W' => self.replay.switch_worker(first.parse()?),
            b'N' => self.note(first, rest.to_owned())?,
            b'C' | b'L' => {
                let ids = self.own_ids(text);
                self.process.collected.extend(ids.into_iter().map(|id| (id, tag == b'L')));
            }
            b'K' => self.collector(&self.own_id(first), rest),
            b'P' => self.announce(first.parse()?),
            b'Z' => {
                let environment = self.process.environment.clone();
                self.process.report = Some(RunnerReport { environment, ..serde_json::from_str(text)? });
            }
            _ => bail!("there is no message {tag}"),
        }
        Ok(())
    }

    fn own_id(&self, id: &str) -> String {
        in_environment(id, &self.process.environment)
    }

    fn own_ids(&self, list: &str) -> Vec<String> {
        list.split_terminator('\0').map(|id| self.own_id(id)).collect()
    }

    fn announce(&self, tests: usize) {
        let StreamContext { plan, listener, first_environment, .. } = self.session;
        if self.process.environment.is_empty() {
            listener.event(RunEvent::Start { tests });
        } else {
            let tests = tests.max(plan.map_or(0, |plan| plan.order.len()));
            first_environment.call_once(|| listener.event(RunEvent::Start { tests }));
        }
    }

    fn hello(&mut self, version: &str, rest: &str) -> Result<()> {
        ensure!(
            version == PROTOCOL_VERSION,
            "it speaks version {version} of the protocol, and not {PROTOCOL_VERSION}"
        );
        let (role, id) = rest.split_once('\0').context("a process has no id")?;
        // A question comes on a connection of its own, and is no part of the process's stream.
        if role != "question" {
            (self.process.is_child, self.process.id) = (role == "child", id.parse()?);
        }
        Ok(())
    }

    fn send_plan(&mut self) -> Result<()> {
        let plan = self.session.plan.context("there is no plan to ask for")?;
        let answer = if plan.environments.contains(&self.process.environment) {
            serde_json::to_vec(plan)
        } else {
            serde_json::to_vec(&plan.with_all_files())
        };
        _ = self.reply.write_all(&answer?);
        Ok(())
    }

    /// Tells a runner which of the tests that it has collected to run.
    fn answer(&mut self, workers: usize, collected: &str) -> Result<()> {
        let plan = self.session.plan.context("there is no plan to ask about")?;
        let ids = self.own_ids(collected);
        let chosen = plan.choose(&Vec::from_iter(ids.iter().map(String::as_str)), workers);
        // If the runner has gone meanwhile, its own stream says so.
        _ = self.reply.write_all(&serde_json::to_vec(&chosen)?);
        Ok(())
    }

    fn file(&mut self, module: &str, rest: &str) -> Result<()> {
        let (state, description) = rest.split_once('\0').context("a file has no description")?;
        let file = self.session.catalogue.lock().expect("a reader does not panic").add(description)?;
        let first_probe = self.probes.len() as u32;
        self.probes.extend(file.probes.iter().cloned());
        if !self.process.is_child {
            for fill in &file.fills {
                self.replay.caches.declare_fill(fill, first_probe);
            }
            for &method in &file.tests {
                self.replay.caches.exempt(method);
            }
        }
        // An opaque file has no probes that report, so its import counts as running all its methods.
        if state == "opaque" {
            let import = self.replay.activities.work(&WorkKey::import(&file.path));
            self.replay.activities.all[import].runs.extend(&file.described);
        }
        self.process.files.push(((state != "listed").then(|| module.to_owned()), file));
        Ok(())
    }

    fn collector(&mut self, id: &str, rest: &str) {
        let (outcome, rest) = rest.split_once('\0').unwrap_or((rest, ""));
        let outcome = Outcome::from_key(outcome).unwrap_or(Outcome::Error);
        let mut children = FxHashSet::default();
        if outcome == Outcome::Passed {
            children.extend(self.own_ids(rest));
        }
        self.process.collectors.push((id.to_owned(), Collector { outcome, children }));
        if outcome.is_failure() {
            self.session.listener.event(RunEvent::Result {
                test: id.into(),
                outcome,
                seconds: 0.0,
                output: rest.into(),
            });
        }
    }

    /// Ends the current activity. `outcome` is `None` for a test that was interrupted.
    fn end(&mut self, outcome: Option<Outcome>, time: Duration) -> Result<()> {
        let Some((activity, covers)) = self.replay.end()? else { return Ok(()) };
        self.replay.activities.all[activity].time += time;
        if let Some(covers) = covers {
            let (name, output) =
                (&self.replay.activities.all[activity].name, std::mem::take(&mut self.output));
            if let Some(outcome) = outcome {
                self.session.listener.event(RunEvent::Result {
                    test: name.clone(),
                    outcome,
                    seconds: time.as_secs_f64(),
                    output,
                });
            }
            self.process.tests.push(TestRun { activity, outcome, covers });
        }
        Ok(())
    }
}
