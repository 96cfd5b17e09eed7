//! A suite as a dataset, one entry to a line. Traces are expanded as they are written.

use std::io::{self, Write};

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::recorded;
use crate::grammar::{Event, Grammar};
use crate::model::suite::Suite;
use crate::store::VERSION;
use crate::util::ids::{MethodId, TestId};
use crate::util::json::write_compact;

/// Where a suite's events come from.
pub(crate) trait Traces {
    fn replay(&self, test: TestId, visit: &mut dyn FnMut(Event) -> io::Result<()>) -> io::Result<()>;
}

impl Traces for Grammar {
    fn replay(&self, test: TestId, visit: &mut dyn FnMut(Event) -> io::Result<()>) -> io::Result<()> {
        self.events(test).try_for_each(visit)
    }
}

pub(crate) fn write(suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
    write_traced(suite, &suite.grammar, out)
}

/// Writes a suite with the events of `traces`. The suite's own grammar only says which tests have a trace.
pub(crate) fn write_traced(suite: &Suite, traces: &dyn Traces, out: &mut dyn Write) -> io::Result<()> {
    let owner = |method: Option<MethodId>| method.map(|method| suite.method_id(method));
    write!(out, "{{\n  \"version\": {VERSION},\n  \"name\": ")?;
    write_compact(out, &suite.name)?;
    write!(out, ",\n  \"unit\": \"{}\"", suite.unit.key())?;
    let methods = suite.methods.iter().zip(suite.all_methods()).map(|(method, id)| {
        let past_faults = (method.past_faults > 0 || !method.history.is_empty()).then_some(method.past_faults);
        let history = (!method.history.is_empty()).then_some(&method.history);
        json!({"id": method.id, "file": method.file, "lines": method.lines, "past_faults": past_faults, "history": history, "fan_in": method.fan_in, "test_code": method.is_test_code.then_some(true), "routes": suite.recording.routes.get(&id)})
    });
    list(out, "methods", methods.map(without_nulls))?;
    let chains = suite.chains.iter().map(|chain| ChainEntry {
        id: &chain.id,
        method: owner(chain.method),
        var: chain.var.as_deref(),
        def: chain.def_line,
        r#use: chain.use_line,
    });
    list(out, "chains", chains)?;
    let tests = suite.all_tests().map(|test| TestEntry {
        id: suite.test_id(test),
        seconds: suite.tests[test].time.map(recorded::seconds),
        recorded: without_nulls(recorded::test_entry(suite, &suite.tests[test])),
        covers: suite.covers[test].iter().map(|&chain| suite.chain_id(chain)).collect(),
        trace: (!suite.grammar.span(test).is_empty()).then_some(Trace(traces, test)),
    });
    list(out, "tests", tests)?;
    let faults = suite.faults.iter().map(|fault| {
        let detected_by: Vec<_> = fault.detected_by.iter().map(|&test| suite.test_id(test)).collect();
        let (hangs, is_stale) = ((fault.hangs > 0).then_some(fault.hangs), fault.is_stale.then_some(true));
        json!({"id": fault.id, "method": owner(fault.method), "mutation": fault.mutation, "hangs": hangs, "dated": is_stale, "detected_by": detected_by})
    });
    list(out, "faults", faults.map(without_nulls))?;
    let recording = &suite.recording;
    if let Some(provenance) = &recording.provenance {
        write!(out, ",\n  \"recording\": ")?;
        write_compact(out, provenance)?;
    }
    if !recording.shared_work.is_empty() {
        list(
            out,
            "setups",
            recording.shared_work.iter().map(|work| without_nulls(recorded::work_entry(suite, work))),
        )?;
    }
    if !recording.files.is_empty() {
        list(out, "files", recording.files.iter().map(recorded::file_entry).map(without_nulls))?;
    }
    writeln!(out, "\n}}")
}

fn list(out: &mut dyn Write, key: &str, entries: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    write!(out, ",\n  \"{key}\": [")?;
    for (index, entry) in entries.enumerate() {
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        write_compact(out, &entry)?;
    }
    write!(out, "\n  ]")
}

fn without_nulls(mut entry: Value) -> Value {
    if let Value::Object(fields) = &mut entry {
        fields.retain(|_, value| !value.is_null());
    }
    entry
}

#[derive(Serialize)]
struct ChainEntry<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    var: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    def: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#use: Option<u32>,
}

#[derive(Serialize)]
struct TestEntry<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(flatten)]
    recorded: Value,
    covers: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Trace<'a>>,
}

struct Trace<'a>(&'a dyn Traces, TestId);

impl Serialize for Trace<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut failure) = (serializer.serialize_seq(None)?, None);
        let mut put = |event| {
            let number = match event {
                Event::Call(method) => i64::from(method.0),
                Event::Return => -1,
                Event::Exit => -2,
            };
            list.serialize_element(&number).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Other.into()
            })
        };
        // Writing lags one event behind, so that the final exit is left out. The reader adds it again.
        let mut latest = [None; 2];
        let replayed = self.0.replay(self.1, &mut |event| {
            latest = [latest[1], Some(event)];
            latest[0].map_or(Ok(()), &mut put)
        });
        // The reader adds no exit after an exit, so a trace that ends in two must have both written.
        let written =
            replayed.and_then(|()| if latest[0] == Some(Event::Exit) { put(Event::Exit) } else { Ok(()) });
        written.map_err(|error| failure.unwrap_or_else(|| S::Error::custom(error)))?;
        list.end()
    }
}
