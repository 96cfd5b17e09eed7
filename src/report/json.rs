//! The JSON of each command. Scripts rely on these keys: add to them, and never rename one.

use serde_json::{Map, Value, json};

use crate::choice::Choice;
use crate::explain::{Teller, reason_kind};
use crate::grammar::Symbol;
use crate::ids::{ChainId, Id, MethodId, RuleId, TestId};
use crate::impact::{Estimate, Reach};
use crate::page::Phrase;
use crate::rank::Cause;
use crate::suite::Suite;

pub(super) fn methods(suite: &Suite, methods: &[MethodId]) -> Value {
    methods.iter().map(|&method| suite.method_id(method)).collect()
}

pub(super) fn tests(suite: &Suite, tests: impl IntoIterator<Item = TestId>) -> Value {
    tests.into_iter().map(|test| suite.test_id(test)).collect()
}

pub(super) fn chains(suite: &Suite, chains: &[ChainId]) -> Value {
    chains.iter().map(|&chain| suite.chain_id(chain)).collect()
}

pub(super) fn reasons(teller: Teller<'_>, test: TestId) -> Value {
    let reasons = teller.answer.reasons(teller.suite, test).into_iter();
    reasons.map(|reason| json!({"kind": reason_kind(reason), "text": teller.with_whole_ids().reason(reason).plain()})).collect()
}

fn warnings(teller: Teller<'_>) -> Value {
    teller.with_whole_ids().warnings().iter().map(Phrase::plain).collect()
}

fn edits(teller: Teller<'_>) -> Value {
    let edits = teller.edits().into_iter().flat_map(|edits| &edits.list).map(|edit| {
        json!({
            "kind": edit.kind.key(),
            "place": edit.place,
            "name": edit.name,
            "method": edit.method.map(|method| teller.suite.method_id(method)),
            "text": teller.with_whole_ids().event(edit).plain(),
        })
    });
    edits.collect()
}

pub(crate) fn impact(teller: Teller<'_>) -> Value {
    let Teller { suite, answer, .. } = teller;
    let witnesses = answer.impact().iter().filter_map(|&method| {
        let witness = answer.witness(method)?;
        let reach = match witness.reach {
            Reach::Changed => "changed",
            Reach::ReturnedInto => "returned-into",
            Reach::CalledAfter => "called-after",
            Reach::Unordered => "unordered",
        };
        let shown = json!({"reach": reach, "test": suite.test_id(witness.test), "cause": suite.method_id(witness.cause)});
        Some((suite.method_id(method).to_owned(), shown))
    });
    let simpler = Estimate::all(suite, &answer.impact).into_iter().map(|Estimate { analysis, methods: found, missed, extra }| {
        json!({"name": analysis.key(), "methods": methods(suite, &found), "missed": methods(suite, &missed), "extra": methods(suite, &extra)})
    });
    json!({
        "changed": methods(suite, &answer.impact.changed),
        "impact": methods(suite, answer.impact()),
        "untested": methods(suite, answer.untested()),
        "tests": tests(suite, answer.selected().iter().copied()),
        "approximate": answer.is_approximate(),
        "witnesses": witnesses.collect::<Map<_, _>>(),
        "edits": edits(teller),
        "simpler": simpler.collect::<Value>(),
        "warnings": warnings(teller),
    })
}

pub(crate) fn select(teller: Teller<'_>) -> Value {
    let Teller { suite, answer, .. } = teller;
    let new =
        teller.new_tests().into_iter().map(|id| (id.to_owned(), json!([{"kind": "new", "text": "is new"}])));
    let reasons: Map<_, _> = new
        .chain(
            teller.chosen().into_iter().map(|test| (suite.test_id(test).to_owned(), reasons(teller, test))),
        )
        .collect();
    let escapes = answer.escapes.iter().map(|(fault, skipped)| {
        json!({"fault": suite.faults[*fault].id, "detected_by": tests(suite, skipped.iter().copied())})
    });
    json!({
        "tests": reasons.keys().collect::<Vec<_>>(),
        "everything": !suite.tests.is_empty() && answer.selected().len() == suite.tests.len(),
        "reasons": reasons,
        "edits": edits(teller),
        "collect": teller.edits().map_or(json!([]), |edits| json!(edits.reshaped)),
        "untested": methods(suite, answer.untested()),
        "escapes": escapes.collect::<Value>(),
        "warnings": warnings(teller),
    })
}

pub(crate) fn rank(teller: Teller<'_>) -> Value {
    let Teller { suite, answer, .. } = teller;
    let steps = answer.steps().iter().enumerate().map(|(index, step)| {
        let priority = answer.priority(step);
        json!({
            "test": suite.test_id(step.test()),
            "priority": priority.map(|priority| priority.value),
            "coverage": priority.map(|priority| priority.coverage),
            "risk": priority.map(|priority| priority.risk),
            "removed": chains(suite, step.removed()),
            "live_apfd": answer.live_apfd(index + 1),
            "cause": cause(step.cause()),
            "position": index + 1,
            "score": answer.ranking.field.value(step.standing),
            "seconds": suite.tests[step.test()].time.map(|time| time.as_secs_f64()),
        })
    });
    json!({
        "strategy": teller.strategy().key(),
        "order": tests(suite, answer.ranking.order()),
        "apfd": answer.apfd(),
        "apfdc": answer.apfdc(),
        "unordered_apfd": answer.live_apfd(0),
        "n": answer.steps().len(),
        "m": answer.fault_curve.as_ref().map_or(0, |curve| curve.targets),
        "undetected": answer.undetected,
        "tail_start": answer.ranking.tail_start().map(|index| index + 1),
        "uncovered": chains(suite, &answer.uncovered()),
        "steps": steps.collect::<Value>(),
        "warnings": teller.with_whole_ids().warnings().into_iter().chain(teller.nothing_to_rank_by()).map(|text| text.plain()).collect::<Value>(),
    })
}

pub(super) fn cause(cause: Cause) -> &'static str {
    match cause {
        Cause::Priority => "priority",
        Cause::Tie => "tie",
        Cause::Tail => "tail",
        Cause::Pinned => "pinned",
        Cause::Urgent => "urgent",
        Cause::Order => "order",
    }
}

pub(crate) fn grammar(teller: Teller<'_>) -> Value {
    let (suite, grammar) = (teller.suite, &teller.suite.grammar);
    let symbol = |symbol| match symbol {
        Symbol::Rule(rule) => json!({"rule": rule.index()}),
        Symbol::Call(method) => json!({"call": suite.method_id(method)}),
        Symbol::Return => json!("r"),
        Symbol::Exit => json!("x"),
    };
    let rules = RuleId::all(grammar.rule_count());
    json!({
        "events": grammar.whole().len - grammar.whole().exits,
        "exits": grammar.whole().exits,
        "symbols": grammar.symbol_count(),
        "compression": grammar.compression(),
        "marked": rules.clone().filter(|&rule| teller.holds_change(Symbol::Rule(rule))).map(Id::index).collect::<Value>(),
        "rules": rules.map(|rule| grammar.body(rule).map(symbol).collect::<Value>()).collect::<Value>(),
    })
}
