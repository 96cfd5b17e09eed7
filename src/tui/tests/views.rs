//! What users do in each view. The figures are those of the worked example.

use crossterm::event::MouseEventKind;

use super::{demo, from_json, open};
use crate::tui::update::Effect;
use crate::workspace::origin::Origin;

#[test]
fn a_toggle_is_seen_in_every_view_and_can_be_undone() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer
        .shows("APFD 0.7500")
        .press("Space")
        .shows("5 of 9 methods impacted › 3 of 6 tests, 6 s of 12 s › APFD 0.4167");
    explorer.press("2").shows("2 rules hold a").press("3").shows("Step 0 of 3");
    explorer
        .press("u")
        .shows("Step 0 of 6")
        .press("U")
        .shows("Step 0 of 3")
        .press("c")
        .shows("nothing changed");
}

#[test]
fn a_changed_method_that_no_test_runs_stands_out() {
    demo("worked-example", 80, 24)
        .press("G Space")
        .shows("1 untested")
        .shows("! No test runs J")
        .press("3")
        .shows("nothing to rank");
}

#[test]
fn search_finds_one_method_or_marks_all_matches() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.press("g / getter Enter Space").shows("13 of 155 methods impacted › 8 of 180 tests");
    explorer.press("c / interleave Enter a").shows("1 match for").shows("1 changed");
    explorer.press("Esc").shows("Methods · 155").shows("▶ ● interleave");
    explorer
        .press("/ zzzz")
        .shows("No method matches")
        .press("Enter")
        .shows("Nothing matches")
        .shows("Methods · 155");
}

#[test]
fn a_file_toggles_all_its_methods() {
    let json = r#"{"version": 1, "methods": [{"id": "a.py::f"}, {"id": "b.py::g"}, {"id": "a.py::h"}], "tests": [{"id": "t", "trace": [0]}]}"#;
    from_json(json, 80, 24)
        .press("Space")
        .shows("2 changed")
        .shows("a.py ●2")
        .press("Space")
        .shows("nothing changed");
}

#[test]
fn steps_go_both_ways_and_show_a_priority_rising() {
    let mut explorer = demo("worked-example", 120, 36);
    let before = explorer.press("Space 3").screen();
    explorer.press("Right").shows("removes 6 of 8 chains").shows("0.5208  ▲ 0.5833");
    assert_eq!(explorer.press("End").shows("Step 3 of 3").press("Left Left Left Left").screen(), before);
}

#[test]
fn playing_moves_the_live_apfd_and_stops_at_the_end() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("3").shows("Live APFD 0.5500").press("p").shows("playing");
    while explorer.app.pause().is_some() {
        explorer.app.tick();
        explorer.settle();
    }
    explorer.shows("Step 6 of 6").shows("Live APFD 0.7500").press("t").shows("The tail starts. t3 goes 4th");
    explorer.press(": 2 Enter").shows("t6 goes 2nd").press(": 9 Enter").shows("Give a step from 0 to 6.");
}

#[test]
fn each_setting_reorders_the_tests() {
    let cases = [
        ("s", "t2 t1 t6 t3 t5 t4"),
        ("M", "t2 t1 t3 t4 t6 t5"),
        ("R", "t2 t6 t1 t3 t4 t5"),
        ("++++++++++", "t1 t2 t6 t3 t4 t5"),
        ("-----------", "t2 t3 t6 t1 t5 t4"),
    ];
    for (keys, order) in cases {
        let mut explorer = demo("worked-example", 120, 36);
        explorer.press("3 End").press(keys).press("Tab g");
        for (test, place) in order.split(' ').zip(1..) {
            explorer.shows(&format!("{place}  {test}"));
        }
    }
    demo("worked-example", 120, 36)
        .press("Space F")
        .shows("APFD 0.5000")
        .press("S")
        .shows("6 of 6 tests")
        .press("O 3")
        .shows("cover 2 chains");
}

#[test]
fn the_call_tree_folds() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("Space Shift-Tab").shows("▶│ │ │   ● H");
    explorer.press("Left").shows("▶│ │ ▾ F").press("Left").shows("▶│ │ ▸ F").lacks("│   ● H");
    explorer.press("n").shows("▶│ │ │   ● H").press("g Left").shows("▶▸ A");
}

#[test]
fn the_dag_is_walked_along_its_edges() {
    let mut whole = demo("three-traces", 120, 36);
    whole.press("2").shows("all 15 nodes").click("│ H │").shows("H is a call");
    whole.press("Up").shows("R3 stands for 5 events").press("Up").shows("T is the start rule");
    let mut part = demo("toolz", 120, 36);
    part.press("Space 2 Tab Tab")
        .shows("DAG around getter")
        .press("Up")
        .shows("parent 1 of")
        .press("t End")
        .shows("DAG around T");
}

#[test]
fn enter_drills_down_and_esc_comes_back_to_the_same_place() {
    let mut explorer = demo("worked-example", 120, 36);
    let before = explorer.press("Space 3 Right Tab Tab Down").screen();
    explorer
        .press("Enter")
        .shows("b1 is a chain of B")
        .click("B,")
        .shows("B is impacted: in t1, H returns into it.");
    assert_eq!(explorer.press("Esc").shows("b1 is a chain").press("Esc").screen(), before);
}

#[test]
fn the_mouse_selects_toggles_and_scrolls_until_it_is_released() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer
        .click("○ D")
        .shows("A change to D")
        .click("3 Ranking")
        .shows("Step 0 of 1")
        .click("s dynamic")
        .shows("s static");
    assert_eq!(
        explorer.press("m").click("1 Impact").shows("Step 0 of 1").effects,
        [Effect::CaptureMouse(false)]
    );
    demo("toolz", 120, 36)
        .press("g")
        .shows("num_pos_args")
        .mouse(MouseEventKind::ScrollDown, 5, 10)
        .lacks("num_pos_args");
}

#[test]
fn tests_can_be_found_and_copied() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.press("3 Tab / test_pluck Enter y");
    assert_eq!(explorer.effects, [Effect::Copy("toolz/tests/test_itertoolz.py::test_pluck".into())]);
}

#[test]
fn source_is_shown_and_edited_where_the_file_exists() {
    let folder = tempfile::tempdir().unwrap();
    let json = r#"{"version": 1, "methods": [{"id": "f", "file": "a.py", "lines": [2, 3]}], "tests": [{"id": "t", "trace": "f"}]}"#;
    std::fs::write(folder.path().join("data.json"), json).unwrap();
    std::fs::write(folder.path().join("a.py"), "import os\r\ndef f():\r\n\treturn 1\r\nrest\r\n").unwrap();
    let mut explorer = open(Origin::File(folder.path().join("data.json")), 120, 36);
    explorer.press("Down").shows("3      return 1").lacks("import os").lacks("rest").press("e");
    assert_eq!(explorer.effects, [Effect::OpenEditor(folder.path().join("a.py"), 2)]);
}
