//! `why` and `compare`, and the formats that are taken away.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{folder_with, json, run_in, text, text_in};

fn position(rank: &Value, test: &Value) -> Value {
    rank["order"].as_array().unwrap().iter().position(|id| id == test).map(|index| index + 1).into()
}

#[test]
fn why_gives_the_path_and_the_priority_that_rose() {
    let why = json("why t3 -d demo:worked-example -c H");
    assert_eq!([&why["test"], &why["selected"], &why["position"]], [&json!("t3"), &json!(true), &json!(2)]);
    assert_eq!(why["path"], json!(["A", "C", "F", "H"]));
    let priority = |key: &str| format!("{:.4}", why[key]["priority"].as_f64().unwrap());
    assert_eq!([priority("first"), priority("picked")], ["0.5208", "0.5833"]);
    assert_eq!(why["taken"], json!([{"step": 1, "test": "t1", "chains": ["a1", "c1", "f1"]}]));
}

#[test]
fn why_a_test_is_skipped() {
    let why = json("why t2 -d demo:worked-example -c H");
    assert_eq!([&why["selected"], &why["position"]], [&json!(false), &json!(null)]);
    assert_eq!(why["runs"], json!(["A", "C", "D"]));
    assert!(why["explanation"][0].as_str().unwrap().contains("None of its 3 methods has changed"));
}

#[test]
fn versus_names_the_step_and_the_term() {
    let decided = &json("why t1 --versus t2 -d demo:worked-example")["versus"]["decided"];
    assert_eq!([&decided["step"], &decided["decided_by"]], [&json!(1), &json!("risk")]);
    assert_eq!(decided["winner"]["test"], "t2");
}

#[test]
fn every_prediction_comes_true_when_its_flag_is_given() {
    let questions =
        [("40", "toolz"), ("170", "toolz"), ("5", "toolz -c getter"), ("t2", "worked-example -c H")];
    for (test, data) in questions {
        let why = json(&format!("why {test} -d demo:{data}"));
        let flags = |key: &str, flag: fn(&Value) -> String| {
            let predictions = why[key].as_array().unwrap().iter();
            predictions.map(|one| (flag(one), one["position"].clone())).collect::<Vec<_>>()
        };
        let what_ifs =
            flags("what_if", |one| shlex::try_quote(one["flag"].as_str().unwrap()).unwrap().into());
        let strategies = flags("by_strategy", |one| format!("--strategy {}", one["strategy"]));
        let phis = flags("by_phi1", |one| format!("--phi1 {}", one["phi1"]));
        assert!(!what_ifs.is_empty() && strategies.len() == 8 && phis.len() == 21);
        for (flag, predicted) in what_ifs.into_iter().chain(strategies).chain(phis.into_iter().step_by(4)) {
            let rank = json(&format!("rank -d demo:{data} {flag}"));
            assert_eq!(position(&rank, &why["test"]), predicted, "{test} of {data} with {flag}");
        }
    }
}

#[test]
fn compare_has_each_strategy_s_own_figures_and_admits_a_loss() {
    let report = json("compare -d demo:toolz");
    for strategy in report["strategies"].as_array().unwrap().iter().filter(|one| one["name"] != "random") {
        let rank = json(&format!("rank -d demo:toolz --strategy {}", strategy["name"]));
        assert_eq!([&strategy["apfd"], &strategy["apfdc"]], [&rank["apfd"], &rank["apfdc"]]);
    }
    assert!(report["verdict"].as_str().unwrap().contains("dynamic loses: it is"));
    assert!(report["faults"].as_str().unwrap().contains("mutant"));
    let original = &json("compare -d demo:worked-example")["strategies"][2];
    assert_eq!([&original["tests_to_first_failure"], &original["seconds_to_first_failure"]], [1.0, 4.0]);
    assert!(json("compare -d demo:three-traces")["strategies"][0]["apfd"].is_null());
}

#[test]
fn reports() {
    assert_snapshot!("why", text("why t3 -d demo:worked-example -c H --versus t6"));
    assert_snapshot!("why_timed", text("why 3 -d demo:toolz -c getter --strategy timed --format markdown"));
    assert_snapshot!("compare", text("compare -d demo:worked-example"));
    assert_snapshot!("select_markdown", text("select -d demo:worked-example -c H -c J --format markdown"));
    assert_snapshot!("rank_csv", text("rank -d demo:worked-example -c H --format csv"));
    assert_snapshot!("compare_csv", text("compare -d demo:worked-example -c H --format csv"));
}

#[test]
fn names_stay_text_in_markdown_and_csv() {
    let folder = folder_with(
        r#"{"version": 1, "name": "<b>[x](http://y) @all", "tests": [{"id": "=1+1,\"`a|b`\n", "trace": "f"}]}"#,
    );
    let markdown = text_in(folder.path(), "select -d data.json -c f --format markdown");
    assert!(markdown.starts_with(r"### \<b\>\[x\](http:&#8288;//y) @&#8288;all"), "{markdown}");
    assert!(markdown.contains(r#"| `` =1+1,"`a\|b`\n `` |"#), "{markdown}");
    assert!(text_in(folder.path(), "rank -d data.json --format csv").contains(r#"1,"'=1+1,""`a|b`\n","#));
}

#[test]
fn a_position_past_the_end_is_refused() {
    let output = run_in(".".as_ref(), "why 7 -d demo:worked-example");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the ranking has 6 tests"));
}
