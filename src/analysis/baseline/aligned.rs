//! The inputs of two rankings, with one number for each test, method and chain that either has.

use std::time::Duration;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::analysis::answer::Answer;
use crate::analysis::rank::{Cause, Ordering, Placeholder, WorkSet};
use crate::analysis::renumbering::Renumbering;
use crate::model::suite::Suite;
use crate::util::ids::{ChainId, Id, MethodId, SharedWorkId, TestId};

pub(super) struct Candidate {
    /// Sorted. Only those that count in one of the two rankings.
    pub chains: Vec<ChainId>,
    pub time: Option<Duration>,
    pub urgency: Option<Urgency>,
    pub needs: WorkSet,
}

/// Why a test goes first, in the order in which it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    New,
    Failed,
}

/// What a chain counts for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Worth {
    pub is_in_scope: bool,
    pub fault_score: u128,
}

/// One ranking and its input. An entry is `None` for what that ranking does not have.
pub(super) struct Side {
    pub places: Vec<Option<usize>>,
    /// The candidates, in dataset order.
    pub order: Vec<TestId>,
    pub candidates: Vec<Option<Candidate>>,
    /// The tests that its suite has, ranked or not.
    pub known: FixedBitSet,
    pub chains: Vec<Option<Worth>>,
    pub past_faults: Vec<Option<u32>>,
    pub fan_in: Vec<Option<u32>>,
    pub shared_work: Vec<(SharedWorkId, Duration)>,
}

pub(super) struct Aligned {
    pub now: Side,
    pub then: Side,
    pub ordering: Ordering,
    pub pins: Vec<TestId>,
    pub method_of: Vec<Option<MethodId>>,
    /// The methods whose source differs.
    pub edited: FixedBitSet,
    pub gone_tests: Vec<TestId>,
    pub gone_methods: Vec<MethodId>,
}

/// A recording numbers its chains anew each time, so a chain is known by its lines within its method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ChainKey<'a> {
    Flow(&'a str, [i64; 2]),
    Id(&'a str),
    OfMethod,
    OfEdit(usize),
}

/// The common number of each of one suite's tests, methods and chains.
struct Numbers {
    tests: Vec<TestId>,
    methods: Vec<MethodId>,
    chains: Vec<ChainId>,
}

impl Aligned {
    /// `renumbering` leads from the first to the second.
    pub fn new(now: (&Suite, &Answer), then: (&Suite, &Answer), renumbering: &Renumbering) -> Self {
        let (tests, gone_tests) = common_numbers(&renumbering.tests, then.0.tests.len());
        let (methods, gone_methods) = common_numbers(&renumbering.methods, then.0.methods.len());
        let (own_methods, mut keys) = (Vec::from_iter(now.0.all_methods()), FxHashMap::default());
        let [own_chains, chains] = [(now, &own_methods), (then, &methods)].map(|(ranked, methods)| {
            let number = |key| {
                let next = ChainId::new(keys.len());
                *keys.entry(key).or_insert(next)
            };
            Vec::from_iter(chain_keys(ranked, methods).into_iter().map(number))
        });
        let mut method_of = vec![None; keys.len()];
        for (&(method, ..), &chain) in &keys {
            method_of[chain] = method;
        }
        let own = Numbers { tests: now.0.all_tests().collect(), methods: own_methods, chains: own_chains };
        let earlier = Numbers { tests, methods, chains };
        let worths = [worths(now.1, &own, keys.len()), worths(then.1, &earlier, keys.len())];
        let counts =
            |chain: usize| worths.iter().any(|all| all[chain].is_some_and(|worth| worth != Worth::default()));
        let counted = FixedBitSet::from_iter((0..keys.len()).filter(|&chain| counts(chain)));
        let sizes = [own.tests.len() + gone_tests.len(), own.methods.len() + gone_methods.len()];
        let is_edited = |&method: &MethodId| {
            let before = renumbering.methods[method].and_then(|method| then.0.lines_of(method));
            before.zip(now.0.lines_of(method)).is_some_and(|(before, after)| before.1 != after.1)
        };
        let [own_worths, earlier_worths] = worths;
        Self {
            now: Side::new(now, &own, sizes, own_worths, &counted),
            then: Side::new(then, &earlier, sizes, earlier_worths, &counted),
            ordering: now.1.question.ordering,
            pins: now.1.question.pins.clone(),
            edited: now.0.all_methods().filter(is_edited).map(Id::index).collect(),
            method_of,
            gone_tests,
            gone_methods,
        }
    }

    /// The chain's method, if that was edited.
    pub fn edited_method(&self, chain: ChainId) -> Option<MethodId> {
        self.method_of[chain].filter(|method| self.edited.contains(method.index()))
    }
}

/// The common number of each of the baseline's `count` items, and the items that only it has.
fn common_numbers<T: Id>(in_baseline: &[Option<T>], count: usize) -> (Vec<T>, Vec<T>) {
    let mut numbers = vec![None; count];
    for (index, item) in in_baseline.iter().enumerate() {
        if let Some(item) = item {
            numbers[item.index()] = Some(T::new(index));
        }
    }
    let gone = Vec::from_iter(T::all(count).filter(|item| numbers[item.index()].is_none()));
    for (index, item) in gone.iter().enumerate() {
        numbers[item.index()] = Some(T::new(in_baseline.len() + index));
    }
    (numbers.into_iter().flatten().collect(), gone)
}

/// For each chain and placeholder chain: its method, its key, and how many before it have both the same.
fn chain_keys<'a>(
    (suite, answer): (&'a Suite, &Answer),
    methods: &[MethodId],
) -> Vec<(Option<MethodId>, ChainKey<'a>, u32)> {
    let chains = suite.chains.iter().map(|chain| {
        let start = chain.method.and_then(|method| suite.methods[method].lines).map_or(0, |lines| lines.0);
        let key = match (&chain.var, chain.def_line, chain.use_line) {
            (Some(var), Some(def), Some(to)) => {
                ChainKey::Flow(var, [def, to].map(|line| i64::from(line) - i64::from(start)))
            }
            _ => ChainKey::Id(&chain.id),
        };
        (chain.method, key)
    });
    let placeholders = answer.ranking.candidates.fault_scores.iter().flat_map(|scores| &scores.placeholders);
    let placeholders = placeholders.map(|&placeholder| match placeholder {
        Placeholder::Method(method) => (Some(method), ChainKey::OfMethod),
        Placeholder::Edit(place) => (None, ChainKey::OfEdit(place)),
    });
    let mut seen: FxHashMap<_, u32> = FxHashMap::default();
    let counted = |(method, key): (Option<MethodId>, ChainKey<'a>)| {
        let times = seen.entry((method, key)).and_modify(|times| *times += 1).or_default();
        (method.map(|method| methods[method.index()]), key, *times)
    };
    chains.chain(placeholders).map(counted).collect()
}

fn worths(answer: &Answer, numbers: &Numbers, count: usize) -> Vec<Option<Worth>> {
    let (candidates, mut all) = (&answer.ranking.candidates, vec![None; count]);
    for chain in ChainId::all(numbers.chains.len()) {
        let fault_score = candidates.fault_scores.as_ref().map_or(0, |scores| scores.of_chain[chain]);
        all[numbers.chains[chain]] = Some(Worth { is_in_scope: candidates.is_in_scope(chain), fault_score });
    }
    all
}

impl Side {
    fn new(
        (suite, answer): (&Suite, &Answer),
        numbers: &Numbers,
        [test_count, method_count]: [usize; 2],
        chains: Vec<Option<Worth>>,
        counted: &FixedBitSet,
    ) -> Self {
        let ranked = &answer.ranking.candidates;
        let (mut places, mut candidates) =
            (vec![None; test_count], Vec::from_iter((0..test_count).map(|_| None)));
        for (place, step) in answer.steps().iter().enumerate() {
            let (id, test) = (step.test(), &suite.tests[step.test()]);
            let own = ranked.all_chains_of(id).map(|chain| numbers.chains[chain]);
            let mut own = Vec::from_iter(own.filter(|chain| counted.contains(chain.index())));
            own.sort_unstable();
            let urgency = (step.cause == Cause::Urgent)
                .then(|| if test.is_new() { Urgency::New } else { Urgency::Failed });
            places[numbers.tests[id]] = Some(place);
            candidates[numbers.tests[id]] = Some(Candidate {
                chains: own,
                time: test.time,
                urgency,
                needs: ranked.shared_costs.needs(id),
            });
        }
        let of_methods = |values: &[u32]| {
            let mut all = vec![None; method_count];
            for (&method, &value) in numbers.methods.iter().zip(values) {
                all[method] = Some(value);
            }
            all
        };
        Self {
            places,
            candidates,
            chains,
            order: ranked.tests.iter().map(|&test| numbers.tests[test]).collect(),
            known: numbers.tests.iter().map(|test| test.index()).collect(),
            past_faults: of_methods(&ranked.weights.past_faults),
            fan_in: of_methods(&ranked.weights.fan_in),
            shared_work: ranked.shared_costs.work.clone(),
        }
    }

    pub fn needs(&self, test: TestId) -> WorkSet {
        self.candidates[test].as_ref().map_or(0, |candidate| candidate.needs)
    }
}
