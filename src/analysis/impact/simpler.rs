//! What analyses that ignore the order of calls would give for the same change.

use fixedbitset::FixedBitSet;

use super::Impact;
use crate::model::suite::Suite;
use crate::util::choice::Choice;
use crate::util::ids::{Id, MethodId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Analysis {
    Callees,
    CallGraph,
    Coverage,
}

/// The simpler analyses, each with its JSON name and its label.
impl Choice for Analysis {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Callees, "callees", "call graph, down"),
        (Self::CallGraph, "call-graph", "call graph, up and down"),
        (Self::Coverage, "coverage", "all its tests run"),
    ];
}

/// The methods that one simpler analysis reports. Lists are in dataset order.
pub(crate) struct Estimate {
    pub analysis: Analysis,
    pub methods: Vec<MethodId>,
    /// Methods of the impact set that this analysis misses.
    pub missed: Vec<MethodId>,
    /// Methods that this analysis reports, and that are not in the impact set.
    pub extra: Vec<MethodId>,
}

impl Estimate {
    pub fn all(suite: &Suite, impact: &Impact) -> Vec<Self> {
        let graph = suite.call_graph();
        let closure = |next: &dyn Fn(MethodId) -> Vec<MethodId>| {
            let mut reached = FixedBitSet::with_capacity(suite.methods.len());
            let mut ahead: Vec<_> =
                impact.changed.iter().copied().filter(|&method| suite.is_tested(method)).collect();
            while let Some(method) = ahead.pop() {
                if !reached.put(method.index()) {
                    ahead.extend(next(method));
                }
            }
            reached
        };
        let down = closure(&|method| graph.callees(method).collect());
        let both = &down | &closure(&|method| graph.callers(method).flatten().collect());
        let mut run = FixedBitSet::with_capacity(suite.methods.len());
        let untraced = impact.tests.iter().flat_map(|&test| suite.untraced_methods(test));
        run.extend(
            suite
                .grammar
                .methods_called_by_any(&impact.tests)
                .iter()
                .chain(untraced)
                .map(|method| method.index()),
        );
        let estimate = |(analysis, set): (Analysis, FixedBitSet)| {
            let methods: Vec<_> = set.ones().map(MethodId::new).collect();
            let missed =
                impact.methods.iter().copied().filter(|method| !set.contains(method.index())).collect();
            let extra = methods.iter().copied().filter(|&method| impact.witness(method).is_none()).collect();
            Self { analysis, methods, missed, extra }
        };
        Analysis::all().zip([down, both, run]).map(estimate).collect()
    }
}
