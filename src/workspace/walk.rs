//! Finds a project's files, also those in folders that it links to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Globs;
use super::files::relative;

/// Folders that tools make. Like hidden folders, they hold none of the project's sources.
const FOREIGN_FOLDERS: [&str; 7] =
    ["__pycache__", "node_modules", "site-packages", "build", "dist", "venv", "CVS"];
/// A folder that holds one of these is a tool's.
const FOREIGN_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// What a walk has found, as paths from the root.
#[derive(Default)]
pub(crate) struct Listing {
    pub files: Vec<String>,
    pub folders: Vec<PathBuf>,
    /// What is ignored, and the folders of tools.
    pub skipped: BTreeSet<String>,
    /// Each link, with the project's name for what it leads to.
    pub links: BTreeMap<String, String>,
    /// The real paths outside the root that links lead to. Each is named by the first link to it.
    pub outside: Vec<(PathBuf, String)>,
}

pub(crate) fn walk(root: &Path, ignore: &Globs, searched: &[String]) -> Listing {
    let mut listing = Listing::default();
    let mut starts = VecDeque::from([root.to_owned()]);
    while let Some(start) = starts.pop_front() {
        let mut links = Vec::new();
        let mut entries = WalkDir::new(&start).min_depth(1).into_iter();
        listing.folders.push(start);
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let (name, is_folder) = (relative(entry.path(), root), entry.file_type().is_dir());
            if ignore.matches(&name) || (is_folder && is_foreign(entry.path(), &name, searched)) {
                listing.skipped.insert(name);
                if is_folder {
                    entries.skip_current_dir();
                }
            } else if is_folder {
                listing.folders.push(entry.into_path());
            } else if entry.path_is_symlink() {
                links.push(entry.into_path());
            } else {
                listing.files.push(name);
            }
        }
        links.sort();
        for link in links {
            if listing.add_link(&link, root) {
                starts.push_back(link);
            }
        }
    }
    listing
}

impl Listing {
    /// Adds a link. Returns whether it leads to a folder that has no other name, and so is still to be
    /// walked.
    fn add_link(&mut self, link: &Path, root: &Path) -> bool {
        let name = relative(link, root);
        let is_folder = link.is_dir();
        if !is_folder {
            self.files.push(name.clone());
        }
        let Ok(target) = link.canonicalize() else { return false };
        let known = self.name_of(&target, root);
        let is_new =
            known.is_none() && !root.starts_with(&target) && !(is_folder && is_foreign(link, &name, &[]));
        if is_folder && !is_new {
            self.skipped.insert(name.clone());
        }
        if is_new {
            self.outside.push((target, name.clone()));
            self.links.insert(name.clone(), name);
        } else if let Some(known) = known {
            self.links.insert(name, known);
        }
        is_new && is_folder
    }

    fn name_of(&self, real: &Path, root: &Path) -> Option<String> {
        if real.starts_with(root) {
            return Some(relative(real, root));
        }
        let (top, name) = self.outside.iter().find(|(top, _)| real.starts_with(top))?;
        Some(if real == top { name.clone() } else { format!("{name}/{}", relative(real, top)) })
    }
}

fn is_foreign(folder: &Path, path: &str, searched: &[String]) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_in_sources = || ["/src/main/", "/src/test/"].iter().any(|set| format!("/{path}").contains(set));
    let is_package = || folder.join("__init__.py").exists() || is_in_sources();
    name.starts_with('.')
        || (FOREIGN_FOLDERS.contains(&name) && !searched.iter().any(|known| known == name) && !is_package())
        || (name == "target" && folder.with_file_name("pom.xml").exists())
        || FOREIGN_MARKS.iter().any(|mark| folder.join(mark).exists())
}

/// The matches in folders that `walk` may leave out, where a pattern starts with such a folder's name.
pub(super) fn named_matches(root: &Path, globs: &Globs) -> Vec<String> {
    let tops = globs.patterns.iter().filter_map(|pattern| pattern.trim_start_matches("./").split('/').next());
    let entries = tops.filter(|top| !top.is_empty()).flat_map(|top| WalkDir::new(root.join(top))).flatten();
    let paths = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| relative(entry.path(), root));
    paths.filter(|path| globs.matches(path)).collect()
}
