//! One copy and its runner: runs tests on it, with a fault or without, through crashes and hangs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::project_copy::{Original, ProjectCopy};
use super::server::{Server, Trial, TrialEvent};
use crate::model::names::{TestName, is_under};
use crate::model::suite::{Provenance, Suite};
use crate::runner::project::Project;
use crate::util::ids::TestId;
use crate::workspace::files;

/// A step may take this many times its usual time, plus a grace period.
const SLOWDOWN: u32 = 10;
/// The least grace period in processor time.
const CPU_GRACE: Duration = Duration::from_secs(1);
/// The least grace period on the clock.
const CLOCK_GRACE: Duration = Duration::from_secs(5);
/// The grace period on the clock once the fault has hung a test.
const GRACE_AFTER_HANG: Duration = Duration::from_secs(1);
/// So many lines of the runner's output go into a message.
const LAST_LINES: usize = 15;

/// What all workers share.
pub(super) struct SeedContext<'a> {
    pub suite: &'a Suite,
    pub provenance: &'a Provenance,
    pub project: &'a Project,
    pub original: Original,
    pub stop: &'a AtomicBool,
}

/// How some tests have gone. One that does not exist is in none of the lists.
#[derive(Clone, Default)]
pub(super) struct Outcomes {
    pub passed: BTreeMap<TestId, Duration>,
    pub failed: BTreeSet<TestId>,
    /// How many of those never ended.
    pub hangs: u32,
    /// The time until the first test, without starting the runner.
    pub time_to_first_test: Duration,
}

/// What is run.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub tests: &'a [TestId],
    /// A file's path from the root, and its text with a fault.
    pub mutant: Option<(&'a str, &'a str)>,
    /// The outcomes without a fault, which set the time limits. `None` means no limits.
    pub usual: Option<&'a Outcomes>,
    pub is_reversed: bool,
}

pub(super) struct SeedWorker<'a> {
    context: &'a SeedContext<'a>,
    home: PathBuf,
    copy: ProjectCopy<'a>,
    server: Option<Server<'a>>,
    /// How long the first runner took to start.
    start_time: Option<Duration>,
}

impl<'a> SeedWorker<'a> {
    pub fn new(context: &'a SeedContext<'a>, home: PathBuf) -> Self {
        Self {
            copy: ProjectCopy::new(&context.original, home.join("copy")),
            context,
            home,
            server: None,
            start_time: None,
        }
    }

    pub fn run(&mut self, task: Task<'_>) -> Result<Outcomes> {
        self.copy.restore().context("the project's copy cannot be written")?;
        _ = fs::remove_dir_all(self.home.join("tmp"));
        fs::create_dir_all(self.home.join("tmp"))?;
        File::create(self.home.join("log"))?;
        let mut is_loaded_early = false;
        if let Some((path, text)) = task.mutant {
            let path = files::at(&self.context.project.root, path);
            is_loaded_early = {
                let own = self.copy.of(&path);
                self.server()?.loaded.contains(&own)
            };
            // A runner that has already loaded the file would not see the fault.
            if is_loaded_early {
                self.server = None;
            }
            self.copy.write(&path, text)?;
        }
        let (mut outcomes, mut waiting) = (Outcomes::default(), task.tests.to_vec());
        while !waiting.is_empty() {
            waiting = self.attempt(Task { tests: &waiting, ..task }, &mut outcomes)?;
        }
        if is_loaded_early {
            self.server = None;
        }
        Ok(outcomes)
    }

    /// The end of what the runner has written during the last task.
    pub fn log_tail(&self) -> String {
        let log = crate::workspace::files::text(&self.home.join("log")).unwrap_or_default();
        let log = log.replace(&*self.copy.top.to_string_lossy(), "");
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("\n  | {line}")).collect()
    }

    fn server(&mut self) -> Result<&mut Server<'a>> {
        if !self.server.as_ref().is_some_and(Server::is_alive) {
            let (socket, started) = (self.home.join("socket"), Instant::now());
            let mut command = super::start::command(self.context.project, &self.copy, &self.home, &socket)?;
            let log = File::options().append(true).open(self.home.join("log"))?;
            command.env("TMPDIR", self.home.join("tmp")).stdout(log.try_clone()?).stderr(log);
            let timeout = self.start_time.map(|usual| usual * SLOWDOWN + CLOCK_GRACE);
            self.server = Some(Server::start(command, &socket, timeout, self.context.stop)?);
            self.start_time.get_or_insert(started.elapsed());
        }
        self.server.as_mut().context("there is no runner")
    }

    fn trial(&self, task: Task<'_>, grace: Duration) -> Trial<'a> {
        let SeedContext { suite, provenance, project, .. } = *self.context;
        let function = |id: &'a str| TestName::of(id).function_id;
        let ids: FxHashSet<_> = task.tests.iter().map(|&test| suite.test_id(test)).collect();
        let functions: FxHashSet<_> = ids.iter().map(|id| function(id)).collect();
        let others = || suite.tests.iter().map(|test| test.id.as_str()).filter(|id| !ids.contains(id));
        let mut unneeded = BTreeSet::new();
        if !project.settings.keep_order {
            unneeded.extend(others().map(|id| provenance.file_of(id)));
        }
        for id in &functions {
            unneeded.remove(&provenance.file_of(id));
        }
        let seconds = |test| Some(task.usual?.passed.get(test)?.as_secs_f64());
        Trial {
            tests: task.tests.iter().map(|test| (suite.test_id(*test), seconds(test))).collect(),
            other_cases: others().filter(|id| functions.contains(function(id))).collect(),
            unneeded_files: unneeded
                .iter()
                .map(|path| self.copy.of(&files::at(&project.root, path)))
                .filter(|path| path.is_file())
                .collect(),
            is_reversed: task.is_reversed,
            grace: grace.as_secs_f64(),
        }
    }

    /// Runs the tests in one process. If that ends early, returns the tests left to run, which are always
    /// fewer than it was given.
    fn attempt(&mut self, task: Task<'_>, outcomes: &mut Outcomes) -> Result<Vec<TestId>> {
        // Work that is done once falls to whichever test comes first.
        let slowest = task.usual.and_then(|usual| usual.passed.values().max().copied()).unwrap_or_default();
        let [computing, waiting] = [CPU_GRACE, CLOCK_GRACE].map(|least| least.max(slowest * 3));
        let (trial, suite) = (self.trial(task, computing), self.context.suite);
        let server = self.server()?;
        let (started, mut unrun, mut current) = (Instant::now(), None::<BTreeSet<TestId>>, None);
        server.begin(&trial)?;
        let is_hung = loop {
            let timeout = task.usual.map(|usual| match current.and_then(|test| usual.passed.get(&test)) {
                Some(&own) => own * SLOWDOWN + if outcomes.hangs > 0 { GRACE_AFTER_HANG } else { waiting },
                None => usual.time_to_first_test * SLOWDOWN + waiting,
            });
            let Some(event) = server.next(timeout)? else {
                server.abort()?;
                break true;
            };
            match event {
                TrialEvent::Broken { collector } => {
                    let is_inside = |test: &&TestId| {
                        matches!(&*collector, "" | ".") || is_under(suite.test_id(**test), &collector)
                    };
                    outcomes.failed.extend(task.tests.iter().filter(is_inside));
                }
                TrialEvent::Collected { tests } => {
                    outcomes.time_to_first_test = started.elapsed();
                    unrun = Some(tests.iter().filter_map(|&place| task.tests.get(place).copied()).collect());
                }
                TrialEvent::Start { test } => current = task.tests.get(test).copied(),
                TrialEvent::Result { test, failed, hangs, seconds }
                    if let Some(&test) = task.tests.get(test) =>
                {
                    if failed {
                        outcomes.failed.insert(test);
                    } else {
                        outcomes.passed.insert(test, Duration::try_from_secs_f64(seconds)?);
                    }
                    outcomes.hangs += u32::from(hangs);
                    if let Some(unrun) = &mut unrun {
                        unrun.remove(&test);
                    }
                    current = None;
                }
                TrialEvent::Exit => break false,
                TrialEvent::Ready { .. } | TrialEvent::Result { .. } => {}
            }
        };
        // If the process dies or hangs, the test that was running counts as failed. If it never reached a
        // test, all do.
        let mut unrun = unrun.unwrap_or_else(|| task.tests.iter().copied().collect());
        let has_run_some = task
            .tests
            .iter()
            .any(|test| outcomes.passed.contains_key(test) || outcomes.failed.contains(test));
        let counted_as_failed = match current {
            Some(test) => vec![test],
            None if has_run_some && unrun.len() < task.tests.len() => Vec::new(),
            None => Vec::from_iter(unrun.iter().copied()),
        };
        if is_hung {
            outcomes.hangs += counted_as_failed.len() as u32;
        }
        for test in &counted_as_failed {
            unrun.remove(test);
        }
        outcomes.failed.extend(counted_as_failed);
        Ok(unrun.into_iter().collect())
    }
}
