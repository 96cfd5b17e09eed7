//! Looks a partial or reordered run over for signs that a full run would have ended otherwise.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::select::judges;
use crate::language::index::SourceIndex;
use crate::model::names::TestName;
use crate::model::suite::{Dependents, Input, Outcome, Pending, Suite, WorkKind};
use crate::runner::plan::Plan;
use crate::runner::record::{Ending, Recorded};
use crate::workspace::edits::state;

pub(super) struct Review<'a> {
    /// The recording from before the run. For the first run, that run's own.
    pub known: &'a Suite,
    pub plan: &'a Plan,
    pub run: &'a Recorded,
}

/// The ids of the tests that leave each state changed.
fn writers(suite: &Suite) -> BTreeMap<&Input, BTreeSet<&str>> {
    let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for test in &suite.tests {
        for state in &test.dependencies.leaves {
            found.entry(state).or_default().insert(test.id.as_str());
        }
    }
    found
}

impl Review<'_> {
    fn ran(&self) -> impl Iterator<Item = &str> {
        self.run.suite.tests.iter().filter(|test| test.outcome.is_some()).map(|test| test.id.as_str())
    }

    /// The ids of all tests, be they known or newly collected.
    fn all(&self) -> impl Iterator<Item = &str> {
        self.known.tests.iter().chain(&self.run.suite.tests).map(|test| test.id.as_str())
    }

    fn is_partial(&self) -> bool {
        !self.plan.skip.is_empty() || self.plan.shard.count > 1
    }

    /// A plan for these tests in the runner's own order, with all test files collected.
    fn in_own_order<'t>(&self, tests: impl IntoIterator<Item = &'t str>) -> Plan {
        let wanted = BTreeSet::from_iter(tests);
        Plan {
            order: wanted.iter().map(|&id| (id.into(), Default::default())).collect(),
            skip: BTreeSet::from_iter(self.all()).difference(&wanted).map(|&id| id.into()).collect(),
            keep_order: true,
            ..self.plan.with_all_files()
        }
    }

    /// The run again in the runner's own order, with more tests.
    pub fn widened(&self, more: &[String]) -> Plan {
        let planned = if self.plan.budget.is_none() { &self.plan.order[..] } else { &[] };
        let planned = planned.iter().map(|(id, _)| id.as_str());
        self.in_own_order(planned.chain(self.ran()).chain(more.iter().map(String::as_str)))
    }

    /// A plan with these importers too, unless each has had its turn or the run was cut short on request.
    pub fn with_importers(&self, importers: &[String]) -> Option<Plan> {
        let Plan { skip, shard, budget, fail_fast, .. } = self.plan;
        let (skipped, observed) = (BTreeSet::from_iter(skip), &self.run.observed);
        let has_failed = !observed.status.success();
        let is_cut =
            shard.count > 1 || budget.is_some() || (*fail_fast && has_failed) || observed.report.is_none();
        (!is_cut && importers.iter().any(|id| skipped.contains(id))).then(|| self.widened(importers))
    }

    /// If the command has failed though no test did, something may have judged it for being partial.
    pub fn whole_run_if_misjudged(&self) -> Option<Plan> {
        let Recorded { observed, suite, .. } = self.run;
        let is_unowned = observed.ending() == Some(Ending::Finished)
            && !observed.status.success()
            && !suite.tests.iter().any(|test| test.has_failed());
        let is_cut_on_request = self.plan.shard.count > 1 || self.plan.budget.is_some();
        let has_judge_seen_all =
            !judges(suite).is_empty() && suite.tests.iter().all(|test| test.outcome.is_some());
        (is_unowned && self.is_partial() && !is_cut_on_request && !has_judge_seen_all)
            .then(|| self.in_own_order(self.all()))
    }

    /// Some state that the run has newly left changed, and the tests that read any such state. `None` if those have
    /// all run, in the runner's order.
    pub fn readers_of_new_state(&self, is_edited: impl Fn(&str) -> bool) -> Option<(Input, Vec<String>)> {
        let (known, fresh) = (self.known, &self.run.suite);
        let [old_writers, new_writers] = [known, fresh].map(writers);
        let mut states = BTreeSet::new();
        for test in &fresh.tests {
            // In a partial run another test is the first to fill a cache, which is no news.
            let is_news = |state: &&Input| {
                old_writers.get(*state).is_none_or(|ids| {
                    ids.len() <= state::MOST_WRITERS && !ids.contains(test.id.as_str()) && is_edited(&test.id)
                })
            };
            states.extend(test.dependencies.leaves.iter().filter(is_news).map(|state| (state, None)));
        }
        for work in fresh.recording.shared_work.iter().filter(|work| work.key.kind == WorkKind::Import) {
            let before = known.recording.find_work(WorkKind::Import, &work.key.name);
            let is_news = |state: &&Input| {
                before.is_none_or(|id| !known.recording.shared_work[id].dependencies.leaves.contains(state))
            };
            states.extend(
                work.dependencies.leaves.iter().filter(is_news).map(|state| (state, Some(&work.key))),
            );
        }
        if states.is_empty() {
            return None;
        }
        let (index, ran) =
            (SourceIndex::new(known, crate::language::of(&known.recording)), BTreeSet::from_iter(self.ran()));
        let (mut cause, mut readers) = (None, Vec::new());
        for (state, import) in states {
            let importers = Dependents::new(known, |work| Some(&work.key) == import);
            let is_writer = |id: &str| new_writers.get(state).is_some_and(|ids| ids.contains(id));
            // An import comes before all tests, whatever their order.
            let is_in_order = self.plan.keep_order || import.is_some();
            for reader in state::readers(&index, state) {
                let id = known.test_id(reader);
                let has_seen_it = (ran.contains(id) && is_in_order)
                    || is_writer(id)
                    || importers.origin(known, reader).is_some();
                if !has_seen_it {
                    cause.get_or_insert(state);
                    readers.push(id.to_owned());
                }
            }
        }
        Some((cause?.clone(), readers))
    }

    /// The tests that may have failed, or been skipped, only because others were left out or moved.
    pub fn suspects(&self) -> Vec<String> {
        let is_as_in_full_run = self.plan.keep_order && !self.is_partial();
        if is_as_in_full_run
            || !matches!(self.run.observed.ending(), Some(Ending::Finished | Ending::Stopped))
        {
            return Vec::new();
        }
        let known = self.known.tests_by_id();
        let has_failed_in_file = |id: &str| {
            self.known
                .tests
                .iter()
                .any(|test| test.has_failed() && TestName::of(&test.id).file == TestName::of(id).file)
        };
        let is_newly_skipped = |id: &str| match known.get(id).map(|&test| &self.known.tests[test]) {
            Some(old) if old.outcome == Some(Outcome::Skipped) || old.pending == Some(Pending::Skipped) => {
                has_failed_in_file(id)
            }
            _ => true,
        };
        let tests = self.run.suite.tests.iter().filter(|test| {
            test.has_failed()
                || (test.outcome == Some(Outcome::Skipped)
                    && test.run_order.is_some()
                    && is_newly_skipped(&test.id))
        });
        tests.map(|test| test.id.clone()).collect()
    }

    /// The tests in the files of these.
    pub fn neighbours(&self, tests: &[String]) -> Vec<String> {
        let files = BTreeSet::from_iter(tests.iter().map(|id| TestName::of(id).file));
        self.all().filter(|id| files.contains(TestName::of(id).file)).map(str::to_owned).collect()
    }

    /// A plan to try the suspects' files again. `None` if they have just run in that very way.
    pub fn retrial(&self, suspects: &[String]) -> Option<Plan> {
        let (tests, ran) = (self.neighbours(suspects), BTreeSet::from_iter(self.ran()));
        let is_repeat = self.plan.keep_order
            && self.plan.unneeded_files.is_empty()
            && tests.iter().all(|id| ran.contains(id.as_str()));
        let plan = self.in_own_order(tests.iter().map(String::as_str));
        (!is_repeat).then_some(Plan { fail_fast: false, budget: None, ..plan })
    }

    /// The suspects that have fared otherwise in the retrial.
    pub fn cleared(&self, suspects: &[String], retrial: &Recorded) -> Vec<String> {
        let (first, second) = (self.run.suite.tests_by_id(), retrial.suite.tests_by_id());
        let is_cleared = |id: &&String| {
            let before = self.run.suite.tests[first[id.as_str()]].outcome;
            let collector = retrial.observed.collectors.get(*id).map(|collector| collector.outcome);
            let now = collector.or_else(|| retrial.suite.tests[*second.get(id.as_str())?].outcome);
            now.is_some_and(|now| {
                now != Outcome::Skipped && (!now.is_failure() || before == Some(Outcome::Skipped))
            })
        };
        suspects.iter().filter(is_cleared).cloned().collect()
    }
}
