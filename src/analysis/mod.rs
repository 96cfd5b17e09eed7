//! Answers a question about a suite: which tests must run, in what order, and why. No I/O.

pub(crate) mod answer;
pub(crate) mod compare;
pub(crate) mod head_to_head;
pub(crate) mod impact;
pub(crate) mod question;
pub(crate) mod rank;
pub(crate) mod select;
#[cfg(test)]
mod tests;
pub(crate) mod why;
