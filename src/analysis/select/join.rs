//! Joins what edits touch with what tests depend on.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use crate::model::edit::{Edit, EditKind, EditReason, Edits, Reading, Relation, Target};
use crate::model::names::{TestName, is_under, split_environment, split_file};
use crate::model::suite::{Dependencies, Dependents, Input, InputKind, SharedWork, Suite, WorkKind};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};

/// More reasons than this are not kept for a test.
pub(super) const MOST_REASONS: usize = 4;

/// A test that depends on a target: how, and through which shared work if not by itself.
type Match = (TestId, Relation, Option<SharedWorkId>);

pub(crate) fn join(suite: &Suite, list: Vec<Edit>) -> Edits {
    let mut edits = Edits { reasons: vec![Vec::new(); suite.tests.len()], ..Edits::default() };
    let whole_methods =
        Vec::from_iter(list.iter().filter(|edit| edit.reach.is_none()).filter_map(|edit| edit.method));
    for edit in list {
        let mut tests = FixedBitSet::with_capacity(suite.tests.len());
        let mut found = Vec::new();
        match (edit.method, &edit.reach) {
            (Some(method), Some(lines)) if !whole_methods.contains(&method) => {
                let own = edits.reaching.entry(method).or_insert_with(|| tests.clone());
                for (test, relation, via) in reaching(suite, method, lines, Relation::Reaches(method)) {
                    match via {
                        None => own.insert(test.index()),
                        Some(_) => found.push((test, relation, via)),
                    }
                }
                tests.union_with(own);
            }
            _ => {}
        }
        found.extend(edit.targets.iter().flat_map(|target| matches(suite, target)));
        for (test, relation, via) in found {
            let is_first_match = !tests.put(test.index());
            if is_first_match && edits.reasons[test].len() < MOST_REASONS {
                edits.reasons[test].push(EditReason { edit: edits.list.len(), relation, via });
            }
        }
        if let Some(method) = edit.method.filter(|method| whole_methods.contains(method)) {
            // The impact analysis gives these tests their reasons.
            tests.extend(running(suite, method).iter().map(|(test, ..)| test.index()));
        }
        edits.new_tests.extend(edit.new_tests.iter().cloned());
        edits.to_collect.extend(edit.to_collect.iter().cloned());
        for removed in &edit.removed_tests {
            edits.gone.extend(suite.all_tests().filter(|&test| is_under(suite.test_id(test), removed)));
        }
        let matters = !tests.is_clear() || !edit.new_tests.is_empty() || !edit.to_collect.is_empty();
        // A new README or an upgrade of an unused library is not worth a line.
        let is_minor = matches!(
            edit.kind,
            EditKind::NewFile | EditKind::Data | EditKind::Library | EditKind::Variable | EditKind::Existence
        );
        if matters || !is_minor {
            edits.list.push(edit);
            edits.tests.push(tests);
        }
    }
    edits
}

/// The tests that depend on any of the targets, in dataset order.
pub(crate) fn tests_of(suite: &Suite, targets: &[Target]) -> Vec<TestId> {
    let found = targets.iter().flat_map(|target| matches(suite, target));
    FixedBitSet::from_iter(found.map(|(test, ..)| test.index())).ones().map(TestId::new).collect()
}

fn matches(suite: &Suite, target: &Target) -> Vec<Match> {
    match target {
        Target::Method(method) => running(suite, *method),
        Target::Reading(Reading { method, statement: (first, last), mention }) => {
            let relation =
                mention.as_ref().map_or(Relation::Runs(*method), |at| Relation::ReadsName(*method, at.1));
            reaching(suite, *method, &(*first..=*last).collect(), relation)
        }
        Target::ModuleCode(path) => {
            let import = suite.recording.find_work(WorkKind::Import, path);
            importers(suite, import.map_or(Relation::Imports, Relation::ImportsUser), |file| file == path)
        }
        Target::Module(path) => importers(suite, Relation::Imports, |file| file == path),
        Target::File(path) => depending(suite, Relation::Reads, |on| on.reads.contains(path)),
        Target::Subtree(top) => {
            let mut found = importers(suite, Relation::Uses, |file| is_under(file, top));
            found.extend(depending(suite, Relation::Uses, |on| {
                on.reads.iter().any(|path| is_under(path, top))
            }));
            found
        }
        Target::Library { provides, is_loaded } => {
            let uses = |on: &Dependencies| {
                let sought = on.inputs.iter().filter(|input| input.kind == InputKind::Program);
                let names = on.libraries.iter().chain(&on.spawns).chain(sought.map(|input| &input.name));
                names.into_iter().any(|name| provides.contains(name))
            };
            let users = depending(suite, Relation::Uses, uses);
            if users.is_empty() && *is_loaded { directly(suite.all_tests(), Relation::Uses) } else { users }
        }
        Target::Test(start) => by_id(suite, Relation::Is, |id| is_under(id, start)),
        Target::TestsNamed(function) => {
            by_id(suite, Relation::Is, |id| TestName::of(id).function == function)
        }
        Target::TestsBelow(folder) => {
            let provenance = suite.recording.provenance();
            by_id(suite, Relation::Below, |id| folder.is_empty() || is_under(&provenance.file_of(id), folder))
        }
        Target::AllTests(relation) => directly(suite.all_tests(), *relation),
        Target::Input(input) => {
            let users = users_of(suite, input);
            // An option that no test is seen to read is the runner's own.
            let is_runners = users.is_empty() && input.kind == InputKind::Option;
            if is_runners { directly(suite.all_tests(), Relation::Asks(input.kind)) } else { users }
        }
        Target::InEnvironment(name, target) => {
            let mut found = matches(suite, target);
            found.retain(|&(test, ..)| split_environment(suite.test_id(test)).1 == name);
            found
        }
        Target::AmongImporters(path, targets) => among(suite, &Target::Module(path.clone()), targets),
        Target::AmongUsersOf(input, targets) => {
            let found = among(suite, &Target::Input(input.clone()), targets);
            directly(found.into_iter().map(|(test, ..)| test), relation_to(input))
        }
    }
}

/// The matches of `targets` among the tests that depend on `limit`.
fn among(suite: &Suite, limit: &Target, targets: &[Target]) -> Vec<Match> {
    let mut found = Vec::from_iter(targets.iter().flat_map(|target| matches(suite, target)));
    if !found.is_empty() {
        let allowed = tests_of(suite, std::slice::from_ref(limit));
        found.retain(|(test, ..)| allowed.binary_search(test).is_ok());
    }
    found
}

fn relation_to(input: &Input) -> Relation {
    if input.kind == InputKind::Unseen { Relation::MayRead } else { Relation::Asks(input.kind) }
}

fn users_of(suite: &Suite, input: &Input) -> Vec<Match> {
    let file = split_file(&input.name).map_or(input.name.as_str(), |(file, _)| file);
    let import = (input.kind == InputKind::Names).then(|| suite.recording.find_work(WorkKind::Import, file));
    depending(suite, import.flatten().map_or(relation_to(input), Relation::Opens), |on| {
        on.inputs.binary_search(input).is_ok()
    })
}

fn directly(tests: impl IntoIterator<Item = TestId>, relation: Relation) -> Vec<Match> {
    tests.into_iter().map(|test| (test, relation, None)).collect()
}

fn through(suite: &Suite, dependents: &Dependents, relation: Relation) -> Vec<Match> {
    dependents.tests(suite).map(|(test, work)| (test, relation, Some(work))).collect()
}

fn by_id(suite: &Suite, relation: Relation, fits: impl Fn(&str) -> bool) -> Vec<Match> {
    directly(suite.all_tests().filter(|&test| fits(suite.test_id(test))), relation)
}

/// The tests that run a method, and then those that rely on shared work which does.
fn running(suite: &Suite, method: MethodId) -> Vec<Match> {
    let mut found = directly(suite.tests_running(&[method]), Relation::Runs(method));
    found.extend(through(suite, &Dependents::running(suite, &[method]), Relation::Runs(method)));
    found
}

/// The tests that reach one of a method's lines, and then those that rely on shared work which does. Known steps of
/// imports are left out.
fn reaching(suite: &Suite, method: MethodId, lines: &BTreeSet<u32>, relation: Relation) -> Vec<Match> {
    let Some(routes) = suite.recording.routes.get(&method) else {
        return running(suite, method).into_iter().map(|(test, _, via)| (test, relation, via)).collect();
    };
    let routes = routes.iter().filter(|route| route.reaches(lines));
    let mut found = directly(routes.clone().flat_map(|route| route.tests.iter().copied()), relation);
    let work = routes.flat_map(|route| &route.work).filter(|&&(_, step)| step == 0);
    let keys = BTreeSet::from_iter(work.map(|&(work, _)| &suite.recording.shared_work[work].key));
    if !keys.is_empty() {
        found.extend(through(suite, &Dependents::new(suite, |work| keys.contains(&work.key)), relation));
    }
    found
}

/// The tests whose own dependencies fit, and then those that rely on shared work whose dependencies do.
fn depending(suite: &Suite, relation: Relation, fits: impl Fn(&Dependencies) -> bool) -> Vec<Match> {
    let mut found =
        directly(suite.all_tests().filter(|&test| fits(&suite.tests[test].dependencies)), relation);
    found.extend(through(suite, &Dependents::new(suite, |work| fits(&work.dependencies)), relation));
    found
}

/// The tests that import a wanted file, and then those for which a library has done so. Where no such import is
/// recorded, as in a dataset, they are the tests that run the files' methods.
fn importers(suite: &Suite, relation: Relation, is_wanted: impl Fn(&str) -> bool) -> Vec<Match> {
    let all = &suite.recording.shared_work;
    let is_import = |work: &SharedWork| work.key.name_if(WorkKind::Import).is_some_and(&is_wanted);
    if !all.iter().any(is_import) {
        let is_in_file = |&method: &MethodId| suite.methods[method].file.as_deref().is_some_and(&is_wanted);
        return directly(
            suite.tests_running(&Vec::from_iter(suite.all_methods().filter(is_in_file))),
            relation,
        );
    }
    let is_library = |work: &SharedWork| work.key.kind == WorkKind::Library;
    let own = Dependents::avoiding(suite, is_import, is_library);
    let mut found = directly(own.tests(suite).map(|(test, _)| test), relation);
    let has_loaded_it = |work: &SharedWork| {
        is_library(work) && work.dependencies.relies_on.iter().any(|&id| own.includes(id))
    };
    found.extend(through(suite, &Dependents::new(suite, has_loaded_it), relation));
    found
}
