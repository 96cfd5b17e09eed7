//! What the Matrix view has as its columns.

use crate::analysis::answer::Answer;
use crate::model::suite::Suite;
use crate::util::choice::Choice;
use crate::util::ids::Id;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::tui) enum Columns {
    #[default]
    Methods,
    Chains,
    Faults,
}

impl Choice for Columns {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Methods, "method", "how much of each method a test covers"),
        (Self::Chains, "chain", "which a test covers, and which it is the first to"),
        (Self::Faults, "fault", "which a test detects, and which it is the first to"),
    ];
}

pub(in crate::tui) struct Matrix {
    pub kind: Columns,
    /// Indices into the suite's list of that kind. Methods and chains that are out of scope are left out.
    pub columns: Vec<usize>,
}

impl Matrix {
    pub fn new(suite: &Suite, answer: &Answer, kind: Columns) -> Self {
        let candidates = &answer.ranking.candidates;
        let counts = |&method: &_| {
            !answer.question.has_change()
                || answer.impact.is_changed(method)
                || suite.chains_of[method]
                    .first()
                    .map_or(answer.witness(method).is_some(), |&chain| candidates.is_in_scope(chain))
        };
        let columns = match kind {
            Columns::Methods => suite.all_methods().filter(counts).map(Id::index).collect(),
            Columns::Chains => candidates.scope().map(Id::index).collect(),
            Columns::Faults => (0..suite.faults.len()).collect(),
        };
        Self { kind, columns }
    }
}
