//! Replays one process's probe events on a stack of its own, to get each test's trace and def-use chains.
//!
//! A probe is a point in the instrumented code that reports its number when it is reached. Each probe names
//! its method, so the stack can be corrected when it has gone wrong, as it does under greenlets.

mod probes;
mod stack;
mod threads;

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;

use self::threads::{CallFrame, OpenActivity, TestWorker, Thread};
use super::activity::{Activities, Activity, Note, Owner};
use super::caches::CacheTracker;
use crate::grammar::{Grammar, GrammarBuilder, Source};
use crate::model::suite::{WorkKey, WorkKind};
use crate::util::ids::{ChainId, Id, MethodId, TestId};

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
    /// Buffers for `CallFrame::definitions`, kept so that a call need not allocate.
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
            if !left.is_idle() {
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
}
