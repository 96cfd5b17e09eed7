//! The faults in Suite, and past faults on the pages of tests and methods.

use super::{demo, from_json};
use crate::tui::model::Effect;

/// Mutations that do not fit their source, and text that would act on a terminal.
pub(super) const ODD: &str = r#"{"version": 1, "files": [{"id": "m.py", "source": "def f():\n    return 'é'\n"}],
  "methods": [{"id": "m.py::f", "file": "m.py", "lines": [1, 2], "past_faults": 3,
    "history": [{"kind": "commit", "id": "é", "text": "\u001b[2J"}, {"kind": "run", "id": "1", "text": "t"}]}],
  "tests": [{"id": "t", "trace": [0]}],
  "faults": [
    {"id": "a", "method": "m.py::f", "detected_by": ["t"], "mutation": {"kind": "constant", "line": 2, "before": "    return 'é'", "after": "    return 'è\u001b'"}},
    {"id": "b", "method": "m.py::f", "mutation": {"kind": "return", "line": 4294967295, "before": "x\ny", "after": ""}},
    {"id": "c", "hangs": 9, "dated": true, "mutation": {"kind": "operator", "line": 1, "before": "", "after": ""}}]}"#;

#[test]
fn a_fault_is_shown_as_a_diff_with_its_detectors_or_as_a_survivor() {
    let mut explorer = from_json(ODD, 120, 36);
    explorer.press("6 ]").shows("The suite detects 1 of 3 seeded faults; 2 survive.");
    explorer.shows("Survivors, which no test detects · 2").shows("It survives").lacks("step 1").press("G");
    explorer.shows("2 -     return 'é'").shows("2 +     return 'è\\u{1b}'").shows("t finds it at step 1.");
    assert_eq!(explorer.shows("Detected by 1 test").press("y").effects(), [Effect::Copy("a".into())]);
}

#[test]
fn faults_that_were_not_seeded_are_listed_too_and_none_is_explained() {
    demo("worked-example -c H --view faults", 80, 24)
        .shows("In changed methods · 1")
        .shows("in H")
        .lacks("becomes");
    demo("three-traces --view faults", 80, 24).shows("No fault is known");
}

#[test]
fn past_faults_are_listed_with_where_they_come_from() {
    let mut explorer = from_json(ODD, 160, 60);
    explorer.press("4 Enter Z").shows("a run  t failed").shows("The dataset counts 1 more, with no entry.");
    let mut explorer = demo("checkout", 120, 50);
    explorer
        .press("/ Coupon.discount Enter Enter")
        .shows("example  An expired coupon")
        .shows("The examples are made up.");
}
