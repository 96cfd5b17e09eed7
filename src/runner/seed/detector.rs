//! Finds the tests that detect a fault. A failure counts only if the test passes without the fault.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::worker::{Outcomes, SeedContext, SeedWorker, Task};
use crate::model::suite::Fault;
use crate::util::ids::TestId;

pub(super) struct Detector<'a> {
    context: &'a SeedContext<'a>,
    /// The baseline: how the tests go on copies that have no fault.
    usual: Outcomes,
    /// For each test file that has been run alone and in reverse, the tests that then fail.
    order_dependent: Mutex<BTreeMap<String, BTreeSet<TestId>>>,
}

impl<'a> Detector<'a> {
    /// All workers run the tests at the same time, which shows those that get in each other's way.
    pub fn new(
        context: &'a SeedContext<'a>,
        workers: &mut [SeedWorker<'_>],
        tests: &[TestId],
    ) -> Result<Self> {
        let task = Task { tests, mutant: None, usual: None, is_reversed: false };
        let runs = std::thread::scope(|scope| {
            let runs: Vec<_> =
                workers.iter_mut().map(|worker| scope.spawn(move || worker.run(task))).collect();
            runs.into_iter()
                .map(|run| run.join().expect("a worker does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut usual = runs[0].clone();
        usual.failed.extend(runs.iter().flat_map(|run| &run.failed));
        usual.passed.retain(|test, _| !usual.failed.contains(test));
        let (_, worst) = runs
            .iter()
            .zip(&*workers)
            .max_by_key(|(run, _)| run.failed.len())
            .context("there is no worker")?;
        ensure!(
            !usual.passed.is_empty(),
            "no selected test passes on a copy of the project, though it has no fault.\n  The command must run pytest, and the tests must do without .git and files outside the project. If they share a port, give --jobs 1.{}",
            worst.log_tail()
        );
        Ok(Self { context, usual, order_dependent: Mutex::default() })
    }

    pub fn can_try(&self, tests: &[TestId]) -> bool {
        tests.iter().any(|test| self.usual.passed.contains_key(test))
    }

    /// The tests that fail on a copy, though they did not when they were recorded.
    pub fn failing_without_fault(&self) -> Vec<TestId> {
        self.usual
            .failed
            .iter()
            .copied()
            .filter(|&test| !self.context.suite.tests[test].has_failed())
            .collect()
    }

    /// How long a fault with these tests should take.
    pub fn cost(&self, tests: &[TestId]) -> Duration {
        self.usual.time_to_first_test / 2
            + tests.iter().filter_map(|test| self.usual.passed.get(test)).sum::<Duration>()
    }

    /// Plants a fault, and returns it with the tests that detect it. `tests` are those that a change to its
    /// method selects.
    pub fn try_fault(&self, worker: &mut SeedWorker<'_>, fault: &Fault, tests: &[TestId]) -> Result<Fault> {
        let (suite, method) = (self.context.suite, fault.method.context("a seeded fault has a method")?);
        let source =
            suite.methods[method].file.as_deref().zip(suite.source_of(method)).zip(fault.mutation.as_ref());
        let ((path, source), mutation) = source.context("a seeded fault has a source")?;
        let text = mutation.applied_to(source).context("a seeded fault fits its source")?;
        let tests: Vec<_> =
            tests.iter().copied().filter(|test| self.usual.passed.contains_key(test)).collect();
        let task =
            Task { tests: &tests, mutant: Some((path, &text)), usual: Some(&self.usual), is_reversed: false };
        let mut outcomes = worker.run(task)?;
        if tests.len() < self.usual.passed.len() && self.has_order_dependent(worker, &outcomes.failed)? {
            outcomes =
                worker.run(Task { tests: &Vec::from_iter(self.usual.passed.keys().copied()), ..task })?;
        }
        Ok(Fault {
            detected_by: outcomes.failed.into_iter().collect(),
            hangs: outcomes.hangs,
            ..fault.clone()
        })
    }

    /// Whether one of the tests may have failed only because another, on which it relies, was not selected.
    fn has_order_dependent(&self, worker: &mut SeedWorker<'_>, failed: &BTreeSet<TestId>) -> Result<bool> {
        let file_of = |test: &TestId| self.context.provenance.file_of(self.context.suite.test_id(*test));
        let known = || self.order_dependent.lock().expect("a worker does not panic");
        for file in BTreeSet::from_iter(failed.iter().map(file_of)) {
            if !known().contains_key(&file) {
                let tests: Vec<_> =
                    self.usual.passed.keys().copied().filter(|test| file_of(test) == file).collect();
                let alone = worker.run(Task {
                    tests: &tests,
                    mutant: None,
                    usual: Some(&self.usual),
                    is_reversed: true,
                })?;
                known().insert(file.clone(), alone.failed);
            }
            if !known()[&file].is_disjoint(failed) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
