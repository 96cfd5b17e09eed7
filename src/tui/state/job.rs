//! The background jobs that the explorer asks for, and their results.
//!
//! A *detail* is a part of the answer that is slow to compute, and so is computed only while a view shows it.

use std::sync::Arc;

use super::{AnswerLists, Columns, Pair, Player};
use crate::analysis::answer::Answer;
use crate::analysis::compare::Comparison;
use crate::analysis::question::Question;
use crate::analysis::why::Why;
use crate::model::edit::Edits;
use crate::model::suite::Suite;
use crate::page::{CardSubject, Page, Table};
use crate::store::Dataset;
use crate::workspace::origin::Origin;

/// Which list a search looks in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum SearchIn {
    Methods,
    Tests,
}

pub(in crate::tui) enum Job {
    /// Answers a question, and lists the answer for this ranking step and these matrix columns.
    Ask(Question, usize, Columns),
    Detail(Arc<Answer>, DetailJob),
    Search(SearchIn, String),
    /// Reloads the dataset, and finds the edits too if the flag is set.
    Load(Origin, bool),
    /// Finds the edits in the working tree of a recording.
    Scan(Origin),
    /// Frees something large.
    Discard(Box<dyn Send>),
}

/// A job that computes a detail of one answer. It is cancelled when the question changes.
pub(in crate::tui) enum DetailJob {
    Seek(Arc<Player>, usize),
    /// Explains a test, reusing the facts and the comparison if they are already computed.
    Explain(Pair, Option<Arc<Why>>, Option<Arc<Comparison>>),
    Compare,
    Estimate,
    Card(CardSubject, Origin),
}

pub(in crate::tui) enum JobResult {
    /// The answer, the same without its what-ifs if it has any, and its lists.
    Answer(Arc<Answer>, Option<Arc<Answer>>, Box<AnswerLists>),
    Detail(Arc<Answer>, Detail),
    Matches(SearchIn, String, Vec<usize>),
    Loaded(Result<(Box<Dataset>, Option<Arc<Edits>>), String>),
    Scanned(Result<Arc<Edits>, String>),
    /// The edits are from another recording than the one on the screen, as after a checkout.
    Switched(Box<Suite>, Arc<Edits>),
}

/// The result of a `DetailJob`.
pub(in crate::tui) enum Detail {
    Player(Arc<Player>),
    Why(Arc<Why>, Page),
    Comparison(Arc<Comparison>),
    Estimates(Table),
    Card(CardSubject, Page),
}
