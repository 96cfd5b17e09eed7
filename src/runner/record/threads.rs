//! Where a replay stands: each thread's stack, and each runner's open activities.

use fixedbitset::FixedBitSet;

use super::caches::{Open, Visit};
use crate::grammar::GrammarBuilder;
use crate::util::ids::MethodId;

pub(super) struct Frame {
    pub method: MethodId,
    /// For each variable, the line that last defined it.
    pub definitions: Vec<u32>,
    /// The probe of the statement that is running.
    pub statement: Option<u32>,
    /// The probe of what it awaits. Whether it has been suspended there shows only from what comes next.
    pub awaiting: Option<u32>,
    pub coroutine: Option<u32>,
    /// The ticket of the frame that awaits it.
    pub parent: Option<u32>,
    pub visit: Visit,
    /// A lambda right above its own method is no call.
    pub is_silent: bool,
}

/// One thread.
#[derive(Default)]
pub(super) struct Thread {
    pub stack: Vec<Frame>,
    /// So many frames, from the bottom, are open in the current trace.
    pub shown: usize,
    /// The modules whose code is running: each one's activity, and the depth at which it began.
    pub imports: Vec<(usize, usize)>,
    pub has_just_entered: bool,
    pub piles: Open,
}

impl Thread {
    pub fn caller(&self) -> Option<(MethodId, Visit)> {
        self.stack.last().map(|frame| (frame.method, frame.visit))
    }
}

/// Runs one test at a time. Tests that run side by side have a seat each.
#[derive(Default)]
pub(super) struct Worker {
    /// Of its own thread.
    pub number: u32,
    /// The activities that have begun and not ended.
    pub open: Vec<usize>,
    /// The test's activity, and the depth at which it began.
    pub test: Option<(usize, usize)>,
    pub traces: GrammarBuilder,
    pub called: FixedBitSet,
    pub covered: FixedBitSet,
}
