//! One pass over the JSON, in whatever order its keys come. References stay names until `link`.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fields::{Fields, OddKeys, repeated_key};
use super::recorded::UnlinkedWork;
use super::tests_list::Tests;
use super::{recorded, tests_list};
use crate::model::suite::{Chain, Fault, Method, Recording, Test, Unit};
use crate::store::VERSION;
use crate::store::memory_budget::{ENTRY_BYTES, MemoryBudget};
use crate::store::problem::{Place, Problem};
use crate::util::bounded::Allowance;
use crate::util::ids::{Id, MethodId};
use crate::util::limits::MAX_ENTRIES;
use crate::util::text::{quoted, thousands};

const KEYS: &[&str] = &[
    "$schema",
    "version",
    "name",
    "unit",
    "methods",
    "chains",
    "tests",
    "faults",
    "recording",
    "setups",
    "files",
];

pub(in crate::store) struct UnlinkedFault {
    pub fault: Fault,
    pub method: Option<String>,
    pub detected_by: Vec<String>,
}

#[derive(Default)]
pub(in crate::store) struct Document {
    pub name: Option<String>,
    pub unit: Unit,
    pub methods: Option<Vec<Method>>,
    /// Each with the name of its method.
    pub chains: Option<Vec<(Chain, Option<String>)>>,
    pub tests: Tests,
    pub faults: Vec<UnlinkedFault>,
    /// The recording, without its shared work, which is in `shared_work` until it is linked.
    pub recording: Recording,
    pub shared_work: Vec<UnlinkedWork>,
    /// For each test, the names of the shared work that it relies on and of the methods that it also runs.
    pub named_by_tests: Vec<(Vec<String>, Vec<String>)>,
    present: Vec<&'static str>,
    odd_keys: OddKeys,
    /// Why the pass was stopped. serde's own errors carry only text.
    problem: Option<Problem>,
}

/// Parses without limits, as a store must open however large a suite was recorded.
pub(in crate::store) fn parse<'de>(input: impl serde_json::de::Read<'de>) -> Result<Document, Problem> {
    parse_within(input, MemoryBudget::of(usize::MAX), &Allowance::new(usize::MAX))
}

/// Parses within limits. `allowance` must be the one that the reader behind `input` counts against.
pub(in crate::store) fn parse_within<'de>(
    input: impl serde_json::de::Read<'de>,
    memory_budget: MemoryBudget,
    allowance: &Allowance,
) -> Result<Document, Problem> {
    let mut document = Document::default();
    document.tests.memory_budget = memory_budget;
    let mut json = serde_json::Deserializer::new(input);
    if let Err(error) = json.deserialize_map(Outermost(&mut document, allowance)).and_then(|()| json.end()) {
        return Err(match document.problem.or_else(|| document.tests.take_problem()) {
            Some(problem) => problem.at(format_args!("near line {}", error.line())),
            None => Problem::from_json(error),
        });
    }
    match ["version", "tests"].into_iter().find(|key| !document.present.contains(key)) {
        Some(key) => {
            let least = r#"The least a dataset holds is {"version": 1, "tests": [{"id": "test_a"}]}."#;
            let hints =
                document.odd_keys.warnings.iter().filter(|warning| warning.ends_with(&format!("\"{key}\"?")));
            Err(Problem::new(
                format!("\"{key}\" is missing"),
                hints.map(String::as_str).next().unwrap_or(least),
            ))
        }
        None => Ok(document),
    }
}

impl Document {
    pub fn take_warnings(&mut self) -> impl Iterator<Item = String> + use<> {
        let ambiguous = self.tests.ambiguous_token(self.methods.as_deref());
        std::mem::take(&mut self.odd_keys.warnings).into_iter().chain(ambiguous)
    }

    fn stop_on<E: de::Error>(&mut self, outcome: Result<(), Problem>) -> Result<(), E> {
        outcome.map_err(|problem| {
            self.problem = Some(problem);
            E::custom("stopped")
        })
    }

    fn setting(&mut self, key: &'static str, mut fields: Fields) -> Result<(), Problem> {
        self.tests.memory_budget.spend(fields.kept_bytes(KEYS))?;
        match key {
            "version" => match fields.count(key)? {
                Some(VERSION) => {}
                Some(newer @ 2..) => {
                    let what = format!("\"version\" is {newer}, and this whytest reads version {VERSION}");
                    return Err(Problem::new(what, "Install a newer whytest."));
                }
                _ => return Err(Problem::new("\"version\" is no version", format!("Make it {VERSION}."))),
            },
            "$schema" => {}
            "name" => self.name = fields.text(key)?,
            "recording" => self.recording.provenance = recorded::provenance(&mut fields)?,
            _ => self.unit = fields.text(key)?.map_or(Ok(Unit::default()), |name| unit(&name))?,
        }
        Ok(())
    }

    fn entry(&mut self, list: &'static str, index: usize, mut fields: Fields) -> Result<(), Problem> {
        let id = fields.peek_id();
        let place = Place { list, index, id: id.as_deref() };
        let known: &[&str] = match list {
            "methods" => &["id", "file", "lines", "past_faults", "history", "fan_in", "test_code", "routes"],
            "chains" => &["id", "method", "var", "def", "use"],
            "tests" => &[
                "id",
                "trace",
                "covers",
                "seconds",
                "outcome",
                "due",
                "ran_at",
                "process",
                "turn",
                "inherits",
                "reads",
                "libraries",
                "spawns",
                "inputs",
                "leaves",
                "also_runs",
                "needs_order",
                "flaked",
                "incomplete",
                "abridged",
            ],
            "setups" => &[
                "id",
                "runs",
                "steps",
                "seconds",
                "inherits",
                "reads",
                "libraries",
                "spawns",
                "inputs",
                "leaves",
                "incomplete",
                "abridged",
            ],
            "files" => &["id", "source", "digest", "private", "unsettled"],
            _ => &["id", "method", "detected_by", "mutation", "hangs", "dated"],
        };
        for (key, _) in &fields.0 {
            self.odd_keys.check(key, known, place);
        }
        if index == MAX_ENTRIES {
            return Err(Problem::new(
                format!("there are more than {} {list}", thousands(MAX_ENTRIES)),
                "Split the dataset.",
            ));
        }
        let weight = if let "tests" | "setups" = list { 2 * ENTRY_BYTES } else { ENTRY_BYTES };
        let added = self
            .tests
            .memory_budget
            .spend(weight + fields.kept_bytes(known))
            .and_then(|()| self.add(list, &mut fields));
        added.map_err(|problem| problem.at(place))
    }

    fn add(&mut self, list: &str, fields: &mut Fields) -> Result<(), Problem> {
        let id = fields.id()?;
        match list {
            "methods" => {
                let history = recorded::history(fields)?;
                let method = MethodId::new(self.methods.as_ref().map_or(0, Vec::len));
                self.recording.routes.extend(recorded::routes(fields)?.map(|routes| (method, routes)));
                self.methods.get_or_insert_default().push(Method {
                    id,
                    file: fields.text("file")?,
                    lines: fields.lines("lines")?,
                    past_faults: fields.count("past_faults")?.unwrap_or(history.len() as u32),
                    history,
                    fan_in: fields.count("fan_in")?,
                    is_test_code: fields.switch("test_code")?,
                });
            }
            "chains" => {
                let (def_line, use_line) = (fields.count("def")?, fields.count("use")?);
                let chain = Chain { id, method: None, var: fields.text("var")?, def_line, use_line };
                self.chains.get_or_insert_default().push((chain, fields.text("method")?));
            }
            "tests" => {
                let (dependencies, relies_on) = recorded::dependencies(fields)?;
                let (time, outcome) = (fields.seconds("seconds")?, recorded::outcome(fields)?);
                let (process, run_order) = (fields.count("process")?, fields.count("turn")?);
                self.named_by_tests.push((relies_on, fields.ids("also_runs")?));
                self.tests.end_test(Test {
                    id,
                    time,
                    outcome,
                    pending: recorded::pending(fields)?,
                    ran_at: recorded::ran_at(fields)?,
                    process,
                    run_order,
                    needs_order: fields.switch("needs_order")?,
                    has_flaked: fields.switch("flaked")?,
                    dependencies,
                    also_runs: Vec::new(),
                })?;
            }
            "setups" => self.shared_work.push(recorded::work(id, fields)?),
            "files" => self.recording.files.push(recorded::file(id, fields)?),
            _ => {
                let fault = UnlinkedFault {
                    fault: recorded::fault(id, fields)?,
                    method: fields.text("method")?,
                    detected_by: fields.ids("detected_by")?,
                };
                self.faults.push(fault);
            }
        }
        Ok(())
    }
}

fn unit(name: &str) -> Result<Unit, Problem> {
    Unit::ALL.into_iter().find(|unit| unit.key().eq_ignore_ascii_case(name)).ok_or_else(|| {
        Problem::new(
            format!("\"unit\" is {}", quoted(name)),
            format!("Make it one of {}.", Unit::ALL.map(Unit::key).join(", ")),
        )
    })
}

struct Outermost<'a>(&'a mut Document, &'a Allowance);

impl<'de> Visitor<'de> for Outermost<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object with "version" and "tests""#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(document, allowance) = self;
        while let Some(spelled) = map.next_key::<String>()? {
            allowance.renew();
            document.odd_keys.check(&spelled, KEYS, "top level");
            let Some(&key) = KEYS.iter().find(|key| key.eq_ignore_ascii_case(&spelled)) else {
                allowance.waived(|| map.next_value::<IgnoredAny>())?;
                continue;
            };
            if document.present.contains(&key) {
                return document.stop_on(Err(repeated_key(key)));
            }
            document.present.push(key);
            if let "$schema" | "version" | "name" | "unit" | "recording" = key {
                let outcome = document.setting(key, Fields(vec![(spelled, map.next_value()?)]));
                document.stop_on(outcome)?;
            } else {
                map.next_value_seed(List { document, key, allowance })?;
            }
        }
        Ok(())
    }
}

struct List<'a> {
    document: &'a mut Document,
    key: &'static str,
    allowance: &'a Allowance,
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, r#""{}" to be a list such as [{{"id": "name"}}]"#, self.key)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.document.present.pop();
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self { document, key, allowance } = self;
        match key {
            "methods" => document.methods = Some(Vec::new()),
            "chains" => document.chains = Some(Vec::new()),
            _ => {}
        }
        for index in 0.. {
            allowance.renew();
            let fields = match key {
                "tests" => entries.next_element_seed(tests_list::Entry(&mut document.tests, allowance))?,
                _ => entries.next_element()?,
            };
            let Some(fields) = fields else { break };
            let outcome = document.entry(key, index, fields);
            document.stop_on(outcome)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::de::StrRead;

    use super::*;

    #[test]
    fn every_list_is_refused_once_the_budget_is_spent_but_not_in_a_store() {
        let many = |item: &str, between: &str| {
            Vec::from_iter((0..2000).map(|n| item.replace('N', &n.to_string()))).join(between)
        };
        let (entries, ids) = (many(r#"{"id": "eN"}"#, ","), many(r#""eN""#, ","));
        let lists = ["methods", "chains", "faults", "setups", "files"]
            .map(|list| format!(r#""tests": [], "{list}": [{entries}]"#));
        let others = [
            format!(r#""tests": [{entries}]"#),
            format!(r#""tests": [{{"id": "t", "covers": [{ids}]}}]"#),
            format!(r#""tests": [{{"id": "t", "reads": [{ids}]}}]"#),
            format!(r#""tests": [{{"id": "t", "trace": "{}"}}]"#, many("eN r", " ")),
            format!(r#""tests": [{{"id": "t", "trace": [{}]}}]"#, many("N, -1", ",")),
        ];
        for content in lists.iter().chain(&others) {
            let json = format!(r#"{{"version": 1, {content}}}"#);
            let refused =
                parse_within(StrRead::new(&json), MemoryBudget::of(100_000), &Allowance::new(usize::MAX));
            let message = refused.err().unwrap().in_file("a.json").to_string();
            assert!(
                message.starts_with("a.json: near line 1, ") && message.contains("too many entries"),
                "{message}"
            );
            assert!(parse(StrRead::new(&json)).is_ok());
        }
    }
}
