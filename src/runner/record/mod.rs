//! Runs a test command under a recorder, and makes a suite of what its processes report.

mod activity;
mod assemble;
mod caches;
mod catalogue;
mod changed_during_run;
mod empty_run_errors;
mod file_state;
mod fills;
mod imports;
mod launch;
mod process;
mod reached;
mod reaching_definitions;
mod recorder;
mod replay;
mod run_observations;
mod stream;
mod supervise;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod unloaded_sources;

use std::collections::BTreeSet;
use std::sync::{Mutex, Once};
use std::time::SystemTime;

use anyhow::Result;

use self::catalogue::Catalogue;
pub(crate) use self::catalogue::Sources;
use self::changed_during_run::{Races, SourceUse};
pub(crate) use self::empty_run_errors::{require_a_runner, require_code, require_tests};
pub(crate) use self::launch::Launch;
pub(crate) use self::process::{Ending, RunnerReport};
pub(crate) use self::recorder::{Output, Recorder, Request, RunContext, RunnerWords};
pub(crate) use self::run_observations::Observed;
use self::stream::StreamContext;
use self::supervise::Exit;
use super::event::{Listener, RunEvent};
use crate::model::suite::{Pending, Provenance, Suite};
use crate::workspace::command::StoredCommand;
use crate::workspace::inputs::Surroundings;
use crate::workspace::{Environment, FileIndex, files};

pub(crate) struct Recorded {
    /// It has no provenance if no runner lived to its end.
    pub suite: Suite,
    pub observed: Observed,
    pub environment: Option<Environment>,
    /// The test files that the plan kept from being collected.
    pub unneeded_files: BTreeSet<String>,
    /// The files and links that changed while the tests ran.
    pub unsettled: BTreeSet<String>,
}

/// `file_index` must be from before the run, so that a file made meanwhile still counts as new.
pub(crate) fn record(request: &Request, file_index: &FileIndex, listener: &dyn Listener) -> Result<Recorded> {
    follow(Launch::new(request, file_index, false)?, request, file_index, listener)
}

/// Records a command that has been started.
pub(crate) fn follow(
    mut launch: Launch,
    request: &Request,
    file_index: &FileIndex,
    listener: &dyn Listener,
) -> Result<Recorded> {
    let (sources, started) = (std::mem::take(&mut launch.sources), SystemTime::now());
    let is_built = !sources.is_empty();
    if let Some(plan) = &request.plan
        && is_built
        && plan.has_recording()
    {
        // A build has many runners, of which none knows the total.
        listener.event(RunEvent::Start { tests: plan.order.len() });
    }
    let catalogue = Mutex::new(Catalogue::new(request.recorder.language(), sources));
    let (plan, first_environment) = (request.plan.as_ref(), &Once::new());
    let session = StreamContext { catalogue: &catalogue, plan, listener, first_environment };
    let (Exit { status, was_interrupted }, mut processes) = supervise::run(&mut launch, session)?;
    let mut catalogue = catalogue.into_inner().expect("a reader does not panic");
    let observed =
        Observed::new(&processes, status, was_interrupted, launch.scratch.path().join("too-old").exists());
    let unloaded = unloaded_sources::add(&mut catalogue, &mut processes, &observed, request.plan.as_ref())?;
    let environment = observed
        .report
        .is_some()
        .then(|| file_index.complete(request.recorder.environment(&observed, request)));
    let sources = SourceUse::new(&processes, is_built);
    let mut suite = assemble::suite(catalogue, processes, &observed, request, started)?;
    if let Some((report, environment)) = observed.report.as_ref().zip(environment.as_ref()) {
        let mut provenance = provenance(request, report, environment);
        provenance.others = file_index.others(&provenance, |path| suite.recording.has_source(path));
        provenance.environments =
            observed.environments.keys().filter(|name| !name.is_empty()).cloned().collect();
        provenance.links = Some(file_index.links.clone());
        provenance.configuration = file_index.configuration(&request.root, &provenance);
        let left_out = observed.collected.iter().filter(|(_, test)| test.is_left_out && !report.is_narrowed);
        provenance.partly_run = left_out.map(|(id, _)| provenance.file_of(id)).chain(unloaded).collect();
        let surroundings = Surroundings { root: &request.root, file_index, command: &request.command };
        provenance.inputs = surroundings.states(&suite);
        suite.recording.provenance = Some(provenance);
    }
    let is_failure_unowned = observed.ending() == Some(Ending::Finished)
        && !observed.status.success()
        && !suite.tests.iter().any(|test| test.has_failed());
    for test in suite.tests.iter_mut().filter(|test| is_failure_unowned && test.run_order.is_some()) {
        test.pending = Some(Pending::Unconfirmed);
    }
    let unneeded_files = request.plan.as_ref().map(|plan| plan.unneeded_files.clone()).unwrap_or_default();
    let unsettled = Races { request, file_index, observed: &observed, sources }.mark(&mut suite);
    Ok(Recorded { suite, observed, environment, unneeded_files, unsettled })
}

fn provenance(request: &Request, report: &RunnerReport, environment: &Environment) -> Provenance {
    let relative = |path: &String| files::relative(&files::unescape(path), &request.root);
    let command = StoredCommand::new(&request.command, &request.recorder.added_filters(), &request.root);
    Provenance {
        latest_command: command.words.clone(),
        latest_key: command.key.clone(),
        latest_filters: command.filters.clone(),
        filters: command.filters,
        command: command.words,
        paths_key: command.key,
        sources: request.sources.iter().map(|source| files::relative(source, &request.root)).collect(),
        runner: report.runner.clone(),
        runtime: environment.runtime.clone(),
        packages: environment.versions(),
        loaded: report.loaded.clone(),
        plain_classes: report.plain_classes.clone(),
        standard: report.standard.iter().cloned().collect(),
        id_folder: report.id_folder.as_ref().map(relative).filter(|path| path != "."),
        settings_file: report.configuration.as_ref().map(relative),
        test_files: report.test_files.clone(),
        test_classes: report.test_classes.clone(),
        test_functions: report.test_functions.clone(),
        searched_folders: report.searched_folders.clone(),
        switches: report.switches.clone(),
        ..Provenance::default()
    }
}
