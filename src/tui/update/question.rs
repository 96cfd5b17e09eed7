//! Edits to the question, and the answers that come back.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::answer::Answer;
use crate::change::Edits;
use crate::choice::Choice;
use crate::ids::{Id, MethodId, TestId};
use crate::page::{Styled, Subject, say};
use crate::question::{Change, Question};
use crate::rank::{Measure, Phi, Strategy};
use crate::tui::commands::{Setting, View};
use crate::tui::jobs::{Job, Sought};
use crate::tui::state::{App, Matrix, Pane, Player};

/// In thousandths.
const PHI_STEP: u16 = 50;

impl App {
    pub(super) fn edit_question(&mut self, edit: impl FnOnce(&mut Question)) {
        let mut question = self.question.clone();
        edit(&mut question);
        if question != self.question {
            self.redo.clear();
            let old = self.ask(question);
            self.undo.push(old);
        }
    }

    /// Returns the question that it replaces.
    pub(super) fn ask(&mut self, question: Question) -> Question {
        self.jobs.push(Job::Ask(question.clone()));
        std::mem::replace(&mut self.question, question)
    }

    pub(super) fn undo(&mut self) {
        match self.undo.pop().map(|question| self.ask(question)) {
            Some(undone) => self.redo.push(undone),
            None => self.notify("There is nothing to undo."),
        }
    }

    pub(super) fn redo(&mut self) {
        match self.redo.pop().map(|question| self.ask(question)) {
            Some(replaced) => self.undo.push(replaced),
            None => self.notify("There is nothing to redo."),
        }
    }

    pub(super) fn toggle_under_cursor(&mut self) {
        match (self.focus, self.subject(), self.method_row()) {
            (Pane::Methods, _, Some(row)) => self.toggle(&self.methods.methods_of(row)),
            (_, Some(Subject::Method(method)), _) => self.toggle(&[method]),
            _ => self.notify("Space marks a method. Press Tab to reach the list, or / to find one."),
        }
    }

    pub(super) fn toggle_matches(&mut self) {
        match self.search_of(Sought::Methods) {
            Some(search) => {
                self.toggle(&search.matches.iter().copied().map(MethodId::new).collect::<Vec<_>>())
            }
            None => self.notify("Search with / first. Then a marks all matches."),
        }
    }

    /// Marks them all, or unmarks them if all are marked.
    pub(super) fn toggle(&mut self, methods: &[MethodId]) {
        let mut changed: FxHashSet<_> = self.question.changed_methods().into_iter().collect();
        if methods.iter().all(|method| changed.contains(method)) {
            methods.iter().for_each(|method| _ = changed.remove(method));
        } else {
            changed.extend(methods);
        }
        let changes =
            self.suite.all_methods().filter(|method| changed.contains(method)).map(Change::Method).collect();
        self.edit_question(|question| {
            question.changes = changes;
            // With the last edited method unmarked, nothing is left of the edits.
            let are_methods =
                |edits: &Edits| !edits.list.is_empty() && edits.list.iter().all(|edit| edit.method.is_some());
            question.edits.take_if(|edits| changed.is_empty() && are_methods(edits));
        });
    }

    pub(super) fn change(&mut self, setting: Setting) {
        self.edit_question(|question| {
            let ordering = &mut question.ordering;
            let phi = ordering.phi1.thousandths();
            match setting {
                Setting::Strategy => ordering.strategy = ordering.strategy.next(),
                Setting::MoreCoverage => ordering.phi1 = Phi::from_thousandths(phi + PHI_STEP),
                Setting::MoreRisk => ordering.phi1 = Phi::from_thousandths(phi.saturating_sub(PHI_STEP)),
                Setting::Rescale => ordering.rescale = !ordering.rescale,
                Setting::Reset => ordering.reset = !ordering.reset,
                Setting::Select => question.select = question.select.next(),
                Setting::Scope => question.scope = question.scope.next(),
                Setting::Faults => question.faults = question.faults.next(),
            }
        });
        let (question, ordering) = (&self.question, self.question.ordering);
        let (strategy, is_whole_suite) = (ordering.strategy, !question.has_change());
        let unheeded = || format!("{} does not use this setting.", strategy.key());
        let meaning = match setting {
            Setting::Strategy => return self.notify(say![strategy.key().bold(), ": ", strategy.meaning()]),
            Setting::MoreCoverage | Setting::MoreRisk if strategy.measure() != Measure::Priority => {
                unheeded()
            }
            Setting::MoreCoverage | Setting::MoreRisk => {
                format!("priority = {} × coverage + {} × risk", ordering.phi1, ordering.phi1.rest())
            }
            Setting::Rescale | Setting::Reset if strategy != Strategy::Dynamic => unheeded(),
            Setting::Rescale if ordering.rescale => {
                "Coverage is measured against the best test that still waits.".into()
            }
            Setting::Rescale => "Coverage is measured against the best test at the start.".into(),
            Setting::Reset if ordering.reset => "When no test has a chain left, all are restored.".into(),
            Setting::Reset => "When no test has a chain left, the rest form the tail.".into(),
            Setting::Select | Setting::Scope if is_whole_suite => {
                "This takes effect once a method is marked as changed.".into()
            }
            Setting::Select => format!("Selected: {}.", question.select.meaning()),
            Setting::Scope => format!("The ranking must {}.", question.scope.meaning()),
            Setting::Faults => format!("APFD will {}.", question.faults.meaning()),
        };
        self.notify(meaning);
    }

    pub(super) fn receive_answer(&mut self, answer: Arc<Answer>, baseline: Option<Arc<Answer>>) {
        if answer.question == self.question {
            let old = std::mem::replace(&mut self.answer, answer);
            self.baseline = baseline;
            self.refresh(Some(&old));
        }
    }

    /// Brings every view up to the answer. A list in use keeps its cursor on the same method or test.
    pub(super) fn refresh(&mut self, old: Option<&Answer>) {
        let ranking = &self.answer.ranking;
        let was_at_end = old.is_some_and(|old| self.player.done > 0 && self.player.done == old.steps().len());
        let step_test = old.and_then(|old| self.player.row(&old.ranking, self.cursor(Pane::Steps).index));
        self.player = Player::new(ranking, if was_at_end { usize::MAX } else { self.player.done });
        self.matrix = Matrix::new(&self.suite, &self.answer, self.matrix.kind);
        self.studies.outdate();

        let method = self.impact_rows.get(self.cursor(Pane::Impact).index).copied();
        let (test, top) = (self.chosen_test(), self.cursor(Pane::Tests).top);
        let skipped = self.suite.all_tests().filter(|&test| ranking.place(test).is_none());
        self.test_rows = ranking.order().chain(skipped).collect::<Vec<TestId>>();
        self.impact_rows = self.teller().impact_order();
        let held = if matches!(self.view, View::Why | View::Matrix) { Pane::Tests } else { self.focus };
        let kept = match held {
            Pane::Impact => self.impact_rows.iter().position(|&row| Some(row) == method),
            Pane::Tests => self.test_rows.iter().position(|&row| Some(row) == test),
            Pane::Steps => step_test.and_then(|row| self.player.row_of(ranking, row.after.test)),
            _ => None,
        };
        self.cursors.retain(|pane, _| !matches!(pane, Pane::Impact | Pane::Tests));
        self.follow_pick();
        if let Some(index) = kept {
            self.cursor_mut(held).index = index;
            self.cursor_mut(Pane::Tests).top = if held == Pane::Tests { top } else { 0 };
        }
        if self.focus != Pane::Trace {
            self.follow_cursor(if self.focus == Pane::Impact { Pane::Impact } else { Pane::Tests });
            self.follow_cursor(self.focus);
        }
        for index in 0..self.cards.len() {
            // A test's page stays until its new study comes.
            if !matches!(self.cards[index].subject, Subject::Test(_)) {
                self.cards[index].page = self.card_page(self.cards[index].subject);
            }
        }
        if let Some(step) = self.lesson.as_ref().map(|lesson| lesson.step) {
            self.resume_lesson(step);
        }
    }
}
