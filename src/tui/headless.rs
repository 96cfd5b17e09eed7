//! The explorer without a terminal, for tests and benchmarks. Jobs run at once, on the calling thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::commands::NAMED_KEYS;
use super::draw::draw;
use super::state::{App, Start};
use super::update::Effect;
use crate::analysis::question::Question;
use crate::model::suite::Suite;
use crate::page::Charset;
use crate::workspace::origin::Origin;

/// Not part of the stable interface.
pub struct Headless {
    pub(super) app: App,
    pub(super) buffer: Buffer,
    pub(super) has_colour: bool,
    pub(super) effects: Vec<Effect>,
    /// Set while keys are timed. A frame is then drawn after every update, as happens when jobs are slow.
    longest_frame: Option<Duration>,
}

impl Headless {
    /// Opens the explorer on a screen of this size.
    pub fn new(suite: Suite, width: u16, height: u16) -> Self {
        let question = Question::default();
        let start = Start {
            suite,
            origin: Origin::Stdin,
            question,
            charset: Charset::Blocks,
            mouse: true,
            notice: None,
            place: Default::default(),
        };
        Self::start(start, width, height)
    }

    pub(super) fn start(start: Start, width: u16, height: u16) -> Self {
        let buffer = Buffer::empty(Rect::new(0, 0, width, height));
        let mut explorer =
            Self { app: App::new(start), buffer, has_colour: true, effects: Vec::new(), longest_frame: None };
        explorer.settle();
        explorer
    }

    /// Presses keys, given by their names with spaces between. Any other word is typed letter by letter.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for word in keys.split_whitespace() {
            let named = NAMED_KEYS.iter().find(|named| named.1 == word);
            let keys: Vec<KeyEvent> = match (named, word.strip_prefix("Ctrl-")) {
                (Some((code, _)), _) => vec![(*code).into()],
                (None, Some(letter)) => {
                    let held = |letter: char| {
                        KeyEvent::new(KeyCode::Char(letter.to_ascii_lowercase()), KeyModifiers::CONTROL)
                    };
                    letter.chars().map(held).collect()
                }
                (None, None) => word.chars().map(|letter| KeyCode::Char(letter).into()).collect(),
            };
            for key in keys {
                self.send(&Event::Key(key));
            }
        }
        self
    }

    /// The longest that the keys, or the outcome of a job that they start, take to be handled and drawn.
    pub fn longest_frame(&mut self, keys: &str) -> Duration {
        self.longest_frame = Some(Duration::ZERO);
        self.press(keys).longest_frame.take().unwrap_or_default()
    }

    pub(super) fn send(&mut self, event: &Event) {
        let effect = self.update(|app| app.handle(event));
        self.effects.extend(effect);
        self.settle();
    }

    pub(super) fn settle(&mut self) {
        while !self.app.jobs.is_empty() {
            let suite = Arc::clone(&self.app.suite);
            if let Some(result) = self.app.jobs.remove(0).run(&suite, &|| true) {
                self.update(|app| app.receive(&suite, result));
            }
        }
        self.draw();
    }

    fn update<T>(&mut self, change: impl FnOnce(&mut App) -> T) -> T {
        let start = Instant::now();
        let result = change(&mut self.app);
        if let Some(longest) = self.longest_frame {
            self.draw();
            self.longest_frame = Some(longest.max(start.elapsed()));
        }
        result
    }

    fn draw(&mut self) {
        self.buffer.reset();
        let screen = draw(&self.app, &mut self.buffer, self.has_colour);
        self.app.remember_screen(screen);
    }

    /// The text on the screen.
    pub fn screen(&self) -> String {
        let lines = self.buffer.content.chunks(self.buffer.area.width.max(1).into()).map(|cells| {
            let (mut line, mut column) = (String::new(), 0);
            while let Some(cell) = cells.get(column) {
                line.push_str(cell.symbol());
                column += cell.symbol().width().max(1);
            }
            line.trim_end().to_owned() + "\n"
        });
        lines.collect()
    }
}
