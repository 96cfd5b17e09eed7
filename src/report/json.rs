//! The JSON of each command. Scripts rely on these keys: add to them, and never rename one.

use serde_json::{Map, Value, json};

use super::explain::{Explainer, reason_kind};
use crate::analysis::impact::{Estimate, Reach};
use crate::analysis::rank::Cause;
use crate::grammar::Symbol;
use crate::model::suite::Suite;
use crate::page::Phrase;
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, Id, MethodId, RuleId, TestId};

pub(super) fn methods(suite: &Suite, methods: &[MethodId]) -> Value {
    methods.iter().map(|&method| suite.method_id(method)).collect()
}

pub(super) fn tests(suite: &Suite, tests: impl IntoIterator<Item = TestId>) -> Value {
    tests.into_iter().map(|test| suite.test_id(test)).collect()
}

pub(super) fn chains(suite: &Suite, chains: &[ChainId]) -> Value {
    chains.iter().map(|&chain| suite.chain_id(chain)).collect()
}

pub(super) fn reasons(explainer: Explainer<'_>, test: TestId) -> Value {
    let reasons = explainer.answer.reasons(explainer.suite, test).into_iter();
    reasons.map(|reason| json!({"kind": reason_kind(reason), "text": explainer.with_whole_ids().reason(reason).plain()})).collect()
}

fn warnings(explainer: Explainer<'_>) -> Value {
    explainer.with_whole_ids().warnings().iter().map(Phrase::plain).collect()
}

fn edits(explainer: Explainer<'_>) -> Value {
    let edits = explainer.edits().into_iter().flat_map(|edits| &edits.list).map(|edit| {
        json!({
            "kind": edit.kind.key(),
            "place": edit.place,
            "name": edit.name,
            "method": edit.method.map(|method| explainer.suite.method_id(method)),
            "text": explainer.with_whole_ids().event(edit).plain(),
            "unreached": edit.unreached,
        })
    });
    edits.collect()
}

pub(crate) fn impact(explainer: Explainer<'_>) -> Value {
    let Explainer { suite, answer, .. } = explainer;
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
        "edits": edits(explainer),
        "simpler": simpler.collect::<Value>(),
        "warnings": warnings(explainer),
    })
}

pub(crate) fn select(explainer: Explainer<'_>) -> Value {
    let Explainer { suite, answer, .. } = explainer;
    let new = explainer
        .new_tests()
        .into_iter()
        .map(|id| (id.to_owned(), json!([{"kind": "new", "text": "is new"}])));
    let reasons: Map<_, _> = new
        .chain(
            explainer
                .chosen()
                .into_iter()
                .map(|test| (suite.test_id(test).to_owned(), reasons(explainer, test))),
        )
        .collect();
    let escapes = answer.escapes.iter().map(|(fault, skipped)| {
        json!({"fault": suite.faults[*fault].id, "detected_by": tests(suite, skipped.iter().copied())})
    });
    json!({
        "tests": reasons.keys().collect::<Vec<_>>(),
        "everything": !suite.tests.is_empty() && answer.selected().len() == suite.tests.len(),
        "reasons": reasons,
        "edits": edits(explainer),
        "importers": tests(suite, explainer.edits().into_iter().flat_map(|edits| edits.importers.iter().copied())),
        "earlier_results": suite.recalled.is_some(),
        "collect": explainer.edits().map_or(json!([]), |edits| json!(edits.to_collect)),
        "untested": methods(suite, answer.untested()),
        "escapes": escapes.collect::<Value>(),
        "warnings": warnings(explainer),
    })
}

pub(crate) fn rank(explainer: Explainer<'_>) -> Value {
    let Explainer { suite, answer, .. } = explainer;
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
            "score": answer.ranking.candidates.value(step.score),
            "seconds": suite.tests[step.test()].time.map(|time| time.as_secs_f64()),
            "shared_seconds": answer.totals.shared_times[index].as_secs_f64(),
        })
    });
    json!({
        "strategy": explainer.strategy().key(),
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
        "warnings": explainer.with_whole_ids().warnings().into_iter().chain(explainer.nothing_to_rank_by()).map(|text| text.plain()).collect::<Value>(),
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

pub(crate) fn grammar(explainer: Explainer<'_>) -> Value {
    let (suite, grammar) = (explainer.suite, &explainer.suite.grammar);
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
        "marked": rules.clone().filter(|&rule| explainer.holds_change(Symbol::Rule(rule))).map(Id::index).collect::<Value>(),
        "rules": rules.map(|rule| grammar.body(rule).map(symbol).collect::<Value>()).collect::<Value>(),
    })
}
