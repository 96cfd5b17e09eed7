//! Which chains are gone, and what each test has left. Ranking and playback both keep one.

use super::field::{Field, Tally};
use crate::ids::{ChainId, TestId};
use crate::suite::Suite;

#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub tallies: Vec<Tally>,
    /// How many picks cover each chain.
    pub times_taken: Vec<u32>,
}

impl Ledger {
    pub fn new(field: &Field) -> Self {
        Self { tallies: field.first_tallies.clone(), times_taken: vec![0; field.worth.len()] }
    }

    /// Takes the chains of a pick. `removed` hears of each that was still there.
    pub fn take(&mut self, suite: &Suite, field: &Field, pick: TestId, mut removed: impl FnMut(ChainId)) {
        for &chain in &suite.covers[pick] {
            self.times_taken[chain] += 1;
            if let (1, Some(worth)) = (self.times_taken[chain], field.worth[chain]) {
                for &holder in &field.holders[chain] {
                    self.tallies[holder].chains -= 1;
                    self.tallies[holder].worth -= u128::from(worth);
                }
                removed(chain);
            }
        }
    }

    /// Undoes `take`.
    pub fn give_back(&mut self, suite: &Suite, field: &Field, pick: TestId) {
        for &chain in &suite.covers[pick] {
            self.times_taken[chain] -= 1;
            if let (0, Some(worth)) = (self.times_taken[chain], field.worth[chain]) {
                for &holder in &field.holders[chain] {
                    self.tallies[holder].chains += 1;
                    self.tallies[holder].worth += u128::from(worth);
                }
            }
        }
    }
}
