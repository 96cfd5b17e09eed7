//! The strategies that order tests, and their settings: `--phi1`, `--rescale`, `--reset` and `--seed`.

use std::fmt;
use std::str::FromStr;

use crate::util::choice::Choice;

/// A way to order tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Pan et al.'s Algorithm 1: by priority, recomputed as chains are covered.
    #[default]
    Dynamic,
    /// By first priority.
    Static,
    /// In dataset order.
    Original,
    /// Shuffled by the seed.
    Random,
    /// By number of chains.
    Total,
    /// By chains not yet covered, restoring all when no test adds one.
    Additional,
    /// Shortest first.
    Quickest,
    /// For the shortest time to the first failure: by the chance of exposing a fault, per second.
    Timed,
}

impl Choice for Strategy {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Dynamic, "dynamic", "by priority, recomputed after each pick"),
        (Self::Static, "static", "by first priority"),
        (Self::Original, "original", "in dataset order"),
        (Self::Random, "random", "shuffled by the seed"),
        (Self::Total, "total", "by how much each covers"),
        (Self::Additional, "additional", "by how much each adds to what is covered"),
        (Self::Quickest, "quickest", "shortest first"),
        (Self::Timed, "timed", "by how likely each is to fail, for the time that it takes"),
    ];
}

/// What a strategy compares tests by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Priority,
    Chains,
    Time,
    /// Fault score per second.
    FaultScorePerSecond,
    /// No property of the test: only its place in the dataset, or in a shuffle.
    FixedOrder,
}

impl Strategy {
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Dynamic | Self::Static => Measure::Priority,
            Self::Total | Self::Additional => Measure::Chains,
            Self::Quickest => Measure::Time,
            Self::Timed => Measure::FaultScorePerSecond,
            Self::Original | Self::Random => Measure::FixedOrder,
        }
    }

    /// Whether a pick changes the scores of the tests that wait.
    pub(crate) fn is_greedy(self) -> bool {
        matches!(self, Self::Dynamic | Self::Additional | Self::Timed)
    }
}

/// φ1, the share of coverage in a priority: a decimal from 0 to 1 of up to three places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phi(u16);

impl Phi {
    pub(crate) const ONE: u16 = 1000;

    /// `thousandths / 1000`, but at most 1.
    pub fn from_thousandths(thousandths: u16) -> Self {
        Self(thousandths.min(Self::ONE))
    }

    pub(crate) fn thousandths(self) -> u16 {
        self.0
    }

    pub(crate) fn value(self) -> f64 {
        f64::from(self.0) / f64::from(Self::ONE)
    }

    /// The share of risk.
    pub(crate) fn rest(self) -> Self {
        Self(Self::ONE - self.0)
    }
}

impl Default for Phi {
    fn default() -> Self {
        Self(Self::ONE / 2)
    }
}

impl fmt::Display for Phi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl FromStr for Phi {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(value) = text.parse::<f64>() {
            let phi = Self::from_thousandths((value * 1e3).round() as u16);
            if phi.value() == value {
                return Ok(phi);
            }
        }
        Err("give a decimal from 0 to 1 of up to three places, such as 0.25".into())
    }
}

/// How tests are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ordering {
    /// The way to order.
    pub strategy: Strategy,
    /// For `Dynamic` and `Static`.
    pub phi1: Phi,
    /// For `Dynamic`: take max N again before each pick.
    pub rescale: bool,
    /// For `Dynamic`: restore all chains when none is left, so that there is no tail.
    pub reset: bool,
    /// For `Random`.
    pub seed: u64,
}

impl Ordering {
    pub(crate) fn rescales(self) -> bool {
        self.rescale && self.strategy == Strategy::Dynamic
    }

    pub(crate) fn restores(self) -> bool {
        self.strategy == Strategy::Additional || (self.reset && self.strategy == Strategy::Dynamic)
    }
}
