//! Follows a changed name to the code that reads it.

use rustc_hash::FxHashSet;

use super::{Depth, Spread};
use crate::language::python::names::NOW;
use crate::language::python::names::readers::{self, Code, Reader, Wanted};
use crate::language::python::syntax::{Function, How, ItemKind};
use crate::language::syntax::Lines;
use crate::model::edit::{Reading, Target};
use crate::model::names::method_id;
use crate::model::suite::{Input, InputKind};
use crate::util::ids::MethodId;

/// Python looks these up in a module by itself.
const SPECIAL_GLOBALS: [&str; 2] = ["__path__", "__name__"];

impl<'a> Spread<'_, 'a> {
    pub(super) fn follow(&mut self, path: &'a str, name: &str, depth: Depth) {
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
        if depth == Depth::Content
            && let Some(file) = self.names.programs[NOW].file(path)
        {
            // Its methods read what a class holds without naming the class.
            let classes = file.binders(name).into_iter().filter(|item| item.kind == ItemKind::Class);
            for class in classes {
                self.change(file, class, NOW);
            }
        }
        self.affected.globals.push((path, name.to_owned()));
        self.affected.targets.push(Target::Input(Input::new(InputKind::Names, method_id(path, name))));
        // Only the runner looks for tests among a module's names.
        let versions = self.names.programs.iter().filter_map(|program| program.file(path));
        let is_test =
            versions.flat_map(|file| file.binders(name)).any(|item| (self.names.rules.is_test)(path, item));
        if !is_test {
            self.readers_by_computed_name(path);
        }
    }

    pub(super) fn readers_by_computed_name(&mut self, path: &'a str) {
        if self.opened.insert(path) {
            self.affected.targets.push(Target::Input(Input::new(InputKind::Names, path)));
            self.readers(&Wanted::AnyGlobal(path), "a computed name", Depth::Value, None);
            self.readers(&Wanted::AnyModule, "a computed name", Depth::Value, Some(path));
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
    pub(super) fn readers(&mut self, wanted: &Wanted<'_>, name: &str, depth: Depth, limit: Option<&'a str>) {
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
                    reader.alias.is_some() || matches!(reader.how, How::Passed | How::Annotation | How::Base)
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

    pub(super) fn reader(&mut self, reader: Reader<'a>, name: &str, depth: Depth) {
        let Reader { file, code, line, how, alias, .. } = reader;
        let item = match code {
            // A function that imports a definition sees its description only if it hands that on.
            Code::Function(function)
                if depth == Depth::Description
                    && let Some(alias) = &alias
                    && !function.uses.all.iter().any(|used| {
                        used.first() == alias
                            && (used.path != *alias || !matches!(used.how, How::Called | How::Base))
                    }) =>
            {
                return;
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
        if self.names.never_runs(file.path, item)
            || self.covered.contains(file.path)
            || self.misses_docstring(file, item)
        {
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
