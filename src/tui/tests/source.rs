//! Source, with the tests that reach each line, and test code in the method list.

use super::{demo, from_json, open};
use crate::tui::model::Effect;

pub(super) const RECORDED: &str = r#"{"version": 1,
  "methods": [{"id": "t.py::helper", "file": "t.py", "lines": [1, 1], "test_code": true}, {"id": "a.py::f", "file": "a.py", "lines": [1, 20]}],
  "chains": [{"id": "du1", "method": "a.py::f", "var": "x", "def": 1, "use": 2}, {"id": "du2", "method": "a.py::f", "var": "x", "def": 1, "use": 20}],
  "tests": [{"id": "t", "outcome": "failed", "trace": [0, 1], "covers": ["du1"], "inherits": ["session"]}],
  "setups": [{"id": "session", "runs": ["a.py::f"]}],
  "files": [{"id": "a.py", "source": "def f(x):\n\tif x.x: # x \u001b\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\t\treturn x\n"}]}"#;

#[test]
fn the_margin_counts_the_tests_that_reach_a_line_and_enter_lists_them() {
    let mut explorer = demo("checkout --view source", 120, 36);
    explorer.press("Tab").lists(&["9× 18", "1× 19", "8× 20", "3× 24", "▶7× 25●"]);
    explorer
        .press("Up Enter")
        .shows("3 tests reach line 24 of Coupon.discount")
        .shows("test_percent_off")
        .lacks("test_never_below");
    explorer.press("Esc / refund Enter").shows("0× ");
}

#[test]
fn a_chain_s_two_ends_are_marked_in_the_source() {
    let mut explorer = from_json(RECORDED, 120, 50);
    explorer.press("3 Tab Down Enter").shows("def def f(x):").shows("use     if x.x");
    let is_marked = |cell: &&ratatui::buffer::Cell| {
        cell.symbol() == "x" && cell.modifier.contains(ratatui::style::Modifier::REVERSED)
    };
    assert_eq!(explorer.buffer.content.iter().filter(is_marked).count(), 2);
}

#[test]
fn test_code_is_folded_away_but_can_be_found() {
    let mut explorer = from_json(RECORDED, 120, 36);
    explorer.shows("Methods · 1").shows("▸ Test code · 1").lacks("○ helper");
    explorer.press("G Enter").shows("○ helper").press("Enter / helper Enter Space").shows("● helper");
    explorer.press("c g Down Space").shows("1 of 1 method impacted");
}

#[test]
fn source_is_shown_and_edited_where_the_file_exists() {
    let folder = tempfile::tempdir().unwrap();
    let json = r#"{"version": 1, "methods": [{"id": "f", "file": "a.py", "lines": [2, 3]}], "tests": [{"id": "t", "trace": "f"}]}"#;
    std::fs::write(folder.path().join("data.json"), json).unwrap();
    std::fs::write(folder.path().join("a.py"), "import os\r\ndef f():\r\n\treturn 1\r\nrest\r\n").unwrap();
    let mut explorer = open(&[folder.path().join("data.json").to_str().unwrap()], 120, 36);
    explorer.shows("3      return 1").lacks("import os").lacks("rest").press("e");
    assert_eq!(explorer.effects(), [Effect::OpenEditor(folder.path().join("a.py"), 2)]);
}
