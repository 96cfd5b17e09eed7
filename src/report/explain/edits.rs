//! What was edited, and why that selects a test.

use super::Explainer;
use crate::language::file_name;
use crate::language::syntax::own_name;
use crate::model::diff::Sign;
use crate::model::edit::{Edit, EditKind, EditReason, Edits, Relation};
use crate::model::names::{is_under, split_environment, split_file};
use crate::model::suite::{Input, InputKind, Pending, Test};
use crate::page::{Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::{MethodId, SharedWorkId, TestId};
use crate::util::text::{agree, counted, printable, thousands};

impl<'a> Explainer<'a> {
    pub fn edits(self) -> Option<&'a Edits> {
        self.answer.question.edits.as_deref()
    }

    /// `None` if the edits have changed since the place was noted.
    pub fn edit(self, place: usize) -> Option<&'a Edit> {
        self.edits()?.list.get(place)
    }

    /// Adds what an edit is, how many tests it selects, and its diff.
    pub fn add_edit(self, page: &mut Page, place: usize) {
        let Some((edit, edits)) = self.edit(place).zip(self.edits()) else {
            return page.text("That edit is gone.");
        };
        let selects = match edits.tests[place].count_ones(..) {
            0 if !edit.new_tests.is_empty() => "It runs first.".into(),
            0 => "It selects no test.".tone(if edit.method.is_some() { Tone::Bad } else { Tone::Plain }),
            count => format!("It selects {}.", counted(count, "test")).into(),
        };
        let file = edit.name.is_some().then(|| format!("In {}, ", edit.place));
        let is_digest = edit.diff.is_empty() && matches!(edit.kind, EditKind::Data | EditKind::Configuration);
        let digest = is_digest.then_some(" The recording holds only its digest, so there is no diff.");
        page.text(phrase_of![file, self.event(edit), ". ", selects, digest]);
        page.code(super::diff_lines(&edit.diff));
    }

    /// What an edit is of: its method, or else its name or its file.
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
            EditKind::Signature => phrase_of!["the signature of ", it, " changed"],
            EditKind::Docstring => phrase_of!["the docstring of ", it, " changed"],
            EditKind::Module if edit.name.is_none() => phrase_of!["the module code of ", it, " changed"],
            EditKind::Import => phrase_of!["the import of ", it, " ", predicate(edit)],
            EditKind::Class if edit.name.is_some() => phrase_of!["the declaration of ", it, " changed"],
            EditKind::Lines => phrase_of![it, " changed outside any method"],
            EditKind::Variable => phrase_of!["the variable ", it, " ", predicate(edit)],
            EditKind::Option => phrase_of!["the option ", it, " ", predicate(edit)],
            _ => phrase_of![it, " ", predicate(edit)],
        }
    }

    /// The words after "because it" that say why an edit selects a test.
    pub fn edit_reason(self, reason: EditReason) -> Phrase {
        let Some(edit) = self.edits().map(|edits| &edits.list[reason.edit]) else {
            return Phrase::default();
        };
        let place = edit.place.as_str().tone(Tone::Changed);
        if let Some(work) = reason.via.filter(|&work| self.is_library_work(work)) {
            return self.library_reason(work, reason.relation, edit);
        }
        let via = reason.via.map(|work| phrase_of!["relies on ", self.work(work), ", which "]);
        let which = phrase_of![", which ", predicate(edit)];
        let imports = self.words().imports;
        let how = match reason.relation {
            Relation::Imports if self.suite.recording.shared_work.is_empty() => {
                phrase_of!["runs code of ", place, which]
            }
            Relation::Imports if edit.kind == EditKind::Module && edit.name.is_none() => {
                phrase_of![imports, " ", place, ", whose module code changed"]
            }
            Relation::Imports if edit.name.is_none() => phrase_of![imports, " ", place, which],
            Relation::Imports => phrase_of![imports, " ", place, ", where ", self.event(edit)],
            Relation::Runs(method) if self.suite.methods[method].is_test_code && via.is_none() => {
                phrase_of!["may notice, in ", self.method(method), ", that ", self.event(edit)]
            }
            Relation::Runs(method) => {
                phrase_of!["runs ", self.method(method), ", which may notice that ", self.event(edit)]
            }
            Relation::ReadsName(method, line) => phrase_of!["reads ", self.name_read(edit, method, line)],
            Relation::Reaches(method) => phrase_of!["reaches the edit in ", self.method(method)],
            Relation::Opens(import) => {
                let path = self.suite.recording.shared_work[import].key.name.as_str();
                phrase_of!["reads ", path, " by a computed name, and ", self.event(edit)]
            }
            Relation::Loads(import) => {
                let path = self.suite.recording.shared_work[import].key.name.as_str();
                phrase_of!["shows whether ", path, " still imports"]
            }
            Relation::ImportsUser(work) => {
                phrase_of!["relies on ", self.work(work), ", which may notice that ", self.event(edit)]
            }
            Relation::Reads => {
                phrase_of![if edit.place.ends_with('/') { "lists " } else { "reads " }, place, which]
            }
            Relation::Asks(kind) => phrase_of![kind.meaning(), " ", place, which],
            Relation::MayRead => phrase_of!["may read ", place, " unseen", which],
            Relation::SharesState(state) => {
                phrase_of![
                    "reads ",
                    self.state(state),
                    ", which another test may now set differently, as ",
                    self.event(edit)
                ]
            }
            Relation::BuiltWith => phrase_of!["is built with ", place, which],
            Relation::Uses => phrase_of!["uses ", place, which],
            Relation::Below if edit.kind == EditKind::Configuration => {
                phrase_of!["is configured by ", place, which]
            }
            Relation::Below if edit.name.is_none() => phrase_of!["lies below ", place, which],
            Relation::Below => phrase_of!["lies below ", place, ", where ", self.event(edit)],
            Relation::Is if edit.kind == EditKind::Docstring => {
                phrase_of!["is a doctest, and ", self.event(edit)]
            }
            Relation::Is => phrase_of!["was edited: ", self.event(edit)],
        };
        phrase_of![via, how]
    }

    /// `TAX in tax.py:12, which is made from RATE, edited at line 3`
    fn name_read(self, edit: &Edit, method: MethodId, line: u32) -> Phrase {
        let (name, file) =
            (edit.name_read(method, line).unwrap_or_default(), self.suite.methods[method].file.as_deref());
        let place = format!(" in {}:{line}", file_name(file.unwrap_or_default()));
        if name.contains(' ') {
            return phrase_of![name, place, ", and ", self.event(edit)];
        }
        let is_itself = edit.name.as_deref().is_some_and(|own| own_name(own) == name);
        let origin = match edit.kind {
            _ if is_itself => Phrase::default(),
            EditKind::Module if edit.name.is_none() => ", which is changed by module code".into(),
            _ => phrase_of![", which is made from ", self.edited(edit)],
        };
        let first = edit.diff.iter().find(|line| line.sign == Sign::Added).map(|line| line.new);
        let at = first.or(edit.lines().first().copied()).map(|line| match file {
            Some(file) if file == edit.place => format!(" at line {line}"),
            _ => format!(" at {}:{line}", file_name(&edit.place)),
        });
        let verb = match predicate(edit) {
            "is new" => ", added",
            "was removed" => ", removed",
            "was moved" => ", moved",
            _ => ", edited",
        };
        phrase_of![if is_itself { name.tone(Tone::Changed) } else { name.into() }, place, origin, verb, at]
    }

    /// Why an edit selects a test that goes through a library.
    fn library_reason(self, work: SharedWorkId, relation: Relation, edit: &Edit) -> Phrase {
        let place = || edit.place.as_str().tone(Tone::Changed);
        let (verb, object) = match relation {
            Relation::ReadsName(method, line) => {
                return self.through(work, ["read "; 2], self.name_read(edit, method, line));
            }
            Relation::Reaches(method) => {
                return self.through(work, ["reached the edit in "; 2], self.method(method));
            }
            Relation::Runs(method) => ("ran ", self.method(method)),
            Relation::ImportsUser(import) | Relation::Opens(import) => {
                ("loaded ", self.suite.recording.shared_work[import].key.name.as_str().into())
            }
            Relation::Imports => ("loaded ", place()),
            Relation::Asks(InputKind::Variable) => ("read the variable ", place()),
            Relation::Asks(InputKind::Path | InputKind::Program) => ("looked for ", place()),
            Relation::Uses => ("used ", place()),
            _ => ("read ", place()),
        };
        let is_about_object =
            edit.name.is_none() && !matches!(relation, Relation::Runs(_) | Relation::ImportsUser(_));
        let change = if is_about_object { phrase_of!["that ", predicate(edit)] } else { self.event(edit) };
        phrase_of![self.through(work, [verb; 2], object), ", and ", change]
    }

    /// The state with this place in `Edits::states`.
    pub fn state(self, place: usize) -> Phrase {
        self.edits().map(|edits| state_name(&edits.states[place].input)).into()
    }

    pub fn edits_sentence(self) -> Option<Phrase> {
        let edits = self.edits()?;
        let since = match &edits.named_by {
            Some(("--since", reference)) => format!("since {reference}"),
            Some(("-c", _)) => "from -c".into(),
            Some((_, patch)) if patch.starts_with("demo:") => "in the example edit".into(),
            Some((_, patch)) => format!("in {patch}"),
            None if self.suite.recalled.is_some() => "since that run".into(),
            None => "since the last run".into(),
        };
        let sentence = match edits.list.len() {
            0 if self.has_change() => format!("No code has changed {since}.").into(),
            0 => format!("No code has changed {since}, so the whole suite is shown.").into(),
            1 => phrase_of![capitalised(since), ", ", self.event(&edits.list[0]), "."],
            count => phrase_of![
                format!("{count} edits {since}: "),
                Phrase::list(edits.list.iter().map(|edit| self.edited(edit)), 3),
                "."
            ],
        };
        Some(Phrase::join([self.earlier_results_sentence().into(), sentence], " "))
    }

    pub fn earlier_results_sentence(self) -> Option<String> {
        let branch = self.suite.recalled.as_ref()?.branch.as_ref().map(|branch| format!(" on {branch}"));
        Some(format!("Using the results of an earlier run{}.", branch.unwrap_or_default()))
    }

    /// How many tests have failed, or have not been reached, in a working tree's recording.
    pub fn failed_or_unreached_tests(self) -> usize {
        let is_pending = |test: &&Test| {
            test.has_failed() || matches!(test.pending, Some(Pending::NotReached | Pending::FailedSince))
        };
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
            matches!(
                edit.kind,
                EditKind::Module | EditKind::Field | EditKind::Class | EditKind::Broken | EditKind::Lines
            )
        };
        let unseen: Vec<_> =
            self.edits()?.without_tests().filter(is_unseen).map(|edit| self.event(edit)).collect();
        (!unseen.is_empty())
            .then(|| phrase_of!["No test would notice that ", Phrase::list(unseen.into_iter(), 2), "."])
    }

    pub fn unknown_code_warning(self) -> Option<Phrase> {
        let unknown = self.edits()?.without_tests().filter(|edit| edit.kind == EditKind::Unknown);
        let files: Vec<_> = unknown.map(|edit| self.edited(edit)).collect();
        let it = agree(files.len(), "it", "them");
        let remedy = format!(", so no test is selected for {it}. Name the changed methods with -c.");
        (!files.is_empty())
            .then(|| phrase_of!["The data places no method in ", Phrase::list(files.into_iter(), 2), remedy])
    }

    /// A dataset that knows no imports cannot tell who relies on code outside methods.
    pub fn loose_lines_warning(self) -> Option<Phrase> {
        let edits = self.edits()?;
        let (loose, _) = edits
            .list
            .iter()
            .zip(&edits.tests)
            .find(|(edit, tests)| edit.kind == EditKind::Lines && !tests.is_clear())?;
        Some(phrase_of![
            self.event(loose),
            ". The tests that run its methods are selected, but others may depend on it."
        ])
    }

    /// An edit's table row: its kind, its subject, how many tests it selects, and where it is.
    fn edit_row(self, edits: &Edits, index: usize) -> Vec<Phrase> {
        let edit = &edits.list[index];
        let reach = match edits.tests[index].count_ones(..) {
            0 if edit.method.is_some() => "no test".tone(Tone::Bad).bold(),
            0 if !edit.new_tests.is_empty() => "itself".into(),
            0 => "no test".dim(),
            count => counted(count, "test").into(),
        };
        let place = edit.name.is_some().then_some(edit.place.as_str()).or(edit.detail.as_deref());
        vec![edit.kind.meaning().dim(), self.edited(edit), reach, place.dim()]
    }

    pub fn edits_page(self) -> Page {
        let mut page = Page::default();
        let rows = self
            .edits()
            .into_iter()
            .flat_map(|edits| (0..edits.list.len()).map(move |index| self.edit_row(edits, index)));
        page.table(
            [Column::text("edit"), Column::name("of"), Column::number("selects"), Column::name("")],
            rows,
        );
        page
    }

    /// What to give the runner. A function or a file stands for its cases if those may have changed.
    fn runner_ids(self) -> Vec<&'a str> {
        let to_collect = Vec::from_iter(self.edits().iter().flat_map(|edits| &edits.to_collect));
        let ranked = self.chosen().into_iter().map(|test| self.suite.test_id(test));
        let own = to_collect
            .iter()
            .map(|id| id.as_str())
            .enumerate()
            .filter(|(index, _)| self.shard.includes_index(*index));
        // Another runner can only show that a source imports by running a test that needs it.
        let edits = if self.shard.own == 1 { self.edits() } else { None };
        let importers = edits.into_iter().flat_map(|edits| &edits.importers);
        let importers = importers.map(|&test| self.suite.test_id(test));
        let ids = self.new_tests().into_iter().chain(ranked).chain(own.map(|(_, id)| id)).chain(importers);
        if self.edits().is_none() {
            return ids.collect();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let ids = ids
            .map(|id| to_collect.iter().find(|start| is_under(id, start)).map_or(id, |start| start.as_str()));
        ids.filter(|id| seen.insert(*id)).collect()
    }

    pub fn runner_lines(self) -> String {
        let (runner, mut seen) = (crate::runner::of(&self.suite.recording), rustc_hash::FxHashSet::default());
        let mut ids = self.runner_ids();
        if self.suite.is_recording() {
            ids = ids.into_iter().map(|id| split_environment(id).0).filter(|id| seen.insert(*id)).collect();
        }
        ids.into_iter().fold(String::new(), |lines, id| lines + &printable(&runner.argument_for(id)) + "\n")
    }

    /// The new tests of this shard.
    pub fn new_tests(self) -> Vec<&'a str> {
        let all = self.edits().into_iter().flat_map(|edits| &edits.new_tests).enumerate();
        all.filter(|(index, _)| self.shard.includes_index(*index)).map(|(_, id)| id.as_str()).collect()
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

/// `CONF of app.py`
pub(crate) fn state_name(state: &Input) -> Phrase {
    match (state.kind, split_file(&state.name)) {
        (InputKind::State, Some(("", name))) => name.into(),
        (InputKind::State, Some((path, name))) => phrase_of!["the shared ", name, " of ", path],
        (InputKind::Variable, _) => phrase_of!["the variable ", state.name.as_str()],
        _ => state.name.as_str().into(),
    }
}

fn predicate(edit: &Edit) -> &str {
    edit.detail.as_deref().unwrap_or(match edit.kind {
        EditKind::Added | EditKind::NewFile => "is new",
        EditKind::Removed => "was removed",
        EditKind::DeletedFile => "was deleted",
        EditKind::Moved => "was moved",
        EditKind::Named => "counts as changed",
        EditKind::Lines => "changed outside any method",
        _ => "changed",
    })
}

fn capitalised(text: String) -> String {
    text[..1].to_uppercase() + &text[1..]
}
