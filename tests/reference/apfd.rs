//! APFD and its kin, straight from the formulas. Each fault is the list of tests that detect it.

use super::raw::RawSuite;

/// TF, from 1, of each fault that the order detects.
fn first_positions(order: &[usize], faults: &[Vec<usize>]) -> Vec<usize> {
    faults.iter().filter_map(|tests| Some(order.iter().position(|test| tests.contains(test))? + 1)).collect()
}

pub fn apfd(order: &[usize], faults: &[Vec<usize>]) -> Option<f64> {
    let firsts = first_positions(order, faults);
    let (n, m) = (order.len() as f64, firsts.len() as f64);
    (m > 0.0).then(|| 1.0 - firsts.iter().sum::<usize>() as f64 / (n * m) + 1.0 / (2.0 * n))
}

pub fn live_apfd(order: &[usize], faults: &[Vec<usize>], steps: usize) -> Option<f64> {
    let mut order = order.to_vec();
    order[steps..].sort_unstable();
    apfd(&order, faults)
}

pub fn apfdc(suite: &RawSuite, order: &[usize], faults: &[Vec<usize>]) -> Option<f64> {
    let times: Vec<f64> = order.iter().map(|&test| suite.tests[test].seconds).collect::<Option<_>>()?;
    let firsts = first_positions(order, faults);
    let area: f64 =
        firsts.iter().map(|&first| times[first - 1..].iter().sum::<f64>() - times[first - 1] / 2.0).sum();
    let whole = times.iter().sum::<f64>() * firsts.len() as f64;
    (whole > 0.0).then(|| area / whole)
}
