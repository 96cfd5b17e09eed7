//! Tells when the dataset's file is saved. The system reports that, so nothing polls.

use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::Message;

/// A save is several writes, and counts as done after this much quiet.
const QUIET: Duration = Duration::from_millis(100);

/// Watches for as long as the result lives.
pub(super) fn saves(file: &Path, messages: Sender<Message>) -> Result<impl Watcher + use<>> {
    let file = file.canonicalize()?;
    let (name, (touch, touches)) = (file.file_name().map(ToOwned::to_owned), mpsc::channel());
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| {
            !event.kind.is_access() && event.paths.iter().any(|path| path.file_name() == name.as_deref())
        }) {
            _ = touch.send(());
        }
    })?;
    // Many editors save by renaming a new file into place, which only its folder sees.
    watcher.watch(file.parent().context("it has no folder")?, RecursiveMode::NonRecursive)?;
    std::thread::spawn(move || {
        while touches.recv().is_ok() {
            while touches.recv_timeout(QUIET).is_ok() {}
            _ = messages.send(Message::Saved);
        }
    });
    Ok(watcher)
}
