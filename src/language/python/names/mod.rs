//! Follows an edit through the names that are made from it at import, to the statements that read those.
//!
//! A changed statement of a module changes the names that it binds or mutates. A statement that reads a changed name
//! is changed in turn, and so is one during which changed code ran. Where a statement has an effect that no name
//! shows, all the importers of its file are affected.

mod effects;
pub(super) mod harmless;
mod imports;
mod program;
mod readers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use self::effects::{Effects, Evaluation};
use self::imports::Imports;
pub(crate) use self::program::File;
use self::program::{Meaning, Program};
use self::readers::{Code, Reader, Wanted};
use super::syntax::{Function, How, Item, ItemKind, Root};
use crate::language::index::SourceIndex;
use crate::language::syntax::Lines;
use crate::model::edit::{Reading, Target};
use crate::model::names::{method_id, split_file};
use crate::model::suite::{Dependents, Input, InputKind, SharedWork, WorkKind};
use crate::util::ids::{Id, MethodId, SharedWorkId};

/// Python looks these up in a module by itself.
const SPECIAL_GLOBALS: [&str; 2] = ["__path__", "__name__"];
const THEN: usize = 0;
const NOW: usize = 1;

/// What a test runner makes of some code.
#[derive(Clone, Copy)]
pub(crate) struct RunnerRules<'a> {
    /// Whether a definition in a file is a test or a class of tests, whose header bears on it alone.
    pub is_test: &'a dyn Fn(&str, &Item) -> bool,
    /// The runner's own names that only make values.
    pub harmless: &'a [&'a str],
}

/// How much of a name has changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    Value,
    /// Only what a container or an object holds, as when something is registered in it.
    Content,
    /// Only its annotations or its docstring, which matter to code that is handed it.
    Description,
}

/// All that an edit leads to.
#[derive(Default)]
pub(crate) struct Affected<'a> {
    pub targets: Vec<Target>,
    /// The files whose importers are all affected, each with why.
    pub whole_files: BTreeMap<&'a str, String>,
    /// The files whose import does something else.
    pub to_import: BTreeSet<&'a str>,
    /// The globals that have changed, each with its file.
    pub globals: Vec<(&'a str, String)>,
    /// The definitions that have changed, each with its file.
    pub definitions: Vec<(&'a str, &'a Item)>,
}

/// What all edits of one file are followed in.
pub(crate) struct Names<'a> {
    index: &'a SourceIndex<'a>,
    programs: [Program<'a>; 2],
    rules: RunnerRules<'a>,
    /// The recorded import of each file.
    imports: FxHashMap<&'a str, SharedWorkId>,
}

impl<'a> Names<'a> {
    pub fn new(index: &'a SourceIndex<'a>, rules: RunnerRules<'a>) -> Self {
        let all = &index.suite.recording.shared_work;
        let imports =
            SharedWorkId::all(all.len()).filter_map(|id| Some((all[id].key.name_if(WorkKind::Import)?, id)));
        Self { index, programs: Program::both(index), rules, imports: imports.collect() }
    }

    pub fn spread(&self) -> Spread<'_, 'a> {
        let (affected, covered, ahead, seen, following, opened, done) = Default::default();
        Spread { names: self, affected, covered, ahead, seen, following, opened, done }
    }

    /// The lines of a module's own statements that ran, if they are known.
    fn steps(&self, path: &str) -> Option<&'a [u32]> {
        self.index.suite.recording.shared_work[*self.imports.get(path)?].steps.as_deref()
    }

    /// Whether an item lies in a branch that no import has taken.
    fn never_runs(&self, path: &str, item: &Item) -> bool {
        if item.branch == 0 {
            return item.is_aside;
        }
        let recorded = self.programs[THEN].file(path).into_iter().flat_map(File::items);
        let twins = Vec::from_iter(recorded.filter(|twin| twin.branch == item.branch));
        match self.steps(path) {
            Some(steps) if !twins.is_empty() => {
                !steps.iter().any(|&line| twins.iter().any(|twin| twin.holds_line(line)))
            }
            _ => item.is_aside,
        }
    }

    fn evaluation(&self, side: usize) -> Evaluation<'_, 'a> {
        Evaluation::new(&self.programs[side], self.rules.harmless)
    }

    fn loading(&self, side: usize) -> Imports<'_, 'a> {
        Imports { suite: self.index.suite, program: &self.programs[side], harmless: self.rules.harmless }
    }

    /// Whether it matters that two items of a file as it is now have changed places.
    pub fn are_tied(&self, file: File<'a>, items: [&'a Item; 2]) -> bool {
        let is_library = |item: &Item| {
            item.kind == ItemKind::Import
                && item.uses.imports.iter().all(|one| self.loading(NOW).is_library(file, &one.0))
        };
        let has_effects = |item: &'a Item| {
            let mut evaluation = self.evaluation(NOW);
            item.all().into_iter().for_each(|part| evaluation.item(file, part));
            let mut imports =
                item.uses.imports.iter().map(|one| self.loading(NOW).effects(file, &one.0, None));
            !evaluation.finish().is_empty() || is_library(item) || imports.any(|effects| !effects.is_empty())
        };
        let depends_on = |user: &Item, used: &Item| {
            let all = user.all();
            let mut uses = all.iter().flat_map(|part| &part.uses.all).filter(|one| one.how != How::Text);
            // What it calls may read any variable.
            uses.any(|one| {
                used.binds.iter().any(|name| name == one.first())
                    || (one.how == How::Called && used.kind == ItemKind::Statement)
            }) || user.binds.iter().any(|name| used.binds.contains(name) && used.kind != ItemKind::Import)
        };
        let [a, b] = items;
        let are_fields = file.class_of(a).is_some() && !a.is_definition() && !b.is_definition();
        are_fields
            || depends_on(a, b)
            || depends_on(b, a)
            || (!(is_library(a) && is_library(b)) && has_effects(a) && has_effects(b))
    }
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
}

impl<'a> Spread<'_, 'a> {
    pub fn finish(mut self) -> Affected<'a> {
        while let Some((path, name, depth)) = self.ahead.pop_front() {
            if !self.covered.contains(path) {
                self.following = Some(name.clone());
                self.follow(path, &name, depth);
            }
        }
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

    /// The annotations or the docstring of a definition have changed.
    pub fn describe(&mut self, file: File<'a>, item: &'a Item) {
        if !self.done.insert((std::ptr::from_ref(item).addr(), Depth::Description))
            || (self.names.rules.is_test)(file.path, item)
        {
            return;
        }
        if item.kind == ItemKind::Class && self.described_to_library(file, item) {
            return;
        } else if let Some(why) = self.library_that_takes(file, item) {
            return self.whole_file(
                file.path,
                format!("line {} of {} hands {} to {why}", item.lines.0, file.path, item.own_name()),
            );
        }
        match file.class_of(item) {
            None => item.binds.iter().for_each(|name| self.push(file.path, name, Depth::Description)),
            Some(class) if !item.is_definition() || matches!(item.own_name(), "__init__" | "__call__") => {
                self.describe(file, class);
            }
            Some(_)
                if item
                    .decorators
                    .iter()
                    .any(|name| name.ends_with("property") || name.ends_with(".setter")) => {}
            Some(_) => self.readers(
                &Wanted::Attribute(item.own_name()),
                item.own_name(),
                Depth::Description,
                Some(file.path),
            ),
        }
    }

    /// A library may read all descriptions in a class that derives from one of its own. Tells whether that is so.
    pub fn described_to_library(&mut self, file: File<'a>, class: &'a Item) -> bool {
        let is_known = self.library_that_takes(file, class).is_some();
        if is_known {
            self.change(file, class, NOW);
        }
        is_known
    }

    /// A function has other annotations, which matter only to code that reads them.
    pub fn annotated(&mut self, file: File<'a>, function: &'a Item) {
        if let Some(class) =
            file.class_of(function).filter(|_| !(self.names.rules.is_test)(file.path, function))
        {
            self.described_to_library(file, class);
        }
        self.must_import(file.path);
        self.describe(file, function);
        self.annotations(file.path);
    }

    /// The code that reads annotations as it runs.
    fn annotations(&mut self, path: &'a str) {
        if self.opened.insert("annotations") {
            self.readers(&Wanted::Annotations, "annotations", Depth::Value, Some(path));
        }
    }

    /// A decorator or a base that is a library's, and so may read a definition's description.
    fn library_that_takes(&self, file: File<'a>, item: &'a Item) -> Option<String> {
        let (mut ahead, mut seen) = (vec![(file, item)], FxHashSet::default());
        while let Some((file, item)) = ahead.pop() {
            for used in item.uses.all.iter().filter(|used| matches!(used.how, How::Decorator | How::Base)) {
                for meaning in self.names.programs[NOW].meanings(file, &used.path) {
                    let is_harmless = |name: &str| {
                        harmless::is_harmless(name)
                            || self.names.rules.harmless.iter().any(|top| harmless::is_below(name, top))
                    };
                    match meaning {
                        Meaning::Library(name) if !is_harmless(&name) => return Some(name),
                        _ if matches!(used.last(), "setter" | "getter" | "deleter") => {}
                        Meaning::Item(_, _, rest) if used.how == How::Decorator && !rest.is_empty() => {
                            return Some(used.path.clone());
                        }
                        Meaning::Missing => return Some(used.path.clone()),
                        Meaning::Item(home, base, _)
                            if used.how == How::Base && seen.insert(std::ptr::from_ref(base)) =>
                        {
                            ahead.push((home, base));
                        }
                        Meaning::Item(_, made, _) if made.kind == ItemKind::Statement => {
                            return Some(used.path.clone());
                        }
                        _ => {}
                    }
                }
            }
        }
        None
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
        let (path, name) = split_file(self.names.index.suite.method_id(method)).unwrap_or_default();
        for side in [THEN, NOW] {
            let mut evaluation = self.names.evaluation(side);
            evaluation.item(file, item);
            if let Some(home) = self.names.programs[side].file(path) {
                let versions = home.outline.functions.iter().filter(|function| function.name == name);
                versions.for_each(|function| evaluation.function(home, function));
            }
            self.apply(file, item, evaluation.finish());
        }
        self.reread(file, item, THEN);
    }

    /// What an item reads has changed.
    fn reread(&mut self, file: File<'a>, item: &'a Item, side: usize) {
        if item.kind == ItemKind::Condition {
            self.whole_file(
                file.path,
                format!("line {} of {} may now take another branch", item.lines.0, file.path),
            );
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
            None => item.binds.iter().for_each(|name| self.push(file.path, name, Depth::Value)),
        }
        for function in file.functions_in(item).filter(|_| class.is_none() || is_one_test) {
            if let Some(method) = self.names.index.method(file.path, &function.name) {
                self.affected.targets.push(Target::Reading(Reading {
                    method,
                    statement: self.all_lines(method),
                    mention: None,
                }));
            }
        }
        if item.kind == ItemKind::Class && !item.arguments.is_empty() && self.opened.insert("subclasses") {
            self.readers(&Wanted::Subclasses, "__subclasses__", Depth::Value, None);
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
        evaluation.item(file, item);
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
        let mut imports =
            item.uses.imports.iter().map(|found| &found.0).filter(|_| item.kind == ItemKind::Import);
        let import = imports
            .find(|import| import.bound != "*" && is_missing(program.imported(file.path, import, "", 0)));
        let used = uses.find(|used| is_missing(program.meanings(file, &used.path)));
        import.map(|import| import.bound.as_str()).or(used.map(|used| used.path.as_str()))
    }

    fn apply(&mut self, file: File<'a>, item: &'a Item, effects: Effects<'a>) {
        if let Some(what) = effects.unseen.filter(|_| !(self.names.rules.is_test)(file.path, item)) {
            let cause =
                self.following.as_ref().map(|name| format!(" depends on {name} and")).unwrap_or_default();
            self.whole_file(file.path, format!("line {} of {}{cause} {what}", item.lines.0, file.path));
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

    fn follow(&mut self, path: &'a str, name: &str, depth: Depth) {
        if SPECIAL_GLOBALS.contains(&name) {
            return self.whole_file(path, format!("Python itself reads {name} of {path}"));
        }
        self.readers(&Wanted::Global(path, name), name, depth, None);
        if depth == Depth::Description {
            return;
        }
        if name == "__getattr__" {
            self.readers(&Wanted::Unbound(path), name, depth, None);
        }
        if let Some(file) = self.names.programs[NOW].file(path).filter(|_| depth == Depth::Content) {
            // Its methods read what a class holds without naming the class.
            let classes = file.binders(name).into_iter().filter(|item| item.kind == ItemKind::Class);
            classes.for_each(|class| self.change(file, class, NOW));
        }
        self.affected.globals.push((path, name.to_owned()));
        self.affected.targets.push(Target::Input(Input::new(InputKind::Names, method_id(path, name))));
        // Only the runner looks for tests among a module's names.
        let versions = self.names.programs.iter().filter_map(|program| program.file(path));
        let is_test =
            versions.flat_map(|file| file.binders(name)).any(|item| (self.names.rules.is_test)(path, item));
        if !is_test && self.opened.insert(path) {
            self.affected.targets.push(Target::Input(Input::new(InputKind::Names, path)));
            self.readers(&Wanted::AnyGlobal(path), name, Depth::Value, None);
            self.readers(&Wanted::AnyModule, name, Depth::Value, Some(path));
            self.unknown_readers(path);
        }
    }

    /// A source whose text is not recorded may read any name of what it imports.
    fn unknown_readers(&mut self, path: &'a str) {
        let files = self.names.index.suite.recording.files.iter();
        let unknown = files.filter_map(|file| match (&file.source, file.text()) {
            (Some(_), None) => Some(Target::Module(file.id.clone())),
            (None, _)
                if !self.names.index.suite.recording.provenance().sources.is_empty()
                    && file.id.ends_with(".py") =>
            {
                Some(Target::File(file.id.clone()))
            }
            _ => None,
        });
        self.affected.targets.push(Target::AmongImporters(path.into(), unknown.collect()));
    }

    /// `name` is what they are said to read. With `limit`, only the importers of that file count.
    fn readers(&mut self, wanted: &Wanted<'_>, name: &str, depth: Depth, limit: Option<&'a str>) {
        let [then, now] = &self.names.programs;
        let start = self.affected.targets.len();
        // Lines are reached as they were recorded, and imports run as they are now.
        let found =
            [readers::find(then, wanted, true), readers::find(now, wanted, false)].into_iter().flatten();
        let found = Vec::from_iter(found.filter_map(|reader| {
            reader.map_err(|path| self.whole_file(path, format!("{path} cannot be parsed"))).ok()
        }));
        // A function that only adds to a registry does not pass on what else is in it.
        let address = |reader: &Reader<'_>| match reader.code {
            Code::Function(function) if !function.uses.has_result => {
                Some(std::ptr::from_ref(function).addr())
            }
            _ => None,
        };
        let writers = FxHashSet::from_iter(found.iter().filter(|reader| reader.is_store).filter_map(address));
        for reader in found {
            let notices = match depth {
                Depth::Value => true,
                Depth::Content => {
                    !reader.is_store && address(&reader).is_none_or(|own| !writers.contains(&own))
                }
                Depth::Description => {
                    reader.alias.is_some() || matches!(reader.how, How::Passed | How::Annotation)
                }
            };
            if notices {
                self.reader(reader, name, depth);
            }
        }
        if let Some(path) = limit {
            let found = self.affected.targets.split_off(start);
            let (readings, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|target| {
                matches!(target, Target::Reading(Reading { mention: Some((own, _)), .. }) if own == name)
            });
            self.affected
                .targets
                .extend(others.into_iter().chain([Target::AmongImporters(path.into(), readings)]));
        }
    }

    fn reader(&mut self, reader: Reader<'a>, name: &str, depth: Depth) {
        let Reader { file, code, line, how, alias, .. } = reader;
        let item = match code {
            // The name that it binds is followed as a global is.
            Code::Function(_) if alias.is_some() && depth == Depth::Description => {
                return alias.iter().for_each(|alias| self.push(file.path, alias, depth));
            }
            Code::Function(function) => {
                let statement = function.body.statement_at(line).unwrap_or(function.lines);
                if let Some(method) = self.reached(file.path, function, statement) {
                    let mention = Some((name.to_owned(), line));
                    self.affected.targets.push(Target::Reading(Reading { method, statement, mention }));
                }
                return;
            }
            Code::Item(item) => item,
        };
        let is_imported = self.names.imports.contains_key(file.path);
        if self.names.never_runs(file.path, item) || self.covered.contains(file.path) {
            return;
        }
        match alias {
            Some(alias) if name == "__all__" && alias == name => {
                self.whole_file(file.path, format!("line {line} of {} imports all of __all__", file.path));
            }
            Some(alias) if item.kind == ItemKind::Import && file.class_of(item).is_none() => {
                self.require_names(file, item);
                self.push(file.path, &alias, depth);
            }
            _ if !is_imported && self.names.index.has_source(file.path) => {}
            _ if how == How::Annotation && depth == Depth::Content => {}
            _ if how == How::Annotation => {
                self.must_import(file.path);
                if item.is_definition() || file.class_of(item).is_some() {
                    self.describe(file, item);
                }
                self.annotations(file.path);
            }
            _ if depth == Depth::Description => {
                self.run(file, item, NOW);
                self.describe(file, item);
            }
            _ if item.kind == ItemKind::Function
                && item.decorators.is_empty()
                && file.class_of(item).is_some() =>
            {
                let methods =
                    file.functions_in(item).filter_map(|one| self.names.index.method(file.path, &one.name));
                for method in methods.take(1) {
                    self.affected.targets.push(Target::Reading(Reading {
                        method,
                        statement: self.all_lines(method),
                        mention: None,
                    }));
                }
                self.signature(file, item, NOW);
            }
            _ => self.reread(file, item, NOW),
        }
    }

    /// Follows the imports that have reached some lines of a function, and returns its method.
    fn reached(&mut self, path: &str, function: &Function, (first, last): Lines) -> Option<MethodId> {
        let method = self.names.index.method(path, &function.name)?;
        self.ran_at_import(method, &(first..=last).collect());
        Some(method)
    }
}
