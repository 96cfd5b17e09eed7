//! Lists without end are refused before they fill the memory.

use super::{refusal, suite};
use crate::util::limits::MAX_ENTRY_VALUES;

#[test]
fn an_entry_with_millions_of_values_is_refused_unless_it_is_skipped() {
    let many = "0,".repeat(MAX_ENTRY_VALUES + 100_000) + "0";
    for text in [
        format!(r#"{{"version": 1, "tests": [{{"id": "t", "reads": [{many}]}}]}}"#),
        format!(r#"{{"version": 1, "tests": [], "recording": [{many}]}}"#),
        format!(r#"{{"traceEvents": [{{"ph": "X", "ts": [{many}]}}]}}"#),
    ] {
        let message = refusal("a.json", &text);
        assert!(
            message.starts_with("a.json: line 1, column") && message.contains("one entry holds more than"),
            "{message}"
        );
    }
    let unknown = format!(r#"{{"version": 1, "more": [{many}], "tests": [{{"id": "t"}}]}}"#);
    assert_eq!(suite(&[("a.json", &unknown)]).tests.len(), 1);
}

#[test]
fn a_range_of_billions_of_lines_is_refused() {
    let report =
        r#"{"files": [{"path": "a.c"}], "tests": [{"uniformPath": "t", "coverage": {"0": "1-4000000000"}}]}"#;
    assert!(refusal("a.json", report).contains("too many entries"));
}
