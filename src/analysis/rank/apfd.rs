//! Computes APFD and APFDc: how soon an order finds its targets, which are faults or else chains.
//!
//! APFD is the average percentage of faults detected. APFDc counts the tests' time instead of their number.

use crate::model::suite::Suite;
use crate::util::ids::{Id, TestId};

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    /// m: the targets that some ranked test finds.
    pub targets: usize,
    /// The targets found after 0, 1, … n tests.
    pub found: Vec<u32>,
    /// The targets found after 0, 1, … n tests in dataset order.
    pub found_unordered: Vec<u32>,
    /// APFD's sum of TF (each target's first finding position) after each number of steps.
    /// The tests that are not yet picked count in dataset order.
    position_sums: Vec<u64>,
    /// For each target, the place of its first finder in the order, and its first finder in the dataset. Sorted.
    firsts: Vec<(usize, TestId)>,
}

impl Curve {
    /// Each target lists the tests that find it, in dataset order. `None` if no ranked test finds any.
    pub fn new<'a>(
        suite: &Suite,
        order: &[TestId],
        targets: impl Iterator<Item = &'a [TestId]>,
    ) -> Option<Self> {
        let mut places = vec![None; suite.tests.len()];
        for (place, &test) in order.iter().enumerate() {
            places[test] = Some(place);
        }
        // For each target: its first finder in the order, and in the dataset.
        let mut firsts: Vec<(usize, TestId)> = targets
            .filter_map(|finders| {
                let earliest = *finders.iter().find(|&&test| places[test].is_some())?;
                Some((finders.iter().filter_map(|&test| places[test]).min()?, earliest))
            })
            .collect();
        if firsts.is_empty() {
            return None;
        }
        firsts.sort_unstable();
        let (mut waiting, mut unfound) = (Counts::new(suite.tests.len()), Counts::new(suite.tests.len()));
        for &test in order {
            waiting.add(test, 1);
        }
        for &(_, earliest) in &firsts {
            unfound.add(earliest, 1);
        }

        let mut found_unordered = vec![0; order.len() + 1];
        for &(_, earliest) in &firsts {
            found_unordered[waiting.up_to(earliest) as usize] += 1;
        }
        for tests in 1..=order.len() {
            found_unordered[tests] += found_unordered[tests - 1];
        }

        let mut sum: u64 = firsts.iter().map(|&(_, earliest)| waiting.up_to(earliest)).sum();
        let (mut found, mut position_sums, mut next) = (vec![0], vec![sum], 0);
        for (place, &pick) in order.iter().enumerate() {
            while let Some(&(_, earliest)) = firsts.get(next).filter(|first| first.0 == place) {
                sum -= waiting.up_to(earliest) - 1;
                unfound.add(earliest, -1);
                next += 1;
            }
            // The pick jumps ahead of the first finders that come before it in the dataset.
            sum += unfound.up_to(pick);
            waiting.add(pick, -1);
            found.push(next as u32);
            position_sums.push(sum);
        }
        Some(Self { targets: firsts.len(), found, found_unordered, position_sums, firsts })
    }

    /// n: the number of ranked tests.
    pub fn tests(&self) -> usize {
        self.found.len() - 1
    }

    /// The APFD of the first `done` picks followed by the waiting tests in dataset order.
    pub fn live_apfd(&self, done: usize) -> f64 {
        let (n, m) = (self.tests() as u64, self.targets as u64);
        (2 * n * m + m - 2 * self.position_sums[done]) as f64 / (2 * n * m) as f64
    }

    /// The targets found after 0, 1, … n tests of the order that `live_apfd` measures. `waiting` is sorted.
    pub fn live_found(&self, waiting: &[TestId]) -> Vec<u32> {
        let done = self.tests() - waiting.len();
        let mut found = self.found[..=done].to_vec();
        found.resize(self.found.len(), 0);
        for (_, earliest) in &self.firsts[self.found[done] as usize..] {
            found[done + waiting.partition_point(|test| test <= earliest)] += 1;
        }
        for tests in done + 1..found.len() {
            found[tests] += found[tests - 1];
        }
        found
    }

    pub fn apfd(&self) -> f64 {
        self.live_apfd(self.tests())
    }

    /// `None` unless every test has a time, and their sum is above 0.
    pub fn apfdc(&self, suite: &Suite, order: impl Iterator<Item = TestId>) -> Option<f64> {
        let (mut total, mut twice_area) = (0, 0);
        for (time, found) in suite.times_in_order(order).zip(self.found.windows(2)) {
            let time = time?.as_nanos();
            total += time;
            twice_area += time * u128::from(found[0] + found[1]);
        }
        (total > 0).then(|| twice_area as f64 / (2 * total * self.targets as u128) as f64)
    }
}

/// A Fenwick tree: a count for each test, with quick sums over the dataset's first tests.
struct Counts(Vec<u32>);

impl Counts {
    fn new(tests: usize) -> Self {
        Self(vec![0; tests])
    }

    fn add(&mut self, test: TestId, amount: i32) {
        let mut index = test.index();
        while let Some(count) = self.0.get_mut(index) {
            *count = count.wrapping_add_signed(amount);
            index |= index + 1;
        }
    }

    /// The sum of the counts up to and including `test`.
    fn up_to(&self, test: TestId) -> u64 {
        let indices = std::iter::successors(Some(test.index()), |index| (index & (index + 1)).checked_sub(1));
        indices.map(|index| u64::from(self.0[index])).sum()
    }
}
