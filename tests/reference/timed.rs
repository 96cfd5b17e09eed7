//! The scores of `timed`, worked out afresh in floating point from the rule in `docs/algorithms.md`.

use super::raw::RawSuite;

/// Each candidate's fault score per second, once `picks` have run.
/// With no change, `changed` is all false.
pub fn scores(
    suite: &RawSuite,
    changed: &[bool],
    in_scope: &[bool],
    candidates: &[usize],
    picks: &[usize],
) -> Vec<f64> {
    let count = changed.iter().filter(|&&is_changed| is_changed).count();
    let is_changed = |owner: Option<usize>| count == 0 || owner.is_some_and(|method| changed[method]);
    let chains_of = |owner: Option<usize>| {
        (0..in_scope.len()).filter(move |&chain| in_scope[chain] && suite.chain_owners[chain] == owner)
    };
    let owners = || (0..changed.len()).map(Some).chain([None]);
    let others = owners().filter(|&owner| !is_changed(owner) && chains_of(owner).next().is_some()).count();

    // Each chain's fault score, with the tests that cover it.
    let mut fault_scores: Vec<(f64, Vec<usize>)> = Vec::new();
    let those = |holds: &dyn Fn(usize) -> bool| candidates.iter().copied().filter(|&t| holds(t)).collect();
    for owner in owners() {
        let whole = if is_changed(owner) { 1.0 } else { 0.1 * count as f64 / others as f64 };
        let size = chains_of(owner).count();
        for chain in chains_of(owner) {
            fault_scores
                .push((whole / size as f64, those(&|test| suite.tests[test].covers.contains(&chain))));
        }
        if size == 0
            && is_changed(owner)
            && let Some(method) = owner
        {
            fault_scores.push((1.0, those(&|test| suite.tests[test].trace.contains(&(method as i32)))));
        }
    }
    let fault_score_of = |test: &usize| -> f64 {
        let held = fault_scores.iter().filter(|(_, covering_tests)| covering_tests.contains(test));
        held.map(|(fault_score, covering_tests)| {
            let times = picks.iter().filter(|pick| covering_tests.contains(pick)).count() as f64;
            fault_score * 2.0 / ((times + 1.0) * (times + 2.0))
        })
        .sum()
    };
    let seconds = |test: usize| cost(suite, candidates, test) + unpaid(suite, candidates, picks, test);
    candidates.iter().map(|test| fault_score_of(test) / seconds(*test)).collect()
}

/// The seconds of the shared work that a test needs, unless a pick has needed it or all candidates do.
pub fn unpaid(suite: &RawSuite, candidates: &[usize], picks: &[usize], test: usize) -> f64 {
    let counts = |work: &&usize| {
        let needs_it = |other: &usize| suite.tests[*other].needs.contains(work);
        !picks.iter().any(needs_it) && !candidates.iter().all(needs_it)
    };
    suite.tests[test].needs.iter().filter(counts).map(|&work| suite.shared_seconds[work]).sum()
}

pub fn cost(suite: &RawSuite, candidates: &[usize], test: usize) -> f64 {
    let mut known: Vec<f64> = candidates.iter().filter_map(|&test| suite.tests[test].seconds).collect();
    known.sort_by(f64::total_cmp);
    let median =
        if known.is_empty() { 0.0 } else { (known[(known.len() - 1) / 2] + known[known.len() / 2]) / 2.0 };
    let floor = known.iter().find(|&&seconds| seconds > 0.0).map_or(1.0, |shortest| shortest / 2.0);
    suite.tests[test].seconds.unwrap_or(median).max(floor)
}
