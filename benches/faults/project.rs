//! A copy of a project, and plain pytest as the judge of what fails in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell;

pub struct Project {
    scratch: tempfile::TempDir,
    pub arguments: Vec<String>,
}

pub fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Project {
    pub fn copy(folder: &Path, arguments: &[String]) -> Result<Self> {
        let project = Self { scratch: tempfile::tempdir()?, arguments: arguments.to_vec() };
        shell::command(folder, r#"cp -R . "$1" && rm -rf "$1/.whytest""#).arg(project.root()).status()?;
        std::fs::write(project.scratch.path().join("failures.py"), include_str!("failures.py"))?;
        Ok(project)
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    pub fn text(&self, script: &str) -> Result<String> {
        let output =
            shell::command(&self.root(), script).args(&self.arguments).env("PYTHONHASHSEED", "0").output()?;
        ensure!(output.status.success(), "{script} has failed");
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn json(&self, script: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.text(script)?)?)
    }

    /// Runs the whole suite. Of the dataset's tests that had not failed, it returns those that do.
    pub fn failures(&self, dataset: &Value) -> Result<BTreeSet<String>> {
        let tests = list(dataset, "tests");
        let slowest = tests.iter().filter_map(|test| test["seconds"].as_f64()).fold(0.0, f64::max);
        self.text(&format!(
            r#"echo '""' > ../failed; ulimit -v 4000000; FAILURES="$PWD/../failed" PYTHONPATH="$PYTHONPATH:$PWD/.." $PY -m pytest -p failures --timeout={} --tb=native --continue-on-collection-errors "$@" || true"#,
            (3.0 * slowest).max(1.0)
        ))?;
        let failed: Vec<String> =
            self.text("cat ../failed")?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let has_failed = |id: &&str| {
            failed.iter().any(|name| name.is_empty() || name == id || id.starts_with(&format!("{name}::")))
        };
        let sound = tests.iter().filter(|test| !matches!(word(&test["outcome"]), "failed" | "error"));
        Ok(sound.map(|test| word(&test["id"])).filter(has_failed).map(str::to_owned).collect())
    }

    /// Python trusts a compiled file whose source has the same size and second.
    pub fn forget_compiled(&self, file: &str) -> Result<()> {
        let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
        self.text(&format!("rm -f '{folder}/__pycache__/{}'*", name.trim_end_matches("py"))).map(drop)
    }
}
