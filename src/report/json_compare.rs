//! The JSON of `compare`. Scripts rely on these keys: add to them, and never rename one.

use std::time::Duration;

use serde_json::{Value, json};

use super::explain::Explainer;
use crate::analysis::compare::{Comparison, SHUFFLES};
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
        "verdict": explainer.comparison_sentence(comparison).plain(),
        "faults": explainer.faults_sentence(about_faults),
        "n": answer.steps().len(),
        "m": answer.fault_curve.as_ref().map_or(0, |curve| curve.targets),
        "undetected": answer.undetected,
        "shuffles": SHUFFLES,
        "by_phi1": phis.collect::<Value>(),
    })
}
