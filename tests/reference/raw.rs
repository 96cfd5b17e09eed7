//! A dataset with every trace expanded.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

pub const RETURN: i32 = -1;
pub const EXIT: i32 = -2;

pub struct RawSuite {
    pub methods: Vec<Method>,
    pub chain_owners: Vec<Option<usize>>,
    pub tests: Vec<Test>,
    pub faults: Vec<Fault>,
    /// Of each piece of shared work.
    pub shared_seconds: Vec<f64>,
}

pub struct Method {
    pub past_faults: u32,
    pub fan_in: u32,
}

pub struct Test {
    /// With its last exit. Empty if the test has no trace.
    pub trace: Vec<i32>,
    pub covers: Vec<usize>,
    pub seconds: Option<f64>,
    /// The shared work that it relies on, directly or not.
    pub needs: BTreeSet<usize>,
}

pub struct Fault {
    pub method: Option<usize>,
    pub detected_by: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    methods: Vec<Entry>,
    chains: Vec<Entry>,
    tests: Vec<Entry>,
    faults: Vec<Entry>,
    setups: Vec<Entry>,
}

/// An entry of any of the lists.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    id: String,
    past_faults: u32,
    fan_in: Option<u32>,
    method: Option<String>,
    trace: Option<Trace>,
    covers: Vec<String>,
    seconds: Option<f64>,
    detected_by: Vec<String>,
    inherits: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Trace {
    Numbers(Vec<i32>),
    Text(String),
}

impl RawSuite {
    /// Takes a valid dataset that declares its methods and chains.
    pub fn read(json: &str) -> Self {
        let document: Document = serde_json::from_str(json).expect("a valid dataset");
        let [methods, chains, tests, setups] =
            [&document.methods, &document.chains, &document.tests, &document.setups].map(|list| places(list));
        let needs = |test: &Entry| {
            let (mut found, mut ahead) = (BTreeSet::new(), indices(&test.inherits, &setups));
            while let Some(work) = ahead.pop() {
                if found.insert(work) {
                    ahead.extend(indices(&document.setups[work].inherits, &setups));
                }
            }
            found
        };
        let owner = |entry: &Entry| entry.method.as_deref().map(|id| methods[id]);
        let raw_tests: Vec<Test> = (document.tests.iter())
            .map(|test| Test {
                trace: test.trace.as_ref().map_or(Vec::new(), |trace| events(trace, &methods)),
                covers: indices(&test.covers, &chains),
                seconds: test.seconds,
                needs: needs(test),
            })
            .collect();
        Self {
            methods: (document.methods.iter().zip(callers(&raw_tests, methods.len())))
                .map(|(method, callers)| Method {
                    past_faults: method.past_faults,
                    fan_in: method.fan_in.unwrap_or(callers.len().max(1) as u32),
                })
                .collect(),
            chain_owners: document.chains.iter().map(owner).collect(),
            tests: raw_tests,
            shared_seconds: document.setups.iter().map(|work| work.seconds.unwrap_or(0.0)).collect(),
            faults: (document.faults.iter())
                .map(|fault| Fault { method: owner(fault), detected_by: indices(&fault.detected_by, &tests) })
                .collect(),
        }
    }

    /// With repeats.
    pub fn methods_covered(&self, test: usize) -> impl Iterator<Item = usize> {
        self.tests[test].covers.iter().filter_map(|&chain| self.chain_owners[chain])
    }

    /// With repeats.
    pub fn methods_run(&self, test: usize) -> impl Iterator<Item = usize> {
        calls(&self.tests[test].trace).chain(self.methods_covered(test))
    }
}

pub fn calls(events: &[i32]) -> impl Iterator<Item = usize> {
    events.iter().filter_map(|&event| usize::try_from(event).ok())
}

/// Applies an event to a call stack.
pub fn follow(stack: &mut Vec<usize>, event: i32) {
    match event {
        RETURN => {
            stack.pop();
        }
        EXIT => stack.clear(),
        method => stack.push(method as usize),
    }
}

fn places(list: &[Entry]) -> HashMap<&str, usize> {
    list.iter().enumerate().map(|(index, entry)| (entry.id.as_str(), index)).collect()
}

fn indices(ids: &[String], places: &HashMap<&str, usize>) -> Vec<usize> {
    ids.iter().map(|id| places[id.as_str()]).collect::<BTreeSet<_>>().into_iter().collect()
}

fn events(trace: &Trace, methods: &HashMap<&str, usize>) -> Vec<i32> {
    let event = |token| match token {
        "r" => RETURN,
        "x" => EXIT,
        name => methods[name] as i32,
    };
    let mut events = match trace {
        Trace::Numbers(events) => events.clone(),
        Trace::Text(text) => text.split_whitespace().map(event).collect(),
    };
    if events.last() != Some(&EXIT) {
        events.push(EXIT);
    }
    events
}

/// Each method's direct callers other than itself. `None` stands for the tests.
fn callers(tests: &[Test], methods: usize) -> Vec<BTreeSet<Option<usize>>> {
    let mut callers = vec![BTreeSet::new(); methods];
    let mut stack = Vec::new();
    for &event in tests.iter().flat_map(|test| &test.trace) {
        if let Ok(method) = usize::try_from(event)
            && stack.last() != Some(&method)
        {
            callers[method].insert(stack.last().copied());
        }
        follow(&mut stack, event);
    }
    callers
}
