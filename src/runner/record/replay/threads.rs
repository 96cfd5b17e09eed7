//! The state of a replay: each thread's call stack, and the test that each worker is running.

use fixedbitset::FixedBitSet;

use crate::grammar::GrammarBuilder;
use crate::runner::record::caches::{CallState, OpenSet};
use crate::util::ids::MethodId;

/// One call on a thread's stack.
pub(super) struct CallFrame {
    pub method: MethodId,
    /// For each variable, the line that last defined it.
    pub definitions: Vec<u32>,
    /// The probe of the statement that is running.
    pub statement: Option<u32>,
    /// The probe of the `await` that the call is at. Only the next event shows whether it was suspended
    /// there.
    pub awaiting: Option<u32>,
    /// The coroutine id, if this is a generator or a coroutine.
    pub coroutine: Option<u32>,
    /// The coroutine id of the frame that awaits this one.
    pub parent: Option<u32>,
    /// The activity in which the call began, if its start was seen.
    pub activity: Option<usize>,
    pub call: CallState,
    /// Set for a lambda that its own method called. The trace shows no call for it.
    pub is_inline: bool,
}

/// A call of a method that has no source. It gets no frame, and no call in the trace.
pub(super) struct GeneratedCall {
    /// The height of the stack when it began.
    pub depth: usize,
    /// Its number, if a library has made the call.
    pub callback: Option<u32>,
}

/// An activity that has begun and not ended.
#[derive(Clone, Copy)]
pub(super) struct OpenActivity {
    /// Its place in `Activities::all`.
    pub index: usize,
    /// The height of the stack when it began.
    pub depth: usize,
    /// In an import, the line of the module's statement that is running.
    pub step: u32,
}

#[derive(Default)]
pub(super) struct Thread {
    pub stack: Vec<CallFrame>,
    pub generated: Vec<GeneratedCall>,
    /// How many frames, from the bottom, have their call in the current trace.
    pub traced_frames: usize,
    /// The imports that are running, from the outermost in.
    pub imports: Vec<OpenActivity>,
    /// Whether the last event entered a function. A new coroutine id then belongs to that call.
    pub has_just_entered: bool,
    /// The number of the callback that the next call is, if a library makes it.
    pub next_callback: Option<u32>,
    /// The caches that this thread is filling now.
    pub open_sets: Vec<OpenSet>,
}

impl Thread {
    pub fn is_idle(&self) -> bool {
        self.stack.is_empty()
            && self.generated.is_empty()
            && self.imports.is_empty()
            && self.next_callback.is_none()
    }

    pub fn caller(&self) -> Option<(MethodId, CallState)> {
        self.stack.last().map(|frame| (frame.method, frame.call))
    }
}

/// A thread of the runner that runs one test at a time. Tests that run in parallel have a worker each.
#[derive(Default)]
pub(super) struct TestWorker {
    /// The number of the worker's own thread.
    pub number: u32,
    /// The activities that have begun and not ended.
    pub open: Vec<usize>,
    /// The test that is running.
    pub test: Option<OpenActivity>,
    pub traces: GrammarBuilder,
    /// The methods that the running test has called.
    pub called: FixedBitSet,
    /// The chains that the running test has covered.
    pub covered: FixedBitSet,
}
