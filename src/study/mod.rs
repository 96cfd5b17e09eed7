//! Questions about an answer: why one test has its place, and how other strategies would do.
//!
//! All that is said of the past is read off the ranking's log. All that is said of other settings comes from
//! asking again with them.

mod comparison;
mod duel;
#[cfg(test)]
mod tests;
mod why;

pub(crate) use comparison::{Comparison, Contender, Figures, SHUFFLES};
pub(crate) use duel::{Decider, Duel};
pub(crate) use why::{Edit, Holding, Why};
