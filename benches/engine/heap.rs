//! Counts the bytes that are allocated.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

/// `realloc` is left to its default, so a growing block counts twice while it moves.
struct Counting;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let held = HELD.fetch_add(layout.size(), Relaxed) + layout.size();
        if held > PEAK.load(Relaxed) {
            PEAK.fetch_max(held, Relaxed);
        }
        // SAFETY: the caller keeps `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the block came from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Counts from the moment at which it is made, in MB of a million bytes. Use one at a time.
pub struct Meter(usize);

impl Meter {
    pub fn start() -> Self {
        PEAK.store(HELD.load(Relaxed), Relaxed);
        Self(HELD.load(Relaxed))
    }

    pub fn held(&self) -> f64 {
        HELD.load(Relaxed).saturating_sub(self.0) as f64 / 1e6
    }

    /// The most that was held since the last call.
    pub fn take_peak(&self) -> f64 {
        PEAK.swap(HELD.load(Relaxed), Relaxed).saturating_sub(self.0) as f64 / 1e6
    }
}
