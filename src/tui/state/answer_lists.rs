//! The lists that show an answer. They are long, so the job that computes the answer builds them too.

use super::{Columns, Matrix, Player};
use crate::analysis::answer::Answer;
use crate::model::suite::Suite;
use crate::report::explain::Explainer;
use crate::util::ids::{MethodId, TestId};

pub(in crate::tui) struct AnswerLists {
    pub player: Player,
    pub matrix: Matrix,
    pub impact_rows: Vec<MethodId>,
    /// The ranked tests, and then the skipped ones.
    pub test_rows: Vec<TestId>,
}

impl AnswerLists {
    pub fn new(suite: &Suite, answer: &Answer, step: usize, columns: Columns) -> Self {
        let skipped = suite.all_tests().filter(|&test| answer.ranking.place(test).is_none());
        Self {
            player: Player::new(&answer.ranking, step),
            matrix: Matrix::new(suite, answer, columns),
            impact_rows: Explainer::new(suite, answer).impact_order(),
            test_rows: answer.ranking.order().chain(skipped).collect(),
        }
    }
}
