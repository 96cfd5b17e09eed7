//! An algorithm that is being played move by move.
//!
//! A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's keys.

use crate::analysis::impact::{Impact, Visit, walkthrough};
use crate::grammar::{Replay, Stage};
use crate::model::suite::Suite;
use crate::util::ids::{RuleId, TestId};

/// If all traces together have up to this many events, all are played. Otherwise one test is.
const SMALL_DATA: u64 = 400;

pub(in crate::tui) enum Topic {
    Sequitur { replay: Replay, stage: Box<Stage> },
    Search { visits: Vec<Visit> },
}

pub(in crate::tui) struct Lesson {
    pub topic: Topic,
    /// `None` if it covers all tests.
    pub test: Option<TestId>,
    /// How many moves have been made.
    pub step: usize,
}

impl Lesson {
    fn extent(suite: &Suite, test: TestId) -> (Option<TestId>, std::ops::Range<u64>) {
        match suite.grammar.whole().len {
            len @ ..=SMALL_DATA => (None, 0..len),
            _ => (Some(test), suite.grammar.span(test)),
        }
    }

    pub fn sequitur(suite: &Suite, test: TestId) -> Self {
        let (test, offsets) = Self::extent(suite, test);
        let replay = Replay::new(suite.grammar.events_in(RuleId::START, offsets));
        Self { topic: Topic::Sequitur { stage: Box::new(replay.stage(0)), replay }, test, step: 0 }
    }

    pub fn search(suite: &Suite, impact: &Impact, test: TestId) -> Self {
        let (test, offsets) = Self::extent(suite, test);
        let visits = walkthrough(&suite.grammar, impact, offsets);
        Self { topic: Topic::Search { visits }, test, step: 0 }
    }

    pub fn steps(&self) -> usize {
        match &self.topic {
            Topic::Sequitur { replay, .. } => replay.moves(),
            Topic::Search { visits } => visits.len(),
        }
    }

    pub fn seek(&mut self, step: usize) {
        self.step = step.min(self.steps());
        if let Topic::Sequitur { replay, stage } = &mut self.topic {
            **stage = replay.stage(self.step);
        }
    }
}
