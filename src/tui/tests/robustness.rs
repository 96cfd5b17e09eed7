//! Any size, any keys, any names.

use crossterm::event::{MouseButton, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ratatui::style::{Color, Modifier};

use super::{demo, from_json};
use crate::page::Charset;
use crate::tui::Headless;
use crate::tui::commands::all_keys;
use crate::tui::tabs::Tab;
use crate::util::choice::Choice;
use crate::util::text::is_unprintable;

const AWKWARD_NAMES: &str = r#"{"version": 1, "name": "\u001b[2J购物",
  "methods": [{"id": "购物车.py::合计\u001b]0;x\u0007", "past_faults": 1}, {"id": "cafe\u0301\n\u202e👩‍👩‍👧"}],
  "chains": [{"id": "链\u009b", "method": "购物车.py::合计\u001b]0;x\u0007", "var": "\t", "def": 1, "use": 2}],
  "tests": [{"id": "测试\r", "trace": [0, 1, -2, 1], "covers": ["链\u009b"]}, {"id": "no trace", "covers": ["链\u009b"]}, {"id": "empty", "trace": []}]}"#;

fn dataset(index: usize) -> Headless {
    match index {
        0 => demo("worked-example", 80, 24),
        1 => demo("three-traces", 80, 24),
        2 => demo("toolz", 80, 24),
        3 => from_json(AWKWARD_NAMES, 80, 24),
        4 => from_json(r#"{"version": 1, "tests": [{"id": "t"}]}"#, 80, 24),
        5 => from_json(super::source::RECORDED, 80, 24),
        6 => demo("checkout", 80, 24),
        7 => from_json(super::faults::ODD, 80, 24),
        _ => from_json(r#"{"version": 1, "tests": []}"#, 80, 24),
    }
}

fn view_keys() -> impl Iterator<Item = String> {
    Tab::all().map(|tab| tab.key().to_owned())
}

#[derive(Clone, Debug)]
enum Input {
    Key(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
}

fn input() -> impl Strategy<Value = Input> {
    let keys: Vec<_> = (all_keys(&dataset(8).app.views).into_iter().flat_map(|group| group.list))
        .flat_map(|key| key.names.split(' '))
        .filter(|&key| !["m", "w"].contains(&key))
        .collect();
    let buttons =
        vec![MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollUp];
    prop_oneof![
        10 => prop::sample::select(keys).prop_map(Input::Key),
        4 => prop::sample::select(vec!["Space", "Tab", "Enter", "Esc", "Down", "Right", "p", "]"]).prop_map(Input::Key),
        4 => (prop::sample::select(buttons), 0..100_u16, 0..30_u16).prop_map(|(kind, x, y)| Input::Mouse(kind, x, y)),
        1 => (0..210_u16, 0..56_u16).prop_map(|(width, height)| Input::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(Config { cases: crate::fuzz::cases(120), rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_input_panics_or_lets_a_control_character_through(data in 0..9_usize, inputs in prop::collection::vec(input(), 120)) {
        let mut explorer = dataset(data);
        for input in inputs {
            match input {
                Input::Key(key) => explorer.press(key),
                Input::Mouse(kind, x, y) => explorer.mouse(kind, x, y),
                Input::Resize(width, height) => explorer.resize(width, height),
            };
            if explorer.app.pause().is_some() {
                explorer.change(|app| app.tick());
            }
            prop_assert!(explorer.buffer.content.iter().all(|cell| !cell.symbol().contains(is_unprintable)));
        }
    }
}

#[test]
fn small_screens_drop_panes_and_keep_the_way_out() {
    let sizes = (0..70).flat_map(|width| (0..16).map(move |height| (width, height)));
    for keys in view_keys().map(|view| format!("Space {view} Tab")).chain(["Enter", "?"].map(String::from)) {
        let mut explorer = demo("worked-example", 80, 24);
        explorer.press(&keys);
        for (width, height) in sizes.clone() {
            explorer.resize(width, height);
            if width >= 20 && height > 0 {
                explorer.shows("q quit");
            }
        }
    }
    demo("worked-example", 40, 12)
        .shows("Methods")
        .lacks("All tests")
        .press("Tab")
        .shows("All tests")
        .lacks("Methods");
}

#[test]
fn wide_characters_keep_the_borders_in_line() {
    let mut explorer = dataset(3);
    explorer.press("Space").shows("合计");
    for view in view_keys() {
        explorer.press(&view);
        let edge = (7..22).map(|y| explorer.buffer[(79, y)].symbol().to_owned());
        assert!(edge.into_iter().all(|glyph| "│╮╯┃ ".contains(&glyph)), "{}", explorer.screen());
    }
}

#[test]
fn without_colour_the_selection_keeps_its_marker_and_reverse_video() {
    let mut explorer = demo("toolz", 120, 36);
    explorer.has_colour = false;
    for view in view_keys() {
        let cells = &explorer.press("Space").press(&view).buffer.content;
        assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    }
    let cells = &explorer.press("1").buffer.content;
    assert!(cells.iter().any(|cell| cell.symbol() == "▶" && cell.modifier.contains(Modifier::REVERSED)));
}

#[test]
fn the_ascii_charset_draws_nothing_else() {
    for name in ["worked-example", "three-traces", "toolz"] {
        let mut explorer = demo(name, 120, 36);
        explorer.app.views.charset = Charset::Ascii;
        let views = view_keys()
            .flat_map(|view| [view, "Right Right".into(), "p".into(), "Tab Enter".into(), "]".into()]);
        for keys in ["Space".to_owned()]
            .into_iter()
            .chain(views)
            .chain(["?", "G", "o", "/", "Esc :"].map(String::from))
        {
            assert!(explorer.press(&keys).screen().is_ascii(), "{}", explorer.screen());
        }
    }
}
