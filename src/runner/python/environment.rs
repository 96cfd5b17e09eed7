//! The interpreter and the installed libraries that a command would run with.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::model::suite::text_digest;
use crate::workspace::{Environment, Library, files};

/// No library can have this name, as it is not in the normal form.
pub(super) const RUNTIME: &str = "Python";
/// Follows the version of a library that does not come from an index.
pub(super) const BUILD: &str = " (build ";

/// Prints what the recorder reports as `runtime` and `library_folders`.
const PROBE: &str = "import sys
sys.stdout.reconfigure(encoding='utf-8', errors='backslashreplace')
print(sys.implementation.name, sys.version.split()[0])
print(*sys.path[1:], sep='\\n')";

/// Prints the line of each file's syntax error, or 0. Nothing in them runs.
const COMPILE: &str = "import sys
for path in sys.stdin.buffer.read().split(b'\\0'):
    try: compile(open(path, 'rb').read(), path, 'exec', dont_inherit=True); print(0)
    except Exception as error: print(getattr(error, 'lineno', 0) or 1)";

/// The files in which an interpreter finds a syntax error, each with the line. Only it knows its version's
/// rules.
pub(super) fn syntax_errors(
    interpreter: &Path,
    root: &Path,
    paths: &[&str],
) -> Option<BTreeMap<String, u32>> {
    let mut command = Command::new(interpreter);
    command.args(["-I", "-S", "-c", COMPILE]).current_dir(root);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let names = Vec::from_iter(paths.iter().map(|path| files::unescape(path).into_os_string()));
    _ = child.stdin.take()?.write_all(names.join(OsStr::new("\0")).as_encoded_bytes());
    let output = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    let lines = paths
        .iter()
        .zip(output.lines())
        .filter_map(|(path, line)| Some(((*path).to_owned(), line.parse().ok()?)));
    Some(lines.filter(|found| found.1 > 0).collect())
}

fn normal(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// An interpreter's name and version, and its folders of libraries. A wrapper may give it more.
pub(super) fn probe(interpreter: &Path, folder: &Path) -> Option<(String, Vec<PathBuf>)> {
    let mut command = Command::new(interpreter);
    let output = command.args(["-c", PROBE]).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    if !output.status.success() {
        return None;
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let (runtime, own) = text.split_once('\n')?;
    Some((runtime.to_owned(), own.lines().map(|path| files::at(folder, path)).collect()))
}

/// How to take an installed copy of the project itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Copies {
    AsTheyAre,
    /// As a wrapper such as tox will have installed it again.
    Renewed,
}

/// Of two copies of a library, that in the earlier folder counts.
pub(super) fn installed(runtime: String, folders: &[PathBuf], root: &Path, copies: Copies) -> Environment {
    let listings = folders.iter().rev().filter_map(|folder| folder.read_dir().ok());
    let paths = listings.flat_map(|listing| BTreeSet::from_iter(listing.flatten().map(|entry| entry.path())));
    Environment { runtime, libraries: paths.filter_map(|path| library(path, root, copies)).collect() }
}

/// One environment for all that a command has. The runtime of a named one counts among its libraries.
pub(super) fn joined(all: Vec<(&str, Environment)>) -> Environment {
    let mut joined = Environment::default();
    for (name, Environment { runtime, mut libraries }) in all {
        if name.is_empty() {
            joined.runtime = runtime;
            joined.libraries.extend(libraries);
        } else {
            libraries.insert(RUNTIME.into(), Library { version: runtime, ..Library::default() });
            joined.add(name, libraries);
        }
    }
    joined
}

fn library(folder: PathBuf, root: &Path, copies: Copies) -> Option<(String, Library)> {
    let file = match folder.extension()?.to_str()? {
        "dist-info" => "METADATA",
        "egg-info" => "PKG-INFO",
        _ => return None,
    };
    let stem = folder.file_stem()?.to_string_lossy().into_owned();
    let (name, version) = stem.split_once('-').unwrap_or((&stem, ""));
    let metadata = std::fs::File::open(folder.join(file)).into_iter();
    let mut library = Library { version: version.to_owned(), requires: Vec::new(), folder };
    let lines = metadata.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    for line in lines.take_while(|line| !line.is_empty()) {
        match line.split_once(": ") {
            Some(("Version", version)) => library.version = version.trim().to_owned(),
            Some(("Requires-Dist", need)) => {
                let name = need.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()?;
                library.requires.push((normal(name), need.contains("extra")));
            }
            _ => {}
        }
    }
    if let Some(build) = local_build(&library, root, copies) {
        library.version = format!("{}{BUILD}{})", library.version, &text_digest(&build)[..8]);
    }
    Some((normal(name), library))
}

fn metadata(library: &Library, name: &str) -> String {
    std::fs::read_to_string(library.folder.join(name)).unwrap_or_default()
}

/// Its code is followed like the project's own, so only its metadata count.
pub(super) fn is_editable(library: &Library) -> bool {
    let origin = serde_json::from_str::<serde_json::Value>(&metadata(library, "direct_url.json"));
    origin.is_ok_and(|origin| origin["dir_info"]["editable"] == true)
}

/// What tells two builds of one version apart, for a library that does not come from an index.
fn local_build(library: &Library, root: &Path, copies: Copies) -> Option<String> {
    if !library.folder.join("direct_url.json").exists() {
        return None;
    }
    // Scripts and other metadata hold this machine's paths.
    let is_code =
        |line: &&str| !line.starts_with("..") && !line.contains(".dist-info/") && !line.contains(".pyc,");
    // The project's own files are followed one by one, and a version file says no more than the metadata.
    let is_followed = |line: &str| {
        let path = line.split(',').next().unwrap_or(line);
        let source =
            [root.join(path), root.join("src").join(path)].into_iter().find(|source| source.is_file());
        let is_current = |source: PathBuf| {
            copies == Copies::Renewed
                || files::digest(&source) == files::digest(&library.folder.with_file_name(path))
        };
        path.ends_with("/_version.py") || source.is_some_and(is_current)
    };
    let record = if is_editable(library) { String::new() } else { metadata(library, "RECORD") };
    Some(
        String::from_iter(BTreeSet::from_iter(
            record.lines().filter(is_code).filter(|line| !is_followed(line)),
        )) + &metadata(library, "entry_points.txt"),
    )
}

/// The top-level modules and the programs that it installs.
pub(super) fn provides(library: &Library) -> BTreeSet<String> {
    let (record, listed) = (metadata(library, "RECORD"), metadata(library, "top_level.txt"));
    let tops = record.lines().filter_map(|line| {
        let path = line.split(',').next()?;
        let top = match path.split_once("/bin/") {
            Some((_, program)) if path.starts_with("..") => program,
            _ => path,
        };
        top.split(['/', '.']).next().filter(|top| !top.is_empty() && *top != "__pycache__")
    });
    tops.chain(listed.lines()).map(str::to_owned).collect()
}

pub(super) fn entry_points(library: &Library) -> String {
    metadata(library, "entry_points.txt")
}
