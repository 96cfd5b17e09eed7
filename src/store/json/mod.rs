//! The JSON dataset. It is read as a stream, so that no list of events is ever held whole.

pub(super) mod document;
mod fields;
pub(super) mod link;
mod recorded;
mod tests_list;
pub(super) mod write;
