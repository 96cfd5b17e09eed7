//! The impact set, by a scan of every trace.

use whytest::Reach;

use super::raw::{EXIT, RawSuite, calls, follow};

pub struct Impact {
    /// For each method, the first way in which the change reaches it.
    pub reach: Vec<Option<Reach>>,
    /// For each test.
    pub runs_change: Vec<bool>,
    pub approximate: bool,
}

impl Impact {
    pub fn methods(&self) -> Vec<usize> {
        (0..self.reach.len()).filter(|&method| self.reach[method].is_some()).collect()
    }
}

/// A run, cut at its first call of a changed method.
pub struct Cut<'a> {
    pub cause: usize,
    pub stack: Vec<usize>,
    /// From that call on.
    pub rest: &'a [i32],
}

/// The runs of a trace that call a changed method.
pub fn cuts<'a>(trace: &'a [i32], changed: &'a [bool]) -> impl Iterator<Item = Cut<'a>> {
    trace.split(|&event| event == EXIT).filter_map(|run| {
        let first = run.iter().position(|&event| event >= 0 && changed[event as usize])?;
        let mut stack = Vec::new();
        for &event in &run[..first] {
            follow(&mut stack, event);
        }
        Some(Cut { cause: run[first] as usize, stack, rest: &run[first..] })
    })
}

/// The changed methods that a test covers although its trace does not call them.
pub fn untraced_changes(suite: &RawSuite, test: usize, changed: &[bool]) -> Vec<usize> {
    let mut methods: Vec<usize> = suite.methods_covered(test).filter(|&method| changed[method]).collect();
    methods.sort_unstable();
    methods.dedup();
    methods.retain(|&method| !suite.tests[test].trace.contains(&(method as i32)));
    methods
}

pub fn impact(suite: &RawSuite, changed: &[bool]) -> Impact {
    let mut impact = Impact {
        reach: vec![None; changed.len()],
        runs_change: vec![false; suite.tests.len()],
        approximate: false,
    };
    if !changed.contains(&true) {
        return impact;
    }
    let mut note = |method: usize, reach: Reach| {
        let reach = if changed[method] { Reach::Changed } else { reach };
        impact.reach[method] = Some(impact.reach[method].map_or(reach, |known| known.min(reach)));
    };
    for test in 0..suite.tests.len() {
        for cut in cuts(&suite.tests[test].trace, changed) {
            impact.runs_change[test] = true;
            for &method in &cut.stack {
                note(method, Reach::ReturnedInto);
            }
            for method in calls(cut.rest) {
                note(method, Reach::CalledAfter);
            }
        }
        if !untraced_changes(suite, test, changed).is_empty() {
            (impact.runs_change[test], impact.approximate) = (true, true);
            for method in suite.methods_run(test) {
                note(method, Reach::Unordered);
            }
        }
    }
    impact
}
