//! The largest input that is accepted. The exact arithmetic of ranking and the packed symbols of the
//! grammar rely on these bounds.

/// Methods, chains, tests or faults, each.
pub(crate) const MAX_ENTRIES: usize = 1 << 24;
/// Calls that are open at once.
pub(crate) const MAX_CALL_DEPTH: u32 = 1 << 22;
/// Events in all traces together.
pub(crate) const MAX_EVENTS: u64 = 1 << 40;
/// Each part of a store, unpacked.
pub(crate) const MAX_PART_BYTES: u64 = 1 << 30;
/// Bytes in an id.
pub(crate) const MAX_ID_BYTES: usize = 1 << 20;
/// One test's time, about three years.
pub(crate) const MAX_SECONDS: f64 = 1e8;
/// Bytes in one JSON value that is no list or object, or in one XML tag or text.
pub(crate) const MAX_TEXT_BYTES: usize = 1 << 27;
/// JSON's lists and objects, or XML's elements, inside each other.
pub(crate) const MAX_NESTING: usize = 1000;
/// The memory that a JSON dataset or one report may take, as `MemoryBudget` counts it. A store has no such limit.
pub(crate) const MAX_KEPT_BYTES: usize = 1280 << 20;
/// Keys and values in one entry of a dataset or one event of a trace, which is held whole.
pub(crate) const MAX_ENTRY_VALUES: usize = 1 << 21;
/// Keys and values in what a JSON report says of one source file or test, which is held more compactly.
pub(crate) const MAX_REPORT_VALUES: usize = 1 << 23;
/// Bytes in one such entry, of a dataset or of a report.
pub(crate) const MAX_ENTRY_BYTES: usize = 1 << 28;
