//! Signals, job control and a lost terminal.

use std::io;
use std::sync::mpsc::Sender;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Signal, kill_current_process_group};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{Message, session};

pub(super) fn watch(messages: &Sender<Message>) -> io::Result<()> {
    let (mut signals, sender) =
        (Signals::new([SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?, messages.clone());
    std::thread::spawn(move || {
        for signal in signals.forever() {
            match signal {
                // The signal was meant for the editor, or it ends the explorer's own suspension.
                SIGCONT | SIGINT | SIGQUIT if !session::is_taken() => {}
                SIGCONT => _ = sender.send(Message::Continued),
                _ => _ = sender.send(Message::End),
            }
        }
    });
    // At the end of input crossterm reads on for ever, and only a session's leader is sure of a SIGHUP.
    let sender = messages.clone();
    std::thread::spawn(move || {
        let stdout = io::stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        while poll(&mut watched, None) == Err(Errno::INTR) {}
        if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            _ = sender.send(Message::End);
        }
    });
    Ok(())
}

/// Stops the whole job, as Ctrl-Z would: `cargo run` or a script may be part of it.
pub(super) fn suspend() -> io::Result<()> {
    Ok(kill_current_process_group(Signal::TSTP)?)
}
