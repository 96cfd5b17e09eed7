//! What each command prints.

use std::io::Read;
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use serde_json::json;

use crate::{PROGRAM, folder_with, json, run_in, text, text_in};

#[test]
fn impact_lists_the_set_the_tests_and_what_is_untested() {
    let report = json("impact -d demo-data/worked-example.json -c J -c H");
    assert_eq!(report["changed"], json!(["H", "J"]));
    assert_eq!(report["impact"], json!(["A", "B", "C", "F", "H"]));
    assert_eq!(report["untested"], json!(["J"]));
    assert_eq!(report["tests"], json!(["t1", "t3", "t6"]));
    assert_eq!(report["approximate"], false);
    assert_eq!(report["witnesses"]["C"], json!({"reach": "returned-into", "test": "t3", "cause": "H"}));
}

#[test]
fn select_gives_each_test_its_reasons() {
    let report = json("select -d demo:worked-example -c D --pin t4");
    assert_eq!((&report["tests"], &report["everything"]), (&json!(["t4", "t2"]), &json!(false)));
    assert_eq!(report["reasons"]["t2"], json!([{"kind": "calls", "text": "calls D"}]));
    assert_eq!(report["reasons"]["t4"][0]["kind"], "pinned");
    assert_eq!(json("select -d demo:worked-example")["everything"], true);
    assert_eq!(text("select -d demo:worked-example -c J --format ids"), "");
}

#[test]
fn a_fault_whose_detecting_test_is_skipped_is_reported() {
    let report = json("select -d demo:worked-example -c H --exclude t6");
    assert_eq!(report["escapes"], json!([{"fault": "x1", "detected_by": ["t6"]}]));
    assert!(text("select -d demo:worked-example -c H --exclude t6").contains("t6, which is not selected"));
}

#[test]
fn rank_gives_the_steps_of_the_worked_example() {
    let report = json("rank -d demo:worked-example");
    assert_eq!(report["order"], json!(["t2", "t6", "t1", "t3", "t5", "t4"]));
    assert_eq!(
        [&report["apfd"], &report["apfdc"], &report["uncovered"]],
        [&json!(0.75), &json!(0.775), &json!(["j1"])]
    );
    let step = json!({"test": "t6", "priority": 0.5, "coverage": 0.5, "risk": 0.5, "removed": ["b2", "f1", "h1", "h2"], "live_apfd": 0.75, "cause": "priority", "position": 2, "score": 0.5, "seconds": 1.0, "shared_seconds": 0.0});
    assert_eq!(report["steps"][1], step);
    assert!(json("rank -d demo:worked-example --strategy quickest")["steps"][0]["priority"].is_null());
    assert!(json("rank -d demo:three-traces")["apfd"].is_null());
}

#[test]
fn flags_before_and_after_the_command_add_up() {
    assert_eq!(json("-d demo:three-traces -c D impact -c H")["changed"], json!(["D", "H"]));
}

#[test]
fn the_grammar_is_the_one_of_the_three_traces() {
    let rules = &json("grammar -d demo:three-traces")["rules"];
    let inner = json!([[{"call": "A"}, {"call": "C"}], ["r", "r"], [{"call": "H"}, {"rule": 2}, {"rule": 2}], ["x", {"rule": 1}]]);
    assert_eq!(rules.as_array().unwrap()[1..], inner.as_array().unwrap()[..]);
}

#[test]
fn an_export_reads_back_to_the_same_results() {
    let exported = text("export -d demo:toolz");
    let folder = folder_with(&exported);
    assert_eq!(text_in(folder.path(), "export -d data.json"), exported);
    assert_eq!(text_in(folder.path(), "rank -d data.json -c getter"), text("rank -d demo:toolz -c getter"));
}

#[test]
fn text_reports() {
    assert_snapshot!("report", text("demo worked-example -c H -c J"));
    assert_snapshot!("rank", text("rank -d demo:worked-example"));
    assert_snapshot!("impact", text("impact -d demo:toolz -c itertoolz.py::getter"));
    assert_snapshot!("dot", text("grammar -d demo:three-traces -c H --format dot"));
}

#[test]
fn with_no_data_the_demo_opens_and_says_how_to_load_some() {
    let folder = tempfile::tempdir().unwrap();
    let output = run_in(folder.path(), "");
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("checkout\nCoupon.discount changed"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("whytest FILE.json"));
}

#[test]
fn the_nearest_store_is_the_default() {
    let folder = folder_with(r#"{"version": 1, "tests": [{"id": "mine"}]}"#);
    std::fs::create_dir_all(folder.path().join("src/deep")).unwrap();
    text_in(folder.path(), "merge data.json -o .whytest");
    assert_eq!(text_in(&folder.path().join("src/deep"), "select --format ids"), "mine\n");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut command = Command::new(PROGRAM);
    let mut child = command
        .args(["export", "-d", "demo:toolz"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}

#[test]
fn names_stay_text_in_every_format() {
    let folder = folder_with(
        r#"{"version": 1, "name": "\u001b[2J", "methods": [{"id": "a\"];\\N&lt;\u009b"}], "tests": [{"id": "t\u0007\n", "trace": [0]}]}"#,
    );
    for command in [
        "",
        "impact",
        "select --format ids",
        "rank --format json",
        "grammar",
        "grammar --format dot",
        "export",
    ] {
        let output = text_in(folder.path(), &format!("-d data.json {command}"));
        assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{command}: {output:?}");
    }
    assert!(
        text_in(folder.path(), "grammar -d data.json --format dot")
            .contains(r#"label="a\"];\\N&amp;lt;\\u{9b}""#)
    );
}

#[test]
fn the_examples_in_the_help_work() {
    let help = text("--help");
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in commands
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        // These need a project, and have tests of their own.
        .filter(|name| {
            !["help", "record", "run", "check", "seed", "history", "import", "merge"].contains(name)
        })
    {
        let help = text(&format!("{command} --help"));
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  whytest ")).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        for example in &examples {
            assert_ne!(text(example.split(['|', '>']).next().unwrap()), "");
        }
    }
}

#[test]
fn a_fault_in_another_statement_of_the_edited_method_is_no_escape() {
    let report = text("select -d demo:checkout --diff demo:checkout --format json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["tests"].as_array().unwrap().len(), 7);
    assert_eq!(report["escapes"], serde_json::json!([]));
}
