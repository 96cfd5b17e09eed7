//! The `tests` list. Traces go straight into the grammar, and names are numbered as they first come.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::fields::{Fields, repeated_key};
use crate::grammar::{Event, GrammarBuilder, GrammarError};
use crate::model::suite::{Method, Test};
use crate::store::memory_budget::MemoryBudget;
use crate::store::problem::Problem;
use crate::util::bounded::Allowance;
use crate::util::ids::{ChainId, MethodId, TestId};
use crate::util::limits::MAX_ENTRIES;
use crate::util::lists::Lists;
use crate::util::text::thousands;

/// After a problem, so many items are passed over on the way to the test's id.
const MOST_SKIPPED: usize = 1 << 20;

/// The memory of a method that a trace calls by its number, apart from its entry in `methods`.
const CALLEE_BYTES: usize = 200;

/// Where a name first comes: the test, and the item of its list, from 1.
#[derive(Clone, Copy)]
pub(in crate::store) struct FirstUse {
    pub test: usize,
    pub item: u64,
}

/// How a trace names a method.
pub(in crate::store) enum Callee {
    Index(u64),
    Name(String),
}

#[derive(Default)]
pub(in crate::store) struct Tests {
    pub tests: Vec<Test>,
    /// The traces, in which method `n` is `callees[n]`.
    pub traces: GrammarBuilder,
    pub callees: Vec<(Callee, FirstUse)>,
    /// The coverage, in which chain `n` is `chain_names[n]`.
    pub covers: Lists<TestId, ChainId>,
    pub chain_names: Vec<(String, FirstUse)>,
    /// The memory that the whole dataset may still take.
    pub memory_budget: MemoryBudget,
    callee_by_index: FxHashMap<u64, u32>,
    callee_by_name: FxHashMap<String, u32>,
    chain_by_name: FxHashMap<String, u32>,
    has_text_trace: bool,
    current: Current,
}

#[derive(Default)]
struct Current {
    has_trace: bool,
    events: u64,
    covers: Vec<ChainId>,
    /// Held back until the entry ends, as the test's id may come after it.
    problem: Option<Problem>,
}

impl Tests {
    pub fn end_test(&mut self, test: Test) -> Result<(), Problem> {
        let current = std::mem::take(&mut self.current);
        if current.has_trace {
            self.traces.end_test()
        } else {
            self.traces.skip_test()
        }
        self.covers.push(current.covers);
        self.tests.push(test);
        current.problem.map_or(Ok(()), Err)
    }

    /// The problem of a test that was not read to its end.
    pub fn take_problem(&mut self) -> Option<Problem> {
        Some(self.current.problem.take()?.at(format_args!("tests[{}]", self.tests.len())))
    }

    /// A warning, if text traces may mean a method where they are read as a return or an exit, or the reverse.
    pub fn ambiguous_token(&self, methods: Option<&[Method]>) -> Option<String> {
        let name = match methods {
            Some(methods) => {
                ["r", "x"].into_iter().find(|&name| methods.iter().any(|method| method.id == name))
            }
            None => ["R", "X"].into_iter().find(|&name| self.callee_by_name.contains_key(name)),
        }?;
        self.has_text_trace.then(|| {
            format!("a method is named \"{name}\". In a trace given as text, only lower-case r returns and x exits, and they always do.")
        })
    }

    fn here(&self, item: u64) -> FirstUse {
        FirstUse { test: self.tests.len(), item }
    }

    /// Keeps an error, such as a spent memory budget, as the current test's problem.
    fn ok_or_keep_problem<T>(&mut self, outcome: Result<T, Problem>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(problem) => {
                self.current.problem.get_or_insert(problem);
                None
            }
        }
    }

    fn call_by_index(&mut self, index: u64) {
        let here = self.here(self.current.events + 1);
        let entry = || self.memory_budget.spend(CALLEE_BYTES).map(|()| (Callee::Index(index), here));
        let slot = slot(&mut self.callee_by_index, &index, &mut self.callees, entry);
        self.call(slot);
    }

    fn token(&mut self, token: &str) {
        self.has_text_trace = true;
        let here = self.here(self.current.events + 1);
        match token {
            _ if self.current.problem.is_some() => {}
            "r" => self.push(Event::Return),
            "x" => self.push(Event::Exit),
            name => {
                let entry = || {
                    self.memory_budget.spend_on_entries(2, 2 * name.len())?;
                    Ok((Callee::Name(name.to_owned()), here))
                };
                let slot = slot(&mut self.callee_by_name, name, &mut self.callees, entry);
                self.call(slot);
            }
        }
    }

    fn call(&mut self, slot: Result<u32, Problem>) {
        if let Some(slot) = self.ok_or_keep_problem(slot) {
            self.push(Event::Call(MethodId(slot)));
        }
    }

    fn push(&mut self, event: Event) {
        if self.current.problem.is_some() {
            return;
        }
        match self.traces.push(event) {
            Ok(()) => self.current.events += 1,
            Err(error @ GrammarError::UnmatchedReturn) => {
                self.refuse_event(error.to_string(), "Remove this return, or add the call that it ends.");
            }
            Err(error) => self.refuse_event(error.to_string(), "Check that the trace holds its returns."),
        }
    }

    fn refuse_event(&mut self, what: String, remedy: &str) {
        self.current.events += 1;
        let place = self.current.events;
        let problem = || Problem::new(what, remedy).at(format_args!("trace position {}", thousands(place)));
        self.current.problem.get_or_insert_with(problem);
    }

    fn number(&mut self, number: f64) {
        match number {
            -1.0 => self.push(Event::Return),
            -2.0 => self.push(Event::Exit),
            _ if number as u64 as f64 == number => self.call_by_index(number as u64),
            _ => self.refuse_event(
                format!("{number} is no event"),
                "Use n to call methods[n], -1 to return and -2 to exit.",
            ),
        }
    }

    fn cover(&mut self, name: &str) {
        if self.current.covers.len() == MAX_ENTRIES {
            let what = || format!("\"covers\" has more than {} entries", thousands(MAX_ENTRIES));
            self.current.problem.get_or_insert_with(|| Problem::new(what(), "Name each chain once."));
            return;
        }
        let here = self.here(self.current.covers.len() as u64 + 1);
        let slot = self.memory_budget.spend_on_pairs(1).and_then(|()| {
            let entry =
                || self.memory_budget.spend_on_entries(1, name.len()).map(|()| (name.to_owned(), here));
            slot(&mut self.chain_by_name, name, &mut self.chain_names, entry)
        });
        if let Some(slot) = self.ok_or_keep_problem(slot) {
            self.current.covers.push(ChainId(slot));
        }
    }
}

fn slot<K, Q, T>(
    slots: &mut FxHashMap<K, u32>,
    key: &Q,
    entries: &mut Vec<T>,
    entry: impl FnOnce() -> Result<T, Problem>,
) -> Result<u32, Problem>
where
    K: Borrow<Q> + Hash + Eq,
    Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
{
    if let Some(&slot) = slots.get(key) {
        return Ok(slot);
    }
    entries.push(entry()?);
    Ok(*slots.entry(key.to_owned()).or_insert(entries.len() as u32 - 1))
}

/// One test. It yields the keys that are not streamed, and `null` for those that are.
pub(in crate::store) struct Entry<'a>(pub &'a mut Tests, pub &'a Allowance);

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = Fields;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Fields, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Entry<'_> {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a test such as {"id": "test_a"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let mut fields = Fields::default();
        while let Some(key) = map.next_key::<String>()? {
            let streamed = [("trace", Part::Trace), ("covers", Part::Covers)];
            let Some((name, part)) = streamed.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&key))
            else {
                fields.0.push((key, map.next_value()?));
                continue;
            };
            if fields.0.iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
                self.0.current.problem = Some(repeated_key(name));
                self.1.waived(|| map.next_value::<de::IgnoredAny>())?;
                continue;
            }
            self.1.waived(|| map.next_value_seed(Stream(self.0, part)))?;
            fields.0.push((key, Value::Null));
        }
        Ok(fields)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Trace,
    Event,
    Covers,
    Chain,
}

struct Stream<'a>(&'a mut Tests, Part);

impl<'de> DeserializeSeed<'de> for Stream<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.1 {
            Part::Event => deserializer.deserialize_f64(self),
            Part::Chain => deserializer.deserialize_str(self),
            Part::Trace | Part::Covers => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Stream<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.1 {
            Part::Trace => r#""trace" to be text such as "A B r r x", or a list such as [0, 1, -1, -1]"#,
            Part::Event => {
                r#"a number in "trace" (to name methods, give the whole trace as text: "A B r r x")"#
            }
            Part::Covers => r#""covers" to be a list of ids, such as ["du1", "du2"]"#,
            Part::Chain => r#"an id in quotes in "covers""#,
        })
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        if self.1 != Part::Event {
            return Err(E::invalid_type(de::Unexpected::Other("a number"), &self));
        }
        self.0.number(number);
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match self.1 {
            Part::Chain => self.0.cover(text),
            Part::Trace => {
                self.0.current.has_trace = true;
                for token in text.split_whitespace() {
                    self.0.token(token);
                }
            }
            _ => return Err(E::invalid_type(de::Unexpected::Other("text"), &self)),
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.current.has_trace |= self.1 == Part::Trace;
        let item = if self.1 == Part::Trace { Part::Event } else { Part::Chain };
        let mut skipped = 0;
        while items.next_element_seed(Stream(self.0, item))?.is_some() {
            skipped += usize::from(self.0.current.problem.is_some());
            if skipped > MOST_SKIPPED {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
