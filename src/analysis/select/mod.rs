//! Which tests are selected, and why. `join` finds the tests that depend on edits. This file adds those that run a
//! changed method, and those that are selected whatever was edited. `companions` adds the tests that these need.

mod companions;
mod imports;
mod join;
#[cfg(test)]
mod tests;

use fixedbitset::FixedBitSet;

pub(crate) use self::companions::{Companion, Companions, add_readers, judges};
pub(crate) use self::imports::{add_importers, importers_in_doubt};
pub(crate) use self::join::{join, tests_of};

use super::impact::Impact;
use super::question::{Change, Question};
use crate::model::edit::{EditReason, Relation};
use crate::model::options::Select;
use crate::model::suite::{Dependents, Pending, Suite};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::lists::unite;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Pinned,
    /// Its trace calls this changed method.
    Calls(MethodId),
    /// It covers a chain of this changed method, which its trace does not show.
    Covers(MethodId),
    /// It relies on this shared work, which runs this changed method.
    ReliesOn(SharedWorkId, MethodId),
    /// Its own record has a gap, or that of this shared work, which it relies on.
    Incomplete(TestId, Option<SharedWorkId>),
    /// An edit reaches it otherwise than through a changed method.
    Edit(EditReason),
    Failed,
    New,
    Pending(Pending),
    /// Its result is older than `max_age`.
    Expired,
    Companion(Companion),
    /// `whytest.toml` says so.
    Always,
    /// It runs this method of the impact set, and so many in all.
    RunsImpacted(MethodId, usize),
    /// The question selects every test.
    All,
    /// No change is named.
    NoChange,
}

/// The candidates, in dataset order, and those of them that are there for the sake of others.
pub(crate) fn select(suite: &Suite, question: &Question, impact: &Impact) -> (Vec<TestId>, Companions) {
    let mut selected = FixedBitSet::with_capacity(suite.tests.len());
    match question.select {
        _ if !question.has_change() => selected.insert_range(..),
        Select::All => selected.insert_range(..),
        Select::Changed => {}
        Select::Impacted => {
            selected.extend(suite.tests_running(&impact.methods).into_iter().map(TestId::index))
        }
    }
    selected.extend(
        tests_of_methods(suite, question, impact).iter().chain(&question.pins).map(|test| test.index()),
    );
    for test in suite.all_tests() {
        if incomplete_trace(suite, impact, test).is_some()
            || !reasons_of_edits(suite, question, test).is_empty()
        {
            selected.insert(test.index());
        }
    }
    let companions = question.edits.as_ref().map(|edits| Companions::find(suite, edits, &mut selected));
    let gone =
        question.edits.iter().flat_map(|edits| &edits.gone).filter(|test| !question.pins.contains(test));
    for test in gone.chain(&question.exclusions) {
        selected.remove(test.index());
    }
    (selected.ones().map(TestId::new).collect(), companions.unwrap_or_default())
}

/// The tests that reach a method's edited statements, if those are known. Otherwise all that run it count.
fn tests_reaching(question: &Question, method: MethodId) -> Option<&FixedBitSet> {
    question.edits.as_ref()?.reaching.get(&method)
}

/// Whether a test that runs a changed method gets as far as what has changed in it.
pub(crate) fn reaches_edit(question: &Question, test: TestId, method: MethodId) -> bool {
    tests_reaching(question, method).is_none_or(|tests| tests.contains(test.index()))
}

/// Whether a method has changed as a whole, and not only in statements that are known.
pub(crate) fn is_changed_in_whole(question: &Question, impact: &Impact, method: MethodId) -> bool {
    impact.is_changed(method) && tests_reaching(question, method).is_none()
}

fn tests_of_methods(suite: &Suite, question: &Question, impact: &Impact) -> Vec<TestId> {
    let (by_statement, whole): (Vec<_>, Vec<_>) =
        impact.changed.iter().partition(|&&method| tests_reaching(question, method).is_some());
    if by_statement.is_empty() {
        return impact.tests.clone();
    }
    let mut tests = suite.tests_running(&whole);
    tests.extend(Dependents::running(suite, &whole).tests(suite).map(|(test, _)| test));
    let reaching = by_statement.into_iter().filter_map(|method| tests_reaching(question, method));
    tests.extend(reaching.flat_map(FixedBitSet::ones).map(TestId::new));
    tests
}

/// Why a test is a candidate, or would be if it were not left out. Empty if nothing selects it.
pub(crate) fn reasons(suite: &Suite, question: &Question, impact: &Impact, test: TestId) -> Vec<Reason> {
    let mut reasons = Vec::new();
    if !question.has_change() {
        reasons.push(Reason::NoChange);
    } else if !question.edits.as_ref().is_some_and(|edits| edits.gone.contains(&test)) {
        reasons.extend(reasons_of_methods(suite, question, impact, test));
        reasons.extend(reasons_of_edits(suite, question, test));
        reasons.extend(incomplete_trace(suite, impact, test));
        if reasons.is_empty() {
            reasons.extend(reason_of_wider_selection(suite, question.select, impact, test));
        }
    }
    if question.pins.contains(&test) {
        reasons.insert(0, Reason::Pinned);
    }
    reasons
}

/// The tests that go before all others: the new ones, and then those that failed last time.
pub(crate) fn urgent(suite: &Suite, question: &Question) -> Vec<TestId> {
    if question.edits.is_none() || !question.has_change() {
        return Vec::new();
    }
    let new =
        suite.all_tests().filter(|&test| suite.tests[test].is_new() && !suite.is_usually_left_out(test));
    new.chain(suite.all_tests().filter(|&test| suite.tests[test].has_failed())).collect()
}

/// The changed methods that a test runs, itself or through shared work.
fn reasons_of_methods(suite: &Suite, question: &Question, impact: &Impact, test: TestId) -> Vec<Reason> {
    let untraced = suite.untraced_methods(test);
    let mut run = impact.marks.methods_called(&suite.grammar, test, impact.changed.len());
    unite(&mut run, untraced.iter().copied().filter(|&method| impact.is_changed(method)));
    run.retain(|&method| reaches_edit(question, test, method));
    let mut reasons = Vec::new();
    for &method in &run {
        reasons.push(if untraced.contains(&method) { Reason::Covers(method) } else { Reason::Calls(method) });
    }
    if let Some(work) = impact.changed_shared_work.origin(suite, test) {
        let is_whole = |method| is_changed_in_whole(question, impact, method);
        let reason_in = |work: SharedWorkId| {
            let mut methods = suite.recording.shared_work[work].runs.iter().copied();
            Some(Reason::ReliesOn(work, methods.find(|&method| is_whole(method) && !run.contains(&method))?))
        };
        // The nearest work may run only methods that count by statement.
        let further = || {
            let whole = Vec::from_iter(impact.changed.iter().copied().filter(|&method| is_whole(method)));
            let is_mixed = !whole.is_empty() && whole.len() < impact.changed.len();
            reason_in(is_mixed.then(|| Dependents::running(suite, &whole).origin(suite, test))??)
        };
        reasons.extend(reason_in(work).or_else(further));
    }
    reasons
}

/// These count only where edits were looked for, and not for methods that the user has merely marked.
fn reasons_of_edits(suite: &Suite, question: &Question, id: TestId) -> Vec<Reason> {
    let Some(edits) = &question.edits else { return Vec::new() };
    let is_marked = |reason: &&EditReason| match reason.relation {
        Relation::Reaches(method) => question.changes.contains(&Change::Method(method)),
        _ => true,
    };
    let mut reasons = Vec::from_iter(edits.reasons[id].iter().filter(is_marked).copied().map(Reason::Edit));
    let test = &suite.tests[id];
    if test.has_failed() {
        reasons.push(Reason::Failed);
    } else if test.is_new() && !suite.is_usually_left_out(id) {
        reasons.push(Reason::New);
    } else if let Some(pending) = test.pending {
        reasons.push(Reason::Pending(pending));
    } else if edits.expired.contains(&id) {
        reasons.push(Reason::Expired);
    }
    if edits.always.contains(&id) {
        reasons.push(Reason::Always);
    }
    reasons
}

fn incomplete_trace(suite: &Suite, impact: &Impact, test: TestId) -> Option<Reason> {
    if suite.tests[test].dependencies.incomplete.is_some() {
        return Some(Reason::Incomplete(test, None));
    }
    impact.incomplete_shared_work.origin(suite, test).map(|work| Reason::Incomplete(test, Some(work)))
}

fn reason_of_wider_selection(suite: &Suite, select: Select, impact: &Impact, test: TestId) -> Option<Reason> {
    match select {
        Select::Changed => None,
        Select::Impacted => {
            let mut impacted =
                suite.methods_run(test).iter().filter(|&&method| impact.witness(method).is_some());
            Some(Reason::RunsImpacted(*impacted.next()?, impacted.count() + 1))
        }
        Select::All => Some(Reason::All),
    }
}
