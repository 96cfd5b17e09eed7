//! What tests owe to the imports, fixtures and processes that they share.

use super::{Setup, Suite};
use crate::ids::{Id, MethodId, SetupId, TestId};
use crate::lists::Lists;

/// For each setup, the nearest one with some property that it is or inherits.
#[derive(Debug)]
pub(crate) struct Descent(Vec<Option<SetupId>>);

impl Descent {
    pub fn new(suite: &Suite, has_property: impl Fn(&Setup) -> bool) -> Self {
        let setups = &suite.recording.setups;
        let mut found: Vec<_> = SetupId::all(setups.len()).filter(|&id| has_property(&setups[id])).collect();
        let mut origins = vec![None; setups.len()];
        if found.is_empty() {
            return Self(origins);
        }
        let links = SetupId::all(setups.len())
            .flat_map(|heir| setups[heir].needs.inherits.iter().map(move |&setup| (setup, heir)));
        let heirs = Lists::group(setups.len(), links);
        found.iter().for_each(|&id| origins[id] = Some(id));
        let mut next = 0;
        while let Some(&setup) = found.get(next) {
            for &heir in &heirs[setup] {
                if origins[heir].is_none() {
                    origins[heir] = origins[setup];
                    found.push(heir);
                }
            }
            next += 1;
        }
        Self(origins)
    }

    pub fn running(suite: &Suite, methods: &[MethodId]) -> Self {
        Self::new(suite, |setup| methods.iter().any(|method| setup.runs.binary_search(method).is_ok()))
    }

    pub fn origin(&self, suite: &Suite, test: TestId) -> Option<SetupId> {
        suite.tests[test].needs.inherits.iter().find_map(|&setup| self.0[setup])
    }

    /// The tests that inherit such a setup, each with that setup.
    pub fn tests<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = (TestId, SetupId)> + 'a {
        let count = if self.0.iter().any(Option::is_some) { suite.tests.len() } else { 0 };
        TestId::all(count).filter_map(|test| Some((test, self.origin(suite, test)?)))
    }
}
