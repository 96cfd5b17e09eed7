//! The search from one edit: which statements of modules change, and which names they change in turn.

mod descriptions;
mod follow;

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::effects::Effects;
use super::program::{File, Meaning};
use super::readers::Wanted;
use super::{Affected, NOW, Names, THEN};
use crate::language::python::syntax::{How, Item, ItemKind, Root};
use crate::language::syntax::Lines;
use crate::model::edit::{Reading, Target};
use crate::model::names::split_file;
use crate::model::suite::{Dependents, Input, InputKind, SharedWork, WorkKind};
use crate::util::ids::MethodId;

/// How much of a name has changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    Value,
    /// Only what a container or an object holds, as when something is registered in it.
    Content,
    /// Only its annotations or its docstring, which matter to code that is handed it.
    Description,
}

/// The search from one edit.
pub(crate) struct Spread<'n, 'a> {
    names: &'n Names<'a>,
    affected: Affected<'a>,
    /// The files that import one of `Affected::whole_files`, so that nothing in them need be followed.
    covered: FxHashSet<&'a str>,
    ahead: VecDeque<(&'a str, String, Depth)>,
    seen: FxHashSet<(&'a str, String, Depth)>,
    /// The name whose readers are being changed.
    following: Option<String>,
    /// The files, and other things, whose readers by computed names have been found.
    opened: FxHashSet<&'a str>,
    /// The addresses of the items that have changed.
    done: FxHashSet<(usize, Depth)>,
    /// While the readers of docstrings are being changed, the file of the edited one.
    documented_file: Option<&'a str>,
}

impl<'n, 'a> Spread<'n, 'a> {
    pub(super) fn new(names: &'n Names<'a>) -> Self {
        let (affected, covered, ahead, seen, following, opened, done) = Default::default();
        Self { names, affected, covered, ahead, seen, following, opened, done, documented_file: None }
    }

    fn follow_all(&mut self) {
        while let Some((path, name, depth)) = self.ahead.pop_front() {
            if !self.covered.contains(path) {
                self.following = Some(name.clone());
                self.follow(path, &name, depth);
            }
        }
    }

    pub fn finish(mut self) -> Affected<'a> {
        self.follow_all();
        let methods = &self.names.index.suite.methods;
        let is_covered = |reading: &Reading| {
            methods[reading.method].file.as_deref().is_some_and(|path| self.covered.contains(path))
        };
        self.affected
            .targets
            .retain(|target| !matches!(target, Target::Reading(reading) if is_covered(reading)));
        self.affected.targets.sort();
        self.affected.targets.dedup();
        self.affected
    }

    pub fn whole_file(&mut self, path: &'a str, why: String) {
        if !self.covered.insert(path) {
            return;
        }
        self.affected.whole_files.insert(path, why);
        let suite = self.names.index.suite;
        let is_other_work = |work: &SharedWork| work.key.kind != WorkKind::Import;
        let importers = Dependents::avoiding(
            suite,
            |work| work.key.name_if(WorkKind::Import) == Some(path),
            is_other_work,
        );
        let imports = self.names.imports.iter().filter(|&(_, &import)| importers.includes(import));
        self.covered.extend(imports.map(|(&path, _)| path));
    }

    /// An item is new, gone or edited. `files` are both versions of its file, and it lies in the one at `side`.
    pub fn edited(&mut self, files: [File<'a>; 2], side: usize, item: &'a Item) {
        let file = files[side];
        if self.names.never_runs(file.path, item) {
            // Only a test that runs the file as a program can notice it.
            return self.affected.targets.push(Target::Input(Input::new(InputKind::Names, file.path)));
        }
        for part in item.all() {
            for (import, _) in &part.uses.imports {
                let effects = self.names.loading(side).effects(file, import, Some(files[1 - side]));
                self.apply(file, part, effects);
            }
            self.change(file, part, side);
        }
    }

    /// An item now runs at another time than one that it is tied to.
    pub fn moved(&mut self, file: File<'a>, item: &'a Item) {
        if !self.names.never_runs(file.path, item) {
            self.whole_file(
                file.path,
                format!("line {} of {} now runs in another order", item.lines.0, file.path),
            );
        }
    }

    pub fn must_import(&mut self, path: &'a str) {
        self.affected.to_import.insert(path);
    }

    /// Only the parameters of a method have changed, so its class is as it was.
    pub fn signature(&mut self, file: File<'a>, method: &'a Item, side: usize) {
        self.run(file, method, side);
        self.affected.definitions.push((file.path, method));
        if let Some(own) = self.names.index.method(file.path, &method.name) {
            let (first, last) = self.all_lines(own);
            self.ran_at_import(own, &(first..=last).collect());
        }
        self.describe(file, method);
    }

    /// Changes the statements of modules during which a method has reached some lines.
    pub fn ran_at_import(&mut self, method: MethodId, lines: &BTreeSet<u32>) {
        let recording = &self.names.index.suite.recording;
        let routes = recording.routes.get(&method).into_iter().flatten().filter(|route| route.reaches(lines));
        for &(work, step) in routes.flat_map(|route| &route.work).filter(|&&(_, step)| step > 0) {
            let path = recording.shared_work[work].key.name.as_str();
            if self.covered.contains(path) {
                continue;
            }
            let file = self.names.programs[THEN].file(path);
            let around =
                Vec::from_iter(file.into_iter().flat_map(File::items).filter(|item| item.holds_line(step)));
            let (Some(file), Some(start)) = (file, around.iter().map(|item| item.lines.0).max()) else {
                self.whole_file(path, format!("it ran while {path} was imported"));
                continue;
            };
            for item in around.into_iter().filter(|item| item.lines.0 == start) {
                self.rerun(file, item, method);
            }
        }
    }

    /// An item ran a method that has changed, and may do what either version of that does.
    fn rerun(&mut self, file: File<'a>, item: &'a Item, method: MethodId) {
        if self.misses_docstring(file, item) {
            return;
        }
        let (path, name) = split_file(self.names.index.suite.method_id(method)).unwrap_or_default();
        for side in [THEN, NOW] {
            let mut evaluation = self.names.evaluation(side);
            evaluation.item(file, item);
            if let Some(home) = self.names.programs[side].file(path) {
                let versions = home.outline.functions.iter().filter(|function| function.name == name);
                for function in versions {
                    evaluation.function(home, function);
                }
            }
            self.apply(file, item, evaluation.finish());
        }
        self.reread(file, item, THEN);
    }

    /// What an item reads has changed.
    fn reread(&mut self, file: File<'a>, item: &'a Item, side: usize) {
        if item.kind == ItemKind::Condition {
            self.branches(file, item, side);
        }
        self.change(file, item, side);
    }

    fn change(&mut self, file: File<'a>, item: &'a Item, side: usize) {
        if !self.done.insert((std::ptr::from_ref(item).addr(), Depth::Value))
            || self.covered.contains(file.path)
        {
            return;
        }
        self.run(file, item, side);
        if item.is_definition() {
            self.affected.definitions.push((file.path, item));
        }
        let class = file.class_of(item);
        let is_one_test = item.kind == ItemKind::Function && (self.names.rules.is_test)(file.path, item);
        match class {
            Some(_) if is_one_test => {}
            Some(class) => {
                let reads_it = |other: &&Item| {
                    other.uses.all.iter().any(|used| item.binds.iter().any(|name| name == used.first()))
                };
                for other in class.all().into_iter().filter(reads_it).chain([class]) {
                    self.change(file, other, side);
                }
            }
            None => {
                for name in &item.binds {
                    self.push(file.path, name, Depth::Value);
                }
            }
        }
        for function in file.functions_in(item) {
            if (class.is_none() || is_one_test)
                && let Some(method) = self.names.index.method(file.path, &function.name)
            {
                self.affected.targets.push(Target::Reading(Reading {
                    method,
                    statement: self.all_lines(method),
                    mention: None,
                }));
            }
        }
        if item.kind == ItemKind::Class && !item.arguments.is_empty() && self.opened.insert("subclasses") {
            self.readers(&Wanted::Subclasses, "a list of subclasses", Depth::Value, None);
        }
    }

    /// A condition may now go the other way, so each statement under it may come or go.
    fn branches(&mut self, file: File<'a>, condition: &'a Item, side: usize) {
        let is_under_it = |item: &&Item| item.branch != 0 && condition.holds_line(item.lines.0);
        for item in file.items().filter(is_under_it).filter(|item| !item.is_aside) {
            for (import, _) in &item.uses.imports {
                self.apply(file, item, self.names.loading(side).effects(file, import, None));
            }
            self.change(file, item, side);
        }
    }

    fn all_lines(&self, method: MethodId) -> Lines {
        self.names.index.suite.methods[method].lines.unwrap_or_default()
    }

    /// Finds what an item does besides binding names.
    fn run(&mut self, file: File<'a>, item: &'a Item, side: usize) {
        let is_imported = self.names.imports.contains_key(file.path);
        if self.names.steps(file.path).is_none() && (is_imported || !self.names.index.suite.is_recording()) {
            return self.whole_file(
                file.path,
                format!("the data does not show what the import of {} does", file.path),
            );
        }
        self.must_import(file.path);
        let mut evaluation = self.names.evaluation(side);
        if item.kind == ItemKind::Function && (self.names.rules.is_test)(file.path, item) {
            evaluation.test_header(file, item);
        } else {
            evaluation.item(file, item);
        }
        let mut effects = evaluation.finish();
        if item.kind == ItemKind::Compilation {
            effects.unseen = Some("bears on how the file is compiled".into());
        }
        self.apply(file, item, effects);
        if side == NOW {
            self.require_names(file, item);
        }
    }

    /// An import that is sure to fail needs no trial.
    fn require_names(&mut self, file: File<'a>, item: &'a Item) {
        if let Some(name) = self.missing_name(file, item) {
            self.whole_file(
                file.path,
                format!("line {} of {} needs {name}, which may not exist", item.lines.0, file.path),
            );
        }
    }

    fn missing_name(&self, file: File<'a>, item: &'a Item) -> Option<&'a str> {
        let program = &self.names.programs[NOW];
        let is_missing =
            |meanings: Vec<Meaning<'_>>| meanings.iter().all(|one| matches!(one, Meaning::Missing));
        let siblings = file.class_of(item).map_or(item.all(), Item::all);
        let mut uses = item.uses.all.iter().filter(|used| {
            used.root == Root::Global
                && !matches!(used.how, How::Text | How::Annotation | How::Assigned)
                && !siblings.iter().any(|other| other.binds.iter().any(|name| name == used.first()))
        });
        let imports = if item.kind == ItemKind::Import { &item.uses.imports[..] } else { &[] };
        let import = imports
            .iter()
            .map(|found| &found.0)
            .find(|import| import.bound != "*" && is_missing(program.imported(file.path, import, "", 0)));
        let used = uses.find(|used| is_missing(program.meanings(file, &used.path)));
        import.map(|import| import.bound.as_str()).or(used.map(|used| used.path.as_str()))
    }

    fn apply(&mut self, file: File<'a>, item: &'a Item, effects: Effects<'a>) {
        if let Some(what) = effects.unseen
            && !(self.names.rules.is_test)(file.path, item)
        {
            let cause =
                self.following.as_ref().map(|name| format!(" depends on {name} and")).unwrap_or_default();
            // The readers of what that import leaves changed come with its importers, as for any shared state.
            return self
                .whole_file(file.path, format!("line {} of {}{cause} {what}", item.lines.0, file.path));
        }
        for (path, name) in effects.changed {
            self.push(path, &name, Depth::Content);
        }
    }

    fn push(&mut self, path: &'a str, name: &str, depth: Depth) {
        if self.seen.insert((path, name.to_owned(), depth)) {
            self.ahead.push_back((path, name.to_owned(), depth));
        }
    }
}
