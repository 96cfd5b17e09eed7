//! What has changed since a commit, as git tells it.

use std::path::Path;

use anyhow::Result;

use super::FileChange;
use crate::model::diff;
use crate::workspace::{files, git};

/// A larger file is only noted as changed.
const MOST_BYTES: u64 = 1 << 23;
const SUBMODULE_MODE: &str = "160000";

/// The commit that `--since` compares with.
pub(crate) enum Base {
    /// Where the current branch left the named one.
    MergeBase(String),
    /// The named commit itself, as the available history shows no merge base.
    Unrelated(String),
}

impl Base {
    pub fn find(folder: &Path, reference: &str) -> Result<Self> {
        git::require_repository(folder, "--since")?;
        // `main...` and `main...HEAD` are how `git diff` asks for the same thing.
        let name = reference.strip_suffix("...HEAD").or(reference.strip_suffix("...")).unwrap_or(reference);
        let commit = git::commit(folder, name)?;
        // While a merge is under way, the working tree holds the other side too.
        let merging = git::commit(folder, "MERGE_HEAD").ok();
        let arguments = Vec::from_iter(["merge-base", &commit, "HEAD"].into_iter().chain(merging.as_deref()));
        Ok(match git::text(folder, &arguments) {
            Ok(base) => Self::MergeBase(base.trim().to_owned()),
            Err(_) => Self::Unrelated(commit),
        })
    }
}

/// The working tree under `folder` against a commit, with the files that git does not track yet.
pub(crate) fn since(folder: &Path, commit: &str) -> Result<Vec<FileChange>> {
    let options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none"];
    let entries = git::text(folder, &[&["diff"], &options[..], &[commit, "--"]].concat())?;
    let mut entries = entries.split_terminator('\0');
    let mut changes = Vec::new();
    while let (Some(entry), Some(path)) = (entries.next(), entries.next()) {
        let [old_mode, new_mode, old_object, ..] = Vec::from_iter(entry[1..].split(' '))[..] else {
            continue;
        };
        match (old_mode, new_mode) {
            (SUBMODULE_MODE, _) => changes.extend(in_submodule(folder, path, Some(old_object))),
            (_, SUBMODULE_MODE) => changes.extend(in_submodule(folder, path, None)),
            _ => changes.push(of_file(folder, path, (old_mode != "000000").then_some(old_object))),
        }
    }
    for path in
        git::text(folder, &["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0')
    {
        match path.strip_suffix('/') {
            Some(repository) => changes.extend(in_submodule(folder, repository, None)),
            None => changes.push(of_file(folder, path, None)),
        }
    }
    Ok(changes)
}

fn of_file(folder: &Path, path: &str, old_object: Option<&str>) -> FileChange {
    let file = files::at(folder, path);
    if file.metadata().is_ok_and(|data| data.len() > MOST_BYTES) {
        return FileChange { path: path.to_owned(), ..FileChange::default() };
    }
    let old = old_object.and_then(|object| git::bytes(folder, &["cat-file", "blob", object]).ok());
    let texts = [old.map(|bytes| files::decode(&bytes)), files::text(&file)];
    let [before, after] = texts.each_ref().map(|text| text.as_deref().unwrap_or(""));
    FileChange {
        path: path.to_owned(),
        diff: diff::whole(before, after),
        texts: Some(texts),
        is_whole: false,
    }
}

/// A submodule that is new has no `commit`. One that is not checked out, or lacks the commit, counts as a whole.
fn in_submodule(folder: &Path, path: &str, commit: Option<&str>) -> Vec<FileChange> {
    let submodule = files::at(folder, path);
    let compare = || {
        let empty_tree = || git::text(&submodule, &["hash-object", "-t", "tree", "--stdin"]).ok();
        since(&submodule, commit.map(str::to_owned).or_else(empty_tree)?.trim()).ok()
    };
    let changes = if submodule.join(".git").exists() { compare() } else { None };
    let Some(mut changes) = changes else { return vec![FileChange::whole_folder(path)] };
    for change in &mut changes {
        change.path = format!("{path}/{}", change.path);
    }
    changes
}

/// The patch between two commits of a submodule, or from the first to its working tree. Its paths start at `folder`.
pub(crate) fn submodule_patch(folder: &Path, path: &str, commits: &[&str]) -> Option<Vec<u8>> {
    let submodule = files::at(folder, path);
    let is_hash = |commit: &&str| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit());
    if !submodule.join(".git").exists() || !commits.iter().all(is_hash) {
        return None;
    }
    let prefixes = [format!("--src-prefix=a/{path}/"), format!("--dst-prefix=b/{path}/")];
    let options = [
        "diff",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--submodule=short",
        &prefixes[0],
        &prefixes[1],
    ];
    git::bytes(&submodule, &[&options[..], commits, &["--"]].concat()).ok()
}
