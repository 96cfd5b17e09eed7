//! `run --budget`: which tests fit into the time. A recorder also starts no test once the time is up.

use crate::analysis::rank::{WorkSet, members};

/// What a test is expected to take.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub seconds: f64,
    /// The shared work that it needs, whose seconds only the first such test pays.
    pub needs: WorkSet,
}

/// Takes each test in turn whose expected seconds still fit, so a short test may follow a long one that does not.
/// Each of the parallel `workers` has the whole `budget`.
pub(super) fn fitting<T>(
    tests: impl Iterator<Item = (T, Cost)>,
    shared_seconds: &[f64],
    budget: Option<f64>,
    workers: usize,
) -> Vec<T> {
    let mut seconds_left = budget.map_or(f64::INFINITY, |seconds| seconds * workers as f64);
    let (mut chosen, mut paid) = (Vec::new(), 0);
    for (test, Cost { seconds, needs }) in tests {
        let seconds = seconds + members(needs & !paid).map(|work| shared_seconds[work]).sum::<f64>();
        if seconds <= seconds_left {
            seconds_left -= seconds;
            paid |= needs;
            chosen.push(test);
        }
    }
    chosen
}
