//! Starts the command, and starts it again where a first verdict may not be that of a full run.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};

use super::review::Review;
use super::saved_reports::SavedReports;
use super::summary::RunSummary;
use crate::analysis::answer::Answer;
use crate::analysis::question::Question;
use crate::model::suite::{Input, Outcome, Suite};
use crate::runner::event::{Listener, RunEvent, Silent};
use crate::runner::plan::Plan;
use crate::runner::project::Project;
use crate::runner::record::{self, Ending, Launch, Output, Recorded, Request};
use crate::workspace::edits::FileChange;

/// What the front end adds to a run, and is told of it.
pub(crate) trait FrontEnd: Listener {
    /// What `--since` or `--diff` names.
    fn named_changes(&self, suite: &Suite, root: &Path) -> Result<Vec<FileChange>>;
    /// Applies the user's flags.
    fn refine(&self, suite: &Suite, question: &mut Question) -> Result<()>;
    /// Called before the selected tests run.
    fn answered(&self, suite: &Suite, answer: &Answer);
    /// Called before the command starts once more.
    fn reruns(&self, why: &Rerun);
    fn warn(&self, message: &str);
    /// Whether a file may have been saved since the last call, and a newer save is to cancel the run.
    fn has_new_save(&self) -> bool;
}

/// Why the command starts once more.
pub(crate) enum Rerun {
    /// It failed though no test did.
    Misjudged,
    /// An edited source has not been seen to import.
    Import,
    /// A test has left this changed, and others read it.
    NewState(Input),
    /// These tests have failed or been skipped, perhaps for want of others.
    Retrial(Vec<String>),
    /// These have fared otherwise in the retrial.
    Order(Vec<String>),
}

pub(super) struct Attempts<'a> {
    pub project: &'a Project,
    pub front_end: &'a dyn FrontEnd,
    pub request: Request,
    /// The command, if it has been started already.
    pub launch: Option<Launch>,
    pub summary: &'a mut RunSummary,
}

impl Attempts<'_> {
    /// Returns the run whose verdict counts, and the tests that were added to the plan for it. `known` is the recording,
    /// if there is one, and `is_edited` tells the tests that are new or edited themselves. `in_doubt` gives the
    /// importers of the edited sources that a run has not imported.
    pub fn run(
        mut self,
        mut plan: Plan,
        known: Option<&Suite>,
        is_edited: impl Fn(&str) -> bool,
        in_doubt: impl Fn(&Recorded) -> Vec<String>,
    ) -> Result<(Recorded, Vec<String>)> {
        let (mut run, mut added) = (self.start(&plan)?, Vec::new());
        if run.observed.was_interrupted {
            return Ok((run, added));
        }
        let review = Review { known: known.unwrap_or(&run.suite), plan: &plan, run: &run };
        let wider = if let Some(whole) = review.whole_run_if_misjudged() {
            Some((Rerun::Misjudged, whole))
        } else if let Some(wider) = review.with_importers(&in_doubt(&run)) {
            Some((Rerun::Import, wider))
        } else if let Some((state, readers)) = known.and_then(|_| review.readers_of_new_state(is_edited)) {
            added = readers;
            Some((Rerun::NewState(state), review.widened(&added)))
        } else {
            None
        };
        if let Some((why, wider)) = wider {
            self.front_end.reruns(&why);
            (run, plan) = (self.start(&wider)?, wider);
        }

        let review = Review { known: known.unwrap_or(&run.suite), plan: &plan, run: &run };
        let cleared = self.retry(&review)?;
        if !cleared.is_empty() {
            let last = Plan { budget: None, ..review.widened(&review.neighbours(&cleared)) };
            self.front_end.reruns(&Rerun::Order(cleared.clone()));
            run = self.start(&last)?;
            for test in run.suite.tests.iter_mut().filter(|test| cleared.contains(&test.id)) {
                test.needs_order = true;
            }
            self.summary.order_dependent = cleared;
        }
        Ok((run, added))
    }

    /// Tries the suspects again out of sight, and returns those that then fare otherwise.
    fn retry(&mut self, review: &Review<'_>) -> Result<Vec<String>> {
        let suspects = review.suspects();
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let Some(plan) = review.retrial(&suspects) else { return Ok(Vec::new()) };
        self.front_end.reruns(&Rerun::Retrial(suspects.clone()));
        let reports = SavedReports::new(&review.run.observed);
        let request = Request { plan: Some(plan), output: Output::Hidden, ..self.request.clone() };
        let retrial = record::record(&request, &self.project.file_index, &Silent);
        reports.restore().context("a report of the run cannot be put back")?;
        let retrial = retrial?;
        self.summary.was_interrupted = retrial.observed.was_interrupted;
        Ok(if self.summary.was_interrupted { Vec::new() } else { review.cleared(&suspects, &retrial) })
    }

    fn start(&mut self, plan: &Plan) -> Result<Recorded> {
        let listener = ResultLog {
            front_end: self.front_end,
            project: self.project,
            results: Mutex::default(),
            is_stale: AtomicBool::default(),
        };
        let request = Request { plan: Some(plan.clone()), ..self.request.clone() };
        let recorded = match self.launch.take() {
            Some(launch) => record::follow(launch, &request, &self.project.file_index, &listener)?,
            None => record::record(&request, &self.project.file_index, &listener)?,
        };
        let (observed, summary) = (&recorded.observed, &mut *self.summary);
        // A file that could not be collected has no result of its own once it can.
        summary.results.retain(|id, _| !observed.collectors.contains_key(id));
        summary.results.extend(listener.results.into_inner().expect("a listener does not panic"));
        summary.was_interrupted = observed.was_interrupted;
        summary.is_stale = observed.was_interrupted && listener.is_stale.into_inner();
        let is_out_of_time = plan.budget.is_some() && observed.ending() == Some(Ending::Stopped);
        let is_unowned = !observed.status.success()
            && !is_out_of_time
            && !observed.was_interrupted
            && summary.failures() == 0;
        summary.trouble = is_unowned.then(|| format!("the command failed ({})", observed.status));
        Ok(recorded)
    }
}

/// Keeps each test's outcome, and passes all events on.
struct ResultLog<'a> {
    front_end: &'a dyn FrontEnd,
    project: &'a Project,
    results: Mutex<Vec<(String, Outcome)>>,
    is_stale: AtomicBool,
}

impl Listener for ResultLog<'_> {
    fn event(&self, event: RunEvent) {
        if let RunEvent::Result { test, outcome, .. } = &event {
            self.results.lock().expect("a listener does not panic").push((test.clone(), *outcome));
        }
        self.front_end.event(event);
    }

    fn is_stale(&self) -> bool {
        let is_stale = self.front_end.has_new_save() && self.project.has_newer_source();
        self.is_stale.fetch_or(is_stale, Relaxed);
        is_stale
    }
}
