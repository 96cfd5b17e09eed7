//! Copies of the project, in which faults are planted. The copy of `/a/b` is at `TOP/a/b`.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::model::suite::Recording;
use crate::runner::project::Project;
use crate::workspace::files;

const TOOL_FOLDERS: [&str; 4] = [".git", ".hg", ".tox", ".nox"];

enum FileEntry {
    Folder,
    /// A file's size and modification time.
    File(u64, SystemTime),
    /// A link's target. In a copy, the link leads to the target's copy if there is one.
    Link(PathBuf),
}

/// The project as it was at the start, so that the user can go on working.
pub(super) struct Original {
    top: PathBuf,
    /// What the project holds, by real path.
    entries: BTreeMap<PathBuf, FileEntry>,
}

/// The place of a real path under `top`, with each `..` resolved.
fn under(top: &Path, real: &Path) -> PathBuf {
    let mut path = top.to_owned();
    for part in real.components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir if path != top => _ = path.pop(),
            _ => {}
        }
    }
    path
}

fn copy_file(from: &Path, to: &Path, time: SystemTime) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(time)
}

/// Whether a folder holds installed libraries. A copy only links to such a folder.
fn is_environment(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}

impl Original {
    pub fn take(project: &Project, recording: &Recording, scratch: &Path) -> Result<Self> {
        let root = &project.root;
        let named =
            recording.provenance.iter().flat_map(|made| made.sources.iter().chain(&made.settings_file));
        let recorded: Vec<_> = recording.files.iter().map(|file| &file.id).chain(named).collect();
        let mut recorded: Vec<_> =
            recorded.iter().map(|id| under("/".as_ref(), &files::at(root, id))).collect();
        let targets = recording.files.iter().flat_map(|file| files::at(root, &file.id).canonicalize());
        recorded.extend(targets);
        let is_unneeded = |path: &Path| {
            let is_ignored = project.settings.ignore.matches(&files::relative(path, root));
            let is_tools =
                TOOL_FOLDERS.iter().any(|name| path.ends_with(name)) || path.join("CACHEDIR.TAG").exists();
            (is_ignored || is_tools) && !recorded.iter().any(|needed| needed.starts_with(path))
        };
        let mut original = Self { top: scratch.join("original"), entries: BTreeMap::new() };
        let outside = recorded.iter().filter(|path| !path.starts_with(root) && path.exists());
        for start in [root].into_iter().chain(outside) {
            original
                .entries
                .extend(start.ancestors().skip(1).map(|folder| (folder.to_owned(), FileEntry::Folder)));
            fs::create_dir_all(under(&original.top, start.parent().unwrap_or(start)))?;
            let mut walk = WalkDir::new(start).into_iter();
            // What cannot be read is of no use to the tests either.
            while let Some(found) = walk.next() {
                let Ok(found) = found else { continue };
                let (path, is_folder) = (found.path(), found.file_type().is_dir());
                let is_shared = is_folder && path != root && is_environment(path);
                let is_left_out =
                    path == scratch || files::is_leftover(path) || (path != root && is_unneeded(path));
                if is_shared {
                    original.entries.insert(path.to_owned(), FileEntry::Link(path.to_owned()));
                } else if !is_left_out {
                    original.add(path).with_context(|| format!("{} cannot be copied to {}.\n  Give TMPDIR more room, or list it under `ignore` in whytest.toml", path.display(), scratch.display()))?;
                }
                if is_folder && (is_shared || is_left_out) {
                    walk.skip_current_dir();
                }
            }
        }
        Ok(original)
    }

    fn add(&mut self, path: &Path) -> io::Result<()> {
        let (metadata, copy) = (path.symlink_metadata()?, under(&self.top, path));
        let entry = match metadata.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(copy).map(|()| FileEntry::Folder)?,
            kind if kind.is_symlink() => FileEntry::Link(path.canonicalize().or_else(|_| path.read_link())?),
            kind if kind.is_file() && !self.entries.contains_key(path) && fs::File::open(path).is_ok() => {
                copy_file(path, &copy, metadata.modified()?)?;
                FileEntry::File(metadata.len(), copy.metadata()?.modified()?)
            }
            _ => return Ok(()),
        };
        self.entries.insert(path.to_owned(), entry);
        Ok(())
    }

    fn has_copy_of(&self, real: &Path) -> bool {
        matches!(self.entries.get(real), Some(FileEntry::Folder | FileEntry::File(..)))
    }
}

/// One worker's copy of the project.
pub(super) struct ProjectCopy<'a> {
    original: &'a Original,
    pub top: PathBuf,
    writes: u64,
}

impl<'a> ProjectCopy<'a> {
    pub fn new(original: &'a Original, top: PathBuf) -> Self {
        Self { original, top, writes: 0 }
    }

    pub fn of(&self, real: &Path) -> PathBuf {
        under(&self.top, real)
    }

    /// A word of a command, with any absolute path of a copied file or folder moved here.
    pub fn word(&self, word: &str, root: &Path) -> String {
        let start = if word.starts_with('/') { Some(0) } else { word.find("=/").map(|at| at + 1) };
        let is_own =
            |path: &str| Path::new(path).starts_with(root) || self.original.has_copy_of(path.as_ref());
        match start.map(|start| word.split_at(start)) {
            Some((head, path)) if is_own(path) => format!("{head}{}", self.of(path.as_ref()).display()),
            _ => word.to_owned(),
        }
    }

    /// Each text gets a time of its own, as Python trusts a compiled file whose source has the same size and second.
    pub fn write(&mut self, real: &Path, text: &str) -> Result<()> {
        let path = self.of(real).canonicalize().ok().filter(|path| path.starts_with(&self.top));
        let path = path.with_context(|| format!("{} has no copy to plant a fault in", real.display()))?;
        self.writes += 1;
        let mode = path.metadata()?.permissions().mode();
        fs::set_permissions(&path, fs::Permissions::from_mode(mode | 0o200))?;
        fs::write(&path, text)?;
        Ok(fs::File::open(path)?
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs((1 << 30) + self.writes))?)
    }

    /// Undoes the last fault, and whatever the tests have done to the files.
    pub fn restore(&self) -> io::Result<()> {
        fs::create_dir_all(&self.top)?;
        let (mut walk, mut kept) = (WalkDir::new(&self.top).min_depth(1).into_iter(), 1);
        while let Some(found) = walk.next() {
            let found = found?;
            let real = Path::new("/").join(found.path().strip_prefix(&self.top).unwrap_or(found.path()));
            if self.original.entries.get(&real).is_some_and(|entry| {
                found.path().symlink_metadata().is_ok_and(|metadata| entry.matches(&metadata))
            }) {
                kept += 1;
            } else if found.file_type().is_dir() {
                walk.skip_current_dir();
                fs::remove_dir_all(found.path())?;
            } else {
                fs::remove_file(found.path())?;
            }
        }
        let entries =
            self.original.entries.iter().filter(|(real, _)| self.of(real).symlink_metadata().is_err());
        for (real, entry) in entries.take(self.original.entries.len() - kept) {
            match entry {
                FileEntry::Folder => fs::create_dir(self.of(real))?,
                FileEntry::File(_, time) => {
                    copy_file(&under(&self.original.top, real), &self.of(real), *time)?
                }
                FileEntry::Link(target) if self.original.has_copy_of(target) => {
                    symlink(self.of(target), self.of(real))?
                }
                FileEntry::Link(target) => symlink(target, self.of(real))?,
            }
        }
        Ok(())
    }
}

impl FileEntry {
    fn matches(&self, metadata: &Metadata) -> bool {
        match self {
            Self::Folder => metadata.is_dir(),
            Self::File(size, time) => {
                metadata.is_file()
                    && metadata.len() == *size
                    && metadata.modified().is_ok_and(|now| now == *time)
            }
            Self::Link(_) => metadata.is_symlink(),
        }
    }
}
