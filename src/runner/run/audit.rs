//! `--audit`: after a run of all tests, finds the failures that selection would have skipped.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::analysis::answer::Answer;
use crate::model::suite::{Outcome, Suite};

/// What selection would have done to a run of all tests.
pub(crate) struct Audit {
    pub would_skip: usize,
    pub would_save: Duration,
    /// The failed tests that it would have skipped.
    pub missed: Vec<String>,
}

impl Audit {
    pub(super) fn new(suite: &Suite, answer: &Answer, results: &FxHashMap<String, Outcome>) -> Self {
        let unselected = suite.all_tests().filter(|&test| answer.ranking.place(test).is_none());
        let spared: Vec<_> = unselected.filter(|&test| results.contains_key(suite.test_id(test))).collect();
        let missed =
            spared.iter().map(|&test| suite.test_id(test).to_owned()).filter(|id| results[id].is_failure());
        let would_save = suite.time_saved(answer.selected(), &spared);
        Self { would_skip: spared.len(), would_save, missed: missed.collect() }
    }
}
