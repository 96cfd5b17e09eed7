//! `run --budget`: which tests fit into the time. A recorder also starts no test once the time is up.

/// Takes each test in turn whose expected seconds still fit, so a short test may follow a long one that does not.
/// Each of the parallel `workers` has the whole `budget`.
pub(super) fn fitting<T>(
    tests: impl Iterator<Item = (T, f64)>,
    budget: Option<f64>,
    workers: usize,
) -> Vec<T> {
    let mut seconds_left = budget.map_or(f64::INFINITY, |seconds| seconds * workers as f64);
    let mut chosen = Vec::new();
    for (test, seconds) in tests {
        if seconds <= seconds_left {
            seconds_left -= seconds;
            chosen.push(test);
        }
    }
    chosen
}
