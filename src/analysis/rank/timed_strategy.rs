//! Estimates how likely each chain is to expose a fault, for the `timed` strategy.
//!
//! Fault scores are fixed-point integers, so that rounding never decides an order. They are relative: each
//! changed method has 1 in all, so a test's sum can be above 1.

use fixedbitset::FixedBitSet;

use crate::model::suite::{Bundles, Suite};
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::parallel;

/// A chain's fault score is discounted for each test that covers it, up to this many times.
const MOST_COUNTED_PASSES: u32 = 32;
/// Each discount updates all tests that cover the chain. A large ranking discounts less often, to stay within this many.
const MOST_UPDATES: usize = 32_000_000;
/// Every divisor in `score_after_passes` divides this, so that each division is exact.
const EXACT: u128 = 144_403_552_893_600 / 2;
/// A changed method's fault score, before it is scaled by `EXACT`. Most small chain counts divide it.
const WHOLE: u128 = 720_720 << 20;
/// The changes together are this many times as likely to be faulty as all others in scope.
const OTHERS: u128 = 10;
/// A chain at an edited line is this many times as likely to be faulty as its method's other chains.
const EDITED: u128 = 1000;

/// The fault score that is left after `times` tests have covered a chain and passed: 1, 1/3, 1/6, 1/10…
///
/// If a test's chance to expose a fault there is unknown, and so uniform, the next is the first to do so
/// with the chance 1 / ((times + 1) × (times + 2)).
pub(super) fn score_after_passes(fault_score: u128, times: u32) -> u128 {
    let times = u128::from(times.min(MOST_COUNTED_PASSES));
    fault_score / ((times + 1) * (times + 2) / 2)
}

/// Converts from fixed point to a number in which one changed method has 1.
pub(crate) fn as_fault_score(fault_score: u128) -> f64 {
    fault_score as f64 / (WHOLE * EXACT) as f64
}

/// The changed methods and lines, where a fault is expected. Both lists are sorted.
pub(crate) struct ChangedCode<'a> {
    pub changed: &'a [MethodId],
    /// The chains at the edited lines.
    pub edited: Vec<ChainId>,
    /// Each edit that some test reaches: its place in `Edits::list`, and those tests.
    pub edits: Vec<(usize, &'a FixedBitSet)>,
    /// How many of those are to no method.
    pub other_edits: usize,
}

/// Stands for a chain where the suite has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Placeholder {
    /// A changed method with no chain. The tests that call it cover this.
    Method(MethodId),
    /// The edit with this place in `Edits::list`. The tests that reach it cover this.
    Edit(usize),
}

#[derive(Debug)]
pub(crate) struct FaultScores {
    /// The fault score of each of the suite's chains, and then of each placeholder chain.
    pub of_chain: Vec<u128>,
    /// Sorted.
    pub placeholders: Vec<Placeholder>,
    /// How many times a chain is discounted.
    pub counted_passes: u32,
}

impl FaultScores {
    /// With no change, every method counts as changed.
    pub fn new(suite: &Suite, changed_code: &ChangedCode<'_>, in_scope: impl Fn(ChainId) -> bool) -> Self {
        let changed = changed_code.changed;
        let changes = changed.len() + changed_code.other_edits;
        let shares =
            |chain: ChainId| if changed_code.edited.binary_search(&chain).is_ok() { EDITED } else { 1 };
        let is_changed = |method: Option<MethodId>| {
            changes == 0 || method.is_some_and(|method| changed.binary_search(&method).is_ok())
        };
        // Chains that belong to no method form one extra group.
        let group = |chain: ChainId| suite.chains[chain].method.map_or(suite.methods.len(), Id::index);
        let mut sizes = vec![0_u128; suite.methods.len() + 1];
        for chain in ChainId::all(suite.chains.len()).filter(|&chain| in_scope(chain)) {
            sizes[group(chain)] += shares(chain);
        }
        let owners = suite.all_methods().map(Some).chain([None]);
        let others = owners.zip(&sizes).filter(|&(method, &size)| size > 0 && !is_changed(method)).count();
        let of_other = WHOLE * changes as u128 / (OTHERS * others.max(1) as u128);
        let fault_score = |chain: ChainId| {
            if !in_scope(chain) {
                return 0;
            }
            let of_method = if is_changed(suite.chains[chain].method) { WHOLE } else { of_other };
            (of_method * shares(chain) / sizes[group(chain)]).max(1) * EXACT
        };
        let (mut of_chain, mut placeholders) =
            (Vec::from_iter(ChainId::all(suite.chains.len()).map(fault_score)), Vec::new());
        for method in
            suite.all_methods().filter(|&method| sizes[method.index()] == 0 && is_changed(Some(method)))
        {
            of_chain.push(WHOLE * EXACT);
            placeholders.push(Placeholder::Method(method));
        }
        for &(edit, tests) in &changed_code.edits {
            // The fewer tests reach an edit, the more its fault depends on each to show.
            of_chain.push((WHOLE + WHOLE / tests.count_ones(..) as u128) * EXACT);
            placeholders.push(Placeholder::Edit(edit));
        }
        Self::of(of_chain, placeholders)
    }

    pub fn of(of_chain: Vec<u128>, placeholders: Vec<Placeholder>) -> Self {
        Self { of_chain, placeholders, counted_passes: MOST_COUNTED_PASSES }
    }

    /// `updates` is how many it takes to discount every chain once.
    pub fn limit_passes(&mut self, updates: usize) {
        self.counted_passes = (MOST_UPDATES / updates.max(1)).clamp(2, MOST_COUNTED_PASSES as usize) as u32;
    }

    /// What is left of a chain's fault score after so many picks have covered it.
    pub fn left(&self, chain: ChainId, times: u32) -> u128 {
        score_after_passes(self.of_chain[chain], times.min(self.counted_passes))
    }

    /// The candidates' coverage, with the placeholder chains added.
    pub fn bundles(&self, suite: &Suite, changed_code: &ChangedCode<'_>, candidates: &[TestId]) -> Bundles {
        let methods = self.placeholders.len() - changed_code.edits.len();
        let covers = parallel::map(candidates, |&test| {
            let called = if methods == 0 { Vec::new() } else { suite.grammar.methods_called(test) };
            let called = called
                .into_iter()
                .filter_map(|method| self.placeholders.binary_search(&Placeholder::Method(method)).ok());
            let reached = changed_code
                .edits
                .iter()
                .zip(methods..)
                .filter(|((_, tests), _)| tests.contains(test.index()));
            called.chain(reached.map(|(_, place)| place)).collect()
        });
        suite.covered_by.extended(candidates, self.placeholders.len(), &covers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discounting_loses_nothing_to_rounding() {
        for times in 0..=MOST_COUNTED_PASSES {
            assert_eq!(score_after_passes(EXACT, times) * u128::from((times + 1) * (times + 2) / 2), EXACT);
        }
    }
}
