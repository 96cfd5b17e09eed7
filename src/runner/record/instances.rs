//! Caches that live in an object. A test whose objects are all its own relies on no earlier call for those.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::{Activity, cache_of};
use super::process::Process;
use crate::util::ids::MethodId;

pub(super) struct Instances {
    /// Each such cache, with its class's constructors.
    constructors: FxHashMap<String, Vec<MethodId>>,
    /// For each of those, the setups through which a test may come by an object that it did not make.
    sharers: FxHashMap<MethodId, FxHashSet<String>>,
}

impl Instances {
    pub fn new(processes: &[Process], shared_work: &BTreeMap<String, Activity>, constructor: &str) -> Self {
        let mut constructors = FxHashMap::default();
        for (_, file) in processes.iter().flat_map(|process| &process.files) {
            let own = file
                .memoized
                .iter()
                .filter(|memoized_function| memoized_function.1.is_per_instance)
                .filter_map(|(_, memoized_function)| {
                    let name = &file.spans[file.method_from(memoized_function.line)?].0;
                    let wanted = format!("{}.{constructor}", name.rsplit_once('.')?.0);
                    let all = file.spans.iter().zip(&file.methods);
                    let own = all.filter(|(span, _)| span.0.split('(').next() == Some(&wanted));
                    let own =
                        Some(Vec::from_iter(own.map(|found| *found.1))).filter(|own| !own.is_empty())?;
                    Some((cache_of(&format!("{}::{name}", file.path)), own))
                });
            constructors.extend(own.filter(|found| shared_work.contains_key(&found.0)));
        }
        let mut heirs: FxHashMap<&str, Vec<&String>> = FxHashMap::default();
        for (name, work) in shared_work.iter().filter(|(name, _)| !constructors.contains_key(*name)) {
            work.relies_on.iter().for_each(|inherited| heirs.entry(inherited).or_default().push(name));
        }
        let sharers =
            FxHashSet::from_iter(constructors.values().flatten().copied()).into_iter().map(|constructor| {
                let makers = shared_work.iter().filter(|(name, work)| {
                    work.runs.contains(&constructor) && !constructors.contains_key(*name)
                });
                let (mut ahead, mut found) =
                    (Vec::from_iter(makers.map(|maker| maker.0)), FxHashSet::default());
                while let Some(name) = ahead.pop() {
                    if found.insert(name.clone()) {
                        ahead.extend(heirs.get(name.as_str()).into_iter().flatten());
                    }
                }
                (constructor, found)
            });
        Self { sharers: sharers.collect(), constructors }
    }

    pub fn drop_own_caches(&self, relies_on: &mut BTreeSet<String>, runs: impl Fn(MethodId) -> bool) {
        let is_own = |cache: &&String| {
            self.constructors.get(*cache).is_some_and(|constructors| {
                let is_shared =
                    |constructor| relies_on.iter().any(|work| self.sharers[constructor].contains(work));
                constructors.iter().any(|&constructor| runs(constructor))
                    && !constructors.iter().any(is_shared)
            })
        };
        let own: Vec<_> = relies_on.iter().filter(is_own).cloned().collect();
        relies_on.retain(|work| !own.contains(work));
    }
}
