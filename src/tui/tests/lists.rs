//! What every list and pane can do: fold, sort, filter and zoom.

use super::{Headless, demo, from_json};

fn cases(width: u16) -> Headless {
    let test = |id: &str, seconds: u32, trace: &str| {
        format!(r#"{{"id": "t.py::{id}", "seconds": {seconds}, "trace": "{trace}"}}"#)
    };
    let tests =
        [test("pays[card]", 1, "f"), test("adds", 9, "f"), test("pays[cash]", 2, "f"), test("other", 4, "g")];
    let mut explorer = from_json(&format!(r#"{{"version": 1, "tests": [{}]}}"#, tests.join(",")), width, 24);
    explorer.press("Space 1");
    explorer
}

#[test]
fn the_cases_of_one_test_share_a_row_and_the_skipped_tests_a_fold() {
    let mut explorer = cases(80);
    explorer.lists(&["≥1  pays ×2 ▸", "2  adds", "▸ 1 skipped, saves 4 s"]).shows("3 s").lacks("[cash]");
    explorer
        .press("Right")
        .lists(&["pays ×2 ▾", "1    [card]", "3    [cash]", "2  adds"])
        .press("Left")
        .lacks("[cash]");
    explorer.press("G Enter").shows("-  other").press("Z").lacks("-  other").press("Z").shows("[cash]");
    cases(80).press(": 3 Enter").shows("▶ 3    [cash]").shows("pays[cash] is selected");
}

#[test]
fn a_list_sorts_and_filters() {
    let mut explorer = cases(80);
    explorer.press("b").shows("by name").lists(&["2  adds", "1  pays"]);
    explorer
        .press("b")
        .shows("by time")
        .lists(&["2  adds", "≥1  pays"])
        .press("b")
        .lists(&["1  pays", "2  adds"]);
    explorer.press("f CASH").shows("filter: CASH").lists(&["3  pays[cash]"]).lacks("2  adds");
    explorer.press("Enter").shows("pays[cash] → f").press("f x").shows("Nothing matches the filter");
    explorer.press("Esc").shows("2  adds");
}

#[test]
fn the_methods_that_pass_a_filter_are_marked_together() {
    let mut explorer = demo("toolz", 120, 36);
    explorer
        .press("a")
        .shows("Filter the list with f first")
        .press("f inter Enter a")
        .shows("2 methods changed");
    explorer.press("Esc").shows("● interpose").shows("○ frequencies");
}

#[test]
fn any_pane_zooms_and_opening_a_tab_puts_the_focus_in_it() {
    let mut explorer = demo("checkout", 120, 36);
    explorer
        .press("Left z")
        .shows("Methods")
        .lacks("Tests to run")
        .press("Tab")
        .shows("Tests to run")
        .lacks("Methods");
    explorer.press("Esc Esc 3").shows("Methods").shows("▶→  test_receipt");
    explorer.press("Tab Tab z").shows("Live APFD").lacks("Order ·").press("z").shows("Order ·");
}
