//! The candidate tests, and why each is one.

use fixedbitset::FixedBitSet;

use super::impact::Impact;
use super::question::Question;
use crate::model::options::Select;
use crate::model::suite::{Pending, Suite};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::lists::unite;
use crate::workspace::edits::EditReason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Pinned,
    /// Its trace calls this changed method.
    Calls(MethodId),
    /// It covers a chain of this changed method, which its trace does not show.
    Covers(MethodId),
    /// It inherits this setup, which runs this changed method.
    ReliesOn(SharedWorkId, MethodId),
    /// Its own record has a gap, or that of this setup, which it inherits.
    Incomplete(TestId, Option<SharedWorkId>),
    /// An edit reaches it otherwise than through a changed method.
    Edit(EditReason),
    Failed,
    New,
    Pending(Pending),
    /// `whytest.toml` says so.
    Always,
    /// It runs this method of the impact set, and so many in all.
    RunsImpacted(MethodId, usize),
    /// The question selects every test.
    All,
    /// No change is named.
    NoChange,
}

/// The candidates, in dataset order.
pub(crate) fn select(suite: &Suite, question: &Question, impact: &Impact) -> Vec<TestId> {
    let mut selected = FixedBitSet::with_capacity(suite.tests.len());
    match question.select {
        _ if !question.has_change() => selected.insert_range(..),
        Select::All => selected.insert_range(..),
        Select::Changed => {}
        Select::Impacted => {
            selected.extend(suite.tests_running(&impact.methods).iter().map(|test| test.index()))
        }
    }
    selected.extend(impact.tests.iter().map(|test| test.index()));
    selected.extend(suite.all_tests().filter(|&test| gap(suite, impact, test).is_some()).map(TestId::index));
    selected.extend(
        suite
            .all_tests()
            .filter(|&test| besides_methods(suite, question, test).next().is_some())
            .map(TestId::index),
    );
    question.edits.iter().flat_map(|edits| &edits.gone).for_each(|test| selected.remove(test.index()));
    selected.extend(question.pins.iter().map(|test| test.index()));
    question.exclusions.iter().for_each(|test| selected.remove(test.index()));
    selected.ones().map(TestId::new).collect()
}

/// Why a test is a candidate, or would be if it were not left out. Empty if nothing selects it.
pub(crate) fn reasons(suite: &Suite, question: &Question, impact: &Impact, test: TestId) -> Vec<Reason> {
    let mut reasons = Vec::from_iter(question.pins.contains(&test).then_some(Reason::Pinned));
    if !question.has_change() {
        reasons.push(Reason::NoChange);
        return reasons;
    }
    if question.edits.as_ref().is_some_and(|edits| edits.gone.contains(&test)) {
        return reasons;
    }
    let mut run = impact.marks.methods_called(&suite.grammar, test, impact.changed.len());
    unite(&mut run, suite.untraced_methods(test).iter().copied().filter(|&method| impact.is_changed(method)));
    let before = reasons.len();
    reasons.extend(run.iter().map(|&method| {
        if suite.untraced_methods(test).contains(&method) {
            Reason::Covers(method)
        } else {
            Reason::Calls(method)
        }
    }));
    reasons.extend(impact.changed_shared_work.origin(suite, test).and_then(|work| {
        let method = suite.recording.shared_work[work]
            .runs
            .iter()
            .find(|&&method| impact.is_changed(method) && !run.contains(&method))?;
        Some(Reason::ReliesOn(work, *method))
    }));
    reasons.extend(besides_methods(suite, question, test));
    reasons.extend(gap(suite, impact, test));
    if reasons.len() == before {
        reasons.extend(match question.select {
            Select::Changed => None,
            Select::Impacted => {
                let mut impacted = suite
                    .methods_run(test)
                    .iter()
                    .copied()
                    .filter(|&method| impact.witness(method).is_some());
                impacted.next().map(|first| Reason::RunsImpacted(first, impacted.count() + 1))
            }
            Select::All => Some(Reason::All),
        });
    }
    reasons
}

/// The tests that go before all others: the new ones, and then those that failed last time.
pub(crate) fn urgent(suite: &Suite, question: &Question) -> Vec<TestId> {
    let tests = || suite.all_tests().filter(|_| question.edits.is_some() && question.has_change());
    tests()
        .filter(|&test| suite.tests[test].is_new())
        .chain(tests().filter(|&test| suite.tests[test].has_failed()))
        .collect()
}

/// These count only where edits are found, and not for methods that are merely marked.
fn besides_methods(suite: &Suite, question: &Question, id: TestId) -> impl Iterator<Item = Reason> {
    let test = &suite.tests[id];
    let state = match test.pending {
        _ if test.has_failed() => Some(Reason::Failed),
        _ if test.is_new() => Some(Reason::New),
        pending => pending.map(Reason::Pending),
    };
    question.edits.iter().flat_map(move |edits| {
        let edit_reasons = edits.edit_reasons(id).iter().copied().map(Reason::Edit);
        edit_reasons.chain(state).chain(edits.always.contains(&id).then_some(Reason::Always))
    })
}

fn gap(suite: &Suite, impact: &Impact, test: TestId) -> Option<Reason> {
    let own = suite.tests[test].dependencies.incomplete.as_ref().map(|_| None);
    own.or_else(|| impact.incomplete_shared_work.origin(suite, test).map(Some))
        .map(|work| Reason::Incomplete(test, work))
}
