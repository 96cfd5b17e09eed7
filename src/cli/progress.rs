//! The spinner that a slow command shows.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

use crate::util::text::printable;

/// A spinner that shows only on a terminal, and is cleared when it is dropped.
pub(super) fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
}

pub(super) fn show(progress: &ProgressBar, message: String) {
    progress.set_message(printable(&message).into_owned());
    progress.enable_steady_tick(Duration::from_millis(100));
}
