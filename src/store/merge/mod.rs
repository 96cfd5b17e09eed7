//! Makes one suite of several. It serves both `whytest merge` and the update of a recording after a run: the
//! caller says which files and which records of tests to keep, and all else follows from those.

mod code;
mod routes;
mod shards;
mod shared_work;

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;

use self::code::{Code, GONE};
pub(crate) use self::shards::merge_shards;
use self::shared_work::MergedWork;
use crate::grammar::{Grammar, Source};
use crate::model::suite::{Dependencies, Fault, File, Moves, Parts, Provenance, Recording, Suite, Test};
use crate::util::ids::{Id, TestId};
use crate::util::lists::{Lists, unite};
use crate::util::parallel::both;

/// A test of the merged suite.
pub(crate) struct Pick {
    /// Its ids of methods and shared work are still those of `suite`.
    pub test: Test,
    /// The place of the suite that it comes from.
    pub suite: usize,
    /// Its id there. A test that has never run may have none.
    pub origin: Option<TestId>,
    pub keeps_trace: bool,
}

impl Pick {
    pub fn whole(suite: usize, origin: TestId, test: Test) -> Self {
        Self { test, suite, origin: Some(origin), keeps_trace: true }
    }
}

/// Where the suites differ on shared work, the later one counts.
pub(crate) struct Merger<'a> {
    suites: &'a [&'a Suite],
    files: Vec<File>,
    code: Code,
}

impl<'a> Merger<'a> {
    /// `files` are those of the result. Of a recording's, data that no test reads any more is left out.
    pub fn new(suites: &'a [&'a Suite], files: Vec<File>) -> Self {
        Self { suites, code: Code::new(suites, &files), files }
    }

    /// `moves` says, by file, where the first suite's statements are in the result. Without it, a test counts as
    /// reaching all of each method that it runs in an edited file.
    pub fn with_moves(mut self, moves: FxHashMap<String, Moves>) -> Self {
        for (path, moves) in moves {
            self.code.outdated[0].entry(path).and_modify(|known| *known = Some(moves));
        }
        self
    }

    /// The tests of one suite that run a method which the result lacks. They cannot keep their traces.
    pub fn tests_of_removed_methods(&self, suite: usize) -> Vec<TestId> {
        let removed =
            self.suites[suite].all_methods().filter(|&method| self.code.method_maps[suite][method] == GONE);
        self.suites[suite].tests_running(&Vec::from_iter(removed))
    }

    pub fn finish(self, picks: Vec<Pick>, provenance: Option<Provenance>) -> Result<Suite> {
        let Self { suites, mut files, code } = self;
        let work = MergedWork::new(suites, &picks, &code);
        let (grammar, routes) =
            both(|| merged_traces(suites, &picks, &code), || routes::merged(suites, &picks, &code, &work));
        let first_processes = first_processes(suites);
        let (mut tests, mut covers) = (Vec::new(), Lists::default());
        for Pick { test, suite, origin, .. } in picks {
            let mut chains = Vec::new();
            if let Some(origin) = origin {
                unite(
                    &mut chains,
                    suites[suite].covers[origin].iter().filter_map(|&chain| code.chain_maps[suite][chain]),
                );
            }
            covers.push(chains);
            let (mut dependencies, mut also_runs) = (Dependencies::default(), Vec::new());
            dependencies.absorb(&test.dependencies, |id| work.maps[suite][id]);
            unite(&mut also_runs, code.renumber(suite, &test.also_runs));
            let process = test.process.map(|number| number.saturating_add(first_processes[suite]));
            tests.push(Test { dependencies, also_runs, process, ..test });
        }
        if provenance.is_some() {
            let all = tests
                .iter()
                .map(|test| &test.dependencies)
                .chain(work.list.iter().map(|work| &work.dependencies));
            let read = BTreeSet::from_iter(all.flat_map(|dependencies| &dependencies.reads));
            files.retain(|file| file.source.is_some() || read.contains(&file.id));
        }
        Ok(Suite::new(Parts {
            name: suites[0].name.clone(),
            unit: suites[0].unit,
            faults: merged_faults(suites, &tests, &code),
            methods: code.methods,
            chains: code.chains,
            tests,
            covers,
            grammar: grammar?,
            recording: Recording { provenance, shared_work: work.list, files, routes },
        }))
    }
}

/// For each suite, the number from which its processes count on.
fn first_processes(suites: &[&Suite]) -> Vec<u32> {
    let (mut firsts, mut next) = (Vec::new(), 0_u32);
    for suite in suites {
        firsts.push(next);
        if let Some(last) = suite.tests.iter().filter_map(|test| test.process).max() {
            next = next.saturating_add(last).saturating_add(1);
        }
    }
    firsts
}

fn merged_traces(suites: &[&Suite], picks: &[Pick], code: &Code) -> Result<Grammar> {
    let untraced = Grammar::of_one_untraced_test();
    let sources =
        suites.iter().zip(&code.method_maps).map(|(suite, map)| Source::renumbered(&suite.grammar, map));
    let traces = picks.iter().map(|pick| match pick.origin {
        Some(origin) if pick.keeps_trace => (pick.suite, origin),
        _ => (suites.len(), TestId(0)),
    });
    Ok(Grammar::splice(&Vec::from_iter(sources.chain([Source::new(&untraced)])), &Vec::from_iter(traces))?)
}

/// Faults with the same id are the same. One whose method is gone goes with it.
fn merged_faults(suites: &[&Suite], tests: &[Test], code: &Code) -> Vec<Fault> {
    let test_ids: FxHashMap<_, _> = tests.iter().map(|test| &test.id).zip(TestId::all(tests.len())).collect();
    let (mut faults, mut places) = (Vec::new(), FxHashMap::default());
    for (suite, method_map) in suites.iter().zip(&code.method_maps) {
        for fault in &suite.faults {
            let method = fault.method.map(|method| method_map[method]);
            if method == Some(GONE) {
                continue;
            }
            let place = *places.entry(&fault.id).or_insert(faults.len());
            if place == faults.len() {
                faults.push(Fault { method, detected_by: Vec::new(), ..fault.clone() });
            }
            let detecting =
                fault.detected_by.iter().filter_map(|&test| test_ids.get(&suite.tests[test].id).copied());
            unite(&mut faults[place].detected_by, detecting);
        }
    }
    faults
}
