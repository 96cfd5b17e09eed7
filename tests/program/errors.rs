//! Bad usage and bad input end with code 2, a message with a remedy, and nothing on standard output.

use crate::{folder_with, run_in};

#[test]
fn each_mistake_is_named() {
    let folder = folder_with(r#"{"version": 1, "tests": [{"id": "t", "trace": "A r r"}]}"#);
    let cases: [(&str, &[&str]); 9] = [
        ("rank -d data.json", &["data.json", "tests[0] (\"t\")", "position 3", "Remove this return"]),
        ("rank -d missing.json", &["missing.json", "cannot be read"]),
        ("rank", &["no data is named", "-d FILE.json"]),
        ("rnak", &["whytest rank"]),
        ("demo nope", &["worked-example", "toolz"]),
        ("impact -d demo:toolz -c geter", &["\"geter\"", "toolz/itertoolz.py::getter"]),
        ("impact -d demo:worked-example -c A,B", &["\"A,B\""]),
        ("rank -d demo:toolz --phi1 0.1234", &["up to three places"]),
        ("rank -d demo:toolz --format dot", &["json"]),
    ];
    for (arguments, parts) in cases {
        let output = run_in(folder.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        assert!(parts.iter().all(|part| message.contains(part)), "{arguments}: {message}");
    }
}

#[test]
fn a_warning_goes_to_standard_error_and_the_result_still_comes() {
    let folder = folder_with(r#"{"version": 1, "tests": [{"id": "t", "secnods": 1}]}"#);
    let output = run_in(folder.path(), "select -d data.json --format ids");
    assert_eq!(output.stdout, b"t\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("Did you mean \"seconds\"?"));
}
