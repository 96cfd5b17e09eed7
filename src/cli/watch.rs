//! `whytest run --watch`: runs again after each save.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};

use super::print_diagnostic;
use crate::model::suite::Suite;
use crate::runner::run::{Finished, RunSummary};
use crate::workspace::inputs::Surroundings;
use crate::workspace::{FileIndex, Settings, Tree, edits, recording_file, watch};

#[derive(PartialEq)]
enum Wake {
    Saved,
    #[cfg_attr(not(unix), allow(dead_code))]
    Stop,
}

/// `run` is given a flag that is set when the user stops whytest. `close` reports on a run.
pub(super) fn keep_running(
    root: &Path,
    store: &Path,
    run: impl Fn(&AtomicBool) -> Result<Finished>,
    close: impl Fn(&RunSummary) -> ExitCode,
) -> Result<ExitCode> {
    let ((wake, wakes), stop) = (mpsc::channel(), Arc::new(AtomicBool::default()));
    let on_save = wake.clone();
    watch::project(root, move || on_save.send(Wake::Saved).is_ok())
        .context("the project's files cannot be watched")?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&stop))?;
        }
        std::thread::spawn(move || {
            for _ in signals.forever() {
                if wake.send(Wake::Stop).is_err() {
                    break;
                }
            }
        });
    }
    loop {
        let (suite, start) = match run(&stop) {
            Ok(finished) if finished.summary.was_interrupted => return Ok(close(&finished.summary)),
            Ok(Finished { summary, suite, tree }) => {
                close(&summary);
                (suite, Some(tree))
            }
            Err(error) if store.exists() => {
                print_diagnostic("error", &format!("{error:#}"));
                (recording_file::open(store).ok(), None)
            }
            Err(error) => return Err(error),
        };
        _ = writeln!(io::stderr(), "Watching for edits. Ctrl-C ends it.");
        // The run's own writes wake the watcher too, so only a tree that differs from this one counts as a save.
        let tested = suite.as_ref().and_then(|suite| tested_tree(root, suite, start));
        loop {
            if wakes.recv() != Ok(Wake::Saved) {
                return Ok(ExitCode::SUCCESS);
            }
            let (Some(suite), Some(tested)) = (&suite, &tested) else { break };
            if read_tree(root, suite).is_none_or(|(now, _)| now != *tested) {
                break;
            }
        }
    }
}

fn read_tree(root: &Path, suite: &Suite) -> Option<(Tree, Settings)> {
    let settings = Settings::load(root).ok()?;
    let searched = &suite.recording.provenance().searched_folders;
    let file_index = FileIndex::new(root, &settings, crate::runner::of(&suite.recording), searched);
    let inputs = Surroundings { root, file_index: &file_index, command: &[] }.states(suite);
    Some((Tree { inputs: Some(inputs), ..Tree::read(root, &suite.recording, &file_index) }, settings))
}

/// The tree after a run that began at `start`, unless it has an edit that was saved meanwhile.
fn tested_tree(root: &Path, suite: &Suite, start: Option<Tree>) -> Option<Tree> {
    let (now, settings) = read_tree(root, suite)?;
    let is_as_at_start = start
        .is_none_or(|start| now == Tree { environment: None, syntax_errors: Default::default(), ..start });
    let has_edits = || {
        !edits::find(suite, &settings, crate::runner::of(&suite.recording), Some(&now), &[]).list.is_empty()
    };
    (is_as_at_start || !has_edits()).then_some(now)
}
