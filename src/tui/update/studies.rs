//! The Why, Compare and Matrix views: choosing a test, and fetching what is to be said of it.

use std::sync::Arc;

use crate::answer::Answer;
use crate::choice::Choice;
use crate::ids::TestId;
use crate::page::Subject;
use crate::rank::Strategy;
use crate::study::{Comparison, Why};
use crate::tui::commands::{Motion, View};
use crate::tui::jobs::{Job, Sought};
use crate::tui::state::{App, Asking, Matrix, Pane};

impl App {
    /// The test that the page on screen is about.
    pub(super) fn explained_test(&self) -> Option<TestId> {
        match self.cards.last().map(|card| card.subject) {
            Some(Subject::Test(test)) => Some(test),
            None if self.view == View::Why => self.chosen_test(),
            _ => None,
        }
    }

    /// Asks for the studies that the screen needs and lacks.
    pub(super) fn request_studies(&mut self) {
        let pair = self.explained_test().map(|test| (test, self.versus.filter(|&other| other != test)));
        if let Some(pair) = pair.filter(|&pair| self.studies.asked_why != Some(pair)) {
            self.studies.asked_why = Some(pair);
            self.jobs.push(Job::Explain(Arc::clone(&self.answer), pair));
        }
        if (pair.is_some() || self.view == View::Compare)
            && !std::mem::replace(&mut self.studies.asked_comparison, true)
        {
            self.jobs.push(Job::Compare(Arc::clone(&self.answer)));
        }
    }

    pub(super) fn receive_why(&mut self, answer: &Arc<Answer>, why: Why) {
        if Arc::ptr_eq(answer, &self.answer) {
            self.studies.why = Some(why);
            self.write_why_page();
        }
    }

    pub(super) fn receive_comparison(&mut self, answer: &Arc<Answer>, comparison: Comparison) {
        if Arc::ptr_eq(answer, &self.answer) {
            (self.studies.comparison, self.studies.comparison_is_current) = (Some(comparison), true);
            self.write_why_page();
        }
    }

    fn write_why_page(&mut self) {
        let Some(why) = self.studies.why.as_ref().filter(|why| Some(why.test) == self.explained_test())
        else {
            return;
        };
        let page = self
            .teller()
            .why_page(why, self.studies.comparison.as_ref().filter(|_| self.studies.comparison_is_current));
        match self.cards.last_mut() {
            Some(card) => card.page = page,
            None => self.studies.why_page = page,
        }
    }

    pub(super) fn choose(&mut self, motion: Motion) {
        self.choose_row(motion.apply(self.cursor(Pane::Tests).index, self.test_rows.len(), 1));
    }

    pub(super) fn choose_row(&mut self, index: usize) {
        self.cursor_mut(Pane::Tests).index = index;
        self.follow_cursor(Pane::Tests);
    }

    pub(super) fn set_versus(&mut self) {
        match self.screen.subject {
            _ if self.versus.take().is_some() => self.notify("The other test is gone."),
            Some(Subject::Test(other)) if Some(other) != self.chosen_test() => self.set_against(other),
            _ => self.begin_prompt(Asking::Versus),
        }
        if self.prompt.is_some() {
            self.jobs.push(Job::Search(Sought::Tests, String::new()));
        }
    }

    pub(super) fn set_against(&mut self, other: TestId) {
        self.versus = Some(other);
        self.cursors.remove(&Pane::Why);
    }

    pub fn chosen_strategy(&self) -> Strategy {
        Strategy::ALL[self.cursor(Pane::Strategies).index.min(Strategy::ALL.len() - 1)].0
    }

    pub(super) fn switch_columns(&mut self) {
        self.matrix = Matrix::new(&self.suite, &self.answer, self.matrix.kind.next());
        self.cursors.remove(&Pane::Columns);
    }

    pub(super) fn move_column(&mut self, motion: Motion) {
        let page = self.screen.lists.get(&Pane::Columns).map_or(1, |list| list.height);
        let index = motion.apply(self.cursor(Pane::Columns).index, self.matrix.columns.len(), page);
        self.cursor_mut(Pane::Columns).index = index;
    }
}
