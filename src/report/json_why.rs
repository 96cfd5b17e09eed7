//! The JSON of `why` and `compare`. Scripts rely on these keys: add to them, and never rename one.

use std::time::Duration;

use serde_json::{Value, json};

use super::explain::{Explainer, decider_key};
use super::json::{cause, chains, methods, reasons};
use crate::analysis::compare::{Comparison, Contender, SHUFFLES};
use crate::analysis::head_to_head::Duel;
use crate::analysis::rank::{Standing, Strategy};
use crate::analysis::why::{WhatIf, Why};
use crate::page::Phrase;
use crate::util::choice::Choice;

fn position(place: Option<usize>) -> Option<usize> {
    place.map(|place| place + 1)
}

fn standing(explainer: Explainer<'_>, standing: Standing) -> Value {
    let field = &explainer.answer.ranking.field;
    let priority = field.priority(standing);
    json!({
        "test": explainer.suite.test_id(standing.test),
        "score": field.value(standing),
        "priority": priority.map(|priority| priority.value),
        "coverage": priority.map(|priority| priority.coverage),
        "risk": priority.map(|priority| priority.risk),
        "chains": standing.tally.chains,
        "max_chains": standing.most_chains,
    })
}

fn duel(explainer: Explainer<'_>, duel: &Duel) -> Value {
    json!({
        "step": duel.step + 1,
        "decided_by": decider_key(duel.decider),
        "margin": duel.margin,
        "coverage_margin": duel.terms.map(|terms| terms[0]),
        "risk_margin": duel.terms.map(|terms| terms[1]),
        "winner": standing(explainer, duel.winner),
        "loser": standing(explainer, duel.loser),
    })
}

/// It has no trace yet, and so no numbers.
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
    let (place, weights) = (answer.ranking.place(why.test), &answer.ranking.field.weights);
    let step = place.map(|place| &answer.steps()[place]);
    let takings = why.takings.iter().map(|(step, taken)| {
        json!({"step": step + 1, "test": suite.test_id(answer.steps()[*step].test()), "chains": chains(suite, taken)})
    });
    let holdings = why.holdings.iter().map(|holding| {
        json!({
            "chain": holding.chain.map(|chain| suite.chain_id(chain)),
            "method": holding.method.map(|method| suite.method_id(method)),
            "past_faults": holding.method.map(|method| weights.past_faults[method]),
            "fan_in": holding.method.map(|method| weights.fan_in[method]),
            "weight": holding.weight,
            "times_covered": holding.times_taken,
        })
    });
    let what_ifs = why.what_ifs.iter().map(|&(edit, place)| {
        let flag = match edit {
            WhatIf::Exclude(test) => format!("--exclude={}", suite.test_id(test)),
            WhatIf::PastFaults(method, count) => format!("--past-faults={}={count}", suite.method_id(method)),
            WhatIf::Reset => "--reset".to_owned(),
            WhatIf::Select(select) => format!("--select={}", select.key()),
        };
        json!({"flag": flag, "text": explainer.with_whole_ids().edit_words(edit).plain(), "position": position(place)})
    });
    let history = explainer.methods_with_history(why).into_iter().map(|id| {
        let method = &suite.methods[id];
        json!({"method": method.id, "past_faults": method.past_faults, "history": method.history})
    });
    let under = |other: &Contender| json!({"strategy": other.ordering.strategy.key(), "phi1": other.ordering.phi1.value(), "position": position(other.place(why.test))});
    let versus = why.versus.map(|(other, decided)| {
        json!({"test": suite.test_id(other), "position": position(answer.ranking.place(other)), "decided": decided.map(|decided| duel(explainer, &decided))})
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
        "first": step.map(|_| standing(explainer, answer.ranking.field.first_standing(why.test))),
        "picked": step.map(|step| standing(explainer, step.standing)),
        "runner_up": step.and_then(|step| step.rival).map(|rival| standing(explainer, rival)),
        "chains": holdings.collect::<Value>(),
        "history": history.collect::<Value>(),
        "max_past_faults": weights.most_past_faults,
        "max_fan_in": weights.most_fan_in,
        "taken": takings.collect::<Value>(),
        "beaten": why.duels.iter().map(|lost| duel(explainer, lost)).collect::<Value>(),
        "by_phi1": comparison.phis.iter().map(under).collect::<Value>(),
        "by_strategy": comparison.strategies.iter().map(under).collect::<Value>(),
        "what_if": what_ifs.collect::<Value>(),
        "versus": versus,
    })
}

pub(crate) fn compare(explainer: Explainer<'_>, comparison: &Comparison, about_faults: &str) -> Value {
    let answer = explainer.answer;
    let has_faults = answer.fault_curve.is_some();
    let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
    let strategies = comparison.strategies.iter().map(|contender| {
        let of_faults = contender.figures.as_ref().filter(|_| has_faults);
        let spread = comparison
            .spread
            .as_ref()
            .filter(|_| has_faults && contender.ordering.strategy == Strategy::Random);
        json!({
            "name": contender.ordering.strategy.key(),
            "apfd": of_faults.map(|figures| figures.apfd),
            "apfdc": of_faults.and_then(|figures| figures.apfdc),
            "tests_to_first_failure": of_faults.map(|figures| figures.tests_to_first),
            "seconds_to_first_failure": of_faults.and_then(|figures| seconds(figures.time_to_first)),
            "mean_tests_to_fault": of_faults.map(|figures| figures.mean_tests),
            "mean_seconds_to_fault": of_faults.and_then(|figures| seconds(figures.mean_time)),
            "apfd_deviation": spread.map(|spread| spread.deviation),
            "apfd_range": spread.map(|spread| spread.apfd),
            "coverage_area": contender.figures.as_ref().filter(|_| !has_faults).map(|figures| figures.apfd),
        })
    });
    let phis = comparison.phis.iter().map(|contender| {
        let figures = contender.figures.as_ref().filter(|_| has_faults);
        json!({"phi1": contender.ordering.phi1.value(), "apfd": figures.map(|figures| figures.apfd), "apfdc": figures.and_then(|figures| figures.apfdc)})
    });
    json!({
        "strategies": strategies.collect::<Value>(),
        "verdict": explainer.comparison_sentence(comparison).plain(),
        "faults": explainer.faults_sentence(about_faults),
        "n": answer.steps().len(),
        "m": answer.fault_curve.as_ref().map_or(0, |curve| curve.targets),
        "undetected": answer.undetected,
        "shuffles": SHUFFLES,
        "by_phi1": phis.collect::<Value>(),
    })
}
