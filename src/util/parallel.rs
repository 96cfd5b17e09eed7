//! Runs work in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Kept low, since each thread may hold a whole ranking in memory.
const MOST_THREADS: usize = 4;

/// Runs two closures in parallel, and returns both results.
pub(crate) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Waits for work on another thread, so that its result lies in that thread's heap.
///
/// When a large result is freed, glibc tidies its heap at the next allocation there, which would hold up a frame.
pub(crate) fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    both(work, || ()).0
}

/// Maps the items in parallel. The results are in the order of the items.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let share = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(places.map_while(|place| Some((place, work(items.get(place)?)))))
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let mut results = shared(threads, &share);
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

fn shared<R: Send>(threads: usize, share: &(impl Fn() -> Vec<R> + Sync)) -> Vec<R> {
    if threads == 1 {
        return share();
    }
    let (others, own) = both(|| shared(threads - 1, share), share);
    others.into_iter().chain(own).collect()
}
