//! Traces, chains and times, against a tracer that watches every instruction.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::{Export, Project};

pub fn project() -> Project {
    Project::new(&[
        ("flows.py", include_str!("../data/flows/flows.py")),
        ("test_flows.py", include_str!("../data/flows/test_flows.py")),
        ("oracle.py", include_str!("../data/flows/oracle.py")),
    ])
}

#[derive(Deserialize)]
struct Found {
    calls: Vec<String>,
    chains: BTreeSet<String>,
}

#[test]
#[ignore = "needs Python with pytest"]
fn calls_and_chains_are_those_that_a_slow_tracer_finds() {
    let project = project();
    let expected: BTreeMap<String, Found> =
        serde_json::from_str(&project.text("$T -p oracle >&2 && cat oracle.json")).unwrap();
    assert_eq!(expected.len(), 19);
    for arguments in ["", "-n 2", "--cov=flows --cov-branch", "--assert=plain --import-mode=importlib"] {
        let export = project.record(arguments);
        for (test, found) in &expected {
            assert_eq!(export.chains(test), found.chains, "{test} {arguments}");
            let trace = export.trace(test);
            // Which task or thread runs when is not seen, and versions differ on closing a generator.
            if ["gathers", "threads", "in_turn"].iter().any(|name| test.ends_with(name)) {
                assert_eq!(BTreeSet::from_iter(trace), found.calls.iter().map(String::as_str).collect());
            } else {
                assert_eq!(trace, found.calls, "{test} {arguments}");
            }
        }
        assert!(export.trace("gathers").join(" ").contains("awaits sleeps r r awaits sleeps r r"));
    }
}

#[test]
#[ignore = "needs Python with pytest"]
fn chains_that_no_test_covers_are_listed_if_the_code_allows_them() {
    let export = project().record("-k 'branches and 0-0'");
    let of = |prefix: &str| {
        let chains = export.list("chains").iter().map(Export::describe);
        chains.filter_map(|chain| Some(chain.strip_prefix(prefix)?.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(of("never_run x "), ["144 145", "144 147", "146 147"]);
    assert_eq!(of("branches x "), ["9 12", "9 14", "11 14", "13 14", "9 15", "11 15", "13 15"]);
    assert_eq!(of("exceptions later "), ["42 47", "44 47"]);
}

#[test]
#[ignore = "needs Python with pytest"]
fn lambdas_and_comprehensions_belong_to_the_method_around_them() {
    let code = "def make(n):\n    return lambda x: [\n        y + n for y in x if y]\nADD = make(1)\n";
    let tests =
        "from m import *\ndef test_full(): assert ADD([1]) == [2]\ndef test_zero(): assert ADD([0]) == []\n";
    let export = Project::new(&[("m.py", code), ("test_m.py", tests)]).record("");
    assert_eq!(Vec::from_iter(export.chains("full")), ["make n 1 3", "make x 2 3", "make y 3 3"]);
    assert_eq!(Vec::from_iter(export.chains("zero")), ["make x 2 3", "make y 3 3"]);
    assert_eq!(export.trace("zero"), ["make", "r"]);
}

#[test]
#[ignore = "needs Python with pytest"]
fn outcomes_are_kept_and_times_ignore_a_frozen_clock_and_shared_fixtures() {
    let tests = r#"
import time, freezegun, pytest, m
@pytest.fixture(scope="session")
def slow(): time.sleep(3)
@pytest.fixture
def broken(): raise OSError
def test_first(slow): m.f()
def test_frozen():
    freezegun.freeze_time("2099-01-01").start()
    time.sleep(0.05)
def test_later(): time.sleep(0.05)
def test_failed(): assert m.f()
def test_error(broken): pass
def test_skipped(): pytest.skip()
def test_xfailed(): pytest.xfail()
"#;
    let project = Project::new(&[("m.py", "def f(): pass"), ("test_m.py", tests)]);
    project.fails("$W record -- $T", 1, "Recorded 7 tests (1 failed, 1 error)");
    let export = project.export();
    for outcome in ["failed", "error", "skipped", "xfailed"] {
        assert_eq!(export.entry("tests", &format!("_{outcome}"))["outcome"], outcome);
    }
    let seconds = |key, name| export.entry(key, name)["seconds"].as_f64().unwrap();
    assert!(seconds("setups", "::slow") >= 2.9 && seconds("tests", "first") < seconds("setups", "::slow"));
    assert!(["frozen", "later"].iter().all(|test| (0.04..1e3).contains(&seconds("tests", test))));
}
