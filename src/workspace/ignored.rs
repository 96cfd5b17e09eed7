//! Which files git ignores. It works without a repository too, as in a copy of a project in a container.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{files, git};

pub(super) struct IgnoredFiles<'a> {
    root: &'a Path,
    /// Set if a repository ignores the whole project. Patterns from above the root then do not count.
    stops_at_root: bool,
    global: Gitignore,
    patterns: FxHashMap<PathBuf, Gitignore>,
    ignored_folders: FxHashMap<PathBuf, bool>,
    /// The tracked files of each repository.
    tracked: FxHashMap<PathBuf, BTreeSet<PathBuf>>,
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The patterns of a folder's `.gitignore`, and of `info/exclude` at the top of a repository.
fn patterns_of(folder: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(folder);
    let mut lists = vec![folder.join(".gitignore")];
    if is_repository(folder) {
        // In a worktree or a submodule, only git knows where that is.
        let exclude = git::text(folder, &["rev-parse", "--git-path", "info/exclude"]);
        lists.insert(0, folder.join(exclude.as_deref().map_or(".git/info/exclude", str::trim_end)));
    }
    for text in lists.iter().filter_map(|list| files::text(list)) {
        for line in text.lines() {
            _ = patterns.add_line(None, line);
        }
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

impl<'a> IgnoredFiles<'a> {
    pub fn new(root: &'a Path) -> Self {
        let (patterns, ignored_folders, tracked) = Default::default();
        let global = GitignoreBuilder::new(root).build_global().0;
        let mut files = Self { root, stops_at_root: false, global, patterns, ignored_folders, tracked };
        files.stops_at_root = !root.ancestors().any(is_repository) || files.is_folder_ignored(root);
        files.ignored_folders.clear();
        files
    }

    /// Whether git ignores a path from the root. If it leads through a link, both of the file's names count.
    pub fn contains(&mut self, path: &str) -> bool {
        let file = files::at(self.root, path);
        let real = file.canonicalize().unwrap_or_else(|_| file.clone());
        let is_matched =
            (!path.starts_with("../") && self.is_ignored(&file, false)) || self.is_ignored(&real, false);
        is_matched && !self.is_tracked(&real)
    }

    /// Whether the project is in git and a file is in no repository, as settings with secrets often are.
    pub fn is_kept_out_of_git(&self, path: &str) -> bool {
        let file = files::at(self.root, path);
        self.root.ancestors().any(is_repository)
            && !file.canonicalize().unwrap_or(file).ancestors().any(is_repository)
    }

    fn is_folder_ignored(&mut self, folder: &Path) -> bool {
        if let Some(&known) = self.ignored_folders.get(folder) {
            return known;
        }
        let is_ignored = !self.is_top(folder) && self.is_ignored(folder, true);
        self.ignored_folders.insert(folder.to_owned(), is_ignored);
        is_ignored
    }

    /// Whether no pattern from above reaches into the folder.
    fn is_top(&self, folder: &Path) -> bool {
        let is_inside = folder.starts_with(self.root) && folder != self.root;
        (self.stops_at_root && self.root.starts_with(folder)) || (!is_inside && is_repository(folder))
    }

    /// The nearest pattern decides, unless a folder above is ignored.
    fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        if path.parent().is_some_and(|folder| self.is_folder_ignored(folder)) {
            return true;
        }
        for folder in path.ancestors().skip(1) {
            let patterns = self.patterns.entry(folder.to_owned()).or_insert_with(|| patterns_of(folder));
            match patterns.matched(path, is_folder).map(drop) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None if self.is_top(folder) => break,
                Match::None => {}
            }
        }
        self.global.matched(path, is_folder).is_ignore()
    }

    /// A file that is committed is not ignored, whatever pattern it fits.
    fn is_tracked(&mut self, real: &Path) -> bool {
        let Some(top) = real.ancestors().skip(1).find(|folder| is_repository(folder)) else { return false };
        let tracked = self.tracked.entry(top.to_owned()).or_insert_with(|| {
            let names = git::text(top, &["ls-files", "-z"]).unwrap_or_default();
            names.split_terminator('\0').map(|name| files::at(top, name)).collect()
        });
        tracked.contains(real)
    }
}
