//! Caches that live in an object, such as a `cached_property`. A test that makes all its own objects does not
//! rely on what other tests stored in theirs.
//!
//! *Shared work* runs once on behalf of many tests, such as an import or a fixture.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Activity, cache_of};
use super::process::Process;
use crate::model::suite::WorkKey;
use crate::util::ids::MethodId;

pub(super) struct Instances {
    /// Each such cache, with its class's constructors.
    constructors: FxHashMap<WorkKey, Vec<MethodId>>,
    /// For each constructor, the shared work from which a test may get an object that it did not make.
    providers: FxHashMap<MethodId, FxHashSet<WorkKey>>,
}

impl Instances {
    /// `constructor` is the language's name for one.
    pub fn new(processes: &[Process], shared_work: &BTreeMap<WorkKey, Activity>, constructor: &str) -> Self {
        let mut constructors = FxHashMap::default();
        for (_, file) in processes.iter().flat_map(|process| &process.files) {
            for (_, function) in file.memoized.iter().filter(|(_, function)| function.is_per_instance) {
                let Some(place) = file.method_from(function.line) else { continue };
                let (name, ..) = &file.spans[place];
                let Some((class, _)) = name.rsplit_once('.') else { continue };
                let (cache, wanted) = (cache_of(&file.path, name), format!("{class}.{constructor}"));
                let own = file
                    .spans
                    .iter()
                    .zip(&file.methods)
                    .filter(|((name, ..), _)| name.split('(').next() == Some(&wanted));
                let own = Vec::from_iter(own.map(|(_, &method)| method));
                if !own.is_empty() && shared_work.contains_key(&cache) {
                    constructors.insert(cache, own);
                }
            }
        }
        let other_work = || shared_work.iter().filter(|(key, _)| !constructors.contains_key(*key));
        let mut dependents: FxHashMap<&WorkKey, Vec<&WorkKey>> = FxHashMap::default();
        for (key, work) in other_work() {
            for used in &work.relies_on {
                dependents.entry(used).or_default().push(key);
            }
        }
        let mut providers = FxHashMap::default();
        for &constructor in BTreeSet::from_iter(constructors.values().flatten()) {
            let makers = other_work().filter(|(_, work)| work.runs.contains(&constructor));
            let (mut ahead, mut found) = (Vec::from_iter(makers.map(|(key, _)| key)), FxHashSet::default());
            while let Some(key) = ahead.pop() {
                if found.insert(key.clone()) {
                    ahead.extend(dependents.get(key).into_iter().flatten());
                }
            }
            providers.insert(constructor, found);
        }
        Self { constructors, providers }
    }

    /// Takes out of `relies_on` the caches of objects that a test makes itself, and gets from nowhere else.
    pub fn drop_own_caches(&self, relies_on: &mut BTreeSet<WorkKey>, runs: impl Fn(MethodId) -> bool) {
        let is_provided =
            |constructor| relies_on.iter().any(|work| self.providers[constructor].contains(work));
        let is_own = |cache: &&WorkKey| {
            self.constructors.get(*cache).is_some_and(|constructors| {
                constructors.iter().any(|&constructor| runs(constructor))
                    && !constructors.iter().any(is_provided)
            })
        };
        let own: Vec<_> = relies_on.iter().filter(is_own).cloned().collect();
        relies_on.retain(|work| !own.contains(work));
    }
}
