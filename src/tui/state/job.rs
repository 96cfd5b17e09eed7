//! The jobs that the explorer asks for, and what comes of them.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Columns, Listing, Pair, Player};
use crate::analysis::answer::Answer;
use crate::analysis::compare::Comparison;
use crate::analysis::question::Question;
use crate::analysis::why::Why;
use crate::page::{Page, Subject, Table};
use crate::store::Dataset;
use crate::workspace::edits::Edits;
use crate::workspace::origin::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum SearchIn {
    Methods,
    Tests,
}

pub(in crate::tui) enum Job {
    /// With the step and the columns to list its answer for.
    Ask(Question, usize, Columns),
    Detail(Arc<Answer>, DetailJob),
    Search(SearchIn, String),
    /// With whether to find the edits too.
    Load(Origin, bool),
    Scan(PathBuf),
    /// Frees something large.
    Discard(Box<dyn Send>),
}

/// Work on an answer, which is useless once the question has changed.
pub(in crate::tui) enum DetailJob {
    Seek(Arc<Player>, usize),
    /// With what is known already.
    Explain(Pair, Option<Arc<Why>>, Option<Arc<Comparison>>),
    Compare,
    Estimate,
    Card(Subject, Origin),
}

pub(in crate::tui) enum JobResult {
    /// With the answer that it would have without its what-ifs, if it has any.
    Answer(Arc<Answer>, Option<Arc<Answer>>, Box<Listing>),
    Detail(Arc<Answer>, Detail),
    Matches(SearchIn, String, Vec<usize>),
    Loaded(Result<(Box<Dataset>, Option<Arc<Edits>>), String>),
    Scanned(Result<Arc<Edits>, String>),
}

pub(in crate::tui) enum Detail {
    Player(Arc<Player>),
    Why(Arc<Why>, Page),
    Comparison(Arc<Comparison>),
    Estimates(Table),
    Card(Subject, Page),
}
