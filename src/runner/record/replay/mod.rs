//! Replays one process's probe events on a stack of its own, to get each test's trace and def-use chains.
//!
//! A probe is a point in the instrumented code that reports its number when it is reached. Each probe names
//! its method, so the stack can be corrected when it has gone wrong, as it does under greenlets.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::activity::{Activities, Activity, Note, Owner};
use super::caches::{CacheTracker, CallState};
use super::catalogue::{Probe, ProbeKind};
use super::reached::ANYWHERE;
use super::reaching_definitions::Access;
use super::threads::{CallFrame, OpenActivity, TestWorker, Thread};
use crate::grammar::{Event, Grammar, GrammarBuilder, Source};
use crate::model::suite::{WorkKey, WorkKind};
use crate::util::ids::{ChainId, Id, MethodId, TestId};

/// An event from this number up is a coroutine id, which names one generator or coroutine. A lower one names
/// a probe.
const FIRST_COROUTINE: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct ProbeReplay {
    pub activities: Activities,
    pub caches: CacheTracker,
    /// The files whose import ran to its end.
    pub imported: BTreeSet<String>,
    worker: TestWorker,
    other_workers: FxHashMap<u32, TestWorker>,
    /// For each test that has ended, the number of its worker.
    ended_tests: Vec<u32>,
    /// Whether events now go into a test's trace. They do not during shared work, such as an import.
    is_tracing: bool,
    thread: Thread,
    thread_number: u32,
    other_threads: FxHashMap<u32, Thread>,
    /// The suspended frames, by coroutine id.
    suspended: FxHashMap<u32, CallFrame>,
    /// Buffers for `Frame::definitions`, kept so that a call need not allocate.
    spare_buffers: Vec<Vec<u32>>,
}

impl ProbeReplay {
    pub fn new() -> Self {
        let mut replay = Self::default();
        replay.activities.work(&WorkKey::SESSION);
        replay
    }

    /// Switches to the worker whose own thread has this number.
    pub fn switch_worker(&mut self, number: u32) {
        if number != self.worker.number {
            let next = self
                .other_workers
                .remove(&number)
                .unwrap_or_else(|| TestWorker { number, ..TestWorker::default() });
            let left = std::mem::replace(&mut self.worker, next);
            self.other_workers.insert(left.number, left);
        }
        self.change_thread(number);
    }

    /// Switches to a worker that has an open activity. Returns `false` if none has.
    pub fn switch_to_open_activity(&mut self) -> bool {
        let workers = self.other_workers.values().chain([&self.worker]);
        let active = workers.filter(|worker| !worker.open.is_empty()).map(|worker| worker.number).min();
        let Some(number) = active else { return false };
        self.switch_worker(number);
        true
    }

    fn change_thread(&mut self, thread: u32) {
        if thread != self.thread_number {
            let left =
                std::mem::replace(&mut self.thread, self.other_threads.remove(&thread).unwrap_or_default());
            if !left.stack.is_empty() || !left.imports.is_empty() || left.next_callback.is_some() {
                self.other_threads.insert(self.thread_number, left);
            }
            self.thread_number = thread;
        }
        self.update_tracing();
    }

    /// The traces of the tests, in the order in which those ended.
    pub fn grammar(&mut self) -> Result<Grammar> {
        let workers =
            self.other_workers.drain().map(|(_, worker)| worker).chain([std::mem::take(&mut self.worker)]);
        let workers = workers.filter(|worker| self.ended_tests.contains(&worker.number));
        let (numbers, traces): (Vec<_>, Vec<_>) =
            workers.map(|worker| (worker.number, worker.traces)).unzip();
        let mut grammars = traces.into_iter().map(GrammarBuilder::finish).collect::<Result<Vec<_>, _>>()?;
        if grammars.len() == 1 {
            return Ok(grammars.remove(0));
        }
        let mut counts = vec![0; grammars.len()];
        let picks = self.ended_tests.iter().filter_map(|ended_on| {
            let worker = numbers.iter().position(|number| number == ended_on)?;
            counts[worker] += 1;
            Some((worker, TestId::new(counts[worker] - 1)))
        });
        Ok(Grammar::splice(&Vec::from_iter(grammars.iter().map(Source::new)), &Vec::from_iter(picks))?)
    }

    pub fn current(&mut self) -> &mut Activity {
        let index = self.current_index();
        &mut self.activities.all[index]
    }

    pub fn current_index(&self) -> usize {
        // With nothing open, the activity is the session, whose index is 0.
        self.thread
            .imports
            .last()
            .map(|import| import.index)
            .or(self.worker.open.last().copied())
            .unwrap_or(0)
    }

    fn update_tracing(&mut self) {
        self.is_tracing = self.worker.test.is_some_and(|test| test.index == self.current_index());
    }

    pub fn note(&mut self, note: Note) {
        self.caches.note(note.clone(), self.thread.caller(), &self.thread.open_sets);
        self.current().note(note);
    }

    pub fn expect_callback(&mut self, number: u32) {
        self.thread.next_callback = Some(number);
    }

    fn drop_pending_fills(&mut self) {
        if self.other_workers.values().chain([&self.worker]).all(|worker| worker.open.is_empty()) {
            self.caches.drop_pending();
        }
    }

    pub fn begin(&mut self, owner: &Owner) {
        self.caches.next_activity();
        self.drop_pending_fills();
        let index = match owner {
            Owner::Test(id) if self.worker.test.is_none() => {
                let index = self.activities.add(id);
                self.worker.test = Some(OpenActivity { index, depth: self.thread.stack.len(), step: 0 });
                index
            }
            // A test that runs inside another test counts as shared work, and gets no trace.
            Owner::Test(id) => self.activities.work(&WorkKey::new(WorkKind::Other, format!("test {id}"))),
            Owner::Shared(key) => self.activities.work(key),
        };
        self.worker.open.push(index);
        self.update_tracing();
    }

    /// A trace that leaves calls out does not show which of them filled a cache.
    pub fn assume_calls_if_abridged(&mut self) {
        let Some(&index) = self.worker.open.last() else { return };
        let activity = &self.activities.all[index];
        if activity.is_abridged {
            let called = self.worker.called.ones().map(MethodId::new);
            self.caches.assume_all(&Vec::from_iter(called.chain(activity.runs.iter().copied())), index);
        }
    }

    /// Ends the innermost open activity, if there is one. Returns its index and, for a test, the chains that
    /// it covered.
    pub fn end(&mut self) -> Result<Option<(usize, Option<Vec<ChainId>>)>> {
        self.assume_calls_if_abridged();
        let Some(index) = self.worker.open.pop() else { return Ok(None) };
        let mut chains = None;
        self.caches.next_activity();
        self.drop_pending_fills();
        if let Some(OpenActivity { depth, .. }) = self.worker.test.take_if(|test| test.index == index) {
            self.unwind_to(depth)?;
            self.worker.traces.end_test();
            self.thread.traced_frames = 0;
            if let Some(thread) = self.other_threads.get_mut(&self.worker.number) {
                thread.traced_frames = 0;
            }
            self.ended_tests.push(self.worker.number);
            chains = Some(self.worker.covered.ones().map(ChainId::new).collect());
            self.activities.all[index].reached.settle();
            self.worker.covered.clear();
            self.worker.called.clear();
        }
        self.update_tracing();
        Ok(Some((index, chains)))
    }

    /// Replays a batch of one thread's events. If that is not the worker's own thread, the trace shows them
    /// as calls from where the worker's thread is.
    pub fn events(
        &mut self,
        probes: &[Arc<Probe>],
        thread: u32,
        events: impl Iterator<Item = u32>,
    ) -> Result<()> {
        self.change_thread(thread);
        for number in events {
            let has_just_entered = std::mem::take(&mut self.thread.has_just_entered);
            if number >= FIRST_COROUTINE {
                self.resume(number, has_just_entered)?;
            } else {
                self.probe(probes, number)?;
            }
        }
        if thread != self.worker.number {
            let traced_frames = &self.thread.stack[..std::mem::take(&mut self.thread.traced_frames)];
            for frame in traced_frames {
                if !frame.is_inline {
                    self.worker.traces.push(Event::Return)?;
                }
            }
        }
        Ok(())
    }

    /// Notes that a lambda or a comprehension has run. If the test has not called the method around it, the
    /// trace gets a call of that method.
    pub fn touch(&mut self, probe: &Probe) -> Result<()> {
        if !matches!(probe.kind, ProbeKind::Touch | ProbeKind::Chain) {
            return Ok(());
        }
        // These arrive late, when an import may be at another step.
        if self.thread.imports.last().is_none_or(|import| import.step == 0) {
            self.reach(probe.method, probe.line);
        }
        if !self.is_tracing {
            self.current().runs.insert(probe.method);
        } else {
            if !self.worker.called.contains(probe.method.index()) {
                self.worker.called.grow_and_insert(probe.method.index());
                self.worker.traces.push(Event::Call(probe.method))?;
                self.worker.traces.push(Event::Return)?;
            }
            apply_accesses(&probe.accesses, &mut [], Some(&mut self.worker.covered));
        }
        Ok(())
    }

    fn reach(&mut self, method: MethodId, line: u32) {
        let step = self.thread.imports.last().map_or(0, |import| import.step);
        self.current().reached.note(method, step, line);
    }

    fn step(&mut self, probe: &Probe) {
        if probe.line == 0 {
            self.imported.insert(probe.name.to_string());
        } else if let Some(import) = self.thread.imports.last_mut() {
            import.step = probe.line;
        }
        let import = self.activities.work(&WorkKey::import(&probe.name));
        self.activities.all[import]
            .steps
            .get_or_insert_default()
            .extend(Some(probe.line).filter(|&line| line > 0));
    }

    fn probe(&mut self, probes: &[Arc<Probe>], number: u32) -> Result<()> {
        let probe = probes.get(number as usize).context("a probe is out of range")?;
        match probe.kind {
            ProbeKind::Import => {
                let name = WorkKey::import(&probe.name);
                self.note(Note::RelyOn(name.clone()));
                let index = self.activities.work(&name);
                self.thread.imports.push(OpenActivity { index, depth: self.thread.stack.len(), step: 0 });
                self.update_tracing();
                return Ok(());
            }
            ProbeKind::Imported => {
                if let Some(import) = self.thread.imports.pop() {
                    self.unwind_to(import.depth)?;
                }
                self.update_tracing();
                return Ok(());
            }
            ProbeKind::Step => {
                self.step(probe);
                return Ok(());
            }
            ProbeKind::Idle => return Ok(()),
            ProbeKind::Touch | ProbeKind::Chain => return self.touch(probe),
            ProbeKind::Reach => {
                self.current().note(Note::RelyOn(WorkKey::import(&probe.name)));
                return Ok(());
            }
            ProbeKind::Lambda => self.enter(probe, None)?,
            ProbeKind::Exit => {
                if self.unwind_to_method(probe.method)?
                    && let Some(frame) = self.pop()?
                {
                    self.spare_buffers.push(frame.definitions);
                }
                return Ok(());
            }
            ProbeKind::Enter => {
                let top = self.thread.stack.last();
                let parent = top.filter(|top| {
                    top.awaiting.is_some_and(|awaited| probes[awaited as usize].name == probe.name)
                });
                let parent = parent.and_then(|parent| parent.coroutine);
                self.enter(probe, parent)?;
                self.thread.has_just_entered = true;
            }
            _ if self.unwind_to_method(probe.method)? => self.trace_open_frames()?,
            _ => self.enter(probe, None)?,
        }
        let top = self.thread.stack.len() - 1;
        // A call that goes on from another activity has passed lines that this one does not see.
        let is_own = self.thread.stack[top].activity == Some(self.current_index());
        self.reach(probe.method, if is_own { probe.line } else { ANYWHERE });
        let frame = &mut self.thread.stack[top];
        if probe.kind != ProbeKind::Branch {
            frame.call.line = probe.line;
        }
        frame.awaiting = (probe.kind == ProbeKind::Await).then_some(number);
        let mut covered = self.is_tracing.then_some(&mut self.worker.covered);
        if matches!(probe.kind, ProbeKind::Enter | ProbeKind::Statement | ProbeKind::Handler) {
            let previous = frame.statement.replace(number);
            // Reaching the next statement shows that the previous one raised nothing, and so made its assignments.
            if probe.kind == ProbeKind::Statement
                && let Some(ended) = previous
            {
                apply_accesses(
                    &probes[ended as usize].assignments,
                    &mut frame.definitions,
                    covered.as_deref_mut(),
                );
            }
        }
        apply_accesses(&probe.accesses, &mut frame.definitions, covered);
        if probe.kind == ProbeKind::Yield {
            // The frames that delegate to this one, as with `yield from`, are suspended with it.
            while self.suspend()?.is_some_and(|parent| {
                self.thread.stack.last().is_some_and(|top| top.coroutine == Some(parent))
            }) {}
        }
        Ok(())
    }

    fn enter(&mut self, probe: &Probe, parent: Option<u32>) -> Result<()> {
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

    /// Puts a coroutine on top of the stack, above the suspended frames that await it.
    fn resume(&mut self, coroutine: u32, has_just_entered: bool) -> Result<()> {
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
        if let Some(number) = self.thread.next_callback.take() {
            self.caches.begin_callback(number, frame.method, activity, &mut self.thread.open_sets);
        }
        self.thread.stack.push(frame);
        self.trace_open_frames()
    }

    /// Adds a call to the trace for each frame on the stack that has none there yet.
    fn trace_open_frames(&mut self) -> Result<()> {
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

    fn pop(&mut self) -> Result<Option<CallFrame>> {
        let frame = self.thread.stack.pop();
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
    fn suspend(&mut self) -> Result<Option<u32>> {
        let Some(frame) = self.pop()? else { return Ok(None) };
        let parent = frame.parent;
        if let Some(coroutine) = frame.coroutine {
            self.suspended.insert(coroutine, frame);
        }
        Ok(parent)
    }

    fn unwind_to(&mut self, depth: usize) -> Result<()> {
        for _ in depth..self.thread.stack.len() {
            self.suspend()?;
        }
        Ok(())
    }

    /// Unwinds the stack to the method's latest frame. Returns `false` if it has none.
    fn unwind_to_method(&mut self, method: MethodId) -> Result<bool> {
        let Some(place) = self.thread.stack.iter().rposition(|frame| frame.method == method) else {
            return Ok(false);
        };
        self.unwind_to(place + 1)?;
        Ok(true)
    }
}

/// Notes the line of each definition, and covers the chain from the latest definition to each use.
fn apply_accesses(accesses: &[Access], definitions: &mut [u32], mut covered: Option<&mut FixedBitSet>) {
    for apply_accesses in accesses {
        let chain = match apply_accesses {
            Access::Define { variable, line } => {
                if let Some(last) = definitions.get_mut(*variable as usize) {
                    *last = *line;
                }
                None
            }
            Access::Use { variable, chains } => {
                let last = definitions.get(*variable as usize);
                chains.iter().find(|(line, _)| Some(line) == last).map(|&(_, chain)| chain)
            }
            Access::Cover(chain) => Some(*chain),
        };
        if let Some((chain, covered)) = chain.zip(covered.as_deref_mut()) {
            covered.grow_and_insert(chain.index());
        }
    }
}
