//! What one run of a command has shown, besides its tests' traces.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitStatus;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::process::{Collector, Ending, Process, RunnerReport};
use super::races::FileState;
use crate::model::suite::Outcome;
use crate::workspace::with_folders;

/// Told as it happens.
pub(crate) enum News<'a> {
    /// So many tests will run.
    Planned(usize),
    /// A test or a collector has ended. A failure has output.
    Result(&'a str, Outcome, Duration, &'a str),
    /// The command has ended, and only whytest's own work is left.
    Exited,
}

pub(crate) type Listener<'a> = &'a (dyn Fn(News<'_>) + Sync);

pub(crate) struct Collected {
    /// In the runner's own order.
    pub place: usize,
    /// By the command itself.
    pub is_left_out: bool,
}

pub(crate) struct Observed {
    pub status: ExitStatus,
    /// `None` if no runner lived to its end.
    pub report: Option<RunnerReport>,
    pub was_interrupted: bool,
    pub met_old_runtime: bool,
    /// Whether any of the project's code began to load.
    pub met_project: bool,
    pub collectors: BTreeMap<String, Collector>,
    pub collected: FxHashMap<String, Collected>,
    written: BTreeSet<String>,
    /// Each file that was read, with the states in which it was found.
    pub(super) seen: BTreeMap<String, Vec<FileState>>,
}

impl Observed {
    pub(super) fn new(
        processes: &[Process],
        status: ExitStatus,
        was_interrupted: bool,
        met_old_runtime: bool,
    ) -> Self {
        let all = || processes.iter().filter_map(|process| process.report.as_ref());
        let has_build_failed = !status.success() && all().any(|report| report.is_in_a_build);
        let endings = all().map(|report| report.ending).chain(has_build_failed.then_some(Ending::Stopped));
        let ending = endings.max().unwrap_or_default();
        let report = all().min_by_key(|report| report.is_worker).map(|first| RunnerReport {
            ending,
            loaded: all().flat_map(|report| report.loaded.clone()).collect(),
            installed: all().flat_map(|report| report.installed.clone()).collect(),
            ..first.clone()
        });
        let mut collectors = BTreeMap::new();
        for (id, one) in processes.iter().flat_map(|process| &process.collectors) {
            let joined = collectors.entry(id.clone()).or_insert_with(|| one.clone());
            joined.children.extend(one.children.iter().cloned());
            joined.outcome = if one.outcome.is_failure() { one.outcome } else { joined.outcome };
        }
        let mut seen: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (path, states) in processes.iter().flat_map(|process| &process.seen) {
            seen.entry(path.clone()).or_default().extend_from_slice(states);
        }
        Self {
            status,
            seen,
            was_interrupted: was_interrupted
                || report.as_ref().is_some_and(|report| report.ending == Ending::Interrupted),
            report,
            met_old_runtime,
            met_project: processes
                .iter()
                .any(|process| !process.files.is_empty() || process.activities.has_reads()),
            collectors,
            collected: (processes.iter().flat_map(|process| process.collected.iter().cloned().enumerate()))
                .map(|(place, (id, is_left_out))| (id, Collected { place, is_left_out }))
                .collect(),
            written: processes.iter().flat_map(|process| process.written.iter().cloned()).collect(),
        }
    }

    /// Whether the tests themselves wrote, made or removed it, or a folder that holds it.
    pub fn has_written(&self, path: &str) -> bool {
        with_folders(path).any(|place| self.written.contains(place))
    }

    pub fn ending(&self) -> Option<Ending> {
        self.was_interrupted
            .then_some(Ending::Interrupted)
            .or(self.report.as_ref().map(|report| report.ending))
    }

    /// Whether a test, or a file or class of them, has turned out not to exist under this id.
    pub fn has_vanished(&self, id: &str) -> bool {
        // Where cases are found only as they run, their function is a collector, whose id ends in `[`.
        let cases =
            id.match_indices('[').map(|(at, _)| at + 1).filter(|&end| !id[end..].starts_with(']')).take(1);
        let mut ends =
            Vec::from_iter(id.match_indices("::").map(|(at, _)| at).chain(cases).chain([id.len()]));
        ends.sort_unstable();
        let is_gone_from = |(index, &end): (usize, &usize)| {
            self.collectors.get(&id[..end]).is_some_and(|collector| {
                let has_way = ends[index + 1..].iter().any(|&end| collector.children.contains(&id[..end]));
                !collector.outcome.is_failure() && !has_way
            })
        };
        let has_cases = self.collectors.contains_key(&format!("{id}["));
        !self.collected.contains_key(id) && (has_cases || ends.iter().enumerate().any(is_gone_from))
    }
}
