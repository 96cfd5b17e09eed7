//! Parses the JSON of a Chrome trace, and hands its events to the sorter.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::frames::{Frame, UNNAMED_FRAME};
use super::sorter::{Phase, Record, Sorter};
use crate::import::formats::json::{self, ParseState};
use crate::import::formats::malformed;
use crate::import::input::Text;
use crate::import::reports::{IndexedList, Reports};
use crate::store::Problem;
use crate::util::limits::MAX_ENTRY_VALUES;

#[derive(Default)]
pub(super) struct Trace {
    pub records: Sorter,
    /// Frame 0 is for events with no name.
    pub frames: Vec<Frame>,
    /// The thread, start and end of each runner's frame around a test.
    pub test_wrappers: Vec<(u32, f64, f64)>,
    /// Each thread's process.
    pub processes: Vec<u32>,
    /// How many threads call the project's code.
    pub threads: usize,
    pub calls: usize,
    pub left_out: usize,
    pub is_viztracer: bool,
    pub has_ends: bool,
    pub has_overflowed: bool,
}

#[derive(Deserialize)]
struct Event {
    ph: Option<String>,
    name: Option<String>,
    cat: Option<String>,
    ts: Option<Value>,
    dur: Option<Value>,
    #[serde(default)]
    pid: Value,
    #[serde(default)]
    tid: Value,
    #[serde(rename = ".file")]
    file: Option<String>,
    #[serde(rename = ".line")]
    line: Option<u32>,
}

struct Parser<'a> {
    trace: Trace,
    reports: &'a mut Reports,
    state: &'a ParseState,
    frames: FxHashMap<(String, Option<String>), u32>,
    /// Whether each thread calls the project's code.
    threads: IndexedList<(Value, Value), bool>,
    processes: IndexedList<Value, ()>,
    /// The format lets a bare list end without its bracket, but only between events.
    may_end: bool,
}

pub(super) fn parse(text: Text, reports: &mut Reports) -> Result<Trace, Problem> {
    let state = ParseState::new(MAX_ENTRY_VALUES);
    let (frames, threads, processes) = Default::default();
    let trace = Trace { frames: vec![Frame::default()], ..Trace::default() };
    let mut parser = Parser { trace, reports, state: &state, frames, threads, processes, may_end: false };
    match json::parse(text, &state, Document(&mut parser)) {
        Err(error) if !(error.is_eof() && parser.may_end) => Err(state.problem(error)),
        _ => Ok(Trace {
            threads: parser.threads.iter().filter(|&&has_calls| has_calls).count(),
            ..parser.trace
        }),
    }
}

impl Parser<'_> {
    fn take(&mut self, event: Event) -> Result<(), Problem> {
        let phase = match event.ph.as_deref() {
            Some("B") => Phase::Begin,
            Some("E") => Phase::End,
            Some("X") => Phase::Complete,
            _ => return Ok(()),
        };
        let time = microseconds(event.ts, "ts")?.ok_or_else(|| malformed("an event has no \"ts\""))?;
        let length = match microseconds(event.dur, "dur")? {
            Some(length) if phase == Phase::Complete => length.max(0.0),
            _ => 0.0,
        };
        let is_python = event.cat.is_some_and(|category| category.eq_ignore_ascii_case("FEE"));
        self.trace.is_viztracer |= is_python;
        let frame = match event.name {
            Some(name) => self.frame((name, event.file), event.line, is_python)?,
            None => UNNAMED_FRAME,
        };
        if [&event.pid, &event.tid].iter().any(|id| id.is_array() || id.is_object()) {
            return Err(malformed("\"pid\" or \"tid\" is no number or text"));
        }
        let thread = self.threads.place((event.pid.clone(), event.tid), || false)?;
        if thread == self.trace.processes.len() {
            self.reports.memory_budget.spend_on_entries(2, 0)?;
            self.trace.processes.push(self.processes.place(event.pid, || ())? as u32);
        }
        let entry = &mut self.trace.frames[frame as usize];
        entry.has_begin_event |= phase == Phase::Begin;
        match (phase, entry.method) {
            (Phase::End, _) => self.trace.has_ends = true,
            (_, Some(_)) => (self.trace.calls, self.threads[thread]) = (self.trace.calls + 1, true),
            (Phase::Begin, None) => self.trace.left_out += 1,
            (Phase::Complete, None) => {
                if entry.is_test_wrapper {
                    self.trace.test_wrappers.push((thread as u32, time, time + length));
                }
                self.trace.left_out += 1;
                return Ok(());
            }
        }
        let record = Record { thread: thread as u32, frame, time, length, phase, tie_break: 0 };
        // viztracer writes a callee before its caller.
        self.trace.records.push(record, is_python && length > 0.0)
    }

    fn frame(
        &mut self,
        key: (String, Option<String>),
        line: Option<u32>,
        is_python: bool,
    ) -> Result<u32, Problem> {
        if let Some(&frame) = self.frames.get(&key) {
            return Ok(frame);
        }
        self.reports.memory_budget.spend_on_entries(1, key.0.len())?;
        let place = key.1.as_deref().filter(|file| !file.is_empty()).map(|file| (file, line));
        self.trace.frames.push(Frame::new(&key.0, place, is_python, self.reports)?);
        Ok(*self.frames.entry(key).or_insert(self.trace.frames.len() as u32 - 1))
    }
}

fn microseconds(value: Option<Value>, key: &str) -> Result<Option<f64>, Problem> {
    let number = |value: Value| {
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|time| time.abs() < 1e300)
    };
    value.map(|value| number(value).ok_or_else(|| malformed(format!("\"{key}\" is no number")))).transpose()
}

struct Document<'a, 'b>(&'a mut Parser<'b>);

impl<'de> Visitor<'de> for Document<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a trace")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, events: A) -> Result<(), A::Error> {
        Events { parser: self.0, is_bare: true }.visit_seq(events)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.0.state.allowance.renew();
            match &*key {
                "traceEvents" => map.next_value_seed(Events { parser: self.0, is_bare: false })?,
                "viztracer_metadata" => {
                    self.0.trace.has_overflowed = map.next_value::<Value>()?["overflow"] == true
                }
                _ => self.0.state.skip(&mut map)?,
            }
        }
        Ok(())
    }
}

struct Events<'a, 'b> {
    parser: &'a mut Parser<'b>,
    is_bare: bool,
}

impl<'de> DeserializeSeed<'de> for Events<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Events<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<(), A::Error> {
        while let Some(event) = events.next_element_seed(OneEvent(&mut self.parser.may_end))? {
            self.parser.state.pass(self.parser.take(event))?;
            self.parser.state.allowance.renew();
            self.parser.may_end = self.is_bare;
        }
        Ok(())
    }
}

/// Clears its flag as soon as an event starts.
struct OneEvent<'a>(&'a mut bool);

impl<'de> DeserializeSeed<'de> for OneEvent<'_> {
    type Value = Event;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Event, D::Error> {
        *self.0 = false;
        Event::deserialize(deserializer)
    }
}
