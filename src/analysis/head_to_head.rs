//! One step of a ranking, as seen by a test that had to wait.

use super::rank::{Cause, Measure, Ranking, Standing, in_methods};

/// What put the winner first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decider {
    Pinned,
    Urgent,
    NoChainLeft,
    Tie,
    Coverage,
    Risk,
    Chains,
    Time,
    Stake,
    Order,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Duel {
    /// An index into the steps.
    pub step: usize,
    pub winner: Standing,
    pub loser: Standing,
    pub decider: Decider,
    /// By how much the winner's score is better, where scores decided.
    pub margin: Option<f64>,
    /// What coverage and risk each add to that margin, if it is one of priorities.
    pub terms: Option<[f64; 2]>,
}

impl Duel {
    pub fn new(ranking: &Ranking, step: usize, loser: Standing) -> Self {
        let (field, winner, cause) =
            (&ranking.field, ranking.steps[step].standing, ranking.steps[step].cause);
        let (strategy, phi) = (field.ordering.strategy, field.ordering.phi1);
        let terms = (field.priority(winner).zip(field.priority(loser))).map(|(won, lost)| {
            [phi.value() * (won.coverage - lost.coverage), phi.rest().value() * (won.risk - lost.risk)]
        });
        let times_richer = || in_methods(winner.tally.worth) / in_methods(loser.tally.worth);
        let times_quicker = || field.cost(loser.test).div_duration_f64(field.cost(winner.test));
        let decider = match strategy.measure() {
            _ if cause == Cause::Pinned => Decider::Pinned,
            _ if cause == Cause::Urgent => Decider::Urgent,
            Measure::Place => Decider::Order,
            _ if strategy.is_greedy() && cause != Cause::Tail && !loser.tally.is_live() => {
                Decider::NoChainLeft
            }
            _ if field.score(winner) == field.score(loser) => Decider::Tie,
            Measure::Priority if terms.is_some_and(|[coverage, risk]| coverage >= risk) => Decider::Coverage,
            Measure::Priority => Decider::Risk,
            Measure::Chains => Decider::Chains,
            Measure::Gain if times_richer() >= times_quicker() => Decider::Stake,
            Measure::Time | Measure::Gain => Decider::Time,
        };
        let is_scored = !cause.leads();
        let margin = field
            .value(winner)
            .zip(field.value(loser))
            .map(|(won, lost)| if decider == Decider::Tie { 0.0 } else { (won - lost).abs() });
        Self {
            step,
            winner,
            loser,
            decider,
            margin: margin.filter(|_| is_scored),
            terms: terms.filter(|_| is_scored),
        }
    }
}
