//! Work that runs off the drawing thread. Of each kind, only the newest job is wanted.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use rustc_hash::FxHashMap;

use crate::answer::{Answer, ask_while};
use crate::change::Edits;
use crate::dataset::Dataset;
use crate::fuzzy;
use crate::ids::TestId;
use crate::origin::Origin;
use crate::question::Question;
use crate::study::{Comparison, Why};
use crate::suite::Suite;
use crate::working::Working;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sought {
    Methods,
    Tests,
}

pub(super) enum Job {
    Ask(Question),
    Search(Sought, String),
    Explain(Arc<Answer>, (TestId, Option<TestId>)),
    Compare(Arc<Answer>),
    /// With whether to find the edits too.
    Load(Origin, bool),
    Scan(PathBuf),
}

pub(super) enum Outcome {
    /// With the answer that it would have without its what-ifs, if it has any.
    Answer(Arc<Answer>, Option<Arc<Answer>>),
    Matches(Sought, String, Vec<usize>),
    Why(Arc<Answer>, Box<Why>),
    Comparison(Arc<Answer>, Box<Comparison>),
    Loaded(Result<(Box<Dataset>, Option<Arc<Edits>>), String>),
    Scanned(Result<Arc<Edits>, String>),
}

impl Job {
    /// `None` if `is_wanted` turns false on the way.
    pub fn run(self, suite: &Suite, is_wanted: &dyn Fn() -> bool) -> Option<Outcome> {
        Some(match self {
            Self::Ask(question) => {
                let ask = |question: &Question| ask_while(suite, question, is_wanted).map(Arc::new);
                Outcome::Answer(ask(&question)?, question.without_what_ifs().as_ref().and_then(ask))
            }
            Self::Explain(answer, (test, versus)) => {
                let why = Why::new(suite, &answer, test, versus, is_wanted)?;
                Outcome::Why(answer, Box::new(why))
            }
            Self::Compare(answer) => {
                let comparison = Comparison::new(suite, &answer, is_wanted)?;
                Outcome::Comparison(answer, Box::new(comparison))
            }
            Self::Load(origin, wants_edits) => {
                let loaded = origin.load().and_then(|dataset| {
                    dataset.suite.prepare();
                    let root = origin.root(&dataset.suite).filter(|_| wants_edits);
                    let edits = root.map(|root| scan(&dataset.suite, &root)).transpose()?;
                    Ok((Box::new(dataset), edits))
                });
                Outcome::Loaded(loaded.map_err(|error| format!("{error:#}")))
            }
            Self::Scan(root) => Outcome::Scanned(scan(suite, &root).map_err(|error| format!("{error:#}"))),
            Self::Search(sought, query) => {
                let matches = search(suite, sought, &query);
                Outcome::Matches(sought, query, matches)
            }
        })
    }
}

fn scan(suite: &Suite, root: &Path) -> anyhow::Result<Arc<Edits>> {
    Ok(Arc::new(Working::read(root, &suite.recording, &[])?.edits(suite, &[])))
}

/// Short names are tried first, since almost any few letters occur somewhere in a long path.
fn search(suite: &Suite, sought: Sought, query: &str) -> Vec<usize> {
    let (names, ids): (Vec<_>, Vec<_>) = match sought {
        Sought::Methods => {
            suite.all_methods().map(|method| (suite.method_name(method), suite.method_id(method))).unzip()
        }
        Sought::Tests => suite.all_tests().map(|test| (suite.test_name(test), suite.test_id(test))).unzip(),
    };
    let mut matches = Some(fuzzy::search(query, names.into_iter()))
        .filter(|matches| !matches.is_empty())
        .unwrap_or_else(|| fuzzy::search(query, ids.into_iter()));
    matches.sort_by_key(|&index| sought == Sought::Methods && suite.methods[index].is_test_code);
    matches
}

type Order = (u64, Arc<Suite>, Job);

/// A thread for each kind of job, started when the first one comes.
pub(super) struct Workers<F> {
    deliver: F,
    lanes: FxHashMap<std::mem::Discriminant<Job>, (Arc<AtomicU64>, mpsc::Sender<Order>)>,
}

impl<F: Fn(Arc<Suite>, Outcome) + Clone + Send + 'static> Workers<F> {
    pub fn new(deliver: F) -> Self {
        Self { deliver, lanes: FxHashMap::default() }
    }

    pub fn submit(&mut self, suite: &Arc<Suite>, job: Job) {
        let (newest, orders) = self.lanes.entry(std::mem::discriminant(&job)).or_insert_with(|| {
            let (newest, deliver) = (Arc::new(AtomicU64::new(0)), self.deliver.clone());
            let (orders, queue) = mpsc::channel::<Order>();
            let wanted = Arc::clone(&newest);
            std::thread::spawn(move || {
                for (number, suite, job) in queue {
                    let is_wanted = || wanted.load(Ordering::Relaxed) == number;
                    if let Some(outcome) = is_wanted().then(|| job.run(&suite, &is_wanted)).flatten() {
                        deliver(suite, outcome);
                    }
                }
            });
            (newest, orders)
        });
        _ = orders.send((newest.fetch_add(1, Ordering::Relaxed) + 1, Arc::clone(suite), job));
    }
}
