//! The Python recorder and seeder: unpacked for one run, and found by each process through `PYTHONPATH`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::command_line::CommandLine;
use super::{PythonRunner, interpreter};
use crate::runner::assets::{digest, unpack};
use crate::runner::record::{Observed, Recorder, Request, RunContext, RunnerWords, Sources};
use crate::workspace::{Environment, files, machine_cache};

/// tox and nox name the environment of each command in these.
const ENVIRONMENT_NAMES: [&str; 2] = ["TOX_ENV_NAME", "NOX_CURRENT_SESSION"];
const FOLDER: &str = "python";
static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/python");

/// Puts whytest's Python on the command's path. Returns a digest of it.
pub(super) fn install(command: &mut Command, scratch: &Path) -> Result<String> {
    let folder = scratch.join(FOLDER);
    unpack(&FILES, &folder)?;
    let version = digest(&FILES);
    // Without it, Python only takes longer to start.
    #[cfg(unix)]
    let _ = machine_cache::entry(&version).map(|cache| share_bytecode(&FILES, &folder, &cache));
    let usual = std::env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
    let paths = [folder].into_iter().chain(usual.iter().flat_map(std::env::split_paths));
    command.env("PYTHONPATH", std::env::join_paths(paths)?);
    Ok(version)
}

/// Lets all runs of one version of the recorder share its compiled files. Python checks those against the sources' times.
#[cfg(unix)]
fn share_bytecode(files: &Dir<'_>, folder: &Path, cache: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;

    use crate::store::output::restrict_to_owner;

    for file in files.files() {
        let source = folder.join(file.path());
        std::fs::File::open(&source)?.set_modified(std::time::UNIX_EPOCH)?;
        // Python gives a compiled file the permissions of its source.
        restrict_to_owner(&source)?;
    }
    let compiled = files.path().join("__pycache__");
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(cache.join(&compiled))?;
    std::os::unix::fs::symlink(cache.join(&compiled), folder.join(&compiled))?;
    files.dirs().try_for_each(|inner| share_bytecode(inner, folder, cache))
}

/// For the root, each named source and each linked place outside: a key, its real path and its name.
fn places(RunContext { request, file_index, .. }: &RunContext<'_>) -> String {
    let mut places = vec![["root".into(), files::escape(&request.root), ".".into()]];
    for (path, name) in &file_index.outside {
        places.push(["link".into(), files::escape(path), name.clone()]);
    }
    for source in &request.sources {
        places.push(["source".into(), files::escape(source), files::relative(source, &request.root)]);
    }
    places.concat().join("\0")
}

const PYTEST: RunnerWords = RunnerWords {
    runner: "pytest",
    oldest: "Python 3.10",
    requirement: "It must run pytest, unittest or Django's runner, pass on PYTHONPATH and WHYTEST_*, and not give Python -E, -I or -S.",
    other_id_folder: "took another folder for its rootdir than when it was recorded, so the tests have other ids.\n  Run from the project's top folder, give pytest --rootdir, or record again.",
    after_crash: "With pytest-xdist's -n 1, a test that crashes costs only itself.",
    instead_of_seeding: "Record the same tests with pytest, and seed that recording.",
};
const UNITTEST: RunnerWords = RunnerWords {
    runner: "unittest",
    other_id_folder: "gave the tests other ids than when it was recorded.\n  Record again.",
    after_crash: "Find the test that ends its process.",
    ..PYTEST
};

impl Recorder for PythonRunner {
    fn words(&self) -> &'static RunnerWords {
        match self {
            Self::Pytest => &PYTEST,
            Self::Unittest => &UNITTEST,
        }
    }

    fn refusal(&self, command: &[String]) -> Option<String> {
        CommandLine::new(command).refusal()
    }

    fn prepare(&self, command: &mut Command, context: &RunContext<'_>) -> Result<Sources> {
        let RunContext { scratch, socket, request, is_spare, .. } = *context;
        let version = install(command, scratch)?;
        std::fs::write(scratch.join("project"), places(context))
            .context("the recorder's settings cannot be written")?;
        // If whytest itself runs in such an environment, the run is a plain one.
        let names = ENVIRONMENT_NAMES.into_iter().filter(|name| std::env::var_os(name).is_none());
        let plan = match (is_spare, &request.plan) {
            (true, _) => "awaited",
            (_, Some(_)) => "ready",
            _ => "",
        };
        command
            .env("WHYTEST_RECORDER", version)
            .env("WHYTEST_SOCKET", socket)
            .env("WHYTEST_PLAN", plan)
            .env("WHYTEST_ENVIRONMENT", Vec::from_iter(names).join(" "))
            .env_remove("WHYTEST_COPY")
            .env_remove("WHYTEST_CHILDREN")
            .env_remove("WHYTEST_TESTING");
        Ok(Sources::new())
    }

    fn files_of_command(&self, request: &Request) -> Vec<String> {
        let found = CommandLine::new(&request.command).file(&request.folder).into_iter();
        found.map(|path| files::relative(&request.folder.join(path), &request.root)).collect()
    }

    fn is_loaded_with_its_folder(&self, path: &str) -> bool {
        super::configuration::is_conftest(path)
    }

    fn has_environments(&self, command: &[String]) -> bool {
        CommandLine::new(command).environment_tool().is_some()
    }

    /// A wrapper may build or install the project first.
    fn can_wait(&self, request: &Request) -> bool {
        interpreter::interpreter(&request.command, &request.folder).is_some()
    }

    fn environment(&self, observed: &Observed, request: &Request) -> Environment {
        interpreter::learn(observed, request)
    }
}
