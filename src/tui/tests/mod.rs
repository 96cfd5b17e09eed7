//! The whole explorer, driven by keys and read off the screen.

mod details;
mod edits;
mod faults;
mod keys;
mod robustness;
mod snapshots;
mod source;
mod teaching;
mod views;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use unicode_width::UnicodeWidthStr;

use super::{Headless, Start};
use crate::page::Charset;
use crate::workspace::Settings;
use crate::workspace::origin::Origin;

fn open(origin: Origin, width: u16, height: u16) -> Headless {
    let suite = origin.load().unwrap().suite;
    let settings = origin.root(&suite).map(|root| Settings::load(&root).unwrap());
    let start = Start {
        suite,
        origin,
        question: settings.unwrap_or_default().question(),
        charset: Charset::Blocks,
        mouse: true,
        notice: None,
        place: Default::default(),
    };
    Headless::start(start, width, height)
}

/// The cursor starts on the demo's suggested change, so Space marks it.
fn demo(name: &str, width: u16, height: u16) -> Headless {
    open(Origin::demo(name).unwrap(), width, height)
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
