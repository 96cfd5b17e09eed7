//! Builds the suite's chains, which are its units of coverage.
//!
//! They are def-use chains if any report has them, else lines, else branches, else methods.

use rustc_hash::FxHashMap;

use super::tests::TestNames;
use crate::import::join::Joins;
use crate::import::reports::{CoveragePoint, Reports};
use crate::model::suite::{Chain, Method, Unit};
use crate::util::ids::{ChainId, Id, MethodId};

pub(super) struct Chains {
    pub unit: Unit,
    pub are_mutated_lines: bool,
    pub list: Vec<Chain>,
    pub of_point: Vec<Option<ChainId>>,
    /// Each method's chain, if the unit of coverage is the method.
    of_method: Vec<Option<ChainId>>,
}

impl Chains {
    pub fn new(reports: &Reports, joins: &Joins, members: &[TestNames], owners: &[Option<MethodId>]) -> Self {
        let tests = || {
            members
                .iter()
                .flat_map(|test| test.own.iter().chain(&test.shared))
                .map(|&test| &reports.tests[test])
        };
        let is_covered = |unit: &Unit| {
            tests().flat_map(|test| &test.covers).any(|&point| reports.points[point as usize].unit == *unit)
        };
        let has_calls = tests().any(|test| !test.calls.is_empty() || !test.traced_runs.is_empty());
        let covered = Unit::ALL.into_iter().find(is_covered).or(has_calls.then_some(Unit::Method));
        let are_mutated_lines = covered.is_none() && tests().any(|test| !test.reaches.is_empty());
        let listed = reports.points.iter().find(|point| point.is_mutated == are_mutated_lines);
        let unit = covered.or(listed.map(|point| point.unit)).unwrap_or_default();

        let place =
            |point: &CoveragePoint| Some((&joins.files.ids[joins.files.entry(point.file?)?], point.line?));
        let is_wanted = |&point: &usize| {
            reports.points[point].unit == unit && reports.points[point].is_mutated == are_mutated_lines
        };
        let mut points: Vec<usize> = (0..reports.points.len()).filter(is_wanted).collect();
        points.sort_by_key(|&point| {
            let owner = if reports.points[point].id.is_none() { owners[point] } else { None };
            (place(&reports.points[point]), owner)
        });
        let (mut list, mut of_point, mut of_line) =
            (Vec::<Chain>::new(), vec![None; reports.points.len()], FxHashMap::default());
        for point in points {
            let (reported, next) = (&reports.points[point], ChainId::new(list.len()));
            let chain = place(reported).map_or(next, |place| *of_line.entry(place).or_insert(next));
            if chain == next {
                let id = reported.id.clone().or(place(reported).map(|(path, line)| format!("{path}:{line}")));
                let line = |line: Option<u32>| line.filter(|&line| line > 0);
                let (id, var) = (id.unwrap_or_else(|| Chain::numbered(list.len())), reported.var.clone());
                list.push(Chain {
                    id,
                    method: None,
                    var,
                    def_line: line(reported.def_line),
                    use_line: line(reported.line),
                });
            }
            list[chain].method = list[chain].method.or(owners[point]);
            of_point[point] = Some(chain);
        }
        Self { unit, are_mutated_lines, list, of_point, of_method: Vec::new() }
    }

    /// If the unit of coverage is the method, adds a chain for each new method that is not test code.
    pub fn add_method_chains(&mut self, methods: &[Method]) {
        for (index, method) in methods.iter().enumerate().skip(self.of_method.len()) {
            let has_one = self.unit == Unit::Method && !method.is_test_code;
            self.of_method.push(has_one.then_some(ChainId::new(self.list.len())));
            if has_one {
                self.list.push(Chain {
                    id: method.id.clone(),
                    method: Some(MethodId::new(index)),
                    ..Chain::default()
                });
            }
        }
    }

    pub fn of_method(&self, method: MethodId) -> Option<ChainId> {
        self.of_method[method]
    }
}
