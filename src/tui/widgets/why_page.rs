//! The page on one test: its verdict, and folded sections with the rest.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::list::List;
use super::rows::section_key;
use crate::analysis::baseline::Movers;
use crate::analysis::compare::Comparison;
use crate::analysis::why::Why;
use crate::page::{Page, Phrase};
use crate::report::explain::{MOVES_HEADING, MoversExplainer};
use crate::tui::model::{Detail, Model};
use crate::util::ids::TestId;

#[derive(Default)]
pub(in crate::tui) struct WhyPage {
    /// By the test, the one that it is set against, and whether the page says what would move it and what has.
    page: Detail<(TestId, Option<TestId>, [bool; 2]), Page>,
    /// Why the test has moved since the baseline.
    movement: Detail<TestId, Phrase>,
    comparison: Detail<(), Arc<Comparison>>,
}

impl WhyPage {
    /// What would move a test is slow to find, so that waits until its section is open.
    pub fn refresh(&mut self, list: &List, model: &mut Model, test: TestId, versus: Option<TestId>) {
        let mut comparison = None;
        if list.is_open(section_key(MOVES_HEADING), false) {
            self.comparison.update(model, (), |explainer, keep_going| {
                Comparison::of_orders(explainer.suite, explainer.answer, keep_going).map(Arc::new)
            });
            comparison = self.comparison.current().cloned();
        }
        let mut movement = None;
        if let Some(baseline) = model.baseline.clone() {
            self.movement.update(model, test, move |explainer, keep_going| {
                let movers =
                    Movers::new(explainer.suite, explainer.answer, &baseline, Some(test), keep_going)?;
                Some(MoversExplainer { explainer, baseline: &baseline, movers: &movers }.sentence_on_one())
            });
            movement = self.movement.current().cloned();
        }
        self.page.update(
            model,
            (test, versus, [comparison.is_some(), movement.is_some()]),
            move |explainer, keep_going| {
                let mut why = Why::new(explainer.suite, explainer.answer, test, versus);
                if comparison.is_some() {
                    why = why.with_what_ifs(explainer.suite, explainer.answer, keep_going)?;
                }
                Some(explainer.why_page(&why, comparison.as_deref(), movement))
            },
        );
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, inside: Rect, list: &List, test: TestId) {
        match (self.page.get(), self.page.key()) {
            (Some(page), Some(key)) if key.0 == test => canvas.page(inside, list, page, false),
            _ => canvas.placeholder(inside, canvas.explainer().selected_sentence(test)),
        }
    }
}
