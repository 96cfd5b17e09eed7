//! Every strategy's recorded test time to the first failure. Nothing is clocked, so all runs agree.

use anyhow::Result;
use whytest::Strategy;

use crate::reference::first_failure::{STRATEGIES, mean_seconds, whole_suite_apfdc};
use crate::reference::raw::RawSuite;

pub fn run(name: &str, json: &str) -> Result<()> {
    let (suite, raw) = (whytest::read(name, json.as_bytes())?.suite, RawSuite::read(json));
    let [dynamic, quickest] =
        [Strategy::Dynamic, Strategy::Quickest].map(|strategy| mean_seconds(&suite, &raw, strategy));
    println!("{name:<12}{:>12}{:>11}{:>12}{:>14}", "mean ms", "/ dynamic", "/ quickest", "whole APFDc");
    for strategy in STRATEGIES {
        let (mean, name) = (mean_seconds(&suite, &raw, strategy), format!("{strategy:?}").to_lowercase());
        let apfdc = whole_suite_apfdc(&suite, strategy).unwrap_or(f64::NAN);
        println!(
            "{name:<12}{:>12.3}{:>11.2}{:>12.2}{apfdc:>14.4}",
            mean * 1e3,
            mean / dynamic,
            mean / quickest
        );
    }
    Ok(())
}
