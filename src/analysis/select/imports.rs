//! Edited code must still import, even if no test reads what has changed in it.

use std::collections::BTreeSet;

use super::join::{MOST_REASONS, tests_of};
use crate::model::edit::{EditReason, Edits, Relation, Target};
use crate::model::suite::{Dependents, Suite, WorkKind};
use crate::util::ids::{Id, TestId};

/// Finds a test to load each source of `Edit::to_import`. If collecting none of its importers loads it, one is selected.
pub(crate) fn add_importers(suite: &Suite, edits: &mut Edits) {
    let Edits { list, tests, reasons, importers, gone, .. } = edits;
    let mut seen = BTreeSet::new();
    for (place, edit) in list.iter().enumerate() {
        for path in edit.to_import.iter().filter(|&path| seen.insert(path)) {
            let Some(import) = suite.recording.find_work(WorkKind::Import, path) else { continue };
            let key = &suite.recording.shared_work[import].key;
            let dependents = Dependents::new(suite, |work| work.key == *key);
            let all = dependents.tests(suite).map(|(test, _)| test).filter(|test| !gone.contains(test));
            let all = Vec::from_iter(all);
            let at_collection = Dependents::avoiding(
                suite,
                |work| work.key == *key,
                |work| !matches!(work.key.kind, WorkKind::Import | WorkKind::Collection | WorkKind::Session),
            );
            let is_selected = |test: &TestId| tests.iter().any(|own| own.contains(test.index()));
            if let Some(&test) = all.iter().find(|&&test| loads_when_collected(suite, test, &at_collection)) {
                importers.insert(test);
            } else if !all.iter().any(is_selected)
                && let Some(&test) = all.first()
            {
                tests[place].insert(test.index());
                if reasons[test].len() < MOST_REASONS {
                    reasons[test].push(EditReason {
                        edit: place,
                        relation: Relation::Loads(import),
                        via: None,
                    });
                }
            }
        }
    }
}

fn loads_when_collected(suite: &Suite, test: TestId, dependents: &Dependents) -> bool {
    let file = suite.recording.provenance().file_of(suite.test_id(test));
    suite.tests[test].dependencies.relies_on.iter().any(|&work| {
        let key = &suite.recording.shared_work[work].key;
        dependents.includes(work) && (key.kind != WorkKind::Import || key.name == file)
    })
}

/// The tests that import a source of `Edit::to_import` which is not among those that a run has `imported`.
pub(crate) fn importers_in_doubt(suite: &Suite, edits: &Edits, imported: &BTreeSet<String>) -> Vec<TestId> {
    let paths = BTreeSet::from_iter(edits.list.iter().flat_map(|edit| &edit.to_import));
    let is_in_doubt = |path: &&String| {
        !imported.contains(*path) && suite.recording.find_work(WorkKind::Import, path).is_some()
    };
    tests_of(suite, &Vec::from_iter(paths.into_iter().filter(is_in_doubt).cloned().map(Target::Module)))
}
