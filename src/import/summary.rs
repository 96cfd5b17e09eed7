//! The page that ends an import: what each file gave, what matched, and what will be empty.
//!
//! A *namespace* is the names of one form from one source. An *entry* is the one test, method or file that
//! several reports' names mean.

use std::collections::BTreeMap;

use super::join::{Joined, Joins, Match};
use super::name_lists::{all_of, some_briefly};
use super::reports::{NameForm, Reports};
use crate::model::suite::{Suite, Unit};
use crate::page::{Column, Page, Phrase, Styled, phrase_of};
use crate::util::text::{counted, plural, thousands};

/// The most files of one format that are listed. The rest are counted.
const MOST_FILES: usize = 25;

/// In place of a format, for a dataset that reports are added to.
pub(super) const DATASET: &str = "dataset";

#[derive(Default)]
pub(crate) struct Summary {
    /// Each file's name, its format, and what it gave.
    files: Vec<(String, &'static str, String)>,
    /// Files in a folder that are no reports.
    pub(super) passed_over: Vec<String>,
    matches: Vec<Vec<Phrase>>,
    pub(super) notes: Vec<String>,
}

impl Summary {
    pub(super) fn add_file(&mut self, name: &str, format: &'static str, contents: &[String]) {
        self.files.push((name.into(), format, contents.join(", ")));
    }

    pub(super) fn add_joins(&mut self, reports: &Reports, joins: &Joins) {
        self.add_join("tests", reports, &joins.tests, |test| Some(reports.tests[test].namespace));
        self.add_join("methods", reports, &joins.methods, |method| {
            let method = &reports.methods[method];
            (!method.is_class_body).then_some(method.namespace)
        });
    }

    fn add_join(
        &mut self,
        kind: &str,
        reports: &Reports,
        joined: &Joined,
        namespace: impl Fn(usize) -> Option<usize>,
    ) {
        let name_indexes = 0..joined.matches.len();
        let namespaces = name_indexes.clone().filter_map(&namespace);
        if namespaces.clone().min() == namespaces.max() {
            return;
        }
        // The first namespace to name each entry, and whether another does.
        let mut entries = vec![(None, false); joined.ids.len()];
        for name_index in name_indexes {
            let named = match &joined.matches[name_index] {
                Match::One(entry) => std::slice::from_ref(entry),
                Match::CasesOrOverloads(entries) | Match::Ambiguous(entries) => entries,
                Match::None => &[],
            };
            for &entry in named {
                entries[entry].1 |=
                    *entries[entry].0.get_or_insert(namespace(name_index)) != namespace(name_index);
            }
        }
        self.add_matches(kind, reports, joined, namespace, |name_index| match joined.matches[name_index] {
            Match::One(entry) => entries[entry].1,
            Match::None => false,
            _ => true,
        });
    }

    /// Adds a row for each namespace. `namespace` gives `None` for a raw name that does not count.
    pub(super) fn add_matches(
        &mut self,
        kind: &str,
        reports: &Reports,
        joined: &Joined,
        namespace: impl Fn(usize) -> Option<usize>,
        is_matched: impl Fn(usize) -> bool,
    ) {
        let mut groups: BTreeMap<usize, (usize, Vec<&str>)> = BTreeMap::new();
        for (name_index, name) in joined.names.iter().enumerate() {
            let Some(namespace) = namespace(name_index) else { continue };
            let group = groups.entry(namespace).or_default();
            group.0 += 1;
            if !is_matched(name_index) {
                group.1.push(name);
            }
        }
        let sources: Vec<&str> =
            groups.keys().map(|&namespace| reports.namespaces[namespace].source.as_str()).collect();
        for (namespace, (count, unmatched)) in groups {
            let namespace = &reports.namespaces[namespace];
            let which = match namespace.form {
                _ if sources.iter().filter(|&&source| source == namespace.source).count() == 1 => "",
                NameForm::File => ", by file",
                NameForm::Function | NameForm::Frame => ", by function",
                _ => "",
            };
            self.matches.push(vec![
                format!("{kind} in {}{which}", namespace.source).into(),
                format!("{} of {}", thousands(count - unmatched.len()), thousands(count)).into(),
                some_briefly(unmatched).into(),
            ]);
        }
    }

    /// The files that were read as reports.
    pub fn reports(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|file| file.1 != DATASET).map(|file| file.0.as_str())
    }

    pub fn page(&self, suite: &Suite) -> Page {
        let mut page = Page::default();
        page.heading("Read");
        page.table([Column::name("file"), Column::text("format"), Column::text("gave")], self.file_rows());
        if !self.passed_over.is_empty() {
            let names = all_of(self.passed_over.iter().map(String::as_str));
            page.text(format!("Passed over, as no report: {names}.").dim());
        }
        if !self.matches.is_empty() {
            page.heading("Joined");
            let columns =
                [Column::name("names"), Column::number("matched"), Column::text("in no other report")];
            page.table(columns, self.matches.iter().cloned());
        }
        let stand_in = (suite.unit != Unit::DuChain && !suite.chains.is_empty()).then(|| {
            format!("No report has def-use chains, so {} stand in for them.", plural(suite.unit.noun()))
        });
        if stand_in.is_some() || !self.notes.is_empty() {
            page.heading("Notes");
            for note in stand_in.iter().chain(&self.notes) {
                page.text(note.as_str());
            }
        }
        page.heading("Left empty");
        page.terms(gaps(suite).map(|(views, lack)| (views.bold(), lack.into())));
        page
    }

    fn file_rows(&self) -> Vec<Vec<Phrase>> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        let mut rows = Vec::new();
        for (name, format, contents) in &self.files {
            if *counts.entry(format).and_modify(|count| *count += 1).or_insert(1) <= MOST_FILES {
                rows.push(vec![name.as_str().into(), phrase_of![*format], contents.as_str().into()]);
            }
        }
        let more = counts.into_iter().filter(|&(_, count)| count > MOST_FILES);
        rows.extend(more.map(|(format, count)| {
            vec![counted(count - MOST_FILES, "more file").dim(), phrase_of![format], Phrase::default()]
        }));
        rows
    }
}

/// The views that have nothing to show, each with what it lacks.
fn gaps(suite: &Suite) -> impl Iterator<Item = (&'static str, &'static str)> {
    let has_traces = suite.all_tests().any(|test| !suite.grammar.span(test).is_empty());
    let gaps = [
        (
            suite.methods.is_empty(),
            "Impact",
            "No methods. Add coverage that names them, traces, or a table of chain,method.",
        ),
        (!has_traces, "Grammar", "No traces, so impact is approximate. Add a Chrome trace."),
        (
            suite.covers.items().is_empty(),
            "Ranking, Matrix",
            "No coverage of each test. Add LCOV, coverage.py, JaCoCo or a matrix.",
        ),
        (
            suite.faults.iter().all(|fault| fault.detected_by.is_empty()),
            "APFD",
            "No detected faults. Add PIT, Stryker or a table of fault,test.",
        ),
        (
            suite.tests.iter().all(|test| test.time.is_none()),
            "Times",
            "No times, so the timed order knows no costs. Add JUnit XML.",
        ),
        (
            suite.methods.iter().all(|method| method.past_faults == 0),
            "Risk",
            "No past faults. Add a table of method,past faults.",
        ),
        (
            suite.methods.iter().all(|method| method.file.is_none() || method.lines.is_none()),
            "Source",
            "No files and lines. Add coverage that has them.",
        ),
        (
            !suite.is_recording(),
            "Run",
            "No recording. Name a change with -c, --since or --diff, and run the selection yourself.",
        ),
    ];
    gaps.into_iter().filter(|gap| gap.0).map(|gap| (gap.1, gap.2))
}
