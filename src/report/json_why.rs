//! The JSON of `why`. Scripts rely on these keys: add to them, and never rename one.

use serde_json::{Value, json};

use super::explain::{Explainer, decider_key};
use super::json::{cause, chains, methods, reasons};
use crate::analysis::compare::{Comparison, StrategyResult};
use crate::analysis::head_to_head::HeadToHead;
use crate::analysis::rank::Score;
use crate::analysis::why::{WhatIf, Why};
use crate::page::Phrase;
use crate::util::choice::Choice;

fn position(place: Option<usize>) -> Option<usize> {
    place.map(|place| place + 1)
}

fn score(explainer: Explainer<'_>, score: Score) -> Value {
    let candidates = &explainer.answer.ranking.candidates;
    let priority = candidates.priority(score);
    json!({
        "test": explainer.suite.test_id(score.test),
        "score": candidates.value(score),
        "priority": priority.map(|priority| priority.value),
        "coverage": priority.map(|priority| priority.coverage),
        "risk": priority.map(|priority| priority.risk),
        "chains": score.tally.chains,
        "max_chains": score.most_chains,
    })
}

fn head_to_head(explainer: Explainer<'_>, head_to_head: &HeadToHead) -> Value {
    json!({
        "step": head_to_head.step + 1,
        "decided_by": decider_key(head_to_head.decider),
        "margin": head_to_head.margin,
        "coverage_margin": head_to_head.terms.map(|terms| terms[0]),
        "risk_margin": head_to_head.terms.map(|terms| terms[1]),
        "winner": score(explainer, head_to_head.winner),
        "loser": score(explainer, head_to_head.loser),
    })
}

/// The `why` of a new test, which has no trace yet and so no numbers.
pub(crate) fn why_new(explainer: Explainer<'_>, id: &str, explanation: &str) -> Value {
    json!({
        "test": id,
        "selected": true,
        "position": position(explainer.new_tests().iter().position(|&new| new == id)),
        "cause": "urgent",
        "reasons": [{"kind": "new", "text": "is new"}],
        "explanation": [explanation],
    })
}

pub(crate) fn why(explainer: Explainer<'_>, why: &Why, comparison: &Comparison) -> Value {
    let Explainer { suite, answer, .. } = explainer;
    let (place, weights) = (answer.ranking.place(why.test), &answer.ranking.candidates.weights);
    let step = place.map(|place| &answer.steps()[place]);
    let covered_earlier = why.covered_earlier.iter().map(|(step, taken)| {
        json!({"step": step + 1, "test": suite.test_id(answer.steps()[*step].test()), "chains": chains(suite, taken)})
    });
    let scored_chains = why.scored_chains.iter().map(|scored| {
        json!({
            "chain": scored.chain.map(|chain| suite.chain_id(chain)),
            "edit": scored.edit.and_then(|edit| Some(explainer.event(&explainer.edits()?.list[edit]).plain())),
            "method": scored.method.map(|method| suite.method_id(method)),
            "past_faults": scored.method.map(|method| weights.past_faults[method]),
            "fan_in": scored.method.map(|method| weights.fan_in[method]),
            "weight": scored.weight,
            "times_covered": scored.times_covered,
        })
    });
    let what_ifs = why.what_ifs.iter().map(|&(edit, place)| {
        let flag = match edit {
            WhatIf::Exclude(test) => format!("--exclude={}", suite.test_id(test)),
            WhatIf::PastFaults(method, count) => format!("--past-faults={}={count}", suite.method_id(method)),
            WhatIf::Reset => "--reset".to_owned(),
            WhatIf::Select(select) => format!("--select={}", select.key()),
        };
        json!({"flag": flag, "text": explainer.with_whole_ids().what_if_label(edit).plain(), "position": position(place)})
    });
    let history = explainer.methods_with_history(why).into_iter().map(|id| {
        let method = &suite.methods[id];
        json!({"method": method.id, "past_faults": method.past_faults, "history": method.history})
    });
    let under = |other: &StrategyResult| json!({"strategy": other.ordering.strategy.key(), "phi1": other.ordering.phi1.value(), "position": position(other.place(why.test))});
    let versus = why.versus.map(|(other, decided)| {
        json!({"test": suite.test_id(other), "position": position(answer.ranking.place(other)), "decided": decided.map(|decided| head_to_head(explainer, &decided))})
    });
    json!({
        "test": suite.test_id(why.test),
        "selected": place.is_some(),
        "position": position(place),
        "of": answer.steps().len(),
        "explanation": explainer.why_paragraphs(why).iter().map(Phrase::plain).collect::<Value>(),
        "reasons": place.map_or(json!([]), |_| reasons(explainer, why.test)),
        "path": methods(suite, &why.path),
        "runs": methods(suite, &why.runs),
        "cause": step.map(|step| cause(step.cause)),
        "first": step.map(|_| score(explainer, answer.ranking.candidates.initial_score(why.test))),
        "picked": step.map(|step| score(explainer, step.score)),
        "runner_up": step.and_then(|step| step.runner_up).map(|runner_up| score(explainer, runner_up)),
        "chains": scored_chains.collect::<Value>(),
        "history": history.collect::<Value>(),
        "max_past_faults": weights.most_past_faults,
        "max_fan_in": weights.most_fan_in,
        "taken": covered_earlier.collect::<Value>(),
        "beaten": why.losses.iter().map(|lost| head_to_head(explainer, lost)).collect::<Value>(),
        "by_phi1": comparison.phis.iter().map(under).collect::<Value>(),
        "by_strategy": comparison.strategies.iter().map(under).collect::<Value>(),
        "what_if": what_ifs.collect::<Value>(),
        "versus": versus,
    })
}
