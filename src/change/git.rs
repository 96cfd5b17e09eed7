//! What has changed since a commit, as git tells it.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};

use super::{FileChange, diff};
use crate::project::files;
use crate::text::quoted;

/// A larger file is only noted as changed.
const MOST_BYTES: u64 = 1 << 23;

fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    let output = command.args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        anyhow!("--since needs git, which cannot be started: {error}.\n  Install it, or use --diff FILE.")
    })?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed"));
    }
    Ok(output.stdout)
}

/// The working tree under `folder` against a commit, with the files that git does not track yet.
pub(crate) fn since(folder: &Path, reference: &str) -> Result<Vec<FileChange>> {
    git(folder, &["rev-parse", "--git-dir"])
        .map_err(|error| anyhow!("--since needs a git repository: {error}"))?;
    let commit = git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")]).map_err(|_| {
        anyhow!("git knows no commit {}.\n  Name a branch, a tag or a commit. A shallow clone may have to fetch it first.", quoted(reference))
    })?;
    let commit = String::from_utf8_lossy(&commit).trim().to_owned();
    let mut names = git(folder, &["diff", "--name-only", "-z", "--no-renames", "--relative", &commit, "--"])?;
    let tracked = names.iter().filter(|&&byte| byte == 0).count();
    names.extend(git(folder, &["ls-files", "-z", "--others", "--exclude-standard"])?);
    let names = String::from_utf8_lossy(&names);
    let changes = names.split_terminator('\0').enumerate().map(|(place, path)| {
        let file = folder.join(path);
        if file.metadata().is_ok_and(|data| data.len() > MOST_BYTES) {
            return FileChange { path: path.to_owned(), texts: None, diff: Vec::new() };
        }
        let old = (place < tracked)
            .then(|| git(folder, &["cat-file", "blob", &format!("{commit}:./{path}")]).ok())
            .flatten();
        let texts = [old.map(|bytes| files::decode(&bytes)), files::text(&file)];
        let [before, after] =
            texts.each_ref().map(|text| diff::numbered(text.as_deref().unwrap_or(""), |_| true));
        FileChange { path: path.to_owned(), diff: diff::between(&before, &after), texts: Some(texts) }
    });
    Ok(changes.collect())
}
