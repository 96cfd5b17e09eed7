//! Joins the suites of several shards into one. Entries with the same id are the same.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::Hash;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use crate::grammar::{Grammar, Source};
use crate::model::suite::{
    Chain, Dependencies, Fault, Parts, Pending, Provenance, Recording, SharedWork, Suite, Test, UNSETTLED,
};
use crate::util::ids::{ChainId, FaultId, Id, MethodId, SharedWorkId, TestId};
use crate::util::lists::{Lists, unite};
use crate::util::text::quoted;

/// Entries in the order in which their keys first come.
struct Union<K, T> {
    places: FxHashMap<K, usize>,
    entries: Vec<T>,
}

impl<K: Hash + Eq, T> Union<K, T> {
    fn new() -> Self {
        Self { places: FxHashMap::default(), entries: Vec::new() }
    }

    fn place<I: Id>(&mut self, key: K, entry: impl FnOnce() -> T) -> I {
        I::new(*self.places.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.entries.len() - 1
        }))
    }
}

/// Each suite comes with the name that messages use. Of a test in several, the latest record is kept.
pub(crate) fn merge(shards: &[(String, Suite)]) -> Result<Suite> {
    for (index, later) in shards.iter().enumerate() {
        shards[..index].iter().try_for_each(|earlier| require_same_sources(earlier, later))?;
    }
    let (mut methods, mut chains, mut tests) = (Union::new(), Union::new(), Union::new());
    let (mut shared_work, mut faults, mut files) = (Union::new(), Union::new(), Union::new());
    let (mut method_maps, mut processes) = (Vec::new(), 0);
    for (shard, (_, suite)) in shards.iter().enumerate() {
        let method_map: Vec<MethodId> =
            suite.methods.iter().map(|method| methods.place(&method.id, || method.clone())).collect();
        for (method, &place) in suite.methods.iter().zip(&method_map) {
            if methods.entries[place].history != method.history {
                methods.entries[place].edit_history(|history| history.extend_from_slice(&method.history));
            }
        }
        let chain_map: Vec<ChainId> = (suite.chains.iter())
            .map(|chain| {
                let method = chain.method.map(|method| method_map[method]);
                // Recordings number their chains, so the same id may mean different ones.
                let id = suite.recording.provenance.is_none().then_some(&chain.id);
                chains.place((id, method, &chain.var, chain.def_line, chain.use_line), || Chain {
                    method,
                    ..chain.clone()
                })
            })
            .collect();
        let own = &suite.recording.shared_work;
        let work_map: Vec<SharedWorkId> = own
            .iter()
            .map(|work| {
                shared_work.place(&work.id, || SharedWork { id: work.id.clone(), ..SharedWork::default() })
            })
            .collect();
        for (work, &place) in own.iter().zip(&work_map) {
            let joined = &mut shared_work.entries[place];
            unite(&mut joined.runs, work.runs.iter().map(|&method| method_map[method]));
            joined.dependencies.absorb(&work.dependencies, |work| Some(work_map[work]));
            joined.time = joined.time.max(work.time);
        }
        let mut test_map = Vec::new();
        for (id, test) in suite.all_tests().zip(&suite.tests) {
            let mut moved = Test {
                dependencies: Dependencies::default(),
                also_runs: Vec::new(),
                process: test.process.map(|own| own.saturating_add(processes)),
                ..test.clone()
            };
            moved.dependencies.absorb(&test.dependencies, |work| Some(work_map[work]));
            unite(&mut moved.also_runs, test.also_runs.iter().map(|&method| method_map[method]));
            let mut covers = Vec::new();
            unite(&mut covers, suite.covers[id].iter().map(|&chain| chain_map[chain]));
            let place: TestId = tests.place(&test.id, || None);
            if tests.entries[place].as_ref().is_none_or(|earlier: &(Test, _)| replaces(test, &earlier.0)) {
                tests.entries[place] = Some((moved, (covers, (shard, id))));
            }
            test_map.push(place);
        }
        for fault in &suite.faults {
            let method = fault.method.map(|method| method_map[method]);
            let place: FaultId =
                faults.place(&fault.id, || Fault { method, detected_by: Vec::new(), ..fault.clone() });
            unite(
                &mut faults.entries[place].detected_by,
                fault.detected_by.iter().map(|&test| test_map[test]),
            );
        }
        for file in &suite.recording.files {
            let place: TestId = files.place(&file.id, || file.clone());
            let joined = &mut files.entries[place];
            joined.is_unsettled |= file.is_unsettled;
            joined.private = joined.private.take().or(file.private.clone());
        }
        let most = suite.tests.iter().filter_map(|test| test.process).max();
        processes = processes.saturating_add(most.map_or(0, |most| most.saturating_add(1)));
        method_maps.push(method_map);
    }
    let (tests, (covered, picks)): (Vec<_>, (Vec<_>, Vec<_>)) = tests.entries.into_iter().flatten().unzip();
    let mut covers = Lists::default();
    covered.into_iter().for_each(|chains| covers.push(chains));
    let sources: Vec<_> = shards
        .iter()
        .zip(&method_maps)
        .map(|((_, suite), map)| Source::renumbered(&suite.grammar, map))
        .collect();
    let first = &shards[0].1;
    let mut chains = chains.entries;
    if first.recording.provenance.is_some() {
        chains.iter_mut().enumerate().for_each(|(index, chain)| chain.id = Chain::numbered(index));
    }
    Ok(Suite::new(Parts {
        name: first.name.clone(),
        unit: first.unit,
        methods: methods.entries,
        chains,
        tests,
        faults: faults.entries,
        covers,
        grammar: Grammar::splice(&sources, &picks)?,
        recording: Recording {
            provenance: common_provenance(shards),
            shared_work: shared_work.entries,
            files: files.entries,
        },
    }))
}

/// A test that one shard left pending stays so, unless another has a later result. A result that is only as old
/// comes from the recording that the other shard started from.
fn replaces(test: &Test, earlier: &Test) -> bool {
    match test.ran_at.cmp(&earlier.ran_at) {
        Ordering::Less => false,
        Ordering::Greater => true,
        // Format 1 has no times, so any result may be the latest.
        Ordering::Equal if test.ran_at.is_none() => test.pending.is_none() || earlier.pending.is_some(),
        Ordering::Equal => earlier.pending.is_none() || test.pending == Some(Pending::NotReached),
    }
}

/// Settings, links and versions that the shards disagree on count as changed in the next run.
fn common_provenance(shards: &[(String, Suite)]) -> Option<Provenance> {
    let mut all = shards.iter().filter_map(|(_, suite)| suite.recording.provenance.as_ref());
    let mut common = all.next()?.clone();
    for other in all {
        unsettle_differences(&mut common.configuration, &other.configuration);
        match (&mut common.links, &other.links) {
            (Some(links), Some(others)) => unsettle_differences(links, others),
            (links, _) => *links = None,
        }
        join_versions(&mut common.runtime, &other.runtime);
        for (name, version) in &other.packages {
            join_versions(common.packages.entry(name.clone()).or_insert_with(|| version.clone()), version);
        }
    }
    Some(common)
}

fn unsettle_differences(values: &mut BTreeMap<String, String>, others: &BTreeMap<String, String>) {
    let keys: Vec<_> = values.keys().chain(others.keys()).cloned().collect();
    for key in keys {
        if values.get(&key) != others.get(&key) {
            values.insert(key, UNSETTLED.into());
        }
    }
}

fn join_versions(versions: &mut String, other: &str) {
    if !versions.split(" or ").any(|version| version == other) {
        *versions = format!("{versions} or {other}");
    }
}

fn require_same_sources(
    (one_name, one): &(String, Suite),
    (other_name, other): &(String, Suite),
) -> Result<()> {
    let known: FxHashMap<_, _> = one.recording.files.iter().map(|file| (&file.id, file)).collect();
    let common: Vec<_> =
        other.recording.files.iter().filter_map(|file| Some((*known.get(&file.id)?, file))).collect();
    let differs = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    let lines: FxHashMap<_, _> = one.methods.iter().map(|method| (&method.id, method.lines)).collect();
    let moved =
        other.methods.iter().find(|method| lines.get(&method.id).is_some_and(|&lines| lines != method.lines));
    // Tests may write to a folder that they list, so shards need not find it the same.
    let changed = common.iter().find(|(a, b)| {
        let has_other_text = match (&a.private, &b.private) {
            (None, None) => differs(&a.source, &b.source),
            (Some(_), Some(_)) => a.private != b.private,
            (Some(_), None) => b.source.is_some() && !a.has_text(b.text()),
            (None, Some(_)) => a.source.is_some() && !b.has_text(a.text()),
        };
        let has_other_bytes = differs(&a.digest, &b.digest) && !a.id.ends_with('/');
        has_other_text || (has_other_bytes && !a.is_unsettled && !b.is_unsettled)
    });
    let is_recorded = [one, other].map(|suite| suite.recording.provenance.is_some());
    let why = match (changed, moved) {
        _ if is_recorded[0] != is_recorded[1] => "only one of them is a recording".to_owned(),
        _ if one.unit != other.unit => {
            format!("one counts each {}, and the other each {}", one.unit.noun(), other.unit.noun())
        }
        (Some((file, _)), _) => format!("{} differs", quoted(&file.id)),
        (_, Some(method)) => format!("{} is on other lines", quoted(&method.id)),
        _ if is_recorded[0]
            && one.name != other.name
            && !common.iter().any(|(file, _)| file.source.is_some()) =>
        {
            "they have no source file in common".to_owned()
        }
        _ => return Ok(()),
    };
    bail!(
        "{one_name} and {other_name} are of different sources: {why}.\n  Record every shard from the same commit."
    )
}
