//! Changes to the question, and the answers that come back.
//!
//! A *what-if* is a trial change to the question, such as pinning a test or replacing a method's past faults.

use std::mem::replace;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Answers, Model, answers};
use crate::analysis::question::{Change, Question};
use crate::model::edit::Edits;
use crate::tui::task::{Task, discard};
use crate::util::ids::{Id, MethodId, TestId};

/// A method's value that a what-if can override.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Number {
    PastFaults,
    FanIn,
}

/// Adds the test to the list, or takes it off.
fn flip(list: &mut Vec<TestId>, test: TestId) {
    match list.iter().position(|&listed| listed == test) {
        Some(place) => {
            list.remove(place);
        }
        None => list.push(test),
    }
}

impl Model {
    pub fn edit_question(&mut self, edit: impl FnOnce(&mut Question)) {
        let mut question = self.question.clone();
        edit(&mut question);
        if question != self.question {
            self.redo.clear();
            let old = self.ask(question);
            self.undo.push(old);
        }
    }

    /// Starts to answer a new question, and returns the old one.
    pub(super) fn ask(&mut self, question: Question) -> Question {
        let (suite, asked) = (Arc::clone(&self.suite), question.clone());
        self.is_current = Arc::default();
        self.asking =
            Task::start(&mut self.outbox.jobs, move |keep_going| answers(&suite, &asked, keep_going));
        replace(&mut self.question, question)
    }

    pub(super) fn receive_answers(&mut self, (answer, plain_answer): Answers) {
        // Another change selects other tests, and the first of those is the one to see.
        if (&answer.impact.changed, answer.question.has_change())
            != (&self.answer.impact.changed, self.answer.question.has_change())
        {
            self.chosen.test = None;
        }
        self.version.answer += 1;
        discard((replace(&mut self.answer, answer), replace(&mut self.plain_answer, plain_answer)));
    }

    pub fn undo(&mut self) {
        match self.undo.pop().map(|question| self.ask(question)) {
            Some(undone) => self.redo.push(undone),
            None => self.notify("There is nothing to undo."),
        }
    }

    pub fn redo(&mut self) {
        match self.redo.pop().map(|question| self.ask(question)) {
            Some(replaced) => self.undo.push(replaced),
            None => self.notify("There is nothing to redo."),
        }
    }

    /// Marks them all, or unmarks them if all are marked.
    pub fn toggle(&mut self, methods: &[MethodId]) {
        let mut changed: FixedBitSet =
            self.question.changes.iter().map(|&Change::Method(method)| method.index()).collect();
        changed.grow(self.suite.methods.len());
        let are_all_marked = methods.iter().all(|method| changed.contains(method.index()));
        for method in methods {
            changed.set(method.index(), !are_all_marked);
        }
        let changes = changed.ones().map(MethodId::new).map(Change::Method).collect();
        self.edit_question(|question| {
            question.changes = changes;
            // With the last edited method unmarked, nothing is left of the edits.
            let are_methods =
                |edits: &Edits| !edits.list.is_empty() && edits.list.iter().all(|edit| edit.method.is_some());
            question.edits.take_if(|edits| changed.is_clear() && are_methods(edits));
        });
    }

    pub fn clear_changes(&mut self) {
        self.edit_question(|question| (question.changes, question.edits) = (Vec::new(), None));
    }

    pub fn pin(&mut self, test: TestId) {
        self.chosen.test = Some(test);
        self.edit_question(|question| {
            question.exclusions.retain(|&excluded| excluded != test);
            flip(&mut question.pins, test);
        });
    }

    pub fn exclude(&mut self, test: TestId) {
        self.chosen.test = Some(test);
        self.edit_question(|question| {
            question.pins.retain(|&pinned| pinned != test);
            flip(&mut question.exclusions, test);
        });
    }

    pub fn clear_what_ifs(&mut self) {
        match self.question.without_what_ifs() {
            Some(plain) => self.edit_question(|question| *question = plain),
            None => self.notify("There is no what-if to clear."),
        }
    }

    /// Overrides a method's value. Empty text, or the dataset's own value, removes the override.
    pub fn set_number(&mut self, number: Number, method: MethodId, text: &str) {
        let own = match number {
            Number::PastFaults => self.suite.methods[method].past_faults,
            Number::FanIn => self.suite.fan_in(method),
        };
        let Ok(value) = (if text.is_empty() { Ok(own) } else { text.parse() }) else {
            return self.notify("Give a whole number from 0 up.");
        };
        self.edit_question(|question| {
            let edits =
                if number == Number::PastFaults { &mut question.past_faults } else { &mut question.fan_in };
            if value == own {
                edits.remove(&method);
            } else {
                edits.insert(method, value);
            }
        });
    }
}
