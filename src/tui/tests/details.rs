//! Why, Compare and the matrix, and what-ifs.

use super::{demo, from_json};

#[test]
fn enter_on_a_test_explains_it_and_esc_comes_back() {
    let mut explorer = demo("worked-example -c H", 120, 36);
    let before = explorer.press("3 Right Down").screen();
    explorer
        .press("Enter")
        .shows("t3 is selected because it calls H through A. It runs 2nd of 3")
        .lacks("0.5833");
    explorer.press("Enter").shows("t3 → A → C → F → H").shows("0.5833");
    assert_eq!(explorer.press("Esc").screen(), before);
}

#[test]
fn the_verdict_leads_and_the_rest_folds() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer
        .press(": 4 Enter")
        .shows("of 6, in the tail: earlier tests cover all its 4 chains.")
        .shows("▸ Who beat it: 3 tests")
        .lacks("winner");
    explorer
        .press("Enter Down Enter")
        .lists(&["▾ Who beat it", "3  t1", "2  t6", "1  t2"])
        .press("Enter")
        .lacks("winner");
    explorer.press("Down Enter").shows("static 4th").press("Esc Up").shows("It runs 3rd").shows("static 2nd");
}

#[test]
fn versus_is_a_table_of_two_columns() {
    let mut explorer = demo("worked-example -c H", 120, 36);
    explorer.press(": 3 Enter v t1 Enter").lists(&[
        "t6",
        "position",
        "priority at step 1",
        "At step 1, t1 won",
    ]);
    let screen = explorer.screen();
    let cells = |label| {
        Vec::from_iter(screen.lines().find_map(|line| line.split_once(label)).unwrap().1.split_whitespace())
    };
    assert_eq!(cells("position")[..2], ["3rd", "1st"]);
    explorer.press("v v 2 Enter").shows("At step 2, t3");
    explorer.press("v G Enter Down").shows("t2 is skipped because it runs nothing changed").lacks("At step");
}

#[test]
fn a_what_if_stands_beside_what_was_and_can_be_undone() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press(": 6 Enter P").shows("t4 pinned · APFD 0.7500 →").shows("▲ 6  t4");
    explorer.press("X").shows("t4 left out").shows("5 of 6 tests");
    explorer.press("u u").lacks("What if").shows("It runs 6th");
    explorer
        .press("/ H Enter E 9 Enter")
        .shows("H with 9 past faults")
        .press("C 3 Enter")
        .shows("H with fan-in 3");
    explorer.press("E x Enter").shows("Give a whole number").press("0").lacks("What if");
}

#[test]
fn compare_draws_one_strategy_against_a_baseline_and_puts_it_to_use() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("5").shows("by tests run").shows("━ dynamic 0.7500  ─ original 0.5500");
    explorer.press("t").shows("Faults found, by time").shows("━ dynamic 0.7750");
    explorer
        .press("v G Up")
        .shows("━ timed")
        .shows("─ dynamic 0.7750")
        .press("Enter")
        .shows("strategy timed");
    demo("three-traces", 80, 24).press("5").shows("nothing to compare");
}

#[test]
fn the_matrix_reads_out_its_cell() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.press("6 t b").shows("t2 is the first to cover a1").press("t").shows("5 faults");
    demo("toolz", 80, 24).press("6").shows("╭_signatures.py").press("> > > > > > G").lacks("╭_signatures.py");
}

#[test]
fn the_matrix_joins_columns_that_the_same_tests_have_and_puts_like_rows_together() {
    let test = |number: usize| {
        format!(r#"{{"id": "t{number:02}", "trace": "{}"}}"#, ["a r b r c", "a r b r d"][number % 2])
    };
    let json = format!(r#"{{"version": 1, "tests": [{}]}}"#, Vec::from_iter((0..20).map(test)).join(","));
    let mut explorer = from_json(&json, 80, 30);
    explorer
        .press("6")
        .shows("runs a and 1 more with the same tests")
        .lists(&[" t00", " t02", " t18", " t01", " t19"]);
}

#[test]
fn an_own_order_is_rearranged_and_stands_beside_the_strategies() {
    let mut explorer = demo("worked-example", 120, 36);
    explorer.press("5").shows("optimal").lacks("yours").press("<").shows("/ (6 × 5) + 1 / (2 × 6) = 0.5500");
    explorer.press("G < < < < <").shows("▶1  t6").shows("yours       0.8167").press("u U").shows("▶1  t6");
    assert!(explorer.command_line().contains(" --yours t6 --yours t1 "));
    explorer.press("[").shows("━ yours 0.8167  ─ optimal");
    explorer.press("Tab Tab G Enter").shows("no way to run tests");
}

#[test]
fn health_folds_and_leads_to_what_it_lists() {
    let mut explorer = demo("worked-example --view health", 80, 24);
    explorer.shows("The tests reach 8 of 9 methods").shows("▸ 1 method that no test runs");
    explorer.press("Enter Down Enter").shows("╭ J ");
}

#[test]
fn a_short_reason_names_a_function_without_its_file() {
    let json = r#"{"version": 1, "tests": [{"id": "t", "trace": "a.py::show b.py::show parts r r r"}, {"id": "u"}]}"#;
    from_json(json, 200, 50).press("/ p a r t s Enter Space").shows("via show").lacks("via py");
}
