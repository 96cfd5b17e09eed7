//! `whytest run`: once, or after each save.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::flags::{QuestionArgs, RunArgs};
use super::output::{Format, write_page_to_stderr};
use super::{INTERRUPTED, tell};
use crate::analysis::answer::Answer;
use crate::analysis::question::Question;
use crate::model::suite::Suite;
use crate::page::{Charset, Page, Phrase};
use crate::report::explain::{Explainer, closing_line, learnt};
use crate::runner::record::News;
use crate::runner::run::{Host, Options, Run, Summary};
use crate::store;
use crate::store::binary;
use crate::util::choice::Choice;
use crate::util::json::write_compact;
use crate::util::text::printable;
use crate::workspace;
use crate::workspace::edits::FileChange;
use crate::workspace::origin::Origin;
use crate::workspace::{FileIndex, Settings, Tree, watch};

struct Console {
    question: QuestionArgs,
    is_json: bool,
    charset: Charset,
}

impl Console {
    fn event(&self, event: &serde_json::Value) {
        let mut line = Vec::new();
        if self.is_json && write_compact(&mut line, event).is_ok() {
            _ = io::stdout().write_all(&[&line[..], b"\n"].concat());
        }
    }

    fn close(&self, summary: &Summary) -> ExitCode {
        let missed = summary.audited.as_ref().map(|audit| &audit.2);
        for id in missed.into_iter().flatten() {
            tell("missed", &format!("{} failed, and selection would have skipped it.", printable(id)));
        }
        learnt(summary).iter().for_each(|note| tell("note", note));
        let line = closing_line(summary);
        self.event(&json!({
            "event": "end", "ran": summary.results.len(), "failed": summary.failures(), "skipped": summary.skipped,
            "seconds_saved": summary.saved.as_secs_f64(), "due": summary.pending + summary.left_out,
            "would_skip": summary.audited.as_ref().map(|audit| audit.0),
            "would_save": summary.audited.as_ref().map(|audit| audit.1.as_secs_f64()),
            "missed": missed, "past_faults": summary.blamed, "dropped_faults": summary.dropped_faults, "text": line.plain(),
        }));
        if !self.is_json {
            _ = super::output::write_line(&mut io::stdout(), &line);
        }
        match summary.failures() > 0 || summary.trouble.is_some() {
            _ if summary.was_interrupted => ExitCode::from(INTERRUPTED),
            true => ExitCode::FAILURE,
            false => ExitCode::SUCCESS,
        }
    }
}

impl Host for Console {
    fn named_changes(&self, suite: &Suite, root: &Path) -> Result<Vec<FileChange>> {
        Ok(self.question.named_changes(suite, root)?.unwrap_or_default())
    }

    fn refine(&self, suite: &Suite, question: &mut Question) -> Result<()> {
        self.question.apply(suite, question)
    }

    fn answered(&self, suite: &Suite, answer: &Answer) {
        let (explainer, mut page) = (Explainer::new(suite, answer), Page::default());
        if explainer.edits().is_some_and(|edits| !edits.list.is_empty()) || !answer.selected().is_empty() {
            page.text(Phrase::join([explainer.edits_sentence().into(), explainer.selection_sentence()], " "));
        }
        page.warnings(explainer.safety_warnings());
        _ = write_page_to_stderr(&page, self.charset);
    }

    fn hear(&self, news: News<'_>) {
        match news {
            News::Planned(tests) => self.event(&json!({"event": "start", "tests": tests})),
            News::Result(test, outcome, time, output) if self.is_json => self.event(&json!({
                "event": "result", "test": test, "outcome": outcome.key(), "seconds": time.as_secs_f64(), "output": output,
            })),
            _ => {}
        }
    }

    fn warn(&self, message: &str) {
        tell("warning", message);
    }
}

pub(super) fn run(
    data: Option<&Path>,
    flags: &RunArgs,
    question: QuestionArgs,
    charset: Charset,
) -> Result<ExitCode> {
    let (root, store) = place(data)?;
    let console = Console { is_json: flags.format == Format::JsonLines, charset, question };
    let options = Options {
        command: flags.command.clone(),
        fail_fast: flags.fail_fast,
        budget: flags.budget,
        keep_order: flags.keep_order,
        audit: flags.audit,
        shard: flags.shard.unwrap_or_default(),
        is_quiet: console.is_json,
    };
    let run = |stop: &AtomicBool| {
        let writer = super::store::lock(&store, stop)?;
        Run { root: root.clone(), writer, options: &options, host: &console }.run()
    };
    if flags.watch {
        keep_running(&root, &store, &console, run)
    } else {
        Ok(console.close(&run(&AtomicBool::default())?))
    }
}

/// The project's folder, and its recording's file.
fn place(data: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    let here = std::env::current_dir()?.canonicalize()?;
    let origin = data.map(Origin::named).transpose()?.or_else(Origin::nearest);
    let store = match origin {
        None => here
            .ancestors()
            .find(|folder| folder.join(workspace::SETTINGS).is_file())
            .unwrap_or(&here)
            .join(binary::FOLDER)
            .join(binary::FILE),
        Some(Origin::File(path)) if path.exists() || path.ends_with(binary::FILE) => {
            std::path::absolute(path)?
        }
        Some(Origin::File(path)) => std::path::absolute(path)?.join(binary::FILE),
        Some(_) => {
            bail!(
                "a demo or standard input has no tests to run.\n  Run in a project: {}",
                crate::language::first_run(".")
            )
        }
    };
    let root = match store.parent().filter(|folder| folder.ends_with(binary::FOLDER)).and_then(Path::parent) {
        Some(root) if data.is_none() || !store.exists() => root.canonicalize().unwrap_or(here),
        _ if let Ok(opened) = store::open(&store) => {
            workspace::root_of(&store, &opened.suite.recording).unwrap_or(here)
        }
        above => above.map_or(here, Path::to_owned),
    };
    Ok((root, store))
}

fn keep_running(
    root: &Path,
    store: &Path,
    console: &Console,
    run: impl Fn(&AtomicBool) -> Result<Summary>,
) -> Result<ExitCode> {
    let ((wake, wakes), stop) = (mpsc::channel(), Arc::new(AtomicBool::default()));
    let on_save = wake.clone();
    watch::project(root, move || on_save.send(true).is_ok())
        .context("the project's files cannot be watched")?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&stop))?;
        }
        std::thread::spawn(move || signals.forever().try_for_each(|_| wake.send(false)));
    }
    loop {
        let before = glance(root, store);
        match run(&stop) {
            Ok(summary) if summary.was_interrupted => return Ok(console.close(&summary)),
            Ok(summary) => _ = console.close(&summary),
            Err(error) if store.exists() => tell("error", &format!("{error:#}")),
            Err(error) => return Err(error),
        }
        _ = writeln!(io::stderr(), "Watching for edits. Ctrl-C ends it.");
        // What the run itself wrote is in the recording, and a failure alone is no reason to run again.
        let settled = glance(root, store)
            .filter(|now| now.1 || before.as_ref().is_some_and(|before| before.0 == now.0));
        loop {
            if wakes.recv() != Ok(true) {
                return Ok(ExitCode::SUCCESS);
            } else if settled.is_none() || glance(root, store) != settled {
                break;
            }
        }
    }
}

/// The files as they are now, and whether that is how they were recorded.
fn glance(root: &Path, store: &Path) -> Option<(Tree, bool)> {
    let (suite, settings) = (workspace::stored::open(store).ok()?, Settings::load(root).ok()?);
    let language = crate::language::of(&suite.recording);
    let tree = Tree::read(root, &suite.recording, &FileIndex::new(root, &settings, language));
    let is_recorded =
        crate::workspace::edits::Edits::find(&suite, &settings, language, Some(&tree), &[]).list.is_empty();
    Some((tree, is_recorded))
}
