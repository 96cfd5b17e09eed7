//! How a run has gone.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::analysis::answer::Answer;
use crate::model::suite::{Outcome, Pending, Suite};
use crate::util::ids::TestId;

#[derive(Default)]
pub(crate) struct Summary {
    pub results: FxHashMap<String, Outcome>,
    /// The tests that did not need to run, and their time.
    pub skipped: usize,
    pub saved: Duration,
    /// Those that did need to, and have not.
    pub pending: usize,
    pub left_out: usize,
    /// The command, unless the user has just typed it.
    pub command: Option<String>,
    /// In an audit: the tests that selection would have skipped, their time, and those of them that failed.
    pub audited: Option<(usize, Duration, Vec<String>)>,
    /// The ids of the methods that have got a past fault.
    pub blamed: Vec<String>,
    /// Those whose methods were edited.
    pub dropped_faults: usize,
    /// There was no recording before.
    pub is_first: bool,
    pub was_interrupted: bool,
    /// Why the run has failed, if no test says so.
    pub trouble: Option<String>,
}

impl Summary {
    pub fn failures(&self) -> usize {
        self.results.values().filter(|outcome| outcome.is_failure()).count()
    }

    pub(super) fn audit(&mut self, suite: &Suite, answer: &Answer) {
        let unselected = suite
            .all_tests()
            .filter(|&test| answer.ranking.place(test).is_none())
            .map(|test| &suite.tests[test]);
        let spared: Vec<_> = unselected.filter(|test| self.results.contains_key(&test.id)).collect();
        let missed = spared.iter().map(|test| test.id.clone()).filter(|id| self.results[id].is_failure());
        self.audited =
            Some((spared.len(), spared.iter().filter_map(|test| test.time).sum(), missed.collect()));
    }

    pub(super) fn count(&mut self, suite: &Suite, is_gone: impl Fn(TestId) -> bool) {
        let unrun = suite.all_tests().filter(|&test| !is_gone(test)).map(|test| &suite.tests[test]);
        let unrun: Vec<_> = unrun.filter(|test| !self.results.contains_key(&test.id)).collect();
        let count = |pending| unrun.iter().filter(|test| test.pending == pending).count();
        (self.skipped, self.pending, self.left_out) =
            (count(None), count(Some(Pending::NotReached)), count(Some(Pending::LeftOut)));
        self.saved = unrun.iter().filter(|test| test.pending.is_none()).filter_map(|test| test.time).sum();
    }
}
