//! Runs a test command under a recorder, and makes a suite of what its processes report.

mod activity;
mod assemble;
mod catalogue;
mod files;
mod flow;
mod imports;
mod python;
mod replay;
mod stream;
mod supervise;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail};

use self::stream::{Ending, Process};
use crate::suite::{Provenance, Suite};
use crate::text::{counted, quoted};

pub(crate) struct Request {
    /// Canonical, as are the sources.
    pub root: PathBuf,
    pub sources: Vec<PathBuf>,
    pub command: Vec<OsString>,
}

pub(crate) struct Recorded {
    pub suite: Suite,
    pub status: ExitStatus,
}

/// `on_exit` hears when the command has ended, and only whytest's own work is left.
pub(crate) fn record(request: &Request, on_exit: impl FnOnce()) -> Result<Recorded> {
    let scratch =
        tempfile::Builder::new().prefix("whytest").tempdir().context("no temporary folder can be made")?;
    let socket = scratch.path().join("socket");
    let mut command = Command::new(&request.command[0]);
    command.args(&request.command[1..]);
    python::prepare(&mut command, scratch.path(), &socket, request)?;
    let (status, catalogue, processes) = supervise::run(command, &socket, on_exit)?;
    check_run(&processes, status, python::met_old_version(scratch.path()))?;
    let facts = processes.iter().filter_map(|process| process.facts.as_ref());
    let installed: Vec<_> = facts.clone().flat_map(|facts| facts.installed.clone()).collect();
    let provenance = Provenance {
        command: request
            .command
            .iter()
            .map(|word| files::portable_word(&word.to_string_lossy(), &request.root))
            .collect(),
        sources: request.sources.iter().map(|source| files::relative(source, &request.root)).collect(),
        runtime: facts.clone().map(|facts| facts.runtime.clone()).next().unwrap_or_default(),
        packages: facts.flat_map(|facts| facts.packages.clone()).collect(),
    };
    let suite = assemble::suite(catalogue, processes, &request.root, provenance)?;
    check_code(&suite, &installed, request)?;
    Ok(Recorded { suite, status })
}

fn check_run(processes: &[Process], status: ExitStatus, met_old_python: bool) -> Result<()> {
    let has_ending = |ending| {
        processes.iter().any(|process| process.facts.as_ref().is_some_and(|facts| facts.ending == ending))
    };
    let has_tests = processes.iter().any(|process| !process.tests.is_empty());
    let failed: Vec<_> = processes.iter().flat_map(|process| &process.uncollected).collect();
    if has_ending(Ending::Interrupted) {
        bail!("the run was interrupted.");
    } else if has_ending(Ending::Broken) {
        bail!("pytest stopped with an internal error.");
    } else if has_ending(Ending::Finished) && has_tests {
        Ok(())
    } else if has_tests {
        bail!(
            "pytest ended before its last test did ({status}).\n  With pytest-xdist's -n 1, a test that crashes costs only itself."
        );
    } else if let Some(first) = failed.first() {
        bail!(
            "no test ran: {} could not be collected.\n  Mend the error above, and record again.",
            quoted(first)
        );
    } else if has_ending(Ending::Finished) {
        bail!("no test ran.\n  Check that the same command runs tests without whytest.");
    } else if met_old_python {
        bail!(
            "no test was recorded: the command's Python is older than 3.10.\n  Run the tests with Python 3.10 or later."
        );
    } else if status.success() {
        bail!(
            "no test was recorded: the command started no pytest that loaded the recorder.\n  It must run pytest, pass on PYTHONPATH and WHYTEST_*, and not give Python -E, -I or -S."
        );
    } else {
        bail!(
            "no test ran: the command failed ({status}) before pytest began, or ran pytest without the recorder.\n  Mend any error above. A wrapper must pass on PYTHONPATH and WHYTEST_*."
        );
    }
}

fn check_code(suite: &Suite, installed: &[String], request: &Request) -> Result<()> {
    let is_test_file = |path: &str| {
        suite.methods.iter().any(|method| method.is_test_code && method.file.as_deref() == Some(path))
    };
    let mut imported = suite.recording.setups.iter().filter_map(|setup| setup.id.strip_prefix("import "));
    let runs_code =
        suite.all_methods().any(|method| !suite.methods[method].is_test_code && suite.is_tested(method));
    let is_source = |path: &str| {
        !is_test_file(path)
            && !Path::new(path).ends_with("conftest.py")
            && suite.recording.source(path).is_some_and(|text| !text.trim().is_empty())
    };
    if runs_code || (installed.is_empty() && imported.any(is_source)) {
        return Ok(());
    }
    let tests = counted(suite.tests.len(), "test");
    match installed.first() {
        Some(module) => bail!(
            "no project code was recorded: the {tests} imported {} from an installed copy.\n  Install the project with `pip install -e .`, or name the copy with --source.",
            quoted(module)
        ),
        None if request.sources.is_empty() => bail!(
            "no project code was recorded: the {tests} imported none from this folder.\n  Record from the project's top folder, or name its code with --source."
        ),
        None => bail!(
            "no project code was recorded: the {tests} imported nothing that --source names.\n  Name the folder that they import it from."
        ),
    }
}
