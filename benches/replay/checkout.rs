//! A clone of the project in which one tool runs, and keeps its state.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::Options;

/// Folders with an `__init__.py` that are not the project's package.
const NOT_PACKAGES: &[&str] = &["test", "tests", "testing", "docs", "examples", "benchmarks"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Full,
    Whytest,
    Testmon,
}

pub struct Checkout<'a> {
    pub tool: Tool,
    options: &'a Options,
    /// Holds the clone, and the benchmark's own files beside it.
    scratch: tempfile::TempDir,
    root: PathBuf,
}

pub struct Run {
    pub tests: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    pub seconds: f64,
    /// It got to the end, with or without failures.
    pub has_ended: bool,
    pub has_passed: bool,
    pub output: String,
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    output_of(Command::new("git").args(arguments).current_dir(folder).env("GIT_NO_LAZY_FETCH", "1"))
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A bare name is left for `PATH` to find. A link is not followed, as that would leave a virtual environment.
fn program(path: &Path) -> Result<PathBuf> {
    Ok(if path.components().count() == 1 { path.to_owned() } else { std::path::absolute(path)? })
}

impl<'a> Checkout<'a> {
    pub fn new(tool: Tool, options: &'a Options) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().canonicalize()?.join("project");
        git(
            &options.folder,
            &["clone", "--quiet", "--shared", "--no-checkout", ".", &root.to_string_lossy()],
        )?;
        std::fs::create_dir(scratch.path().join("plugin"))?;
        std::fs::write(scratch.path().join("plugin/replay_results.py"), include_str!("replay_results.py"))?;
        Ok(Self { tool, options, scratch, root })
    }

    pub fn switch_to(&self, commit: &str) -> Result<()> {
        git(&self.root, &["checkout", "--quiet", "--force", commit])?;
        if self.tool == Tool::Full { self.require_own_code() } else { Ok(()) }
    }

    pub fn run(&self) -> Result<Run> {
        let results = self.scratch.path().join("results");
        std::fs::write(&results, "")?;
        let python = program(&self.options.python)?;
        let mut command = match self.tool {
            Tool::Whytest => {
                let mut command = self.command(&program(&self.options.whytest)?)?;
                command.args(["run", "--format", "jsonl", "--"]).arg(python);
                command
            }
            Tool::Full | Tool::Testmon => self.command(&python)?,
        };
        command.args(["-m", "pytest", "-q", "--continue-on-collection-errors"]).args(&self.options.arguments);
        if self.tool != Tool::Whytest {
            command.args(["-p", "replay_results"]).env("REPLAY_RESULTS", &results);
        }
        if self.tool == Tool::Testmon {
            command.args(["--testmon", "--testmon-forceselect"]);
        }

        let start = Instant::now();
        let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
        let seconds = start.elapsed().as_secs_f64();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let lines =
            if self.tool == Tool::Whytest { stdout.to_string() } else { std::fs::read_to_string(results)? };
        let (mut tests, mut failed) = (BTreeSet::new(), BTreeSet::new());
        for line in lines.lines() {
            let event: Value = serde_json::from_str(line)?;
            let Some(test) = event["test"].as_str() else { continue };
            tests.insert(test.to_owned());
            if event["outcome"] == "failed" || event["outcome"] == "error" {
                failed.insert(test.to_owned());
            }
        }
        // pytest exits with 5 if it has no test to run.
        let has_passed = matches!(output.status.code(), Some(0 | 5));
        let has_ended = has_passed || output.status.code() == Some(1);
        Ok(Run { tests, failed, seconds, has_ended, has_passed, output: format!("{stdout}{stderr}") })
    }

    /// Runs the commit's tests on its parent's package, and then puts the files and the tool's state back.
    /// `None` if the commit left the package alone.
    pub fn run_undone(&self, commit: &str) -> Result<Option<Run>> {
        let (parent, folder) = (format!("--source={commit}^"), self.import_folder());
        for package in self.packages()? {
            let path = folder.join(package);
            git(&self.root, &["restore", "--staged", "--worktree", &parent, "--", &path.to_string_lossy()])?;
        }
        if git(&self.root, &["diff", "--cached", "--name-only"])?.is_empty() {
            return Ok(None);
        }
        self.shell("mkdir ../kept; for state in .whytest .testmondata*; do [ ! -e $state ] || cp -Rp $state ../kept; done")?;
        let run = self.run()?;
        self.shell("rm -rf .whytest .testmondata*; cp -Rp ../kept/. .; rm -r ../kept")?;
        // Python takes a file of the same size and the same second for the one that it has compiled.
        std::thread::sleep(Duration::from_secs(1));
        git(&self.root, &["reset", "--quiet", "--hard"])?;
        Ok(Some(run))
    }

    fn shell(&self, script: &str) -> Result<String> {
        output_of(Command::new("sh").args(["-ec", script]).current_dir(&self.root))
    }

    /// The clone comes before any installed copy of the project, whose metadata is still found.
    fn command(&self, program: &Path) -> Result<Command> {
        let mut folders = vec![self.import_folder()];
        if self.tool != Tool::Whytest {
            folders.push(self.scratch.path().join("plugin"));
        }
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PYTHONPATH", std::env::join_paths(folders)?);
        command.env("PYTHONHASHSEED", "0").env_remove("PYTHONDONTWRITEBYTECODE");
        command.env("XDG_CACHE_HOME", self.scratch.path().join("cache"));
        Ok(command)
    }

    fn import_folder(&self) -> PathBuf {
        let source = self.root.join("src");
        if source.is_dir() { source } else { self.root.clone() }
    }

    fn packages(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in std::fs::read_dir(self.import_folder())? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().join("__init__.py").is_file() && !NOT_PACKAGES.contains(&name.as_str()) {
                names.push(name);
            }
        }
        ensure!(!names.is_empty(), "the project has no package at its root or in src/");
        Ok(names)
    }

    fn require_own_code(&self) -> Result<()> {
        let script = "import importlib.util, sys\nfor name in sys.argv[1:]: print(importlib.util.find_spec(name).origin)";
        let mut python = self.command(&program(&self.options.python)?)?;
        for origin in output_of(python.args(["-c", script]).args(self.packages()?))?.lines() {
            ensure!(
                Path::new(origin).starts_with(&self.root),
                "Python imports {origin}, and not the clone's code"
            );
        }
        Ok(())
    }
}
