//! Plants faults in copies of the project, and stores which tests detect each.

mod detector;
mod fault_choice;
mod project_copy;
mod server;
mod start;
mod worker;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use self::detector::Detector;
use self::project_copy::Original;
use self::server::Interrupted;
use self::worker::{SeedContext, SeedWorker};
use super::project::Project;
use crate::analysis::impact::Impact;
use crate::analysis::question::{Change, Question};
use crate::analysis::select;
use crate::model::edit::{Edit, EditKind};
use crate::model::suite::{Fault, Suite};
use crate::util::ids::{MethodId, TestId};
use crate::util::text::quoted;
use crate::workspace::history::{Succession, forget_seeded};
use crate::workspace::recording_file::Writer;
use crate::workspace::{Scratch, recording_file};

/// The time between two saves is at least this many times as long as a save takes.
const SAVING_SHARE: u32 = 20;

pub(crate) struct SeedOptions {
    pub count: usize,
    pub seed: u64,
    /// The methods to plant faults in. If it is empty, all that some test runs.
    pub methods: Vec<MethodId>,
    pub jobs: usize,
    /// Whether to drop the faults that were seeded before.
    pub is_fresh: bool,
}

pub(crate) enum SeedProgress {
    Copying,
    /// Another command is writing the store.
    Waiting,
    /// This many tests are being run without a fault.
    Checking(usize),
    Planting {
        done: usize,
        of: usize,
        survivors: usize,
        left: Duration,
    },
}

#[derive(Default)]
pub(crate) struct SeedSummary {
    /// The ids of the faults that were asked for. They may be fewer than the count.
    pub chosen: Vec<String>,
    /// How many of them were there already, and how many have been tried now.
    pub known: usize,
    pub tried: usize,
    /// How many are left out, as none of their tests passes.
    pub untried: usize,
    /// The tests that count for nothing, as they fail on a copy.
    pub failing_without_fault: Vec<String>,
    pub was_interrupted: bool,
}

pub(crate) struct Seeding<'a> {
    pub suite: &'a Suite,
    /// The file that `suite` came from.
    pub store: &'a Path,
    pub project: &'a Project,
    pub options: &'a SeedOptions,
    /// Once this is set, what has been tried is saved and the rest is left.
    pub stop: &'a AtomicBool,
    pub progress: &'a dyn Fn(SeedProgress),
}

/// A fault, and the tests that its method selects.
type Job<'a> = (&'a Fault, &'a [TestId]);

impl Seeding<'_> {
    pub fn run(&self) -> Result<SeedSummary> {
        let Self { suite, options, .. } = *self;
        crate::runner::seeder_of(self.project.runner)?;
        let edits = self.project.edits(suite, &[]);
        // Another variable or option leaves the code as recorded, and a test that then fails is set aside.
        let is_to_project = |edit: &&Edit| !matches!(edit.kind, EditKind::Variable | EditKind::Option);
        if let Some(edit) = edits.list.iter().find(is_to_project) {
            anyhow::bail!(
                "{} has changed since the last run.\n  Bring the recording up to date first: whytest run",
                quoted(&edit.place)
            );
        }
        self.project.require_command(suite)?;
        let mut faults = self.choose()?;
        let mut summary = SeedSummary {
            chosen: faults.iter().map(|fault| fault.id.clone()).collect(),
            ..SeedSummary::default()
        };
        let stored: FxHashMap<_, _> = suite.faults.iter().map(|fault| (&fault.id, fault)).collect();
        let is_known =
            |fault: &Fault| stored.get(&fault.id).is_some_and(|old| old.mutation.is_some() && !old.is_stale);
        faults.retain(|fault| options.is_fresh || !is_known(fault));
        summary.known = summary.chosen.len() - faults.len();
        if faults.is_empty() {
            return Ok(summary);
        }
        let (question, mut selections) =
            (Question::default().with_edits(Some(Arc::new(edits))), BTreeMap::new());
        for method in faults.iter().filter_map(|fault| fault.method) {
            selections.entry(method).or_insert_with(|| {
                let question = Question { changes: vec![Change::Method(method)], ..question.clone() };
                select::select(suite, &question, &Impact::new(suite, vec![method])).0
            });
        }
        let jobs: Vec<Job<'_>> =
            faults.iter().filter_map(|fault| Some((fault, &selections[&fault.method?][..]))).collect();
        match self.plant(&jobs, &mut summary) {
            Err(error) if error.is::<Interrupted>() => Ok(SeedSummary { was_interrupted: true, ..summary }),
            outcome => outcome.map(|()| summary),
        }
    }

    fn choose(&self) -> Result<Vec<Fault>> {
        let Self { suite, options, .. } = *self;
        for &method in &options.methods {
            let name = quoted(suite.method_name(method));
            ensure!(
                !suite.methods[method].is_test_code,
                "{name} is test code, which gets no faults.\n  Name a method of the project."
            );
            ensure!(
                suite.is_tested(method),
                "no test runs {name}, so every fault in it would survive.\n  Write a test for it, and then: whytest run"
            );
        }
        let all = suite
            .all_methods()
            .filter(|&method| !suite.methods[method].is_test_code && suite.is_tested(method));
        let methods = if options.methods.is_empty() { all.collect() } else { options.methods.clone() };
        let mut faults = fault_choice::candidates(suite, &self.project.root, &methods, options.seed);
        ensure!(
            !faults.is_empty(),
            "there is nothing to mutate: no operator, condition, constant or return value.\n  Aim at other methods with -c."
        );
        let stale: FxHashSet<_> =
            suite.faults.iter().filter(|old| old.is_stale && !options.is_fresh).map(|old| &old.id).collect();
        let others = faults.split_off(options.count.min(faults.len()));
        faults.extend(others.into_iter().filter(|fault| stale.contains(&fault.id)));
        Ok(faults)
    }

    fn plant(&self, jobs: &[Job<'_>], summary: &mut SeedSummary) -> Result<()> {
        let Self { suite, project, stop, .. } = *self;
        (self.progress)(SeedProgress::Copying);
        let folder = Scratch::new()?;
        let scratch = folder.path();
        let provenance = suite.recording.provenance.as_ref().context("this data was not recorded")?;
        let context = SeedContext {
            suite,
            provenance,
            project,
            original: Original::take(project, &suite.recording, scratch)?,
            stop,
        };
        let homes = (0..self.options.jobs.min(jobs.len())).map(|number| scratch.join(number.to_string()));
        let mut workers: Vec<_> = homes.map(|home| SeedWorker::new(&context, home)).collect();
        let mut tests = Vec::new();
        for (_, selected) in jobs {
            crate::util::lists::unite(&mut tests, selected.iter().copied());
        }
        (self.progress)(SeedProgress::Checking(tests.len()));
        let detector = Detector::new(&context, &mut workers, &tests)?;
        summary.failing_without_fault =
            detector.failing_without_fault().into_iter().map(|test| suite.test_id(test).to_owned()).collect();
        let (jobs, untried): (Vec<Job<'_>>, Vec<_>) =
            jobs.iter().partition(|(_, tests)| detector.can_try(tests));
        summary.untried = untried.len();
        let (next, (sender, results), worker_count) = (AtomicUsize::new(0), mpsc::channel(), workers.len());
        std::thread::scope(|scope| {
            for mut worker in workers {
                let (jobs, detector, next, sender) = (&jobs, &detector, &next, sender.clone());
                scope.spawn(move || {
                    while let Some(&(fault, tests)) = jobs.get(next.fetch_add(1, Relaxed))
                        && !stop.load(Relaxed)
                    {
                        _ = sender.send(
                            detector
                                .try_fault(&mut worker, fault, tests)
                                .map(|fault| (fault, detector.cost(tests))),
                        );
                    }
                });
            }
            drop(sender);
            let cost = jobs.iter().map(|(_, tests)| detector.cost(tests)).sum();
            self.gather(results, jobs.len(), (cost, worker_count), summary)
                .inspect_err(|_| stop.store(true, Relaxed))
        })
    }

    /// Collects the tried faults, and saves them as they come. `cost` is the expected time for all on one
    /// worker.
    fn gather(
        &self,
        results: mpsc::Receiver<Result<(Fault, Duration)>>,
        of: usize,
        (cost, worker_count): (Duration, usize),
        summary: &mut SeedSummary,
    ) -> Result<()> {
        let (started, mut tried, mut spent) = (Instant::now(), Vec::<Fault>::new(), Duration::ZERO);
        let (mut save_at, mut saved, mut results) = (started, 0, results.into_iter());
        let outcome = loop {
            // The estimate starts from the expected pace, weighted as one fault for each worker, so that the
            // first results do not swing it.
            let prior = cost.as_secs_f64() / of as f64;
            let pace = (started.elapsed().as_secs_f64() + prior)
                / (spent.as_secs_f64() + prior * worker_count as f64);
            let left = Duration::try_from_secs_f64(cost.saturating_sub(spent).as_secs_f64() * pace)
                .unwrap_or_default();
            let survivors = tried.iter().filter(|fault| fault.detected_by.is_empty()).count();
            (self.progress)(SeedProgress::Planting { done: tried.len(), of, survivors, left });
            match results.next() {
                Some(Ok((fault, share))) => {
                    tried.push(fault);
                    spent += share;
                }
                Some(Err(error)) => break Err(error),
                None if tried.len() < of => break Err(Interrupted.into()),
                None => break Ok(()),
            }
            let now = Instant::now();
            if now >= save_at {
                self.save(&tried)?;
                (save_at, saved) = (now + now.elapsed() * SAVING_SHARE, tried.len());
            }
        };
        summary.tried = tried.len();
        if saved < tried.len() {
            self.save(&tried)?;
        }
        outcome
    }

    /// The store is read anew, as a run may have brought it up to date meanwhile.
    fn save(&self, tried: &[Fault]) -> Result<()> {
        let writer = Writer::lock(self.store, self.stop, || (self.progress)(SeedProgress::Waiting))?;
        let mut suite = recording_file::open(self.store)?;
        let tried = Succession::new(self.suite, &suite).faults(tried);
        let ids: FxHashSet<_> = tried.iter().map(|fault| fault.id.clone()).collect();
        suite
            .faults
            .retain(|old| !(ids.contains(&old.id) || (self.options.is_fresh && old.mutation.is_some())));
        suite.faults.extend(tried);
        suite.faults.sort_by_cached_key(|fault| {
            fault.mutation.as_ref().map(|at| (fault.method, at.line, fault.id.clone()))
        });
        forget_seeded(&mut suite);
        writer.save(&mut suite, Some(&self.project.root))
    }
}
