//! What tests leave uncovered, and what a recording knows besides the traces.

use super::Explainer;
use crate::model::names::without_file;
use crate::model::suite::WorkKind;
use crate::page::{Column, Page, Phrase, Styled, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::text::{counted, duration};

impl Explainer<'_> {
    pub fn work(self, work: SharedWorkId) -> Phrase {
        let key = &self.suite.recording.shared_work[work].key;
        let name = key.name.as_str();
        match key.kind {
            WorkKind::Import => phrase_of!["the ", self.words().import, " of ", name],
            WorkKind::Collection => phrase_of!["the collection of ", name],
            WorkKind::Fixture => phrase_of!["the fixture ", name],
            WorkKind::Cache => phrase_of!["what ", without_file(name), " keeps from an earlier call"],
            WorkKind::Library => phrase_of!["what ", name, " keeps from an earlier test"],
            WorkKind::Reflection => phrase_of!["reflection on ", name],
            WorkKind::Threads => phrase_of!["the threads that ran beside ", name],
            WorkKind::Process => phrase_of!["a child process of ", name],
            WorkKind::Session | WorkKind::Other => phrase_of!["the ", key.to_string()],
        }
    }

    pub fn is_library_work(self, work: SharedWorkId) -> bool {
        self.suite.recording.shared_work[work].key.kind == WorkKind::Library
    }

    /// Says that a test relies on work which does something. A library did it once, and takes the second of the verbs.
    pub fn through(self, work: SharedWorkId, [does, did]: [&str; 2], object: Phrase) -> Phrase {
        if self.is_library_work(work) {
            let library = self.suite.recording.shared_work[work].key.name.as_str();
            phrase_of!["goes through ", library, ", which ", did, object, " for an earlier test"]
        } else {
            phrase_of!["relies on ", self.work(work), ", which ", does, object]
        }
    }

    /// How many of a method's chains no test covers.
    pub fn uncovered_in(self, method: MethodId) -> usize {
        self.suite.chains_of[method].iter().filter(|&&chain| self.suite.covered_by[chain].is_empty()).count()
    }

    /// What a change leaves untested, in the changed methods that tests do run.
    pub fn gaps_sentence(self) -> Option<Phrase> {
        let changed =
            self.answer.impact.changed.iter().copied().filter(|&method| self.suite.is_tested(method));
        let methods: Vec<_> = changed.filter(|&method| self.uncovered_in(method) > 0).collect();
        let count: usize = methods.iter().map(|&method| self.uncovered_in(method)).sum();
        (count > 0).then(|| {
            phrase_of![format!("No test covers {} of ", self.chains(count)), self.methods(&methods, 2), "."]
        })
    }

    fn shared_work_running(self, method: MethodId) -> impl Iterator<Item = SharedWorkId> {
        let shared_work = &self.suite.recording.shared_work;
        SharedWorkId::all(shared_work.len())
            .filter(move |&work| shared_work[work].runs.binary_search(&method).is_ok())
    }

    pub fn shared_runs_section(self, page: &mut Page, method: MethodId) {
        let rows: Vec<_> = self.shared_work_running(method).map(|work| vec![self.work(work)]).collect();
        if !rows.is_empty() {
            page.heading("Also run, for the tests that rely on it, by");
            page.table([Column::name("")], rows);
        }
    }

    pub fn recorded_section(self, page: &mut Page, test: TestId) {
        let test = &self.suite.tests[test];
        let Some(outcome) = test.outcome else { return };
        page.heading("Its last result, and what it depends on");
        let gap = test
            .dependencies
            .incomplete
            .as_deref()
            .map(|why| phrase_of![" Its trace is incomplete, as ", why, "."]);
        let cut = test
            .dependencies
            .is_abridged
            .then_some(" Its trace is abridged: past a million calls, repeats are left out.");
        page.text(phrase_of!["It ", outcome.meaning(), ".", gap, cut]);
        let own = [
            ("reads", &test.dependencies.reads),
            ("starts", &test.dependencies.spawns),
            ("imports", &test.dependencies.libraries),
        ];
        let own = own.into_iter().flat_map(|(verb, names)| {
            names.iter().map(move |name| vec![verb.dim(), name.as_str().into(), Phrase::default()])
        });
        let asked = test.dependencies.inputs.iter().map(|input| (input.kind.meaning(), input));
        let left = test.dependencies.leaves.iter().map(|input| ("leaves changed", input));
        let own = own.chain(
            asked
                .chain(left)
                .map(|(verb, input)| vec![verb.dim(), input.name.as_str().into(), Phrase::default()]),
        );
        let shared = test.dependencies.relies_on.iter().map(|&id| {
            let work = &self.suite.recording.shared_work[id];
            let runs =
                (!work.runs.is_empty()).then(|| format!("runs {}", counted(work.runs.len(), "method")));
            vec!["relies on".dim(), self.work(id), Phrase::join([runs, work.time.map(duration)], ", ").dim()]
        });
        page.table([Column::text(""), Column::name(""), Column::text("").optional()], own.chain(shared));
    }
}
