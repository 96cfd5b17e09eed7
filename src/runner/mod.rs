//! Starts the user's tests: to record them, to run a selection, or to try seeded faults.

pub(crate) mod project;
pub(crate) mod record;
pub(crate) mod run;
#[cfg(unix)]
pub(crate) mod seed;
