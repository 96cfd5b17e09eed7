//! Reads one event for each request, so that nothing is read while an editor has the terminal.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, MouseEventKind};

use super::Message;

/// How long a key that was typed ahead waits for the page that it is meant for.
const PATIENCE: Duration = Duration::from_millis(400);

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

/// `None` once the deadline has passed.
fn next_message(messages: &Receiver<Message>, deadline: Option<Instant>) -> Option<Message> {
    match deadline {
        Some(deadline) => messages.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => Some(messages.recv().unwrap_or(Message::End)),
    }
}

/// Delays a key that was typed before the previous key's frame, until that key's jobs are done.
#[derive(Default)]
pub(super) struct TypeAhead {
    is_ahead: bool,
    last: Option<Event>,
    waiting: Option<(Event, Instant)>,
    /// The jobs have already taken longer than `PATIENCE`, so no further key waits for them.
    has_given_up: bool,
}

impl TypeAhead {
    /// Notes whether a key is already waiting. Call it before the frame, while nothing else reads input.
    pub fn look(&mut self) {
        self.is_ahead = event::poll(Duration::ZERO).unwrap_or(false);
    }

    /// The next message: `held` if there is one, and otherwise as `next_message` gives it.
    pub fn next(
        &mut self,
        held: Option<Message>,
        messages: &Receiver<Message>,
        deadline: Option<Instant>,
        is_working: bool,
    ) -> Option<Message> {
        self.has_given_up &= is_working;
        if let Some(&(_, until)) = self.waiting.as_ref() {
            if let Some(message) = held.or_else(|| is_working.then(|| next_message(messages, Some(until)))?) {
                return Some(message);
            }
            self.has_given_up = is_working;
            return self.waiting.take().map(|(event, _)| Message::Input(event));
        }
        match held.or_else(|| next_message(messages, deadline))? {
            Message::Input(event) => {
                // A key that is held down must keep its pace.
                let is_new = self.last.replace(event.clone()).as_ref() != Some(&event);
                if !(self.is_ahead && is_working && is_new && event.is_key() && !self.has_given_up) {
                    return Some(Message::Input(event));
                }
                self.waiting = Some((event, Instant::now() + PATIENCE));
                self.next(None, messages, deadline, is_working)
            }
            other => Some(other),
        }
    }
}
