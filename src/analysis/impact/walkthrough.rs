//! WPDAGImpact one symbol at a time, for teaching. Unlike `search`, it remembers nothing between runs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Impact, Reach};
use crate::grammar::{Call, Grammar, Symbol};
use crate::util::ids::{MethodId, RuleId};

/// After this many visits, no further run is searched.
const MOST_VISITS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// At the run's first changed call.
    Start,
    Forward,
    Backward,
}

/// An event that the search reads, or a rule that it steps over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub phase: Phase,
    pub offset: u64,
    pub symbol: Symbol,
    pub cause: Call,
    /// Before and after: the unmatched returns going forward, and the skip count going backward.
    pub counter: (u32, u32),
    /// How the method that is called here is impacted, if it is.
    pub reach: Option<Reach>,
    /// The method joins the impact set here.
    pub is_new: bool,
}

struct Recorder {
    visits: Vec<Visit>,
    found: FxHashSet<MethodId>,
}

impl Recorder {
    fn record(
        &mut self,
        phase: Phase,
        (offset, symbol): (u64, Symbol),
        cause: Call,
        counter: (u32, u32),
        reach: Reach,
    ) {
        let reach = (matches!(symbol, Symbol::Call(_)) && (phase != Phase::Backward || counter.0 == 0))
            .then_some(reach);
        let is_new = matches!(symbol, Symbol::Call(method) if reach.is_some() && self.found.insert(method));
        self.visits.push(Visit { phase, offset, symbol, cause, counter, reach, is_new });
    }
}

/// The searches of the runs that lie in `offsets`.
pub(crate) fn walkthrough(grammar: &Grammar, impact: &Impact, offsets: Range<u64>) -> Vec<Visit> {
    let mut recorder = Recorder { visits: Vec::new(), found: FxHashSet::default() };
    let (mut from, mut read) = (offsets.start, FxHashSet::default());
    while let Some(cause) = impact
        .marks
        .next_call(grammar, from)
        .filter(|call| call.offset < offsets.end && recorder.visits.len() < MOST_VISITS)
    {
        recorder.record(
            Phase::Start,
            (cause.offset, Symbol::Call(cause.method)),
            cause,
            (0, 0),
            Reach::Changed,
        );
        let (mut open, mut unmatched) = (0_u32, 0);
        let mut walk = grammar.forward(RuleId::START, cause.offset + 1..offsets.end);
        while let Some((offset, symbol)) = walk.next() {
            let shape = grammar.shape(symbol);
            match symbol {
                // Only a long rule is worth stepping over, as a learner can follow a short one.
                Symbol::Rule(rule) if shape.exits > 0 || read.insert(rule) || shape.len <= 4 => {
                    walk.enter(offset, rule)
                }
                _ => {
                    let before = unmatched;
                    unmatched += shape.returns.saturating_sub(open);
                    open = open.saturating_sub(shape.returns) + shape.open;
                    recorder.record(
                        Phase::Forward,
                        (offset, symbol),
                        cause,
                        (before, unmatched),
                        Reach::CalledAfter,
                    );
                    from = offset + 1;
                    if symbol == Symbol::Exit {
                        break;
                    }
                }
            }
        }
        let mut skip = 0;
        let mut walk = grammar.backward(RuleId::START, grammar.run_start(cause.offset)..cause.offset);
        while let Some((offset, symbol)) = walk.next() {
            let shape = grammar.shape(symbol);
            match symbol {
                Symbol::Rule(rule) if shape.open > skip => walk.enter(offset, rule),
                _ => {
                    recorder.record(
                        Phase::Backward,
                        (offset, symbol),
                        cause,
                        (skip, shape.skip_after(skip)),
                        Reach::ReturnedInto,
                    );
                    skip = shape.skip_after(skip);
                }
            }
        }
    }
    recorder.visits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_impact_set_of_every_method() {
        for name in ["worked-example", "toolz"] {
            let suite = crate::open(format!("demo-data/{name}.json")).unwrap().suite;
            for method in suite.all_methods() {
                let impact = Impact::new(&suite, vec![method]);
                let visits = walkthrough(&suite.grammar, &impact, 0..u64::MAX);
                let mut found: Vec<_> =
                    visits.iter().filter(|visit| visit.is_new).map(|visit| visit.symbol).collect();
                found.sort_unstable();
                assert_eq!(found, impact.methods.iter().copied().map(Symbol::Call).collect::<Vec<_>>());
            }
        }
    }
}
