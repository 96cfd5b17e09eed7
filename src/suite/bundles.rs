//! Chains that exactly the same tests cover, kept together.
//!
//! Straight-line code makes many such chains. A ranking always removes them at once, so it works on bundles.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::ids::{BundleId, ChainId, Id, TestId};
use crate::lists::Lists;

/// Indexed by a chain, it gives the tests that cover it, in dataset order.
#[derive(Debug)]
pub(crate) struct Bundles {
    pub of_chain: Vec<BundleId>,
    pub of_test: Lists<TestId, BundleId>,
    pub chains: Lists<BundleId, ChainId>,
    pub tests: Lists<BundleId, TestId>,
}

impl Bundles {
    pub fn new(chains: usize, covers: &Lists<TestId, ChainId>) -> Self {
        let pairs =
            TestId::all(covers.len()).flat_map(|test| covers[test].iter().map(move |&chain| (chain, test)));
        let covered_by = Lists::group(chains, pairs);
        let mut tests = Lists::default();
        let mut known = FxHashMap::default();
        let bundle_of = |chain| {
            *known.entry(&covered_by[chain]).or_insert_with(|| {
                tests.push(covered_by[chain].iter().copied());
                BundleId::new(tests.len() - 1)
            })
        };
        let of_chain: Vec<_> = ChainId::all(chains).map(bundle_of).collect();
        let pairs = BundleId::all(tests.len())
            .flat_map(|bundle| tests[bundle].iter().map(move |&test| (test, bundle)));
        Self {
            of_test: Lists::group(covers.len(), pairs),
            chains: Lists::group(tests.len(), ChainId::all(chains).map(|chain| (of_chain[chain], chain))),
            of_chain,
            tests,
        }
    }

    pub fn count(&self) -> usize {
        self.tests.len()
    }
}

impl Index<ChainId> for Bundles {
    type Output = [TestId];

    fn index(&self, chain: ChainId) -> &[TestId] {
        &self.tests[self.of_chain[chain]]
    }
}
