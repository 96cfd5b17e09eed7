//! Edits to the question, and the answers that come back.
//!
//! A *what-if* is a trial change to the question, such as pinning a test or replacing a method's past faults.

use std::mem::replace;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::analysis::answer::Answer;
use crate::analysis::question::{Change, Question};
use crate::analysis::rank::{Measure, Phi, Strategy};
use crate::model::edit::Edits;
use crate::page::{CardSubject, Styled, phrase_of};
use crate::tui::commands::{Setting, View};
use crate::tui::state::{AnswerLists, App, Job, Matrix, Pane, SearchIn};
use crate::util::choice::Choice;
use crate::util::ids::{Id, MethodId};

/// How far one key press moves φ1, in thousandths.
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

    /// Starts to answer a new question, and returns the old one.
    pub(super) fn ask(&mut self, question: Question) -> Question {
        self.jobs.push(Job::Ask(question.clone(), self.step_to_keep(), self.matrix.kind));
        replace(&mut self.question, question)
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
            (_, Some(CardSubject::Method(method)), _) => self.toggle(&[method]),
            _ => self.notify("Space marks a method. Press Tab to reach the list, or / to find one."),
        }
    }

    pub(super) fn toggle_matches(&mut self) {
        match self.search_of(SearchIn::Methods) {
            Some(search) => {
                self.toggle(&search.matches.iter().copied().map(MethodId::new).collect::<Vec<_>>())
            }
            None => self.notify("Search with / first. Then a marks all matches."),
        }
    }

    /// Marks them all, or unmarks them if all are marked.
    pub(super) fn toggle(&mut self, methods: &[MethodId]) {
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

    pub(super) fn change(&mut self, setting: Setting) {
        self.edit_question(|question| {
            let ordering = &mut question.ordering;
            let phi = ordering.phi1.thousandths();
            match setting {
                Setting::Strategy => ordering.strategy = ordering.strategy.next(),
                Setting::DynamicOrTimed if ordering.strategy == Strategy::Dynamic => {
                    ordering.strategy = Strategy::Timed
                }
                Setting::DynamicOrTimed => ordering.strategy = Strategy::Dynamic,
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
        let unheeded =
            || format!("{} does not use this setting. D goes to dynamic, which does.", strategy.key());
        let meaning = match setting {
            Setting::Strategy | Setting::DynamicOrTimed => {
                return self.notify(phrase_of![strategy.key().bold(), ": ", strategy.meaning()]);
            }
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

    /// The step to show for the next answer. A player at the last step stays at the last step.
    fn step_to_keep(&self) -> usize {
        if self.step > 0 && self.step == self.answer.steps().len() { usize::MAX } else { self.step }
    }

    /// Shows a new answer. The list in use keeps its cursor on the same method or test.
    pub(super) fn receive_answer(
        &mut self,
        answer: Arc<Answer>,
        answer_without_what_ifs: Option<Arc<Answer>>,
        lists: AnswerLists,
    ) {
        if answer.question != self.question {
            return self.discard((answer, answer_without_what_ifs, lists));
        }
        let AnswerLists { player, matrix, impact_rows, test_rows } = lists;
        let held = if matches!(self.view, View::Why | View::Matrix) { Pane::Tests } else { self.focus };
        let index = self.cursor(held).index;
        let kept = match held {
            Pane::Impact => impact_rows.iter().position(|row| Some(row) == self.impact_rows.get(index)),
            Pane::Tests => test_rows.iter().position(|row| Some(row) == self.test_rows.get(index)),
            Pane::Steps => (self.player.row(&self.answer.ranking, index))
                .and_then(|row| player.row_of(&answer.ranking, row.after.test)),
            _ => None,
        };
        let (step, columns) = (self.step_to_keep(), self.matrix.kind);
        self.matrix =
            if matrix.kind == columns { matrix } else { Matrix::new(&self.suite, &answer, columns) };
        (self.impact_rows, self.test_rows) = (impact_rows, test_rows);
        let old = (
            replace(&mut self.answer, answer),
            replace(&mut self.answer_without_what_ifs, answer_without_what_ifs),
            replace(&mut self.player, Arc::new(player)),
            self.on_demand.why.take(),
        );
        self.discard(old);
        self.seek_ranking(step);
        self.on_demand.mark_stale();
        for card in &mut self.cards {
            card.is_asked = false;
        }
        self.reset_cursors_to_answer(kept.map(|index| (held, index)));
    }

    /// Moves the cursors to the start of the answer's lists, except that `kept` names a pane and its row.
    pub(super) fn reset_cursors_to_answer(&mut self, kept: Option<(Pane, usize)>) {
        let top = self.cursor(Pane::Tests).top;
        self.cursors.retain(|pane, _| !matches!(pane, Pane::Impact | Pane::Tests));
        self.follow_pick();
        if let Some((held, index)) = kept {
            self.cursor_mut(held).index = index;
            self.cursor_mut(Pane::Tests).top = if held == Pane::Tests { top } else { 0 };
        }
        if self.focus != Pane::Trace {
            self.follow_cursor(if self.focus == Pane::Impact { Pane::Impact } else { Pane::Tests });
            self.follow_cursor(self.focus);
        }
        if let Some(step) = self.lesson.as_ref().map(|lesson| lesson.step) {
            self.resume_lesson(step);
        }
    }
}
