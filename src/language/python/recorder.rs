//! The Python recorder and seeder: unpacked for one run, and found by each process through `PYTHONPATH`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::Python;
use crate::language::syntax::own_name;
use crate::language::{digest, unpack};
use crate::runner::record::{Imported, Recorder, Request, RunnerReport, Site, Sources, Span, Words};
use crate::workspace::{Environment, files};

const FOLDER: &str = "python";
static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/python");

/// Puts whytest's Python on the command's path. Returns a digest of it.
pub(super) fn install(command: &mut Command, scratch: &Path) -> Result<String> {
    let folder = scratch.join(FOLDER);
    unpack(&FILES, &folder)?;
    let usual = std::env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
    let paths = [folder].into_iter().chain(usual.iter().flat_map(std::env::split_paths));
    command.env("PYTHONPATH", std::env::join_paths(paths)?);
    Ok(digest(&FILES))
}

/// For the root, each named source and each linked place outside: a key, its real path and its name.
fn places(Site { request, file_index, .. }: &Site<'_>) -> String {
    let mut places = vec![["root".into(), files::spell(&request.root), ".".into()]];
    for (path, name) in &file_index.outside {
        places.push(["link".into(), files::spell(path), name.clone()]);
    }
    for source in &request.sources {
        places.push(["source".into(), files::spell(source), files::relative(source, &request.root)]);
    }
    places.concat().join("\0")
}

impl Recorder for Python {
    fn words(&self) -> &'static Words {
        &Words {
            runner: "pytest",
            oldest: "Python 3.10",
            requirement: "It must run pytest, pass on PYTHONPATH and WHYTEST_*, and not give Python -E, -I or -S.",
            after_crash: "With pytest-xdist's -n 1, a test that crashes costs only itself.",
            imports: "imports",
            import: "import",
        }
    }

    fn prepare(&self, command: &mut Command, site: &Site<'_>) -> Result<Sources> {
        let Site { scratch, socket, request, .. } = *site;
        let version = install(command, scratch)?;
        std::fs::write(scratch.join("project"), places(site))
            .context("the recorder's orders cannot be written")?;
        command
            .env("WHYTEST_RECORDER", version)
            .env_remove("WHYTEST_COPY")
            .env("WHYTEST_SOCKET", socket)
            .env_remove("WHYTEST_CHILDREN")
            .env_remove("WHYTEST_TESTING")
            .env_remove("WHYTEST_PLAN");
        if let Some(plan) = &request.plan {
            std::fs::write(scratch.join("plan"), serde_json::to_vec(plan)?)
                .context("the plan cannot be written")?;
            command.env("WHYTEST_PLAN", scratch.join("plan"));
        }
        Ok(Sources::new())
    }

    fn environment(&self, report: &RunnerReport, request: &Request) -> Environment {
        let found = (report.executable.as_str(), &report.library_folders[..]);
        super::interpreter::learn(&request.command, &request.folder, &request.root, found);
        let folders = Vec::from_iter(report.library_folders.iter().map(|folder| files::unspell(folder)));
        super::environment::installed(report.runtime.clone(), &folders)
    }

    fn functions(&self, _: &str, described: &[Span]) -> Vec<(Span, bool)> {
        described.iter().map(|span| (span.clone(), own_name(&span.0).starts_with("test"))).collect()
    }

    fn function_of(&self, _: &[Span], place: usize, _: &[Span]) -> Option<usize> {
        Some(place)
    }

    /// `a.b.c` imports those of `a`, `a.b` and `a.b.c` that are modules.
    fn imported(&self, name: &str, importer: &str) -> Vec<Imported> {
        let parts = name.trim_start_matches('.');
        let levels = name.len() - parts.len();
        if levels == 0 {
            let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
            let library = Imported::Library(name.split('.').next().unwrap_or(name).into());
            return ends.map(|end| Imported::Module(name[..end].into())).chain([library]).collect();
        }
        let (mut path, mut found) = (Vec::from_iter(importer.split('/')), Vec::new());
        path.truncate(path.len().saturating_sub(levels));
        for part in [None].into_iter().chain(parts.split('.').map(Some)) {
            path.extend(part);
            let files = [format!("{}.py", path.join("/")), [&path[..], &["__init__.py"]].concat().join("/")];
            found.extend(files.map(Imported::File));
        }
        found
    }
}
