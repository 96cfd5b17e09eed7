//! Runs jobs on background threads, one for each kind of job. A new job cancels older ones of its kind.
//!
//! A *detail* is a part of the answer that is slow to compute, and so is computed only while a view shows it.

use std::mem::{Discriminant, discriminant};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::state::{DetailJob, Job, JobResult};
use crate::model::suite::Suite;

/// A result that comes this soon is drawn in the same frame as its key.
pub(super) const BRIEF: Duration = Duration::from_millis(10);

/// Sent along with a result. The workers count as busy until it is dropped.
pub(super) type Receipt = Option<Arc<()>>;

type JobKind = (Discriminant<Job>, Option<Discriminant<DetailJob>>);

#[derive(Default)]
struct Progress {
    /// The numbers of the newest job, and of the last that has ended or is cancelled.
    newest: AtomicU64,
    ended: AtomicU64,
    was_slow: AtomicBool,
}

struct Worker {
    progress: Arc<Progress>,
    sender: mpsc::Sender<(u64, Arc<Suite>, Job)>,
}

pub(super) struct Workers<F> {
    deliver: F,
    by_kind: FxHashMap<JobKind, Worker>,
    receipts: Arc<()>,
}

impl<F: Fn(Arc<Suite>, JobResult, Receipt) + Clone + Send + 'static> Workers<F> {
    pub fn new(deliver: F) -> Self {
        Self { deliver, by_kind: FxHashMap::default(), receipts: Arc::default() }
    }

    /// Queues a job. Returns whether its result is likely to come within `BRIEF`.
    pub fn submit(&mut self, suite: &Arc<Suite>, job: Job) -> bool {
        if let Job::Ask(..) = job {
            for (_, Worker { progress, .. }) in self.by_kind.iter().filter(|(kind, _)| kind.1.is_some()) {
                progress.ended.fetch_max(progress.newest.fetch_add(1, SeqCst) + 1, SeqCst);
            }
        }
        let detail = if let Job::Detail(_, detail) = &job { Some(discriminant(detail)) } else { None };
        let worker = self
            .by_kind
            .entry((discriminant(&job), detail))
            .or_insert_with(|| Worker::new(self.deliver.clone(), Arc::downgrade(&self.receipts)));
        let (has_result, is_quick) =
            (!matches!(job, Job::Discard(_)), !worker.progress.was_slow.load(SeqCst));
        let number = worker.progress.newest.fetch_add(1, SeqCst) + 1;
        if !has_result {
            worker.progress.ended.fetch_max(number, SeqCst);
        }
        _ = worker.sender.send((number, Arc::clone(suite), job));
        has_result && is_quick
    }

    /// Whether a result is still to come.
    pub fn are_busy(&self) -> bool {
        let is_at_work =
            |worker: &Worker| worker.progress.ended.load(SeqCst) < worker.progress.newest.load(SeqCst);
        self.by_kind.values().any(is_at_work) || Arc::strong_count(&self.receipts) > 1
    }
}

impl Worker {
    fn new(deliver: impl Fn(Arc<Suite>, JobResult, Receipt) + Send + 'static, receipts: Weak<()>) -> Self {
        let (shared, (sender, queue)) =
            (Arc::<Progress>::default(), mpsc::channel::<(u64, Arc<Suite>, Job)>());
        let progress = Arc::clone(&shared);
        std::thread::spawn(move || {
            for (number, suite, job) in queue {
                let (start, keep_going) = (Instant::now(), || shared.newest.load(SeqCst) == number);
                let result = if keep_going() { job.run(&suite, &keep_going) } else { None };
                let receipt = result.as_ref().and_then(|_| receipts.upgrade());
                shared.ended.fetch_max(number, SeqCst);
                if let Some(result) = result {
                    shared.was_slow.store(start.elapsed() > BRIEF, SeqCst);
                    deliver(suite, result, receipt);
                }
            }
        });
        Self { progress, sender }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::question::Question;
    use crate::tui::state::Detail;

    #[test]
    fn a_new_question_cancels_the_detail_jobs_of_the_last() {
        let json = include_bytes!("../../demo-data/worked-example.json");
        let suite = Arc::new(crate::store::read("example", &json[..]).unwrap().suite);
        let answer = Arc::new(crate::ask(&suite, &Question::default()));
        // The first comparison holds up its thread until the gate opens, so the second is still waiting.
        let (gate, (sender, is_comparison)) = (Arc::new(std::sync::Mutex::new(())), mpsc::channel());
        let (closed, theirs) = (gate.lock().unwrap(), Arc::clone(&gate));
        let mut workers = Workers::new(move |_, result, _| {
            sender.send(matches!(result, JobResult::Detail(_, Detail::Comparison(_)))).unwrap();
            drop(theirs.lock());
        });
        workers.submit(&suite, Job::Detail(Arc::clone(&answer), DetailJob::Compare));
        assert_eq!(is_comparison.recv(), Ok(true));
        workers.submit(&suite, Job::Detail(answer, DetailJob::Compare));
        assert!(workers.are_busy());
        workers.submit(&suite, Job::Ask(Question::default(), 0, Default::default()));
        drop((closed, workers));
        assert_eq!(Vec::from_iter(is_comparison), [false]);
    }
}
