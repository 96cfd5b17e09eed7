//! What running some tests costs: their own times, and once each that of the shared work which they need.

use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::Suite;
use crate::util::ids::{Id, SharedWorkId, TestId};

impl Suite {
    /// For each test in turn, the shared work with a time that it is the first to need, directly or not.
    pub(crate) fn first_needs(
        &self,
        order: impl IntoIterator<Item = TestId>,
    ) -> impl Iterator<Item = (TestId, Vec<SharedWorkId>)> {
        let all = &self.recording.shared_work;
        let has_times = all.iter().any(|work| work.time.is_some());
        let (mut is_done, mut ahead) = (FixedBitSet::with_capacity(all.len()), Vec::new());
        order.into_iter().map(move |test| {
            let mut needs = Vec::new();
            if has_times {
                ahead.extend_from_slice(&self.tests[test].dependencies.relies_on);
            }
            while let Some(work) = ahead.pop() {
                if !is_done.put(work.index()) {
                    ahead.extend_from_slice(&all[work].dependencies.relies_on);
                    needs.extend(all[work].time.map(|_| work));
                }
            }
            (test, needs)
        })
    }

    pub(crate) fn time_of_work(&self, work: &[SharedWorkId]) -> Duration {
        work.iter().filter_map(|&id| self.recording.shared_work[id].time).sum()
    }

    /// For each test in turn, its time with that of the shared work which it is the first to need.
    pub(crate) fn times_in_order(
        &self,
        order: impl IntoIterator<Item = TestId>,
    ) -> impl Iterator<Item = Option<Duration>> {
        self.first_needs(order).map(|(test, needs)| Some(self.tests[test].time? + self.time_of_work(&needs)))
    }

    /// The time of a run of these tests, if each has one. A test that the usual command leaves out takes none.
    pub(crate) fn time_of(&self, tests: impl IntoIterator<Item = TestId>) -> Option<Duration> {
        self.times_in_order(tests.into_iter().filter(|&test| !self.is_usually_left_out(test))).sum()
    }

    /// The time of the skipped tests, and of the shared work that only they need.
    pub(crate) fn time_saved(&self, needed: &[TestId], skipped: &[TestId]) -> Duration {
        self.times_in_order([needed, skipped].concat()).skip(needed.len()).flatten().sum()
    }
}
