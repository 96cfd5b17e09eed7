//! Turns sorted trace events into nested calls and returns, one thread after another.
//!
//! A *frame* is a function as the trace names it. A `B` event begins a call of one, and an `E` event ends it.

use super::frames::{Frame, UNNAMED_FRAME};
use super::parse::Trace;
use super::sorter::{Phase, Record};
use crate::grammar::GrammarError;
use crate::store::Problem;
use crate::util::limits::MAX_CALL_DEPTH;

pub(super) enum Step {
    Call {
        thread: u32,
        frame: u32,
        time: f64,
    },
    /// Its time is infinite if the trace ends before the call does.
    Return {
        time: f64,
    },
}

struct Nester<'a, F> {
    frames: &'a [Frame],
    visit: F,
    /// Each open frame, and its end if that is known.
    open: Vec<(u32, Option<f64>)>,
    /// How many `B` events of each frame await their `E`.
    begun: Vec<u32>,
    unended: usize,
}

/// Only the project's own calls are visited. Every call has its return.
pub(super) fn nest(
    trace: &mut Trace,
    visit: impl FnMut(Step, &[Frame]) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let frames = &trace.frames;
    let mut nester = Nester { frames, visit, open: Vec::new(), begun: vec![0; frames.len()], unended: 0 };
    let mut thread = 0;
    trace.records.for_each(|mut record| {
        if std::mem::replace(&mut thread, record.thread) != record.thread {
            nester.close_all()?;
        }
        // viztracer writes a `B` for each frame that is open when it pauses, which would hold every later test.
        if trace.is_viztracer && !trace.has_ends && record.phase == Phase::Begin {
            record.phase = Phase::Complete;
        }
        if record.phase == Phase::End { nester.end(record) } else { nester.begin(record) }
    })?;
    nester.close_all()
}

impl<F: FnMut(Step, &[Frame]) -> Result<(), Problem>> Nester<'_, F> {
    fn begin(&mut self, record: Record) -> Result<(), Problem> {
        // Tools round times, so neighbours may overlap a little. A call belongs where its middle lies.
        let middle = record.time + record.length / 2.0;
        while self.open.last().is_some_and(|open| open.1.is_some_and(|end| end <= middle)) {
            self.close(record.time)?;
        }
        if self.open.len() == MAX_CALL_DEPTH as usize {
            return Err(Problem::new(
                GrammarError::TooDeep.to_string(),
                "Check that each B event has its E.",
            ));
        }
        let end = (record.phase == Phase::Complete).then_some(record.time + record.length);
        self.open.push((record.frame, end));
        self.begun[record.frame as usize] += u32::from(end.is_none());
        self.unended += usize::from(end.is_none());
        let call = Step::Call { thread: record.thread, frame: record.frame, time: record.time };
        self.report(record.frame, call)
    }

    /// An `E` ends the latest `B` of its name, or else the latest of all. One that began before the trace ends nothing.
    fn end(&mut self, record: Record) -> Result<(), Problem> {
        let is_named = record.frame != UNNAMED_FRAME && self.frames[record.frame as usize].has_begin_event;
        if self.unended == 0 || (is_named && self.begun[record.frame as usize] == 0) {
            return Ok(());
        }
        while let Some(&(frame, end)) = self.open.last() {
            self.close(record.time)?;
            if end.is_none() && (!is_named || frame == record.frame) {
                break;
            }
        }
        Ok(())
    }

    fn close(&mut self, now: f64) -> Result<(), Problem> {
        let Some((frame, end)) = self.open.pop() else { return Ok(()) };
        self.begun[frame as usize] -= u32::from(end.is_none());
        self.unended -= usize::from(end.is_none());
        self.report(frame, Step::Return { time: end.unwrap_or(now) })
    }

    fn close_all(&mut self) -> Result<(), Problem> {
        while !self.open.is_empty() {
            self.close(f64::INFINITY)?;
        }
        Ok(())
    }

    fn report(&mut self, frame: u32, step: Step) -> Result<(), Problem> {
        if self.frames[frame as usize].method.is_some() { (self.visit)(step, self.frames) } else { Ok(()) }
    }
}
