//! One copy and its runner: runs tests on it, with a fault or without, through crashes and hangs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::copy::{Copy, Original};
use super::server::{Event, Server, Trial};
use crate::model::names::TestName;
use crate::model::names::is_under;
use crate::model::suite::{Provenance, Suite};
use crate::runner::project::Project;
use crate::util::ids::TestId;
use crate::workspace::files;

/// A step may take so many times its usual time, and a grace besides.
const SLOWDOWN: u32 = 10;
/// The least graces: in processor time, on the clock, and on the clock once the fault has hung a test.
const GRACES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(1)];
/// So many lines of the runner's output go into a message.
const LAST_LINES: usize = 15;

/// What all workers share.
pub(super) struct Site<'a> {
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
    pub lead_in: Duration,
}

/// What is run.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub tests: &'a [TestId],
    /// A file's path from the root, and its text with a fault.
    pub mutant: Option<(&'a str, &'a str)>,
    /// With these there are time limits.
    pub usual: Option<&'a Outcomes>,
    pub is_reversed: bool,
}

pub(super) struct Worker<'a> {
    site: &'a Site<'a>,
    home: PathBuf,
    copy: Copy<'a>,
    server: Option<Server<'a>>,
    /// How long the first runner took to start.
    start_time: Option<Duration>,
}

impl<'a> Worker<'a> {
    pub fn new(site: &'a Site<'a>, home: PathBuf) -> Self {
        Self {
            copy: Copy::new(&site.original, home.join("copy")),
            site,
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
            let path = files::at(&self.site.project.root, path);
            is_loaded_early = {
                let own = self.copy.of(&path);
                self.server()?.loaded.contains(&own)
            };
            self.server.take_if(|_| is_loaded_early);
            self.copy.write(&path, text)?;
        }
        let (mut outcomes, mut waiting) = (Outcomes::default(), task.tests.to_vec());
        while !waiting.is_empty() {
            waiting = self.attempt(Task { tests: &waiting, ..task }, &mut outcomes)?;
        }
        self.server.take_if(|_| is_loaded_early);
        Ok(outcomes)
    }

    /// The end of what the runner has written during the last task.
    pub fn last_words(&self) -> String {
        let log = crate::workspace::files::text(&self.home.join("log")).unwrap_or_default();
        let log = log.replace(&*self.copy.top.to_string_lossy(), "");
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("\n  | {line}")).collect()
    }

    fn server(&mut self) -> Result<&mut Server<'a>> {
        if !self.server.as_ref().is_some_and(Server::is_alive) {
            let (socket, started) = (self.home.join("socket"), Instant::now());
            let mut command = super::start::command(self.site.project, &self.copy, &self.home, &socket)?;
            let log = File::options().append(true).open(self.home.join("log"))?;
            command.env("TMPDIR", self.home.join("tmp")).stdout(log.try_clone()?).stderr(log);
            let patience = self.start_time.map(|usual| usual * SLOWDOWN + GRACES[1]);
            self.server = Some(Server::start(command, &socket, patience, self.site.stop)?);
            self.start_time.get_or_insert(started.elapsed());
        }
        self.server.as_mut().context("there is no runner")
    }

    fn trial(&self, task: Task<'_>, grace: Duration) -> Trial<'a> {
        let Site { suite, provenance, project, .. } = *self.site;
        let function = |id: &'a str| TestName::of(id).function_id;
        let ids: FxHashSet<_> = task.tests.iter().map(|&test| suite.test_id(test)).collect();
        let functions: FxHashSet<_> = ids.iter().map(|id| function(id)).collect();
        let others = || suite.tests.iter().map(|test| test.id.as_str()).filter(|id| !ids.contains(id));
        let mut unneeded: BTreeSet<_> =
            others().filter(|_| !project.settings.keep_order).map(|id| provenance.file_of(id)).collect();
        functions.iter().for_each(|id| _ = unneeded.remove(&provenance.file_of(id)));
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

    /// One process. Returns the tests that its early end has left unrun, which are fewer than it was given.
    fn attempt(&mut self, task: Task<'_>, outcomes: &mut Outcomes) -> Result<Vec<TestId>> {
        // Work that is done once falls to whichever test comes first.
        let slowest = task.usual.and_then(|usual| usual.passed.values().max().copied()).unwrap_or_default();
        let [computing, waiting, _] = GRACES.map(|least| least.max(slowest * 3));
        let (trial, suite) = (self.trial(task, computing), self.site.suite);
        let server = self.server()?;
        let (started, mut unrun, mut current) = (Instant::now(), None::<BTreeSet<TestId>>, None);
        server.begin(&trial)?;
        let is_hung = loop {
            let patience = task.usual.map(|usual| match current.and_then(|test| usual.passed.get(&test)) {
                Some(&own) => own * SLOWDOWN + if outcomes.hangs > 0 { GRACES[2] } else { waiting },
                None => usual.lead_in * SLOWDOWN + waiting,
            });
            let Some(event) = server.next(patience)? else {
                server.abort()?;
                break true;
            };
            match event {
                Event::Broken { collector } => {
                    let is_inside = |test: &&TestId| {
                        matches!(&*collector, "" | ".") || is_under(suite.test_id(**test), &collector)
                    };
                    outcomes.failed.extend(task.tests.iter().filter(is_inside));
                }
                Event::Collected { tests } => {
                    outcomes.lead_in = started.elapsed();
                    unrun = Some(tests.iter().filter_map(|&place| task.tests.get(place).copied()).collect());
                }
                Event::Start { test } => current = task.tests.get(test).copied(),
                Event::Result { test, failed, hangs, seconds } if let Some(&test) = task.tests.get(test) => {
                    match failed {
                        true => _ = outcomes.failed.insert(test),
                        false => _ = outcomes.passed.insert(test, Duration::try_from_secs_f64(seconds)?),
                    }
                    outcomes.hangs += u32::from(hangs);
                    unrun.iter_mut().for_each(|unrun| _ = unrun.remove(&test));
                    current = None;
                }
                Event::Exit => break false,
                Event::Ready { .. } | Event::Result { .. } => {}
            }
        };
        // The test that was running takes the blame. If it never came to one, all do.
        let mut unrun = unrun.unwrap_or_else(|| task.tests.iter().copied().collect());
        let has_run_some = task
            .tests
            .iter()
            .any(|test| outcomes.passed.contains_key(test) || outcomes.failed.contains(test));
        let blamed = match current {
            Some(test) => vec![test],
            None if has_run_some && unrun.len() < task.tests.len() => Vec::new(),
            None => Vec::from_iter(unrun.iter().copied()),
        };
        outcomes.hangs += if is_hung { blamed.len() as u32 } else { 0 };
        blamed.iter().for_each(|test| _ = unrun.remove(test));
        outcomes.failed.extend(blamed);
        Ok(unrun.into_iter().collect())
    }
}
