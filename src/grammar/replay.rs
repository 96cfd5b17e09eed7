//! SEQUITUR one move at a time, for teaching. It drives the same code that compresses the traces.

use super::sequitur::{Repair, Sequitur};
use super::{Event, Grammar};
use crate::util::ids::RuleId;

/// Each stage is replayed from the start. For this many events, that still fits in a frame.
const MOST_EVENTS: usize = 20_000;

/// One move of SEQUITUR. Rules have the numbers that they were made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Read(Event),
    Made(RuleId),
    Reused(RuleId),
    Inlined(RuleId),
}

/// A violation of digram uniqueness or of rule utility, which the next move repairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Violation {
    Repeated,
    /// The repeated digram is the whole body of this rule.
    Known(RuleId),
    UsedOnce(RuleId),
}

/// The grammar after some moves.
pub(crate) struct Stage {
    pub grammar: Grammar,
    /// The number that each of its rules was made with.
    pub numbers: Vec<RuleId>,
    pub events_read: usize,
    pub last_move: Option<Move>,
    pub violation: Option<Violation>,
    /// The positions of the violation: two digrams, or the only use of a rule.
    pub marked: Vec<usize>,
}

pub(crate) struct Replay {
    pub events: Vec<Event>,
    /// Whether the input went on past the limit.
    pub is_cut: bool,
    /// Whether there is a violation after 0, 1, 2… moves.
    pub has_violation: Vec<bool>,
}

#[derive(Default)]
struct Machine {
    sequitur: Sequitur,
    events_read: usize,
    repair: Option<Repair>,
}

impl Machine {
    fn advance(&mut self, events: &[Event]) -> Option<Move> {
        let last_move = match self.repair {
            Some(repair @ Repair::Make { .. }) => Move::Made(self.sequitur.apply(repair)),
            Some(repair @ Repair::Reuse { .. }) => Move::Reused(self.sequitur.apply(repair)),
            Some(repair @ Repair::Inline { .. }) => Move::Inlined(self.sequitur.apply(repair)),
            None => {
                let event = *events.get(self.events_read)?;
                self.events_read += 1;
                self.sequitur.append(RuleId::START, event.into());
                Move::Read(event)
            }
        };
        self.repair = self.sequitur.next_repair();
        Some(last_move)
    }
}

impl Replay {
    pub fn new(mut input: impl Iterator<Item = Event>) -> Self {
        let (events, mut machine): (Vec<_>, _) =
            (input.by_ref().take(MOST_EVENTS).collect(), Machine::default());
        let violations = std::iter::from_fn(|| machine.advance(&events).map(|_| machine.repair.is_some()));
        let has_violation = [false].into_iter().chain(violations).collect();
        Self { events, is_cut: input.next().is_some(), has_violation }
    }

    pub fn moves(&self) -> usize {
        self.has_violation.len() - 1
    }

    pub fn stage(&self, moves: usize) -> Stage {
        let mut machine = Machine::default();
        let last_move = std::iter::from_fn(|| machine.advance(&self.events)).take(moves).last();
        let Machine { sequitur, events_read, repair } = machine;
        let mut numbers = sequitur.reachable_rules();
        numbers.sort_unstable();
        let (violation, starts, length) = match repair {
            None => (None, vec![], 0),
            Some(Repair::Make { old, new }) => (Some(Violation::Repeated), vec![old, new], 2),
            Some(Repair::Reuse { at, rule }) => {
                (Some(Violation::Known(rule)), vec![at, sequitur.first_of(rule)], 2)
            }
            Some(Repair::Inline { at, rule }) => (Some(Violation::UsedOnce(rule)), vec![at], 1),
        };
        let nodes = numbers.iter().flat_map(|&rule| sequitur.ring(rule)).enumerate();
        let marked = nodes
            .filter(|(_, node)| starts.contains(node))
            .flat_map(|(position, _)| position..position + length)
            .collect();
        let grammar = Grammar::assemble(sequitur.bodies(&numbers), vec![0])
            .expect("the start of a valid trace is valid");
        Stage { grammar, numbers, events_read, last_move, violation, marked }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::Symbol;

    #[test]
    fn every_stage_expands_to_what_was_read_and_marks_a_true_violation() {
        let suite = crate::open("demo-data/toolz.json").unwrap().suite;
        let replay = Replay::new(suite.grammar.events_in(RuleId::START, 0..400));
        let mut kinds = std::collections::HashSet::new();
        for moves in 0..=replay.moves() {
            let Stage { grammar, numbers, events_read, violation, marked, .. } = replay.stage(moves);
            assert!(
                grammar
                    .events_in(RuleId::START, 0..u64::MAX)
                    .eq(replay.events[..events_read].iter().copied())
            );
            let symbols: Vec<_> = marked.iter().map(|&position| grammar.symbol(position)).collect();
            match (violation, symbols.as_slice()) {
                (None, []) => {}
                (Some(Violation::UsedOnce(number)), &[symbol @ Symbol::Rule(rule)]) => {
                    assert_eq!((numbers[rule], grammar.uses(symbol).len()), (number, 1))
                }
                (Some(_), [a, b, c, d]) => assert_eq!((a, b), (c, d)),
                other => panic!("{other:?}"),
            }
            kinds.extend(violation.as_ref().map(std::mem::discriminant));
        }
        assert_eq!((kinds.len(), replay.stage(replay.moves()).events_read), (3, 400));
    }
}
