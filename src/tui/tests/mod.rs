//! The whole explorer, driven by keys and read off the screen.

mod details;
mod edits;
mod faults;
mod keys;
mod lists;
mod robustness;
mod saving;
mod snapshots;
mod source;
mod teaching;
mod views;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use unicode_width::UnicodeWidthStr;

use super::Headless;
use super::model::Effect;

/// The explorer that `whytest` opens with these arguments.
fn open(arguments: &[&str], width: u16, height: u16) -> Headless {
    crate::headless(arguments, width, height).unwrap()
}

/// A demo's name, and any flags.
fn demo(words: &str, width: u16, height: u16) -> Headless {
    open(&Vec::from_iter(["demo"].into_iter().chain(words.split(' '))), width, height)
}

fn from_json(json: &str, width: u16, height: u16) -> Headless {
    Headless::new(crate::read("test.json", json.as_bytes()).unwrap().suite, width, height)
}

impl Headless {
    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "{text:?} is not on the screen:\n{}", self.screen());
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "{text:?} is on the screen:\n{}", self.screen());
        self
    }

    fn effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.app.model.outbox.effects)
    }

    fn command_line(&self) -> String {
        super::commands::line_of(&self.app.views, &self.app.model)
    }

    /// Checks that the texts come in this order, from the top down.
    #[track_caller]
    fn lists(&mut self, texts: &[&str]) -> &mut Self {
        let screen = self.screen();
        let mut lines = screen.lines();
        assert!(
            texts.iter().all(|text| lines.any(|line| line.contains(text))),
            "{texts:?} are not in order:\n{screen}"
        );
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
        self
    }

    /// Clicks where the text first comes.
    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.shows(text).screen();
        let (row, before) =
            screen.lines().enumerate().find_map(|(row, line)| Some((row, line.split_once(text)?.0))).unwrap();
        self.mouse(MouseEventKind::Down(MouseButton::Left), before.width() as u16, row as u16)
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.buffer.resize(ratatui::layout::Rect::new(0, 0, width, height));
        self.settle();
        self
    }
}
