//! The chains of the suite: def-use chains if any report has them, else lines, else branches, else methods.

use rustc_hash::FxHashMap;

use super::tests::Members;
use crate::import::facts::{Facts, Spot};
use crate::import::join::Joins;
use crate::model::suite::{Chain, Method, Unit};
use crate::util::ids::{ChainId, Id, MethodId};

pub(super) struct Chains {
    pub unit: Unit,
    pub are_mutated_lines: bool,
    pub list: Vec<Chain>,
    pub of_spot: Vec<Option<ChainId>>,
    /// Where methods stand in, the chain of each that has been seen.
    of_method: Vec<Option<ChainId>>,
}

impl Chains {
    pub fn new(facts: &Facts, joins: &Joins, members: &[Members], owners: &[Option<MethodId>]) -> Self {
        let tests = || {
            members
                .iter()
                .flat_map(|test| test.own.iter().chain(&test.shared))
                .map(|&test| &facts.tests[test])
        };
        let is_covered = |unit: &Unit| {
            tests().flat_map(|test| &test.covers).any(|&spot| facts.spots[spot as usize].unit == *unit)
        };
        let has_calls = tests().any(|test| !test.calls.is_empty() || !test.runs.is_empty());
        let covered = Unit::ALL.into_iter().find(is_covered).or(has_calls.then_some(Unit::Method));
        let are_mutated_lines = covered.is_none() && tests().any(|test| !test.reaches.is_empty());
        let listed = facts.spots.iter().find(|spot| spot.is_mutated == are_mutated_lines);
        let unit = covered.or(listed.map(|spot| spot.unit)).unwrap_or_default();

        let place = |spot: &Spot| Some((&joins.files.ids[joins.files.entry(spot.file?)?], spot.line?));
        let is_wanted = |&spot: &usize| {
            facts.spots[spot].unit == unit && facts.spots[spot].is_mutated == are_mutated_lines
        };
        let mut spots: Vec<usize> = (0..facts.spots.len()).filter(is_wanted).collect();
        spots.sort_by_key(|&spot| {
            let owner = if facts.spots[spot].id.is_none() { owners[spot] } else { None };
            (place(&facts.spots[spot]), owner)
        });
        let (mut list, mut of_spot, mut of_line) =
            (Vec::<Chain>::new(), vec![None; facts.spots.len()], FxHashMap::default());
        for spot in spots {
            let (said, next) = (&facts.spots[spot], ChainId::new(list.len()));
            let chain = place(said).map_or(next, |place| *of_line.entry(place).or_insert(next));
            if chain == next {
                let id = said.id.clone().or(place(said).map(|(path, line)| format!("{path}:{line}")));
                let line = |line: Option<u32>| line.filter(|&line| line > 0);
                let (id, var) = (id.unwrap_or_else(|| Chain::numbered(list.len())), said.var.clone());
                list.push(Chain {
                    id,
                    method: None,
                    var,
                    def_line: line(said.def_line),
                    use_line: line(said.line),
                });
            }
            list[chain].method = list[chain].method.or(owners[spot]);
            of_spot[spot] = Some(chain);
        }
        Self { unit, are_mutated_lines, list, of_spot, of_method: Vec::new() }
    }

    /// Where methods stand in, gives a chain to each of the project's own that has none yet.
    pub fn catch_up(&mut self, methods: &[Method]) {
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
