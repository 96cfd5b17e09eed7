//! A *lesson* plays one algorithm move by move, over the tab that it was started from.

mod search;
mod sequitur;
mod stage;

pub(super) use search::SearchLesson;
pub(super) use sequitur::SequiturLesson;
