//! Runs the command, and reads each process that connects on a thread of its own.

use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::Result;

use super::process::Process;
use super::stream::StreamContext;
use crate::workspace::Scratch;

pub(super) struct Exit {
    pub status: ExitStatus,
    /// Whether whytest was told to stop.
    pub was_interrupted: bool,
}

#[cfg(not(unix))]
pub(super) fn run(_: Command, _: &Scratch, _: &Path, _: StreamContext<'_>) -> Result<(Exit, Vec<Process>)> {
    anyhow::bail!("recording needs Linux or macOS.\n  On Windows, record under WSL.")
}

#[cfg(unix)]
pub(super) fn run(
    command: Command,
    scratch: &Scratch,
    socket: &Path,
    session: StreamContext<'_>,
) -> Result<(Exit, Vec<Process>)> {
    use std::net::Shutdown;
    use std::os::unix::net::{UnixListener, UnixStream};
    use std::sync::{Arc, OnceLock, Weak};

    use anyhow::Context;

    let listener = UnixListener::bind(socket).with_context(|| {
        format!("{} cannot be a socket.\n  Set TMPDIR to a folder on a local disk", socket.display())
    })?;
    crate::store::output::restrict_to_owner(socket)?;
    // This file appears once the command has ended. A last connection then wakes the accepting thread.
    let last = socket.with_file_name("last");
    let command_end = OnceLock::new();
    // A runner goes on in a file once a test has closed its socket.
    let find_rest = |process: u32| {
        command_end.wait();
        std::fs::File::open(socket.with_file_name(format!("rest-{process}"))).ok()
    };
    let (status, processes) = std::thread::scope(|scope| {
        let (listener, last) = (&listener, &last);
        let acceptor = scope.spawn(move || {
            let mut readers: Vec<(Weak<UnixStream>, _)> = Vec::new();
            while let Ok((connection, _)) = listener.accept() {
                _ = connection.set_nonblocking(false);
                let connection = Arc::new(connection);
                let handle = Arc::downgrade(&connection);
                readers.push((
                    handle,
                    scope.spawn(move || {
                        super::stream::read(&*connection, &mut &*connection, find_rest, session)
                    }),
                ));
                if last.exists() && listener.set_nonblocking(true).is_err() {
                    break;
                }
            }
            // What has been sent is still read. A process that lingers is not waited for.
            for open in readers.iter().filter_map(|(connection, _)| connection.upgrade()) {
                _ = open.shutdown(Shutdown::Read);
            }
            let read = readers.into_iter().map(|(_, reader)| reader.join().expect("a reader does not panic"));
            read.collect::<Result<Vec<_>>>()
        });
        let status = wait_for(command, scratch);
        scratch.guard(None);
        command_end.get_or_init(|| ());
        session.listener.command_ended();
        _ = std::fs::write(last, "");
        _ = UnixStream::connect(socket);
        (status, acceptor.join().expect("accepting does not panic"))
    });
    Ok((status?, processes?))
}

/// The terminal sends Ctrl-C to the command too. A request to end is passed on.
#[cfg(unix)]
fn wait_for(mut command: Command, scratch: &Scratch) -> Result<Exit> {
    use anyhow::Context;
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGINT, SIGTERM, SIGHUP])?;
    let mut child = crate::workspace::machine_cache::spawn(&mut command)?;
    scratch.guard(Some(child.id()));
    let mut is_stopped = false;
    for signal in &mut signals {
        if let Some(status) = child.try_wait()? {
            return Ok(Exit { status, was_interrupted: is_stopped || signal != SIGCHLD });
        }
        if signal != SIGCHLD {
            is_stopped = true;
            let is_in_front = rustix::termios::tcgetpgrp(std::io::stdin()) == Ok(rustix::process::getpgrp());
            let by_terminal = signal == SIGINT && is_in_front;
            if !by_terminal {
                _ = kill_process(
                    Pid::from_child(&child),
                    if signal == SIGINT { Signal::INT } else { Signal::TERM },
                );
            }
        }
    }
    Ok(Exit { status: child.wait().context("the command was lost")?, was_interrupted: is_stopped })
}
