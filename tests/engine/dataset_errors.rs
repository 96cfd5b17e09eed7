//! Bad datasets: each error names the file, the place and the remedy, and nothing panics.

use serde_json::{Value, json};

use crate::support::{WORKED_EXAMPLE, assert_mentions};

/// The error's two lines: what is wrong where, and the remedy.
#[track_caller]
fn error(bytes: impl AsRef<[u8]>) -> [String; 2] {
    let message = whytest::read("data.json", bytes.as_ref()).expect_err("a bad dataset").to_string();
    let (problem, remedy) = message.split_once("\n  ").expect("a remedy");
    assert!(problem.starts_with("data.json: "), "{message}");
    [problem.to_owned(), remedy.to_owned()]
}

#[track_caller]
fn assert_refused(json: impl AsRef<[u8]>, problem: &[&str], remedy: &str) {
    let lines = error(json);
    assert_mentions(&lines[0], problem);
    assert_mentions(&lines[1], &[remedy]);
}

/// The worked example with the value at a JSON pointer set.
fn with(pointer: &str, value: Value) -> String {
    let mut dataset: Value = serde_json::from_str(WORKED_EXAMPLE).expect("valid JSON");
    let (parent, key) = pointer.rsplit_once('/').expect("a pointer");
    dataset.pointer_mut(parent).expect("a part of the example")[key] = value;
    format!("{dataset:#}")
}

#[test]
fn a_duplicate_id_names_both_entries() {
    for (list, id) in [("methods", "A"), ("chains", "a1"), ("tests", "t1"), ("faults", "x1")] {
        let places = [&*format!("{list}[2] (\"{id}\")"), "duplicate id", &format!("{list}[0]")];
        assert_refused(with(&format!("/{list}/2/id"), json!(id)), &places, "Rename");
    }
}

#[test]
fn an_unknown_id_names_its_place_and_the_nearest_known_one() {
    let cases = [
        ("/tests/1/trace", json!("A Cc"), r#"tests[1] ("t2"), trace position 2: unknown method "Cc""#, "C"),
        (
            "/tests/1/covers",
            json!(["a1", "j11"]),
            r#"tests[1] ("t2"), covers item 2: unknown chain "j11""#,
            "j1",
        ),
        ("/chains/3/method", json!("c"), r#"chains[3] ("c1"): unknown method "c""#, "C"),
        ("/faults/1/method", json!("BB"), r#"faults[1] ("x2"): unknown method "BB""#, "B"),
        (
            "/faults/1/detected_by",
            json!(["t44"]),
            r#"faults[1] ("x2"), detected_by: unknown test "t44""#,
            "t4",
        ),
    ];
    for (pointer, value, problem, nearest) in cases {
        assert_refused(with(pointer, value), &[problem], &format!("The nearest id is \"{nearest}\""));
    }
}

#[test]
fn a_bad_event_names_the_test_and_the_position() {
    let cases = [
        (json!("A r r"), "position 3: a return with no open call", "Remove this return"),
        (json!([0, -2, -1]), "position 3: a return with no open call", "Remove this return"),
        (json!([0, 9]), "position 2: 9 calls methods[9], but the list has 9 methods", "count from 0"),
        (json!([0, -3]), "position 2: -3 is no event", "-1 to return"),
        (json!([0.5]), "position 1: 0.5 is no event", "-1 to return"),
        (json!("A,B,r"), "position 1: \"A,B,r\" holds a comma", "spaces"),
    ];
    for (trace, problem, remedy) in cases {
        assert_refused(with("/tests/1/trace", trace), &[r#"tests[1] ("t2")"#, problem], remedy);
    }
    let id_last = r#"{"version": 1, "tests": [{"trace": "r", "id": "late"}]}"#;
    assert_refused(id_last, &[r#"tests[0] ("late"), trace position 1"#], "Remove this return");
    let no_methods = r#"{"version": 1, "tests": [{"id": "t", "trace": [0]}]}"#;
    assert_refused(no_methods, &["position 1", r#"no "methods" list"#], "Add the list");
}

#[test]
fn a_bad_value_names_its_entry_and_what_would_do() {
    let cases = [
        ("/tests/1/seconds", json!(-0.5), r#"tests[1] ("t2"): "seconds" is -0.5"#, "negative"),
        ("/tests/1/seconds", json!(1e300), r#"tests[1] ("t2"): "seconds""#, "100,000,000"),
        ("/tests/1/seconds", json!("2"), r#""seconds" is "2""#, "without quotes"),
        ("/tests/1/id", json!(null), r#"tests[1]: "id" is missing"#, "an id"),
        ("/tests/1/id", json!(7), r#"tests[1]: "id" is 7"#, "in quotes"),
        ("/tests/1/id", json!(""), r#""id" is """#, "1 to"),
        ("/methods/0/past_faults", json!(-1), r#"methods[0] ("A"): "past_faults" is -1"#, "whole number"),
        ("/methods/0/fan_in", json!(1.5), r#""fan_in" is 1.5"#, "whole number"),
        ("/methods/0/fan_in", json!(1_u64 << 32), r#""fan_in" is 4294967296"#, "4,294,967,295"),
        ("/methods/0/lines", json!([9, 3]), r#""lines" is [9, 3]"#, "first and the last"),
        ("/faults/0/detected_by", json!("t1"), r#"faults[0] ("x1"): "detected_by""#, "list of ids"),
        ("/unit", json!("statement"), r#""unit" is "statement""#, "du-chain, line, branch, method"),
        ("/version", json!(2), r#""version" is 2"#, "newer whytest"),
        ("/version", json!(0), r#""version""#, "Make it 1"),
    ];
    for (pointer, value, problem, remedy) in cases {
        assert_refused(with(pointer, value), &["line ", problem], remedy);
    }
}

#[test]
fn a_value_of_the_wrong_shape_names_its_line_and_the_right_shape() {
    let cases = [
        ("/tests", json!({"t": {}}), r#""tests" to be a list"#),
        ("/tests", json!(["t"]), "a test such as"),
        ("/methods", json!(["A"]), "an object such as"),
        ("/tests/0/trace", json!(["A", "r"]), "give the whole trace as text"),
        ("/tests/0/trace", json!([0, null]), "a number in \"trace\""),
        ("/tests/0/trace", json!(3), r#""trace" to be text"#),
        ("/tests/0/covers", json!("a1"), r#""covers" to be a list"#),
        ("/tests/0/covers", json!([1]), "an id in quotes"),
    ];
    for (pointer, value, shape) in cases {
        assert_refused(with(pointer, value), &["line ", "column ", shape], "Compare it with");
    }
}

#[test]
fn a_missing_or_repeated_key_is_refused() {
    assert_refused(r#"{"tests": []}"#, &[r#""version" is missing"#], r#"{"version": 1"#);
    assert_refused(r#"{"version": 1, "tests": null}"#, &[r#""tests" is missing"#], "The least");
    assert_refused(r#"{"version": 1, "test": []}"#, &[r#""tests" is missing"#], r#"Did you mean "tests"?"#);
    for tests in
        [r#"[], "Tests": []"#, r#"[{"id": "a", "id": "b"}]"#, r#"[{"id": "a", "trace": "A", "trace": "B"}]"#]
    {
        assert_refused(
            format!(r#"{{"version": 1, "tests": {tests}}}"#),
            &["line 1", "comes twice"],
            "Keep one",
        );
    }
}

#[test]
fn what_is_not_json_is_refused_with_its_line() {
    assert_refused("", &["ends too soon"], "empty");
    assert_refused("{\"version\": 1,\n\"tests\": [],}", &["line 2", "not valid JSON"], "trailing commas");
    assert_refused(r#"{"version": 1, "tests": []} {}"#, &["line 1", "not valid JSON"], "one JSON object");
    assert_refused(b"{\"version\": 1,\n\"name\": \"caf\xe9\"}", &["line 2", "not UTF-8"], "Save the file");
    assert_refused(format!(r#"{{"name": {}"#, "[".repeat(100_000)), &["line 1"], "JSON");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("absent.json"), folder.path().to_owned()] {
        let message = whytest::open(&path).unwrap_err().to_string();
        assert_mentions(&message, &[&path.display().to_string(), "cannot be read", "whytest demo"]);
    }
}

#[test]
fn an_error_does_not_pass_escape_sequences_on() {
    for pointer in ["/unit", "/tests", "/tests/0/trace", "/tests/0/seconds", "/chains/0/method"] {
        let [problem, _] = error(with(pointer, json!("\x1b[2J\u{202e}")));
        assert!(problem.contains("[2J") && !problem.contains(['\x1b', '\u{202e}']), "{problem}");
    }
}

#[test]
fn a_file_cut_anywhere_is_said_to_be_cut_short() {
    let whole = WORKED_EXAMPLE.trim_end();
    for length in 0..whole.len() {
        assert_refused(&whole[..length], &["ends too soon"], "cut short");
    }
}
