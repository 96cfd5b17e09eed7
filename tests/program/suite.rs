//! `score` and `health`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{folder_with, json, run_in, text, text_in};

/// The example of Rothermel et al. 2001.
fn ten_faults() -> tempfile::TempDir {
    let detectors = ["ABC", "C", "C", "C", "ABCD", "BC", "BC", "E", "E", "E"];
    let fault = |(tests, number): (&str, u32)| json!({"id": format!("F{number}"), "detected_by": Vec::from_iter(tests.chars().map(String::from))});
    let tests = ["A", "B", "C", "D", "E"].map(|id| json!({"id": id}));
    let faults = Vec::from_iter(detectors.into_iter().zip(1..).map(fault));
    folder_with(&json!({"version": 1, "tests": tests, "faults": faults}).to_string())
}

fn json_in(folder: &tempfile::TempDir, arguments: &str) -> Value {
    serde_json::from_str(&text_in(folder.path(), &format!("{arguments} -d data.json --format json"))).unwrap()
}

#[test]
fn score_gives_the_published_figures() {
    let folder = ten_faults();
    for (order, apfd) in [("A", 0.5), ("E D C B A", 0.64), ("C E B A D", 0.84)] {
        let score = json_in(&folder, &format!("score {order}"));
        assert_eq!(
            [&score["apfd"], &score["optimal_apfd"], &score["apfdc"]],
            [&json!(apfd), &json!(0.84), &json!(null)]
        );
        assert_eq!(score["optimal_order"], json!(["C", "E", "A", "B", "D"]));
    }
    let faults = &json_in(&folder, "score E")["faults"];
    assert_eq!([&faults["F1"], &faults["F2"], &faults["F8"]], [2, 4, 1]);
    assert_snapshot!(text_in(folder.path(), "score E D -d data.json"));
    let compare = json_in(&folder, "compare --yours E --yours D --yours C");
    assert_eq!([&compare["yours"]["apfd"], &compare["optimal"]["apfd"]], [0.64, 0.84]);
}

#[test]
fn an_order_is_read_from_a_file_as_people_save_it() {
    let folder = ten_faults();
    let wide = Vec::from_iter("\u{feff}E\r\nD\r\nC\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        &b"E\nD\nC"[..],
        b"\xef\xbb\xbfE\r\n\r\n D \r\nC\r\n",
        b"E, D, C\n",
        b"E;D;C;;\n",
        b"E D\tC\n",
        &wide,
    ] {
        std::fs::write(folder.path().join("mine.txt"), bytes).unwrap();
        assert_eq!(json_in(&folder, "score --order mine.txt")["apfd"], 0.64);
    }
    for (text, message) in [("My order\nE\n", "line 1"), ("E\nE\n", "comes twice"), ("\n", "names no test")] {
        std::fs::write(folder.path().join("mine.txt"), text).unwrap();
        let output = run_in(folder.path(), "score --order mine.txt -d data.json");
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && error.contains(message) && error.contains("mine.txt"),
            "{error}"
        );
    }
}

#[test]
fn a_test_that_is_not_selected_is_not_dropped_in_silence() {
    let output = run_in(std::path::Path::new("."), "score t2 -d demo:worked-example -c H");
    assert!(String::from_utf8(output.stderr).unwrap().contains("is not selected"));
    assert_eq!(json("score t6 -d demo:worked-example -c H")["order"], json!(["t6", "t1", "t3"]));
}

#[test]
fn health_lists_what_is_weak_or_wasted() {
    let health = json("health -d demo:worked-example");
    assert_eq!([&health["untested"], &health["uncovered"]], [&json!(["J"]), &json!(["j1"])]);
    assert_eq!(health["minimal"], json!(["t1", "t2", "t6"]));
    assert_snapshot!(text("health -d demo:checkout"));
}

#[test]
fn lcov_counts_the_tests_that_reach_each_line() {
    let lcov = text("health -d demo:checkout --format lcov");
    let coupons = lcov.split("SF:").find(|record| record.starts_with("shop/coupons.py\n")).unwrap();
    assert!(
        coupons.contains("DA:18,9\nDA:19,1\nDA:20,8\nDA:21,1\nDA:22,7\nDA:23,7\nDA:24,3\nDA:25,7\n"),
        "{coupons}"
    );
    assert!(!lcov.contains("SF:tests/") && lcov.contains(",0\n"));
    assert_eq!(run_in(ten_faults().path(), "health data.json --format lcov").status.code(), Some(2));
}
