//! Tracks which def-use chains the picks have covered, and what each other test would still add.

use super::candidates::{Candidates, Tally};
use super::shared_costs::WorkSet;
use crate::util::ids::{BundleId, TestId};

#[derive(Clone, Debug)]
pub(super) struct RemainingCoverage {
    pub tallies: Vec<Tally>,
    /// How many picks cover each bundle.
    pub times_covered: Vec<u32>,
    /// After each pick, the shared work that the picks so far need.
    paid: Vec<WorkSet>,
}

impl RemainingCoverage {
    pub fn new(candidates: &Candidates) -> Self {
        Self {
            tallies: candidates.initial_tallies.clone(),
            times_covered: vec![0; candidates.bundles.count()],
            paid: Vec::new(),
        }
    }

    pub fn paid(&self) -> WorkSet {
        self.paid.last().copied().unwrap_or(0)
    }

    /// Marks a pick's chains as covered. `on_loss` is called for each bundle that lowers some test's tally.
    pub fn cover(&mut self, candidates: &Candidates, pick: TestId, mut on_loss: impl FnMut(BundleId)) {
        self.paid.push(self.paid() | candidates.shared_costs.needs(pick));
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

    /// Undoes the last `cover`.
    pub fn uncover(&mut self, candidates: &Candidates, pick: TestId) {
        self.paid.pop();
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
