//! The JSON of `compare` and `score`. Scripts rely on these keys: add to them, and never rename one.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::explain::Explainer;
use super::json::tests;
use crate::analysis::compare::{Comparison, Contender, SHUFFLES};
use crate::analysis::own_order::OwnOrder;
use crate::analysis::rank::Strategy;
use crate::util::choice::Choice;

pub(crate) fn compare(explainer: Explainer<'_>, comparison: &Comparison, about_faults: &str) -> Value {
    let answer = explainer.answer;
    let has_faults = answer.fault_curve.is_some();
    let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
    let strategies = comparison.strategies.iter().map(|result| {
        let of_faults = if has_faults { result.metrics.as_ref() } else { None };
        let of_chains = if has_faults { None } else { result.metrics.as_ref() };
        let is_random = result.ordering.strategy == Strategy::Random;
        let spread = if has_faults && is_random { comparison.spread.as_ref() } else { None };
        json!({
            "name": result.ordering.strategy.key(),
            "apfd": of_faults.map(|metrics| metrics.apfd),
            "apfdc": of_faults.and_then(|metrics| metrics.apfdc),
            "tests_to_first_failure": of_faults.map(|metrics| metrics.tests_to_first),
            "seconds_to_first_failure": of_faults.and_then(|metrics| seconds(metrics.time_to_first)),
            "mean_tests_to_fault": of_faults.map(|metrics| metrics.mean_tests),
            "mean_seconds_to_fault": of_faults.and_then(|metrics| seconds(metrics.mean_time)),
            "apfd_deviation": spread.map(|spread| spread.deviation),
            "apfd_range": spread.map(|spread| spread.apfd),
            "coverage_area": of_chains.map(|metrics| metrics.apfd),
        })
    });
    let phis = comparison.phis.iter().map(|result| {
        let metrics = if has_faults { result.metrics.as_ref() } else { None };
        json!({"phi1": result.ordering.phi1.value(), "apfd": metrics.map(|metrics| metrics.apfd), "apfdc": metrics.and_then(|metrics| metrics.apfdc)})
    });
    json!({
        "strategies": strategies.collect::<Value>(),
        "yours": comparison.metrics(Contender::Yours).map(|metrics| json!({"apfd": metrics.apfd, "apfdc": metrics.apfdc})),
        "optimal": comparison.optimal.as_ref().map(|(optimum, metrics)| json!({"apfd": metrics.apfd, "apfdc": metrics.apfdc, "bound": optimum.bound})),
        "verdict": explainer.comparison_sentence(comparison).plain(),
        "faults": explainer.faults_sentence(about_faults),
        "n": answer.steps().len(),
        "m": answer.fault_curve.as_ref().map_or(0, |curve| curve.targets),
        "undetected": answer.undetected,
        "shuffles": SHUFFLES,
        "by_phi1": phis.collect::<Value>(),
    })
}

pub(crate) fn score(Explainer { suite, answer, .. }: Explainer<'_>, own: &OwnOrder) -> Value {
    let optimum = answer.optimum(suite);
    let best = optimum.as_ref().and_then(|optimum| answer.fault_curve_of(suite, &optimum.order));
    let firsts = own
        .firsts
        .iter()
        .map(|&(id, place)| (suite.faults[id].id.clone(), place.map(|place| place + 1).into()));
    json!({
        "order": tests(suite, own.order.iter().copied()),
        "apfd": own.curve.as_ref().map(|curve| curve.apfd()),
        "apfdc": own.curve.as_ref().and_then(|curve| curve.apfdc(suite, own.order.iter().copied())),
        "faults": Map::from_iter(firsts),
        "n": own.order.len(),
        "m": own.positions().count(),
        "optimal_apfd": best.map(|curve| curve.apfd()),
        "optimal_order": optimum.as_ref().map(|optimum| tests(suite, optimum.order.iter().copied())),
        "optimal_bound": optimum.and_then(|optimum| optimum.bound),
    })
}
