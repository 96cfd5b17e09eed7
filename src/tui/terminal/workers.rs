//! Runs jobs on background threads, one for each kind of job.

use std::any::TypeId;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::tui::task::Job;

/// A result that comes this soon is drawn in the same frame as its key.
pub(super) const BRIEF: Duration = Duration::from_millis(10);

struct Worker {
    /// Each job comes with a sender, which is dropped when it has ended.
    queue: mpsc::Sender<(Job, mpsc::Sender<()>)>,
    was_slow: Arc<AtomicBool>,
}

pub(super) struct Workers<F> {
    on_done: F,
    by_kind: FxHashMap<TypeId, Worker>,
    unfinished: Arc<AtomicUsize>,
}

impl<F: Fn() + Clone + Send + 'static> Workers<F> {
    pub fn new(on_done: F) -> Self {
        Self { on_done, by_kind: FxHashMap::default(), unfinished: Arc::default() }
    }

    /// Queues jobs, and waits until `deadline` for those whose kind was quick last time.
    pub fn submit(&mut self, jobs: Vec<Job>, deadline: Instant) {
        let (awaited, all_ended) = mpsc::channel();
        for job in jobs {
            let start = || Worker::start(self.on_done.clone(), Arc::clone(&self.unfinished));
            let worker = self.by_kind.entry(job.kind).or_insert_with(start);
            let sender = if worker.was_slow.load(SeqCst) { mpsc::channel().0 } else { awaited.clone() };
            self.unfinished.fetch_add(1, SeqCst);
            _ = worker.queue.send((job, sender));
        }
        drop(awaited);
        _ = all_ended.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    }

    pub fn are_busy(&self) -> bool {
        self.unfinished.load(SeqCst) > 0
    }
}

impl Worker {
    fn start(on_done: impl Fn() + Send + 'static, unfinished: Arc<AtomicUsize>) -> Self {
        let (queue, jobs) = mpsc::channel::<(Job, mpsc::Sender<()>)>();
        let was_slow = Arc::<AtomicBool>::default();
        let is_slow = Arc::clone(&was_slow);
        std::thread::spawn(move || {
            for (job, _awaited) in jobs {
                let start = Instant::now();
                (job.run)();
                is_slow.store(start.elapsed() > BRIEF, SeqCst);
                unfinished.fetch_sub(1, SeqCst);
                on_done();
            }
        });
        Self { queue, was_slow }
    }
}
