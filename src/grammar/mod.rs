//! All traces as one SEQUITUR grammar, whose rules form the whole-path DAG.
//!
//! An *offset* counts events in the joined traces. A *position* counts symbols in the joined rule bodies.

mod builder;
mod call_graph;
mod calls;
mod lookahead;
mod marks;
mod replay;
mod runs;
mod sequitur;
mod shape;
mod splice;
mod store;
mod symbol;
#[cfg(test)]
mod tests;
mod walk;

use std::ops::Range;

use petgraph::Direction;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

pub use builder::GrammarBuilder;
pub(crate) use call_graph::CallGraph;
pub(crate) use calls::Call;
pub(crate) use marks::Marks;
pub(crate) use replay::{Breach, Deed, Replay, Stage};
pub(crate) use shape::Shape;
pub use splice::Source;
pub use symbol::Event;
use symbol::Packed;
pub(crate) use symbol::Symbol;
pub(crate) use walk::Walk;

use crate::ids::{Id, MethodId, RuleId, TestId};
use crate::limits::{MAX_CALL_DEPTH, MAX_ENTRIES, MAX_EVENTS};
use crate::lists::Lists;

/// Why events do not make a trace, or bytes a grammar.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GrammarError {
    /// A return came while no call was open.
    #[error("a return with no open call")]
    UnmatchedReturn,
    /// Calls nest past the limit.
    #[error("more than {MAX_CALL_DEPTH} calls are open at once")]
    TooDeep,
    /// The traces are longer than the limit.
    #[error("more than {MAX_EVENTS} events")]
    TooManyEvents,
    /// A method's number is past the limit, or missing from a renumbering.
    #[error("a method number is out of range")]
    UnknownMethod,
    /// A test's number is past the end of its grammar.
    #[error("a test number is out of range")]
    UnknownTest,
    /// The stored form comes from a later release.
    #[error("the grammar has format {0}, which needs a newer whytest")]
    Newer(u32),
    /// The stored form is cut short or altered.
    #[error("the stored grammar is damaged: {0}")]
    Damaged(String),
}

/// The traces of a suite's tests, compressed. See [`GrammarBuilder`].
#[derive(Debug)]
pub struct Grammar {
    bodies: Lists<RuleId, Packed>,
    /// For each position, the events that its rule holds before it.
    offsets: Vec<u64>,
    shapes: Vec<Shape>,
    /// The offset at which each rule first comes.
    first_offsets: Vec<u64>,
    /// Test `n` holds the offsets from `bounds[n]` to `bounds[n + 1]`: none if it has no trace.
    bounds: Vec<u64>,
    /// Nodes are the rules, then the terminals. There is an edge for each position, with the same
    /// index, so a node's incoming edges are the places where it is used.
    dag: DiGraph<(), ()>,
    bottom_up: Vec<RuleId>,
}

impl Grammar {
    /// Checks the rules and derives the rest.
    fn assemble(bodies: Lists<RuleId, Packed>, bounds: Vec<u64>) -> Result<Self, GrammarError> {
        let rules = bodies.len();
        let terminals = bodies.items().iter().filter(|packed| packed.rule().is_none());
        let terminals = terminals.map(|packed| packed.0 as usize + 1).max().unwrap_or(0);
        if terminals > MAX_ENTRIES + 2 {
            return Err(GrammarError::UnknownMethod);
        }
        let mut dag = DiGraph::with_capacity(rules + terminals, bodies.items().len());
        (0..rules + terminals).for_each(|_| _ = dag.add_node(()));
        for rule in RuleId::all(rules) {
            for &packed in &bodies[rule] {
                if packed.rule().is_some_and(|child| child.index() >= rules) {
                    return Err(GrammarError::Damaged("a rule is missing".into()));
                }
                dag.add_edge(NodeIndex::new(rule.index()), node(packed, rules), ());
            }
        }
        let top_down =
            toposort(&dag, None).map_err(|_| GrammarError::Damaged("a rule holds itself".into()))?;
        let bottom_up = top_down.iter().rev().map(|node| node.index()).filter(|&index| index < rules);
        let mut grammar = Self {
            bottom_up: bottom_up.map(RuleId::new).collect(),
            offsets: vec![0; bodies.items().len()],
            shapes: vec![Shape::default(); rules],
            first_offsets: vec![u64::MAX; rules],
            bodies,
            bounds,
            dag,
        };
        for &rule in &grammar.bottom_up {
            let mut shape = Shape::default();
            for position in grammar.bodies.range(rule) {
                grammar.offsets[position] = shape.len;
                shape = shape.then(grammar.shape(grammar.symbol(position)))?;
            }
            grammar.shapes[rule] = shape;
        }
        grammar.first_offsets[RuleId::START] = 0;
        for &rule in grammar.bottom_up.iter().rev() {
            for position in grammar.bodies.range(rule) {
                if let Symbol::Rule(child) = grammar.symbol(position) {
                    let here = grammar.first_offsets[rule].saturating_add(grammar.offsets[position]);
                    grammar.first_offsets[child] = grammar.first_offsets[child].min(here);
                }
            }
        }
        Ok(grammar)
    }

    /// The number of tests, with or without a trace.
    pub fn test_count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The number of rules, the start rule included.
    pub fn rule_count(&self) -> usize {
        self.bodies.len()
    }

    /// The size of the grammar: the symbols in all rule bodies.
    pub fn symbol_count(&self) -> usize {
        self.offsets.len()
    }

    /// A test's trace, expanded as it is read. It ends with an exit, unless the test has no trace.
    pub fn events(&self, test: TestId) -> impl Iterator<Item = Event> {
        self.events_in(RuleId::START, self.span(test))
    }

    /// No method from this number up is called.
    pub(crate) fn method_limit(&self) -> usize {
        (self.dag.node_count() - self.rule_count()).saturating_sub(2)
    }

    pub(crate) fn positions(&self, rule: RuleId) -> Range<usize> {
        self.bodies.range(rule)
    }

    pub(crate) fn symbol(&self, position: usize) -> Symbol {
        self.bodies.items()[position].symbol()
    }

    /// The events that the position's rule holds before it.
    pub(crate) fn offset(&self, position: usize) -> u64 {
        self.offsets[position]
    }

    pub(crate) fn body(&self, rule: RuleId) -> impl ExactSizeIterator<Item = Symbol> + Clone {
        self.bodies[rule].iter().map(|packed| packed.symbol())
    }

    pub(crate) fn shape(&self, symbol: Symbol) -> Shape {
        match symbol {
            Symbol::Rule(rule) => self.shapes[rule],
            Symbol::Call(_) => Shape::CALL,
            Symbol::Return => Shape::RETURN,
            Symbol::Exit => Shape::EXIT,
        }
    }

    pub(crate) fn first_offset(&self, rule: RuleId) -> u64 {
        self.first_offsets[rule]
    }

    /// The shape of all traces together.
    pub(crate) fn whole(&self) -> Shape {
        self.shapes[RuleId::START]
    }

    /// How many times longer the traces are than the grammar.
    pub(crate) fn compression(&self) -> Option<f64> {
        (self.symbol_count() > 0).then(|| self.whole().len as f64 / self.symbol_count() as f64)
    }

    /// The offsets of a test's trace.
    pub(crate) fn span(&self, test: TestId) -> Range<u64> {
        self.bounds[test.index()]..self.bounds[test.index() + 1]
    }

    pub(crate) fn test_at(&self, offset: u64) -> TestId {
        TestId::new(self.bounds.partition_point(|&bound| bound <= offset) - 1)
    }

    /// Each place where `symbol` is used, last first: the rule, and the position.
    pub(crate) fn uses(&self, symbol: Symbol) -> impl Iterator<Item = (RuleId, usize)> {
        self.dag
            .edges_directed(node(Packed::new(symbol), self.rule_count()), Direction::Incoming)
            .map(|edge| (RuleId::new(edge.source().index()), edge.id().index()))
    }

    pub(crate) fn is_called(&self, method: MethodId) -> bool {
        self.uses(Symbol::Call(method)).next().is_some()
    }

    /// The rules that use `symbol`, in order, and how often each does.
    pub(crate) fn parents(&self, symbol: Symbol) -> Vec<(Symbol, usize)> {
        let mut parents = tally(self.uses(symbol).map(|(rule, _)| Symbol::Rule(rule)));
        parents.reverse();
        parents
    }

    /// The distinct symbols of a rule's body, in order of first use, and how often each is used.
    pub(crate) fn children(&self, symbol: Symbol) -> Vec<(Symbol, usize)> {
        match symbol {
            Symbol::Rule(rule) => tally(self.body(rule)),
            _ => Vec::new(),
        }
    }

    /// The DAG with one edge from each rule to each distinct child, weighted by its uses.
    pub(crate) fn merged_dag(&self) -> DiGraph<Symbol, usize> {
        let mut graph = DiGraph::new();
        let rules = RuleId::all(self.rule_count()).map(Symbol::Rule);
        let mut nodes: FxHashMap<_, _> = rules.clone().map(|rule| (rule, graph.add_node(rule))).collect();
        for rule in rules {
            for (child, uses) in self.children(rule) {
                let to = *nodes.entry(child).or_insert_with(|| graph.add_node(child));
                graph.add_edge(nodes[&rule], to, uses);
            }
        }
        graph
    }
}

fn node(packed: Packed, rules: usize) -> NodeIndex {
    NodeIndex::new(packed.rule().map_or(rules + packed.0 as usize, RuleId::index))
}

fn tally(symbols: impl Iterator<Item = Symbol>) -> Vec<(Symbol, usize)> {
    let mut places = FxHashMap::default();
    let mut counts = Vec::new();
    for symbol in symbols {
        let place = *places.entry(symbol).or_insert_with(|| {
            counts.push((symbol, 0));
            counts.len() - 1
        });
        counts[place].1 += 1;
    }
    counts
}
