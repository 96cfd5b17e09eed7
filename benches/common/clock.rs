//! Times a piece of work.

use std::hint::black_box;
use std::time::Instant;

/// The result, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}
