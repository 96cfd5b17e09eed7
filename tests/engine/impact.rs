//! Impact, fan-in, selection and scope against scans of the raw traces.

use proptest::collection::btree_set;
use proptest::sample::select;
use whytest::{MethodId, Reach, Scope, Select, Witness};

use crate::agreement::assert_agrees;
use crate::generated::{EXIT, HardCases, METHODS, check, dataset};
use crate::reference::impact::{cuts, untraced_changes};
use crate::reference::raw::{RawSuite, calls, follow};
use crate::stored_form::{self, expansions};
use crate::support::{about, suite};

fn is_true(witness: Witness, method: usize, raw: &RawSuite, changed: &[bool]) -> bool {
    let (test, cause) = (witness.test.0 as usize, witness.cause.0 as usize);
    let mut runs = cuts(&raw.tests[test].trace, changed).filter(|cut| cut.cause == cause);
    let test_runs = |wanted: usize| raw.methods_run(test).any(|method| method == wanted);
    match witness.reach {
        Reach::Changed => changed[method] && changed[cause] && test_runs(method) && test_runs(cause),
        Reach::ReturnedInto => runs.any(|cut| cut.stack.contains(&method)),
        Reach::CalledAfter => runs.any(|cut| calls(cut.rest).any(|called| called == method)),
        _ => untraced_changes(raw, test, changed).contains(&cause) && test_runs(method),
    }
}

fn note_hard_runs(raw: &RawSuite, changed: &[bool], hard: &HardCases) {
    let traces = || raw.tests.iter().map(|test| &test.trace);
    let all: Vec<_> = traces().flat_map(|trace| cuts(trace, changed)).collect();
    hard.note("several runs in a trace", traces().any(|trace| cuts(trace, changed).count() > 1));
    let repeats = |stack: &[usize]| (1..stack.len()).any(|depth| stack[..depth].contains(&stack[depth]));
    hard.note("recursion", all.iter().any(|cut| repeats(&cut.stack)));
    let is_cut_short = all.iter().any(|cut| {
        let mut stack = cut.stack.clone();
        for &event in cut.rest.iter() {
            follow(&mut stack, event);
        }
        !cut.stack.is_empty() && stack.starts_with(&cut.stack)
    });
    hard.note("a run cut short", is_cut_short);
}

fn note_hard_rules(rules: &[Vec<u32>], changed: &[bool], hard: &HardCases) {
    let is_change =
        |code: &u32| code.checked_sub(stored_form::CALL).is_some_and(|method| changed[method as usize]);
    // For each rule, which of the stretches between its exits call a changed method.
    let rules: Vec<Vec<bool>> = (rules.iter())
        .map(|rule| {
            rule.split(|&code| code == stored_form::EXIT).map(|run| run.iter().any(is_change)).collect()
        })
        .filter(|runs: &Vec<bool>| runs.len() > 1)
        .collect();
    hard.note("a change before a rule's first exit", rules.iter().any(|runs| runs[0]));
    hard.note("a change after a rule's last exit", rules.iter().any(|runs| runs[runs.len() - 1]));
    hard.note(
        "a changed run inside a rule",
        rules.iter().any(|runs| runs[1..runs.len() - 1].contains(&true)),
    );
}

#[test]
fn impact_and_its_witnesses_hold_on_the_raw_traces() {
    check(2000, (dataset(), btree_set(0..METHODS as u32, 1..4)), |(json, methods), hard| {
        let (suite, raw) = (suite(&json), RawSuite::read(&json));
        let changed: Vec<bool> = (0..METHODS as u32).map(|method| methods.contains(&method)).collect();
        let (answer, _) = assert_agrees(&suite, &raw, &about(methods.iter().copied()));
        for &method in answer.impact() {
            let witness = answer.witness(method).unwrap();
            assert!(is_true(witness, method.0 as usize, &raw, &changed), "{method:?}: {witness:?}");
        }
        let is_run = |method: u32| {
            (0..raw.tests.len()).any(|test| raw.methods_run(test).any(|run| run == method as usize))
        };
        let untested: Vec<_> =
            methods.iter().copied().filter(|&method| !is_run(method)).map(MethodId).collect();
        assert_eq!(answer.untested(), untested);

        let selected = || answer.selected().iter().map(|test| &raw.tests[test.0 as usize].trace);
        hard.note("untested", !untested.is_empty());
        hard.note("approximate", answer.is_approximate());
        hard.note("exact", !answer.is_approximate() && answer.impact().len() > methods.len());
        hard.note("a selected test with no trace", selected().any(|trace| trace.is_empty()));
        hard.note("a selected test with an empty trace", selected().any(|trace| trace == &[EXIT]));
        note_hard_runs(&raw, &changed, hard);
        note_hard_rules(&expansions(suite.grammar()), &changed, hard);
    });
}

#[test]
fn fan_in_counts_the_distinct_callers_in_the_raw_traces() {
    check(1000, dataset(), |json, hard| {
        let (suite, raw) = (suite(&json), RawSuite::read(&json));
        for (id, method) in (0..).map(MethodId).zip(&raw.methods) {
            assert_eq!(suite.fan_in(id), method.fan_in, "{id:?}");
            hard.note("more callers than a dataset states", method.fan_in > 3);
        }
    });
}

#[test]
fn the_tests_are_one_caller_and_a_method_is_not_its_own() {
    let suite = suite(
        r#"{"version": 1, "tests": [{"id": "s", "trace": "A A B"}, {"id": "t", "trace": "A r B x B"}]}"#,
    );
    assert_eq!([suite.fan_in(MethodId(0)), suite.fan_in(MethodId(1))], [1, 2]);
}

#[test]
fn each_selection_and_scope_holds_on_the_raw_traces() {
    let selects = select(&[Select::Changed, Select::Impacted, Select::All][..]);
    let scopes = select(&[Scope::Impact, Scope::Changed, Scope::All][..]);
    let inputs = (dataset(), btree_set(0..METHODS as u32, 0..3), selects, scopes);
    check(1000, inputs, |(json, methods, select, scope), hard| {
        let mut question = about(methods.iter().copied());
        (question.select, question.scope) = (select, scope);
        let (_, expected) = assert_agrees(&suite(&json), &RawSuite::read(&json), &question);
        let runs_change = &expected.impact.runs_change;
        let is_between = expected.selected.iter().any(|&test| !runs_change[test])
            && expected.selected.len() < runs_change.len();
        hard.note("impacted selects more than changed and less than all", is_between);
        hard.note("an uncovered chain", !expected.uncovered.is_empty());
        hard.note("no change", methods.is_empty());
    });
}
