use super::generated::{check, dataset};
use super::*;

/// Everything that a dataset states.
fn contents(suite: &Suite) -> String {
    let Suite { name, unit, methods, chains, tests, faults, covers, .. } = suite;
    let traces: Vec<Vec<_>> = suite.all_tests().map(|test| suite.grammar.events(test).collect()).collect();
    format!("{:?}", (name, unit, methods, chains, tests, faults, covers, traces))
}

fn assert_survives_export(json: &str) -> Suite {
    let suite = read("first.json", json.as_bytes()).unwrap().suite;
    let mut exported = Vec::new();
    write(&suite, &mut exported).unwrap();
    let copy = read("second.json", &exported[..]).unwrap();
    assert_eq!(copy.warnings, [""; 0]);
    assert_eq!(contents(&copy.suite), contents(&suite));
    suite
}

#[test]
fn an_export_reads_back_the_same() {
    check(500, dataset(), |json, hard| {
        assert_survives_export(&json);
        hard.note("two exits at the end", json.contains("-2,-2]"));
        hard.note("an empty trace", json.contains("[-2]"));
    });
    assert_survives_export(
        r#"{"version": 1, "unit": "line", "tests": [{"id": "\u009b\"é", "seconds": 0.123456789}]}"#,
    );
}

#[test]
fn each_demo_survives_export_and_its_change_selects_tests() {
    for demo in DEMOS {
        let suite = assert_survives_export(demo.json);
        assert!(suite.is_tested(suite.find_method(demo.change).unwrap()), "{}", demo.name);
    }
}
