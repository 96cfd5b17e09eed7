//! Runs the selected tests, and brings the recording up to date with what they did.

mod audit;
mod kept_tests;
mod planner;
mod summary;
mod update;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub(crate) use self::audit::Audit;
use self::planner::Planner;
pub(crate) use self::summary::RunSummary;
use self::update::Update;
use super::event::{Listener, RunEvent};
use super::plan::Plan;
use super::project::Project;
use super::record::{self, Ending, Recorded, Recorder, Request};
use crate::analysis::answer::{Answer, ask};
use crate::analysis::question::Question;
use crate::analysis::rank::Shard;
use crate::model::suite::{Outcome, Recording, Suite};
use crate::store::DatasetError;
use crate::workspace::edits::FileChange;
use crate::workspace::recording_file::Writer;
use crate::workspace::{Settings, Tree, files, history, redaction};

#[derive(Clone, Default)]
pub(crate) struct RunOptions {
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

/// What the front end adds to a run, and is told of it.
pub(crate) trait FrontEnd: Listener {
    /// What `--since` or `--diff` names.
    fn named_changes(&self, suite: &Suite, root: &Path) -> Result<Vec<FileChange>>;
    /// Applies the user's flags.
    fn refine(&self, suite: &Suite, question: &mut Question) -> Result<()>;
    /// Called before the selected tests run.
    fn answered(&self, suite: &Suite, answer: &Answer);
    fn warn(&self, message: &str);
}

pub(crate) struct Run<'a> {
    pub root: PathBuf,
    /// Of the recording, which need not exist yet.
    pub writer: Writer,
    pub options: &'a RunOptions,
    pub front_end: &'a dyn FrontEnd,
}

pub(crate) struct Finished {
    pub summary: RunSummary,
    /// The recording as it is stored now, if there is one.
    pub suite: Option<Suite>,
    /// The working tree from which the run started.
    pub tree: Tree,
}

/// What a pass has done to the recording.
enum PassOutcome {
    Unchanged,
    Updated(Suite),
    /// Only the runner could tell that its libraries have changed, which calls for a second pass.
    NeedsAnotherPass(Suite),
}

impl Run<'_> {
    /// `opened` is the result of opening the recording, if its file is there.
    pub fn run(&self, opened: Option<Result<Suite, DatasetError>>) -> Result<Finished> {
        let mut suite = match opened {
            Some(Ok(suite)) => suite,
            Some(Err(error)) => return self.set_aside(error).and_then(|()| self.record_all()),
            None => return self.record_all(),
        };
        // An older store may hold secrets, and its command must compare equal to the same one today.
        redaction::redact_commands(&mut suite.recording, &self.root);
        let (mut summary, mut is_last_pass) = (RunSummary::default(), false);
        loop {
            let project = Project::read(&self.root, &suite.recording, &self.options.command)?;
            match self.pass(&suite, &project, &mut summary)? {
                PassOutcome::NeedsAnotherPass(updated) if !is_last_pass => {
                    (suite, is_last_pass) = (updated, true);
                    continue;
                }
                PassOutcome::Updated(updated) | PassOutcome::NeedsAnotherPass(updated) => suite = updated,
                PassOutcome::Unchanged => {}
            }
            return Ok(Finished { summary, suite: Some(suite), tree: project.tree });
        }
    }

    /// A damaged recording makes room for a new one, if there is a command to make that with.
    fn set_aside(&self, error: DatasetError) -> Result<()> {
        let has_command = !self.options.command.is_empty() || Settings::load(&self.root)?.command.is_some();
        let (Some(damage), true) = (&error.damage, has_command) else { return Err(error.into()) };
        self.front_end.warn(&self.writer.set_aside(damage)?);
        Ok(())
    }

    fn record_all(&self) -> Result<Finished> {
        let project = Project::read(&self.root, &Recording::default(), &self.options.command)?;
        ensure!(
            !project.command.is_empty(),
            "there is no recording yet, and no command to make one.\n  Give it once: {}",
            super::first_run(&self.root)
        );
        let request = self.request(&project, &project.settings.sources, planner::everything(self.options))?;
        let mut summary = RunSummary::default();
        let mut recorded = self.start(&request, &project, &mut summary)?;
        let has_tests = recorded.observed.report.is_some() && !recorded.observed.collected.is_empty();
        if !summary.was_interrupted {
            record::require_a_runner(&recorded.observed, project.runner)?;
        } else if !has_tests {
            return Ok(Finished { summary, suite: None, tree: project.tree });
        }
        if !has_tests || !summary.results.is_empty() {
            record::require_tests(&recorded)?;
            record::require_code(&recorded, &request)?;
        }
        summary.is_first = true;
        self.save(&mut recorded.suite, &mut summary)?;
        Ok(Finished { summary, suite: Some(recorded.suite), tree: project.tree })
    }

    /// Selects, runs and saves.
    fn pass(&self, suite: &Suite, project: &Project, summary: &mut RunSummary) -> Result<PassOutcome> {
        let provenance = suite.recording.provenance.as_ref().context("this data was not recorded, so its tests cannot be run.\n  Use `whytest select --format ids` with your own runner.")?;
        if self.options.command.is_empty() {
            summary.command =
                Some(project.settings.command.as_ref().unwrap_or(&provenance.command).join(" "));
        }
        let named = self.front_end.named_changes(suite, &self.root)?;
        let edits = Arc::new(project.edits(suite, &named));
        let mut question =
            project.settings.question().with_edits(Some(Arc::clone(&edits))).only_what_is_needed();
        self.front_end.refine(suite, &mut question)?;
        let answer = ask(suite, &question);
        self.front_end.answered(suite, &answer);

        let planner =
            Planner { suite, provenance, project, answer: &answer, edits: &edits, options: self.options };
        let Some(plan) = planner.plan(|id| summary.results.contains_key(id)) else {
            summary.count(suite, |test| edits.gone.contains(&test));
            return Ok(PassOutcome::Unchanged);
        };
        project.require_command(suite)?;
        let sources =
            if project.settings.sources.is_empty() { &provenance.sources } else { &project.settings.sources };
        let run = self.start(&self.request(project, sources, plan)?, project, summary)?;
        if self.options.audit {
            summary.audit = Some(Audit::new(suite, &answer, &summary.results));
        }
        if let Some(trouble) = why_unusable(&run, suite, project.runner)? {
            summary.trouble = if summary.was_interrupted { None } else { Some(trouble) };
            summary.pending = answer.selected().len();
            return Ok(PassOutcome::Unchanged);
        }
        // A failure that no test owns would be forgotten with the edit.
        if summary.trouble.is_some() && !summary.results.is_empty() && !edits.list.is_empty() {
            summary.count(suite, |test| edits.gone.contains(&test));
            return Ok(PassOutcome::Unchanged);
        }

        // Until the shards are merged, the other shards' tests have not run.
        let owed = if self.options.shard.count > 1 { answer.selected() } else { &[] };
        let tree_edits = named.is_empty().then_some(edits);
        let mut updated =
            Update { old: suite, run: &run, project, tree_edits, done: &summary.results, owed }.apply()?;
        summary.methods_at_fault.extend(history::count_failures(suite, &mut updated, &answer.impact.changed));
        summary.dropped_faults += suite.faults.len() - updated.faults.len();
        self.save(&mut updated, summary)?;

        let selected: BTreeSet<_> = answer.selected().iter().map(|&test| suite.test_id(test)).collect();
        let mut pending =
            updated.tests.iter().filter(|test| test.pending.is_some() && test.outcome.is_some());
        let has_found_more = run.observed.ending() == Some(Ending::Finished)
            && run.environment != project.tree.environment
            && pending.any(|test| !selected.contains(test.id.as_str()));
        Ok(if has_found_more {
            PassOutcome::NeedsAnotherPass(updated)
        } else {
            PassOutcome::Updated(updated)
        })
    }

    fn request(&self, project: &Project, sources: &[String], plan: Plan) -> Result<Request> {
        Ok(Request {
            recorder: project.runner,
            root: self.root.clone(),
            sources: files::sources(&self.root, sources)?,
            command: project.command.clone(),
            folder: project.folder.clone(),
            plan: Some(plan),
            is_quiet: self.options.is_quiet,
        })
    }

    fn start(&self, request: &Request, project: &Project, summary: &mut RunSummary) -> Result<Recorded> {
        let listener = ResultLog { front_end: self.front_end, results: Mutex::default() };
        let recorded = record::record(request, &project.file_index, &listener)?;
        let observed = &recorded.observed;
        summary.results.extend(listener.results.into_inner().expect("a listener does not panic"));
        summary.was_interrupted = observed.was_interrupted;
        let is_out_of_time = self.options.budget.is_some() && observed.ending() == Some(Ending::Stopped);
        if !observed.status.success()
            && !is_out_of_time
            && !observed.was_interrupted
            && summary.failures() == 0
        {
            summary.trouble = Some(format!("the command failed ({})", observed.status));
        }
        Ok(recorded)
    }

    fn save(&self, suite: &mut Suite, summary: &mut RunSummary) -> Result<()> {
        summary.count(suite, |_| false);
        self.writer.save(suite, Some(&self.root))
    }
}

/// Why the recording cannot take in a run, if that is the project's doing. It is an error if it is the command's.
fn why_unusable(run: &Recorded, old: &Suite, recorder: &dyn Recorder) -> Result<Option<String>> {
    let (observed, words) = (&run.observed, recorder.words());
    let has_died = observed.report.is_none();
    if has_died && observed.collected.is_empty() && (observed.met_project || observed.was_interrupted) {
        return Ok(Some(format!(
            "{} failed before it had collected the tests ({})",
            words.runner, observed.status
        )));
    } else if !observed.was_interrupted && (!has_died || observed.collected.is_empty()) {
        record::require_a_runner(observed, recorder)?;
    }
    if let Some(fresh) = &run.suite.recording.provenance {
        ensure!(
            fresh.id_folder == old.recording.provenance().id_folder,
            "{} {}",
            words.runner,
            words.other_id_folder
        );
    }
    Ok(None)
}

/// Keeps each test's outcome, and passes all events on.
struct ResultLog<'a> {
    front_end: &'a dyn FrontEnd,
    results: Mutex<Vec<(String, Outcome)>>,
}

impl Listener for ResultLog<'_> {
    fn event(&self, event: RunEvent) {
        if let RunEvent::Result { test, outcome, .. } = &event {
            self.results.lock().expect("a listener does not panic").push((test.clone(), *outcome));
        }
        self.front_end.event(event);
    }
}
