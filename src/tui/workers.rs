//! A thread for each kind of job, started when the first one comes. Of each kind, only the newest job is wanted.

use std::mem::{Discriminant, discriminant};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::state::{Job, Outcome, Study};
use crate::model::suite::Suite;

/// An outcome that comes this soon is drawn in the same frame as its key.
pub(super) const BRIEF: Duration = Duration::from_millis(10);

/// Goes with an outcome, which counts as still to come until this is dropped.
pub(super) type Receipt = Option<Arc<()>>;

type Kind = (Discriminant<Job>, Option<Discriminant<Study>>);

#[derive(Default)]
struct Progress {
    /// The numbers of the newest job, and of the last that has ended or is cancelled.
    newest: AtomicU64,
    ended: AtomicU64,
    was_slow: AtomicBool,
}

struct Lane {
    progress: Arc<Progress>,
    orders: mpsc::Sender<(u64, Arc<Suite>, Job)>,
}

pub(super) struct Workers<F> {
    deliver: F,
    lanes: FxHashMap<Kind, Lane>,
    receipts: Arc<()>,
}

impl<F: Fn(Arc<Suite>, Outcome, Receipt) + Clone + Send + 'static> Workers<F> {
    pub fn new(deliver: F) -> Self {
        Self { deliver, lanes: FxHashMap::default(), receipts: Arc::default() }
    }

    /// Tells whether its outcome is likely to come soon.
    pub fn submit(&mut self, suite: &Arc<Suite>, job: Job) -> bool {
        if let Job::Ask(..) = job {
            for (_, Lane { progress, .. }) in self.lanes.iter().filter(|(kind, _)| kind.1.is_some()) {
                progress.ended.fetch_max(progress.newest.fetch_add(1, SeqCst) + 1, SeqCst);
            }
        }
        let study = if let Job::Study(_, study) = &job { Some(discriminant(study)) } else { None };
        let lane = self
            .lanes
            .entry((discriminant(&job), study))
            .or_insert_with(|| Lane::new(self.deliver.clone(), Arc::downgrade(&self.receipts)));
        let (has_outcome, is_quick) = (!matches!(job, Job::Discard(_)), !lane.progress.was_slow.load(SeqCst));
        let number = lane.progress.newest.fetch_add(1, SeqCst) + 1;
        if !has_outcome {
            lane.progress.ended.fetch_max(number, SeqCst);
        }
        _ = lane.orders.send((number, Arc::clone(suite), job));
        has_outcome && is_quick
    }

    /// Whether an outcome is still to come.
    pub fn are_busy(&self) -> bool {
        let is_at_work = |lane: &Lane| lane.progress.ended.load(SeqCst) < lane.progress.newest.load(SeqCst);
        self.lanes.values().any(is_at_work) || Arc::strong_count(&self.receipts) > 1
    }
}

impl Lane {
    fn new(deliver: impl Fn(Arc<Suite>, Outcome, Receipt) + Send + 'static, receipts: Weak<()>) -> Self {
        let (shared, (orders, queue)) =
            (Arc::<Progress>::default(), mpsc::channel::<(u64, Arc<Suite>, Job)>());
        let progress = Arc::clone(&shared);
        std::thread::spawn(move || {
            for (number, suite, job) in queue {
                let (start, is_wanted) = (Instant::now(), || shared.newest.load(SeqCst) == number);
                let outcome = is_wanted().then(|| job.run(&suite, &is_wanted)).flatten();
                let receipt = outcome.as_ref().and_then(|_| receipts.upgrade());
                shared.ended.fetch_max(number, SeqCst);
                if let Some(outcome) = outcome {
                    shared.was_slow.store(start.elapsed() > BRIEF, SeqCst);
                    deliver(suite, outcome, receipt);
                }
            }
        });
        Self { progress, orders }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::question::Question;
    use crate::tui::state::Finding;

    #[test]
    fn a_new_question_cancels_the_studies_of_the_last() {
        let json = include_bytes!("../../demo-data/worked-example.json");
        let suite = Arc::new(crate::store::read("example", &json[..]).unwrap().suite);
        let answer = Arc::new(crate::ask(&suite, &Question::default()));
        // The first comparison holds up its thread until the gate opens, so the second is still waiting.
        let (gate, (sender, is_comparison)) = (Arc::new(std::sync::Mutex::new(())), mpsc::channel());
        let (closed, theirs) = (gate.lock().unwrap(), Arc::clone(&gate));
        let mut workers = Workers::new(move |_, outcome, _| {
            sender.send(matches!(outcome, Outcome::Studied(_, Finding::Comparison(_)))).unwrap();
            drop(theirs.lock());
        });
        workers.submit(&suite, Job::Study(Arc::clone(&answer), Study::Compare));
        assert_eq!(is_comparison.recv(), Ok(true));
        workers.submit(&suite, Job::Study(answer, Study::Compare));
        assert!(workers.are_busy());
        workers.submit(&suite, Job::Ask(Question::default(), 0, Default::default()));
        drop((closed, workers));
        assert_eq!(Vec::from_iter(is_comparison), [false]);
    }
}
