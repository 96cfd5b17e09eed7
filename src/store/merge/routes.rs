//! The routes of a merged suite: which tests and which shared work reached which lines of today's sources.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Pick;
use super::code::{Code, GONE};
use super::shared_work::MergedWork;
use crate::model::names::without_file;
use crate::model::suite::{Route, Routes, RoutesBuilder, Suite, Visitor};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};

pub(super) fn merged(suites: &[&Suite], picks: &[Pick], code: &Code, work: &MergedWork) -> Routes {
    let tests: FxHashMap<_, _> = (picks.iter().zip(TestId::all(picks.len())))
        .filter_map(|(pick, id)| Some(((pick.suite, pick.origin?), id)))
        .collect();
    let with_routes = suites.iter().zip(&code.method_maps).flat_map(|(suite, map)| {
        suite.recording.routes.keys().map(|&method| map[method]).filter(|&method| method != GONE)
    });
    let (with_routes, mut routes) = (BTreeSet::from_iter(with_routes), RoutesBuilder::default());
    for (number, suite) in suites.iter().enumerate() {
        for (method, &merged) in suite.all_methods().zip(&code.method_maps[number]) {
            let unknown;
            let own = match suite.recording.routes.get(&method) {
                _ if !with_routes.contains(&merged) => continue,
                Some(own) => own,
                None if suite.is_tested(method) => {
                    unknown = [unknown_route(suite, method)];
                    &unknown[..]
                }
                None => continue,
            };
            let (path, name) = (suite.methods[method].file.as_deref(), without_file(suite.method_id(method)));
            for route in own {
                let moved = route.lines.iter().map(|&line| code.moved(number, path?, name, line));
                let lines = moved.collect::<Option<Vec<_>>>().unwrap_or_default();
                let lines = Vec::from_iter(BTreeSet::from_iter(lines.into_iter().flatten()));
                for test in route.tests.iter().filter_map(|&test| tests.get(&(number, test))) {
                    routes.add(merged, &lines, Visitor::Test(*test));
                }
                for &(old, step) in route.work.iter().filter(|&&(old, _)| work.is_kept(number, old)) {
                    let (Some(id), key) = (work.maps[number][old], &suite.recording.shared_work[old].key)
                    else {
                        continue;
                    };
                    let steps = if step == 0 { None } else { code.moved(number, &key.name, "", step) };
                    for step in steps.unwrap_or_else(|| vec![0]) {
                        routes.add(merged, &lines, Visitor::Work(id, step));
                    }
                }
            }
        }
    }
    routes.finish()
}

fn unknown_route(suite: &Suite, method: MethodId) -> Route {
    let all = &suite.recording.shared_work;
    let work = SharedWorkId::all(all.len()).filter(|&work| all[work].runs.binary_search(&method).is_ok());
    Route {
        lines: Vec::new(),
        tests: suite.tests_running(&[method]),
        work: work.map(|work| (work, 0)).collect(),
    }
}
