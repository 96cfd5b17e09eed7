//! `whytest history`: counts each method's past faults from the fixes in git's log.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::flags::HistoryArgs;
use super::output::write_page;
use super::progress::{show, spinner};
use super::store::{self, Opened};
use crate::page::Charset;
use crate::report::explain::history_page;
use crate::util::text::thousands;
use crate::workspace::history::{self, CommitSearch, DEFAULT_FIX_PATTERN, DEFAULT_SWEEP};
use crate::workspace::{Settings, fix_pattern};

pub(super) fn history(data: &[PathBuf], flags: &HistoryArgs, charset: Charset) -> Result<ExitCode> {
    let writer = store::lock(&store::find(data, "history")?, &AtomicBool::default())?;
    let Opened { mut suite, root, .. } = store::open(writer.file.clone(), "history")?;
    let settings = Settings::load(&root)?;
    let search = CommitSearch {
        pattern: match (&flags.pattern, settings.fix_pattern) {
            (None, Some(pattern)) => pattern,
            (typed, _) => fix_pattern(typed.as_deref().unwrap_or(DEFAULT_FIX_PATTERN))?,
        },
        sweep: flags.sweep.or(settings.sweep).unwrap_or(DEFAULT_SWEEP),
        most_commits: flags.last,
        until: flags.until.clone(),
    };
    let progress = spinner();
    let findings = history::read(&suite, &root, &search, |done, of| {
        if done % 16 == 0 {
            show(&progress, format!("Reading commit {} of {}", thousands(done + 1), thousands(of)));
        }
    })?;
    findings.enter(&mut suite);
    writer.save(&mut suite, Some(&root))?;
    drop(progress);
    write_page(&mut std::io::stdout(), &history_page(&suite, &search, &findings), charset)?;
    Ok(ExitCode::SUCCESS)
}
