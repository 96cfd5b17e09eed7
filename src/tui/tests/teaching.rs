//! The lessons, the tour, and an example that is edited while it is on screen.

use super::{demo, open};
use crate::tui::tour::STOPS;

#[test]
fn sequitur_plays_forward_and_back_to_the_known_grammar() {
    let mut explorer = demo("three-traces", 120, 36);
    let repeat = explorer.press("2 p n").shows("the digram r r occurs twice").screen();
    explorer.press("Right").shows("Made R1 → r r");
    assert_eq!(explorer.press("Left").screen(), repeat);
    explorer.press("End").shows("That is all: 31 events became 25 symbols").shows("5 rules");
    explorer.press("Esc").lacks("Input:");
}

#[test]
fn a_rule_that_is_used_once_is_inlined() {
    let mut explorer =
        super::from_json(r#"{"version": 1, "tests": [{"id": "t", "trace": "A B C A B C"}]}"#, 120, 36);
    explorer.press("2 p End Left Left").shows("R1 is used only once").press("Right").shows("Inlined R1");
}

#[test]
fn on_large_data_one_test_is_played() {
    demo("toolz", 120, 36).press("4 / test_pluck Enter 2 p").shows("Input: test_pluck");
}

#[test]
fn the_search_goes_forward_then_backward_beside_the_simpler_analyses() {
    let mut explorer = demo("three-traces", 120, 36);
    explorer.press("Space p Right").shows("the first changed call is F").shows("Impact set: 1 of 6");
    explorer.press("n").shows("Forward: I is called after");
    explorer.press("n n").shows("Backward: B is met at skip 0").shows("skip 0");
    explorer.press("End").shows("Impact set: 6 of 6").shows("3 A B C").shows("1 G");
}

#[test]
fn the_tour_is_taken_with_the_keys_that_it_names() {
    let mut explorer = open(&["tour"], 80, 24);
    for (stop, number) in STOPS[..11].iter().zip(1..) {
        explorer.shows(&format!("Tour {number}/12")).press(stop.keys);
        for _ in 0..40 {
            if explorer.app.views.tour == Some(number - 1) {
                explorer.press("Right");
            }
        }
    }
    explorer.shows("That was the tour").press("T").lacks("Tour").press("? G").shows("WPDAG");
}

#[test]
fn the_tour_presses_its_keys_itself_and_halts_where_there_is_something_to_see() {
    let mut explorer = open(&["tour"], 120, 36);
    explorer.press(". . . .").shows("Made R1 → r r").shows("digram uniqueness");
    explorer.press(".").shows("Inlined R").shows("rule utility");
    explorer.press(". .").shows("Live APFD 0.7500").shows("is 0.4167.");
    explorer.press(". . . .").shows("Tour 12/12").press(".").lacks("Tour");
    demo("worked-example -c H", 120, 36).press("3 End").shows("Live APFD 0.4167").shows("is 0.4167.");
}

#[test]
fn a_save_keeps_the_marks_and_a_broken_one_keeps_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("class.json");
    let save =
        |tests: &str| std::fs::write(&path, format!(r#"{{"version": 1, "tests": [{tests}]}}"#)).unwrap();
    save(r#"{"id": "a", "trace": "F G"}"#);
    let mut explorer = open(&[path.to_str().unwrap()], 160, 36);
    explorer.press("Down Space 3").shows("1 of 1 test");

    save(r#"{"id": "b", "trace": "G E"}, {"id": "c", "trace": "F"}, {"id": "a", "trace": "F G"}"#);
    explorer.reload();
    explorer.shows("reloaded").shows("● G").shows("2 of 3 tests").shows("step 0 of 2");

    save(r#"{"id": "b", "trace": "r"}"#);
    explorer.reload();
    explorer.shows("class.json").shows("last good data").shows("2 of 3 tests");
    explorer.press("u").shows("nothing changed").shows("last good data").press("U");

    save(r#"{"id": "b", "trace": "E"}"#);
    explorer.reload();
    explorer.lacks("last good data").shows("no longer has 1 method");
}
