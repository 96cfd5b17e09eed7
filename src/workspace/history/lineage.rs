//! Matches the functions of two versions of a project, across moves and renames.

use rustc_hash::FxHashMap;

use crate::language::syntax::{Definition, own_name};

/// Two functions that are less alike are not the same one under another name.
const LEAST_LIKENESS: f64 = 0.6;
/// The bonus for a function that keeps its name in another file or class.
const SAME_NAME: f64 = 0.3;
/// With more pairs to weigh, only functions that have kept their name or their code are followed.
const MOST_PAIRS: usize = 250_000;

/// A function, with the path of its file.
pub(super) type FileFunction<'a> = (&'a str, &'a Definition);

/// A function that is gone and a new one, which may be the same.
struct Candidate {
    score: f64,
    /// A place among the earlier functions.
    from: usize,
    /// A place among the later functions.
    to: usize,
}

/// For each of `later`, its place in `earlier`. Both hold every function of the files that differ.
pub(super) fn ancestors(earlier: &[FileFunction<'_>], later: &[FileFunction<'_>]) -> Vec<Option<usize>> {
    let mut unclaimed: FxHashMap<_, _> = earlier
        .iter()
        .enumerate()
        .map(|(place, (path, function))| ((*path, &function.name), place))
        .collect();
    let mut found: Vec<_> =
        later.iter().map(|(path, function)| unclaimed.remove(&(*path, &function.name))).collect();
    let gone: Vec<_> = unclaimed.into_values().collect();
    let new: Vec<_> = (0..later.len()).filter(|&place| found[place].is_none()).collect();
    let weighs_all = gone.len() * new.len() <= MOST_PAIRS;
    let mut pairs = Vec::new();
    for &from in &gone {
        for &to in &new {
            let ((_, before), (_, after)) = (earlier[from], later[to]);
            if (weighs_all || before.name == after.name || before.digest == after.digest)
                && let Some(score) = score(earlier[from], later[to])
            {
                pairs.push(Candidate { score, from, to });
            }
        }
    }
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then((a.from, a.to).cmp(&(b.from, b.to))));
    let (mut is_taken, mut is_settled) = (vec![false; earlier.len()], vec![false; later.len()]);
    for equals in pairs.chunk_by(|a, b| a.score == b.score) {
        let open: Vec<_> =
            equals.iter().filter(|pair| !is_taken[pair.from] && !is_settled[pair.to]).collect();
        for &&Candidate { from, to, .. } in &open {
            // Between two that fit equally well, no guess is made.
            let rivals = open.iter().filter(|other| other.from == from || other.to == to).count();
            found[to] = if rivals == 1 { Some(from) } else { None };
            (is_taken[from], is_settled[to]) = (true, true);
        }
    }
    found
}

fn score((old_path, old): FileFunction<'_>, (new_path, new): FileFunction<'_>) -> Option<f64> {
    let share = |is_same: bool, amount: f64| if is_same { amount } else { 0.0 };
    let score = old.likeness(new) + share(own_name(&old.name) == own_name(&new.name), SAME_NAME);
    let same_file_name = old_path.rsplit('/').next() == new_path.rsplit('/').next();
    let tie_break = share(old.name == new.name, 0.02)
        + share(same_file_name, 0.01)
        + share(old.digest == new.digest, 0.005);
    (score >= LEAST_LIKENESS).then_some(score + tie_break)
}
