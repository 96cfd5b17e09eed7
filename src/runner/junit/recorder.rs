//! Starts the agent in every JVM of the command.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::build::{self, BUILD_FILES};
use super::{JUnit, agent};
use crate::language::file_name;
use crate::language::java::{Java, syntax};
use crate::language::syntax::Syntax;
use crate::runner::plan::Plan;
use crate::runner::record::{Observed, Recorder, Request, RunContext, RunnerWords, Sources};
use crate::workspace::{Environment, Library, Toolchain, files};

const OPTIONS: &str = "JAVA_TOOL_OPTIONS";

impl Recorder for JUnit {
    fn words(&self) -> &'static RunnerWords {
        &RunnerWords {
            runner: "JUnit",
            oldest: "Java 17",
            requirement: "It must run JUnit 4, 5 or 6, and pass on JAVA_TOOL_OPTIONS.",
            other_id_folder: "gave the tests other ids than when it was recorded.\n  Record again.",
            instead_of_seeding: "Add a mutation report: whytest import .whytest mutations.xml -o .whytest",
            after_crash: "Find the test that ends its JVM.",
        }
    }

    fn prepare(&self, command: &mut Command, context: &RunContext<'_>) -> Result<Sources> {
        let (RunContext { scratch, request, file_index, .. }, root) = (*context, &context.request.root);
        let is_named = |path: &str| request.sources.iter().any(|source| root.join(path).starts_with(source));
        let is_own = |path: &&String| {
            Java.is_source(path) && (request.sources.is_empty() || Java.is_test_code(path) || is_named(path))
        };
        let texts = file_index.paths.iter().filter(is_own);
        let sources: Sources =
            texts.filter_map(|path| Some((path.clone(), files::text(&files::at(root, path))?))).collect();
        ensure!(
            !sources.is_empty(),
            "there is no Java source here.\n  Record from the project's top folder."
        );
        ensure!(
            root.to_str().is_some(),
            "the path {} is not UTF-8, so Java cannot name the files in it.\n  Rename the folder.",
            files::escape(root)
        );
        let home = agent::home(scratch, request)?;
        write(&scratch.join("project"), project(context, &home, &sources))?;
        if let Some(plan) = &request.plan {
            write(&scratch.join("plan"), plan_records(plan))?;
        }
        let own = format!("\"-javaagent:{}={},\"", home.join(agent::JAR).display(), scratch.display());
        command.env(OPTIONS, std::env::var(OPTIONS).map_or(own.clone(), |usual| format!("{usual} {own}")));
        Ok(sources)
    }

    fn is_started_by_a_build(&self) -> bool {
        true
    }

    fn environment(&self, observed: &Observed, request: &Request) -> Environment {
        let mut environment =
            self.inspect(&request.command, &request.folder, &request.root).unwrap_or_default().0;
        for (name, version) in observed.report.iter().flat_map(|report| &report.versions) {
            environment
                .libraries
                .insert(name.clone(), Library { version: version.clone(), ..Library::default() });
        }
        environment
    }
}

/// A key and two values, as the agent reads them.
type AgentSetting = [String; 3];

fn record(key: &str, value: impl ToString) -> AgentSetting {
    [key.into(), value.to_string(), String::new()]
}

fn write(file: &Path, records: Vec<AgentSetting>) -> Result<()> {
    std::fs::write(file, records.concat().join("\0")).context("the agent's settings cannot be written")
}

fn project(context: &RunContext<'_>, home: &Path, sources: &Sources) -> Vec<AgentSetting> {
    let mut records =
        vec![record("root", context.request.root.join("").display()), record("agent", home.display())];
    records.push(record("module", ""));
    for (path, name) in &context.file_index.outside {
        records.push(["link".into(), files::escape(path), name.clone()]);
    }
    records.extend(sources.keys().filter(|path| Java.is_test_code(path)).map(|path| record("test", path)));
    for path in &context.file_index.paths {
        let name = file_name(path);
        if BUILD_FILES.contains(&name) || name.ends_with(".gradle") || name.ends_with(".gradle.kts") {
            let text = files::text(&files::at(&context.request.root, path)).unwrap_or_default();
            records.extend(build::variables_in(&text).map(|variable| record("variable", variable)));
        }
        records.push(match sources.get(path) {
            Some(text) => ["source".into(), path.clone(), syntax::package_folder(text) + name],
            None if BUILD_FILES[..3].contains(&name) => record("module", &path[..path.len() - name.len()]),
            None => record("file", path),
        });
    }
    records
}

/// A build has many JVMs, of which none knows all tests. So the choice is made beforehand, among the known ones.
fn plan_records(plan: &Plan) -> Vec<AgentSetting> {
    let known = Vec::from_iter(plan.order.iter().map(|(test, _)| test.as_str()));
    let chosen = BTreeSet::from_iter(plan.choose(&known, 1));
    let mut records = Vec::new();
    for (place, test) in known.iter().enumerate() {
        records.push(record(if chosen.contains(&place) { "run" } else { "skip" }, test));
    }
    records.extend(plan.skip.iter().map(|test| record("skip", test)));
    records.extend(plan.unneeded_files.iter().map(|path| record("unneeded", path)));
    records.extend(plan.describe.iter().chain(&plan.new_files).map(|path| record("edited", path)));
    records.extend(plan.budget.map(|seconds| record("budget", seconds)));
    records.extend([record("keep-order", plan.keep_order), record("fail-fast", plan.fail_fast)]);
    records.push(["shard".into(), plan.shard.own.to_string(), plan.shard.count.to_string()]);
    records
}
