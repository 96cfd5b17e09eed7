//! The lessons, the tour, and an example that is edited while it is on screen.

use super::{Headless, demo, open};
use crate::tui::state::Job;
use crate::workspace::origin::Origin;

#[test]
fn sequitur_plays_forward_and_back_to_the_known_grammar() {
    let mut explorer = demo("three-traces", 120, 36);
    let repeat = explorer.press("2 p n").shows("the digram r r occurs twice").screen();
    explorer.press("Right").shows("Made R1 → r r");
    assert_eq!(explorer.press("Left").screen(), repeat);
    explorer.press("End").shows("That is all: 31 tokens became 25 symbols").shows("5 rules");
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
    let mut explorer = demo("worked-example", 80, 24);
    explorer.app.tour = Some(0);
    let stops = ["Space", "p Right", "2", "p Right", "3 Right", "End", "4", "P", "u c 5", "6"];
    for (keys, stop) in stops.into_iter().zip(0..) {
        explorer.settle();
        explorer.shows(&format!("Tour {}/11", stop + 1)).press(keys);
        for _ in 0..30 {
            if keys.starts_with('p') && explorer.app.tour == Some(stop) {
                explorer.press("Right");
            }
        }
    }
    explorer.shows("That was the tour").press("T").lacks("Tour").press("? G").shows("WPDAG");
}

#[test]
fn the_tour_can_press_its_keys_itself() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.app.tour = Some(0);
    for (stop, index) in crate::tui::tour::STOPS[..10].iter().zip(1..) {
        explorer.press("]");
        assert_eq!(((stop.is_reached)(&explorer.app), explorer.app.tour), (true, Some(index)));
    }
}

#[test]
fn a_save_keeps_the_marks_and_a_broken_one_keeps_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("class.json");
    let save =
        |tests: &str| std::fs::write(&path, format!(r#"{{"version": 1, "tests": [{tests}]}}"#)).unwrap();
    let reload = |explorer: &mut Headless| {
        explorer.app.jobs.push(Job::Load(Origin::File(path.clone()), false));
        explorer.settle();
    };
    save(r#"{"id": "a", "trace": "F G"}"#);
    let mut explorer = open(Origin::File(path.clone()), 160, 36);
    explorer.press("Down Space 3").shows("1 of 1 test");

    save(r#"{"id": "b", "trace": "G E"}, {"id": "c", "trace": "F"}, {"id": "a", "trace": "F G"}"#);
    reload(&mut explorer);
    explorer.shows("reloaded").shows("● G").shows("2 of 3 tests").shows("Step 0 of 2");

    save(r#"{"id": "b", "trace": "r"}"#);
    reload(&mut explorer);
    explorer.shows("class.json").shows("last good data").shows("2 of 3 tests");
    explorer.press("u").shows("nothing changed").shows("last good data").press("U");

    save(r#"{"id": "b", "trace": "E"}"#);
    reload(&mut explorer);
    explorer.lacks("last good data").shows("no longer has 1 method");
}
