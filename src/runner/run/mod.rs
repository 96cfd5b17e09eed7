//! Runs the selected tests, and brings the recording up to date with what they did.

mod plan;
mod rebase;
mod summary;
mod update;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::plan::Planner;
pub(crate) use self::summary::Summary;
use super::project::Project;
use super::record;
use super::record::{Ending, Listener, News, Plan, Recorded, Recorder, Request};
use crate::analysis::answer::{Answer, ask};
use crate::analysis::question::Question;
use crate::analysis::rank::Shard;
use crate::model::suite::{Recording, Suite};
use crate::workspace::edits::FileChange;
use crate::workspace::stored;
use crate::workspace::stored::Writer;
use crate::workspace::{Settings, files, private};

#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Empty for the usual one.
    pub command: Vec<String>,
    pub fail_fast: bool,
    pub budget: Option<Duration>,
    pub keep_order: bool,
    pub audit: bool,
    pub shard: Shard,
    /// Keeps the runner's output off standard output.
    pub is_quiet: bool,
}

/// What the front end adds to a run, and hears of it.
pub(crate) trait Host: Sync {
    fn named_changes(&self, suite: &Suite, root: &Path) -> Result<Vec<FileChange>>;
    fn refine(&self, suite: &Suite, question: &mut Question) -> Result<()>;
    fn answered(&self, suite: &Suite, answer: &Answer);
    fn hear(&self, news: News<'_>);
    fn warn(&self, message: &str);
}

pub(crate) struct Run<'a> {
    pub root: PathBuf,
    /// Of the recording, which need not exist yet.
    pub writer: Writer,
    pub options: &'a Options,
    pub host: &'a dyn Host,
}

impl Run<'_> {
    pub fn run(&self) -> Result<Summary> {
        let mut summary = Summary::default();
        let Some(suite) = self.open()? else {
            return self.first(&mut summary).map(|()| summary);
        };
        // Only the runner may be able to tell that its libraries have changed, which calls for more tests.
        if self.pass(suite, &mut summary)? {
            self.pass(stored::open(&self.writer.file)?, &mut summary)?;
        }
        Ok(summary)
    }

    /// A damaged recording counts as none, if there is a command to make a new one with.
    fn open(&self) -> Result<Option<Suite>> {
        if !self.writer.file.exists() {
            return Ok(None);
        }
        let error = match stored::open(&self.writer.file) {
            Ok(suite) => return Ok(Some(suite)),
            Err(error) => error,
        };
        let has_command = !self.options.command.is_empty() || Settings::load(&self.root)?.command.is_some();
        match &error.damage {
            Some(damage) if has_command => self.host.warn(&self.writer.set_aside(damage)?),
            _ => return Err(error.into()),
        }
        Ok(None)
    }

    fn first(&self, summary: &mut Summary) -> Result<()> {
        let project = Project::read(&self.root, &Recording::default(), &self.options.command)?;
        ensure!(
            !project.command.is_empty(),
            "there is no recording yet, and no command to make one.\n  Give it once: {}",
            crate::language::first_run(&self.root)
        );
        let request = self.request(&project, &project.settings.sources, plan::everything(self.options))?;
        let mut recorded = self.start(&request, &project, summary)?;
        let has_tests = recorded.observed.report.is_some() && !recorded.observed.collected.is_empty();
        if summary.was_interrupted && !has_tests {
            return Ok(());
        } else if !summary.was_interrupted {
            record::require_a_runner(&recorded.observed, project.language)?;
        }
        if !has_tests || !summary.results.is_empty() {
            record::require_tests(&recorded)?;
            record::require_code(&recorded, &request)?;
        }
        summary.is_first = true;
        self.save(&mut recorded.suite, summary)
    }

    /// Tells whether the run has shown that more tests are due.
    fn pass(&self, mut suite: Suite, summary: &mut Summary) -> Result<bool> {
        // An older store may hold secrets, and its command must compare equal to the same one today.
        private::redact_commands(&mut suite.recording, &self.root);
        let provenance = suite.recording.provenance.as_ref().context("this data was not recorded, so its tests cannot be run.\n  Use `whytest select --format ids` with your own runner.")?;
        let project = Project::read(&self.root, &suite.recording, &self.options.command)?;
        summary.command = self
            .options
            .command
            .is_empty()
            .then(|| project.settings.command.as_ref().unwrap_or(&provenance.command).join(" "));
        let edits = Arc::new(project.edits(&suite, &self.host.named_changes(&suite, &self.root)?));
        let mut question = Question::of_project(&project.settings)
            .with_edits(Some(Arc::clone(&edits)))
            .only_what_is_needed();
        self.host.refine(&suite, &mut question)?;
        let answer = ask(&suite, &question);
        self.host.answered(&suite, &answer);
        let planner = Planner {
            suite: &suite,
            provenance,
            project: &project,
            answer: &answer,
            edits: &edits,
            options: self.options,
        };
        let Some(plan) = planner.plan(|id| summary.results.contains_key(id)) else {
            summary.count(&suite, |test| edits.gone.contains(&test));
            return Ok(false);
        };
        project.require_command(&suite)?;
        let sources =
            if project.settings.sources.is_empty() { &provenance.sources } else { &project.settings.sources };
        let recorded = self.start(&self.request(&project, sources, plan)?, &project, summary)?;
        if self.options.audit {
            summary.audit(&suite, &answer);
        }
        if let Some(trouble) = self.unusable(&recorded, &suite, project.language)? {
            summary.trouble = Some(trouble).filter(|_| !summary.was_interrupted);
            summary.pending = answer.selected().len();
            return Ok(false);
        }
        // A failure that no test owns would be forgotten with the edit.
        if summary.trouble.is_some() && !summary.results.is_empty() && !edits.list.is_empty() {
            summary.count(&suite, |test| edits.gone.contains(&test));
            return Ok(false);
        }
        // Until the shards are merged, the other shards' tests have not run.
        let owed = if self.options.shard.count > 1 { answer.selected() } else { &[] };
        let mut updated = update::update(&suite, &recorded, &project, &summary.results, owed)?;
        summary.blamed.extend(crate::workspace::history::count_failures(
            &suite,
            &mut updated,
            &answer.impact.changed,
        ));
        summary.dropped_faults += suite.faults.len() - updated.faults.len();
        self.save(&mut updated, summary)?;
        let selected: BTreeSet<_> = answer.selected().iter().map(|&test| suite.test_id(test)).collect();
        let is_newly_pending = updated.tests.iter().any(|test| {
            test.pending.is_some() && test.outcome.is_some() && !selected.contains(test.id.as_str())
        });
        let has_finished = recorded.observed.ending() == Some(Ending::Finished);
        Ok(is_newly_pending && has_finished && recorded.environment != project.tree.environment)
    }

    /// Why the recording cannot take in a run, if that is the project's doing. It is an error if it is the command's.
    fn unusable(&self, recorded: &Recorded, old: &Suite, recorder: &dyn Recorder) -> Result<Option<String>> {
        let observed = &recorded.observed;
        let [then, now] =
            [old, &recorded.suite].map(|suite| Some(&suite.recording.provenance.as_ref()?.rootdir));
        if observed.report.is_none()
            && observed.collected.is_empty()
            && (observed.met_project || observed.was_interrupted)
        {
            return Ok(Some(format!(
                "{} failed before it had collected the tests ({})",
                recorder.words().runner,
                observed.status
            )));
        } else if !observed.was_interrupted && (observed.report.is_some() || observed.collected.is_empty()) {
            record::require_a_runner(observed, recorder)?;
        }
        ensure!(
            now.is_none() || now == then,
            "{0} took another folder for its rootdir than when it was recorded, so the tests have other ids.\n  Run from the project's top folder, give {0} --rootdir, or record again.",
            recorder.words().runner
        );
        Ok(None)
    }

    fn request(&self, project: &Project, sources: &[String], plan: Plan) -> Result<Request> {
        Ok(Request {
            recorder: project.language,
            root: self.root.clone(),
            sources: files::sources(&self.root, sources)?,
            command: project.command.clone(),
            folder: project.folder.clone(),
            plan: Some(plan),
            is_quiet: self.options.is_quiet,
        })
    }

    fn start(&self, request: &Request, project: &Project, summary: &mut Summary) -> Result<Recorded> {
        let results = Mutex::new(Vec::new());
        let listener: Listener<'_> = &|news| {
            if let News::Result(id, outcome, ..) = news {
                results.lock().expect("a listener does not panic").push((id.to_owned(), outcome));
            }
            self.host.hear(news);
        };
        let recorded = record::record(request, &project.file_index, listener)?;
        let (observed, results) =
            (&recorded.observed, results.into_inner().expect("a listener does not panic"));
        let is_out_of_time = self.options.budget.is_some() && observed.ending() == Some(Ending::Stopped);
        let has_other_fault = !is_out_of_time && !observed.status.success();
        summary.results.extend(results);
        summary.was_interrupted = observed.was_interrupted;
        if has_other_fault && !observed.was_interrupted && summary.failures() == 0 {
            summary.trouble = Some(format!("the command failed ({})", observed.status));
        }
        Ok(recorded)
    }

    fn save(&self, suite: &mut Suite, summary: &mut Summary) -> Result<()> {
        summary.count(suite, |_| false);
        self.writer.save(suite, Some(&self.root))
    }
}
