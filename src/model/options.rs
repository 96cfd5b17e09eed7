//! How far a question reaches: which tests, which chains and which faults.

use crate::util::choice::Choice;

/// Which tests are candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Select {
    /// Those that run a changed method.
    #[default]
    Changed,
    /// Those that run any method of the impact set.
    Impacted,
    /// Every test.
    All,
}

impl Choice for Select {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Changed, "changed", "tests that run a changed method"),
        (Self::Impacted, "impacted", "tests that run any method of the impact set"),
        (Self::All, "all", "every test"),
    ];
}

/// Whose chains must be covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The impact set's and the changed methods'.
    #[default]
    Impact,
    /// The changed methods'.
    Changed,
    /// Every chain, also one that names no method.
    All,
}

impl Choice for Scope {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Impact, "impact", "cover the impact set and the changed methods"),
        (Self::Changed, "changed", "cover the changed methods"),
        (Self::All, "all", "cover everything"),
    ];
}

/// Which faults APFD counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Faults {
    /// Every fault that a ranked test detects.
    #[default]
    All,
    /// Only those in changed methods.
    Changed,
}

impl Choice for Faults {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::All, "all", "count every fault that a ranked test detects"),
        (Self::Changed, "changed", "count only faults in changed methods"),
    ];
}
