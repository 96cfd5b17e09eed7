//! Which chains are gone, and what each test has left. Ranking and playback both keep one.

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

    /// Takes the chains of a pick. `lessened` hears of each bundle whose holders lose something by it.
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

    /// Undoes `take`.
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
