//! Chrome's Trace Event JSON. Events come in any order, so they are sorted on disk before they are nested.

mod cut;
mod frames;
mod nest;
mod parse;
mod sorter;

use super::{Format, ReadResult, Refusal, count_if_any, json};
use crate::import::input::{Head, Text};
use crate::import::reports::Reports;
use crate::store::Problem;
use crate::util::text::counted;

pub(super) const FORMAT: Format = Format { name: "Chrome trace", recognises, read };

fn recognises(head: &Head) -> bool {
    let first_event = head.text.trim_start().strip_prefix('[').map(str::trim_start);
    first_event.is_some_and(|rest| rest.starts_with('{') && rest.contains("\"ph\""))
        || json::top_keys(head).iter().any(|key| key == "traceEvents")
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut trace = parse::parse(text, reports)?;
    if trace.has_overflowed {
        let remedy = "Trace again with a larger --tracer_entries, or one file for each test.";
        return Err(Refusal::Unusable(Problem::new(
            "viztracer's buffer overflowed, so the first calls are lost",
            remedy,
        )));
    }
    if trace.calls == 0 {
        let (what, remedy) = match trace.left_out {
            0 => (
                "this trace has no calls (no B or X event)",
                "A filter may have left nothing: run viztracer without --include_files, or with absolute paths. For uftrace, compile with -pg.",
            ),
            _ => (
                "this trace has calls of installed libraries only",
                "Install the project with `pip install -e .`, and trace again.",
            ),
        };
        return Err(Refusal::Unusable(Problem::new(what, remedy)));
    }
    let tests = cut::into_tests(&mut trace, reports)?;
    let contents = [counted(tests, "test"), counted(trace.calls, "call"), counted(trace.threads, "thread")];
    Ok(contents.into_iter().chain(count_if_any(trace.left_out, "library calls left out")).collect())
}
