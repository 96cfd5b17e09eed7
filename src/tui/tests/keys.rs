//! The table of commands, and what is made from it.

use std::collections::HashSet;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::demo;
use crate::tui::commands::GROUPS;
use crate::tui::update::Effect;

#[test]
fn no_key_is_bound_twice() {
    let mut bound = HashSet::new();
    for group in GROUPS {
        for key in group.commands.iter().flat_map(|command| command.keys.split(' ')) {
            assert!(bound.insert((group.view, key)), "{key} is bound twice");
        }
    }
}

#[test]
fn the_manual_lists_every_key_as_the_help_does() {
    let mut tables = String::new();
    for group in GROUPS {
        tables += &format!("## {}\n\n| Keys | Action |\n|---|---|\n", group.title);
        for command in group.commands {
            tables += &format!("| `{}` | {} |\n", command.keys.replace(' ', "` `"), command.help);
        }
        tables += "\n";
    }
    let manual = include_str!("../../../docs/keys.md").replace("\r\n", "\n");
    assert!(manual.contains(&tables), "docs/keys.md should hold:\n{tables}");
}

#[test]
fn help_scrolls_and_closes() {
    let mut explorer = demo("worked-example", 80, 24);
    explorer.press("?").shows("Mark what changed").lacks("suspend");
    explorer.press("PageDown PageDown Down").lacks("Mark what changed");
    explorer.press("g").shows("Mark what changed").press("Esc").shows("Impact set");
}

#[test]
fn q_is_text_in_an_input_and_ctrl_c_is_not() {
    let mut explorer = demo("worked-example", 80, 24);
    assert_eq!(explorer.press("/ q").shows("Find a method: q").effects, []);
    assert_eq!(explorer.press("Ctrl-C Esc q").effects, [Effect::Quit, Effect::Quit]);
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
    explorer.shows("Mark what changed");
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let mut explorer = demo("toolz", 80, 24);
    explorer.send(&Event::Paste("q 3".into()));
    assert_eq!(explorer.shows("Impact set").effects, []);
    explorer.press("/").send(&Event::Paste("getter\n".into()));
    explorer.shows("Find a method: getter");
}
