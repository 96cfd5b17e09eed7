//! Follows a changed annotation or docstring, which matters only to code that is handed the definition.

use rustc_hash::FxHashSet;

use super::{Depth, Spread};
use crate::language::python::names::program::{File, Meaning};
use crate::language::python::names::readers::{self, Code, Reader, Wanted};
use crate::language::python::names::{NOW, harmless};
use crate::language::python::syntax::{How, Item, ItemKind};

const PLAIN_BASES: [&str; 4] = ["abc.ABC", "builtins.Exception", "builtins.object", "typing.Generic"];
/// A class may have the name of its own base.
const DEEPEST_BASE: usize = 8;

/// All the code that can get hold of a function, and so hand it to a reader of docstrings.
#[derive(Default)]
struct Holders<'a> {
    /// The statements of functions that do more with it than call it.
    readers: Vec<Reader<'a>>,
    /// The files that have it among their names.
    files: Vec<&'a str>,
}

impl<'a> Spread<'_, 'a> {
    /// The annotations or the docstring of a definition have changed.
    pub(super) fn describe(&mut self, file: File<'a>, item: &'a Item) {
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
            None => {
                for name in &item.binds {
                    self.push(file.path, name, Depth::Description);
                }
            }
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

    /// The docstring of the definition with this name has changed.
    pub fn documented(&mut self, file: File<'a>, name: &str) {
        if let Some(item) = file.items().find(|item| item.is_definition() && item.name == name) {
            if let Some(holders) = self.holders(file, item) {
                for path in holders.files {
                    self.readers_by_computed_name(path);
                }
                for reader in holders.readers {
                    self.reader(reader, name, Depth::Value);
                }
                return;
            }
            // A library may show the docstring of what it is handed, and of the methods of a class that it knows.
            let class = file.class_of(item).or(Some(item).filter(|item| item.kind == ItemKind::Class));
            if !class.is_some_and(|class| self.described_to_library(file, class))
                && item.kind == ItemKind::Function
            {
                self.describe(file, item);
            }
        }
        self.follow_all();
        // Of the statements that read some docstring, only those that may have been handed this one change.
        self.documented_file = Some(file.path);
        self.readers(&Wanted::Docstrings, "a docstring", Depth::Value, Some(file.path));
        self.documented_file = None;
    }

    /// `None` unless the item is a plain function that no module's own code does more with than call or import.
    fn holders(&self, file: File<'a>, item: &'a Item) -> Option<Holders<'a>> {
        let is_plain = item.kind == ItemKind::Function && item.decorators.is_empty();
        if !is_plain || file.class_of(item).is_some() || (self.names.rules.is_test)(file.path, item) {
            return None;
        }
        let [then, now] = &self.names.programs;
        let (mut names, mut holders) = (vec![(file.path, item.name.clone())], Holders::default());
        while let Some((path, name)) = names.get(holders.files.len()).cloned() {
            holders.files.push(path);
            let wanted = Wanted::Global(path, &name);
            for found in
                readers::find(then, &wanted, true).into_iter().chain(readers::find(now, &wanted, false))
            {
                let reader = found.ok()?;
                match (reader.code, reader.alias.clone()) {
                    _ if matches!(reader.how, How::Called | How::CalledLater) => {}
                    (Code::Function(_), _) => holders.readers.push(reader),
                    (Code::Item(import), Some(alias)) if reader.file.class_of(import).is_none() => {
                        let known = (reader.file.path, alias);
                        if !names.contains(&known) {
                            names.push(known);
                        }
                    }
                    (Code::Item(_), _) => return None,
                }
            }
        }
        Some(holders)
    }

    /// Whether an item that reads docstrings cannot have come upon the edited one.
    pub(super) fn misses_docstring(&self, file: File<'a>, item: &'a Item) -> bool {
        self.documented_file.is_some_and(|path| path != file.path)
            && !self.done.contains(&(std::ptr::from_ref(item).addr(), Depth::Description))
    }

    /// An assignment has another annotation, and the same value.
    pub fn annotated_variable(&mut self, file: File<'a>, item: &'a Item) {
        let mut classes =
            file.items().filter(|class| class.kind == ItemKind::Class && class.holds_line(item.lines.0));
        if classes.any(|class| self.may_have_fields(file, class, 0)) {
            return self.change(file, item, NOW);
        }
        self.must_import(file.path);
        if let Some(class) = file.class_of(item) {
            self.describe(file, class);
        }
        self.annotations(file.path);
    }

    /// Whether anything may make fields out of a class's annotations, as `dataclass` and `NamedTuple` do.
    fn may_have_fields(&self, file: File<'a>, class: &'a Item, depth: usize) -> bool {
        let mut uses = file.items().flat_map(|item| &item.uses.all);
        let mut bases = class.uses.all.iter().filter(|used| used.how == How::Base);
        let makes_fields = |meaning: Meaning<'a>| match meaning {
            Meaning::Item(home, base, _) if base.kind == ItemKind::Class && depth < DEEPEST_BASE => {
                self.may_have_fields(home, base, depth + 1)
            }
            Meaning::Library(name) => !PLAIN_BASES.contains(&name.trim_end_matches(".[]")),
            _ => true,
        };
        !class.decorators.is_empty()
            || class.members.iter().any(|member| member.own_name() == "__init_subclass__")
            || uses.any(|used| used.how == How::Passed && used.path == class.name)
            || bases
                .any(|base| self.names.programs[NOW].meanings(file, &base.path).into_iter().any(makes_fields))
    }

    /// A library may read all descriptions in a class that derives from one of its own. Tells whether that is so.
    fn described_to_library(&mut self, file: File<'a>, class: &'a Item) -> bool {
        let is_known = self.library_that_takes(file, class).is_some();
        if is_known {
            self.change(file, class, NOW);
        }
        is_known
    }

    /// A function has other annotations, which matter only to code that reads them.
    pub fn annotated(&mut self, file: File<'a>, function: &'a Item) {
        if let Some(class) = file.class_of(function)
            && !(self.names.rules.is_test)(file.path, function)
        {
            self.described_to_library(file, class);
        }
        self.must_import(file.path);
        self.describe(file, function);
        self.annotations(file.path);
    }

    /// The code that reads annotations as it runs.
    pub(super) fn annotations(&mut self, path: &'a str) {
        if self.opened.insert("annotations") {
            self.readers(&Wanted::Annotations, "some annotations", Depth::Value, Some(path));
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
}
