//! Collects the facts that explain one test's place in a ranking.
//!
//! A *what-if* is a trial change to the question, such as pinning a test or replacing a method's past faults.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::answer::{Answer, KeepGoing, ask_while};
use super::head_to_head::{Decider, HeadToHead};
use super::question::Question;
use super::rank::{Cause, Measure, Placeholder, Playback, Ranking, Score, as_fault_score};
use crate::model::options::Select;
use crate::model::suite::Suite;
use crate::util::ids::{ChainId, Id, MethodId, TestId};

/// A chain that counted towards the test's score when it was picked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScoredChain {
    /// `None` for the placeholder chain of an edit, or of a method that has no chains.
    pub chain: Option<ChainId>,
    /// A place in `Edits::list`.
    pub edit: Option<usize>,
    pub method: Option<MethodId>,
    /// How many earlier tests cover the chain.
    pub times_covered: u32,
    /// Its weight in the risk or, for `timed`, its discounted fault score.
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
            Self::PastFaults(method, count) => {
                question.past_faults.insert(method, count);
            }
            Self::Reset => question.ordering.reset = true,
            Self::Select(select) => question.select = select,
        }
    }
}

pub(crate) struct Why {
    pub test: TestId,
    /// The calls from the test down to its first changed method.
    pub path: Vec<MethodId>,
    /// The methods that the test runs.
    pub runs: Vec<MethodId>,
    /// A comparison with the winner of each earlier step.
    pub losses: Vec<HeadToHead>,
    /// How many candidates start with a better score.
    pub better_at_first: usize,
    /// Each earlier step that was the first to cover some of its chains, with those chains. Largest first.
    pub covered_earlier: Vec<(usize, Vec<ChainId>)>,
    pub scored_chains: Vec<ScoredChain>,
    /// The place that the test would have under each what-if.
    pub what_ifs: Vec<(WhatIf, Option<usize>)>,
    /// The other test, and the step at which one was put before the other if both are ranked.
    pub versus: Option<(TestId, Option<HeadToHead>)>,
}

impl Why {
    /// All but the what-ifs, each of which takes as long as the answer did.
    pub fn new(suite: &Suite, answer: &Answer, test: TestId, versus: Option<TestId>) -> Self {
        let ranking = &answer.ranking;
        let mut why = Self {
            test,
            path: answer.path_to_change(suite, test),
            runs: suite.methods_run(test).to_vec(),
            losses: Vec::new(),
            better_at_first: 0,
            covered_earlier: Vec::new(),
            scored_chains: Vec::new(),
            what_ifs: Vec::new(),
            versus: versus.map(|other| (other, compare_pair(ranking, test, other))),
        };
        if let Some(place) = ranking.place(test) {
            why.read_log(suite, ranking, place);
        }
        why
    }

    /// `None` if it is cancelled.
    pub fn with_what_ifs(
        mut self,
        suite: &Suite,
        answer: &Answer,
        keep_going: KeepGoing<'_>,
    ) -> Option<Self> {
        for what_if in self.likely_what_ifs(answer) {
            let mut question = answer.question.clone();
            what_if.apply(&mut question);
            self.what_ifs.push((what_if, ask_while(suite, &question, keep_going)?.ranking.place(self.test)));
        }
        Some(self)
    }

    /// How many of the steps just before its own it has lost in a tie.
    pub fn lost_ties(&self) -> usize {
        self.losses.iter().rev().take_while(|loss| loss.decider == Decider::Tie).count()
    }

    fn read_log(&mut self, suite: &Suite, ranking: &Ranking, place: usize) {
        let (candidates, mut playback) = (&ranking.candidates, Playback::new(ranking));
        let first = candidates.sort_key(candidates.initial_score(self.test));
        self.better_at_first = candidates
            .tests
            .iter()
            .filter(|&&other| candidates.sort_key(candidates.initial_score(other)) > first)
            .count();
        self.losses = (0..place)
            .map(|step| HeadToHead::new(ranking, step, score_at(&mut playback, ranking, step, self.test)))
            .collect();
        playback.seek_choice(ranking, place);
        let keeps_all = !candidates.ordering.strategy.is_greedy()
            || ranking.steps[place].cause == Cause::Tail
            || candidates.fault_scores.is_some();
        let mut covered_earlier: BTreeMap<usize, Vec<ChainId>> = BTreeMap::new();
        for id in ranking.chains_of(self.test) {
            let (chain, times_covered) =
                (candidates.is_in_scope(id).then_some(id), playback.times_covered(id));
            if let Some(step) =
                chain.and_then(|chain| ranking.first_covering_step(chain, ranking.round_start(place)..place))
            {
                covered_earlier.entry(step).or_default().push(id);
            }
            let (method, edit) = match &candidates.fault_scores {
                Some(fault_scores) if chain.is_none() => {
                    match fault_scores.placeholders[id.index() - suite.chains.len()] {
                        Placeholder::Method(method) => (Some(method), None),
                        Placeholder::Edit(edit) => (None, Some(edit)),
                    }
                }
                _ => (suite.chains[id].method, None),
            };
            let weight = match &candidates.fault_scores {
                Some(fault_scores) => as_fault_score(fault_scores.left(id, times_covered)),
                None => method.map_or(0.0, |method| candidates.weights.weight(method)),
            };
            if keeps_all || times_covered == 0 {
                self.scored_chains.push(ScoredChain { chain, edit, method, times_covered, weight });
            }
        }
        self.scored_chains.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.covered_earlier = covered_earlier.into_iter().collect();
        self.covered_earlier.sort_by_key(|(_, chains)| Reverse(chains.len()));
    }

    /// The what-ifs that are most likely to move the test.
    fn likely_what_ifs(&self, answer: &Answer) -> Vec<WhatIf> {
        let (question, ranking) = (&answer.question, &answer.ranking);
        let Some(place) = ranking.place(self.test) else {
            if question.exclusions.contains(&self.test) {
                return Vec::new();
            }
            let wider =
                [Select::Impacted, Select::All].into_iter().filter(|&select| select != question.select);
            return wider.map(WhatIf::Select).collect();
        };
        let (strategy, weights) = (question.ordering.strategy, &ranking.candidates.weights);
        let is_priority = strategy.measure() == Measure::Priority;
        let mut fan_in_sums: BTreeMap<MethodId, u64> = BTreeMap::new();
        for method in self.scored_chains.iter().filter_map(|scored| scored.method) {
            *fan_in_sums.entry(method).or_default() += u64::from(weights.fan_in[method]);
        }
        let heaviest = fan_in_sums.into_iter().max_by_key(|&(method, sum)| (sum, Reverse(method)));
        let mut what_ifs = Vec::new();
        if strategy.is_greedy()
            && let Some((step, _)) = self.covered_earlier.first()
        {
            what_ifs.push(WhatIf::Exclude(ranking.steps[*step].test()));
        }
        if is_priority
            && place > 0
            && let Some((method, _)) = heaviest
        {
            what_ifs.push(WhatIf::PastFaults(method, weights.past_faults[method].saturating_add(1)));
        }
        if is_priority && ranking.steps[place].cause == Cause::Tail && !question.ordering.reset {
            what_ifs.push(WhatIf::Reset);
        }
        what_ifs
    }
}

/// The test's score when `steps[step]` was chosen.
fn score_at(playback: &mut Playback, ranking: &Ranking, step: usize, test: TestId) -> Score {
    if ranking.steps[step].cause == Cause::Tail || !ranking.candidates.ordering.strategy.is_greedy() {
        return ranking.candidates.initial_score(test);
    }
    playback.seek_choice(ranking, step);
    playback.score(ranking, test)
}

/// The step that put one of two ranked tests before the other.
pub(crate) fn compare_pair(ranking: &Ranking, one: TestId, other: TestId) -> Option<HeadToHead> {
    if one == other {
        return None;
    }
    let places = (ranking.place(one)?, ranking.place(other)?);
    let (step, later) = if places.0 < places.1 { (places.0, other) } else { (places.1, one) };
    Some(HeadToHead::new(ranking, step, score_at(&mut Playback::new(ranking), ranking, step, later)))
}
