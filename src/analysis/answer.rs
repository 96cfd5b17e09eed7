//! Answers a question: selects tests, ranks them and measures the order.
//!
//! The command line and the explorer both call this, so they cannot disagree.

use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::impact::{Impact, Witness};
use super::question::{Change, Question};
use super::rank::{Candidates, Cause, ChangedCode, Curve, Priority, Ranking, Step, Weights};
use super::select;
use super::select::{Companions, Reason};
use crate::model::options::{Faults, Scope};
use crate::model::suite::Suite;
use crate::util::ids::{ChainId, FaultId, Id, MethodId, TestId};

/// Which tests must run, in what order, and why. Lists that are not rankings are in dataset order.
#[derive(Debug)]
pub struct Answer {
    pub(crate) question: Question,
    pub(crate) impact: Impact,
    pub(crate) companions: Companions,
    pub(crate) ranking: Ranking,
    /// `None` with no fault to count.
    pub(crate) fault_curve: Option<Curve>,
    /// How soon the chains are covered. Present only where there is no fault curve.
    pub(crate) chain_curve: Option<Curve>,
    /// Faults that would count, but that no ranked test detects.
    pub(crate) undetected: usize,
    /// Faults in changed methods, each with the tests that detect it and are not selected.
    pub(crate) escapes: Vec<(FaultId, Vec<TestId>)>,
    pub(crate) totals: Totals,
    apfdc: Option<f64>,
}

/// Sums that the explorer shows in every frame, so they are computed once.
#[derive(Debug)]
pub(crate) struct Totals {
    /// How many of `Impact::own_methods` have each `Reach`.
    pub reached: [usize; 4],
    /// How many chains in scope the selected tests cover.
    pub covered: usize,
    pub selected_time: Option<Duration>,
    /// With that of the shared work which only the skipped tests need.
    pub skipped_time: Option<Duration>,
    /// For each step, the time of the shared work that its test is the first to need.
    pub shared_times: Vec<Duration>,
}

/// Polled during long work, which is cancelled once it returns false.
pub(crate) type KeepGoing<'a> = &'a (dyn Fn() -> bool + Sync);

/// Answers a question.
///
/// # Panics
/// If the question holds an id that the suite does not have.
pub fn ask(suite: &Suite, question: &Question) -> Answer {
    ask_while(suite, question, &|| true).expect("the work is never cancelled")
}

/// The impact set of some changed methods, in dataset order. [`ask`] gives it too, with the ranking.
///
/// # Panics
/// If the suite does not have one of the methods.
pub fn impact(suite: &Suite, changed: &[MethodId]) -> Vec<MethodId> {
    let question =
        Question { changes: changed.iter().copied().map(Change::Method).collect(), ..Question::default() };
    Impact::new(suite, question.changed_methods()).methods
}

/// Like [`ask`], but returns `None` once `keep_going` returns false.
pub(crate) fn ask_while(suite: &Suite, question: &Question, keep_going: KeepGoing<'_>) -> Option<Answer> {
    let impact = Impact::new(suite, question.changed_methods());
    let (selected, companions) = select::select(suite, question, &impact);
    // An edit outside any method could affect every chain of the tests that it selects.
    let mut is_exposed = FixedBitSet::with_capacity(suite.chains.len());
    if question.edits.is_some() {
        for &test in selected.iter().filter(|test| impact.tests.binary_search(test).is_err()) {
            is_exposed.extend(suite.covers[test].iter().map(|chain| chain.index()));
        }
    }
    let in_scope = |chain: ChainId| match (question.scope, suite.chains[chain].method) {
        _ if !question.has_change() => true,
        (Scope::All, _) => true,
        (Scope::Impact, _) if is_exposed.contains(chain.index()) => true,
        (_, None) => false,
        (Scope::Changed, Some(method)) => impact.is_changed(method),
        (Scope::Impact, Some(method)) => impact.is_changed(method) || impact.witness(method).is_some(),
    };
    let weights = Weights::new(suite, &question.past_faults, &question.fan_in);
    let changed_code = changed_code(suite, question, &impact);
    let candidates = Candidates::new(suite, question.ordering, selected, weights, &changed_code, in_scope);
    let pins = question.pins.iter().map(|&test| (test, Cause::Pinned));
    let urgent = select::urgent(suite, question).into_iter().map(|test| (test, Cause::Urgent));
    let ranking = Ranking::new(candidates, &Vec::from_iter(pins.chain(urgent)), keep_going)?;

    let order: Vec<_> = ranking.order().collect();
    let counted = counted_faults(suite, question, &impact);
    let fault_curve = Curve::new(suite, &order, counted.clone());
    let chains =
        || Curve::new(suite, &order, ranking.candidates.scope().map(|chain| &suite.covered_by[chain]));
    let escapes = FaultId::all(suite.faults.len()).filter_map(|id| {
        let fault = &suite.faults[id];
        // Where only some statements have changed, a test may well be skipped that finds a fault in the others.
        let is_whole = |method| select::is_changed_in_whole(question, &impact, method);
        fault.method.filter(|&method| is_whole(method) && !question.drops(fault))?;
        let skipped: Vec<_> =
            fault.detected_by.iter().copied().filter(|&test| ranking.place(test).is_none()).collect();
        (!skipped.is_empty()).then_some((id, skipped))
    });
    let mut reached = [0; 4];
    let witnesses = impact.own_methods(suite).filter_map(|method| impact.witness(method));
    for witness in witnesses {
        reached[witness.reach as usize] += 1;
    }
    let skipped = suite.all_tests().filter(|&test| ranking.place(test).is_none());
    let skipped_time = suite.times_in_order(ranking.order().chain(skipped)).skip(order.len()).sum();
    let shared_times =
        suite.first_needs(ranking.order()).map(|(_, work)| suite.time_of_work(&work)).collect();
    let covered = ranking.candidates.chains_in_scope - ranking.uncovered().count();
    Some(Answer {
        totals: Totals {
            reached,
            covered,
            selected_time: suite.time_of(ranking.order()),
            skipped_time,
            shared_times,
        },
        question: question.clone(),
        undetected: counted.count() - fault_curve.as_ref().map_or(0, |curve| curve.targets),
        apfdc: fault_curve.as_ref().and_then(|curve| curve.apfdc(suite, ranking.order())),
        escapes: escapes.collect(),
        chain_curve: if fault_curve.is_none() { chains() } else { None },
        fault_curve,
        impact,
        companions,
        ranking,
    })
}

fn changed_code<'a>(suite: &Suite, question: &'a Question, impact: &'a Impact) -> ChangedCode<'a> {
    let mut code =
        ChangedCode { changed: &impact.changed, edited: Vec::new(), edits: Vec::new(), other_edits: 0 };
    let Some(edits) = &question.edits else { return code };
    code.edited = edits.chains(suite);
    for (place, (edit, tests)) in edits.list.iter().zip(&edits.tests).enumerate() {
        // The user may have unmarked its method.
        if !tests.is_clear() && edit.method.is_none_or(|method| impact.is_changed(method)) {
            code.edits.push((place, tests));
            code.other_edits += usize::from(edit.method.is_none());
        }
    }
    code
}

/// The faults that the question counts.
pub(super) fn counted_fault_ids<'a>(
    suite: &'a Suite,
    question: &'a Question,
    impact: &'a Impact,
) -> impl Iterator<Item = FaultId> + Clone {
    FaultId::all(suite.faults.len()).filter(|&id| {
        let is_in_change = suite.faults[id].method.is_some_and(|method| impact.is_changed(method));
        (is_in_change || question.faults == Faults::All) && !question.drops(&suite.faults[id])
    })
}

/// The detecting tests of each of those.
pub(crate) fn counted_faults<'a>(
    suite: &'a Suite,
    question: &'a Question,
    impact: &'a Impact,
) -> impl Iterator<Item = &'a [TestId]> + Clone {
    counted_fault_ids(suite, question, impact).map(|id| suite.faults[id].detected_by.as_slice())
}

impl Answer {
    /// The impact set.
    pub fn impact(&self) -> &[MethodId] {
        &self.impact.methods
    }

    /// Why a method is in the impact set, if it is.
    pub fn witness(&self, method: MethodId) -> Option<Witness> {
        self.impact.witness(method)
    }

    /// The changed methods that no test runs.
    pub fn untested(&self) -> &[MethodId] {
        &self.impact.untested
    }

    /// Whether some test runs a changed method in an order that its trace does not show.
    pub fn is_approximate(&self) -> bool {
        !self.impact.unordered_tests.is_empty()
    }

    /// The tests that must run.
    pub fn selected(&self) -> &[TestId] {
        &self.ranking.candidates.tests
    }

    /// The ranking: one step for each selected test.
    pub fn steps(&self) -> &[Step] {
        &self.ranking.steps
    }

    /// The priority that a step reports, if the strategy has priorities.
    pub fn priority(&self, step: &Step) -> Option<Priority> {
        self.ranking.candidates.priority(step.score)
    }

    /// The chains in scope that no selected test covers.
    pub fn uncovered(&self) -> Vec<ChainId> {
        self.ranking.uncovered().collect()
    }

    /// `None` with no fault to count.
    pub fn apfd(&self) -> Option<f64> {
        self.fault_curve.as_ref().map(Curve::apfd)
    }

    /// `None` with no fault to count, or unless every ranked test has a time and their sum is above 0.
    pub fn apfdc(&self) -> Option<f64> {
        self.apfdc
    }

    /// The APFD of the first `steps` picks followed by the waiting tests in dataset order.
    pub fn live_apfd(&self, steps: usize) -> Option<f64> {
        self.fault_curve.as_ref().map(|curve| curve.live_apfd(steps.min(curve.tests())))
    }

    /// The calls from a test down to the first changed method for which it is selected. Empty if its trace has none.
    pub(crate) fn path_to_change(&self, suite: &Suite, test: TestId) -> Vec<MethodId> {
        /// So many calls of other changed methods are passed, at most.
        const MOST_CALLS: usize = 100;
        let (grammar, span) = (&suite.grammar, suite.grammar.span(test));
        let from =
            |offset| self.impact.marks.next_call(grammar, offset).filter(|call| call.offset < span.end);
        let calls = std::iter::successors(from(span.start), |call| from(call.offset + 1));
        let call =
            calls.take(MOST_CALLS).find(|call| select::reaches_edit(&self.question, test, call.method));
        let stack = call.map(|call| grammar.stack_at(call.offset + 1)).unwrap_or_default();
        stack.iter().map(|call| call.method).collect()
    }

    pub(crate) fn reasons(&self, suite: &Suite, test: TestId) -> Vec<Reason> {
        let mut reasons = select::reasons(suite, &self.question, &self.impact, test);
        reasons.extend(self.companions.tests.get(&test).copied().map(Reason::Companion));
        reasons
    }
}
