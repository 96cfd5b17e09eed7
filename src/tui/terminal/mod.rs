//! The event loop. It sleeps until a key, an answer, a signal or a frame of playback is due.

mod editor;
mod input;
mod runner;
mod session;
#[cfg(test)]
#[cfg(unix)]
mod tests;
#[cfg(unix)]
mod unix;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use anyhow::{Context, Result};
use crossterm::event::Event;

use self::input::{TypeAhead, next_message};
use self::runner::Runner;
use self::session::Session;
use super::draw::draw;
use super::state::{App, Job, JobResult, RunOutput, Start};
use super::update::Effect;
use super::workers::{BRIEF, Receipt, Workers};
use crate::model::suite::Suite;
use crate::workspace::origin::Origin;
use crate::workspace::watch;

enum Message {
    Input(Event),
    /// A job's result, with the suite that it was computed for.
    Done(Arc<Suite>, JobResult, Receipt),
    /// The dataset's file was saved.
    Saved,
    /// A file of the project was saved.
    Edited,
    Ran(RunOutput),
    /// The process was stopped and goes on, so the terminal may be in any state.
    #[cfg_attr(not(unix), expect(dead_code))]
    Continued,
    /// The terminal is gone, or the process is told to end.
    End,
}

/// Whether there is a terminal to read keys from and to draw on.
pub(crate) fn has_keyboard() -> bool {
    !is_dumb() && (io::stdin().is_terminal() || std::fs::File::open("/dev/tty").is_ok())
}

/// Such a terminal understands no escape sequence.
fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

pub(crate) fn wants_colour() -> bool {
    !is_dumb() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub(crate) fn explore(start: Start) -> Result<()> {
    let mut app = App::new(start);
    let (sender, messages) = mpsc::channel();
    #[cfg(unix)]
    unix::watch(&sender)?;
    // It is dropped last, so the terminal is restored while a run winds down.
    let mut runner = Runner::new(sender.clone());
    let mut session = Session::open(app.has_mouse).context("the terminal cannot be set up")?;
    if let Err(error) = follow_saves(&app, &sender) {
        app.notify(format!("Saved files will not be noticed: {error:#}"));
    }
    let next_input = input::read(sender.clone());
    let mut workers =
        Workers::new(move |suite, result, receipt| _ = sender.send(Message::Done(suite, result, receipt)));
    let has_colour = wants_colour();
    let (mut input_is_pending, mut tick_at) = (true, None);
    let mut type_ahead = TypeAhead::default();
    loop {
        let held = work_briefly(&mut app, &mut workers, &messages);
        let held = take_in_results(&mut app, held, &messages);
        app.is_working = workers.are_busy();
        if input_is_pending {
            type_ahead.look();
        }
        let screen = session.draw(|buffer| draw(&app, buffer, has_colour))?;
        app.remember_screen(screen);
        if std::mem::take(&mut input_is_pending) {
            _ = next_input.send(());
        }
        tick_at = app.pause().map(|pause| tick_at.unwrap_or_else(|| Instant::now() + pause));
        match type_ahead.next(held, &messages, tick_at, app.is_working) {
            None => {
                tick_at = None;
                app.tick();
            }
            Some(Message::Input(event)) => {
                input_is_pending = true;
                match app.handle(&event) {
                    Some(Effect::Quit) => return Ok(()),
                    Some(Effect::Run(arguments)) => runner.start(&arguments),
                    Some(Effect::StopRun) => runner.stop(),
                    Some(effect) => perform(effect, &mut session, &mut app)?,
                    None => {}
                }
            }
            Some(Message::Done(suite, result, _receipt)) => app.receive(&suite, result),
            Some(Message::Continued) => session.while_released(|| ())?,
            Some(Message::Saved) => app.jobs.push(Job::Load(app.origin.clone(), app.follows_edits())),
            Some(Message::Edited) => app.jobs.push(Job::Scan(app.origin.clone())),
            Some(Message::Ran(event)) => app.receive_run_event(event),
            Some(Message::End) => return Ok(()),
        }
    }
}

fn follow_saves(app: &App, messages: &Sender<Message>) -> Result<()> {
    let (saved, edited) = (messages.clone(), messages.clone());
    if let Origin::File(path) = &app.origin
        && path.is_file()
    {
        watch::file(path, move || saved.send(Message::Saved).is_ok())?;
    }
    if app.follows_edits()
        && let Some(root) = &app.root
    {
        watch::project(root, move || edited.send(Message::Edited).is_ok())?;
    }
    Ok(())
}

/// Applies all queued test results, which may come faster than frames. Returns the first other message.
fn take_in_results(
    app: &mut App,
    mut next: Option<Message>,
    messages: &Receiver<Message>,
) -> Option<Message> {
    while app.is_running() {
        match next.or_else(|| messages.try_recv().ok())? {
            Message::Ran(event) => app.receive_run_event(event),
            other => return Some(other),
        }
        next = None;
    }
    next
}

/// Submits the jobs, and waits briefly for the quick ones. Returns any other message that comes first.
fn work_briefly(
    app: &mut App,
    workers: &mut Workers<impl Fn(Arc<Suite>, JobResult, Receipt) + Clone + Send + 'static>,
    messages: &Receiver<Message>,
) -> Option<Message> {
    let (mut awaited, deadline) = (0_usize, Instant::now() + BRIEF);
    loop {
        for job in std::mem::take(&mut app.jobs) {
            awaited += usize::from(workers.submit(&app.suite, job));
        }
        awaited = awaited.checked_sub(1)?;
        match next_message(messages, Some(deadline))? {
            Message::Done(suite, result, _receipt) => app.receive(&suite, result),
            other => return Some(other),
        }
    }
}

fn perform(effect: Effect, session: &mut Session, app: &mut App) -> io::Result<()> {
    match effect {
        Effect::Redraw => session.wipe(),
        Effect::CaptureMouse(captures) => session.capture_mouse(captures),
        Effect::Copy(text) => session.copy(&text),
        Effect::OpenEditor(path, line) => {
            if let Err(error) = session.while_released(|| editor::open(&path, line))? {
                app.notify(format!("{error:#}"));
            }
            app.source = None;
            Ok(())
        }
        #[cfg(unix)]
        Effect::Suspend => session.while_released(unix::suspend)?,
        _ => Ok(()),
    }
}
