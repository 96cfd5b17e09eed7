//! Starts the agent in every JVM of the command, and places what it describes in the source.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::build::BUILD_FILES;
use super::{Java, agent, file_name, syntax};
use crate::language::syntax::{Syntax, own_name};
use crate::runner::record::{Imported, Plan, Recorder, Request, RunnerReport, Site, Sources, Span, Words};
use crate::workspace::{Environment, Toolchain, files};

const OPTIONS: &str = "JAVA_TOOL_OPTIONS";

impl Recorder for Java {
    fn words(&self) -> &'static Words {
        &Words {
            runner: "JUnit",
            oldest: "Java 17",
            requirement: "It must run JUnit 4, 5 or 6, and pass on JAVA_TOOL_OPTIONS.",
            after_crash: "Find the test that ends its JVM.",
            imports: "uses",
            import: "loading",
        }
    }

    fn prepare(&self, command: &mut Command, site: &Site<'_>) -> Result<Sources> {
        let (Site { scratch, request, file_index, .. }, root) = (*site, &site.request.root);
        let is_named = |path: &str| request.sources.iter().any(|source| root.join(path).starts_with(source));
        let is_own = |path: &&String| {
            self.is_source(path) && (request.sources.is_empty() || self.is_test_code(path) || is_named(path))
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
            files::spell(root)
        );
        let home = agent::home(scratch)?;
        write(&scratch.join("project"), project(site, &home, &sources))?;
        request.plan.iter().try_for_each(|plan| write(&scratch.join("plan"), terms(plan)))?;
        let own = format!("\"-javaagent:{}={},\"", home.join(agent::JAR).display(), scratch.display());
        command.env(OPTIONS, std::env::var(OPTIONS).map_or(own.clone(), |usual| format!("{usual} {own}")));
        Ok(sources)
    }

    fn environment(&self, _: &RunnerReport, request: &Request) -> Environment {
        self.inspect(&request.command, &request.folder, &request.root).unwrap_or_default().0
    }

    fn functions(&self, source: &str, _: &[Span]) -> Vec<(Span, bool)> {
        let functions = syntax::Outline::new(source).members.into_iter().filter(syntax::Member::is_function);
        functions
            .map(|function| ((function.name, function.line, function.lines.1), function.is_test))
            .collect()
    }

    /// The compiler adds parameters to some constructors, and numbers anonymous classes, so lines count most.
    fn function_of(&self, described: &[Span], place: usize, functions: &[Span]) -> Option<usize> {
        let (name, line, _) = &described[place];
        let tail =
            |name: &str| name.rsplit('.').next().and_then(|last| last.split('#').next()).map(str::to_owned);
        let scored = functions.iter().enumerate().filter(|(_, span)| own_name(&span.0) == own_name(name));
        let scored = scored.filter_map(|(place, (other, first, last))| {
            let (is_same, holds) = (other.split('#').next() == Some(name), (first..=last).contains(&line));
            // An anonymous class's own constructor lies within that of another class.
            let is_alike = tail(other) == tail(name) && !other.contains("<init>");
            let is_member =
                other.rsplit_once('.').map(|parts| parts.0) == name.rsplit_once('.').map(|parts| parts.0);
            let fits = is_same || (holds && (is_member || other.contains("<locals>")));
            fits.then_some(((holds, is_same, is_alike, *first), place))
        });
        scored.max().map(|found| found.1)
    }

    fn imported(&self, name: &str, _: &str) -> Vec<Imported> {
        vec![Imported::Module(name.into())]
    }
}

/// A key and two values, as the agent reads them.
type Record = [String; 3];

fn record(key: &str, value: impl ToString) -> Record {
    [key.into(), value.to_string(), String::new()]
}

fn write(file: &Path, records: Vec<Record>) -> Result<()> {
    std::fs::write(file, records.concat().join("\0")).context("the agent's orders cannot be written")
}

fn project(site: &Site<'_>, home: &Path, sources: &Sources) -> Vec<Record> {
    let mut records =
        vec![record("root", site.request.root.join("").display()), record("agent", home.display())];
    records.push(record("module", ""));
    for (path, name) in &site.file_index.outside {
        records.push(["link".into(), files::spell(path), name.clone()]);
    }
    records.extend(sources.keys().filter(|path| Java.is_test_code(path)).map(|path| record("test", path)));
    for path in &site.file_index.paths {
        let name = file_name(path);
        records.push(match sources.get(path) {
            Some(text) => ["source".into(), path.clone(), syntax::package_folder(text) + name],
            None if BUILD_FILES[..3].contains(&name) => record("module", &path[..path.len() - name.len()]),
            None => record("file", path),
        });
    }
    records
}

fn terms(plan: &Plan) -> Vec<Record> {
    let mut left = plan.budget.unwrap_or(f64::INFINITY);
    let ranked = plan.order.iter().map(|(test, seconds)| {
        let fits = *seconds <= left;
        left -= if fits { *seconds } else { 0.0 };
        record(if fits { "run" } else { "skip" }, test)
    });
    let mut records = Vec::from_iter(ranked);
    records.extend(plan.skip.iter().map(|test| record("skip", test)));
    records.extend(plan.unneeded_files.iter().map(|path| record("unneeded", path)));
    records.extend(plan.describe.iter().chain(&plan.new_files).map(|path| record("edited", path)));
    records.extend(plan.budget.map(|seconds| record("budget", seconds)));
    records.extend([record("keep-order", plan.keep_order), record("fail-fast", plan.fail_fast)]);
    records.push(["shard".into(), plan.shard.0.to_string(), plan.shard.1.to_string()]);
    records
}
