//! `whytest check`: runs tests alone, to find what a recording has missed.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::flags::CheckArgs;
use super::output::{Format, write_page};
use super::progress::{show, spinner};
use super::store::Opened;
use crate::page::Charset;
use crate::report::explain::check_page;
use crate::runner::alone::{self, Finding};
use crate::runner::project::Project;
use crate::util::json::write_report;

pub(super) fn check(
    Opened { suite, root, .. }: Opened,
    flags: &CheckArgs,
    charset: Charset,
) -> Result<ExitCode> {
    let project = Project::read(&root, Some(&suite), &flags.command)?;
    project.require_command(&suite)?;
    ensure!(
        project.edits(&suite, &[]).list.is_empty(),
        "the project has changed since its recording.\n  Bring that up to date first: whytest run"
    );
    let (sample, progress) =
        (alone::sample(&suite, &project, flags.tests, flags.seed.unwrap_or(0)), spinner());
    let mut findings = Vec::new();
    for (id, tests) in &sample {
        show(&progress, format!("Running {} of {} alone: {id}", findings.len() + 1, sample.len()));
        findings.push(alone::check(&suite, &project, id, tests)?);
    }
    drop(progress);
    let mut out = io::stdout().lock();
    if flags.format == Format::Json {
        let entry = |Finding { id, touched, selecting, leaks, needs_others }: &Finding| json!({"id": id, "touched": touched, "selecting": selecting, "leaks": leaks, "needs_others": needs_others});
        write_report(&mut out, &json!({"checked": Vec::from_iter(findings.iter().map(entry))}))?;
    } else {
        write_page(&mut out, &check_page(&findings), charset)?;
    }
    out.flush()?;
    Ok(if findings.iter().all(|finding| finding.leaks.is_empty()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
