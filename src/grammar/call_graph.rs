//! Derives the dynamic call graph from the grammar, reading each rule once.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Grammar, Symbol};
use crate::util::ids::{Id, MethodId, RuleId};

/// A node for each method, and a last one for the tests. Calls of a method to itself are left out.
#[derive(Debug)]
pub(crate) struct CallGraph(DiGraph<(), ()>);

/// The calls of a rule that only an enclosing rule can match with a caller or a return.
#[derive(Clone, Default)]
struct UnmatchedCalls {
    /// Calls whose caller is outside, each with how far down the outer stack that caller is.
    orphans: Vec<(u32, MethodId)>,
    /// Calls left open, outermost first.
    open: Vec<MethodId>,
}

impl CallGraph {
    pub fn new(grammar: &Grammar, methods: usize) -> Self {
        let tests = MethodId::new(methods);
        let mut calls = FxHashSet::default();
        let mut unmatched = vec![UnmatchedCalls::default(); grammar.rule_count()];
        let mut parents_left = vec![0_u32; grammar.rule_count()];
        for rule in grammar.bodies.items().iter().filter_map(|packed| packed.rule()) {
            parents_left[rule] += 1;
        }
        for &rule in &grammar.bottom_up {
            let mut ends = UnmatchedCalls::default();
            let (mut returns, mut at_bottom) = (0, rule == RuleId::START);
            for symbol in grammar.body(rule) {
                let (orphans, open): (&[_], &[_]) = match &symbol {
                    Symbol::Rule(child) => (&unmatched[*child].orphans, &unmatched[*child].open),
                    Symbol::Call(method) => (&[(0, *method)], std::slice::from_ref(method)),
                    _ => (&[], &[]),
                };
                let depth = ends.open.len() as u32;
                for &(down, callee) in orphans {
                    match down.checked_sub(depth) {
                        None => {
                            calls.insert((ends.open[(depth - 1 - down) as usize], callee));
                        }
                        Some(_) if at_bottom => {
                            calls.insert((tests, callee));
                        }
                        Some(further) => ends.orphans.push((returns + further, callee)),
                    }
                }
                let shape = grammar.shape(symbol);
                returns += shape.returns.saturating_sub(depth);
                at_bottom |= shape.exits > 0;
                ends.open.truncate(if shape.exits > 0 {
                    0
                } else {
                    depth.saturating_sub(shape.returns) as usize
                });
                ends.open.extend_from_slice(open);
                if let Symbol::Rule(child) = symbol {
                    parents_left[child] -= 1;
                    if parents_left[child] == 0 {
                        unmatched[child] = UnmatchedCalls::default();
                    }
                }
            }
            ends.orphans.sort_unstable();
            ends.orphans.dedup();
            unmatched[rule] = ends;
        }
        Self::of_calls(methods, calls.into_iter().filter(|(caller, callee)| caller != callee).collect())
    }

    /// Builds the graph from (caller, callee) pairs. The caller `MethodId::new(methods)` stands for the tests.
    pub fn of_calls(methods: usize, mut calls: Vec<(MethodId, MethodId)>) -> Self {
        // petgraph lists neighbours last first.
        calls.sort_unstable_by(|left, right| right.cmp(left));
        let mut graph = DiGraph::with_capacity(methods + 1, calls.len());
        for _ in 0..=methods {
            graph.add_node(());
        }
        graph.extend_with_edges(calls.iter().map(|(caller, callee)| (caller.0, callee.0)));
        Self(graph)
    }

    /// The distinct direct callers, in dataset order. `None` stands for the tests.
    pub fn callers(&self, method: MethodId) -> impl Iterator<Item = Option<MethodId>> {
        let callers = self.0.neighbors_directed(NodeIndex::new(method.index()), Direction::Incoming);
        callers.map(|node| (node.index() + 1 < self.0.node_count()).then(|| MethodId::new(node.index())))
    }

    pub fn callees(&self, method: MethodId) -> impl Iterator<Item = MethodId> {
        self.0.neighbors(NodeIndex::new(method.index())).map(|node| MethodId::new(node.index()))
    }
}
