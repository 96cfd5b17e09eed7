//! The table of commands, and what is made from it.

use std::collections::HashSet;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::demo;
use crate::tui::commands::all_keys;
use crate::tui::model::Effect;

fn is_general(title: &str) -> bool {
    !title.starts_with("In ") && !title.starts_with("While ")
}

#[test]
fn no_key_is_bound_twice_in_one_view_or_among_the_general_ones() {
    let mut bound = HashSet::new();
    for group in all_keys(&demo("worked-example", 80, 24).app.views) {
        let place = if is_general(group.title) { "" } else { group.title };
        for key in group.list.iter().flat_map(|key| key.names.split(' ')) {
            assert!(bound.insert((place, key)), "{key} is bound twice");
        }
    }
}

#[test]
fn the_manual_lists_the_general_keys_as_the_help_does() {
    let mut tables = String::new();
    let groups = all_keys(&demo("worked-example", 80, 24).app.views);
    for group in groups.into_iter().filter(|group| is_general(group.title)) {
        tables += &format!("### {}\n\n| Keys | Action |\n|---|---|\n", group.title);
        for key in group.list {
            tables += &format!("| `{}` | {} |\n", key.names.replace(' ', "` `"), key.help);
        }
        tables += "\n";
    }
    let manual = include_str!("../../../docs/keys.md").replace("\r\n", "\n");
    assert!(manual.contains(&tables), "docs/keys.md should hold:\n{tables}");
}

#[test]
fn help_scrolls_and_closes() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.press("?").shows("Say what changed").lacks("suspend");
    explorer.press("PageDown PageDown Down").lacks("Say what changed");
    explorer.press("g").shows("Say what changed").press("Esc").shows("[Path]");
}

#[test]
fn q_is_text_in_an_input_and_ctrl_c_is_not() {
    let mut explorer = demo("worked-example", 80, 24);
    assert_eq!(explorer.press("/ q").shows("› q").effects(), []);
    assert_eq!(explorer.press("Ctrl-C Esc q").effects(), [Effect::Quit, Effect::Quit]);
}

#[test]
fn releases_and_shift_on_symbols_are_ignored() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.send(&Event::Key(KeyEvent::new_with_kind(
        KeyCode::Char(' '),
        KeyModifiers::NONE,
        KeyEventKind::Release,
    )));
    explorer.shows("nothing changed");
    explorer.send(&Event::Key(KeyEvent::new(KeyCode::Char('?'), KeyModifiers::SHIFT)));
    explorer.shows("Say what changed");
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let mut explorer = demo("toolz", 80, 24);
    explorer.send(&Event::Paste("q 3".into()));
    assert_eq!(explorer.shows("[Path]").effects(), []);
    explorer.press("/").send(&Event::Paste("getter\n".into()));
    explorer.shows("› getter");
}

#[test]
fn the_palette_finds_a_command_by_what_it_does() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.press(": strategies").shows("▶5").press("Enter").shows("[5 Compare]");
    explorer.press(": baseline Enter").shows("now drawn against dynamic");
    explorer.press(": zzzz").shows("No command matches").press("Esc : 3 Enter").shows("It runs 3rd of 6");
    explorer.press(": 7 Enter").shows("Give a position from 1 to 6.");
}

#[test]
fn the_options_explain_each_setting_and_the_header_shows_only_those_that_differ() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.lacks("scope").press("o").shows("order by priority, recomputed after each pick");
    explorer.press("Left").shows("how likely each is to fail").press("Right G Space Esc");
    explorer.shows("faults changed").lacks("strategy").press("u").lacks("faults changed");
}

#[test]
fn the_tabs_keep_their_names_and_places_at_every_width() {
    let mut explorer = demo("checkout", 80, 24);
    for (width, tab) in (67..200).zip(["1", "2", "3", "4", "5", "6", "7"].into_iter().cycle()) {
        let screen = explorer.resize(width, 12).press(tab).screen().replace(['[', ']'], " ");
        assert!(
            screen.starts_with(" 1 Impact  2 Grammar  3 Ranking  4 Why  5 Compare  6 Suite  7 Run"),
            "{screen}"
        );
    }
}

#[test]
fn every_view_name_opens_its_content() {
    let contents = [
        ("impact", "[Path]"),
        ("edits", "Coupon.discount changed. It selects"),
        ("source", "tests reach the line"),
        ("trace", "[Trace]"),
        ("impact-set", "returned into · 2"),
        ("grammar", "Hold a change"),
        ("ranking", "Live APFD"),
        ("why", "is selected because"),
        ("compare", "[Curves]"),
        ("suite", "[Matrix]"),
        ("matrix", "[Matrix]"),
        ("faults", "[Faults]"),
        ("health", "The tests reach"),
        ("run", "failures first"),
    ];
    for (name, content) in contents {
        let mut explorer = demo(&format!("checkout --view {name}"), 120, 36);
        let line = explorer.shows(content).command_line();
        let arguments = shlex::split(&line).unwrap();
        let again = super::open(&Vec::from_iter(arguments[1..].iter().map(String::as_str)), 120, 36);
        assert_eq!(again.screen(), explorer.screen(), "{line}");
    }
}
