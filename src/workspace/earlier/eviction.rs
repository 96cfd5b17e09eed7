//! Which earlier runs are kept: those that a user is likely to go back to, within a number and a size.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::EarlierRun;
use crate::workspace::git;

const MOST_RUNS: usize = 16;
const MOST_BYTES: u64 = 256 << 20;

/// What git had checked out for a run. Outside a repository, all runs have the same.
#[derive(Clone, Default, Deserialize, Serialize, PartialEq)]
pub(super) struct Head {
    pub branch: Option<String>,
    commit: Option<String>,
}

impl Head {
    pub fn read(root: &Path) -> Self {
        let text = git::text(root, &["rev-parse", "HEAD", "--abbrev-ref", "HEAD"]).unwrap_or_default();
        let mut lines = text.lines().map(str::to_owned);
        Self { commit: lines.next(), branch: lines.next().filter(|name| name != "HEAD") }
    }
}

/// `runs` has the newest first, and keeps that order.
pub(super) fn evict(runs: &mut Vec<EarlierRun>) {
    let mut is_kept = kept(&Vec::from_iter(runs.iter().map(|run| (&run.head, run.bytes)))).into_iter();
    runs.retain(|_| is_kept.next() == Some(true));
}

/// A checkout or a stash leads back to a commit. The runs nearest to that are its *ends*: the last before it was
/// made, and the first after. Branches take turns to keep an end, so that work on one does not push out another's.
fn kept(runs: &[(&Head, u64)]) -> Vec<bool> {
    let has_head = |runs: &[(&Head, u64)], head: &Head| runs.iter().any(|run| run.0 == head);
    let is_end = |place: usize| {
        let head = runs[place].0;
        !has_head(&runs[..place], head) || !has_head(&runs[place + 1..], head)
    };
    let turn = |place: usize| match place {
        // The last few edits are often undone.
        0..3 => 0,
        _ if is_end(place) => {
            (0..place).filter(|&newer| is_end(newer) && runs[newer].0.branch == runs[place].0.branch).count()
        }
        _ => usize::MAX,
    };
    let mut places = Vec::from_iter(0..runs.len());
    // Among the first, the last run of a branch goes before a recent edit, in case only a few fit.
    places.sort_by_key(|&place| (turn(place), !is_end(place)));
    let (mut is_kept, mut count, mut bytes) = (vec![false; runs.len()], 0, 0_u64);
    for place in places {
        if count < MOST_RUNS && bytes.saturating_add(runs[place].1) <= MOST_BYTES {
            (is_kept[place], count, bytes) = (true, count + 1, bytes + runs[place].1);
        }
    }
    is_kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers of the runs that are left, the newest first, once each has been added in turn.
    fn left_of(heads: impl IntoIterator<Item = (&'static str, usize)>, bytes: u64) -> Vec<usize> {
        let mut runs: Vec<(usize, Head)> = Vec::new();
        for (number, (branch, commit)) in heads.into_iter().enumerate() {
            runs.insert(0, (number, Head { branch: Some(branch.into()), commit: Some(commit.to_string()) }));
            let mut is_kept = kept(&Vec::from_iter(runs.iter().map(|(_, head)| (head, bytes)))).into_iter();
            runs.retain(|_| is_kept.next().unwrap());
        }
        runs.into_iter().map(|(number, _)| number).collect()
    }

    #[test]
    fn the_last_run_of_a_branch_outlasts_many_commits_on_another() {
        let heads = || (0..300).map(|number| (if number < 50 { "main" } else { "work" }, number / 4));
        for (bytes, count) in [(1, MOST_RUNS), (MOST_BYTES / 4, 4)] {
            let left = left_of(heads(), bytes);
            assert!(left.len() == count && left[0] == 299 && left.contains(&49), "{left:?}");
        }
        assert_eq!(left_of(heads(), MOST_BYTES + 1), [0; 0]);
    }

    #[test]
    fn the_runs_around_a_commit_outlast_many_edits_on_top_of_it() {
        let left = left_of((0..300).map(|number| ("main", number.min(100) / 4)), 1);
        assert!([299, 298, 297, 100, 99].iter().all(|number| left.contains(number)), "{left:?}");
    }
}
