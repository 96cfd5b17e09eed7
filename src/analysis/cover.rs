//! Greedy set cover: few tests that together reach all that some tests reach.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

/// Picks the set that adds the most weight, until none adds any. Of equals, the earlier wins.
///
/// `members` gives the members of each of the `count` sets, and `weights` has one for each member.
/// Returns the place of each pick, with the weight that it adds.
pub(super) fn greedy_cover<I: Iterator<Item = usize>>(
    count: usize,
    members: impl Fn(usize) -> I,
    weights: &[usize],
) -> Vec<(usize, usize)> {
    let (mut is_covered, mut picks) = (FixedBitSet::with_capacity(weights.len()), Vec::new());
    // A gain only falls, so a set's last gain is a bound, and few sets need to be counted again.
    let mut waiting = BinaryHeap::from_iter((0..count).map(|set| (usize::MAX, Reverse(set))));
    while let Some((bound, Reverse(set))) = waiting.pop() {
        let gain = members(set).filter(|&member| !is_covered[member]).map(|member| weights[member]).sum();
        if gain == bound {
            is_covered.extend(members(set));
            picks.push((set, gain));
        } else if gain > 0 {
            waiting.push((gain, Reverse(set)));
        }
    }
    picks
}
