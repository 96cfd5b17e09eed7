//! Updates for the Why, Compare and Matrix views: choosing a test, and requesting the details to show.
//!
//! A *card* is the page of one method, test, chain, rule or fault. A *detail* is a part of the answer that is
//! slow to compute, and so is computed only while a view shows it.

use std::mem::replace;
use std::sync::Arc;

use crate::analysis::rank::Strategy;
use crate::page::CardSubject;
use crate::tui::commands::{Motion, View};
use crate::tui::state::{App, Detail, DetailJob, Job, Lesson, Matrix, Pane, PromptKind, SearchIn, Topic};
use crate::util::choice::Choice;
use crate::util::ids::TestId;

impl App {
    /// The test that the page on screen is about.
    pub(super) fn explained_test(&self) -> Option<TestId> {
        match self.cards.last().map(|card| card.subject) {
            Some(CardSubject::Test(test)) => Some(test),
            None if self.view == View::Why => self.chosen_test(),
            _ => None,
        }
    }

    pub(super) fn request_detail(&mut self, job: DetailJob) {
        self.jobs.push(Job::Detail(Arc::clone(&self.answer), job));
    }

    /// Requests the details that the screen needs and lacks.
    pub(super) fn request_details(&mut self) {
        let pair = self.explained_test().map(|test| (test, self.versus.filter(|&other| other != test)));
        if let Some(pair) = pair
            && self.on_demand.asked_why != Some(pair)
        {
            self.on_demand.asked_why = Some(pair);
            let known = self
                .on_demand
                .why
                .clone()
                .filter(|why| (why.test, why.versus.map(|versus| versus.0)) == pair);
            let comparison =
                if self.on_demand.comparison_is_current { self.on_demand.comparison.clone() } else { None };
            self.request_detail(DetailJob::Explain(pair, known, comparison));
        }
        if (pair.is_some() || self.view == View::Compare)
            && !replace(&mut self.on_demand.asked_comparison, true)
        {
            self.request_detail(DetailJob::Compare);
        }
        let is_searching = matches!(self.lesson, Some(Lesson { topic: Topic::Search { .. }, .. }));
        if is_searching && !replace(&mut self.on_demand.asked_estimates, true) {
            self.request_detail(DetailJob::Estimate);
        }
        if pair.is_none()
            && let Some(card) = self.cards.last_mut()
            && !replace(&mut card.is_asked, true)
        {
            let subject = card.subject;
            self.request_detail(DetailJob::Card(subject, self.origin.clone()));
        }
    }

    pub(super) fn receive_detail(&mut self, detail: Detail) {
        match detail {
            Detail::Player(player) if player.done == self.step || self.player.done != self.step => {
                let old = replace(&mut self.player, player);
                self.discard(old);
                self.follow_pick();
            }
            Detail::Why(why, page) if Some(why.test) == self.explained_test() => {
                let shown = self.cards.last_mut().map_or(&mut self.on_demand.why_page, |card| &mut card.page);
                let old = (replace(shown, page), self.on_demand.why.replace(why));
                self.discard(old);
            }
            Detail::Comparison(comparison) => {
                (self.on_demand.comparison, self.on_demand.comparison_is_current) = (Some(comparison), true);
                self.on_demand.asked_why = None;
            }
            Detail::Estimates(table) => self.on_demand.estimates = Some(table),
            Detail::Card(subject, page)
                if let Some(card) = self.cards.last_mut().filter(|card| card.subject == subject) =>
            {
                let old = replace(&mut card.page, page);
                self.discard(old);
            }
            overtaken => self.discard(overtaken),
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
            Some(CardSubject::Test(other)) if Some(other) != self.chosen_test() => self.set_against(other),
            _ => self.begin_prompt(PromptKind::Versus),
        }
        if self.prompt.is_some() {
            self.jobs.push(Job::Search(SearchIn::Tests, String::new()));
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
