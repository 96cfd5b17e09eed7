//! A repository's commits, the files that each changed, and their texts.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use crate::workspace::{files, git};

/// A larger file is generated, and counts as empty.
const MOST_BYTES: u64 = 1 << 21;

pub(super) struct Commit {
    pub id: String,
    /// The first parent is the commit that this one was made on.
    pub parents: Vec<String>,
    pub date: String,
    pub message: String,
}

/// A file that differs between two commits.
pub(super) struct ChangedFile {
    pub path: String,
    /// The ids of its earlier and its later text. `None` stands for no file.
    pub blobs: [Option<String>; 2],
}

/// Fails with the remedy, unless `folder` is in a repository that has its whole history. Returns the path
/// from the repository's top to it.
pub(super) fn prefix(folder: &Path) -> Result<String> {
    git::require_repository(folder, "history").map_err(|error| {
        anyhow!("{error}\n  Without git, import a table of method,past faults. Failures under `whytest run` count too.")
    })?;
    ensure!(
        git::text(folder, &["rev-parse", "--is-shallow-repository"])?.trim() != "true",
        "this is a shallow clone, which lacks the older commits.\n  Fetch them with `git fetch --unshallow`. In GitHub Actions, give checkout `fetch-depth: 0`."
    );
    ensure!(git::commit(folder, "HEAD").is_ok(), "this repository has no commit yet, and so no history.");
    Ok(git::text(folder, &["rev-parse", "--show-prefix"])?.trim_end_matches('\n').to_owned())
}

/// From HEAD back, each before its parents.
pub(super) fn commits(folder: &Path, most: usize) -> Result<Vec<Commit>> {
    let count = format!("--max-count={}", most.min(i32::MAX as usize));
    let format = "--format=%x00%H%x00%P%x00%as%x00%B";
    let log =
        git::text(folder, &["rev-list", "--date-order", "--encoding=UTF-8", &count, format, "HEAD", "--"])?;
    let fields: Vec<_> = log.split('\0').skip(1).collect();
    let commits = fields.as_chunks().0.iter().map(|[id, parents, date, rest]: &[&str; 4]| Commit {
        id: (*id).to_owned(),
        parents: parents.split_whitespace().map(str::to_owned).collect(),
        date: (*date).to_owned(),
        // Each entry is headed by a line of rev-list's own.
        message: rest
            .rsplit_once("\ncommit ")
            .filter(|(_, next_id)| !next_id.trim().contains(' '))
            .map_or(*rest, |(message, _)| message)
            .to_owned(),
    });
    Ok(commits.collect())
}

/// The path from the top and the blob of each file of HEAD.
pub(super) fn head(folder: &Path) -> Result<Vec<(String, String)>> {
    let listing = git::text(folder, &["ls-tree", "-r", "-z", "--full-tree", "HEAD"])?;
    let file = |entry: &str| {
        let (fields, path) = entry.split_once('\t')?;
        let (_, blob) = fields.split_once(" blob ")?;
        Some((path.to_owned(), blob.to_owned()))
    };
    Ok(listing.split('\0').filter_map(file).collect())
}

/// A git process that answers one request after another, and ends when it is dropped.
struct BatchProcess {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl BatchProcess {
    fn start(folder: &Path, arguments: &[&str]) -> Result<Self> {
        let mut child =
            git::command(folder, arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok(Self { child, answers })
    }

    fn ask(&mut self, question: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().context("git has no input")?;
        input.write_all(question.as_bytes()).map_err(|_| unreadable_history())
    }

    fn read_until(&mut self, end: u8) -> Result<String> {
        let mut bytes = Vec::new();
        self.answers.read_until(end, &mut bytes)?;
        ensure!(bytes.pop() == Some(end), unreadable_history());
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn unreadable_history() -> anyhow::Error {
    anyhow!("git cannot read all of the history.\n  Check the repository with `git fsck`.")
}

impl Drop for BatchProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(super) struct Objects {
    trees: BatchProcess,
    blobs: BatchProcess,
}

impl Objects {
    pub fn open(folder: &Path) -> Result<Self> {
        let trees = BatchProcess::start(
            folder,
            &["diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id"],
        )?;
        Ok(Self { trees, blobs: BatchProcess::start(folder, &["cat-file", "--batch"])? })
    }

    pub fn differences(&mut self, parent: &str, commit: &str) -> Result<Vec<ChangedFile>> {
        // diff-tree repeats a line that names no object, and flushes.
        self.trees.ask(&format!("{commit} {parent}\n.\n"))?;
        let mut found = Vec::new();
        while self.trees.answers.fill_buf()?.starts_with(b":") {
            let (fields, path) = (self.trees.read_until(0)?, self.trees.read_until(0)?);
            let fields: Vec<_> = fields[1..].split(' ').collect();
            // The fields start with the two modes and the two blob ids. A plain file's mode starts with 100.
            let blob = |side: usize| {
                let id = *fields.get(2 + side)?;
                fields[side].starts_with("100").then(|| id.to_owned())
            };
            found.push(ChangedFile { path, blobs: [blob(0), blob(1)] });
        }
        self.trees.read_until(b'\n')?;
        Ok(found)
    }

    pub fn text(&mut self, blob: &str) -> Result<String> {
        self.blobs.ask(&format!("{blob}\n"))?;
        let size: u64 = self
            .blobs
            .read_until(b'\n')?
            .rsplit(' ')
            .next()
            .and_then(|size| size.parse().ok())
            .ok_or_else(unreadable_history)?;
        let (mut bytes, mut body) = (Vec::new(), (&mut self.blobs.answers).take(size + 1));
        if size <= MOST_BYTES {
            body.read_to_end(&mut bytes)?;
        }
        std::io::copy(&mut body, &mut std::io::sink())?;
        Ok(files::decode(&bytes))
    }
}
