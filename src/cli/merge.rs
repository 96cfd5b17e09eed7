//! `whytest merge`: joins the recordings of several shards into one.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::print_diagnostic;
use super::progress::{show, spinner};
use super::store::{Destination, contents};
use crate::model::suite::Pending;
use crate::util::text::{agree, counted, quoted};
use crate::workspace::origin::Origin;
use crate::workspace::{earlier, redaction};

pub(super) fn merge(inputs: &[PathBuf], output: &Path) -> Result<ExitCode> {
    let Destination { writer, name: place } = Destination::lock(output)?;
    let (mut shards, progress) = (Vec::new(), spinner());
    for (index, input) in inputs.iter().enumerate() {
        show(&progress, format!("Reading {} of {}: {}", index + 1, inputs.len(), input.display()));
        let origin = Origin::named(input)?;
        let mut dataset = origin.load()?;
        for warning in &dataset.warnings {
            progress.suspend(|| print_diagnostic("warning", warning));
        }
        let root = origin.root_of_any(&dataset.suite);
        redaction::redact(&mut dataset.suite, root.as_deref());
        shards.push((input.display().to_string(), dataset.suite));
    }
    show(&progress, "Merging".into());
    let mut suite = crate::store::merge::merge_shards(&shards)?;
    writer.save_after(&mut suite, None, |_| earlier::forget(&writer.file))?;
    drop(progress);
    _ = writeln!(std::io::stderr(), "Merged {} into {place}.", contents(&suite));
    let pending: Vec<_> =
        suite.tests.iter().filter(|test| test.pending == Some(Pending::NotReached)).collect();
    if let Some(first) = pending.first() {
        let (tests, first) = (counted(pending.len(), "test"), quoted(&first.id));
        let they_stay = agree(pending.len(), "It stays", "They stay");
        print_diagnostic(
            "warning",
            &format!(
                "no shard ran {tests} that had to run, such as {first}. {they_stay} pending.\n  `whytest run` runs what is pending. Start all shards from the same recording, and merge them all."
            ),
        );
    }
    Ok(ExitCode::SUCCESS)
}
