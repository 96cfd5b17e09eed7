//! Which tests, and which shared work, reached which statements of a method.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};

/// A set of lines in one method, and all that reached exactly those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Route {
    /// Sorted. Empty if they are not known, so that any line may have been reached.
    pub lines: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestId>,
    /// An import comes with the line of its own statement that led here. Other work has 0.
    #[serde(rename = "setups", skip_serializing_if = "Vec::is_empty")]
    pub work: Vec<(SharedWorkId, u32)>,
}

impl Route {
    /// Whether all that it names lies within so many tests and so much shared work.
    pub fn is_within(&self, tests: usize, work: usize) -> bool {
        self.tests.iter().all(|test| test.index() < tests)
            && self.work.iter().all(|(id, _)| id.index() < work)
    }

    pub fn reaches(&self, wanted: &BTreeSet<u32>) -> bool {
        if self.lines.is_empty() {
            return !wanted.is_empty();
        }
        self.lines.iter().any(|line| wanted.contains(line))
    }
}

/// If a method is here, then every test and all work that runs it is on one of its routes.
pub(crate) type Routes = BTreeMap<MethodId, Vec<Route>>;

/// What takes a route.
#[derive(Clone, Copy)]
pub(crate) enum Visitor {
    Test(TestId),
    Work(SharedWorkId, u32),
}

#[derive(Default)]
pub(crate) struct RoutesBuilder(FxHashMap<MethodId, BTreeMap<Vec<u32>, Route>>);

impl RoutesBuilder {
    pub fn add(&mut self, method: MethodId, lines: &[u32], visitor: Visitor) {
        let routes = self.0.entry(method).or_default();
        let route = match routes.get_mut(lines) {
            Some(route) => route,
            None => routes.entry(lines.to_vec()).or_default(),
        };
        match visitor {
            Visitor::Test(test) => route.tests.push(test),
            Visitor::Work(work, step) => route.work.push((work, step)),
        }
    }

    /// Leaves out the methods of which no line is known.
    pub fn finish(self) -> Routes {
        let complete = |(lines, mut route): (Vec<u32>, Route)| {
            route.tests.sort_unstable();
            route.tests.dedup();
            route.work.sort_unstable();
            route.work.dedup();
            Route { lines, ..route }
        };
        let has_a_line = |route: &Route| !route.lines.is_empty() || route.work.iter().any(|work| work.1 > 0);
        let all =
            self.0.into_iter().map(|(method, own)| (method, Vec::from_iter(own.into_iter().map(complete))));
        all.filter(|(_, routes)| routes.iter().any(has_a_line)).collect()
    }
}

/// Where the statements of a file's earlier text are in a later one: by function, and then by line. The module's
/// own code has the empty name.
pub(crate) type Moves = FxHashMap<String, FxHashMap<u32, Vec<u32>>>;
