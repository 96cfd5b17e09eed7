//! The Source view, and test code in the method list.

use insta::assert_snapshot;

use super::from_json;

pub(super) const RECORDED: &str = r#"{"version": 1,
  "methods": [{"id": "t.py::helper", "file": "t.py", "lines": [1, 1], "test_code": true}, {"id": "a.py::f", "file": "a.py", "lines": [1, 20]}],
  "chains": [{"id": "du1", "method": "a.py::f", "var": "x", "def": 1, "use": 2}, {"id": "du2", "method": "a.py::f", "var": "x", "def": 1, "use": 20}],
  "tests": [{"id": "t", "outcome": "failed", "trace": [0, 1], "covers": ["du1"], "inherits": ["session"]}],
  "setups": [{"id": "session", "runs": ["a.py::f"]}],
  "files": [{"id": "a.py", "source": "def f(x):\n\tif x.x: # x \u001b\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\t\treturn x\n"}]}"#;

#[test]
fn a_chain_s_two_ends_show_however_far_apart() {
    let mut explorer = from_json(RECORDED, 80, 24);
    explorer.press("7").shows("No test covers 1 of the 2 chains of f");
    assert_snapshot!(explorer.press("Tab").screen());
    explorer.press("Down").shows("t carries the value").shows("use      if x.x");
    let marked =
        explorer.buffer.content.iter().filter(|cell| {
            cell.symbol() == "x" && cell.modifier.contains(ratatui::style::Modifier::REVERSED)
        });
    // The definition, the use, and the row under the cursor.
    assert_eq!(marked.count(), 3);
}

#[test]
fn test_code_is_folded_away_but_can_be_found() {
    let mut explorer = from_json(RECORDED, 120, 36);
    explorer.press("7").shows("Methods · 1").shows("▸ Test code · 1").lacks("helper");
    explorer.press("G Enter").shows("○ helper").press("Enter / helper Enter Space Esc").shows("● helper");
    explorer.press("c g Down Space 1").shows("1 of 1 method impacted").shows("No test covers 1 chain of f");
}
