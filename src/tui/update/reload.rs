//! Takes in a dataset or a project that was saved again, and finds the user's choices again by their ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::question::{Change, Question};
use crate::model::edit::Edits;
use crate::model::suite::Suite;
use crate::page::phrase_of;
use crate::store::Dataset;
use crate::tui::state::{App, MethodRow, Pane, Place, Start};
use crate::util::ids::{MethodId, TestId};
use crate::util::text::counted;

struct Renumbering<'a> {
    old: &'a Suite,
    methods: FxHashMap<&'a str, MethodId>,
    tests: FxHashMap<&'a str, TestId>,
    edits: Option<Arc<Edits>>,
}

impl Renumbering<'_> {
    fn method(&self, old: MethodId) -> Option<MethodId> {
        self.methods.get(self.old.method_id(old)).copied()
    }

    fn test(&self, old: TestId) -> Option<TestId> {
        self.tests.get(self.old.test_id(old)).copied()
    }

    fn question(&self, old: &Question) -> Question {
        let tests = |tests: &[TestId]| tests.iter().filter_map(|&test| self.test(test)).collect();
        let edits = |edits: &BTreeMap<MethodId, u32>| {
            edits.iter().filter_map(|(&method, &value)| Some((self.method(method)?, value))).collect()
        };
        Question {
            changes: old
                .own_marks()
                .into_iter()
                .filter_map(|method| self.method(method))
                .map(Change::Method)
                .collect(),
            pins: tests(&old.pins),
            exclusions: tests(&old.exclusions),
            past_faults: edits(&old.past_faults),
            fan_in: edits(&old.fan_in),
            edits: None,
            ..*old
        }
        .with_edits(self.edits.clone())
    }
}

impl App {
    pub(super) fn receive_dataset(&mut self, loaded: Result<(Box<Dataset>, Option<Arc<Edits>>), String>) {
        let (Dataset { suite, warnings }, edits) = match loaded {
            Ok((dataset, edits)) => (*dataset, edits),
            Err(error) => {
                self.load_error = Some(error);
                return;
            }
        };
        let map = Renumbering {
            old: &self.suite,
            methods: suite.methods_by_id(),
            tests: suite.tests_by_id(),
            edits,
        };
        let question = map.question(&self.question);
        let lost = self.question.own_marks().iter().filter(|&&method| map.method(method).is_none()).count();
        let [undo, redo] = [&self.undo, &self.redo]
            .map(|stack| stack.iter().map(|question| map.question(question)).collect());
        let method =
            if let Some(MethodRow::Method(method)) = self.method_row() { map.method(method) } else { None };
        let place = Place {
            view: self.view,
            step: self.step,
            test: self.chosen_test().and_then(|test| map.test(test)),
            versus: self.versus.and_then(|test| map.test(test)),
            is_tour: false,
        };
        let start = Start {
            suite,
            origin: self.origin.clone(),
            question,
            charset: self.charset,
            mouse: self.has_mouse,
            notice: None,
            place,
        };
        let old = std::mem::replace(self, Self::new(start));
        (self.undo, self.redo, self.chart, self.run) = (undo, redo, old.chart, old.run);
        self.lists_only_survivors = old.lists_only_survivors;
        (self.focus, self.focus_of_view) =
            (old.cards.first().map_or(old.focus, |card| card.from.0), old.focus_of_view);
        self.cursors.extend(old.cursors.into_iter().filter(|(pane, _)| {
            matches!(
                pane,
                Pane::Methods | Pane::Why | Pane::Strategies | Pane::Results | Pane::Output | Pane::Faults
            )
        }));
        if let Some(row) = method.map(MethodRow::Method).filter(|&row| self.method_row() != Some(row)) {
            self.point_at(row);
        }
        while self.matrix.kind != old.matrix.kind {
            self.switch_columns();
        }
        if let Some(lesson) = old.lesson {
            self.resume_lesson(lesson.step);
        }
        let lost =
            (lost > 0).then(|| format!(" It no longer has {} that you had marked.", counted(lost, "method")));
        let news = match self.explainer().earlier_results_sentence() {
            Some(sentence) => sentence,
            None if self.root.is_some() => "The recording is up to date.".into(),
            None => "The dataset was reloaded.".into(),
        };
        self.notify(phrase_of![news, lost, warnings.first().map(|warning| format!(" {warning}"))]);
    }

    /// The methods that the user has marked stay marked, now and in all that can be undone.
    pub(super) fn receive_edits(&mut self, found: Result<Arc<Edits>, String>) {
        self.load_error = found.as_ref().err().cloned();
        let Some(edits) = found.ok().filter(|edits| self.edits.as_ref() != Some(edits)) else { return };
        self.edits = Some(edits);
        let renewed = |question: &Question| question.clone().with_edits(self.edits.clone());
        let (question, [undo, redo]) = (
            renewed(&self.question),
            [&self.undo, &self.redo].map(|stack| stack.iter().map(renewed).collect()),
        );
        (self.undo, self.redo) = (undo, redo);
        self.ask(question);
    }
}
