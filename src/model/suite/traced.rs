//! Facts that take a pass over all traces, such as who calls whom. Each is computed when first needed, or
//! loaded from a store.

use std::sync::OnceLock;

use super::Suite;
use crate::grammar::CallGraph;
use crate::util::ids::{Id, MethodId, TestId};
use crate::util::lists::{Lists, unite};
use crate::util::parallel::both;

#[derive(Debug)]
pub(super) struct Traced {
    call_graph: OnceLock<CallGraph>,
    fan_in: OnceLock<Vec<u32>>,
    untraced: Vec<OnceLock<Box<[MethodId]>>>,
    runs: Vec<OnceLock<Box<[MethodId]>>>,
}

impl Traced {
    pub fn new(tests: usize) -> Self {
        let unknown = vec![OnceLock::new(); tests];
        Self {
            call_graph: OnceLock::new(),
            fan_in: OnceLock::new(),
            untraced: unknown.clone(),
            runs: unknown,
        }
    }
}

impl Suite {
    pub(crate) fn call_graph(&self) -> &CallGraph {
        self.traced.call_graph.get_or_init(|| CallGraph::new(&self.grammar, self.methods.len()))
    }

    /// The dataset's `fan_in`, or else the method's distinct direct callers in the traces, at least 1.
    pub fn fan_in(&self, method: MethodId) -> u32 {
        self.fan_ins()[method.index()]
    }

    pub(crate) fn fan_ins(&self) -> &[u32] {
        let count = |method| {
            let (mut others, mut has_test) = (0, false);
            for caller in self.call_graph().callers(method) {
                let is_test = caller.is_none_or(|caller| self.methods[caller].is_test_code);
                (others, has_test) = (others + u32::from(!is_test), has_test || is_test);
            }
            (others + u32::from(has_test)).max(1)
        };
        let fan_in = |method: MethodId| self.methods[method].fan_in.unwrap_or_else(|| count(method));
        self.traced.fan_in.get_or_init(|| self.all_methods().map(fan_in).collect())
    }

    /// The methods that a test runs although its trace never calls them, in dataset order.
    pub(crate) fn untraced_methods(&self, test: TestId) -> &[MethodId] {
        self.traced.untraced[test].get_or_init(|| {
            let mut covered: Vec<_> =
                self.covers[test].iter().filter_map(|&chain| self.chains[chain].method).collect();
            unite(&mut covered, self.tests[test].also_runs.iter().copied());
            let called = if covered.is_empty() { Vec::new() } else { self.grammar.methods_called(test) };
            covered.into_iter().filter(|method| called.binary_search(method).is_err()).collect()
        })
    }

    /// Every method that a test runs, in dataset order.
    pub(crate) fn methods_run(&self, test: TestId) -> &[MethodId] {
        self.traced.runs[test].get_or_init(|| {
            let mut methods = self.grammar.methods_called(test);
            unite(&mut methods, self.untraced_methods(test).iter().copied());
            methods.into()
        })
    }

    /// Works out now what a question would otherwise work out when it first needs it.
    pub(crate) fn prepare(&self) {
        both(
            || self.fan_ins(),
            || {
                for test in self.all_tests() {
                    self.untraced_methods(test);
                }
            },
        );
    }

    /// Takes as known what a store has kept: who calls whom, and each test's untraced methods.
    pub(crate) fn recall(&self, calls: Vec<(MethodId, MethodId)>, untraced: &Lists<TestId, MethodId>) {
        _ = self.traced.call_graph.set(CallGraph::of_calls(self.methods.len(), calls));
        for test in self.all_tests() {
            _ = self.traced.untraced[test].set(untraced[test].into());
        }
    }
}
