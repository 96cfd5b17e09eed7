//! Pushes, pops, suspends and resumes calls, and keeps the running test's trace in step with them.

use anyhow::Result;

use super::ProbeReplay;
use super::threads::{CallFrame, GeneratedCall};
use crate::grammar::Event;
use crate::model::suite::WorkKey;
use crate::runner::record::activity::Note;
use crate::runner::record::caches::{CacheTracker, CallState};
use crate::runner::record::catalogue::{Probe, ProbeKind};
use crate::util::ids::{Id, MethodId};

impl ProbeReplay {
    pub(super) fn enter(&mut self, probe: &Probe, parent: Option<u32>) -> Result<()> {
        let mut definitions = self.spare_buffers.pop().unwrap_or_default();
        definitions.clear();
        definitions.resize(probe.variables as usize, 0);
        self.push(CallFrame {
            method: probe.method,
            definitions,
            statement: None,
            awaiting: None,
            coroutine: None,
            parent,
            activity: matches!(probe.kind, ProbeKind::Enter | ProbeKind::Lambda)
                .then(|| self.current_index()),
            call: CallState::default(),
            is_inline: probe.kind == ProbeKind::Lambda
                && self.thread.stack.last().is_some_and(|top| top.method == probe.method),
        })
    }

    pub(super) fn enter_generated(&mut self, probe: &Probe) {
        let note = Note::RelyOn(WorkKey::import(&probe.name));
        let callback = self.thread.next_callback.take();
        if let Some(number) = callback {
            self.caches.note_for_callback(number, note.clone());
        }
        self.current().note(note);
        self.thread.generated.push(GeneratedCall { depth: self.thread.stack.len(), callback });
    }

    /// Puts a coroutine on top of the stack, above the suspended frames that await it.
    pub(super) fn resume(&mut self, coroutine: u32, has_just_entered: bool) -> Result<()> {
        if let Some(frame) = self.suspended.remove(&coroutine) {
            let mut frames = vec![frame];
            while let Some(parent) = frames[frames.len() - 1].parent
                && self.suspended.get(&parent).is_some_and(|frame| frame.awaiting.is_some())
            {
                frames.extend(self.suspended.remove(&parent));
            }
            for frame in frames.into_iter().rev() {
                self.push(frame)?;
            }
        } else if let Some(place) =
            self.thread.stack.iter().rposition(|frame| frame.coroutine == Some(coroutine))
        {
            self.unwind_to(place + 1)?;
        } else if has_just_entered && let Some(top) = self.thread.stack.last_mut() {
            top.coroutine = Some(coroutine);
        }
        if let Some(top) = self.thread.stack.last_mut()
            && top.coroutine == Some(coroutine)
        {
            top.awaiting = None;
        }
        Ok(())
    }

    fn push(&mut self, mut frame: CallFrame) -> Result<()> {
        while self
            .thread
            .stack
            .last()
            .is_some_and(|top| top.awaiting.is_some() && top.coroutine != frame.parent)
        {
            self.suspend()?;
        }
        if !self.is_tracing {
            self.current().runs.insert(frame.method);
        }
        let activity = self.current_index();
        frame.call = match self.thread.caller() {
            Some((_, outer)) if frame.is_inline => outer.continued(&self.thread.open_sets),
            caller => self.caches.enter(
                frame.method,
                frame.coroutine.is_some(),
                caller,
                activity,
                &mut self.thread.open_sets,
            ),
        };
        // What a generated method calls is a part of its callback.
        let depth = self.thread.stack.len();
        let generated = self.thread.generated.iter().rev().take_while(|call| call.depth == depth);
        for number in generated.filter_map(|call| call.callback).chain(self.thread.next_callback.take()) {
            self.caches.begin_callback(number, frame.method, activity, &mut self.thread.open_sets);
        }
        self.thread.stack.push(frame);
        self.trace_open_frames()
    }

    /// Adds a call to the trace for each frame on the stack that has none there yet.
    pub(super) fn trace_open_frames(&mut self) -> Result<()> {
        while self.is_tracing
            && let Some(frame) = self.thread.stack.get(self.thread.traced_frames)
        {
            if !frame.is_inline {
                self.worker.traces.push(Event::Call(frame.method))?;
            }
            self.worker.called.grow_and_insert(frame.method.index());
            self.thread.traced_frames += 1;
        }
        Ok(())
    }

    pub(super) fn pop(&mut self) -> Result<Option<CallFrame>> {
        let frame = self.thread.stack.pop();
        // A constructor that throws before it has called its superclass's reports no exit.
        let depth = self.thread.stack.len();
        while self.thread.generated.pop_if(|call| call.depth > depth).is_some() {}
        if let Some(frame) = &frame {
            CacheTracker::leave(frame.call, &mut self.thread.open_sets);
        }
        if self.thread.traced_frames > self.thread.stack.len() {
            self.thread.traced_frames -= 1;
            if frame.as_ref().is_some_and(|frame| !frame.is_inline) {
                self.worker.traces.push(Event::Return)?;
            }
        }
        Ok(frame)
    }

    /// Takes the top frame off the stack, and keeps it if it can be resumed. Returns the coroutine id of the
    /// frame that awaits it.
    pub(super) fn suspend(&mut self) -> Result<Option<u32>> {
        let Some(frame) = self.pop()? else { return Ok(None) };
        let parent = frame.parent;
        if let Some(coroutine) = frame.coroutine {
            self.suspended.insert(coroutine, frame);
        }
        Ok(parent)
    }

    pub(super) fn unwind_to(&mut self, depth: usize) -> Result<()> {
        for _ in depth..self.thread.stack.len() {
            self.suspend()?;
        }
        Ok(())
    }

    /// Unwinds the stack to the method's latest frame. Returns `false` if it has none.
    pub(super) fn unwind_to_method(&mut self, method: MethodId) -> Result<bool> {
        let Some(place) = self.thread.stack.iter().rposition(|frame| frame.method == method) else {
            return Ok(false);
        };
        self.unwind_to(place + 1)?;
        Ok(true)
    }
}
