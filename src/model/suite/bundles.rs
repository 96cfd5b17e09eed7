//! Chains that exactly the same tests cover, kept together.
//!
//! Straight-line code makes many such chains. A ranking always removes them at once, so it works on bundles.

use std::ops::Index;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::util::ids::{BundleId, ChainId, Id, TestId};
use crate::util::lists::Lists;
use crate::util::parallel::both;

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
        // The sum of a random 128-bit number for each of its tests tells a chain's set of tests from any other.
        let mut sums = vec![(0_u128, 0_u32); chains];
        for test in TestId::all(covers.len()) {
            let share = xxh3_128(&test.0.to_le_bytes());
            for &chain in &covers[test] {
                sums[chain] = (sums[chain].0.wrapping_add(share), sums[chain].1 + 1);
            }
        }
        let (mut known, mut sizes) = (FxHashMap::default(), Vec::new());
        let mut led_by = vec![None; chains];
        let bundle_of = |chain: ChainId| {
            *known.entry(sums[chain].0).or_insert_with(|| {
                sizes.push(sums[chain].1);
                *led_by[chain].insert(BundleId::new(sizes.len() - 1))
            })
        };
        let of_chain: Vec<_> = ChainId::all(chains).map(bundle_of).collect();
        let (count, led_by) = (sizes.len(), &led_by);
        let bundles = move |test: TestId| covers[test].iter().filter_map(move |&chain| led_by[chain]);
        let pairs =
            TestId::all(covers.len()).flat_map(move |test| bundles(test).map(move |bundle| (bundle, test)));
        let (tests, of_test) = both(
            || Lists::group_counted(sizes, pairs),
            || {
                let mut of_test = Lists::default();
                for test in TestId::all(covers.len()) {
                    of_test.push(bundles(test));
                }
                of_test
            },
        );
        let chains = Lists::group(count, ChainId::all(chains).map(|chain| (of_chain[chain], chain)));
        Self { of_chain, of_test, chains, tests }
    }

    /// The bundles of some tests alone, which are in dataset order, with so many `more` chains. `covers` has the places
    /// of each test's chains among those, each of which is a bundle of its own.
    pub fn extended(&self, tests: &[TestId], more: usize, covers: &[Vec<usize>]) -> Self {
        let (first, mut of_test) = (self.count(), Lists::default());
        for test in TestId::all(self.of_test.len()) {
            if let Ok(index) = tests.binary_search(&test) {
                let added = covers[index].iter().map(|place| BundleId::new(first + place));
                of_test.push(self.of_test[test].iter().copied().chain(added));
            } else {
                of_test.push([]);
            }
        }
        let of_chain =
            Vec::from_iter(self.of_chain.iter().copied().chain((first..first + more).map(BundleId::new)));
        let pairs = tests.iter().flat_map(|&test| of_test[test].iter().map(move |&bundle| (bundle, test)));
        let tests = Lists::group(first + more, pairs);
        let chains =
            Lists::group(first + more, ChainId::all(of_chain.len()).map(|chain| (of_chain[chain], chain)));
        Self { of_chain, of_test, chains, tests }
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
