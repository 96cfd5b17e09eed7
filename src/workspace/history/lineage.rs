//! Which function of an earlier version each function of a later one was.

use rustc_hash::FxHashMap;

use crate::language::syntax::{Definition, own_name};

/// Two functions that are less alike are not the same one under another name.
const LEAST_LIKENESS: f64 = 0.6;
/// What it adds to keep one's name, in another file or class.
const SAME_NAME: f64 = 0.3;
/// With more pairs to weigh, only functions that have kept their name or their code are followed.
const MOST_PAIRS: usize = 250_000;

/// A function, with the path of its file.
pub(super) type Placed<'a> = (&'a str, &'a Definition);

/// For each of `later`, its place in `earlier`. Both hold every function of the files that differ.
pub(super) fn ancestors(earlier: &[Placed<'_>], later: &[Placed<'_>]) -> Vec<Option<usize>> {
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
    for (&from, &to) in gone.iter().flat_map(|from| new.iter().map(move |to| (from, to))) {
        let (old, new) = (earlier[from], later[to]);
        if weighs_all || old.1.name == new.1.name || old.1.digest == new.1.digest {
            pairs.extend(score(old, new).map(|score| (score, from, to)));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let (mut is_taken, mut is_settled) = (vec![false; earlier.len()], vec![false; later.len()]);
    for equals in pairs.chunk_by(|a, b| a.0 == b.0) {
        let open: Vec<_> = equals.iter().filter(|pair| !is_taken[pair.1] && !is_settled[pair.2]).collect();
        for &&(_, from, to) in &open {
            // Between two that fit equally well, no guess is made.
            let rivals = open.iter().filter(|other| other.1 == from || other.2 == to).count();
            found[to] = Some(from).filter(|_| rivals == 1);
            (is_taken[from], is_settled[to]) = (true, true);
        }
    }
    found
}

fn score((old_path, old): Placed<'_>, (new_path, new): Placed<'_>) -> Option<f64> {
    let share = |is_same: bool, amount: f64| if is_same { amount } else { 0.0 };
    let score = old.likeness(new) + share(own_name(&old.name) == own_name(&new.name), SAME_NAME);
    let same_file_name = old_path.rsplit('/').next() == new_path.rsplit('/').next();
    let tie_break = share(old.name == new.name, 0.02)
        + share(same_file_name, 0.01)
        + share(old.digest == new.digest, 0.005);
    (score >= LEAST_LIKENESS).then_some(score + tie_break)
}
