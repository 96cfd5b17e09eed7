//! What users do in Impact, Grammar and Ranking. The figures are those of the worked example.

use crossterm::event::MouseEventKind;

use super::{demo, from_json};
use crate::tui::model::Effect;

#[test]
fn the_first_screen_says_what_changed_and_lists_the_tests_to_run() {
    let tests = [
        "receipt",
        "percent_off",
        "coupon_lowers",
        "best_coupon",
        "coupon_adds",
        "never_below",
        "exactly_minimum",
    ];
    let mut explorer = demo("checkout", 80, 24);
    explorer.shows("Coupon.discount changed › 18 impacted › run 7 of 30 tests").lists(&tests);
    explorer
        .shows("23 skipped")
        .shows("test_receipt → order → checkout → best_discount")
        .shows("subtotal // 10");
    explorer.press("Down").shows("test_percent_off → Coupon.discount");
}

#[test]
fn a_toggle_is_seen_in_every_view_and_can_be_undone() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.shows("APFD 0.7500").press("/ H Enter Space");
    explorer.shows("H changed › 5 of 9 methods impacted › run 3 of 6 tests, 6 s of 12 s › APFD 0.4167");
    explorer.shows("impacts 5 methods").press("2").shows("2 rules hold a").press("3").shows("step 0 of 3");
    explorer
        .press("u")
        .shows("step 0 of 6")
        .press("U")
        .shows("step 0 of 3")
        .press("c")
        .shows("nothing changed");
}

#[test]
fn a_changed_method_that_no_test_runs_stands_out() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer
        .press("G Space")
        .shows("1 untested")
        .shows("! No test runs J")
        .press("3")
        .shows("nothing to rank");
}

#[test]
fn one_search_finds_methods_and_tests() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.press("5 / getter Enter Space").shows("13 of 155 methods impacted › run 8 of 180 tests");
    explorer.press("c / pluck").lists(&["method  pluck", "test    test_pluck"]).press("Down Enter y");
    assert_eq!(explorer.effects(), [Effect::Copy("toolz/tests/test_itertoolz.py::test_pluck".into())]);
    explorer.press("2 / test_pluck Enter").shows("Why test_pluck?");
    explorer.press("/ zzzz").shows("Nothing matches").press("Enter").shows("Why test_pluck?");
}

#[test]
fn keys_wait_behind_enter_until_the_matches_have_come() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.press("/").change(|app| {
        for key in ["interleave", "Enter", "Space"].into_iter().flat_map(crate::tui::keys::events_of) {
            app.handle(&crossterm::event::Event::Key(key));
            app.refresh();
        }
        assert!(app.model.question.changes.is_empty());
    });
    explorer.shows("interleave changed");
}

#[test]
fn a_file_toggles_all_its_methods() {
    let json = r#"{"version": 1, "methods": [{"id": "a.py::f"}, {"id": "b.py::g"}, {"id": "a.py::h"}], "tests": [{"id": "t", "trace": [0]}]}"#;
    let mut explorer = from_json(json, 80, 24);
    explorer
        .press("g Space")
        .shows("2 methods changed")
        .shows("a.py ●2")
        .press("Space")
        .shows("nothing changed");
}

#[test]
fn steps_go_both_ways_and_show_a_priority_rising() {
    let mut explorer = demo("worked-example -c H", 120, 36);
    let before = explorer.press("3").screen();
    explorer.press("Right").shows("removes 6 of 8 chains").shows("0.5208  ▲ 0.5833");
    assert_eq!(explorer.press("End").shows("step 3 of 3").press("Left Left Left Left").screen(), before);
}

#[test]
fn playing_moves_the_live_apfd_and_stops_at_the_end() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("3").shows("Live APFD 0.5500").press("p").shows("p pause");
    while explorer.app.pause().is_some() {
        explorer.change(|app| app.tick());
    }
    explorer.shows("step 6 of 6").shows("Live APFD 0.7500").press("t").shows("The tail starts. t3 goes 4th");
    explorer.press(": 2 Enter").shows("t6 goes 2nd").press(": 9 Enter").shows("Give a step from 0 to 6.");
}

#[test]
fn chains_are_grouped_by_method_and_can_be_read() {
    let mut explorer = demo("checkout", 120, 36);
    explorer.press("3 Right Right").lists(&["Its 19 chains", "▾ Coupon.discount", "× off, line 22 → 24"]);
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
        explorer.press("3 End").press(keys).press("g");
        for (test, place) in order.split(' ').zip(1..) {
            explorer.shows(&format!("{place}  {test}"));
        }
    }
    let mut explorer = demo("worked-example -c H", 120, 36);
    explorer
        .press("F")
        .shows("APFD 0.5000")
        .press("S")
        .shows("6 of 6 tests")
        .press("O 3")
        .shows("cover 2 chains");
}

#[test]
fn the_call_tree_folds() {
    let mut explorer = demo("worked-example -c H --view trace", 120, 36);
    explorer.press("Tab").shows("▶│ │ │   ● H");
    explorer.press("Left").shows("▶│ │ ▾ F").press("Left").shows("▶│ │ ▸ F").lacks("│   ● H");
    explorer.press("n").shows("▶│ │ │   ● H").press("g Left").shows("▶▸ A");
}

#[test]
fn the_dag_opens_on_the_change_and_is_walked_along_its_edges() {
    let mut whole = demo("three-traces", 120, 44);
    whole.press("2").shows("all 15 nodes").click("│ H │").shows("▶ H ◀");
    whole.press("Up").shows("▶ R3 ◀").press("Up").shows("▶ T ◀");
    let mut part = demo("checkout", 120, 36);
    part.press("2")
        .shows("DAG around Coupon.discount")
        .shows("●R22 ×3 Coupon.discount")
        .shows("Hold a change · 6");
    part.shows("R22     ×3  Coupon.discount → Coupon.is_valid");
    part.press("Up")
        .shows("parent 1 of 1")
        .press("t")
        .shows("DAG around T")
        .press("Tab Down")
        .shows("DAG around R25");
}

#[test]
fn enter_drills_down_and_esc_comes_back_to_the_same_place() {
    let mut explorer = demo("worked-example -c H", 120, 36);
    let before = explorer.press("3 Right Tab Down").screen();
    explorer
        .press("Enter")
        .shows("a1 is a chain of A")
        .click("A,")
        .shows("A is impacted: in t1, H returns into it.");
    assert_eq!(explorer.press("Esc").shows("a1 is a chain").press("Esc").screen(), before);
}

#[test]
fn the_mouse_selects_toggles_and_scrolls_until_it_is_released() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer
        .click("○ D")
        .shows("A change to D")
        .click("Trace")
        .shows("[Trace]")
        .click("3 Ranking")
        .shows("step 0 of 1");
    explorer.click("o options").click("strategy").shows("static").press("Esc");
    assert_eq!(
        explorer.press("m").click("1 Impact").shows("step 0 of 1").effects(),
        [Effect::CaptureMouse(false)]
    );
    let mut explorer = demo("toolz", 120, 36);
    explorer
        .press("g")
        .shows("num_pos_args")
        .mouse(MouseEventKind::ScrollDown, 5, 10)
        .lacks("○ num_pos_args");
}
