//! SEQUITUR one move at a time, for teaching. It drives the same code that compresses the traces.

use super::sequitur::{Repair, Sequitur};
use super::{Event, Grammar};
use crate::util::ids::RuleId;

/// Each stage is replayed from the start, which stays within a frame for so many events.
const MOST_EVENTS: usize = 20_000;

/// A move. Rules have the numbers that they were made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    Read(Event),
    Made(RuleId),
    Reused(RuleId),
    Inlined(RuleId),
}

/// What the next move must mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breach {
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
    pub deed: Option<Deed>,
    pub breach: Option<Breach>,
    /// The positions in breach: two digrams, or the one use of a rule.
    pub marked: Vec<usize>,
}

pub(crate) struct Replay {
    pub events: Vec<Event>,
    /// Whether the input went on past the limit.
    pub is_cut: bool,
    /// After each number of moves, from 0.
    pub is_in_breach: Vec<bool>,
}

#[derive(Default)]
struct Machine {
    sequitur: Sequitur,
    events_read: usize,
    repair: Option<Repair>,
}

impl Machine {
    fn advance(&mut self, events: &[Event]) -> Option<Deed> {
        let deed = match self.repair {
            Some(repair @ Repair::Make { .. }) => Deed::Made(self.sequitur.apply(repair)),
            Some(repair @ Repair::Reuse { .. }) => Deed::Reused(self.sequitur.apply(repair)),
            Some(repair @ Repair::Inline { .. }) => Deed::Inlined(self.sequitur.apply(repair)),
            None => {
                let event = *events.get(self.events_read)?;
                self.events_read += 1;
                self.sequitur.append(RuleId::START, event.into());
                Deed::Read(event)
            }
        };
        self.repair = self.sequitur.next_repair();
        Some(deed)
    }
}

impl Replay {
    pub fn new(mut input: impl Iterator<Item = Event>) -> Self {
        let (events, mut machine): (Vec<_>, _) =
            (input.by_ref().take(MOST_EVENTS).collect(), Machine::default());
        let breaches = std::iter::from_fn(|| machine.advance(&events).map(|_| machine.repair.is_some()));
        let is_in_breach = [false].into_iter().chain(breaches).collect();
        Self { events, is_cut: input.next().is_some(), is_in_breach }
    }

    pub fn moves(&self) -> usize {
        self.is_in_breach.len() - 1
    }

    pub fn stage(&self, moves: usize) -> Stage {
        let mut machine = Machine::default();
        let deed = std::iter::from_fn(|| machine.advance(&self.events)).take(moves).last();
        let Machine { sequitur, events_read, repair } = machine;
        let mut numbers = sequitur.reachable_rules();
        numbers.sort_unstable();
        let (breach, starts, length) = match repair {
            None => (None, vec![], 0),
            Some(Repair::Make { old, new }) => (Some(Breach::Repeated), vec![old, new], 2),
            Some(Repair::Reuse { at, rule }) => {
                (Some(Breach::Known(rule)), vec![at, sequitur.first_of(rule)], 2)
            }
            Some(Repair::Inline { at, rule }) => (Some(Breach::UsedOnce(rule)), vec![at], 1),
        };
        let nodes = numbers.iter().flat_map(|&rule| sequitur.ring(rule)).enumerate();
        let marked = nodes
            .filter(|(_, node)| starts.contains(node))
            .flat_map(|(position, _)| position..position + length)
            .collect();
        let grammar = Grammar::assemble(sequitur.bodies(&numbers), vec![0])
            .expect("the start of a valid trace is valid");
        Stage { grammar, numbers, events_read, deed, breach, marked }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::Symbol;

    #[test]
    fn every_stage_expands_to_what_was_read_and_marks_a_true_breach() {
        let suite = crate::open("demo-data/toolz.json").unwrap().suite;
        let replay = Replay::new(suite.grammar.events_in(RuleId::START, 0..400));
        let mut kinds = std::collections::HashSet::new();
        for moves in 0..=replay.moves() {
            let Stage { grammar, numbers, events_read, breach, marked, .. } = replay.stage(moves);
            assert!(
                grammar
                    .events_in(RuleId::START, 0..u64::MAX)
                    .eq(replay.events[..events_read].iter().copied())
            );
            let symbols: Vec<_> = marked.iter().map(|&position| grammar.symbol(position)).collect();
            match (breach, symbols.as_slice()) {
                (None, []) => {}
                (Some(Breach::UsedOnce(number)), &[symbol @ Symbol::Rule(rule)]) => {
                    assert_eq!((numbers[rule], grammar.uses(symbol).len()), (number, 1))
                }
                (Some(_), [a, b, c, d]) => assert_eq!((a, b), (c, d)),
                other => panic!("{other:?}"),
            }
            kinds.extend(breach.as_ref().map(std::mem::discriminant));
        }
        assert_eq!((kinds.len(), replay.stage(replay.moves()).events_read), (3, 400));
    }
}
