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
