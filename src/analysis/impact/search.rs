//! WPDAGImpact: a forward and a backward search from the first changed call of each run.
//!
//! Three memos keep the cost to the grammar's size. The forward search opens a rule once. The backward
//! search opens one again only to take more of its open calls. Runs that lie inside a rule are searched
//! only where the rule first comes.
//!
//! A long forward search also turns round. Most methods need no search, as their very first call follows a changed
//! one. It marks the rules that hold one of the few others, and opens only those.
//!
//! WPDAGImpact is the impact analysis of Liu and Yao 2007. It searches the whole-path DAG: all traces as one
//! grammar.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{Reach, Witness};
use crate::grammar::{Call, Grammar, Marks, Symbol};
use crate::util::ids::{Id, MethodId, RuleId, TestId};
use crate::util::parallel::both;

/// The part of a run from its first changed call to its exit.
#[derive(Clone, Copy)]
struct Run {
    cause: Call,
    exit: u64,
}

/// With fewer marked rules, a second thread costs more than it saves.
const WORTH_A_THREAD: usize = if cfg!(test) { 4 } else { 1 << 14 };

pub(super) struct Search<'a> {
    grammar: &'a Grammar,
    changed: &'a FixedBitSet,
    /// By method.
    pub found: Vec<Option<Witness>>,
    /// The tests whose traces call a changed method.
    pub tests: FixedBitSet,
    runs: Vec<Run>,
    /// The DAG nodes that the forward search has finished, and how many steps it has taken.
    passed: FixedBitSet,
    steps: usize,
    /// Where the methods are called that have not been found, once those are few.
    missing: Option<Marks>,
    /// For each rule, how many of its open calls the backward search has noted.
    open_calls_taken: Vec<u32>,
    /// The stack of `note_whole_rule`: each enclosing rule's start offset and unread positions.
    path: Vec<(u64, Range<usize>)>,
}

impl<'a> Search<'a> {
    /// `changed` has a bit for each method.
    pub fn run(grammar: &'a Grammar, changed: &'a FixedBitSet, marks: &Marks) -> Self {
        let part = |offsets| Self::backward_in(grammar, changed, marks, offsets);
        let mut search = if marks.rule_count() < WORTH_A_THREAD {
            part(0..u64::MAX)
        } else {
            let middle = grammar.span(TestId::new(grammar.test_count() / 2)).start;
            let (second, first) = both(|| part(middle..u64::MAX), || part(0..middle));
            first.followed_by(second)
        };
        let runs = std::mem::take(&mut search.runs);
        let changed_methods = changed.ones().map(MethodId::new);
        search.note_those_in(&runs, changed_methods.filter_map(|method| grammar.first_call_of(method)));
        search.forward_through(&runs);
        search
    }

    /// Finds the runs that call a changed method within these offsets, and searches each backward.
    fn backward_in(
        grammar: &'a Grammar,
        changed: &'a FixedBitSet,
        marks: &Marks,
        offsets: Range<u64>,
    ) -> Self {
        let mut search = Self {
            grammar,
            changed,
            found: vec![None; changed.len()],
            tests: FixedBitSet::with_capacity(grammar.test_count()),
            runs: Vec::new(),
            passed: FixedBitSet::with_capacity(grammar.node_count()),
            steps: 0,
            missing: None,
            open_calls_taken: vec![0; grammar.rule_count()],
            path: Vec::new(),
        };
        let mut from = offsets.start;
        while let Some(cause) = marks.next_call(grammar, from).filter(|call| call.offset < offsets.end) {
            let exit = grammar.run_end(cause.offset);
            search.runs.push(Run { cause, exit });
            search.tests.insert(grammar.test_at(cause.offset).index());
            search.backward(cause);
            from = search.next_new_run(exit);
            if from > exit + 1 {
                let repeated = marks.tests_from(grammar, exit + 1).take_while(|(_, call)| call.offset < from);
                search.tests.extend(repeated.map(|(test, _)| test.index()));
            }
        }
        search
    }

    fn followed_by(mut self, later: Self) -> Self {
        for (known, other) in self.found.iter_mut().zip(later.found) {
            *known = known.or(other);
        }
        self.tests.union_with(&later.tests);
        self.runs.extend(later.runs);
        self
    }

    /// Notes those of the calls that follow a changed one.
    fn note_those_in(&mut self, runs: &[Run], calls: impl Iterator<Item = Call>) {
        for call in calls {
            if self.found[call.method].is_none()
                && let Some(run) = runs.get(runs.partition_point(|run| run.exit < call.offset))
                && run.cause.offset <= call.offset
            {
                self.note(Reach::CalledAfter, call, run.cause);
            }
        }
    }

    /// Marks what is still missing each time that the work has doubled, and spends no more on that than it has on searching.
    fn forward_through(&mut self, runs: &[Run]) {
        let (grammar, mut budget) = (self.grammar, self.grammar.method_limit());
        let mut next_missing = 0;
        for &run in runs {
            if self.steps > budget {
                self.note_those_in(runs, grammar.first_calls());
                let missing = grammar.first_calls().filter(|call| self.found[call.method].is_none());
                let missing = missing.map(|call| Symbol::Call(call.method)).collect();
                budget = 2 * self.steps;
                self.missing = Marks::climb(grammar, missing, budget).or(self.missing.take());
            }
            if next_missing < run.cause.offset
                && let Some(missing) = &self.missing
            {
                next_missing =
                    missing.next_call(grammar, run.cause.offset).map_or(u64::MAX, |call| call.offset);
            }
            if next_missing < run.exit {
                self.forward(run);
            }
        }
    }

    /// Notes every call up to the run's exit.
    fn forward(&mut self, Run { cause, exit }: Run) {
        for (offset, symbol) in self.grammar.forward(RuleId::START, cause.offset + 1..exit) {
            self.steps += 1;
            match symbol {
                Symbol::Rule(rule)
                    if !self.passed.put(self.grammar.node_of(rule)) && self.may_hold_news(rule) =>
                {
                    self.note_whole_rule(offset, rule, cause);
                }
                Symbol::Call(method) => self.note(Reach::CalledAfter, Call { offset, method }, cause),
                _ => {}
            }
        }
    }

    fn may_hold_news(&self, rule: RuleId) -> bool {
        self.missing.as_ref().is_none_or(|missing| missing.holds(rule))
    }

    /// Notes every call in a rule that contains no exit. This is the hot loop, so it avoids the bounds checks
    /// of a `Walk`.
    fn note_whole_rule(&mut self, mut start: u64, rule: RuleId, cause: Call) {
        let grammar = self.grammar;
        let mut positions = grammar.positions(rule);
        loop {
            while let Some(position) = positions.next() {
                if self.passed.put(grammar.node_at(position)) {
                    continue;
                }
                match grammar.symbol(position) {
                    Symbol::Rule(child) if self.may_hold_news(child) => {
                        self.steps += 1;
                        self.path.push((start, positions));
                        (start, positions) = (start + grammar.offset(position), grammar.positions(child));
                    }
                    Symbol::Call(method) => {
                        let offset = start + grammar.offset(position);
                        self.note(Reach::CalledAfter, Call { offset, method }, cause);
                    }
                    _ => {}
                }
            }
            let Some(outer) = self.path.pop() else { return };
            (start, positions) = outer;
        }
    }

    /// Notes every call that is on the stack.
    fn backward(&mut self, cause: Call) {
        let mut skip = 0;
        let mut walk = self.grammar.backward(RuleId::START, 0..cause.offset);
        while let Some((offset, symbol)) = walk.next() {
            let shape = self.grammar.shape(symbol);
            match symbol {
                Symbol::Rule(rule) if shape.open.saturating_sub(skip) > self.open_calls_taken[rule] => {
                    self.open_calls_taken[rule] = shape.open - skip;
                    walk.enter(offset, rule);
                }
                Symbol::Call(method) if skip == 0 => {
                    self.note(Reach::ReturnedInto, Call { offset, method }, cause)
                }
                _ if shape.exits > 0 => return,
                _ => skip = shape.skip_after(skip),
            }
        }
    }

    /// The offset at which to resume after `exit`. Runs that only repeat earlier ones are skipped.
    fn next_new_run(&self, exit: u64) -> u64 {
        let grammar = self.grammar;
        if grammar.has_one_run_a_test() {
            return exit + 1;
        }
        match grammar.rules_around(exit).find(|&(start, rule)| grammar.first_offset(rule) < start) {
            Some((start, rule)) => {
                let shape = grammar.shape(Symbol::Rule(rule));
                start + shape.len - shape.tail
            }
            None => exit + 1,
        }
    }

    fn note(&mut self, reach: Reach, call: Call, cause: Call) {
        let reach = if self.changed.contains(call.method.index()) { Reach::Changed } else { reach };
        let known = &mut self.found[call.method];
        if known.is_none_or(|known| reach < known.reach) {
            let test = self.grammar.test_at(call.offset);
            *known = Some(Witness { reach, test, cause: cause.method, offset: Some(call.offset) });
        }
    }
}
