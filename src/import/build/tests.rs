//! Builds the suite's tests: what each covers, and where its trace lies in the temporary file.

use std::io;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::Chains;
use super::methods::Methods;
use crate::grammar::Event;
use crate::import::input::natural_order;
use crate::import::join::{Joined, Joins, Match};
use crate::import::reports::{NameForm, PointRef, ReportedTest, Reports, TestRef};
use crate::import::spool::{no_room, unpacked};
use crate::import::traces::Trace;
use crate::model::suite::Test;
use crate::store::Problem;
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::lists::{Lists, unite};

/// The raw names that were joined into one test.
#[derive(Default)]
pub(super) struct TestNames {
    entry: usize,
    pub own: Vec<TestRef>,
    /// The raw names of the function or class that the test is one case of.
    pub shared: Vec<TestRef>,
}

impl TestNames {
    /// The test's own entries that have some data, or else the entries of its function that have it.
    fn reported_with<'a>(
        &self,
        reports: &'a Reports,
        has_data: impl Fn(&ReportedTest) -> bool,
    ) -> Vec<&'a ReportedTest> {
        let among = |name_indexes: &[TestRef]| {
            name_indexes
                .iter()
                .map(|&test| &reports.tests[test])
                .filter(|test| has_data(test))
                .collect::<Vec<_>>()
        };
        let own = among(&self.own);
        if own.is_empty() { among(&self.shared) } else { own }
    }
}

/// The tests, in the order of a runner's report, else of the coverage, else of the traces.
pub(super) fn members(reports: &Reports, joined: &Joined) -> Vec<TestNames> {
    let mut tests: Vec<_> =
        (0..joined.ids.len()).map(|entry| TestNames { entry, ..TestNames::default() }).collect();
    for (name_index, link) in joined.matches.iter().enumerate() {
        match link {
            &Match::One(entry) => tests[entry].own.push(name_index),
            Match::CasesOrOverloads(cases) => {
                for &entry in cases {
                    tests[entry].shared.push(name_index);
                }
            }
            _ => {}
        }
    }
    let mut kinds = vec![(true, true, true); reports.namespaces.len()];
    for test in reports.tests.iter() {
        let kind = &mut kinds[test.namespace];
        *kind = (*kind).min((
            test.outcome.is_none(),
            test.covers.is_empty() && test.calls.is_empty(),
            test.traced_runs.is_empty(),
        ));
    }
    let place = |&name_index: &TestRef| {
        let namespace = reports.tests[name_index].namespace;
        // coverage.py's contexts and a list of pairs come in no order of their own.
        let is_ordered = !matches!(
            reports.form_of(namespace),
            NameForm::Runnable | NameForm::Function | NameForm::ListedElsewhere
        );
        (kinds[namespace], reports.form_of(namespace), is_ordered.then_some(name_index))
    };
    let places: Vec<_> = tests.iter().map(|test| test.own.iter().map(place).min()).collect();
    tests.sort_by(|a, b| {
        places[a.entry]
            .cmp(&places[b.entry])
            .then_with(|| natural_order(&joined.ids[a.entry], &joined.ids[b.entry]))
    });
    tests
}

pub(super) struct Built {
    pub tests: Vec<Test>,
    /// The id of each joined test.
    pub places: Vec<TestId>,
    pub covers: Lists<TestId, ChainId>,
    pub traces: Vec<Trace>,
}

pub(super) fn build(
    reports: &mut Reports,
    joins: &Joins,
    members: &[TestNames],
    owners: &[Option<MethodId>],
    methods: &mut Methods,
    chains: &mut Chains,
) -> Result<Built, Problem> {
    let (mut tests, mut places, mut covers) = (Vec::new(), vec![TestId(0); members.len()], Lists::default());
    let (mut traces, kills) = (Vec::new(), kills(reports));
    for test in members {
        let covering = test.reported_with(reports, |test| !test.covers.is_empty() || !test.calls.is_empty());
        let points = covering.iter().flat_map(|test| &test.covers);
        let reached = test.own.iter().chain(&test.shared).flat_map(|&test| &reports.tests[test].reaches);
        let killed = test.own.iter().chain(&test.shared).filter_map(|test| kills.get(test)).flatten();
        let mut own_chains: Vec<ChainId> = points
            .clone()
            .chain(reached.clone())
            .filter_map(|&point| chains.of_point[point as usize])
            .collect();
        let (mut runs, mut may_run) = (Vec::new(), Vec::new());
        unite(&mut runs, points.filter_map(|&point| owners[point as usize]));
        let calls: Vec<_> = covering
            .iter()
            .flat_map(|test| &test.calls)
            .filter_map(|&call| methods.called(call, &runs, &mut may_run))
            .collect();
        unite(&mut runs, calls);
        may_run.extend(reached.chain(killed).filter_map(|&point| owners[point as usize]));

        let mut entry = Test { id: joins.tests.ids[test.entry].clone(), ..Test::default() };
        for reported in test.own.iter().map(|&test| &reports.tests[test]) {
            (entry.time, entry.outcome) = (reported.time.or(entry.time), reported.outcome.or(entry.outcome));
        }
        let (kept, others) = runs_of(test, reports);
        let mut trace = Trace { runs: kept, ..Trace::default() };
        let mut traced = Vec::new();
        for name in names_in(reports, &trace.runs).map_err(no_room)? {
            let method = methods.called(name.index(), &runs, &mut may_run);
            if let Some(method) = method
                && methods.unambiguous(name.index()).is_none()
            {
                trace.meanings.insert(name, method);
            }
            traced.extend(method);
        }
        let others = names_in(reports, &others).map_err(no_room)?.into_iter();
        let also_traced: Vec<_> =
            others.filter_map(|name| methods.called(name.index(), &runs, &mut may_run)).collect();
        traces.push(trace);

        unite(&mut runs, traced.iter().chain(&also_traced).copied());
        chains.add_method_chains(&methods.list);
        unite(&mut own_chains, runs.iter().filter_map(|&method| chains.of_method(method)));
        let shown: FxHashSet<MethodId> =
            own_chains.iter().filter_map(|&chain| chains.list[chain].method).chain(traced).collect();
        unite(&mut entry.also_runs, runs.into_iter().chain(may_run).filter(|method| !shown.contains(method)));
        places[test.entry] = TestId::new(tests.len());
        tests.push(entry);
        covers.push(own_chains);
    }
    Ok(Built { tests, places, covers, traces })
}

/// The places of the mutants that each test kills, and so must run.
fn kills(reports: &Reports) -> FxHashMap<TestRef, Vec<PointRef>> {
    let mut kills: FxHashMap<TestRef, Vec<PointRef>> = FxHashMap::default();
    for fault in reports.faults.iter() {
        for &test in &fault.detected_by {
            kills.entry(test).or_default().extend(fault.point);
        }
    }
    kills
}

/// The runs that make the test's trace, and those of other traces of the same test. A file of its own is best.
fn runs_of(test: &TestNames, reports: &Reports) -> (Vec<Range<u64>>, Vec<Range<u64>>) {
    let traced = test.reported_with(reports, |test| !test.traced_runs.is_empty());
    let best = traced.iter().map(|test| test.namespace).max_by_key(|&namespace| reports.form_of(namespace));
    let runs = |is_best: bool| {
        let chosen = traced.iter().filter(|test| (Some(test.namespace) == best) == is_best);
        let mut runs: Vec<_> = chosen.flat_map(|test| &test.traced_runs).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs.into_iter().map(|run| run.1.clone()).collect()
    };
    (runs(true), runs(false))
}

/// The raw names that these runs call, each once.
fn names_in(reports: &mut Reports, runs: &[Range<u64>]) -> io::Result<Vec<MethodId>> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for run in runs {
        for record in reports.events.read(run.clone())? {
            if let Event::Call(name) = unpacked(record?)
                && seen.insert(name)
            {
                names.push(name);
            }
        }
    }
    Ok(names)
}
