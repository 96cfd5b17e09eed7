//! Joins what all processes reported into one suite, in an order that does not depend on their timing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::Activity;
use super::catalogue::{Catalogue, ChainKey};
use super::imports::Imports;
use super::process::Process;
use super::reached::ANYWHERE;
use super::recorder::Request;
use super::run_observations::Observed;
use crate::grammar::{Grammar, Source};
use crate::model::names::{TestName, split_environment};
use crate::model::suite::{
    Chain, Dependencies, File, Input, InputKind, Method, Outcome, Parts, Pending, Recording, RoutesBuilder,
    SharedWork, Suite, Test, Unit, Visitor, WorkKey, WorkKind,
};
use crate::util::ids::{ChainId, Id, MethodId, SharedWorkId, TestId};
use crate::util::limits::MAX_ID_BYTES;
use crate::util::lists::Lists;
use crate::util::text::{quoted, thousands};
use crate::workspace::files;

pub(super) fn suite(
    catalogue: Catalogue,
    mut processes: Vec<Process>,
    observed: &Observed,
    request: &Request,
    started: SystemTime,
) -> Result<Suite> {
    let root = &request.root;
    let imports = Imports::new(&processes, catalogue.language);
    let sources: BTreeMap<_, _> = processes
        .iter()
        .flat_map(|process| &process.files)
        .map(|(_, file)| (file.path.clone(), file.source.to_string()))
        .collect();
    let judges_in_builds = judges_in_builds(&processes);
    let mut shared_work = gather_shared_work(&mut processes, &imports);
    let judges = observed.report.iter().flat_map(|report| report.judges.keys());
    let session = shared_work.entry(WorkKey::SESSION).or_default();
    session.reads.extend(request.recorder.files_of_command(request));
    session.inputs.extend(judges.map(|name| Input::new(InputKind::Judge, name)).chain(judges_in_builds));
    for work in shared_work.values_mut() {
        drop_own_paths(work, observed);
        for &method in work.named_runs.iter().filter_map(|id| catalogue.method_by_id.get(id)) {
            work.runs.insert(method);
            work.reached.note(method, 0, ANYWHERE);
        }
    }
    imports.add_for_shared_work(&mut shared_work);
    shared_work
        .retain(|key, work| matches!(key.kind, WorkKind::Import | WorkKind::Fixture) || !work.is_empty());
    let linker = Linker(shared_work.keys().cloned().zip(SharedWorkId::all(shared_work.len())).collect());

    let untraced = tests_without_trace(&processes, observed);
    processes.retain(|process| process.grammar.is_some());
    let (methods, method_map) = sorted_methods(catalogue.methods);
    let (chains, chain_map) = sorted_chains(catalogue.chains, &method_map);
    let mut picks = tests_in_collected_order(&processes);
    let (mut tests, mut covers, mut routes) = (Vec::new(), Lists::default(), RoutesBuilder::default());
    for &(number, run_order) in &picks {
        let process = &mut processes[number];
        let run = &process.tests[run_order];
        let mut activity = std::mem::take(&mut process.activities.all[run.activity]);
        let called =
            process.grammar.as_ref().map(|grammar| grammar.methods_called(run_order)).unwrap_or_default();
        let named = activity.named_runs.iter().filter_map(|id| catalogue.method_by_id.get(id).copied());
        let also_runs =
            BTreeSet::from_iter(named.clone().filter(|method| called.binary_search(method).is_err()));
        let mut reached = std::mem::take(&mut activity.reached);
        for method in named {
            reached.note(method, 0, ANYWHERE);
        }
        for passage in reached.complete(called.iter().copied()) {
            routes.add(method_map[passage.method], &passage.lines, Visitor::Test(TestId::new(tests.len())));
        }
        imports.add_for_methods(&mut activity, called.iter().copied());
        drop_own_paths(&mut activity, observed);
        activity.relies_on.insert(WorkKey::SESSION);
        covers.push(sorted(run.covers.iter().map(|&chain| chain_map[chain])));
        tests.push(Test {
            also_runs: sorted(also_runs.into_iter().map(|method| method_map[method])),
            needs_order: false,
            has_flaked: false,
            id: activity.name.clone(),
            time: Some(activity.time),
            outcome: run.outcome,
            pending: None,
            ran_at: Some(started),
            process: Some(number as u32),
            run_order: Some(run_order.0),
            dependencies: linker.dependencies(activity),
        });
    }
    let blank = Grammar::of_one_untraced_test();
    for test in untraced {
        let [file, own] = [TestName::of(&test.id).file, split_environment(&test.id).0]
            .map(|id| WorkKey::new(WorkKind::Collection, id));
        let relies_on = [WorkKey::SESSION, file, own].into();
        let dependencies = linker.dependencies(Activity { relies_on, ..Activity::default() });
        tests.push(Test { dependencies, ran_at: test.outcome.map(|_| started), ..test });
        covers.push([]);
        picks.push((processes.len(), TestId(0)));
    }
    let shared_work = Vec::from_iter(shared_work.into_iter().map(|(key, mut work)| {
        work.relies_on.remove(&key);
        for passage in work.reached.complete(work.runs.iter().copied()) {
            routes.add(
                method_map[passage.method],
                &passage.lines,
                Visitor::Work(linker.0[&key], passage.step),
            );
        }
        let steps =
            if observed.imported.contains(&key.name) { work.steps.take().map(Vec::from_iter) } else { None };
        SharedWork {
            key,
            steps,
            runs: sorted(work.runs.iter().map(|&method| method_map[method])),
            time: if work.time.is_zero() { None } else { Some(work.time) },
            dependencies: linker.dependencies(work),
        }
    }));
    let dependencies =
        tests.iter().map(|test| &test.dependencies).chain(shared_work.iter().map(|work| &work.dependencies));
    let files = snapshot(root, sources, dependencies.flat_map(|dependencies| &dependencies.reads).collect());
    let keys = Vec::from_iter(shared_work.iter().map(|work| work.key.to_string()));
    let ids = tests.iter().map(|test| &test.id).chain(&keys);
    let ids = ids.chain(files.iter().map(|file| &file.id)).chain(methods.iter().map(|method| &method.id));
    require_storable(ids.chain(chains.iter().map(|chain| &chain.id)))?;
    let grammars = processes.iter().flat_map(|process| &process.grammar);
    let grammars: Vec<_> = grammars
        .map(|grammar| Source::renumbered(grammar, &method_map))
        .chain([Source::new(&blank)])
        .collect();
    Ok(Suite::new(Parts {
        name: files::escape(root.file_name().unwrap_or_default()),
        unit: Unit::DuChain,
        methods,
        chains,
        tests,
        faults: Vec::new(),
        covers,
        grammar: Grammar::splice(&grammars, &picks)?,
        recording: Recording { provenance: None, shared_work, files, routes: routes.finish() },
    }))
}

/// A build tool's own process runs no test, and all else that it does is dropped.
fn judges_in_builds(processes: &[Process]) -> Vec<Input> {
    let builds = processes.iter().filter(|process| process.is_controller() && !process.is_child);
    let inputs = builds.flat_map(|process| &process.activities.all).flat_map(|activity| &activity.inputs);
    inputs.filter(|input| input.kind == InputKind::Judge).cloned().collect()
}

/// Whether a path exists is no input if the tests make it themselves, as they do `__pycache__` or a folder for their output.
fn drop_own_paths(activity: &mut Activity, observed: &Observed) {
    let is_own = |path: &str| observed.has_written(path) || files::is_leftover(path.as_ref());
    activity.inputs.retain(|input| input.kind != InputKind::Path || !is_own(&input.name));
}

/// Refuses an id that is empty or too long. A recording with one could be saved, but never opened.
fn require_storable<'a>(mut ids: impl Iterator<Item = &'a String>) -> Result<()> {
    let Some(id) = ids.find(|id| !(1..=MAX_ID_BYTES).contains(&id.len())) else { return Ok(()) };
    bail!(
        "{} cannot be recorded, as an id must have 1 to {} bytes.\n  Give a long parameter a short name, as pytest.param(value, id=\"short\") does.",
        quoted(id),
        thousands(MAX_ID_BYTES)
    )
}

/// Takes the shared work out of the processes. All that a child process did is one piece, on which the tests
/// that ran while it lived rely.
fn gather_shared_work(processes: &mut [Process], imports: &Imports) -> BTreeMap<WorkKey, Activity> {
    let child_keys = child_keys(processes);
    let mut shared_work: BTreeMap<_, _> = imports.shared_work().collect();
    for process in processes.iter_mut().filter(|process| process.is_child || !process.is_controller()) {
        for activity in &mut process.activities.all {
            activity.relies_on.extend(activity.children.iter().map(|child| child_keys[child].clone()));
        }
        for (mut key, index) in std::mem::take(&mut process.activities.shared_work) {
            if process.is_child && key == WorkKey::SESSION {
                let Some(own) = child_keys.get(&process.id) else { continue };
                key = own.clone();
            }
            shared_work.entry(key).or_default().absorb(std::mem::take(&mut process.activities.all[index]));
        }
    }
    shared_work
}

/// The key of the shared work for each child process, by process id. Two children share a key if the same
/// activity started them, and the same activities ran while they lived.
fn child_keys(processes: &[Process]) -> FxHashMap<u32, WorkKey> {
    let mut names = FxHashMap::default();
    for process in processes {
        let mut activities_of_child: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (index, activity) in process.activities.all.iter().enumerate() {
            for &child in &activity.children {
                activities_of_child.entry(child).or_default().push(index);
            }
        }
        let mut groups: FxHashMap<usize, Vec<&[usize]>> = FxHashMap::default();
        for (child, &owner) in &process.parents {
            let (known, own) = (groups.entry(owner).or_default(), &activities_of_child[child][..]);
            let number = known.iter().position(|other| *other == own).unwrap_or_else(|| {
                known.push(own);
                known.len() - 1
            });
            let suffix = if number == 0 { String::new() } else { format!(" #{}", number + 1) };
            names.insert(
                *child,
                WorkKey::new(WorkKind::Process, format!("{}{suffix}", process.activities.all[owner].name)),
            );
        }
    }
    names
}

/// Each test that ran, as a process and a place in that process's run order. Of a test that ran twice, the
/// later run is kept.
fn tests_in_collected_order(processes: &[Process]) -> Vec<(usize, TestId)> {
    let runs = processes.iter().enumerate().flat_map(|(number, process)| {
        let ended = process
            .tests
            .iter()
            .zip(TestId::all(process.tests.len()))
            .filter(|(run, _)| run.outcome.is_some());
        ended.map(move |(run, run_order)| (&process.activities.all[run.activity].name, (number, run_order)))
    });
    let mut by_id: FxHashMap<_, _> = runs.clone().collect();
    let collected = processes.iter().flat_map(|process| &process.collected).map(|(id, _)| id);
    collected.chain(runs.map(|(id, _)| id)).filter_map(|id| by_id.remove(id)).collect()
}

/// The tests that were collected and did not run. A file that failed or was skipped stands for its tests.
/// Tests that the project's own settings leave out are dropped.
fn tests_without_trace(processes: &[Process], observed: &Observed) -> Vec<Test> {
    let is_narrowed = observed.report.as_ref().is_none_or(|report| report.is_narrowed);
    let ran = processes.iter().flat_map(|process| {
        process
            .tests
            .iter()
            .filter(|run| run.outcome.is_some())
            .map(|run| &process.activities.all[run.activity].name)
    });
    let mut seen: FxHashSet<_> = ran.collect();
    let unrun = processes.iter().flat_map(|process| &process.collected);
    let unrun = unrun.filter(|(id, is_left_out)| (is_narrowed || !is_left_out) && seen.insert(id));
    let unrun = unrun.map(|(id, is_left_out)| Test {
        id: id.clone(),
        pending: Some(if *is_left_out { Pending::LeftOut } else { Pending::NotReached }),
        ..Test::default()
    });
    let uncollected =
        observed.collectors.iter().filter(|(_, collector)| collector.outcome != Outcome::Passed);
    let uncollected = uncollected.map(|(id, collector)| Test {
        id: id.clone(),
        outcome: Some(collector.outcome),
        time: Some(Duration::ZERO),
        ..Test::default()
    });
    unrun.chain(uncollected).collect()
}

fn sorted<I: Id>(ids: impl Iterator<Item = I>) -> Vec<I> {
    let mut ids: Vec<_> = ids.collect();
    ids.sort_unstable();
    ids
}

/// Sorts the methods by file and line, with test code last. Also returns the new id for each old one.
fn sorted_methods(methods: Vec<Method>) -> (Vec<Method>, Vec<MethodId>) {
    let mut methods: Vec<_> = methods.into_iter().enumerate().collect();
    methods.sort_by(|(_, a), (_, b)| {
        (a.is_test_code, &a.file, a.lines).cmp(&(b.is_test_code, &b.file, b.lines))
    });
    let mut places = vec![MethodId(0); methods.len()];
    for (new, (old, _)) in methods.iter().enumerate() {
        places[*old] = MethodId::new(new);
    }
    (methods.into_iter().map(|(_, method)| method).collect(), places)
}

fn sorted_chains(
    chains: FxHashMap<ChainKey, ChainId>,
    method_map: &[MethodId],
) -> (Vec<Chain>, Vec<ChainId>) {
    let keyed = chains.into_iter().map(|((method, def_line, use_line, var), old)| {
        ((method_map[method.index()], use_line, var, def_line), old)
    });
    let keyed: BTreeMap<_, _> = keyed.collect();
    let mut places = vec![ChainId(0); keyed.len()];
    let chains = keyed.into_iter().enumerate().map(|(new, ((method, use_line, var, def_line), old))| {
        places[old] = ChainId::new(new);
        Chain {
            id: Chain::numbered(new),
            method: Some(method),
            var: Some(var),
            def_line: Some(def_line),
            use_line: Some(use_line),
        }
    });
    (chains.collect(), places)
}

fn snapshot(root: &Path, sources: BTreeMap<String, String>, mut reads: BTreeSet<&String>) -> Vec<File> {
    let mut snapshot = Vec::new();
    for (id, source) in sources {
        let digest = files::digest(&files::at(root, &id));
        reads.remove(&id);
        snapshot.push(File { id, source: Some(source), digest, ..File::default() });
    }
    for id in reads {
        snapshot.push(File {
            id: id.clone(),
            digest: files::digest(&files::at(root, id)),
            ..File::default()
        });
    }
    snapshot
}

/// Turns the keys of shared work into its ids.
struct Linker(FxHashMap<WorkKey, SharedWorkId>);

impl Linker {
    fn dependencies(&self, activity: Activity) -> Dependencies {
        Dependencies {
            relies_on: sorted(activity.relies_on.iter().filter_map(|key| self.0.get(key).copied())),
            reads: activity.reads.into_iter().collect(),
            libraries: activity.libraries.into_iter().collect(),
            spawns: activity.spawns.into_iter().collect(),
            inputs: activity.inputs.into_iter().collect(),
            leaves: activity.leaves.into_iter().collect(),
            incomplete: activity.incomplete,
            is_abridged: activity.is_abridged,
        }
    }
}
