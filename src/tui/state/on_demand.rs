//! Details of the answer that are slow to compute, and so are computed only while a view shows them.

use std::sync::Arc;

use crate::analysis::compare::Comparison;
use crate::analysis::why::Why;
use crate::page::{Page, Table};
use crate::util::ids::TestId;

/// A test to explain, and another to set against it.
pub(in crate::tui) type Pair = (TestId, Option<TestId>);

#[derive(Default)]
pub(in crate::tui) struct OnDemand {
    /// The `asked_` fields tell which details have been requested for the present answer.
    pub asked_why: Option<Pair>,
    pub asked_comparison: bool,
    pub asked_estimates: bool,
    pub why: Option<Arc<Why>>,
    pub comparison_is_current: bool,
    /// This and the fields below may be stale. They stay on screen until they are replaced.
    pub why_page: Page,
    pub comparison: Option<Arc<Comparison>>,
    pub estimates: Option<Table>,
}

impl OnDemand {
    pub fn mark_stale(&mut self) {
        *self = Self {
            why_page: std::mem::take(&mut self.why_page),
            comparison: self.comparison.take(),
            estimates: self.estimates.take(),
            ..Self::default()
        };
    }
}

/// How the Compare view shows its curves.
#[derive(Clone, Copy, Default)]
pub(in crate::tui) struct Chart {
    pub by_time: bool,
    pub is_zoomed: bool,
}
