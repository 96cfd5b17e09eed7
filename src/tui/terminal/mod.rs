//! The event loop. It sleeps until a key, an answer, a signal or a frame of playback is due.

mod editor;
mod input;
mod session;
#[cfg(test)]
#[cfg(unix)]
mod tests;
#[cfg(unix)]
mod unix;
mod watch;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossterm::event::Event;

use self::session::Session;
use super::draw::draw;
use super::jobs::{Job, Outcome, Workers};
use super::state::{App, Start};
use super::update::Effect;
use crate::origin::Origin;
use crate::suite::Suite;

/// An answer that comes this soon is drawn in the same frame as its key.
const BRIEF_WAIT: Duration = Duration::from_millis(25);

enum Message {
    Input(Event),
    /// With the suite that it is about.
    Done(Arc<Suite>, Outcome),
    /// The dataset's file was saved.
    Saved,
    /// The process was stopped and goes on, so the terminal may be in any state.
    #[cfg_attr(not(unix), expect(dead_code))]
    Continued,
    /// The terminal is gone, or the process is told to end.
    End,
}

/// Whether there is a terminal to read keys from and to draw on.
pub(crate) fn has_keyboard() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !is_dumb && (io::stdin().is_terminal() || std::fs::File::open("/dev/tty").is_ok())
}

pub(crate) fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub(crate) fn explore(start: Start) -> Result<()> {
    let mut app = App::new(start);
    let (sender, messages) = mpsc::channel();
    #[cfg(unix)]
    unix::watch(&sender)?;
    let mut session = Session::open(app.has_mouse).context("the terminal cannot be set up")?;
    let _watcher = match app.origin.clone() {
        Origin::File(path) if path.is_file() => watch::saves(&path, sender.clone())
            .inspect_err(|error| {
                app.notify(format!("The dataset will not reload when it is saved: {error:#}"))
            })
            .ok(),
        _ => None,
    };
    let next_input = input::read(sender.clone());
    let mut workers = Workers::new(move |suite, outcome| _ = sender.send(Message::Done(suite, outcome)));
    let has_colour = wants_colour();
    let (mut input_is_due, mut tick_at) = (true, None);
    loop {
        let held = work_briefly(&mut app, &mut workers, &messages);
        let screen = session.draw(|buffer| draw(&app, buffer, has_colour))?;
        app.absorb(screen);
        if std::mem::take(&mut input_is_due) {
            _ = next_input.send(());
        }
        tick_at = app.pause().map(|pause| tick_at.unwrap_or_else(|| Instant::now() + pause));
        match held.or_else(|| next_message(&messages, tick_at)) {
            None => {
                tick_at = None;
                app.tick();
            }
            Some(Message::Input(event)) => {
                input_is_due = true;
                match app.handle(&event) {
                    Some(Effect::Quit) => return Ok(()),
                    Some(effect) => perform(effect, &mut session, &mut app)?,
                    None => {}
                }
            }
            Some(Message::Done(suite, outcome)) => app.receive(&suite, outcome),
            Some(Message::Continued) => session.step_away(|| ())?,
            Some(Message::Saved) => app.jobs.push(Job::Load(app.origin.clone())),
            Some(Message::End) => return Ok(()),
        }
    }
}

/// Hands out the jobs, and takes in what comes of them at once. Returns any other message that comes first.
fn work_briefly(
    app: &mut App,
    workers: &mut Workers<impl Fn(Arc<Suite>, Outcome) + Clone + Send + 'static>,
    messages: &Receiver<Message>,
) -> Option<Message> {
    let (mut awaited, deadline) = (0_usize, Instant::now() + BRIEF_WAIT);
    loop {
        awaited += app.jobs.len();
        std::mem::take(&mut app.jobs).into_iter().for_each(|job| workers.submit(&app.suite, job));
        awaited = awaited.checked_sub(1)?;
        match next_message(messages, Some(deadline))? {
            Message::Done(suite, outcome) => app.receive(&suite, outcome),
            other => return Some(other),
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

fn perform(effect: Effect, session: &mut Session, app: &mut App) -> io::Result<()> {
    match effect {
        Effect::Redraw => session.wipe(),
        Effect::CaptureMouse(captures) => session.capture_mouse(captures),
        Effect::Copy(text) => session.copy(&text),
        Effect::Edit(path, line) => {
            if let Err(error) = session.step_away(|| editor::open(&path, line))? {
                app.notify(format!("{error:#}"));
            }
            app.source = None;
            Ok(())
        }
        #[cfg(unix)]
        Effect::Suspend => session.step_away(unix::suspend)?,
        _ => Ok(()),
    }
}
