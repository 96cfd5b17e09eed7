//! From the names in import statements to the project's files and to libraries.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Activity, import_of};
use super::catalogue::SourceFile;
use super::stream::Process;
use crate::ids::MethodId;

#[derive(Default)]
struct Imported {
    setups: BTreeSet<String>,
    libraries: BTreeSet<String>,
}

/// An import of a module that is loaded already runs no code, so only the source shows it.
pub(super) struct Imports {
    of_file: FxHashMap<String, Imported>,
    /// With the import of the method's own file.
    of_method: FxHashMap<MethodId, Imported>,
}

struct Modules<'a> {
    by_name: FxHashMap<&'a str, &'a str>,
    paths: FxHashSet<&'a str>,
    standard: FxHashSet<&'a str>,
}

impl Imports {
    pub fn new(processes: &[Process]) -> Self {
        let files = processes.iter().flat_map(|process| &process.files);
        let loaded: Vec<(&str, &Arc<SourceFile>)> =
            files.filter_map(|(module, file)| Some((module.as_deref()?, file))).collect();
        let facts = processes.iter().filter_map(|process| process.facts.as_ref());
        let modules = Modules {
            by_name: loaded.iter().map(|(module, file)| (*module, file.path.as_str())).collect(),
            paths: loaded.iter().map(|(_, file)| file.path.as_str()).collect(),
            standard: facts.flat_map(|facts| &facts.standard).map(String::as_str).collect(),
        };
        let mut imports = Self { of_file: FxHashMap::default(), of_method: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for (module, file) in
            loaded.into_iter().filter(|(module, file)| seen.insert((*module, Arc::as_ptr(file))))
        {
            let own = imports.of_file.entry(file.path.clone()).or_default();
            // A package's code runs before that of its modules.
            module
                .rsplit_once('.')
                .into_iter()
                .for_each(|(package, _)| own.setups.extend(modules.absolute(package)));
            for &method in &file.methods {
                imports.of_method.entry(method).or_default().setups.insert(import_of(&file.path));
            }
            for (name, method) in &file.imports {
                let importer =
                    method.map_or(&mut *own, |method| imports.of_method.entry(method).or_default());
                modules.resolve(name, &file.path, importer);
            }
        }
        imports
    }

    /// The import of each file that was loaded, with what its own code imports.
    pub fn setups(&self) -> impl Iterator<Item = Activity> {
        self.of_file.iter().map(|(path, imported)| Activity {
            name: import_of(path),
            inherits: imported.setups.clone(),
            libraries: imported.libraries.clone(),
            ..Activity::default()
        })
    }

    pub fn add_for_methods(&self, activity: &mut Activity, methods: impl IntoIterator<Item = MethodId>) {
        for imported in methods.into_iter().filter_map(|method| self.of_method.get(&method)) {
            for (known, more) in
                [(&mut activity.inherits, &imported.setups), (&mut activity.libraries, &imported.libraries)]
            {
                more.iter().for_each(|name| _ = known.contains(name) || known.insert(name.clone()));
            }
        }
    }
}

impl Modules<'_> {
    /// `a.b.c` imports those of `a`, `a.b` and `a.b.c` that are modules.
    fn absolute<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> + 'a {
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        ends.filter_map(|end| self.by_name.get(&name[..end])).map(|path| import_of(path))
    }

    fn resolve(&self, name: &str, importer: &str, imported: &mut Imported) {
        let parts = name.trim_start_matches('.');
        let levels = name.len() - parts.len();
        if levels == 0 {
            let top = name.split('.').next().unwrap_or(name);
            let found: Vec<_> = self.absolute(name).collect();
            imported
                .libraries
                .extend((found.is_empty() && !self.standard.contains(top)).then(|| top.to_owned()));
            return imported.setups.extend(found);
        }
        let mut path: Vec<_> = importer.split('/').collect();
        path.truncate(path.len().saturating_sub(levels));
        for part in [None].into_iter().chain(parts.split('.').map(Some)) {
            path.extend(part);
            let candidates =
                [format!("{}.py", path.join("/")), [&path[..], &["__init__.py"]].concat().join("/")];
            imported.setups.extend(
                candidates
                    .iter()
                    .filter(|path| self.paths.contains(path.as_str()))
                    .map(|path| import_of(path)),
            );
        }
    }
}
