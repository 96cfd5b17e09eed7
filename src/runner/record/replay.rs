//! Follows one process's probes with a stack of its own, to get each test's trace and chains.
//!
//! A probe names its method, so a stack that has gone wrong, as under greenlets, rights itself.

use std::sync::Arc;

use anyhow::{Context, Result};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::activity::{Activities, Activity, Note, Owner};
use super::caches::{CacheTracker, Visit};
use super::catalogue::{Probe, ProbeKind};
use super::flow::Access;
use super::threads::{Frame, Thread, Worker};
use crate::grammar::{Event, Grammar, GrammarBuilder, Source};
use crate::model::suite::{WorkKey, WorkKind};
use crate::util::ids::{ChainId, Id, MethodId, TestId};

/// Numbers from here up name one generator or coroutine; those below name a probe.
const FIRST_COROUTINE: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Replay {
    pub activities: Activities,
    pub caches: CacheTracker,
    worker: Worker,
    other_workers: FxHashMap<u32, Worker>,
    /// The seat of each test that has ended.
    ended_tests: Vec<u32>,
    is_tracing: bool,
    thread: Thread,
    thread_number: u32,
    other_threads: FxHashMap<u32, Thread>,
    suspended: FxHashMap<u32, Frame>,
    spare: Vec<Vec<u32>>,
}

impl Replay {
    pub fn new() -> Self {
        let mut replay = Self::default();
        replay.activities.work(&WorkKey::SESSION);
        replay
    }

    /// Goes on at the seat of this thread.
    pub fn switch_worker(&mut self, number: u32) {
        if number != self.worker.number {
            let next =
                self.other_workers.remove(&number).unwrap_or_else(|| Worker { number, ..Worker::default() });
            let left = std::mem::replace(&mut self.worker, next);
            self.other_workers.insert(left.number, left);
        }
        self.change_thread(number);
    }

    /// Tells whether any seat has one.
    pub fn switch_to_open_activity(&mut self) -> bool {
        let workers = self.other_workers.values().chain([&self.worker]);
        let busy = workers.filter(|worker| !worker.open.is_empty()).map(|worker| worker.number).min();
        busy.map(|number| self.switch_worker(number)).is_some()
    }

    fn change_thread(&mut self, thread: u32) {
        if thread != self.thread_number {
            let left =
                std::mem::replace(&mut self.thread, self.other_threads.remove(&thread).unwrap_or_default());
            self.other_threads.extend(
                (!left.stack.is_empty() || !left.imports.is_empty()).then_some((self.thread_number, left)),
            );
            self.thread_number = thread;
        }
        self.update_tracing();
    }

    /// The traces of the tests, in the order in which those ended.
    pub fn grammar(&mut self) -> Result<Grammar> {
        let workers =
            self.other_workers.drain().map(|entry| entry.1).chain([std::mem::take(&mut self.worker)]);
        let workers = workers.filter(|worker| self.ended_tests.contains(&worker.number));
        let (numbers, traces): (Vec<_>, Vec<_>) =
            workers.map(|worker| (worker.number, worker.traces)).unzip();
        let mut grammars = traces.into_iter().map(GrammarBuilder::finish).collect::<Result<Vec<_>, _>>()?;
        if grammars.len() == 1 {
            return Ok(grammars.remove(0));
        }
        let mut counts = vec![0; grammars.len()];
        let picks = self.ended_tests.iter().filter_map(|run_order| {
            let worker = numbers.iter().position(|number| number == run_order)?;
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
        // The session is the first.
        self.thread.imports.last().map(|import| import.0).or(self.worker.open.last().copied()).unwrap_or(0)
    }

    fn update_tracing(&mut self) {
        self.is_tracing = self.worker.test.is_some_and(|test| test.0 == self.current_index());
    }

    pub fn note(&mut self, note: Note) {
        self.caches.note(note.clone(), self.thread.caller(), &self.thread.piles);
        self.current().note(note);
    }

    pub fn begin(&mut self, owner: &Owner) {
        self.caches.next_activity();
        let index = match owner {
            Owner::Test(id) if self.worker.test.is_none() => {
                let index = self.activities.add(id);
                self.worker.test = Some((index, self.thread.stack.len()));
                index
            }
            // A test that another test runs is only work of that one.
            Owner::Test(id) => self.activities.work(&WorkKey::new(WorkKind::Other, format!("test {id}"))),
            Owner::Shared(key) => self.activities.work(key),
        };
        self.worker.open.push(index);
        self.update_tracing();
    }

    /// The activity that ends, if any is open, and its chains if it is a test.
    pub fn end(&mut self) -> Result<Option<(usize, Option<Vec<ChainId>>)>> {
        let Some(index) = self.worker.open.pop() else { return Ok(None) };
        let (mut chains, activity) = (None, &self.activities.all[index]);
        if activity.is_abridged {
            let called = self.worker.called.ones().map(MethodId::new);
            self.caches.assume_all(&Vec::from_iter(called.chain(activity.runs.iter().copied())));
        }
        self.caches.next_activity();
        if let Some((_, depth)) = self.worker.test.take_if(|test| test.0 == index) {
            self.unwind_to(depth)?;
            self.worker.traces.end_test();
            self.thread.shown = 0;
            self.other_threads.get_mut(&self.worker.number).into_iter().for_each(|thread| thread.shown = 0);
            self.ended_tests.push(self.worker.number);
            chains = Some(self.worker.covered.ones().map(ChainId::new).collect());
            self.worker.covered.clear();
            self.worker.called.clear();
        }
        self.update_tracing();
        Ok(Some((index, chains)))
    }

    /// A batch from another thread is traced as calls from where the seat's own is.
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
            let shown = &self.thread.stack[..std::mem::take(&mut self.thread.shown)];
            shown
                .iter()
                .filter(|frame| !frame.is_silent)
                .try_for_each(|_| self.worker.traces.push(Event::Return))?;
        }
        Ok(())
    }

    /// A lambda or a comprehension has run. If its method has not, that is traced as a call.
    pub fn touch(&mut self, probe: &Probe) -> Result<()> {
        if !matches!(probe.kind, ProbeKind::Touch | ProbeKind::Chain) {
        } else if !self.is_tracing {
            self.current().runs.insert(probe.method);
        } else {
            if !self.worker.called.contains(probe.method.index()) {
                self.worker.called.grow_and_insert(probe.method.index());
                [Event::Call(probe.method), Event::Return]
                    .into_iter()
                    .try_for_each(|event| self.worker.traces.push(event))?;
            }
            access(&probe.accesses, &mut [], Some(&mut self.worker.covered));
        }
        Ok(())
    }

    fn probe(&mut self, probes: &[Arc<Probe>], number: u32) -> Result<()> {
        let probe = probes.get(number as usize).context("a probe is out of range")?;
        match probe.kind {
            ProbeKind::Import => {
                let name = WorkKey::import(&probe.name);
                self.note(Note::RelyOn(name.clone()));
                self.thread.imports.push((self.activities.work(&name), self.thread.stack.len()));
                self.update_tracing();
                return Ok(());
            }
            ProbeKind::Imported => {
                self.thread.imports.pop().map_or(Ok(()), |(_, depth)| self.unwind_to(depth))?;
                self.update_tracing();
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
                if self.raise(probe.method)? {
                    let frame = self.pop()?;
                    self.spare.extend(frame.map(|frame| frame.definitions));
                }
                return Ok(());
            }
            ProbeKind::Enter => {
                let top = self.thread.stack.last();
                let parent = top
                    .filter(|top| top.awaiting.is_some_and(|site| probes[site as usize].name == probe.name));
                let parent = parent.and_then(|parent| parent.coroutine);
                self.enter(probe, parent)?;
                self.thread.has_just_entered = true;
            }
            _ if self.raise(probe.method)? => self.show()?,
            _ => self.enter(probe, None)?,
        }
        let top = self.thread.stack.len() - 1;
        let frame = &mut self.thread.stack[top];
        frame.visit.line = if probe.kind == ProbeKind::Branch { frame.visit.line } else { probe.line };
        frame.awaiting = (probe.kind == ProbeKind::Await).then_some(number);
        let mut covered = self.is_tracing.then_some(&mut self.worker.covered);
        if matches!(probe.kind, ProbeKind::Enter | ProbeKind::Statement | ProbeKind::Handler) {
            let ended = frame.statement.replace(number).filter(|_| probe.kind == ProbeKind::Statement);
            let assignments = ended.map_or(&[][..], |ended| &probes[ended as usize].assignments);
            access(assignments, &mut frame.definitions, covered.as_deref_mut());
        }
        access(&probe.accesses, &mut frame.definitions, covered);
        if probe.kind == ProbeKind::Yield {
            // Those that delegate to it are suspended with it.
            while self.suspend()?.is_some_and(|parent| {
                self.thread.stack.last().is_some_and(|top| top.coroutine == Some(parent))
            }) {}
        }
        Ok(())
    }

    fn enter(&mut self, probe: &Probe, parent: Option<u32>) -> Result<()> {
        let mut definitions = self.spare.pop().unwrap_or_default();
        definitions.clear();
        definitions.resize(probe.variables as usize, 0);
        self.push(Frame {
            method: probe.method,
            definitions,
            statement: None,
            awaiting: None,
            coroutine: None,
            parent,
            visit: Visit::default(),
            is_silent: probe.kind == ProbeKind::Lambda
                && self.thread.stack.last().is_some_and(|top| top.method == probe.method),
        })
    }

    fn resume(&mut self, coroutine: u32, has_just_entered: bool) -> Result<()> {
        if let Some(frame) = self.suspended.remove(&coroutine) {
            let mut line = vec![frame];
            while let Some(parent) = line[line.len() - 1].parent
                && self.suspended.get(&parent).is_some_and(|frame| frame.awaiting.is_some())
            {
                line.extend(self.suspended.remove(&parent));
            }
            line.into_iter().rev().try_for_each(|frame| self.push(frame))?;
        } else if let Some(place) =
            self.thread.stack.iter().rposition(|frame| frame.coroutine == Some(coroutine))
        {
            self.unwind_to(place + 1)?;
        } else if let Some(top) = self.thread.stack.last_mut().filter(|_| has_just_entered) {
            top.coroutine = Some(coroutine);
        }
        self.thread
            .stack
            .last_mut()
            .filter(|top| top.coroutine == Some(coroutine))
            .into_iter()
            .for_each(|top| top.awaiting = None);
        Ok(())
    }

    fn push(&mut self, mut frame: Frame) -> Result<()> {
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
        frame.visit = match self.thread.caller() {
            Some((_, outer)) if frame.is_silent => outer.continued(&self.thread.piles),
            caller => self.caches.enter(frame.method, caller, activity, &mut self.thread.piles),
        };
        self.thread.stack.push(frame);
        self.show()
    }

    /// Opens in the trace the frames that began outside it.
    fn show(&mut self) -> Result<()> {
        while self.is_tracing
            && let Some(frame) = self.thread.stack.get(self.thread.shown)
        {
            if !frame.is_silent {
                self.worker.traces.push(Event::Call(frame.method))?;
            }
            self.worker.called.grow_and_insert(frame.method.index());
            self.thread.shown += 1;
        }
        Ok(())
    }

    fn pop(&mut self) -> Result<Option<Frame>> {
        let frame =
            self.thread.stack.pop().inspect(|frame| CacheTracker::leave(frame.visit, &mut self.thread.piles));
        if self.thread.shown > self.thread.stack.len() {
            self.thread.shown -= 1;
            if frame.as_ref().is_some_and(|frame| !frame.is_silent) {
                self.worker.traces.push(Event::Return)?;
            }
        }
        Ok(frame)
    }

    /// Returns the ticket of the frame that awaits the suspended one.
    fn suspend(&mut self) -> Result<Option<u32>> {
        let Some(frame) = self.pop()? else { return Ok(None) };
        let parent = frame.parent;
        self.suspended.extend(frame.coroutine.map(|coroutine| (coroutine, frame)));
        Ok(parent)
    }

    fn unwind_to(&mut self, depth: usize) -> Result<()> {
        (depth..self.thread.stack.len()).try_for_each(|_| self.suspend().map(drop))
    }

    /// Brings the method's latest frame to the top, and tells whether it has one.
    fn raise(&mut self, method: MethodId) -> Result<bool> {
        let place = self.thread.stack.iter().rposition(|frame| frame.method == method);
        place.map_or(Ok(false), |place| self.unwind_to(place + 1).map(|()| true))
    }
}

fn access(accesses: &[Access], definitions: &mut [u32], mut covered: Option<&mut FixedBitSet>) {
    for access in accesses {
        let chain = match access {
            Access::Define { variable, line } => {
                definitions.get_mut(*variable as usize).into_iter().for_each(|last| *last = *line);
                None
            }
            Access::Use { variable, chains } => {
                let last = definitions.get(*variable as usize);
                chains.iter().find(|(line, _)| Some(line) == last).map(|found| found.1)
            }
            Access::Cover(chain) => Some(*chain),
        };
        if let Some((chain, covered)) = chain.zip(covered.as_deref_mut()) {
            covered.grow_and_insert(chain.index());
        }
    }
}
