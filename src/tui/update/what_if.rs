//! What-ifs: pins, exclusions, and edits to a method's numbers.
//!
//! A *what-if* is a trial change to the question, such as pinning a test or replacing a method's past faults.

use crate::analysis::question::Question;
use crate::page::CardSubject;
use crate::tui::commands::{Number, View};
use crate::tui::state::{App, Pane, PromptKind};
use crate::util::ids::{MethodId, TestId};

/// Adds the test to the list, or takes it off.
fn flip(list: &mut Vec<TestId>, test: TestId) {
    match list.iter().position(|&listed| listed == test) {
        Some(place) => {
            list.remove(place);
        }
        None => list.push(test),
    }
}

impl App {
    /// The test under the cursor, or else the one that the view is about.
    pub(super) fn current_test(&self) -> Option<TestId> {
        match (self.screen.subject, self.view) {
            (Some(CardSubject::Test(test)), _) => Some(test),
            _ if !self.cards.is_empty() => self.explained_test(),
            (_, View::Ranking) => self
                .player
                .row(&self.answer.ranking, self.cursor(Pane::Steps).index)
                .map(|row| row.after.test),
            _ => self.chosen_test(),
        }
    }

    fn edit_for_test(&mut self, edit: impl FnOnce(&mut Question, TestId)) {
        let shows_tests = !matches!(self.visible_view(), Some(View::Grammar | View::Compare | View::Lesson));
        match self.current_test() {
            Some(test) if shows_tests => self.edit_question(|question| edit(question, test)),
            _ => self.notify("Move to a test first."),
        }
    }

    pub(super) fn pin(&mut self) {
        self.edit_for_test(|question, test| {
            question.exclusions.retain(|&excluded| excluded != test);
            flip(&mut question.pins, test);
        });
    }

    pub(super) fn exclude(&mut self) {
        self.edit_for_test(|question, test| {
            question.pins.retain(|&pinned| pinned != test);
            flip(&mut question.exclusions, test);
        });
    }

    pub(super) fn clear_what_ifs(&mut self) {
        match self.question.without_what_ifs() {
            Some(plain) => self.edit_question(|question| *question = plain),
            None => self.notify("There is no what-if to clear."),
        }
    }

    pub(super) fn begin_number(&mut self, number: Number) {
        match self.explainer().method_and_chain(self.subject()).0 {
            Some(method) => self.begin_prompt(PromptKind::Number(number, method)),
            None => self.notify("Move to a method, or to one of its chains, first."),
        }
    }

    /// Overrides a method's value. Empty text, or the dataset's own value, removes the override.
    pub(super) fn set_number(&mut self, number: Number, method: MethodId, text: &str) {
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
