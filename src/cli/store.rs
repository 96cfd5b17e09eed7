//! What the commands that write a recording share: finding it, locking it and describing it.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};

use super::print_diagnostic;
use crate::model::suite::{Outcome, Suite, Unit};
use crate::store::binary;
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, Id};
use crate::util::text::{counted, printable, quoted, thousands};
use crate::workspace::origin::Origin;
use crate::workspace::recording_file::{self, Writer};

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
    let suite = recording_file::open(&file)?;
    ensure!(
        suite.is_recording(),
        "{needs}, and this data was not recorded.\n  Import a mutation report, or a table of method,past faults."
    );
    let root = recording_file::root_of(&file, &suite.recording).with_context(|| {
        format!("{needs}, and its sources are not here.\n  Start in the project's folder.")
    })?;
    Ok(Opened { suite, file, root })
}

pub(super) fn one_place(data: &[PathBuf]) -> Result<Option<&Path>> {
    ensure!(data.len() <= 1, "a recording has one place.\n  Give -d once.");
    Ok(data.first().map(PathBuf::as_path))
}

/// Waits for any other command that writes the file, and says so. Setting `stop` ends the wait.
pub(super) fn lock(file: &Path, stop: &AtomicBool) -> Result<Writer> {
    Writer::lock(file, stop, || {
        print_diagnostic(
            "note",
            &format!("waiting for another whytest, which is writing {}.", quoted(&file.to_string_lossy())),
        );
    })
}

/// The locked file that `-o` names.
pub(super) struct Destination {
    pub writer: Writer,
    /// Its name in messages.
    pub name: String,
}

impl Destination {
    /// A folder that holds other things gets a store inside it.
    pub fn lock(output: &Path) -> Result<Self> {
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

/// The numbers of tests, failures, methods and chains, as a phrase.
pub(super) fn contents(suite: &Suite) -> String {
    let outcomes = Outcome::all().filter_map(|outcome| {
        let count = suite.tests.iter().filter(|test| test.outcome == Some(outcome)).count();
        (count > 0 && outcome.is_failure()).then(|| format!("{} {}", thousands(count), outcome.key()))
    });
    let failures = outcomes.collect::<Vec<_>>().join(", ");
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
    let failures = if failures.is_empty() { failures } else { format!(" ({failures})") };
    format!("{}{failures}{code}", counted(suite.tests.len(), "test"))
}
