//! Finds who reads the state that tests and imports leave changed.

use std::collections::BTreeMap;

use crate::analysis::select::tests_of;
use crate::language::index::SourceIndex;
use crate::language::syntax::{Mention, Role, Usage};
use crate::model::edit::{SharedState, Target};
use crate::model::names::split_file;
use crate::model::suite::{Dependents, Input, InputKind, Suite, WorkKind};
use crate::util::ids::{Id, SharedWorkId, TestId};

/// State that more tests than this change is a scratch pad, such as a counter or a registry of classes. Its readers
/// cope with whatever it holds.
pub(crate) const MOST_WRITERS: usize = 10;

pub(super) fn shared(index: &SourceIndex<'_>) -> Vec<SharedState> {
    let suite = index.suite;
    let mut writers: BTreeMap<&Input, (Vec<TestId>, Vec<SharedWorkId>)> = BTreeMap::new();
    for test in suite.all_tests() {
        for input in &suite.tests[test].dependencies.leaves {
            writers.entry(input).or_default().0.push(test);
        }
    }
    for (place, work) in suite.recording.shared_work.iter().enumerate() {
        if work.key.kind == WorkKind::Import {
            for input in &work.dependencies.leaves {
                writers.entry(input).or_default().1.push(SharedWorkId::new(place));
            }
        }
    }
    writers.retain(|_, (tests, _)| tests.len() <= MOST_WRITERS);
    let states = writers.into_iter().map(|(input, (writers, imports))| {
        let mut readers = readers(index, input);
        if writers.is_empty() {
            keep_strangers(suite, &mut readers, &imports);
        }
        SharedState { input: input.clone(), writers, imports, readers }
    });
    states.filter(|state| !state.readers.is_empty()).collect()
}

/// Keeps the readers that do not rely on all of these imports.
fn keep_strangers(suite: &Suite, readers: &mut Vec<TestId>, imports: &[SharedWorkId]) {
    let mut strangers = Vec::new();
    for &import in imports.iter().take_while(|_| !readers.is_empty()) {
        let key = &suite.recording.shared_work[import].key;
        let importers = Dependents::new(suite, |work| work.key == *key);
        let lacking = readers.iter().filter(|&&reader| importers.origin(suite, reader).is_none());
        crate::util::lists::unite(&mut strangers, lacking.copied());
    }
    *readers = strangers;
}

/// The tests that would come upon a change to some state, in dataset order.
pub(crate) fn readers(index: &SourceIndex<'_>, state: &Input) -> Vec<TestId> {
    let targets = match (state.kind, split_file(&state.name)) {
        // It is an attribute of a library's object, which any test can reach.
        (InputKind::State, Some(("", name))) => reading_methods(index, name),
        (InputKind::State, Some((path, name))) => {
            vec![Target::AmongImporters(path.into(), reading_methods(index, name))]
        }
        (InputKind::Path, _) => vec![Target::Input(state.clone()), Target::File(state.name.clone())],
        _ => vec![Target::Input(state.clone())],
    };
    tests_of(index.suite, &targets)
}

/// The methods that read a variable, also under an alias or through a global that was handed it, as a proxy is.
fn reading_methods(index: &SourceIndex<'_>, name: &str) -> Vec<Target> {
    let names = index.related_names(vec![name.to_owned()], |source, mention| {
        if mention.usage == Usage::Passed { source.assigned_names(mention) } else { Vec::new() }
    });
    names.iter().flat_map(|name| methods_naming(index, name)).collect()
}

/// A function that both fills and reads a variable is a cache, and gives the same whoever filled it.
fn methods_naming(index: &SourceIndex<'_>, name: &str) -> Vec<Target> {
    let is_it = |mention: &Mention| mention.word == name && !matches!(mention.role, Role::Import(..));
    let writers = index.users(name, |_, mention| is_it(mention) && mention.usage == Usage::Changed);
    let mut users = index.users(name, |_, mention| is_it(mention));
    users.retain(|user| {
        matches!(user, Target::Method(method) if index.suite.methods[*method].is_test_code || !writers.contains(user))
    });
    users
}
