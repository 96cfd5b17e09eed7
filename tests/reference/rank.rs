//! Ranking that works out every waiting test's score again before each greedy pick, in exact fractions.

use std::cmp::{Ordering, Reverse};

use whytest::{Cause, MethodId, Question, Strategy};

use super::raw::RawSuite;

pub struct Step {
    pub test: usize,
    pub cause: Cause,
    pub removed: Vec<usize>,
    /// The priority, its coverage and its risk.
    pub priority: Option<[f64; 3]>,
}

/// Above and below. A share of nothing counts as 0.
#[derive(Clone, Copy)]
struct Fraction(i128, i128);

impl Fraction {
    fn share(part: i128, whole: i128) -> Self {
        if whole == 0 { Self(0, 1) } else { Self(part, whole) }
    }

    fn value(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }

    fn compare(self, other: Self) -> Ordering {
        (self.0 * other.1).cmp(&(other.0 * self.1))
    }
}

/// The chains that a test still has: how many, and the sum of their ME × CM.
#[derive(Clone, Copy)]
struct Left {
    test: usize,
    chains: i128,
    worth: u64,
}

struct Ranker<'a> {
    suite: &'a RawSuite,
    strategy: Strategy,
    phi1_thousandths: i128,
    /// ME × CM of each chain.
    worth: Vec<u64>,
    /// max ME × max CM.
    scale: i128,
    median_seconds: f64,
    to_cover: Vec<bool>,
    waiting: Vec<usize>,
    steps: Vec<Step>,
}

pub fn rank(suite: &RawSuite, question: &Question, candidates: &[usize], in_scope: &[bool]) -> Vec<Step> {
    let ordering = question.ordering;
    let is_dynamic = ordering.strategy == Strategy::Dynamic;
    let is_greedy = is_dynamic || ordering.strategy == Strategy::Additional;
    let rescales = is_dynamic && ordering.rescale;
    let restores = is_greedy && (ordering.reset || !is_dynamic);

    let mut ranker = Ranker::new(suite, question, candidates, in_scope);
    let mut firsts = ranker.left_of_waiting();
    let first_most = most_chains(&firsts);
    let mut most = first_most;

    for pin in &question.pins {
        let left = if is_greedy { ranker.left_of_waiting() } else { firsts.clone() };
        let Some(&pinned) = left.iter().find(|left| left.test == pin.0 as usize) else { continue };
        if rescales {
            most = most_chains(&left);
        }
        ranker.pick(pinned, most, Cause::Pinned);
        firsts.retain(|left| left.test != pinned.test);
    }

    while is_greedy && !ranker.waiting.is_empty() {
        let mut left = ranker.left_of_waiting();
        if restores && most_chains(&left) == 0 {
            ranker.to_cover = in_scope.to_vec();
            left = ranker.left_of_waiting();
            most = most_chains(&left);
        } else if rescales {
            most = most_chains(&left);
        }
        left.retain(|left| left.chains > 0);
        let scores: Vec<Fraction> = left.iter().map(|&left| ranker.score(left, most)).collect();
        let best =
            (0..left.len()).max_by(|&a, &b| scores[a].compare(scores[b]).then(Reverse(a).cmp(&Reverse(b))));
        let Some(best) = best else { break };
        let is_tie = scores[best + 1..].iter().any(|score| score.compare(scores[best]).is_eq());
        ranker.pick(left[best], most, if is_tie { Cause::Tie } else { Cause::Priority });
    }

    firsts.retain(|left| ranker.waiting.binary_search(&left.test).is_ok());
    let mut rest: Vec<_> = firsts.into_iter().map(|left| (left, ranker.score(left, first_most))).collect();
    rest.sort_by(|a, b| b.1.compare(a.1));
    for (place, &(left, score)) in rest.iter().enumerate() {
        let cause = match ordering.strategy {
            _ if is_greedy => Cause::Tail,
            Strategy::Original | Strategy::Random => Cause::Order,
            _ if rest.get(place + 1).is_some_and(|next| next.1.compare(score).is_eq()) => Cause::Tie,
            _ => Cause::Priority,
        };
        ranker.pick(left, first_most, cause);
    }
    ranker.steps
}

fn most_chains(tests: &[Left]) -> i128 {
    tests.iter().map(|left| left.chains).max().unwrap_or(0)
}

impl<'a> Ranker<'a> {
    fn new(suite: &'a RawSuite, question: &Question, candidates: &[usize], in_scope: &[bool]) -> Self {
        let (past_faults, fan_in): (Vec<u64>, Vec<u64>) = ((0..).map(MethodId).zip(&suite.methods))
            .map(|(id, method)| {
                let past_faults = *question.past_faults.get(&id).unwrap_or(&method.past_faults);
                (u64::from(past_faults), u64::from(*question.fan_in.get(&id).unwrap_or(&method.fan_in)))
            })
            .unzip();
        let most_fan_in =
            (0..fan_in.len()).filter(|&method| past_faults[method] >= 1).map(|method| fan_in[method]).max();
        let mut times: Vec<f64> = candidates.iter().filter_map(|&test| suite.tests[test].seconds).collect();
        times.sort_by(f64::total_cmp);
        let phi1: f64 = question.ordering.phi1.to_string().parse().expect("phi1 prints as a decimal");
        Self {
            suite,
            strategy: question.ordering.strategy,
            phi1_thousandths: (phi1 * 1000.0).round() as i128,
            worth: (suite.chain_owners.iter())
                .map(|owner| owner.map_or(0, |method| past_faults[method] * fan_in[method]))
                .collect(),
            scale: (past_faults.iter().max().unwrap_or(&0) * most_fan_in.unwrap_or(0)).into(),
            median_seconds: match times.len() {
                0 => 0.0,
                odd if odd % 2 == 1 => times[odd / 2],
                even => (times[even / 2 - 1] + times[even / 2]) / 2.0,
            },
            to_cover: in_scope.to_vec(),
            waiting: candidates.to_vec(),
            steps: Vec::new(),
        }
    }

    fn chains_left(&self, test: usize) -> impl Iterator<Item = usize> {
        self.suite.tests[test].covers.iter().copied().filter(|&chain| self.to_cover[chain])
    }

    fn left_of_waiting(&self) -> Vec<Left> {
        let left = |&test: &usize| {
            let (chains, worth) = (self.chains_left(test))
                .fold((0_u64, 0), |(chains, worth), chain| (chains + 1, worth + self.worth[chain]));
            Left { test, chains: chains.into(), worth }
        };
        self.waiting.iter().map(left).collect()
    }

    fn priority(&self, left: Left, most: i128) -> [Fraction; 3] {
        let coverage = Fraction::share(left.chains, most);
        let risk = Fraction::share(left.worth.into(), left.chains * self.scale);
        let phi1 = self.phi1_thousandths;
        let above = phi1 * coverage.0 * risk.1 + (1000 - phi1) * risk.0 * coverage.1;
        [Fraction(above, 1000 * coverage.1 * risk.1), coverage, risk]
    }

    fn score(&self, left: Left, most: i128) -> Fraction {
        match self.strategy {
            Strategy::Dynamic | Strategy::Static => self.priority(left, most)[0],
            Strategy::Total | Strategy::Additional => Fraction(left.chains, 1),
            Strategy::Quickest => {
                let seconds = self.suite.tests[left.test].seconds.unwrap_or(self.median_seconds);
                Fraction(-(seconds * 1e9).round() as i128, 1)
            }
            Strategy::Original | Strategy::Random => Fraction(0, 1),
            other => panic!("the reference has no score for {other:?}"),
        }
    }

    fn pick(&mut self, left: Left, most: i128, cause: Cause) {
        let removed: Vec<usize> =
            if cause == Cause::Tail { Vec::new() } else { self.chains_left(left.test).collect() };
        for &chain in removed.iter() {
            self.to_cover[chain] = false;
        }
        if let Ok(place) = self.waiting.binary_search(&left.test) {
            self.waiting.remove(place);
        }
        let has_priority = matches!(self.strategy, Strategy::Dynamic | Strategy::Static);
        let priority = has_priority.then(|| self.priority(left, most).map(Fraction::value));
        self.steps.push(Step { test: left.test, cause, removed, priority });
    }
}
