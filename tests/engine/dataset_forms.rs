//! The many ways in which one dataset can be written, and the warnings about odd ones.

use serde_json::Value;
use whytest::{ChainId, MethodId, Question, ask};

use crate::generated::{EXIT, RETURN};
use crate::support::{WORKED_EXAMPLE, assert_mentions, changing, expand, method_ids, order, suite};

fn warnings(json: &str) -> Vec<String> {
    whytest::read("data.json", json.as_bytes()).expect("a valid dataset").warnings
}

/// Returns the warnings.
#[track_caller]
fn assert_is_worked_example(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let dataset = whytest::read("data.json", bytes.as_ref()).expect("a valid dataset");
    let answer = ask(&dataset.suite, &Question::default());
    assert_eq!(order(&dataset.suite, &answer), "t2 t6 t1 t3 t5 t4");
    assert_eq!(answer.apfdc(), Some(0.775));
    assert_eq!(expand(dataset.suite.grammar()), expand(suite(WORKED_EXAMPLE).grammar()));
    dataset.warnings
}

/// The worked example, with the keys of each object edited.
fn with_keys(edit: fn(&mut Vec<(String, Value)>)) -> String {
    fn apply(value: Value, edit: fn(&mut Vec<(String, Value)>)) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(|item| apply(item, edit)).collect(),
            Value::Object(fields) => {
                let mut fields = fields.into_iter().map(|(key, value)| (key, apply(value, edit))).collect();
                edit(&mut fields);
                fields.into_iter().collect()
            }
            other => other,
        }
    }
    apply(serde_json::from_str(WORKED_EXAMPLE).expect("valid JSON"), edit).to_string()
}

#[test]
fn byte_order_marks_line_endings_and_utf_16_change_nothing() {
    let marked = format!("\u{feff}{}", WORKED_EXAMPLE.replace('\n', "\r\n"));
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for bytes in [marked.clone().into_bytes(), utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)] {
        assert_eq!(assert_is_worked_example(bytes), [""; 0]);
    }
}

#[test]
fn keys_may_come_in_any_order() {
    assert_eq!(assert_is_worked_example(with_keys(|fields| fields.reverse())), [""; 0]);
}

#[test]
fn keys_in_another_letter_case_are_read_with_a_warning() {
    let shouted = with_keys(|fields| {
        for (key, _) in fields {
            key.make_ascii_uppercase();
        }
    });
    let warnings = assert_is_worked_example(shouted).join("\n");
    assert_mentions(&warnings, &[r#"data.json: tests[0] ("t1"): the key "TRACE" is read as "trace"."#]);
}

#[test]
fn numbers_and_spaces_may_be_written_loosely() {
    let loose = WORKED_EXAMPLE
        .replace(r#""past_faults": 2"#, r#""past_faults": 2.0, "fan_in": null"#)
        .replace(r#""A C D r r r x""#, "[0, 2.0, 3, -1, -1.0, -1]")
        .replace(r#""A B F r r r x""#, r#"" A\tB  F\r\nr r r ""#)
        .replace(r#"["a1", "b2", "f2"]"#, r#"["f2", "b2", "a1", "f2"]"#);
    assert_eq!(assert_is_worked_example(loose), [""; 0]);
}

#[test]
fn a_file_opens_by_its_path() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, WORKED_EXAMPLE).unwrap();
    assert_eq!(whytest::open(&file).unwrap().suite.grammar().test_count(), 6);
}

#[test]
fn lists_that_are_left_out_are_declared_by_use() {
    let suite = suite(
        r#"{"version": 1, "faults": [{"id": "f", "method": "Z"}],
            "tests": [{"id": "t", "trace": "B max(int,int) r r", "covers": ["d", "c"]}]}"#,
    );
    assert_eq!(method_ids(&suite, &[0, 1, 2].map(MethodId)), "B max(int,int) Z");
    assert_eq!([0, 1].map(|chain| suite.chain_id(ChainId(chain))), ["d", "c"]);
}

#[test]
fn an_empty_trace_differs_from_none() {
    let suite = suite(
        r#"{"version": 1, "tests": [{"id": "a"}, {"id": "b", "trace": null}, {"id": "c", "trace": []},
            {"id": "d", "trace": ""}, {"id": "e", "trace": "A x A r"}]}"#,
    );
    assert_eq!(
        expand(suite.grammar()),
        [vec![], vec![], vec![EXIT], vec![EXIT], vec![0, EXIT, 0, RETURN, EXIT]]
    );
}

#[test]
fn a_test_runs_a_method_whose_chain_it_covers() {
    let suite = suite(
        r#"{"version": 1, "chains": [{"id": "a", "method": "A"}, {"id": "b", "method": "B"}],
            "tests": [{"id": "t", "covers": ["a", "b"]}]}"#,
    );
    let answer = ask(&suite, &changing(&suite, "B"));
    assert_eq!((&*order(&suite, &answer), &*method_ids(&suite, answer.impact())), ("t", "A B"));
    assert!(answer.is_approximate());
}

#[test]
fn an_unknown_key_is_reported_once_with_the_nearest_known_one() {
    let json =
        r#"{"version": 1, "fualts": [], "tests": [{"id": "a", "cover": []}, {"id": "b", "cover": []}]}"#;
    let expected = [
        r#"data.json: top level: the unknown key "fualts" is ignored. Did you mean "faults"?"#,
        r#"data.json: tests[0] ("a"): the unknown key "cover" is ignored. Did you mean "covers"?"#,
    ];
    assert_eq!(warnings(json), expected);
}

#[test]
fn warnings_about_keys_are_capped() {
    let keys: String = (0..1000).map(|key| format!(r#""key{key}": 0, "#)).collect();
    assert_eq!(warnings(&format!(r#"{{{keys} "version": 1, "tests": []}}"#)).len(), 20);
}

#[test]
fn a_method_named_like_a_return_gets_a_warning_if_a_trace_is_text() {
    let dataset = |trace| {
        format!(r#"{{"version": 1, "methods": [{{"id": "x"}}], "tests": [{{"id": "t", "trace": {trace}}}]}}"#)
    };
    assert_mentions(&warnings(&dataset(r#""x""#)).concat(), &["data.json", r#"a method is named "x""#]);
    assert_eq!(warnings(&dataset("[0]")), [""; 0]);
    let shouted = warnings(r#"{"version": 1, "tests": [{"id": "t", "trace": "A R X"}]}"#);
    assert_mentions(&shouted.concat(), &["only lower-case r returns"]);
}
