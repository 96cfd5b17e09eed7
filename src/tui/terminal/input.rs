//! Reads one event for each request, so that nothing is read while an editor has the terminal.

use std::sync::mpsc::{self, Sender};

use crossterm::event::{self, Event, MouseEventKind};

use super::Message;

/// Returns where to send the requests.
pub(super) fn read(messages: Sender<Message>) -> Sender<()> {
    let (requests, queue) = mpsc::channel();
    std::thread::spawn(move || {
        for () in queue {
            _ = messages.send(next_event().map_or(Message::End, Message::Input));
        }
    });
    requests
}

fn next_event() -> std::io::Result<Event> {
    loop {
        match event::read()? {
            Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Up(_)) => {}
            event => return Ok(event),
        }
    }
}
