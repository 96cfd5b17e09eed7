//! Joins what edits touch with what tests depend on.
//!
//! *Shared work* runs once on behalf of many tests, such as an import or a fixture.

use fixedbitset::FixedBitSet;

use crate::model::edit::{Edit, EditKind, EditReason, Edits, Relation, Target};
use crate::model::names::{TestName, is_under};
use crate::model::suite::{Dependencies, Dependents, SharedWork, Suite, WorkKind};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};

/// More reasons than this are not kept for a test.
const MOST_REASONS: usize = 4;

/// A test that depends on a target: how, and through which shared work if not by itself.
type Match = (TestId, Relation, Option<SharedWorkId>);

pub(crate) fn join(suite: &Suite, list: Vec<Edit>) -> Edits {
    let mut edits = Edits { reasons: vec![Vec::new(); suite.tests.len()], ..Edits::default() };
    for edit in list {
        let mut tests = FixedBitSet::with_capacity(suite.tests.len());
        for (test, relation, via) in edit.targets.iter().flat_map(|target| matches(suite, target)) {
            let is_first_match = !tests.put(test.index());
            if is_first_match && edits.reasons[test].len() < MOST_REASONS {
                edits.reasons[test].push(EditReason { edit: edits.list.len(), relation, via });
            }
        }
        if let Some(method) = edit.method {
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
        if matters || !matches!(edit.kind, EditKind::NewFile | EditKind::Data | EditKind::Library) {
            edits.list.push(edit);
            edits.tests.push(tests);
        }
    }
    edits
}

pub(crate) fn selects_any(suite: &Suite, targets: &[Target]) -> bool {
    targets.iter().any(|target| !matches(suite, target).is_empty())
}

fn matches(suite: &Suite, target: &Target) -> Vec<Match> {
    match target {
        Target::Method(method) => running(suite, *method),
        Target::ModuleCode(path) => {
            let import = suite.recording.find_work(WorkKind::Import, path);
            directly(
                importers(suite, |file| file == path),
                import.map_or(Relation::Imports, Relation::ImportsUser),
            )
        }
        Target::Module(path) => directly(importers(suite, |file| file == path), Relation::Imports),
        Target::File(path) => depending(suite, Relation::Reads, |on| on.reads.contains(path)),
        Target::Subtree(top) => {
            let mut found = directly(importers(suite, |file| is_under(file, top)), Relation::Uses);
            found.extend(depending(suite, Relation::Uses, |on| {
                on.reads.iter().any(|path| is_under(path, top))
            }));
            found
        }
        Target::Library { provides, is_loaded } => {
            let uses =
                |on: &Dependencies| on.libraries.iter().chain(&on.spawns).any(|name| provides.contains(name));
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
        Target::AmongImporters(path, targets) => {
            let mut found = Vec::from_iter(targets.iter().flat_map(|target| matches(suite, target)));
            if !found.is_empty() {
                let importers = importers(suite, |file| file == path);
                found.retain(|(test, ..)| importers.binary_search(test).is_ok());
            }
            found
        }
    }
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

/// The tests whose own dependencies fit, and then those that rely on shared work whose dependencies do.
fn depending(suite: &Suite, relation: Relation, fits: impl Fn(&Dependencies) -> bool) -> Vec<Match> {
    let mut found =
        directly(suite.all_tests().filter(|&test| fits(&suite.tests[test].dependencies)), relation);
    found.extend(through(suite, &Dependents::new(suite, |work| fits(&work.dependencies)), relation));
    found
}

/// In dataset order. Where no such import is recorded, as in a dataset, they are the tests that run the files' methods.
fn importers(suite: &Suite, is_wanted: impl Fn(&str) -> bool) -> Vec<TestId> {
    let is_import = |work: &SharedWork| work.key.name_if(WorkKind::Import).is_some_and(&is_wanted);
    if suite.recording.shared_work.iter().any(is_import) {
        return Dependents::new(suite, is_import).tests(suite).map(|(test, _)| test).collect();
    }
    let methods =
        suite.all_methods().filter(|&method| suite.methods[method].file.as_deref().is_some_and(&is_wanted));
    suite.tests_running(&Vec::from_iter(methods))
}
