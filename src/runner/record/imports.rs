//! What code relies on without running it: the modules and libraries that it imports, and caches.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Activity, cache_of};
use super::catalogue::SourceFile;
use super::process::Process;
use crate::language::Imported;
use crate::language::Language;
use crate::language::syntax::{Memoization, Role, own_name};
use crate::model::suite::WorkKey;
use crate::util::ids::MethodId;

#[derive(Default)]
struct Needed {
    shared_work: BTreeSet<WorkKey>,
    libraries: BTreeSet<String>,
}

/// An import of a module that is loaded already runs no code, so only the source shows it.
pub(super) struct Imports {
    of_file: FxHashMap<String, Needed>,
    /// With the import of the method's own file.
    of_method: FxHashMap<MethodId, Needed>,
    modules: Modules,
    /// Libraries, each with a file that it keeps for all its users.
    kept: BTreeSet<(String, String)>,
}

struct Modules {
    language: &'static dyn Language,
    by_name: FxHashMap<String, BTreeSet<String>>,
    paths: FxHashSet<String>,
    standard: FxHashSet<String>,
}

impl Imports {
    pub fn new(processes: &[Process], language: &'static dyn Language) -> Self {
        let files = processes.iter().flat_map(|process| &process.files);
        let loaded: Vec<(&str, &Arc<SourceFile>)> =
            files.filter_map(|(module, file)| Some((module.as_deref()?, file))).collect();
        let report = processes.iter().filter_map(|process| process.report.as_ref());
        let mut by_name: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        loaded.iter().for_each(|(module, file)| {
            _ = by_name.entry((*module).to_owned()).or_default().insert(file.path.clone())
        });
        let modules = Modules {
            language,
            by_name,
            paths: loaded.iter().map(|(_, file)| file.path.clone()).collect(),
            standard: report.flat_map(|report| &report.standard).cloned().collect(),
        };
        let mut imports = Self {
            of_file: FxHashMap::default(),
            of_method: FxHashMap::default(),
            modules,
            kept: processes.iter().flat_map(|process| process.kept.clone()).collect(),
        };
        let mut seen = FxHashSet::default();
        let loaded: Vec<_> =
            loaded.into_iter().filter(|(module, file)| seen.insert((*module, Arc::as_ptr(file)))).collect();
        for &(module, file) in &loaded {
            let own = imports.of_file.entry(file.path.clone()).or_default();
            // A package's code runs before that of its modules.
            if let Some((package, _)) = module.rsplit_once('.') {
                let mut outer = Needed::default();
                imports.modules.resolve(package, "", &mut outer);
                own.shared_work.extend(outer.shared_work);
            }
            for &method in &file.methods {
                imports.of_method.entry(method).or_default().shared_work.insert(WorkKey::import(&file.path));
            }
            for (name, method) in &file.imports {
                let importer =
                    method.map_or(&mut *own, |method| imports.of_method.entry(method).or_default());
                imports.modules.resolve(name, &file.path, importer);
            }
        }
        imports.add_caches(processes, &loaded);
        imports
    }

    /// Whoever runs a method relies on what it keeps. If it may go uncalled, whoever names it does.
    fn add_caches(&mut self, processes: &[Process], loaded: &[(&str, &Arc<SourceFile>)]) {
        let shared_work: FxHashSet<_> =
            processes.iter().flat_map(|process| process.activities.shared_work.keys()).collect();
        // Each name with its cache, and with the only file that can mean it, if there is one.
        let mut hidden: FxHashMap<&str, Vec<(WorkKey, Option<&str>)>> = FxHashMap::default();
        for (_, file) in loaded {
            let caches = file
                .spans
                .iter()
                .zip(&file.methods)
                .map(|(span, &method)| (&span.0, method, cache_of(&file.path, &span.0)));
            for (name, method, cache) in caches.filter(|found| shared_work.contains(&found.2)) {
                let mut users = vec![method];
                match file
                    .memoized
                    .iter()
                    .find(|memoized_function| memoized_function.0 == method)
                    .map(|memoized_function| &memoized_function.1.memoization)
                {
                    Some(Memoization::ByItself(_, state)) => {
                        let shares = |memoization: &Memoization| matches!(memoization, Memoization::ByItself(_, other) if other == state);
                        users.extend(
                            file.memoized
                                .iter()
                                .filter(|memoized_function| shares(&memoized_function.1.memoization))
                                .map(|memoized_function| memoized_function.0),
                        );
                    }
                    Some(Memoization::Fallback) => {
                        self.of_file.entry(file.path.clone()).or_default().shared_work.insert(cache.clone());
                    }
                    Some(memoization) if !name.contains("<locals>") => {
                        let home = (*memoization == Memoization::OnRequest).then_some(file.path.as_str());
                        hidden.entry(own_name(name)).or_default().push((cache.clone(), home));
                    }
                    _ => {}
                }
                users.into_iter().for_each(|user| {
                    _ = self.of_method.entry(user).or_default().shared_work.insert(cache.clone())
                });
            }
        }
        for (_, file) in loaded {
            let is_in_reach = |entry: &&(WorkKey, Option<&str>)| entry.1.is_none_or(|home| home == file.path);
            if !hidden.iter().any(|(name, caches)| {
                caches.iter().any(|entry| is_in_reach(&entry)) && file.source.contains(name)
            }) {
                continue;
            }
            for mention in self
                .modules
                .language
                .mentions(&file.source)
                .iter()
                .filter(|found| !matches!(found.role, Role::Import(..)))
            {
                let user = match file.method_around(mention.line) {
                    Some(method) => self.of_method.entry(method).or_default(),
                    None => self.of_file.entry(file.path.clone()).or_default(),
                };
                let caches = hidden.get(mention.word.as_str()).into_iter().flatten().filter(is_in_reach);
                user.shared_work.extend(caches.map(|entry| entry.0.clone()));
            }
        }
    }

    /// The import of each file that was loaded, with what its own code imports.
    pub fn shared_work(&self) -> impl Iterator<Item = (WorkKey, Activity)> {
        self.of_file.iter().map(|(path, needed)| {
            let (relies_on, libraries) = (needed.shared_work.clone(), needed.libraries.clone());
            (WorkKey::import(path), Activity { relies_on, libraries, ..Activity::default() })
        })
    }

    pub fn add_for_methods(&self, activity: &mut Activity, methods: impl IntoIterator<Item = MethodId>) {
        let mut by_name = Needed::default();
        activity.imports.iter().for_each(|name| self.modules.resolve(name, "", &mut by_name));
        // The recorder names the project's own by their files, since several may have one name.
        by_name.shared_work.clear();
        for imported in methods.into_iter().filter_map(|method| self.of_method.get(&method)).chain([&by_name])
        {
            add_missing(&mut activity.relies_on, &imported.shared_work);
            add_missing(&mut activity.libraries, &imported.libraries);
        }
        let kept = self.kept.iter().filter(|(library, _)| activity.libraries.contains(library));
        activity.reads.extend(kept.map(|(_, path)| path.clone()));
    }
}

/// Most are there already, and are not cloned.
fn add_missing<T: Ord + Clone>(known: &mut BTreeSet<T>, more: &BTreeSet<T>) {
    for item in more {
        if !known.contains(item) {
            known.insert(item.clone());
        }
    }
}

impl Modules {
    fn resolve(&self, name: &str, importer: &str, needed: &mut Needed) {
        let mut is_own = false;
        for imported in self.language.imported(name, importer) {
            let paths: Vec<_> = match &imported {
                Imported::Module(name) => self.by_name.get(name).into_iter().flatten().collect(),
                Imported::File(path) => self.paths.get(path).into_iter().collect(),
                Imported::Library(name) => {
                    needed.libraries.extend((!is_own && !self.standard.contains(name)).then(|| name.clone()));
                    continue;
                }
            };
            is_own |= !paths.is_empty();
            needed.shared_work.extend(paths.into_iter().map(|path| WorkKey::import(path)));
        }
    }
}
