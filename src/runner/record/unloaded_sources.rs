//! Adds the sources of a compiled project that no process has described, and the tests in them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::catalogue::Catalogue;
use super::process::{Ending, Process};
use super::run_observations::Observed;
use crate::runner::plan::Plan;

/// Adds a stand-in process that lists the sources. A later run needs only those that have changed. A test
/// file that the build did not reach stands for its tests. Returns the test files that the build left out on
/// purpose.
pub(super) fn add(
    catalogue: &mut Catalogue,
    processes: &mut Vec<Process>,
    observed: &Observed,
    plan: Option<&Plan>,
) -> Result<Vec<String>> {
    let later_plan = plan.filter(|plan| plan.has_recording());
    let is_wanted = |path: &&String| {
        later_plan.is_none_or(|plan| plan.describe.contains(path) || plan.new_files.contains(path))
    };
    let paths = Vec::from_iter(catalogue.sources().filter(is_wanted).cloned());
    let is_done = |process: &Process| {
        process.tests.is_empty()
            || process.report.as_ref().is_some_and(|report| report.ending == Ending::Finished)
    };
    let are_runners_done = !observed.was_interrupted && processes.iter().all(is_done);
    let met: BTreeSet<_> = observed.collectors.keys().map(|id| build_module(id)).collect();
    let (mut listing, mut passed_over) = (Process::default(), Vec::new());
    for path in paths {
        let file = catalogue.listed(&path, &[])?;
        if later_plan.is_none() && !file.tests.is_empty() && !observed.collectors.contains_key(&path) {
            let is_left_out = observed.ending() == Some(Ending::Finished)
                || (are_runners_done && met.contains(build_module(&path)));
            if is_left_out { passed_over.push(path) } else { listing.collected.push((path, false)) }
        }
        listing.files.push((None, file));
    }
    processes.push(listing);
    Ok(passed_over)
}

/// The build module of a file: `app`, for `app/src/test/java/A.java`.
fn build_module(path: &str) -> &str {
    match path.split_once("/src/") {
        Some((module, _)) if !path.starts_with("src/") => module,
        _ => "",
    }
}
