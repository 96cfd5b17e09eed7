//! Which test each call belongs to. A trace with several tests' frames is cut at them; any other is one test.

use rustc_hash::FxHashSet;

use super::nest::{Step, nest};
use super::parse::Trace;
use crate::grammar::Event;
use crate::import::input::stem;
use crate::import::names::own_name;
use crate::import::reports::{NameForm, Reports, TestRef};
use crate::import::spool::packed;
use crate::store::Problem;
use crate::util::ids::{Id, MethodId};

/// The time span of one outermost test call, with its fixtures if the runner's frames show them.
struct Window {
    frame: u32,
    thread: u32,
    start: f64,
    end: f64,
    has_calls: bool,
}

/// Splits the trace into tests, and returns how many there are.
pub(super) fn into_tests(trace: &mut Trace, reports: &mut Reports) -> Result<usize, Problem> {
    let windows = windows(trace)?;
    let name = |window: &Window| trace.frames[window.frame as usize].test.as_deref().unwrap_or_default();
    let names: FxHashSet<&str> = windows.iter().map(name).collect();
    let count = names.len();
    // Helpers such as `test_bit` are named like tests too.
    let is_named_after_one = names.iter().any(|name| own_name(name) == stem(reports.input_name()));
    if count <= 1 || is_named_after_one || !windows.iter().any(|window| window.has_calls) {
        let test = reports.test_of_this_file()?;
        reports.tests[test].alias = (count == 1).then(|| name(&windows[0]).to_owned());
        write_runs(trace, reports, |_, _, _| vec![test])?;
        return Ok(1);
    }
    let tests: Vec<TestRef> =
        windows.iter().map(|window| reports.test(NameForm::Frame, name(window))).collect::<Result<_, _>>()?;
    let test_threads: FxHashSet<u32> = windows.iter().map(|window| window.thread).collect();
    // The latest end up to each window, so that a search for those that hold a time can stop early.
    let reach: Vec<f64> = (windows.iter())
        .scan(f64::NEG_INFINITY, |latest, window| {
            *latest = latest.max(window.end);
            Some(*latest)
        })
        .collect();
    let processes = trace.processes.clone();
    write_runs(trace, reports, |thread, frame, time| {
        let begun = windows.partition_point(|window| window.start <= time);
        let holding =
            (0..begun).rev().take_while(|&at| reach[at] >= time).filter(|&at| windows[at].end >= time);
        if test_threads.contains(&thread) {
            // With a coarse clock, neighbouring tests share a moment.
            let own = holding.filter(|&at| windows[at].thread == thread);
            return own
                .min_by_key(|&at| windows[at].frame != frame)
                .map(|at| tests[at])
                .into_iter()
                .collect();
        }
        // A helper thread works for whichever tests are running, those of its own process if any are.
        let (near, far): (Vec<_>, Vec<_>) =
            holding.partition(|&at| processes[windows[at].thread as usize] == processes[thread as usize]);
        if near.is_empty() { far } else { near }.into_iter().map(|at| tests[at]).collect()
    })?;
    Ok(count)
}

/// The tests' time spans, sorted by start.
fn windows(trace: &mut Trace) -> Result<Vec<Window>, Problem> {
    let (mut windows, mut depth) = (Vec::<Window>::new(), 0_usize);
    if trace.frames.iter().all(|frame| frame.test.is_none()) {
        return Ok(windows);
    }
    nest(trace, |step, frames| {
        match step {
            Step::Call { .. } if depth > 0 => {
                depth += 1;
                if let Some(window) = windows.last_mut() {
                    window.has_calls = true;
                }
            }
            Step::Call { thread, frame, time } if frames[frame as usize].test.is_some() => {
                windows.push(Window { frame, thread, start: time, end: time, has_calls: false });
                depth = 1;
            }
            Step::Return { time } if depth > 0 => {
                depth -= 1;
                if let Some(window) = windows.last_mut() {
                    window.end = time;
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    trace.test_wrappers.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for window in &mut windows {
        let begun = trace
            .test_wrappers
            .partition_point(|wrapper| (wrapper.0, wrapper.1) <= (window.thread, window.start));
        let wrapper = trace.test_wrappers[..begun]
            .last()
            .filter(|wrapper| wrapper.0 == window.thread && wrapper.2 >= window.end);
        if let Some(&(_, start, end)) = wrapper {
            (window.start, window.end) = (start, end);
        }
    }
    windows.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(windows)
}

/// One thread's work for some tests.
struct Run {
    thread: u32,
    tests: Vec<TestRef>,
    time: f64,
    start: u64,
    depth: usize,
}

/// `owners` gives the tests of a call that lies within no run, from its thread, frame and time.
fn write_runs(
    trace: &mut Trace,
    reports: &mut Reports,
    owners: impl Fn(u32, u32, f64) -> Vec<TestRef>,
) -> Result<(), Problem> {
    let mut current: Option<Run> = None;
    let mut outside = FxHashSet::default();
    let finish = |run: Option<Run>, reports: &mut Reports| {
        let Some(run) = run else { return Ok(()) };
        reports.events.push(packed(Event::Exit))?;
        let events = run.start..reports.events.len();
        for &test in &run.tests {
            reports.tests[test].traced_runs.push((run.time, events.clone()));
        }
        Ok(())
    };
    nest(trace, |step, frames| {
        let Step::Call { thread, frame, time } = step else {
            let Some(run) = current.as_mut().filter(|run| run.depth > 0) else { return Ok(()) };
            run.depth -= 1;
            return reports.events.push(packed(Event::Return));
        };
        let method = frames[frame as usize].method.unwrap_or_default();
        if current.as_ref().is_none_or(|run| run.depth == 0) {
            let tests = owners(thread, frame, time);
            if tests.is_empty() {
                outside.insert(method);
                return Ok(());
            }
            if current.as_ref().is_none_or(|run| run.thread != thread || run.tests != tests) {
                finish(current.take(), reports)?;
                current = Some(Run { thread, tests, time, start: reports.events.len(), depth: 0 });
            }
        }
        if let Some(run) = &mut current {
            run.depth += 1;
        }
        reports.methods[method].is_class_body = false;
        reports.events.push(packed(Event::Call(MethodId::new(method))))
    })?;
    reports.outside.extend(outside);
    finish(current, reports)
}
