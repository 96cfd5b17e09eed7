//! Estimates how likely each chain is to expose a fault, for the `timed` strategy.
//!
//! Probabilities are fixed-point integers, so that rounding never decides an order. They are relative: each
//! changed method has 1 in all, so a test's sum can be above 1.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value.

use crate::model::suite::{Bundles, Suite};
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::lists::Lists;

/// A chain's probability is discounted for each test that covers it, up to this many times.
pub(super) const MOST_COUNTED_PASSES: u32 = 32;
/// Every divisor in `probability_after_passes` divides this, so that each division is exact.
const EXACT: u128 = 144_403_552_893_600 / 2;
/// A changed method's probability, before it is scaled by `EXACT`. Most small chain counts divide it.
const WHOLE: u128 = 720_720 << 20;
/// The changed methods together are this many times as likely to be faulty as all others in scope.
const OTHERS: u128 = 10;
/// A chain at an edited line is this many times as likely to be faulty as its method's other chains.
const EDITED: u128 = 1000;

/// The probability that is left after `times` tests have covered a chain and passed: 1, 1/3, 1/6, 1/10…
///
/// If a test's chance to expose a fault there is unknown, and so uniform, the next is the first to do so
/// with the chance 1 / ((times + 1) × (times + 2)).
pub(crate) fn probability_after_passes(probability: u128, times: u32) -> u128 {
    let times = u128::from(times.min(MOST_COUNTED_PASSES));
    probability / ((times + 1) * (times + 2) / 2)
}

/// Converts from fixed point to a number in which one changed method has 1.
pub(crate) fn as_probability(probability: u128) -> f64 {
    probability as f64 / (WHOLE * EXACT) as f64
}

/// The changed methods and lines, where a fault is expected. Both lists are sorted.
pub(crate) struct ChangedCode<'a> {
    pub changed: &'a [MethodId],
    /// The chains at the edited lines.
    pub edited: Vec<ChainId>,
}

#[derive(Debug)]
pub(crate) struct FaultProbabilities {
    /// The probability of each of the suite's chains, and then of each placeholder chain.
    pub of_chain: Vec<u128>,
    /// Changed methods with no chain. Each gets a placeholder chain, which the tests that call it cover.
    pub changed_methods_without_chains: Vec<MethodId>,
}

impl FaultProbabilities {
    /// With no change, every method counts as changed.
    pub fn new(suite: &Suite, changed_code: &ChangedCode<'_>, in_scope: impl Fn(ChainId) -> bool) -> Self {
        let changed = changed_code.changed;
        let shares =
            |chain: ChainId| if changed_code.edited.binary_search(&chain).is_ok() { EDITED } else { 1 };
        let is_changed = |method: Option<MethodId>| {
            changed.is_empty() || method.is_some_and(|method| changed.binary_search(&method).is_ok())
        };
        // Chains that belong to no method form one extra group.
        let group = |chain: ChainId| suite.chains[chain].method.map_or(suite.methods.len(), Id::index);
        let mut sizes = vec![0_u128; suite.methods.len() + 1];
        for chain in ChainId::all(suite.chains.len()).filter(|&chain| in_scope(chain)) {
            sizes[group(chain)] += shares(chain);
        }
        let owners = suite.all_methods().map(Some).chain([None]);
        let others = owners.zip(&sizes).filter(|&(method, &size)| size > 0 && !is_changed(method)).count();
        let of_other = WHOLE * changed.len() as u128 / (OTHERS * others.max(1) as u128);
        let probability = |chain: ChainId| {
            if !in_scope(chain) {
                return 0;
            }
            let of_method = if is_changed(suite.chains[chain].method) { WHOLE } else { of_other };
            (of_method * shares(chain) / sizes[group(chain)]).max(1) * EXACT
        };
        let changed_methods_without_chains: Vec<_> = suite
            .all_methods()
            .filter(|&method| sizes[method.index()] == 0 && is_changed(Some(method)))
            .collect();
        let of_chain = ChainId::all(suite.chains.len())
            .map(probability)
            .chain(changed_methods_without_chains.iter().map(|_| WHOLE * EXACT))
            .collect();
        Self { of_chain, changed_methods_without_chains }
    }

    /// The candidates' coverage, with the placeholder chains added.
    pub fn bundles(&self, suite: &Suite, candidates: &[TestId]) -> Bundles {
        let mut covers = Lists::default();
        for test in suite.all_tests() {
            if candidates.binary_search(&test).is_err() {
                covers.push([]);
                continue;
            }
            let called = suite
                .grammar
                .methods_called(test)
                .into_iter()
                .filter_map(|method| self.changed_methods_without_chains.binary_search(&method).ok());
            covers.push(
                suite.covers[test]
                    .iter()
                    .copied()
                    .chain(called.map(|index| ChainId::new(suite.chains.len() + index))),
            );
        }
        Bundles::new(self.of_chain.len(), &covers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discounting_loses_nothing_to_rounding() {
        for times in 0..=MOST_COUNTED_PASSES {
            assert_eq!(
                probability_after_passes(EXACT, times) * u128::from((times + 1) * (times + 2) / 2),
                EXACT
            );
        }
    }
}
