//! Runs `whytest run` beside the explorer, in a process group of its own so that keys never reach it.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::Message;
use crate::tui::tabs::RunOutput;

const WIND_DOWN: Duration = Duration::from_secs(10);

pub(super) struct Runner {
    messages: Sender<Message>,
    /// It is waited for only when it is replaced, so its id is never another process's.
    child: Option<Child>,
}

impl Runner {
    pub fn new(messages: Sender<Message>) -> Self {
        Self { messages, child: None }
    }

    pub fn start(&mut self, arguments: &[String]) {
        if let Some(mut earlier) = self.child.take() {
            _ = earlier.wait();
        }
        if let Err(error) = self.spawn(arguments) {
            _ = self
                .messages
                .send(Message::Ran(RunOutput::Line(format!("error: whytest cannot be started: {error}"))));
            _ = self.messages.send(Message::Ran(RunOutput::Exit));
        }
    }

    fn spawn(&mut self, arguments: &[String]) -> io::Result<()> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["run", "--format", "jsonl"]).args(arguments);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = self
            .child
            .insert(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
        let (Some(events), Some(log)) = (child.stdout.take(), child.stderr.take()) else { return Ok(()) };
        let [for_log, for_events] = [self.messages.clone(), self.messages.clone()];
        std::thread::spawn(move || {
            for line in lines(log) {
                _ = for_log.send(Message::Ran(RunOutput::Line(line)));
            }
        });
        std::thread::spawn(move || {
            for event in lines(events).filter_map(|line| serde_json::from_str(&line).ok()) {
                _ = for_events.send(Message::Ran(RunOutput::Event(event)));
            }
            _ = for_events.send(Message::Ran(RunOutput::Exit));
        });
        Ok(())
    }

    /// As Ctrl-C would, so that what has run is kept.
    pub fn stop(&mut self) {
        #[cfg(unix)]
        if let Some(child) = &self.child {
            _ = rustix::process::kill_process(
                rustix::process::Pid::from_child(child),
                rustix::process::Signal::INT,
            );
        }
    }
}

impl Drop for Runner {
    /// Waits for the run, which would otherwise save its results over those of the user's next one.
    fn drop(&mut self) {
        self.stop();
        let deadline = Instant::now() + WIND_DOWN;
        let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
        while self.child.as_mut().is_some_and(is_running) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn lines(input: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(input)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}
