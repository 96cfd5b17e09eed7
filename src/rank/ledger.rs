//! Which chains are gone, and what each test has left. Ranking and playback both keep one.

use super::field::{Field, Tally};
use crate::ids::{BundleId, TestId};
use crate::suite::Suite;

#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub tallies: Vec<Tally>,
    /// How many picks cover each bundle.
    pub times_taken: Vec<u32>,
}

impl Ledger {
    pub fn new(field: &Field) -> Self {
        Self { tallies: field.first_tallies.clone(), times_taken: vec![0; field.bundles.count()] }
    }

    /// Takes the chains of a pick. `removed` hears of each bundle that still had a chain in scope.
    pub fn take(&mut self, suite: &Suite, field: &Field, pick: TestId, mut removed: impl FnMut(BundleId)) {
        for &bundle in &suite.covered_by.of_test[pick] {
            self.times_taken[bundle] += 1;
            let tally = field.bundle_tallies[bundle];
            if self.times_taken[bundle] == 1 && tally.chains > 0 {
                field.holders(bundle).iter().for_each(|&holder| self.tallies[holder] -= tally);
                removed(bundle);
            }
        }
    }

    /// Undoes `take`.
    pub fn give_back(&mut self, suite: &Suite, field: &Field, pick: TestId) {
        for &bundle in &suite.covered_by.of_test[pick] {
            self.times_taken[bundle] -= 1;
            let tally = field.bundle_tallies[bundle];
            if self.times_taken[bundle] == 0 && tally.chains > 0 {
                field.holders(bundle).iter().for_each(|&holder| self.tallies[holder] += tally);
            }
        }
    }
}
