//! Finds the tests that rely on some shared work, directly or through other shared work.

use super::Suite;
use super::shared_work::SharedWork;
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::lists::Lists;

/// For each piece of shared work, the nearest wanted piece that it is or relies on.
#[derive(Debug)]
pub(crate) struct Dependents(Vec<Option<SharedWorkId>>);

impl Dependents {
    pub fn new(suite: &Suite, is_wanted: impl Fn(&SharedWork) -> bool) -> Self {
        Self::avoiding(suite, is_wanted, |_| false)
    }

    /// Only those that do not need to go through avoided work.
    pub fn avoiding(
        suite: &Suite,
        is_wanted: impl Fn(&SharedWork) -> bool,
        is_avoided: impl Fn(&SharedWork) -> bool,
    ) -> Self {
        let all = &suite.recording.shared_work;
        let mut queue: Vec<_> = SharedWorkId::all(all.len()).filter(|&id| is_wanted(&all[id])).collect();
        let mut origins = vec![None; all.len()];
        if queue.is_empty() {
            return Self(origins);
        }
        let edges = SharedWorkId::all(all.len())
            .flat_map(|user| all[user].dependencies.relies_on.iter().map(move |&used| (used, user)));
        let users = Lists::group(all.len(), edges);
        for &work in &queue {
            origins[work] = Some(work);
        }
        let mut next = 0;
        while let Some(&work) = queue.get(next) {
            for &user in &users[work] {
                if origins[user].is_none() && !is_avoided(&all[user]) {
                    origins[user] = origins[work];
                    queue.push(user);
                }
            }
            next += 1;
        }
        Self(origins)
    }

    /// The dependents of the shared work that runs any of the methods.
    pub fn running(suite: &Suite, methods: &[MethodId]) -> Self {
        Self::new(suite, |work| methods.iter().any(|method| work.runs.binary_search(method).is_ok()))
    }

    pub fn includes(&self, work: SharedWorkId) -> bool {
        self.0[work].is_some()
    }

    /// The wanted work that a test relies on, if any.
    pub fn origin(&self, suite: &Suite, test: TestId) -> Option<SharedWorkId> {
        suite.tests[test].dependencies.relies_on.iter().find_map(|&work| self.0[work])
    }

    /// The tests that rely on wanted work, each with that work.
    pub fn tests<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = (TestId, SharedWorkId)> + 'a {
        let count = if self.0.iter().any(Option::is_some) { suite.tests.len() } else { 0 };
        TestId::all(count).filter_map(|test| Some((test, self.origin(suite, test)?)))
    }
}
