//! The plain ways to answer, on raw traces and coverage.

use whytest::{MethodId, Suite};

use crate::made_up::{MadeUp, RETURN, Run};

/// Looks each event up once, and counts the calls of changed methods. No analysis of raw traces does less.
pub fn scan(runs: &[Run], methods: u32, changed: u32) -> usize {
    let mut is_changed = vec![false; methods as usize + 1];
    is_changed[(changed as i32 - RETURN) as usize] = true;
    let is_changed = std::hint::black_box(is_changed);
    let calls = |run: &Run| run.trace.iter().filter(|&&event| is_changed[(event - RETURN) as usize]).count();
    runs.iter().map(calls).sum()
}

/// The methods that are on the stack at a changed method's call, or are called after it.
pub fn impact(runs: &[Run], methods: u32, changed: u32) -> Vec<MethodId> {
    let mut is_reached = vec![false; methods as usize];
    for run in runs {
        let Some(first) = run.trace.iter().position(|&event| event == changed as i32) else { continue };
        let mut stack = Vec::new();
        for &event in &run.trace[..first] {
            if event == RETURN {
                stack.pop();
            } else {
                stack.push(event);
            }
        }
        let later = run.trace[first..].iter().filter(|&&event| event != RETURN);
        for &method in &stack {
            is_reached[method as usize] = true;
        }
        for &method in later {
            is_reached[method as usize] = true;
        }
    }
    (0..methods).filter(|&method| is_reached[method as usize]).map(MethodId).collect()
}

/// The first picks of `dynamic`, with every waiting test's priority worked out anew for each.
pub fn first_picks(suite: &Suite, project: MadeUp, runs: &[Run], steps: usize) -> Vec<usize> {
    let faulty = || (0..project.methods).filter(|&method| MadeUp::past_faults(method) > 0);
    let fan_in = |method: u32| suite.fan_in(MethodId(method));
    let scale =
        faulty().map(MadeUp::past_faults).max().unwrap_or(1) * faulty().map(fan_in).max().unwrap_or(1);
    let products = (0..project.methods).flat_map(|method| {
        MadeUp::chains_of(method).map(move |_| MadeUp::past_faults(method) * fan_in(method))
    });
    // Whether each chain is left, and its weight if so.
    let mut left: Vec<[u32; 2]> = products.map(|product| [1, product]).collect();
    let most = runs.iter().map(|run| run.covers.len()).max().unwrap_or(1) as f64;
    let mut picks = Vec::new();
    for _ in 0..steps {
        let priority = |run: &Run| {
            let add = |[count, sum]: [u32; 2], [one, weight]: [u32; 2]| [count + one, sum + weight];
            let [count, sum] = run.covers.iter().map(|&chain| left[chain as usize]).fold([0, 0], add);
            f64::from(count) / most + f64::from(sum) / f64::from(count.max(1)) / f64::from(scale)
        };
        let best = runs.iter().map(priority).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((pick, _)) = best else { break };
        for &chain in &runs[pick].covers {
            left[chain as usize] = [0, 0];
        }
        picks.push(pick);
    }
    picks
}
