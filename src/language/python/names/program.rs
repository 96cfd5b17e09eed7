//! A project's Python files at one time, and what a dotted name in one of them stands for.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::language::file_name;
use crate::language::index::{SourceIndex, SourceText};
use crate::language::python::syntax::{Function, Import, Item, ItemKind, Outline};
use crate::model::suite::Provenance;

/// Imports that lead through more files than this go round in a circle.
const MOST_HOPS: usize = 12;
const BUILTINS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile \
    complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash \
    hex id input int isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print \
    property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip \
    Ellipsis NotImplemented GeneratorExit KeyboardInterrupt StopIteration StopAsyncIteration SystemExit";
const ENDINGS_OF_BUILTINS: [&str; 5] = ["Error", "Warning", "Exception", "ExceptionGroup", "__"];

#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub path: &'a str,
    pub outline: &'a Outline,
}

impl<'a> File<'a> {
    pub fn items(self) -> impl Iterator<Item = &'a Item> {
        self.outline.items.iter().flat_map(Item::all)
    }

    /// The items of the module itself that bind a name.
    pub fn binders(self, name: &str) -> Vec<&'a Item> {
        self.outline.items.iter().filter(|item| item.binds.iter().any(|own| own == name)).collect()
    }

    /// The outermost class that an item is a member of.
    pub fn class_of(self, item: &Item) -> Option<&'a Item> {
        let holds = |class: &&Item| class.all().into_iter().skip(1).any(|member| std::ptr::eq(member, item));
        self.outline.items.iter().filter(|class| class.holds_line(item.lines.0)).find(holds)
    }

    /// The functions in an item, at any depth.
    pub fn functions_in(self, item: &'a Item) -> impl Iterator<Item = &'a Function> {
        let has_none = matches!(item.kind, ItemKind::Condition | ItemKind::Import);
        self.outline.functions.iter().filter(move |function| !has_none && item.holds_line(function.lines.0))
    }

    /// Those of the module and of its functions.
    pub fn imports(self) -> impl Iterator<Item = &'a Import> {
        let of_items = self.items().flat_map(|item| &item.uses.imports);
        of_items
            .chain(self.outline.functions.iter().flat_map(|function| &function.uses.imports))
            .map(|found| &found.0)
    }
}

pub(super) enum Meaning<'a> {
    /// A module or a package of the project, by its path without `.py` or `/__init__.py`.
    Module(String),
    /// What an item binds, and the rest of the dotted name.
    Item(File<'a>, &'a Item, String),
    /// Something of a library or of Python, by its whole name: `re.compile`, `builtins.len`.
    Library(String),
    Missing,
}

/// What a file is imported as, without the packages above the project's root.
pub(super) fn stem(path: &str) -> &str {
    path.trim_end_matches(".py").trim_end_matches("/__init__")
}

pub(super) struct Program<'a> {
    sources: BTreeMap<&'a str, &'a SourceText<'a>>,
    /// The stems of all modules and folders, by their last parts.
    stems: FxHashMap<&'a str, BTreeSet<&'a str>>,
    provenance: &'a Provenance,
    /// Caches the search of `files_with`.
    paths_with: RefCell<FxHashMap<String, Vec<&'a str>>>,
}

impl<'a> Program<'a> {
    /// As it was recorded, and as it is now.
    pub fn both(index: &'a SourceIndex<'a>) -> [Self; 2] {
        let recorded = BTreeMap::from_iter(index.sources.iter().map(|source| (source.path, source)));
        let mut later = recorded.clone();
        for (&path, source) in &index.edited {
            match source {
                Some(source) => later.insert(path, source),
                None => later.remove(path),
            };
        }
        [recorded, later].map(|sources| {
            let mut stems: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
            for path in sources.keys().map(|path| stem(path)) {
                for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
                    stems.entry(file_name(&path[..end])).or_default().insert(&path[..end]);
                }
            }
            Self {
                sources,
                stems,
                paths_with: RefCell::default(),
                provenance: index.suite.recording.provenance(),
            }
        })
    }

    /// `None` if there is none, or it cannot be parsed.
    pub fn file(&self, path: &str) -> Option<File<'a>> {
        let source = self.sources.get(path)?;
        Some(File { path: source.path, outline: source.parsed(Outline::new).as_ref().ok()? })
    }

    /// The files that contain one of the words. One that cannot be parsed is given by its path.
    pub fn files_with(&self, words: &[&str]) -> Vec<Result<File<'a>, &'a str>> {
        let (mut known, mut paths) = (self.paths_with.borrow_mut(), BTreeSet::new());
        for &word in words {
            let search = || {
                self.sources
                    .values()
                    .filter(|source| source.text.contains(word))
                    .map(|source| source.path)
                    .collect()
            };
            paths.extend(known.entry(word.to_owned()).or_insert_with(search).iter().copied());
        }
        drop(known);
        paths.into_iter().map(|path| self.file(path).ok_or(path)).collect()
    }

    pub fn path_of(&self, stem: &str) -> Option<&'a str> {
        let paths = [format!("{stem}/__init__.py"), format!("{stem}.py")];
        paths.iter().find_map(|path| Some(*self.sources.get_key_value(path.as_str())?.0))
    }

    pub fn is_standard(&self, module: &str) -> bool {
        self.provenance.standard.contains(module.split('.').next().unwrap_or(module))
    }

    /// Whether this is a class of a library that has been seen to keep no hold of its objects or, if it `is_base`,
    /// of its subclasses.
    pub fn is_plain_class(&self, name: &str, is_base: bool) -> bool {
        let name = name.trim_end_matches(".[]");
        let (package, class) =
            (name.split('.').next().unwrap_or(name), name.rsplit('.').next().unwrap_or(name));
        self.provenance
            .plain_classes
            .contains(&format!("{package} {class} {}", if is_base { "base" } else { "object" }))
    }

    fn has_stem(&self, stem: &str) -> bool {
        self.stems.get(file_name(stem)).is_some_and(|stems| stems.contains(stem))
    }

    /// The modules that a file may get by this name. Any folder may be on Python's path.
    pub fn modules(&self, importer: &str, name: &str) -> Vec<Meaning<'a>> {
        let below = name.trim_start_matches('.').replace('.', "/");
        if name.starts_with('.') {
            let mut parts = Vec::from_iter(importer.split('/'));
            parts.truncate(parts.len().saturating_sub(name.len() - below.len()));
            parts.extend(Some(below.as_str()).filter(|below| !below.is_empty()));
            let stem = if parts.is_empty() { "__init__".to_owned() } else { parts.join("/") };
            return vec![if self.has_stem(&stem) {
                Meaning::Module(stem)
            } else {
                Meaning::Library(name.into())
            }];
        }
        let (mut found, mut is_surely_own) = (Vec::new(), false);
        for stem in self.stems.get(file_name(&below)).into_iter().flatten() {
            let Some(folder) = stem.strip_suffix(&below).filter(|top| top.is_empty() || top.ends_with('/'))
            else {
                continue;
            };
            let is_in_package = self.sources.contains_key(format!("{folder}__init__.py").as_str());
            // A folder with no `__init__.py` loses to any real module of its name (PEP 420).
            let can_shadow = !is_in_package && self.path_of(stem).is_some();
            is_surely_own |= can_shadow;
            if can_shadow || !self.is_standard(name) {
                found.push(Meaning::Module((*stem).into()));
            }
        }
        found.extend((!is_surely_own).then(|| Meaning::Library(name.into())));
        found
    }

    /// The stems of the project's modules that an import loads by name.
    pub fn loaded_by(&self, importer: &str, import: &Import) -> Vec<String> {
        let mut found = Vec::new();
        for meaning in self.modules(importer, &import.module) {
            let Meaning::Module(stem) = meaning else { continue };
            found.extend(
                import.name.iter().map(|name| format!("{stem}/{name}")).filter(|inner| self.has_stem(inner)),
            );
            found.push(stem);
        }
        found
    }

    /// Whether an import takes its name, or all names, out of the module with this stem.
    pub fn takes_from(&self, importer: &str, import: &Import, stem: &str) -> bool {
        import.name.is_some() && is_module(&self.modules(importer, &import.module), stem)
    }

    /// What a dotted name in a file may stand for.
    pub fn meanings(&self, file: File<'a>, path: &str) -> Vec<Meaning<'a>> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        let mut found = self.global(file, name, rest, 0);
        let in_functions = file.outline.functions.iter().flat_map(|function| &function.uses.imports);
        for (import, _) in in_functions.filter(|(import, _)| import.bound == name) {
            found.extend(self.imported(file.path, import, rest, 0));
        }
        if found.is_empty() {
            let is_builtin = BUILTINS.split(' ').any(|own| own == name)
                || ENDINGS_OF_BUILTINS.iter().any(|ending| name.ends_with(ending));
            found.push(if is_builtin {
                Meaning::Library(format!("builtins.{path}"))
            } else {
                Meaning::Missing
            });
        }
        found
    }

    fn global(&self, file: File<'a>, name: &str, rest: &str, hops: usize) -> Vec<Meaning<'a>> {
        let mut found = Vec::new();
        for item in file.binders(name) {
            let imports = item.uses.imports.iter().filter(|(import, _)| import.bound == name);
            found.extend(imports.flat_map(|(import, _)| self.imported(file.path, import, rest, hops)));
            if item.kind != ItemKind::Import {
                found.push(Meaning::Item(file, item, rest.into()));
            }
        }
        let stars = file.binders("*").into_iter().flat_map(|item| &item.uses.imports);
        for (import, _) in stars.filter(|(import, _)| import.bound == "*") {
            let named = Import { name: Some(name.into()), ..import.clone() };
            let meanings = self.imported(file.path, &named, rest, hops).into_iter();
            found.extend(meanings.filter(|meaning| !matches!(meaning, Meaning::Missing)));
        }
        found
    }

    pub fn imported(&self, importer: &str, import: &Import, rest: &str, hops: usize) -> Vec<Meaning<'a>> {
        let top = if import.binds_package { import.module.split('.').next() } else { None };
        let path = Vec::from_iter(
            import.name.as_deref().into_iter().chain(Some(rest).filter(|rest| !rest.is_empty())),
        );
        let modules = self.modules(importer, top.unwrap_or(&import.module)).into_iter();
        modules.flat_map(|module| self.within(module, &path.join("."), hops + 1)).collect()
    }

    fn within(&self, owner: Meaning<'a>, path: &str, hops: usize) -> Vec<Meaning<'a>> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        let stem = match owner {
            _ if path.is_empty() => return vec![owner],
            Meaning::Library(module) => return vec![Meaning::Library(format!("{module}.{path}"))],
            Meaning::Module(stem) if hops < MOST_HOPS => stem,
            _ => return Vec::new(),
        };
        let file = self.path_of(&stem).and_then(|path| self.file(path));
        let mut found = file.map(|file| self.global(file, name, rest, hops)).unwrap_or_default();
        let inner = if stem == "__init__" { name.to_owned() } else { format!("{stem}/{name}") };
        if self.has_stem(&inner) {
            found.extend(self.within(Meaning::Module(inner), rest, hops));
        }
        if found.is_empty() {
            let is_special = name.starts_with("__") && file.is_some();
            found.push(if is_special {
                Meaning::Library(format!("builtins.{path}"))
            } else {
                Meaning::Missing
            });
        }
        found
    }
}

pub(super) fn is_module(meanings: &[Meaning<'_>], stem: &str) -> bool {
    meanings.iter().any(|meaning| matches!(meaning, Meaning::Module(own) if own == stem))
}
