//! Lists the edits, and notes for each test which of them it depends on.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::names::Names;
use super::{Edit, EditReason, Edits, FileChange, Kind, Link, Rules, is_under};
use crate::model::diff;
use crate::model::diff::Sign;
use crate::model::suite::{Dependencies, Dependents, Provenance, Suite, UNSETTLED};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::workspace::{Globs, Settings, Tree};

/// More reasons than this are not kept for a test.
const MOST_EDIT_REASONS: usize = 4;
pub(super) const CHANGED_DURING_RUN: &str = "changed while the tests ran";

pub(crate) struct Finder<'a> {
    pub(super) rules: &'a dyn Rules,
    pub suite: &'a Suite,
    pub provenance: Provenance,
    pub test_files: Globs,
    pub names: Names<'a>,
    pub edits: Edits,
    pub(super) settings: &'a Settings,
    imports: FxHashMap<&'a str, SharedWorkId>,
}

/// The tests that run a method, and then those that inherit a setup which does.
pub(super) fn relying_on(suite: &Suite, method: MethodId) -> Vec<(TestId, Option<SharedWorkId>)> {
    let own = suite.tests_running(&[method]).into_iter().map(|test| (test, None));
    own.chain(Dependents::running(suite, &[method]).tests(suite).map(|(test, work)| (test, Some(work))))
        .collect()
}

impl<'a> Finder<'a> {
    pub fn new(suite: &'a Suite, settings: &'a Settings, rules: &'a dyn Rules) -> Self {
        let provenance = suite.recording.provenance.clone().unwrap_or_default();
        let shared_work =
            suite.recording.shared_work.iter().zip(SharedWorkId::all(suite.recording.shared_work.len()));
        Self {
            test_files: Globs::lenient(&provenance.test_files),
            names: Names::new(suite, rules),
            rules,
            edits: Edits {
                edit_reasons: vec![Vec::new(); suite.tests.len()],
                always: suite
                    .all_tests()
                    .filter(|&test| settings.always.matches_test(suite.test_id(test)))
                    .collect(),
                ..Edits::default()
            },
            imports: shared_work
                .filter_map(|(work, id)| Some((work.id.strip_prefix("import ")?, id)))
                .collect(),
            suite,
            provenance,
            settings,
        }
    }

    pub fn tree(&mut self, tree: &Tree) {
        let settings = self.settings;
        for old in self.suite.recording.files.iter().filter(|file| !settings.ignore.matches(&file.id)) {
            let Some(new) = tree.files.get(&old.id).filter(|&new| new != old) else { continue };
            let has_same_bytes = new.digest.is_some() && new.digest == old.digest;
            let is_unsettled = old.is_unsettled || new.is_unsettled;
            match (&old.source, old.text()) {
                (Some(_), _) if !is_unsettled && (has_same_bytes || old.has_text(new.source.as_deref())) => {}
                (Some(_), Some(text)) if !is_unsettled => {
                    self.source(
                        &old.id,
                        text,
                        new.source.as_deref(),
                        tree.syntax_errors.get(&old.id).copied(),
                    );
                }
                (Some(_), _) => self.uncomparable_source(&old.id, new.source.as_deref(), is_unsettled),
                (None, _) if is_unsettled && old.digest == new.digest => self.unsettled_data(&old.id),
                (None, _) => self.data(&old.id, old.digest.is_some(), new.digest.is_some(), Vec::new()),
            }
        }
        self.links(tree);
        tree.new_texts.iter().for_each(|(path, text)| self.new_file(path, text));
        let old = self.provenance.configuration.clone();
        let paths = old.keys().chain(tree.configuration.keys().filter(|path| !old.contains_key(*path)));
        let is_watched = |path: &&String| {
            self.rules.is_configuration(path)
                || settings.triggers.matches(path)
                || tree.configuration.contains_key(*path)
                || self.provenance.ini.as_ref() == Some(*path)
        };
        for path in Vec::from_iter(paths.filter(is_watched))
            .into_iter()
            .filter(|&path| old.get(path) != tree.configuration.get(path) && !settings.ignore.matches(path))
        {
            self.configuration(path, Vec::new());
            if old.get(path).is_some_and(|digest| digest == UNSETTLED) {
                self.set_detail(CHANGED_DURING_RUN);
            }
        }
        tree.environment.iter().for_each(|environment| self.environment(environment));
    }

    pub fn named(&mut self, change: &FileChange) {
        let path = &self.names.known_path(&change.path).unwrap_or(&change.path).to_owned();
        let settings = |text: &Option<String>| self.rules.settings(path, text.as_deref()?);
        let says_the_same = self.rules.is_configuration(path)
            && change.texts.as_ref().is_some_and(|[old, new]| settings(old) == settings(new));
        match &change.texts {
            _ if self.settings.ignore.matches(path) => {}
            _ if self.settings.triggers.matches(path) => self.configuration(path, change.diff.clone()),
            _ if let Some(folder) = path.strip_suffix('/') => {
                self.replaced(folder, folder, "changed in ways that git cannot show here")
            }
            _ if let Some(target) =
                self.provenance.links.as_ref().and_then(|links| links.get(path)).cloned() =>
            {
                self.replaced(path, &target, "leads elsewhere");
            }
            Some([old, new]) if self.rules.is_source(path) && self.names.are_by_syntax(path) => {
                self.source(path, old.as_deref().unwrap_or(""), new.as_deref(), None);
            }
            _ if !self.names.methods_in(path).is_empty() => self.lines(path, change),
            texts => {
                let [existed, exists] =
                    texts.as_ref().map_or([true; 2], |texts| texts.each_ref().map(Option::is_some));
                self.data(path, existed, exists, change.diff.clone());
                match texts {
                    Some([None, Some(text)])
                        if self.rules.is_source(path) || self.test_files.matches(path) =>
                    {
                        self.new_file(path, text)
                    }
                    _ if self.rules.is_configuration(path) && !says_the_same => {
                        self.configuration(path, change.diff.clone());
                    }
                    _ if existed && is_code(path) && self.suite.recording.provenance.is_none() => {
                        self.unknown_code(path, change.diff.clone());
                    }
                    _ => {}
                }
            }
        }
    }

    /// Unlike a recording, a dataset does not show that no test needs the file. It may hold tests.
    fn unknown_code(&mut self, path: &str, diff: Vec<diff::DiffLine>) {
        self.begin(Edit { diff, ..Edit::new(Kind::Unknown, path) });
        let class = path.rsplit(['/', '.']).nth(1).filter(|stem| stem.starts_with(char::is_uppercase));
        self.mark_tests(Link::Is, |_, id| {
            let is_in_file = id
                .split_once("::")
                .is_some_and(|(file, _)| format!("/{path}").ends_with(&format!("/{file}")));
            is_in_file || id.split(['.', '$']).any(|part| Some(part) == class)
        });
    }

    /// Without syntax, each changed line belongs to the innermost method around it.
    fn lines(&mut self, path: &str, change: &FileChange) {
        let mut owners: Vec<(Option<MethodId>, Vec<_>)> = Vec::new();
        for line in change.diff.iter().filter(|line| line.sign != Sign::Kept && !line.text.trim().is_empty())
        {
            let owner = self.names.method_at(path, line.old).filter(|&method| {
                // What is added after a method's last line is its own only if it is indented below it.
                let is_last = self.suite.methods[method].lines.is_some_and(|lines| lines.1 == line.old);
                line.sign == Sign::Removed || !is_last || line.text.starts_with([' ', '\t'])
            });
            match owners.iter_mut().find(|entry| entry.0 == owner) {
                Some(entry) => entry.1.push(line.clone()),
                None => owners.push((owner, vec![line.clone()])),
            }
        }
        owners.extend(change.diff.is_empty().then(|| (None, Vec::new())));
        for (method, diff) in owners {
            let name = method.map(|method| self.suite.method_name(method).to_owned());
            self.begin(Edit {
                name,
                method,
                diff,
                ..Edit::new(if method.is_some() { Kind::Body } else { Kind::Lines }, path)
            });
            if method.is_none() {
                self.mark_importers(path);
            }
        }
    }

    pub fn data(&mut self, path: &str, existed: bool, exists: bool, diff: Vec<diff::DiffLine>) {
        let folder = path.rsplit_once('/').map_or("./".into(), |(folder, _)| format!("{folder}/"));
        let reads = |dependencies: &Dependencies| {
            dependencies.reads.iter().any(|read| read == path || (existed != exists && *read == folder))
        };

        if self.suite.all_dependencies().any(reads) {
            let detail = match (existed, exists) {
                (false, _) => "is new",
                (_, false) => "was deleted",
                _ if path.ends_with('/') => "holds other files",
                _ => "changed",
            };
            self.begin(Edit { detail: Some(detail.into()), diff, ..Edit::new(Kind::Data, path) });
            self.mark_needing(Link::Reads, reads);
        }
        if !exists {
            self.forget_tests_in(path);
        }
    }

    fn unsettled_data(&mut self, path: &str) {
        self.begin(Edit { detail: Some(CHANGED_DURING_RUN.into()), ..Edit::new(Kind::Data, path) });
        self.mark_needing(Link::Reads, |dependencies| dependencies.reads.iter().any(|read| read == path));
    }

    fn set_detail(&mut self, detail: &str) {
        if let Some(edit) = self.edits.list.last_mut() {
            edit.detail = Some(detail.into());
        }
    }

    fn configuration(&mut self, path: &str, diff: Vec<diff::DiffLine>) {
        self.begin(Edit { diff, ..Edit::new(Kind::Configuration, path) });
        let is_everywhere =
            !self.rules.configures_only_below(self, path) || self.settings.triggers.matches(path);
        self.mark_below(if is_everywhere { "" } else { path });
    }

    pub fn begin(&mut self, edit: Edit) {
        self.edits.list.push(Edit { tests: FixedBitSet::with_capacity(self.suite.tests.len()), ..edit });
    }

    pub fn has_marked_any(&self) -> bool {
        self.edits.list.last().is_some_and(|edit| !edit.tests.is_clear())
    }

    /// Adds the tests that run each edited method. The impact analysis gives their reasons.
    pub fn finish(mut self) -> Edits {
        for (tests, method) in
            self.edits.list.iter_mut().filter_map(|edit| Some((&mut edit.tests, edit.method?)))
        {
            tests.extend(relying_on(self.suite, method).iter().map(|(test, _)| test.index()));
        }
        self.edits
    }

    /// Takes back the latest edit, if nothing has come of it.
    pub fn drop_if_idle(&mut self) {
        self.edits.list.pop_if(|edit| edit.tests.is_clear());
    }

    pub fn mark(&mut self, test: TestId, link: Link, via: Option<SharedWorkId>) {
        let (edit, edit_reasons) = (self.edits.list.len() - 1, &mut self.edits.edit_reasons[test]);
        if !self.edits.list[edit].tests.put(test.index()) {
            edit_reasons.extend((edit_reasons.len() < MOST_EDIT_REASONS).then_some(EditReason {
                edit,
                link,
                via,
            }));
        }
    }

    pub fn mark_tests(&mut self, link: Link, is_meant: impl Fn(TestId, &str) -> bool) {
        let suite = self.suite;
        suite
            .all_tests()
            .filter(|&test| is_meant(test, suite.test_id(test)))
            .for_each(|test| self.mark(test, link, None));
    }

    /// The tests in the folder of a file.
    pub fn mark_below(&mut self, path: &str) {
        let (folder, provenance) = (path.rsplit_once('/').map(|parts| parts.0), self.provenance.clone());
        self.mark_tests(Link::Below, |_, id| {
            folder.is_none_or(|folder| is_under(&provenance.file_of(id), folder))
        });
    }

    pub fn mark_needing(&mut self, link: Link, needs_it: impl Fn(&Dependencies) -> bool) {
        let suite = self.suite;
        self.mark_tests(link, |test, _| needs_it(&suite.tests[test].dependencies));
        let dependents = Dependents::new(suite, |work| needs_it(&work.dependencies));
        dependents.tests(suite).for_each(|(test, work)| self.mark(test, link, Some(work)));
    }

    /// A dataset that knows no imports has only the tests that run the file's methods.
    pub fn importers(&self, path: &str) -> FixedBitSet {
        let suite = self.suite;
        let tests = match self.import_of(path) {
            Some(import) => {
                let id = &suite.recording.shared_work[import].id;
                Dependents::new(suite, |work| work.id == *id).tests(suite).map(|heir| heir.0).collect()
            }
            None => suite.tests_running(self.names.methods_in(path)),
        };
        tests.into_iter().map(TestId::index).collect()
    }

    pub fn import_of(&self, path: &str) -> Option<SharedWorkId> {
        self.imports.get(path).copied()
    }

    pub fn mark_importers(&mut self, path: &str) {
        self.importers(path).ones().for_each(|test| self.mark(TestId::new(test), Link::Imports, None));
    }

    pub fn forget_tests_in(&mut self, path: &str) {
        let suite = self.suite;
        let file = suite.recording.id_of_file(&suite.tests, path);
        self.edits.gone.extend(suite.all_tests().filter(|&test| is_under(suite.test_id(test), &file)));
    }
}

fn is_code(path: &str) -> bool {
    const ENDINGS: &str = "c cc cjs cpp cs cxx dart go groovy h hh hpp java js jsx kt m mjs php py rb rs scala swift ts tsx vue";
    path.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.split(' ').any(|known| known == ending))
}
