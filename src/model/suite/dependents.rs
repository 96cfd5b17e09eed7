//! What tests owe to the imports, fixtures and processes that they share.

use super::{SharedWork, Suite};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::lists::Lists;

/// For each setup, the nearest one with some property that it is or inherits.
#[derive(Debug)]
pub(crate) struct Dependents(Vec<Option<SharedWorkId>>);

impl Dependents {
    pub fn new(suite: &Suite, has_property: impl Fn(&SharedWork) -> bool) -> Self {
        let shared_work = &suite.recording.shared_work;
        let mut found: Vec<_> =
            SharedWorkId::all(shared_work.len()).filter(|&id| has_property(&shared_work[id])).collect();
        let mut origins = vec![None; shared_work.len()];
        if found.is_empty() {
            return Self(origins);
        }
        let links = SharedWorkId::all(shared_work.len())
            .flat_map(|heir| shared_work[heir].dependencies.relies_on.iter().map(move |&work| (work, heir)));
        let heirs = Lists::group(shared_work.len(), links);
        found.iter().for_each(|&id| origins[id] = Some(id));
        let mut next = 0;
        while let Some(&work) = found.get(next) {
            for &heir in &heirs[work] {
                if origins[heir].is_none() {
                    origins[heir] = origins[work];
                    found.push(heir);
                }
            }
            next += 1;
        }
        Self(origins)
    }

    pub fn running(suite: &Suite, methods: &[MethodId]) -> Self {
        Self::new(suite, |work| methods.iter().any(|method| work.runs.binary_search(method).is_ok()))
    }

    pub fn origin(&self, suite: &Suite, test: TestId) -> Option<SharedWorkId> {
        suite.tests[test].dependencies.relies_on.iter().find_map(|&work| self.0[work])
    }

    /// The tests that inherit such a setup, each with that setup.
    pub fn tests<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = (TestId, SharedWorkId)> + 'a {
        let count = if self.0.iter().any(Option::is_some) { suite.tests.len() } else { 0 };
        TestId::all(count).filter_map(|test| Some((test, self.origin(suite, test)?)))
    }
}
