//! The commands that make a store: `record`, `import` and `merge`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};

use super::{output, tell};
use crate::import::{Imported, Summary};
use crate::model::suite::{Outcome, Pending, Suite, Unit};
use crate::page::Charset;
use crate::report::explain::dropped_faults;
use crate::runner::event::Listener;
use crate::runner::record;
use crate::runner::record::{Recorded, Request};
use crate::store::binary;
use crate::store::output::Readers;
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, Id};
use crate::util::text::{agree, counted, printable, quoted, thousands};
use crate::workspace::origin::Origin;
use crate::workspace::stored;
use crate::workspace::stored::Writer;
use crate::workspace::{FileIndex, Settings, files, private};

/// It shows only on a terminal, and goes when it is dropped.
pub(super) fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
}

pub(super) fn show(progress: &ProgressBar, work: String) {
    progress.set_message(printable(&work).into_owned());
    progress.enable_steady_tick(Duration::from_millis(100));
}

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
        is_quiet: false,
    };
    let output = output.unwrap_or(Path::new(binary::FOLDER));
    let (Destination { writer, name: place }, progress) = (Destination::lock(output)?, spinner());
    let listener = SpinAfterCommand(&progress);
    let recorded = record::record(&request, &FileIndex::new(&request.root, &settings, runner), &listener)
        .and_then(|recorded| {
            record::require_a_runner(&recorded.observed, runner)?;
            record::require_tests(&recorded)?;
            record::require_code(&recorded, &request).map(|()| recorded)
        });
    let Recorded { suite, observed, .. } = match recorded {
        Err(error) if writer.file.is_file() => bail!("{error:#}\n  The earlier recording stays as it was."),
        recorded => recorded?,
    };
    let mut suite = match stored::open(&writer.file) {
        Ok(earlier) => {
            let suite = crate::workspace::history::carry_over(&earlier, suite);
            let dropped = earlier.faults.len() - suite.faults.len();
            let [were, are] =
                [&earlier, &suite].map(|suite| suite.faults.iter().filter(|fault| fault.is_stale).count());
            let dated = (are > were).then(|| {
                format!(
                    "For {}, code that their tests run has changed. `whytest seed` or a new report updates them.",
                    counted(are, "fault")
                )
            });
            dropped_faults(dropped)
                .iter()
                .chain(&dated)
                .for_each(|note| progress.suspend(|| tell("note", note)));
            suite
        }
        Err(error) => {
            if let Some(damage) = error.damage {
                let note = writer.set_aside(&damage)?;
                progress.suspend(|| tell("warning", &note));
            }
            suite
        }
    };
    show(&progress, format!("Saving {place}"));
    writer.save(&mut suite, Some(&request.root))?;
    drop(progress);
    let incomplete =
        suite.tests.iter().filter_map(|test| Some((test, test.dependencies.incomplete.as_ref()?)));
    if let Some((test, why)) = incomplete.clone().next() {
        let count = counted(incomplete.count(), "test");
        tell(
            "warning",
            &format!("{count} will always be selected, as the trace is incomplete. For {}, {why}.", test.id),
        );
    }
    if let count @ 1.. = suite.tests.iter().filter(|test| test.dependencies.is_abridged).count() {
        let tests = counted(count, "test");
        tell(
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

/// A recording that a command adds to.
pub(super) struct Opened {
    pub suite: Suite,
    pub file: PathBuf,
    pub root: PathBuf,
}

/// The file of the recording that a command adds to.
pub(super) fn find(data: &[PathBuf], command: &str) -> Result<PathBuf> {
    let origin = one_place(data)?.map(Origin::named).transpose()?.or_else(Origin::nearest);
    let needs = format!("`whytest {command}` needs a recorded project");
    let remedy = format!("Record first, in the project's folder: {}", crate::runner::first_run("."));
    match origin {
        Some(Origin::File(file)) => Ok(file),
        Some(_) => bail!("{needs}, which a demo or standard input is not.\n  {remedy}"),
        None => bail!("{needs}, and there is no .whytest/ here or above.\n  {remedy}"),
    }
}

pub(super) fn open(file: PathBuf, command: &str) -> Result<Opened> {
    let needs = format!("`whytest {command}` needs a recorded project");
    let suite = stored::open(&file)?;
    ensure!(
        suite.recording.provenance.is_some(),
        "{needs}, and this data was not recorded.\n  Import a mutation report, or a table of method,past faults."
    );
    let root = stored::root_of(&file, &suite.recording).with_context(|| {
        format!("{needs}, and its sources are not here.\n  Start in the project's folder.")
    })?;
    Ok(Opened { suite, file, root })
}

pub(super) fn one_place(data: &[PathBuf]) -> Result<Option<&Path>> {
    ensure!(data.len() <= 1, "a recording has one place.\n  Give -d once.");
    Ok(data.first().map(PathBuf::as_path))
}

/// With a spinner while reports are read.
pub(super) fn read(origin: &Origin, compresses: bool) -> Result<Imported> {
    let progress = spinner();
    let imported = origin
        .import(|number, count, name| show(&progress, format!("Reading {number} of {count}: {name}")))?;
    if !compresses || imported.traces.is_none() {
        return Ok(imported);
    }
    show(&progress, "Compressing the traces".into());
    Ok(imported.compressed()?)
}

pub(super) fn import(inputs: &[PathBuf], output: &Path, charset: Charset) -> Result<ExitCode> {
    let is_json = binary::is_json(output) && !output.is_dir();
    let Destination { writer, name: place } = Destination::lock(output)?;
    let origin = Origin::of(inputs)?;
    let Imported { mut dataset, summary, traces } = read(&origin, !is_json)?;
    let is_a_report = |path: &str| {
        Path::new(path).canonicalize().is_ok_and(|path| output.canonicalize().is_ok_and(|out| out == path))
    };
    ensure!(
        !summary.iter().flat_map(Summary::reports).any(is_a_report),
        "{} is one of the reports, and stays as it was.\n  Give -o another name.",
        output.display()
    );
    let (root, progress) = (origin.root_of_any(&dataset.suite), spinner());
    show(&progress, format!("Saving {place}"));
    match &traces {
        Some(traces) => {
            private::redact(&mut dataset.suite, root.as_deref());
            let readers = Readers::of_dataset(&dataset.suite);
            writer.write(readers, |out| crate::store::write_traced(&dataset.suite, traces, out))?;
        }
        None => writer.save(&mut dataset.suite, root.as_deref())?,
    }
    drop(progress);
    let mut page = summary.map(|summary| summary.page(&dataset.suite)).unwrap_or_default();
    let faults = Some(dataset.suite.faults.len()).filter(|&count| count > 0);
    let faults = faults.map_or(String::new(), |count| format!(", with {}", counted(count, "fault")));
    page.heading("Saved");
    page.text(format!("{}{faults}.", contents(&dataset.suite)));
    page.text(format!("To explore: whytest {place}"));
    let written = output::write_page(&mut std::io::stdout(), &page, charset);
    dataset.warnings.iter().for_each(|warning| tell("warning", warning));
    Ok(written.map(|()| ExitCode::SUCCESS)?)
}

pub(super) fn merge(inputs: &[PathBuf], output: &Path) -> Result<ExitCode> {
    let Destination { writer, name: place } = Destination::lock(output)?;
    let (mut shards, progress) = (Vec::new(), spinner());
    for (index, input) in inputs.iter().enumerate() {
        show(&progress, format!("Reading {} of {}: {}", index + 1, inputs.len(), input.display()));
        let origin = Origin::named(input)?;
        let mut dataset = origin.load()?;
        progress.suspend(|| dataset.warnings.iter().for_each(|warning| tell("warning", warning)));
        let root = origin.root_of_any(&dataset.suite);
        private::redact(&mut dataset.suite, root.as_deref());
        shards.push((input.display().to_string(), dataset.suite));
    }
    show(&progress, "Merging".into());
    let mut suite = crate::store::merge::merge_shards(&shards)?;
    writer.save(&mut suite, None)?;
    drop(progress);
    _ = writeln!(std::io::stderr(), "Merged {} into {place}.", contents(&suite));
    let pending: Vec<_> =
        suite.tests.iter().filter(|test| test.pending == Some(Pending::NotReached)).collect();
    if let Some(first) = pending.first() {
        let (tests, first) = (counted(pending.len(), "test"), quoted(&first.id));
        let they_stay = agree(pending.len(), "It stays", "They stay");
        tell(
            "warning",
            &format!(
                "no shard ran {tests} that had to run, such as {first}. {they_stay} pending.\n  `whytest run` runs what is pending. Start all shards from the same recording, and merge them all."
            ),
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Waits for any other command that writes the file, and says so. Setting `stop` ends the wait.
pub(super) fn lock(file: &Path, stop: &AtomicBool) -> Result<Writer> {
    Writer::lock(file, stop, || {
        tell(
            "note",
            &format!("waiting for another whytest, which is writing {}.", quoted(&file.to_string_lossy())),
        );
    })
}

/// What `-o` names.
struct Destination {
    writer: Writer,
    /// For messages.
    name: String,
}

impl Destination {
    /// A folder that holds other things gets a store inside it.
    fn lock(output: &Path) -> Result<Self> {
        let is_store = output.ends_with(binary::FOLDER) || output.join(binary::FILE).is_file();
        let mut entries = output.read_dir().into_iter().flatten().flatten();
        let is_being_written = output.join(crate::store::lock::name(binary::FILE.as_ref())).exists();
        let is_occupied = !is_store && !is_being_written && entries.next().is_some();
        let path = if is_occupied { output.join(binary::FOLDER) } else { output.to_owned() };
        let name = printable(&path.to_string_lossy()).into_owned();
        let file = if binary::is_json(&path) { path } else { path.join(binary::FILE) };
        Ok(Self { writer: lock(&file, &AtomicBool::default())?, name })
    }
}

fn contents(suite: &Suite) -> String {
    let outcomes = Outcome::all().filter_map(|outcome| {
        let count = suite.tests.iter().filter(|test| test.outcome == Some(outcome)).count();
        (count > 0 && outcome.is_failure()).then(|| format!("{} {}", thousands(count), outcome.key()))
    });
    let failures = Some(outcomes.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty());
    let covered =
        ChainId::all(suite.chains.len()).filter(|&chain| !suite.covered_by[chain].is_empty()).count();
    let methods = counted(suite.own_method_count(), "method");
    let code = match suite.unit {
        _ if suite.chains.is_empty() => format!(" and {methods}"),
        Unit::Method => format!(" and {methods} ({} covered)", thousands(covered)),
        unit => format!(
            ", {methods} and {} ({} covered)",
            counted(suite.chains.len(), unit.noun()),
            thousands(covered)
        ),
    };
    let failures = failures.map_or(String::new(), |failures| format!(" ({failures})"));
    format!("{}{failures}{code}", counted(suite.tests.len(), "test"))
}
