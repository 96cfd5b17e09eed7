//! A tournament tree, which finds the best of many scores that may rise as well as fall.

use super::ratio::Ratio;

/// Entrants are numbered from 0. The lower number wins a tie, and one with no score is out.
pub(super) struct Tournament {
    scores: Vec<Option<Ratio>>,
    /// The winner at each node. The root is node 1, and the leaves are the second half.
    winners: Vec<u32>,
    /// Kept between updates only for its allocation.
    replaying: Vec<usize>,
}

impl Tournament {
    pub fn new(entrants: usize) -> Self {
        let leaves = entrants.next_power_of_two();
        let mut winners: Vec<u32> = (0..leaves as u32).chain(0..leaves as u32).collect();
        // A match that is never replayed must still be won by one of its own entrants.
        for node in (1..leaves).rev() {
            winners[node] = winners[2 * node];
        }
        Self { scores: vec![None; leaves], winners, replaying: Vec::new() }
    }

    /// Sets scores, given in rising order of entrant, and replays each match above them once.
    pub fn update(&mut self, scores: impl Iterator<Item = (usize, Option<Ratio>)>) {
        let mut nodes = std::mem::take(&mut self.replaying);
        nodes.clear();
        for (entrant, score) in scores {
            self.scores[entrant] = score;
            nodes.push(self.scores.len() + entrant);
        }
        while nodes.first().is_some_and(|&node| node > 1) {
            for node in &mut nodes {
                *node /= 2;
            }
            nodes.dedup();
            for &node in &nodes {
                self.winners[node] = self.better(self.winners[2 * node], self.winners[2 * node + 1]);
            }
        }
        self.replaying = nodes;
    }

    pub fn winner(&self) -> Option<usize> {
        self.still_in(self.winners[1])
    }

    /// The second-best entrant, which is the best one that the winner beat.
    pub fn runner_up(&self) -> Option<usize> {
        let leaf = self.scores.len() + self.winner()?;
        let path = std::iter::successors(Some(leaf), |node| Some(node / 2)).take_while(|&node| node > 1);
        self.still_in(path.map(|node| self.winners[node ^ 1]).reduce(|a, b| self.better(a.min(b), a.max(b)))?)
    }

    fn better(&self, earlier: u32, later: u32) -> u32 {
        if self.scores[later as usize] > self.scores[earlier as usize] { later } else { earlier }
    }

    fn still_in(&self, entrant: u32) -> Option<usize> {
        self.scores[entrant as usize].map(|_| entrant as usize)
    }
}
