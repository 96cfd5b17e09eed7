//! A test runner that waits in a copy of the project, and runs one trial after another.
//!
//! The seeder stops pytest before it imports the project, and forks it for each *trial*, which is one run of
//! some tests. So a fault costs only the project's imports and its own tests. A fault in a file that was
//! loaded before the fork needs a new start.
//!
//! The two sides exchange lines of JSON on the socket in `WHYTEST_TRIALS`:
//!
//! 1. The runner says `ready`, with the files that it has `loaded`.
//! 2. whytest sends a `Trial`. An empty line stops it.
//! 3. The trial reports a `broken` collector, the tests that it has `collected`, and each one's `start` and
//!    `result`.
//! 4. The runner says `exit` when the trial's process has ended. If it died, the test that was running counts
//!    as failed, and the remaining tests get a new trial.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

use crate::workspace::machine_cache;

/// How often a wait checks for an interruption.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long a runner gets to end its tests' processes, once it is told to stop.
const SHUTDOWN_TIME: Duration = Duration::from_secs(2);

/// A request to run some tests once.
#[derive(Serialize)]
pub(super) struct Trial<'a> {
    /// Each test's id, with its usual seconds if those are known. Events name a test by its place here.
    pub tests: Vec<(&'a str, Option<f64>)>,
    /// The recorded cases of the same functions that are not to run.
    pub other_cases: Vec<&'a str>,
    pub unneeded_files: Vec<PathBuf>,
    pub is_reversed: bool,
    /// The seconds that a test gets on top of its own.
    pub grace: f64,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(super) enum TrialEvent {
    Ready { loaded: Vec<PathBuf> },
    Broken { collector: String },
    Collected { tests: Vec<usize> },
    Start { test: usize },
    Result { test: usize, failed: bool, hangs: bool, seconds: f64 },
    Exit,
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(super) struct Interrupted;

pub(super) struct Server<'a> {
    process: Child,
    /// `None` if it has never connected, or has gone.
    events: Option<BufReader<UnixStream>>,
    line: Vec<u8>,
    stop: &'a AtomicBool,
    /// The files that it has read once for all trials.
    pub loaded: Vec<PathBuf>,
}

impl<'a> Server<'a> {
    /// Starts the runner, and waits for it to connect. With no `timeout`, it waits as long as the command
    /// lives.
    pub fn start(
        mut command: Command,
        socket: &Path,
        timeout: Option<Duration>,
        stop: &'a AtomicBool,
    ) -> Result<Self> {
        _ = std::fs::remove_file(socket);
        let listener = UnixListener::bind(socket).with_context(|| {
            format!("{} cannot be a socket; set TMPDIR to a short path", socket.display())
        })?;
        listener.set_nonblocking(true)?;
        let (process, started) =
            (machine_cache::spawn(command.stdin(Stdio::null()).process_group(0))?, Instant::now());
        let mut server = Self { process, events: None, line: Vec::new(), stop, loaded: Vec::new() };
        while server.events.is_none()
            && server.process.try_wait()?.is_none()
            && !server.is_past(started, timeout)?
        {
            match listener.accept() {
                Ok((connection, _)) => {
                    connection.set_nonblocking(false)?;
                    connection.set_read_timeout(Some(POLL_INTERVAL))?;
                    server.events = Some(BufReader::new(connection));
                }
                Err(_) => std::thread::sleep(POLL_INTERVAL),
            }
        }
        if let Some(TrialEvent::Ready { loaded }) = server.next(None)? {
            server.loaded = loaded;
        }
        Ok(server)
    }

    pub fn is_alive(&self) -> bool {
        self.events.is_some()
    }

    fn is_past(&self, since: Instant, timeout: Option<Duration>) -> Result<bool> {
        if self.stop.load(Ordering::Relaxed) {
            bail!(Interrupted);
        }
        Ok(timeout.is_some_and(|timeout| since.elapsed() > timeout))
    }

    /// If the runner has gone, the next event says so.
    fn send(&mut self, line: &[u8]) {
        if let Some(events) = &mut self.events {
            _ = events.get_mut().write_all(&[line, b"\n"].concat());
        }
    }

    pub fn begin(&mut self, trial: &Trial<'_>) -> Result<()> {
        let line = serde_json::to_vec(trial).context("the project's path is not UTF-8")?;
        self.send(&line);
        Ok(())
    }

    /// Ends the trial at once.
    pub fn abort(&mut self) -> Result<()> {
        self.send(b"");
        while !matches!(self.next(None)?, Some(TrialEvent::Exit)) {}
        Ok(())
    }

    /// `None` if nothing comes in time.
    pub fn next(&mut self, timeout: Option<Duration>) -> Result<Option<TrialEvent>> {
        let started = Instant::now();
        while !self.is_past(started, timeout)? {
            let Some(events) = &mut self.events else { return Ok(Some(TrialEvent::Exit)) };
            match events.read_until(b'\n', &mut self.line) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Ok(0) | Err(_) => self.events = None,
                Ok(_) if let Ok(event) = serde_json::from_slice(&std::mem::take(&mut self.line)) => {
                    return Ok(Some(event));
                }
                Ok(_) => {}
            }
        }
        Ok(None)
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        if let Some(events) = &mut self.events {
            _ = events.get_ref().shutdown(Shutdown::Write);
            _ = events.get_ref().set_read_timeout(Some(SHUTDOWN_TIME));
            _ = std::io::copy(events, &mut std::io::sink());
        }
        _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        _ = self.process.wait();
    }
}
