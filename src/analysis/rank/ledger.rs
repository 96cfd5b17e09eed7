//! Which chains are gone, and what each test has left. Ranking and playback both keep one.

use super::field::{Field, Tally};
use crate::util::ids::{BundleId, TestId};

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

    /// Takes the chains of a pick. `lessened` hears of each bundle whose holders lose something by it.
    pub fn take(&mut self, field: &Field, pick: TestId, mut lessened: impl FnMut(BundleId)) {
        for &bundle in &field.bundles.of_test[pick] {
            self.times_taken[bundle] += 1;
            if let Some(loss) = field.loss(bundle, self.times_taken[bundle]) {
                field.holders(bundle).iter().for_each(|&holder| self.tallies[holder] -= loss);
                lessened(bundle);
            }
        }
    }

    /// Undoes `take`.
    pub fn give_back(&mut self, field: &Field, pick: TestId) {
        for &bundle in &field.bundles.of_test[pick] {
            if let Some(loss) = field.loss(bundle, self.times_taken[bundle]) {
                field.holders(bundle).iter().for_each(|&holder| self.tallies[holder] += loss);
            }
            self.times_taken[bundle] -= 1;
        }
    }
}
