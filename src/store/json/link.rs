//! Turns the names that a dataset's entries use for each other into ids.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::document::{Document, UnlinkedFault};
use super::recorded::UnlinkedWork;
use super::tests_list::{Callee, FirstUse};
use crate::grammar::{Grammar, GrammarError, Source};
use crate::model::suite::{Chain, Fault, Method, Parts, Route, Test, nearest};
use crate::store::problem::{Place, Problem};
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::limits::{MAX_ENTRIES, MAX_ID_BYTES};
use crate::util::lists::Lists;
use crate::util::text::{counted, quoted, thousands};

/// The ids of one list.
struct Names {
    list: &'static str,
    places: FxHashMap<String, usize>,
    /// Present if the dataset leaves the list out: the names that were declared by use.
    undeclared: Option<Vec<String>>,
}

impl Names {
    fn new<'a>(list: &'static str, ids: Option<impl Iterator<Item = &'a String>>) -> Result<Self, Problem> {
        let mut names = Self { list, places: FxHashMap::default(), undeclared: ids.is_none().then(Vec::new) };
        for (index, id) in ids.into_iter().flatten().enumerate() {
            match names.places.entry(id.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert(index);
                }
                Entry::Occupied(first) => {
                    let what = format!("duplicate id: {list}[{}] has it too", first.get());
                    return Err(Problem::new(what, "Rename or remove one of the two.")
                        .at(Place::new(list, index, id)));
                }
            }
        }
        Ok(names)
    }

    fn resolve<I: Id>(&mut self, name: &str) -> Result<I, Problem> {
        if let Some(&index) = self.places.get(name) {
            return Ok(I::new(index));
        }
        let (list, kind) = (self.list, self.list.trim_end_matches('s'));
        match &mut self.undeclared {
            Some(names) if names.len() == MAX_ENTRIES || !(1..=MAX_ID_BYTES).contains(&name.len()) => {
                Err(Problem::new(
                    format!("{} cannot be a {kind}'s id", quoted(name)),
                    format!(
                        "An id has 1 to {} bytes, and a list up to {} ids.",
                        thousands(MAX_ID_BYTES),
                        thousands(MAX_ENTRIES)
                    ),
                ))
            }
            Some(names) => {
                names.push(name.to_owned());
                Ok(I::new(*self.places.entry(name.to_owned()).or_insert(names.len() - 1)))
            }
            None => {
                let mut known: Vec<_> = self.places.iter().map(|(id, index)| (index, id.as_str())).collect();
                known.sort_unstable();
                let remedy = match nearest(name, known.into_iter().map(|(_, id)| id)) {
                    Some(id) => {
                        format!("Add it to \"{list}\", or correct it. The nearest id is {}.", quoted(id))
                    }
                    None => format!("Add it to \"{list}\", which is empty."),
                };
                Err(Problem::new(format!("unknown {kind} {}", quoted(name)), remedy))
            }
        }
    }

    fn resolve_all<I: Id>(
        &mut self,
        names: &[String],
        key: &str,
        place: Place<'_>,
    ) -> Result<Vec<I>, Problem> {
        let ids: Result<_, _> = names.iter().map(|name| self.resolve(name)).collect();
        ids.map(distinct).map_err(|problem| problem.at(key).at(place))
    }

    fn resolve_optional<I: Id>(
        &mut self,
        name: Option<&str>,
        place: Place<'_>,
    ) -> Result<Option<I>, Problem> {
        name.map(|name| self.resolve(name).map_err(|problem| problem.at(place))).transpose()
    }
}

pub(in crate::store) fn link(document: Document, fallback_name: &str) -> Result<Parts, Problem> {
    let Document {
        name,
        unit,
        methods,
        chains,
        tests: mut read,
        faults,
        mut recording,
        shared_work,
        named_by_tests,
        ..
    } = document;
    let mut method_names =
        Names::new("methods", methods.as_ref().map(|list| list.iter().map(|method| &method.id)))?;
    let mut chain_names =
        Names::new("chains", chains.as_ref().map(|list| list.iter().map(|(chain, _)| &chain.id)))?;
    let mut test_names = Names::new("tests", Some(read.tests.iter().map(|test| &test.id)))?;
    Names::new("faults", Some(faults.iter().map(|entry| &entry.fault.id)))?;

    let callees = read.callees.iter().map(|(callee, first)| {
        resolve_callee(callee, &mut method_names)
            .map_err(|problem| in_test(problem, "trace position", *first, &read.tests))
    });
    let callees: Vec<MethodId> = callees.collect::<Result<_, _>>()?;
    let covered = read.chain_names.iter().map(|(name, first)| {
        chain_names.resolve(name).map_err(|problem| in_test(problem, "covers item", *first, &read.tests))
    });
    let covered: Vec<ChainId> = covered.collect::<Result<_, _>>()?;
    let mut covers = Lists::default();
    for test in TestId::all(read.tests.len()) {
        covers.push(distinct(read.covers[test].iter().map(|&slot| covered[slot]).collect()));
    }

    let mut linked_chains = Vec::new();
    for (index, (chain, method)) in chains.into_iter().flatten().enumerate() {
        let method =
            method_names.resolve_optional(method.as_deref(), Place::new("chains", index, &chain.id))?;
        linked_chains.push(Chain { method, ..chain });
    }
    linked_chains
        .extend(chain_names.undeclared.into_iter().flatten().map(|id| Chain { id, ..Chain::default() }));

    let mut linked_faults = Vec::new();
    for (index, UnlinkedFault { fault, method, detected_by }) in faults.into_iter().enumerate() {
        let place = Place::new("faults", index, &fault.id);
        let method = method_names.resolve_optional(method.as_deref(), place)?;
        let detected_by = test_names.resolve_all(&detected_by, "detected_by", place)?;
        linked_faults.push(Fault { method, detected_by, ..fault });
    }

    Names::new("files", Some(recording.files.iter().map(|file| &file.id)))?;
    let work_ids = Vec::from_iter(shared_work.iter().map(|entry| entry.work.key.to_string()));
    let mut work_names = Names::new("setups", Some(work_ids.iter()))?;
    for (index, UnlinkedWork { mut work, runs, relies_on }) in shared_work.into_iter().enumerate() {
        let place = Place::new("setups", index, &work_ids[index]);
        work.runs = method_names.resolve_all(&runs, "runs", place)?;
        work.dependencies.relies_on = work_names.resolve_all(&relies_on, "inherits", place)?;
        recording.shared_work.push(work);
    }
    for (index, (test, (relies_on, also_runs))) in read.tests.iter_mut().zip(named_by_tests).enumerate() {
        let place = Place::new("tests", index, &test.id);
        test.dependencies.relies_on = work_names.resolve_all(&relies_on, "inherits", place)?;
        test.also_runs = method_names.resolve_all(&also_runs, "also_runs", place)?;
    }

    let is_known = |route: &Route| route.is_within(read.tests.len(), work_ids.len());
    if let Some((method, _)) = recording.routes.iter().find(|(_, routes)| !routes.iter().all(is_known)) {
        let id = methods.as_ref().map_or("", |list| &list[method.index()].id);
        let problem =
            Problem::new("a route names a test or a setup past the end of its list", "They count from 0.");
        return Err(problem.at(Place::new("methods", method.index(), id)));
    }

    let undeclared =
        method_names.undeclared.into_iter().flatten().map(|id| Method { id, ..Method::default() });
    let grammar = read.traces.finish().and_then(|grammar| renumbered(grammar, &callees));
    Ok(Parts {
        name: name.unwrap_or_else(|| fallback_name.to_owned()),
        unit,
        methods: methods.into_iter().flatten().chain(undeclared).collect(),
        chains: linked_chains,
        tests: read.tests,
        faults: linked_faults,
        covers,
        recording,
        grammar: grammar.map_err(|error| Problem::new(error.to_string(), "Split the dataset."))?,
    })
}

fn resolve_callee(callee: &Callee, names: &mut Names) -> Result<MethodId, Problem> {
    let is_declared = names.undeclared.is_none();
    match callee {
        &Callee::Index(index) if is_declared && index < names.places.len() as u64 => {
            Ok(MethodId(index as u32))
        }
        Callee::Index(index) if is_declared => Err(Problem::new(
            format!(
                "{index} calls methods[{index}], but the list has {}",
                counted(names.places.len(), "method")
            ),
            "Methods count from 0.",
        )),
        Callee::Index(index) => Err(Problem::new(
            format!("{index} calls methods[{index}], but there is no \"methods\" list"),
            "Add the list, or give the trace as text: \"A B r r x\".",
        )),
        Callee::Name(name) if !names.places.contains_key(name) => {
            require_spaces(name).and_then(|()| names.resolve(name))
        }
        Callee::Name(name) => names.resolve(name),
    }
}

/// Refuses a word of a trace that is really several. A signature such as `max(int,int)` may hold commas.
pub(crate) fn require_spaces(token: &str) -> Result<(), Problem> {
    let outside = token
        .split_once('(')
        .map_or([token, ""], |(head, rest)| [head, rest.rsplit(')').next().unwrap_or("")]);
    if !outside.iter().any(|part| part.contains([',', ';', '|'])) {
        return Ok(());
    }
    Err(Problem::new(
        format!("{} holds a comma, a semicolon or a bar", quoted(token)),
        "Put spaces between a trace's events. If this is a method, name it in a dataset's \"methods\".",
    ))
}

fn in_test(problem: Problem, item: &str, first: FirstUse, tests: &[Test]) -> Problem {
    problem.at(format_args!("{item} {}", thousands(first.item))).at(Place::new(
        "tests",
        first.test,
        &tests[first.test].id,
    ))
}

fn distinct<I: Id>(mut ids: Vec<I>) -> Vec<I> {
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn renumbered(grammar: Grammar, methods: &[MethodId]) -> Result<Grammar, GrammarError> {
    if methods.iter().copied().eq(MethodId::all(methods.len())) {
        return Ok(grammar);
    }
    let tests: Vec<_> = TestId::all(grammar.test_count()).map(|test| (0, test)).collect();
    Grammar::splice(&[Source::renumbered(&grammar, methods)], &tests)
}
