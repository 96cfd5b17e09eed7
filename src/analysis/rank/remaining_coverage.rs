//! Tracks which def-use chains the picks have covered, and what each other test would still add.
//!
//! A *bundle* is a group of chains that exactly the same tests cover. A *pick* is a test that the ranking has
//! placed.

use super::candidates::{Candidates, Tally};
use crate::util::ids::{BundleId, TestId};

#[derive(Clone, Debug)]
pub(super) struct RemainingCoverage {
    pub tallies: Vec<Tally>,
    /// How many picks cover each bundle.
    pub times_covered: Vec<u32>,
}

impl RemainingCoverage {
    pub fn new(candidates: &Candidates) -> Self {
        Self {
            tallies: candidates.initial_tallies.clone(),
            times_covered: vec![0; candidates.bundles.count()],
        }
    }

    /// Marks a pick's chains as covered. `on_loss` is called for each bundle that lowers some test's tally.
    pub fn cover(&mut self, candidates: &Candidates, pick: TestId, mut on_loss: impl FnMut(BundleId)) {
        for &bundle in &candidates.bundles.of_test[pick] {
            self.times_covered[bundle] += 1;
            if let Some(loss) = candidates.loss(bundle, self.times_covered[bundle]) {
                for &test in candidates.covering_tests(bundle) {
                    self.tallies[test] -= loss;
                }
                on_loss(bundle);
            }
        }
    }

    /// Undoes `cover`.
    pub fn uncover(&mut self, candidates: &Candidates, pick: TestId) {
        for &bundle in &candidates.bundles.of_test[pick] {
            if let Some(loss) = candidates.loss(bundle, self.times_covered[bundle]) {
                for &test in candidates.covering_tests(bundle) {
                    self.tallies[test] += loss;
                }
            }
            self.times_covered[bundle] -= 1;
        }
    }
}
