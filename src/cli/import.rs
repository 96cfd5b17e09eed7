//! `whytest import`: saves other tools' reports as one dataset.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::progress::{show, spinner};
use super::store::{Destination, contents};
use super::{output, print_diagnostic};
use crate::import::{Imported, Summary};
use crate::page::Charset;
use crate::store::binary;
use crate::store::output::Readers;
use crate::util::text::counted;
use crate::workspace::origin::Origin;
use crate::workspace::redaction;

/// Reads a dataset or reports, and shows a spinner meanwhile.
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
            redaction::redact(&mut dataset.suite, root.as_deref());
            let readers = Readers::of_dataset(&dataset.suite);
            writer.write(readers, |out| crate::store::write_traced(&dataset.suite, traces, out))?;
        }
        None => writer.save(&mut dataset.suite, root.as_deref())?,
    }
    drop(progress);
    let mut page = summary.map(|summary| summary.page(&dataset.suite)).unwrap_or_default();
    let faults = match dataset.suite.faults.len() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "fault")),
    };
    page.heading("Saved");
    page.text(format!("{}{faults}.", contents(&dataset.suite)));
    page.text(format!("To explore: whytest {place}"));
    let written = output::write_page(&mut std::io::stdout(), &page, charset);
    for warning in &dataset.warnings {
        print_diagnostic("warning", warning);
    }
    Ok(written.map(|()| ExitCode::SUCCESS)?)
}
