//! The facts behind one test's place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::answer::{Answer, Wanted, ask_while};
use super::head_to_head::Duel;
use super::question::Question;
use super::rank::{Cause, Measure, Playback, Ranking, Standing, faded, in_methods};
use crate::model::options::Select;
use crate::model::suite::Suite;
use crate::util::ids::{ChainId, Id, MethodId, TestId};

/// A chain that counted when the test was placed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    /// `None` where running a method stands in for the chains that it lacks.
    pub chain: Option<ChainId>,
    pub method: Option<MethodId>,
    /// How many earlier tests cover it.
    pub times_taken: u32,
    /// Its weight in the risk or, for `timed`, what is left of its stake.
    pub weight: f64,
}

/// A change to the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WhatIf {
    Exclude(TestId),
    PastFaults(MethodId, u32),
    Reset,
    Select(Select),
}

impl WhatIf {
    pub fn apply(self, question: &mut Question) {
        match self {
            Self::Exclude(test) => question.exclusions.push(test),
            Self::PastFaults(method, count) => _ = question.past_faults.insert(method, count),
            Self::Reset => question.ordering.reset = true,
            Self::Select(select) => question.select = select,
        }
    }
}

pub(crate) struct Why {
    pub test: TestId,
    /// The calls from the test down to its first changed method.
    pub path: Vec<MethodId>,
    pub runs: Vec<MethodId>,
    /// Each step before its own.
    pub duels: Vec<Duel>,
    /// How many candidates start with a better score.
    pub better_at_first: usize,
    /// The earlier steps that were the first to cover its chains, those that took most first.
    pub takings: Vec<(usize, Vec<ChainId>)>,
    pub holdings: Vec<Holding>,
    /// The index that it would have after each edit.
    pub what_ifs: Vec<(WhatIf, Option<usize>)>,
    /// The other test, and the step at which one was put before the other if both are ranked.
    pub versus: Option<(TestId, Option<Duel>)>,
}

impl Why {
    /// `None` if `is_wanted` turns false on the way.
    pub fn new(
        suite: &Suite,
        answer: &Answer,
        test: TestId,
        versus: Option<TestId>,
        is_wanted: Wanted<'_>,
    ) -> Option<Self> {
        let (ranking, grammar) = (&answer.ranking, &suite.grammar);
        let span = grammar.span(test);
        let change =
            answer.impact.marks.next_call(grammar, span.start).filter(|call| span.contains(&call.offset));
        let path = change
            .into_iter()
            .flat_map(|call| grammar.stack_at(call.offset + 1))
            .map(|call| call.method)
            .collect();
        let mut why = Self {
            test,
            path,
            runs: suite.methods_run(test).to_vec(),
            duels: Vec::new(),
            better_at_first: 0,
            takings: Vec::new(),
            holdings: Vec::new(),
            what_ifs: Vec::new(),
            versus: versus.map(|other| (other, duel_between(ranking, test, other))),
        };
        if let Some(place) = ranking.place(test) {
            why.read_log(suite, ranking, place);
        }
        for edit in why.telling_edits(answer) {
            let mut question = answer.question.clone();
            edit.apply(&mut question);
            why.what_ifs.push((edit, ask_while(suite, &question, is_wanted)?.ranking.place(test)));
        }
        Some(why)
    }

    fn read_log(&mut self, suite: &Suite, ranking: &Ranking, place: usize) {
        let (field, mut playback) = (&ranking.field, Playback::new(ranking));
        let first = field.score(field.first_standing(self.test));
        self.better_at_first = field
            .candidates
            .iter()
            .filter(|&&other| field.score(field.first_standing(other)) > first)
            .count();
        self.duels = (0..place)
            .map(|step| Duel::new(ranking, step, standing_at(&mut playback, ranking, step, self.test)))
            .collect();
        playback.seek_choice(ranking, place);
        let keeps_all = !field.ordering.strategy.is_greedy()
            || ranking.steps[place].cause == Cause::Tail
            || field.stakes.is_some();
        let mut takings: BTreeMap<usize, Vec<ChainId>> = BTreeMap::new();
        for id in ranking.chains_of(self.test) {
            let (chain, times_taken) = (field.is_in_scope(id).then_some(id), playback.times_taken(id));
            if let Some(step) =
                chain.and_then(|chain| ranking.taker(chain, ranking.round_start(place)..place))
            {
                takings.entry(step).or_default().push(id);
            }
            let method = match &field.stakes {
                Some(stakes) if chain.is_none() => Some(stakes.stand_ins[id.index() - suite.chains.len()]),
                _ => suite.chains[id].method,
            };
            let weight = match &field.stakes {
                Some(stakes) => in_methods(faded(stakes.of_chain[id], times_taken)),
                None => method.map_or(0.0, |method| field.weights.weight(method)),
            };
            self.holdings.extend((keeps_all || times_taken == 0).then_some(Holding {
                chain,
                method,
                times_taken,
                weight,
            }));
        }
        self.holdings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.takings = takings.into_iter().collect();
        self.takings.sort_by_key(|(_, chains)| Reverse(chains.len()));
    }

    /// The edits that are most likely to move it.
    fn telling_edits(&self, answer: &Answer) -> Vec<WhatIf> {
        let (question, ranking) = (&answer.question, &answer.ranking);
        let Some(place) = ranking.place(self.test) else {
            let wider =
                [Select::Impacted, Select::All].into_iter().filter(|&select| select != question.select);
            return wider.filter(|_| !question.exclusions.contains(&self.test)).map(WhatIf::Select).collect();
        };
        let (strategy, weights) = (question.ordering.strategy, &ranking.field.weights);
        let is_priority = strategy.measure() == Measure::Priority;
        let mut chains_by_method: BTreeMap<MethodId, u64> = BTreeMap::new();
        for method in self.holdings.iter().filter_map(|holding| holding.method) {
            *chains_by_method.entry(method).or_default() += u64::from(weights.fan_in[method]);
        }
        let lever = chains_by_method
            .into_iter()
            .filter(|_| is_priority && place > 0)
            .max_by_key(|&(method, pull)| (pull, Reverse(method)));
        let edits = [
            self.takings
                .first()
                .filter(|_| strategy.is_greedy())
                .map(|(step, _)| WhatIf::Exclude(ranking.steps[*step].test())),
            lever
                .map(|(method, _)| WhatIf::PastFaults(method, weights.past_faults[method].saturating_add(1))),
            (is_priority && ranking.steps[place].cause == Cause::Tail && !question.ordering.reset)
                .then_some(WhatIf::Reset),
        ];
        edits.into_iter().flatten().collect()
    }
}

/// What the test was judged by when `steps[step]` was chosen.
fn standing_at(playback: &mut Playback, ranking: &Ranking, step: usize, test: TestId) -> Standing {
    if ranking.steps[step].cause == Cause::Tail || !ranking.field.ordering.strategy.is_greedy() {
        return ranking.field.first_standing(test);
    }
    playback.seek_choice(ranking, step);
    playback.standing(ranking, test)
}

fn duel_between(ranking: &Ranking, one: TestId, other: TestId) -> Option<Duel> {
    let places = (ranking.place(one)?, ranking.place(other).filter(|_| one != other)?);
    let (step, later) = if places.0 < places.1 { (places.0, other) } else { (places.1, one) };
    Some(Duel::new(ranking, step, standing_at(&mut Playback::new(ranking), ranking, step, later)))
}
