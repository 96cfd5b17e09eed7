//! What has changed since a commit, as git tells it.

use std::path::Path;

use anyhow::Result;

use super::{FileChange, diff};
use crate::project::{files, git};

/// A larger file is only noted as changed.
const MOST_BYTES: u64 = 1 << 23;

/// The working tree under `folder` against a commit, with the files that git does not track yet.
pub(crate) fn since(folder: &Path, reference: &str) -> Result<Vec<FileChange>> {
    git::require_repository(folder, "--since")?;
    let commit = git::commit(folder, reference)?;
    let mut names =
        git::bytes(folder, &["diff", "--name-only", "-z", "--no-renames", "--relative", &commit, "--"])?;
    let tracked = names.iter().filter(|&&byte| byte == 0).count();
    names.extend(git::bytes(folder, &["ls-files", "-z", "--others", "--exclude-standard"])?);
    let names = String::from_utf8_lossy(&names);
    let changes = names.split_terminator('\0').enumerate().map(|(place, path)| {
        let file = folder.join(path);
        if file.metadata().is_ok_and(|data| data.len() > MOST_BYTES) {
            return FileChange { path: path.to_owned(), texts: None, diff: Vec::new() };
        }
        let old = (place < tracked)
            .then(|| git::bytes(folder, &["cat-file", "blob", &format!("{commit}:./{path}")]).ok())
            .flatten();
        let texts = [old.map(|bytes| files::decode(&bytes)), files::text(&file)];
        let [before, after] = texts.each_ref().map(|text| text.as_deref().unwrap_or(""));
        FileChange { path: path.to_owned(), diff: diff::whole(before, after), texts: Some(texts) }
    });
    Ok(changes.collect())
}
