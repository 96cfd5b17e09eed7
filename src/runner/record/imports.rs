//! Adds what code relies on without running it: the modules and libraries that it imports, and caches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Activity, cache_of};
use super::catalogue::SourceFile;
use super::fills::{Fill, Users};
use super::process::Process;
use crate::language::syntax::{Role, own_name};
use crate::language::{Imported, Language};
use crate::model::suite::{WorkKey, WorkKind};
use crate::util::ids::MethodId;

#[derive(Default)]
struct Needed {
    shared_work: BTreeSet<WorkKey>,
    libraries: BTreeSet<String>,
}

/// What each file and method imports, by its source. Importing a module that is already loaded runs no code,
/// so no trace shows it.
pub(super) struct Imports {
    of_file: FxHashMap<String, Needed>,
    /// Each method also needs the import of its own file.
    of_method: FxHashMap<MethodId, Needed>,
    /// The caches that shared work relies on if it runs a method. For tests, the recorder says so itself.
    reported_caches: FxHashMap<MethodId, BTreeSet<WorkKey>>,
    modules: Modules,
}

struct Modules {
    language: &'static dyn Language,
    by_name: FxHashMap<String, BTreeSet<String>>,
    paths: FxHashSet<String>,
    /// The modules of the language's standard library.
    standard: FxHashSet<String>,
    /// The libraries that keep work. All that import one of them rely on that.
    keepers: FxHashSet<String>,
}

impl Imports {
    pub fn new(processes: &[Process], language: &'static dyn Language) -> Self {
        let files = processes.iter().flat_map(|process| &process.files);
        let loaded: Vec<(&str, &Arc<SourceFile>)> =
            files.filter_map(|(module, file)| Some((module.as_deref()?, file))).collect();
        let report = processes.iter().filter_map(|process| process.report.as_ref());
        let mut by_name: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        for &(module, file) in &loaded {
            by_name.entry(module.to_owned()).or_default().insert(file.path.clone());
        }
        let modules = Modules {
            language,
            by_name,
            paths: loaded.iter().map(|(_, file)| file.path.clone()).collect(),
            standard: report.flat_map(|report| &report.standard).cloned().collect(),
            keepers: (processes.iter().flat_map(|process| process.activities.shared_work.keys()))
                .filter_map(|key| key.name_if(WorkKind::Library).map(str::to_owned))
                .collect(),
        };
        let (of_file, of_method, reported_caches) = Default::default();
        let mut imports = Self { of_file, of_method, reported_caches, modules };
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

    /// Code that runs a memoized method relies on its cache. Where the result can be had without a call, as
    /// with `@cached_property`, so does code that mentions the method's name.
    fn add_caches(&mut self, processes: &[Process], loaded: &[(&str, &Arc<SourceFile>)]) {
        let mut users_of: FxHashMap<MethodId, BTreeSet<Users>> = FxHashMap::default();
        for &(method, users) in processes.iter().flat_map(|process| &process.cache_users) {
            users_of.entry(method).or_default().insert(users);
        }
        let mut fills_of: FxHashMap<&str, Vec<(&Fill, &str)>> = FxHashMap::default();
        for (_, file) in loaded {
            for fill in &file.fills {
                fills_of.entry(&fill.variable).or_default().push((fill, &file.path));
            }
        }
        // The caches that need no call, by their method's name. Each says whether a use needs a dot before that.
        let mut used_without_call: FxHashMap<&str, Vec<(WorkKey, bool)>> = FxHashMap::default();
        for (_, file) in loaded {
            for ((name, ..), &method) in file.spans.iter().zip(&file.methods) {
                let Some(users) = users_of.get(&method) else { continue };
                let (cache, mut callers) = (cache_of(&file.path, name), BTreeSet::from([method]));
                for own in file.fills.iter().filter(|fill| fill.method == method) {
                    let namesakes = fills_of[own.variable.as_str()].iter();
                    let sharing =
                        namesakes.filter(|(other, path)| own.shares_cache_with(other, *path == file.path));
                    callers.extend(sharing.map(|(other, _)| other.method));
                }
                if users.contains(&Users::Importers) {
                    self.of_file.entry(file.path.clone()).or_default().shared_work.insert(cache.clone());
                }
                if users.contains(&Users::Mentions) || users.contains(&Users::Attributes) {
                    let needs_dot = users.contains(&Users::Attributes);
                    used_without_call.entry(own_name(name)).or_default().push((cache.clone(), needs_dot));
                }
                for caller in callers {
                    if users.iter().all(|&users| users == Users::Reported) {
                        self.reported_caches.entry(caller).or_default().insert(cache.clone());
                    } else {
                        self.of_method.entry(caller).or_default().shared_work.insert(cache.clone());
                    }
                }
            }
        }
        for (_, file) in loaded {
            if !used_without_call.keys().any(|name| file.source.contains(name)) {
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
                let caches = used_without_call.get(mention.word.as_str()).into_iter().flatten();
                let caches = caches.filter(|(_, needs_dot)| !needs_dot || mention.role != Role::Name);
                user.shared_work.extend(caches.map(|(cache, _)| cache.clone()));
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

    pub fn add_for_shared_work(&self, all: &mut BTreeMap<WorkKey, Activity>) {
        let mut uses_in_steps = Vec::new();
        for (key, work) in all.iter_mut() {
            let mut uses = BTreeSet::new();
            for passage in work.reached.complete(work.runs.iter().copied()) {
                uses.extend(self.caches_of(passage.method).map(|cache| (cache, passage.step)));
            }
            work.relies_on.extend(uses.iter().filter(|used| used.1 == 0).map(|used| used.0.clone()));
            uses.retain(|(cache, _)| !work.relies_on.contains(cache));
            self.add_for_methods(work, work.runs.clone());
            for (cache, step) in uses {
                work.relies_on.remove(cache);
                uses_in_steps.push((key.clone(), step, cache));
            }
        }
        for (key, step, cache) in uses_in_steps {
            let Some(mut import) = all.remove(&key) else { continue };
            import.take_on_cache(cache, step, all);
            all.insert(key, import);
        }
    }

    fn caches_of(&self, method: MethodId) -> impl Iterator<Item = &WorkKey> {
        let needed = self.of_method.get(&method).into_iter().flat_map(|needed| &needed.shared_work);
        let reported = self.reported_caches.get(&method).into_iter().flatten();
        needed.filter(|work| work.kind == WorkKind::Cache).chain(reported)
    }

    pub fn add_for_methods(&self, activity: &mut Activity, methods: impl IntoIterator<Item = MethodId>) {
        let mut by_name = Needed::default();
        for name in &activity.imports {
            self.modules.resolve(name, "", &mut by_name);
        }
        // Only libraries count here. The recorder reports the project's modules by file, since several may
        // have one name.
        by_name.shared_work.retain(|work| work.kind == WorkKind::Library);
        for imported in methods.into_iter().filter_map(|method| self.of_method.get(&method)).chain([&by_name])
        {
            add_missing(&mut activity.relies_on, &imported.shared_work);
            add_missing(&mut activity.libraries, &imported.libraries);
        }
    }
}

/// Unlike `extend`, this clones only the items that are missing, which are few.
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
                    if !is_own && !self.standard.contains(name) {
                        needed.libraries.insert(name.clone());
                    }
                    if !is_own && self.keepers.contains(name) {
                        needed.shared_work.insert(WorkKey::new(WorkKind::Library, name));
                    }
                    continue;
                }
            };
            is_own |= !paths.is_empty();
            needed.shared_work.extend(paths.into_iter().map(|path| WorkKey::import(path)));
        }
    }
}
