//! The Why, Compare and Matrix views, what-ifs, and copying and saving.

use super::{demo, from_json};
use crate::tui::update::Effect;

#[test]
fn enter_on_a_test_explains_it_and_esc_comes_back() {
    let mut explorer = demo("worked-example", 120, 36);
    let before = explorer.press("Space 3 Right Tab Down").screen();
    explorer.press("Enter").shows("t3 runs 2nd of 3").shows("the test → A → C → F → H").shows("0.5833");
    assert_eq!(explorer.press("Esc").screen(), before);
}

#[test]
fn why_walks_the_order_and_goes_on_to_the_skipped() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("Space 4 : 3 Enter").shows("t6 runs 3rd of 3");
    explorer.press("v t1 Enter").shows("t1 (1st) runs before t6 (3rd). At step 1");
    explorer.press("v v 2 Enter").shows("t3 (2nd) runs before t6 (3rd)");
    explorer.press("v Right").shows("t2 is skipped").lacks("runs before");
}

#[test]
fn a_what_if_stands_beside_what_was_and_can_be_undone() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("4 : 6 Enter P").shows("t4 pinned · APFD 0.7500 →").shows("▲ 6  t4");
    explorer.press("X").shows("t4 left out").shows("5 of 6 tests");
    explorer.press("u u").lacks("What if").shows("t4 runs 6th of 6");
    explorer.press("1 E 9 Enter").shows("H with 9 past faults").press("C 3 Enter").shows("H with fan-in 3");
    explorer.press("E x Enter").shows("Give a whole number").press("0").lacks("What if");
}

#[test]
fn compare_switches_its_axis_and_puts_a_strategy_to_use() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.press("5").shows("by tests run").shows("mutants").press("t").shows("Faults found, by time");
    explorer.press("z").lacks("Strategies").press("G").shows("━ timed");
    explorer.press("z Enter").shows("s timed");
    demo("three-traces", 80, 24).press("5").shows("nothing to compare");
}

#[test]
fn the_matrix_scrolls_both_ways_and_reads_out_its_cell() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.press("6 t").shows("t2 is the first to cover a1").press("t").shows("6 tests × 5 faults");
    demo("toolz", 80, 24).press("6 > > G").shows("180 ").lacks("method 1 ");
}

#[test]
fn the_list_is_copied_and_saved_but_never_over_a_file() {
    let (folder, mut explorer) = (tempfile::tempdir().unwrap(), demo("worked-example", 200, 36));
    assert_eq!(explorer.press("Space L").effects, [Effect::Copy("t1\nt3\nt6\n".into())]);
    for (name, start) in
        [("a.txt", "t1\nt3"), ("a.CSV", "position,test"), ("a.json", "{"), ("a.sh", "whytest -d")]
    {
        let path = folder.path().join(name);
        explorer.press("w").send(&crossterm::event::Event::Paste(path.display().to_string()));
        explorer.press("Enter").shows("Saved");
        assert!(std::fs::read_to_string(path).unwrap().starts_with(start), "{name}");
    }
    explorer
        .press("c w")
        .send(&crossterm::event::Event::Paste(folder.path().join("a.txt").display().to_string()));
    explorer.press("Enter").shows("exists and was left as it is");
    assert_eq!(std::fs::read_to_string(folder.path().join("a.txt")).unwrap(), "t1\nt3\nt6\n");
}

#[test]
fn names_in_the_command_line_are_single_words() {
    let json = r#"{"version": 1, "tests": [{"id": "-it's $(a) b", "trace": "f&g"}, {"id": "\n"}]}"#;
    let line = from_json(json, 80, 24).press("Space 4 P").app.command_line();
    let words = shlex::split(&line).unwrap();
    assert_eq!(words[2..], ["-c", "f&g", "--pin=-it's $(a) b", "--view", "why", "--test=-it's $(a) b"]);
    assert!(from_json(json, 80, 24).press("4 Right").app.command_line().ends_with(r"--test ''$'\x0a'''"));
}
