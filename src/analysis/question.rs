//! What is asked of a suite: the changes, and the settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rank::Ordering;
use crate::model::edit::Edits;
use crate::model::options::{Faults, Scope, Select};
use crate::model::suite::Fault;
use crate::util::ids::{MethodId, TestId};

/// Something that was edited.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The body of a method.
    Method(MethodId),
}

/// A question for [`crate::ask`]. Start from the default, which ranks the whole suite.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// What has changed. With no change, all tests and all chains are ranked.
    pub changes: Vec<Change>,
    /// Which tests are candidates.
    pub select: Select,
    /// Whose chains must be covered.
    pub scope: Scope,
    /// How the candidates are ordered.
    pub ordering: Ordering,
    /// Which faults APFD counts.
    pub faults: Faults,
    /// Tests that run first, in this order, whether or not they are selected.
    pub pins: Vec<TestId>,
    /// Tests that are left out. This beats a pin.
    pub exclusions: Vec<TestId>,
    /// Values that replace the dataset's.
    pub past_faults: BTreeMap<MethodId, u32>,
    /// Values that replace the dataset's.
    pub fan_in: BTreeMap<MethodId, u32>,
    /// The start of an order of the user's own, to be scored. It has no effect on the ranking.
    pub(crate) own_order: Vec<TestId>,
    /// What was found to be edited. Its methods are among `changes`, unless the user has unmarked them.
    pub(crate) edits: Option<Arc<Edits>>,
    /// With no edit, only the tests that are pending anyway are selected, and not the whole suite.
    pub(crate) is_strict: bool,
}

impl Question {
    /// The same question as the dataset has it, if this one pins, leaves out or edits anything.
    pub(crate) fn without_what_ifs(&self) -> Option<Self> {
        let Self { select, scope, ordering, faults, is_strict, .. } = *self;
        let (changes, edits, own_order) = (self.changes.clone(), self.edits.clone(), self.own_order.clone());
        Some(Self {
            changes,
            select,
            scope,
            ordering,
            faults,
            own_order,
            edits,
            is_strict,
            ..Self::default()
        })
        .filter(|plain| plain != self)
    }

    /// These edits take the place of the earlier ones. Methods that the user has marked stay marked.
    pub(crate) fn with_edits(self, edits: Option<Arc<Edits>>) -> Self {
        let mut methods = self.own_marks();
        crate::util::lists::unite(&mut methods, edits.iter().flat_map(|edits| edits.methods()));
        Self { changes: methods.into_iter().map(Change::Method).collect(), edits, ..self }
    }

    /// The changed methods that no edit accounts for.
    pub(crate) fn own_marks(&self) -> Vec<MethodId> {
        let edited = self.edits.as_ref().map(|edits| edits.methods()).unwrap_or_default();
        self.changed_methods().into_iter().filter(|method| edited.binary_search(method).is_err()).collect()
    }

    pub(crate) fn drops(&self, fault: &Fault) -> bool {
        self.edits.as_ref().is_some_and(|edits| edits.drops(fault))
    }

    pub(crate) fn only_what_is_needed(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Whether the question is about a change. If not, all tests and all chains are ranked.
    pub(crate) fn has_change(&self) -> bool {
        let is_about_edits =
            |edits: &Arc<Edits>| self.is_strict || edits.named_by.is_some() || !edits.list.is_empty();
        !self.changes.is_empty() || self.edits.as_ref().is_some_and(is_about_edits)
    }

    /// The changed methods, in dataset order, each once.
    pub(crate) fn changed_methods(&self) -> Vec<MethodId> {
        let mut methods: Vec<_> = self.changes.iter().map(|&Change::Method(method)| method).collect();
        methods.sort_unstable();
        methods.dedup();
        methods
    }
}
