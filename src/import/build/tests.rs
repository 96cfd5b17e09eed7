//! The tests of the suite: what each covers, and where its trace lies.

use std::io;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::Chains;
use super::methods::Methods;
use crate::grammar::Event;
use crate::import::facts::{Facts, SpotRef, Style, TestFacts, TestRef};
use crate::import::input::natural_order;
use crate::import::join::{Joined, Joins, Match};
use crate::import::spool::{no_room, unpacked};
use crate::import::traces::Trace;
use crate::model::suite::Test;
use crate::store::Problem;
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::lists::{Lists, unite};

/// The spellings of one test.
#[derive(Default)]
pub(super) struct Members {
    entry: usize,
    pub own: Vec<TestRef>,
    /// Those of the function that it is a case of.
    pub shared: Vec<TestRef>,
}

impl Members {
    /// What all cases of a function did together stands in for what is not known of one.
    fn reported_with<'a>(
        &self,
        facts: &'a Facts,
        has_data: impl Fn(&TestFacts) -> bool,
    ) -> Vec<&'a TestFacts> {
        let among = |spellings: &[TestRef]| {
            spellings.iter().map(|&test| &facts.tests[test]).filter(|test| has_data(test)).collect::<Vec<_>>()
        };
        let own = among(&self.own);
        if own.is_empty() { among(&self.shared) } else { own }
    }
}

/// In the order of a runner's report, else of the coverage, else of the traces.
pub(super) fn members(facts: &Facts, joined: &Joined) -> Vec<Members> {
    let mut tests: Vec<_> =
        (0..joined.ids.len()).map(|entry| Members { entry, ..Members::default() }).collect();
    for (spelling, link) in joined.links.iter().enumerate() {
        match link {
            &Match::One(entry) => tests[entry].own.push(spelling),
            Match::Family(cases) => {
                for &entry in cases {
                    tests[entry].shared.push(spelling);
                }
            }
            _ => {}
        }
    }
    let mut kinds = vec![(true, true, true); facts.dialects.len()];
    for test in facts.tests.iter() {
        let kind = &mut kinds[test.dialect];
        *kind = (*kind).min((
            test.outcome.is_none(),
            test.covers.is_empty() && test.calls.is_empty(),
            test.runs.is_empty(),
        ));
    }
    let place = |&spelling: &TestRef| {
        let dialect = facts.tests[spelling].dialect;
        // coverage.py's contexts and a list of pairs come in no order of their own.
        let is_ordered =
            !matches!(facts.style_of(dialect), Style::Runnable | Style::Function | Style::Mention);
        (kinds[dialect], facts.style_of(dialect), is_ordered.then_some(spelling))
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
    /// Of each joined entry.
    pub places: Vec<TestId>,
    pub covers: Lists<TestId, ChainId>,
    pub traces: Vec<Trace>,
}

pub(super) fn build(
    facts: &mut Facts,
    joins: &Joins,
    members: &[Members],
    owners: &[Option<MethodId>],
    methods: &mut Methods,
    chains: &mut Chains,
) -> Result<Built, Problem> {
    let (mut tests, mut places, mut covers) = (Vec::new(), vec![TestId(0); members.len()], Lists::default());
    let (mut traces, kills) = (Vec::new(), kills(facts));
    for test in members {
        let covering = test.reported_with(facts, |test| !test.covers.is_empty() || !test.calls.is_empty());
        let spots = covering.iter().flat_map(|test| &test.covers);
        let reached = test.own.iter().chain(&test.shared).flat_map(|&test| &facts.tests[test].reaches);
        let killed = test.own.iter().chain(&test.shared).filter_map(|test| kills.get(test)).flatten();
        let mut own_chains: Vec<ChainId> =
            spots.clone().chain(reached.clone()).filter_map(|&spot| chains.of_spot[spot as usize]).collect();
        let (mut runs, mut may_run) = (Vec::new(), Vec::new());
        unite(&mut runs, spots.filter_map(|&spot| owners[spot as usize]));
        let calls: Vec<_> = covering
            .iter()
            .flat_map(|test| &test.calls)
            .filter_map(|&call| methods.called(call, &runs, &mut may_run))
            .collect();
        unite(&mut runs, calls);
        may_run.extend(reached.chain(killed).filter_map(|&spot| owners[spot as usize]));

        let mut entry = Test { id: joins.tests.ids[test.entry].clone(), ..Test::default() };
        for said in test.own.iter().map(|&test| &facts.tests[test]) {
            (entry.time, entry.outcome) = (said.time.or(entry.time), said.outcome.or(entry.outcome));
        }
        let (kept, others) = runs_of(test, facts);
        let mut trace = Trace { runs: kept, ..Trace::default() };
        let mut traced = Vec::new();
        for name in names_in(facts, &trace.runs).map_err(no_room)? {
            let method = methods.called(name.index(), &runs, &mut may_run);
            if let Some(method) = method
                && methods.sure(name.index()).is_none()
            {
                trace.meanings.insert(name, method);
            }
            traced.extend(method);
        }
        let others = names_in(facts, &others).map_err(no_room)?.into_iter();
        let also_traced: Vec<_> =
            others.filter_map(|name| methods.called(name.index(), &runs, &mut may_run)).collect();
        traces.push(trace);

        unite(&mut runs, traced.iter().chain(&also_traced).copied());
        chains.catch_up(&methods.list);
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
fn kills(facts: &Facts) -> FxHashMap<TestRef, Vec<SpotRef>> {
    let mut kills: FxHashMap<TestRef, Vec<SpotRef>> = FxHashMap::default();
    for fault in facts.faults.iter() {
        for &test in &fault.detected_by {
            kills.entry(test).or_default().extend(fault.spot);
        }
    }
    kills
}

/// The runs that make the test's trace, and those of other traces of the same test. A file of its own is best.
fn runs_of(test: &Members, facts: &Facts) -> (Vec<Range<u64>>, Vec<Range<u64>>) {
    let traced = test.reported_with(facts, |test| !test.runs.is_empty());
    let best = traced.iter().map(|test| test.dialect).max_by_key(|&dialect| facts.style_of(dialect));
    let runs = |is_best: bool| {
        let chosen = traced.iter().filter(|test| (Some(test.dialect) == best) == is_best);
        let mut runs: Vec<_> = chosen.flat_map(|test| &test.runs).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs.into_iter().map(|run| run.1.clone()).collect()
    };
    (runs(true), runs(false))
}

/// The spellings that are called.
fn names_in(facts: &mut Facts, runs: &[Range<u64>]) -> io::Result<Vec<MethodId>> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for run in runs {
        for record in facts.events.read(run.clone())? {
            if let Event::Call(name) = unpacked(record?)
                && seen.insert(name)
            {
                names.push(name);
            }
        }
    }
    Ok(names)
}
