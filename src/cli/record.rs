//! `whytest record`: runs the tests, and saves what each one depends on.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use super::print_diagnostic;
use super::progress::{show, spinner};
use super::store::{Destination, contents};
use crate::report::explain::dropped_faults;
use crate::runner::event::Listener;
use crate::runner::record::{self, Output, Recorded, Request};
use crate::store::binary;
use crate::util::text::counted;
use crate::workspace::{FileIndex, Settings, earlier, files, recording_file};

struct SpinAfterCommand<'a>(&'a ProgressBar);

impl Listener for SpinAfterCommand<'_> {
    fn command_ended(&self) {
        show(self.0, "Compressing the last traces".into());
    }
}

pub(super) fn record(command: &[String], sources: &[PathBuf], output: Option<&Path>) -> Result<ExitCode> {
    let root = std::env::current_dir()?.canonicalize()?;
    let settings = Settings::load(&root)?;
    let sources = if sources.is_empty() {
        files::sources(&root, &settings.sources)
    } else {
        files::sources(&root, sources)
    };
    let runner = crate::runner::of_command(command, &root);
    let request = Request {
        recorder: runner,
        sources: sources?,
        command: command.to_vec(),
        folder: root.clone(),
        root,
        plan: None,
        output: Output::Shown,
    };
    let output = output.unwrap_or(Path::new(binary::FOLDER));
    let (Destination { writer, name: place }, progress) = (Destination::lock(output)?, spinner());
    let listener = SpinAfterCommand(&progress);
    let recorded =
        record::record(&request, &FileIndex::new(&request.root, &settings, runner, &[]), &listener).and_then(
            |recorded| {
                record::require_a_runner(&recorded.observed, runner)?;
                record::require_tests(&recorded)?;
                record::require_code(&recorded, &request).map(|()| recorded)
            },
        );
    let Recorded { suite, observed, .. } = match recorded {
        Err(error) if writer.file.is_file() => bail!("{error:#}\n  The earlier recording stays as it was."),
        recorded => recorded?,
    };
    let mut suite = match recording_file::open(&writer.file) {
        Ok(earlier) => {
            let suite = crate::workspace::history::carry_over(&earlier, suite);
            let dropped = earlier.faults.len() - suite.faults.len();
            let [were, are] =
                [&earlier, &suite].map(|suite| suite.faults.iter().filter(|fault| fault.is_stale).count());
            let stale_note = (are > were).then(|| {
                format!(
                    "For {}, code that their tests run has changed. `whytest seed` or a new report updates them.",
                    counted(are, "fault")
                )
            });
            for note in dropped_faults(dropped).iter().chain(&stale_note) {
                progress.suspend(|| print_diagnostic("note", note));
            }
            suite
        }
        Err(error) => {
            if let Some(damage) = error.damage {
                let note = writer.set_aside(&damage)?;
                progress.suspend(|| print_diagnostic("warning", &note));
            }
            suite
        }
    };
    show(&progress, format!("Saving {place}"));
    writer.save_after(&mut suite, Some(&request.root), |_| earlier::forget(&writer.file))?;
    drop(progress);
    let incomplete =
        suite.tests.iter().filter_map(|test| Some((test, test.dependencies.incomplete.as_ref()?)));
    if let Some((test, why)) = incomplete.clone().next() {
        let count = counted(incomplete.count(), "test");
        print_diagnostic(
            "warning",
            &format!("{count} will always be selected, as the trace is incomplete. For {}, {why}.", test.id),
        );
    }
    let count = suite.tests.iter().filter(|test| test.dependencies.is_abridged).count();
    if count > 0 {
        let tests = counted(count, "test");
        print_diagnostic(
            "note",
            &format!(
                "Repeated calls past the first million are left out of the traces of {tests}. Selection is the same."
            ),
        );
    }
    let next =
        if output == Path::new(binary::FOLDER) { "whytest".into() } else { format!("whytest {place}") };
    _ = writeln!(std::io::stderr(), "Recorded {} in {place}. To explore: {next}", contents(&suite));
    let has_failure = suite.tests.iter().any(|test| test.has_failed());
    Ok(if has_failure || !observed.status.success() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
