//! Results in formats for other programs. The command line prints them and the explorer saves them.

pub(crate) mod csv;
pub(crate) mod dot;
pub(crate) mod json;
pub(crate) mod studies;
