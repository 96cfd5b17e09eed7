//! Compares the test that a step picked with one that had to wait, and names what decided between them.

use super::rank::{Cause, Measure, Ranking, Score, as_fault_score};

/// The reason why the winner went first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decider {
    Pinned,
    Urgent,
    /// The loser had no uncovered chain left.
    NoChainLeft,
    Tie,
    Coverage,
    Risk,
    Chains,
    Time,
    FaultScore,
    /// The dataset's order, or a shuffle of it.
    Order,
}

/// A head-to-head comparison of two tests at one step of a ranking.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeadToHead {
    /// An index into the steps.
    pub step: usize,
    pub winner: Score,
    pub loser: Score,
    pub decider: Decider,
    /// By how much the winner's score is better, where scores decided.
    pub margin: Option<f64>,
    /// What coverage and risk each add to that margin, if the scores are priorities.
    pub terms: Option<[f64; 2]>,
}

impl HeadToHead {
    pub fn new(ranking: &Ranking, step: usize, loser: Score) -> Self {
        let (candidates, winner, cause) =
            (&ranking.candidates, ranking.steps[step].score, ranking.steps[step].cause);
        let (strategy, phi) = (candidates.ordering.strategy, candidates.ordering.phi1);
        let terms = (candidates.priority(winner).zip(candidates.priority(loser))).map(|(won, lost)| {
            [phi.value() * (won.coverage - lost.coverage), phi.rest().value() * (won.risk - lost.risk)]
        });
        let fault_score_ratio = || as_fault_score(winner.tally.weight) / as_fault_score(loser.tally.weight);
        let speed_ratio = || candidates.cost(loser).div_duration_f64(candidates.cost(winner));
        let decider = match strategy.measure() {
            _ if cause == Cause::Pinned => Decider::Pinned,
            _ if cause == Cause::Urgent => Decider::Urgent,
            Measure::FixedOrder => Decider::Order,
            _ if strategy.is_greedy() && cause != Cause::Tail && !loser.tally.adds_coverage() => {
                Decider::NoChainLeft
            }
            _ if candidates.sort_key(winner) == candidates.sort_key(loser) => Decider::Tie,
            Measure::Priority if terms.is_some_and(|[coverage, risk]| coverage >= risk) => Decider::Coverage,
            Measure::Priority => Decider::Risk,
            Measure::Chains => Decider::Chains,
            Measure::FaultScorePerSecond if fault_score_ratio() >= speed_ratio() => Decider::FaultScore,
            Measure::Time | Measure::FaultScorePerSecond => Decider::Time,
        };
        if cause.skips_scoring() {
            return Self { step, winner, loser, decider, margin: None, terms: None };
        }
        let margin = candidates
            .value(winner)
            .zip(candidates.value(loser))
            .map(|(won, lost)| if decider == Decider::Tie { 0.0 } else { (won - lost).abs() });
        Self { step, winner, loser, decider, margin, terms }
    }
}
