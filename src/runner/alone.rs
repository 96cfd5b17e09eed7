//! Records tests alone, and sets them beside the full recording.
//!
//! What a test touches in a fresh process, it also depends on in the full run, where an earlier test may have done that
//! work for it. So each such thing must select it in the full recording.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use fixedbitset::FixedBitSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::event::Silent;
use super::plan::Plan;
use super::project::Project;
use super::record::{self, Output, Request};
use crate::model::names::TestName;
use crate::model::suite::{InputKind, Outcome, Suite, WorkKind};
use crate::util::choice::Choice;
use crate::util::ids::{Id, MethodId, TestId};
use crate::workspace::files;

/// How one test, or one class of them, has fared alone.
pub(crate) struct Finding {
    pub id: String,
    /// How many things it touches alone, and how many select it in the full recording.
    pub touched: usize,
    pub selecting: usize,
    /// What it touches alone and does not select it, each as "reads rates.csv".
    pub leaks: Vec<String>,
    /// It passed among the others, and does not alone.
    pub needs_others: bool,
}

/// Up to `count` tests that have run, picked by `seed`. Under a build, which is slow to start, they are whole classes.
pub(crate) fn sample<'a>(
    suite: &'a Suite,
    project: &Project,
    count: usize,
    seed: u64,
) -> Vec<(&'a str, Vec<TestId>)> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for test in suite.all_tests().filter(|&test| suite.tests[test].run_order.is_some()) {
        let id = suite.test_id(test);
        let class = if project.runner.is_started_by_a_build() { TestName::of(id).parent } else { None };
        groups.entry(class.unwrap_or(id)).or_default().push(test);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(id, _)| xxh3_64_with_seed(id.as_bytes(), seed));
    groups.truncate(count);
    groups
}

pub(crate) fn check(suite: &Suite, project: &Project, id: &str, tests: &[TestId]) -> Result<Finding> {
    let provenance = suite.recording.provenance();
    let mut other_files = BTreeSet::from_iter(suite.tests.iter().map(|test| provenance.file_of(&test.id)));
    other_files.remove(&provenance.file_of(id));
    let others = suite.all_tests().filter(|test| !tests.contains(test));
    let plan = Plan {
        order: tests.iter().map(|&test| (suite.test_id(test).into(), Default::default())).collect(),
        skip: others.map(|test| suite.test_id(test).into()).collect(),
        unneeded_files: other_files,
        environments: suite.environments().into_iter().map(Into::into).collect(),
        keep_order: true,
        ..Plan::default()
    };
    let request = Request {
        recorder: project.runner,
        root: project.root.clone(),
        sources: files::sources(&project.root, &provenance.sources)?,
        command: project.command.clone(),
        folder: project.folder.clone(),
        plan: Some(plan),
        output: Output::Hidden,
    };
    let run = record::record(&request, &project.file_index, &Silent)?;
    ensure!(!run.observed.was_interrupted, "the check was interrupted.");
    record::require_a_runner(&run.observed, project.runner)?;

    let (alone, places) = (&run.suite, run.suite.tests_by_id());
    let (mut twins, mut originals, mut needs_others) = (Vec::new(), tests.to_vec(), false);
    for &test in tests {
        let own = suite.test_id(test);
        let found = places.get(own).map(|&twin| vec![twin]).unwrap_or_else(|| {
            // A case whose id is new in each run can only be compared with all cases of its function.
            originals.extend(cases_that_ran(suite, own));
            cases_that_ran(alone, own)
        });
        let has_passed = |&twin: &TestId| alone.tests[twin].outcome == Some(Outcome::Passed);
        needs_others |= suite.tests[test].outcome == Some(Outcome::Passed) && !found.iter().any(has_passed);
        twins.extend(found);
    }
    let (touched, selecting) = (dependencies(alone, &twins), dependencies(suite, &originals));
    Ok(Finding {
        id: id.into(),
        touched: touched.len(),
        selecting: selecting.len(),
        leaks: touched.difference(&selecting).cloned().collect(),
        needs_others,
    })
}

fn cases_that_ran(suite: &Suite, id: &str) -> Vec<TestId> {
    let function = TestName::of(id).function_id;
    let ran = suite.all_tests().filter(|&test| suite.tests[test].run_order.is_some());
    ran.filter(|&test| TestName::of(suite.test_id(test)).function_id == function).collect()
}

/// All that the tests depend on, themselves or through shared work, in words that are the same in any recording.
fn dependencies(suite: &Suite, tests: &[TestId]) -> BTreeSet<String> {
    let runs = |method: &MethodId| format!("runs {}", suite.method_id(*method));
    let mut found = BTreeSet::from_iter(tests.iter().flat_map(|&test| suite.methods_run(test)).map(runs));
    let mut ahead = Vec::from_iter(tests.iter().map(|&test| &suite.tests[test].dependencies));
    let mut seen = FixedBitSet::with_capacity(suite.recording.shared_work.len());
    while let Some(dependencies) = ahead.pop() {
        found.extend(dependencies.reads.iter().map(|path| format!("reads {path}")));
        let asked = dependencies
            .inputs
            .iter()
            .filter(|input| matches!(input.kind, InputKind::Variable | InputKind::Path | InputKind::Program));
        found.extend(asked.map(|input| format!("{} {}", input.kind.meaning(), input.name)));
        for &id in dependencies.relies_on.iter().filter(|id| !seen.put(id.index())) {
            let work = &suite.recording.shared_work[id];
            found.extend(work.runs.iter().map(runs));
            found.extend(work.key.name_if(WorkKind::Import).map(|path| format!("loads {path}")));
            ahead.push(&work.dependencies);
        }
    }
    found
}
