//! A dataset that was saved again. What the user had chosen is found anew by its id.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::dataset::Dataset;
use crate::ids::{MethodId, TestId};
use crate::page::say;
use crate::question::{Change, Question};
use crate::suite::Suite;
use crate::text::counted;
use crate::tui::state::{App, MethodRow, Pane, Place, Start};

struct Renumbering<'a> {
    old: &'a Suite,
    methods: FxHashMap<&'a str, MethodId>,
    tests: FxHashMap<&'a str, TestId>,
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
                .changed_methods()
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
    }
}

impl App {
    pub(super) fn receive_dataset(&mut self, loaded: Result<Box<Dataset>, String>) {
        let Dataset { suite, warnings } = match loaded {
            Ok(dataset) => *dataset,
            Err(error) => return self.load_error = Some(error),
        };
        let map = Renumbering {
            old: &self.suite,
            methods: suite.all_methods().map(|method| (suite.method_id(method), method)).collect(),
            tests: suite.all_tests().map(|test| (suite.test_id(test), test)).collect(),
        };
        let question = map.question(&self.question);
        let lost = self.question.changed_methods().len() - question.changes.len();
        let [undo, redo] = [&self.undo, &self.redo]
            .map(|stack| stack.iter().map(|question| map.question(question)).collect());
        let method =
            if let Some(MethodRow::Method(method)) = self.method_row() { map.method(method) } else { None };
        let place = Place {
            view: self.view,
            step: self.player.done,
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
        (self.undo, self.redo, self.chart) = (undo, redo, old.chart);
        (self.focus, self.focus_of_view) =
            (old.cards.first().map_or(old.focus, |card| card.from.0), old.focus_of_view);
        self.cursors.extend(
            old.cursors
                .into_iter()
                .filter(|(pane, _)| matches!(pane, Pane::Methods | Pane::Why | Pane::Strategies)),
        );
        if let Some(row) = method.map(MethodRow::Method).filter(|&row| self.method_row() != Some(row)) {
            self.point_at(row);
        }
        while self.matrix.kind != old.matrix.kind {
            self.switch_columns();
        }
        old.lesson.into_iter().for_each(|lesson| self.resume_lesson(lesson.step));
        let lost =
            (lost > 0).then(|| format!(" It no longer has {} that you had marked.", counted(lost, "method")));
        self.notify(say![
            "The dataset was reloaded.",
            lost,
            warnings.first().map(|warning| format!(" {warning}"))
        ]);
    }
}
