//! What was edited, and why that selects a test.

use super::Explainer;
use crate::model::suite::{Pending, Test};
use crate::page::{Column, Page, Phrase, Styled, Tone, say};
use crate::util::choice::Choice;
use crate::util::ids::{Id, TestId};
use crate::util::text::{agree, counted, printable, thousands};
use crate::workspace::edits::{Edit, EditReason, Edits, Kind, Link, is_under};

impl<'a> Explainer<'a> {
    pub fn edits(self) -> Option<&'a Edits> {
        self.answer.question.edits.as_deref()
    }

    /// The method, or else the name or the file.
    pub fn edited(self, edit: &Edit) -> Phrase {
        match (edit.method, &edit.name) {
            (Some(method), _) => self.method(method),
            (None, Some(name)) => name.replace(".<locals>", "").tone(Tone::Changed),
            (None, None) => edit.place.as_str().tone(Tone::Changed),
        }
    }

    /// A clause: `the signature of f changed`.
    pub fn event(self, edit: &Edit) -> Phrase {
        let it = self.edited(edit);
        match edit.kind {
            Kind::Signature => say!["the signature of ", it, " changed"],
            Kind::Docstring => say!["the docstring of ", it, " changed"],
            Kind::Module => say!["the module code of ", it, " changed"],
            Kind::Class if edit.name.is_some() => say!["the declaration of ", it, " changed"],
            Kind::Lines => say![it, " changed outside any method"],
            _ => say![it, " ", predicate(edit)],
        }
    }

    /// What follows "because it".
    pub fn edit_reason(self, edit_reason: EditReason) -> Phrase {
        let Some(edit) = self.edits().map(|edits| &edits.list[edit_reason.edit]) else {
            return Phrase::default();
        };
        let place = edit.place.as_str().tone(Tone::Changed);
        let via = edit_reason.via.map(|work| say!["relies on ", self.work(work), ", which "]);
        let which = say![", which ", predicate(edit)];
        let imports = self.words().imports;
        let link = match edit_reason.link {
            Link::Imports if self.suite.recording.shared_work.is_empty() => {
                say!["runs code of ", place, which]
            }
            Link::Imports if edit.kind == Kind::Module => {
                say![imports, " ", place, ", whose module code changed"]
            }
            Link::Imports if edit.name.is_none() => say![imports, " ", place, which],
            Link::Imports => say![imports, " ", place, ", where ", self.event(edit)],
            Link::Runs(method) if self.suite.methods[method].is_test_code && via.is_none() => {
                say!["may notice, in ", self.method(method), ", that ", self.event(edit)]
            }
            Link::Runs(method) => {
                say!["runs ", self.method(method), ", which may notice that ", self.event(edit)]
            }
            Link::ImportsUser(work) => {
                say!["relies on ", self.work(work), ", which may notice that ", self.event(edit)]
            }
            Link::Reads => say![if edit.place.ends_with('/') { "lists " } else { "reads " }, place, which],
            Link::BuiltWith => say!["is built with ", place, which],
            Link::Uses => say!["uses ", place, which],
            Link::Below if edit.kind == Kind::Configuration => say!["is configured by ", place, which],
            Link::Below if edit.name.is_none() => say!["lies below ", place, which],
            Link::Below => say!["lies below ", place, ", where ", self.event(edit)],
            Link::Is if edit.kind == Kind::Docstring => say!["is a doctest, and ", self.event(edit)],
            Link::Is => say!["was edited: ", self.event(edit)],
        };
        say![via, link]
    }

    pub fn edits_sentence(self) -> Option<Phrase> {
        let edits = self.edits()?;
        let since = match &edits.named_by {
            Some(("--since", reference)) => format!("since {reference}"),
            Some((_, patch)) if patch.starts_with("demo:") => "in the example edit".into(),
            Some((_, patch)) => format!("in {patch}"),
            None => "since the last run".into(),
        };
        Some(match edits.list.len() {
            0 if self.has_change() => format!("No code has changed {since}.").into(),
            0 => format!("No code has changed {since}, so the whole suite is shown.").into(),
            1 => say![capitalised(since), ", ", self.event(&edits.list[0]), "."],
            count => say![
                format!("{count} edits {since}: "),
                Phrase::list(edits.list.iter().map(|edit| self.edited(edit)), 3),
                "."
            ],
        })
    }

    /// How many tests have failed, or have not been reached, in a working tree's recording.
    pub fn pending_tests(self) -> usize {
        let is_pending = |test: &&Test| test.has_failed() || test.pending == Some(Pending::NotReached);
        self.edits().map_or(0, |_| self.suite.tests.iter().filter(is_pending).count())
    }

    /// The new test that a name is the end of.
    pub fn new_test_named(self, name: &str) -> Option<&'a str> {
        let is_meant = |id: &&str| {
            id.strip_suffix(name).is_some_and(|head| head.is_empty() || head.ends_with([':', '/']))
        };
        self.new_tests().into_iter().find(is_meant)
    }

    pub fn new_tests_sentence(self) -> Option<Phrase> {
        let count = self.edits().map(|edits| edits.new_tests.len()).filter(|&count| count > 0)?;
        Some(format!("{} {} first.", counted(count, "new test"), agree(count, "runs", "run")).into())
    }

    /// Edits that could break something, and that no test would see.
    pub fn unseen_edits_warning(self) -> Option<Phrase> {
        let is_unseen = |edit: &&Edit| {
            edit.tests.is_clear()
                && matches!(edit.kind, Kind::Module | Kind::Field | Kind::Class | Kind::Broken | Kind::Lines)
        };
        let unseen: Vec<_> =
            self.edits()?.list.iter().filter(is_unseen).map(|edit| self.event(edit)).collect();
        let it = agree(unseen.len(), "it", "them");
        (!unseen.is_empty()).then(|| {
            say![
                "No test would notice that ",
                Phrase::list(unseen.into_iter(), 2),
                format!(": none {} {it}.", self.words().imports)
            ]
        })
    }

    pub fn unknown_code_warning(self) -> Option<Phrase> {
        let unknown =
            self.edits()?.list.iter().filter(|edit| edit.kind == Kind::Unknown && edit.tests.is_clear());
        let files: Vec<_> = unknown.map(|edit| self.edited(edit)).collect();
        let it = agree(files.len(), "it", "them");
        let remedy = format!(", so no test is selected for {it}. Name the changed methods with -c.");
        (!files.is_empty())
            .then(|| say!["The data places no method in ", Phrase::list(files.into_iter(), 2), remedy])
    }

    /// A dataset that knows no imports cannot tell who relies on code outside methods.
    pub fn loose_lines_warning(self) -> Option<Phrase> {
        let loose =
            self.edits()?.list.iter().find(|edit| edit.kind == Kind::Lines && !edit.tests.is_clear())?;
        Some(say![
            self.event(loose),
            ". The tests that run its methods are selected, but others may depend on it."
        ])
    }

    /// The ranked tests that an edit selects, each with its place.
    pub fn tests_of_edit(self, index: usize) -> Vec<(usize, TestId)> {
        let tests =
            self.edits().into_iter().flat_map(|edits| edits.list[index].tests.ones().map(TestId::new));
        let mut ranked: Vec<_> =
            tests.filter_map(|test| Some((self.answer.ranking.place(test)?, test))).collect();
        ranked.sort_unstable();
        ranked
    }

    /// Its kind, its subject, how many tests it selects, and where it is.
    pub fn edit_row(self, edit: &Edit) -> Vec<Phrase> {
        let reach = match edit.tests.count_ones(..) {
            0 if edit.method.is_some() => "no test".tone(Tone::Bad).bold(),
            0 if self.edits().is_some_and(|edits| edits.brings_tests(edit)) => "itself".into(),
            0 => "no test".dim(),
            count => counted(count, "test").into(),
        };
        let place = edit.name.is_some().then_some(edit.place.as_str()).or(edit.detail.as_deref());
        vec![edit.kind.meaning().dim(), self.edited(edit), reach, place.dim()]
    }

    pub fn edits_page(self) -> Page {
        let mut page = Page::default();
        let rows = self.edits().into_iter().flat_map(|edits| &edits.list).map(|edit| self.edit_row(edit));
        page.table(
            [Column::text("edit"), Column::name("of"), Column::number("selects"), Column::name("")],
            rows,
        );
        page
    }

    /// What to give the runner. A function or a file stands for its cases if those may have changed.
    fn runner_ids(self) -> Vec<&'a str> {
        let reshaped = Vec::from_iter(self.edits().iter().flat_map(|edits| &edits.reshaped));
        let ranked = self.chosen().into_iter().map(|test| self.suite.test_id(test));
        let own = reshaped
            .iter()
            .map(|id| id.as_str())
            .enumerate()
            .filter(|(turn, _)| self.shard.includes_index(*turn));
        let ids = self.new_tests().into_iter().chain(ranked).chain(own.map(|(_, id)| id));
        if self.edits().is_none() {
            return ids.collect();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let ids = ids
            .map(|id| reshaped.iter().find(|start| is_under(id, start)).map_or(id, |start| start.as_str()));
        ids.filter(|id| seen.insert(*id)).collect()
    }

    pub fn runner_lines(self) -> String {
        self.runner_ids().into_iter().fold(String::new(), |lines, id| lines + &printable(id) + "\n")
    }

    /// Those of this shard.
    pub fn new_tests(self) -> Vec<&'a str> {
        let all = self.edits().into_iter().flat_map(|edits| &edits.new_tests).enumerate();
        all.filter(|(turn, _)| self.shard.includes_index(*turn)).map(|(_, id)| id.as_str()).collect()
    }

    /// The ranked tests of this shard.
    pub fn chosen(self) -> Vec<TestId> {
        self.shard.share(&self.answer.ranking.candidates, self.answer.ranking.order())
    }

    pub fn shard_sentence(self) -> Option<String> {
        let (own, count) = (self.shard.own, self.shard.count);
        (count > 1).then(|| {
            format!(
                "Shard {own} of {count} has {} of them.",
                thousands(self.chosen().len() + self.new_tests().len())
            )
        })
    }
}

fn predicate(edit: &Edit) -> &str {
    edit.detail.as_deref().unwrap_or(match edit.kind {
        Kind::Added | Kind::NewFile => "is new",
        Kind::Removed => "was removed",
        Kind::DeletedFile => "was deleted",
        Kind::Moved => "was moved",
        Kind::Lines => "changed outside any method",
        _ => "changed",
    })
}

fn capitalised(text: String) -> String {
    text[..1].to_uppercase() + &text[1..]
}
