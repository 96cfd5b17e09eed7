//! Chooses the recording to start from: the latest, or that of an earlier run if it leaves fewer tests to run.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::project::Project;
use crate::analysis::impact::Impact;
use crate::analysis::question::Question;
use crate::analysis::select::select;
use crate::model::edit::Edits;
use crate::model::names::is_under;
use crate::model::suite::{Outcome, Pending, Suite};
use crate::util::ids::TestId;
use crate::workspace::earlier::{self, EarlierRuns, Failure, Present, Replacement};
use crate::workspace::recording_file::Writer;

/// Opening a recording takes time, so only the nearest few are tried.
const MOST_TRIED: usize = 2;

/// The best earlier recording, with the project as that sees it. `None` if the latest is as good.
/// `project` was read for `latest`, which lies in `store`, and for the `typed` command.
pub(crate) fn better_start(
    store: &Path,
    latest: &Suite,
    project: &Project,
    typed: &[String],
) -> Option<(Suite, Project)> {
    if !earlier::exist(store) {
        return None;
    }
    let present = Present::new(&project.root, &latest.recording, &project.tree);
    if present.is_as_recorded() {
        return None;
    }
    let runs = EarlierRuns::open(store);
    let (mut best, mut least) = (None, None);
    for run in runs.nearer(&present).into_iter().take(MOST_TRIED) {
        let least = least.get_or_insert_with(|| work_left(latest, project));
        if *least == (0, false) {
            break;
        }
        let Some(suite) = runs.recall(run, latest, &present) else { continue };
        let Ok(project) = Project::read(&project.root, Some(&suite), typed) else { continue };
        let work = work_left(&suite, &project);
        if work < *least {
            (best, *least) = (Some((suite, project)), work);
        }
    }
    best
}

/// Reads the project for the latest recording, and replaces that with an earlier one if that is the better start.
pub(crate) fn read_project(store: &Path, root: &Path, suite: &mut Suite) -> Result<Project> {
    let project = Project::read(root, Some(suite), &[])?;
    let Some((earlier, project)) = better_start(store, suite, &project, &[]) else { return Ok(project) };
    *suite = earlier;
    Ok(project)
}

/// How many tests must run, and whether edited code must be built or imported.
fn work_left(suite: &Suite, project: &Project) -> (usize, bool) {
    let edits = Arc::new(project.edits(suite, &[]));
    let unknown = edits.new_tests.union(&edits.to_collect).count();
    let must_load = project.needs_compiling(&suite.recording) || !edits.importers.is_empty();
    let question = Question::default().with_edits(Some(edits)).only_what_is_needed();
    let (selected, _) = select(suite, &question, &Impact::new(suite, question.changed_methods()));
    (selected.len() + unknown, must_load)
}

/// Saves a recording, and keeps the one that it replaces. `project` was read for `old`.
pub(super) fn save(
    writer: &Writer,
    old: &Suite,
    new: &mut Suite,
    project: &Project,
    failures: &[Failure],
) -> Result<()> {
    writer.save_after(new, Some(&project.root), |new| {
        let present = &Present::new(&project.root, &old.recording, &project.tree);
        let max_age = project.settings.max_age();
        EarlierRuns::open(&writer.file).keep(&Replacement { old, new, present, failures, max_age });
    })
}

/// The tests that have not passed in the run that led from `old` to `new`.
pub(super) fn failures(
    old: &Suite,
    new: &Suite,
    edits: &Edits,
    results: &FxHashMap<String, Outcome>,
) -> Vec<Failure> {
    let failure = |id: TestId| {
        let test = &old.tests[id];
        let is_explained = edits.selects(id) || test.has_failed() || test.pending.is_some();
        Failure { test: test.id.clone(), is_explained }
    };
    let (known, mut failures) = (old.tests_by_id(), Vec::new());
    for test in new.tests.iter().filter(|test| results.contains_key(&test.id)) {
        if !test.has_failed() && !test.pending.is_some_and(Pending::is_for_no_pass) {
            continue;
        }
        if let Some(&id) = known.get(test.id.as_str()) {
            failures.push(failure(id));
            continue;
        }
        failures.push(Failure { test: test.id.clone(), is_explained: true });
        // A file that cannot be collected fails in place of its tests.
        let within =
            Vec::from_iter(old.all_tests().filter(|&id| is_under(old.test_id(id), &test.id)).map(failure));
        if !within.iter().any(|failure| failure.is_explained) {
            failures.extend(within);
        }
    }
    failures
}
