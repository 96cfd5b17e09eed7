//! A project's files: their paths, their text and their digests.

use std::io::{BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3Default;

use super::Globs;
use crate::suite::File;

/// Running tests makes these, so they are no part of a folder's listing.
const LEFTOVERS: [&str; 4] = ["__pycache__", ".pytest_cache", ".coverage", crate::dataset::store::FOLDER];

/// Tools make these. Like hidden ones, they hold none of the project's sources.
const FOREIGN_FOLDERS: [&str; 7] =
    ["__pycache__", "node_modules", "site-packages", "build", "dist", "venv", "CVS"];
/// A folder that holds one of these is a tool's.
const FOREIGN_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

pub(crate) fn is_leftover(path: &Path) -> bool {
    path.file_name().is_some_and(|name| LEFTOVERS.iter().any(|leftover| name == *leftover))
}

#[derive(Default)]
pub(crate) struct Listing {
    /// From the root.
    pub files: Vec<String>,
    pub folders: Vec<PathBuf>,
}

pub(crate) fn walk(root: &Path, ignore: &Globs) -> Listing {
    let is_foreign = |folder: &DirEntry| {
        let name = folder.file_name().to_string_lossy();
        let is_in_sources = || {
            ["/src/main/", "/src/test/"]
                .iter()
                .any(|set| format!("/{}", relative(folder.path(), root)).contains(set))
        };
        let is_package = || folder.path().join("__init__.py").exists() || is_in_sources();
        name.starts_with('.')
            || (FOREIGN_FOLDERS.contains(&&*name) && !is_package())
            || (name == "target" && folder.path().with_file_name("pom.xml").exists())
            || FOREIGN_MARKS.iter().any(|mark| folder.path().join(mark).exists())
    };
    let is_own = |entry: &DirEntry| {
        entry.depth() == 0
            || !(entry.file_type().is_dir() && is_foreign(entry)
                || ignore.matches(&relative(entry.path(), root)))
    };
    let mut listing = Listing::default();
    for entry in WalkDir::new(root).into_iter().filter_entry(is_own).flatten() {
        match entry.file_type().is_dir() {
            true => listing.folders.push(entry.into_path()),
            false => listing.files.push(relative(entry.path(), root)),
        }
    }
    listing
}

/// The matches in folders that `walk` may leave out, where a pattern starts with such a folder's name.
pub(super) fn named_matches(root: &Path, globs: &Globs) -> Vec<String> {
    let tops = globs.patterns.iter().filter_map(|pattern| pattern.trim_start_matches("./").split('/').next());
    let entries = tops.filter(|top| !top.is_empty()).flat_map(|top| WalkDir::new(root.join(top))).flatten();
    let paths = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| relative(entry.path(), root));
    paths.filter(|path| globs.matches(path)).collect()
}

/// With one kind of line end, and no byte order mark. A byte that is no UTF-8 stays itself, so that its edit shows.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn text(path: &Path) -> Option<String> {
    path.is_file().then(|| std::fs::read(path).ok()).flatten().map(|bytes| decode(&bytes))
}

/// A recorded file as it is now. Source in another encoding than UTF-8 is known again by its digest.
pub(super) fn read_like(root: &Path, recorded: &File) -> File {
    let path = root.join(&recorded.id);
    let digest = (recorded.source.is_none() || recorded.digest.is_some()).then(|| digest(&path)).flatten();
    let is_same = digest.is_some() && digest == recorded.digest;
    let source =
        recorded.source.as_ref().and_then(|old| if is_same { Some(old.clone()) } else { text(&path) });
    File { id: recorded.id.clone(), source, digest }
}

/// Both are absolute.
pub(crate) fn relative(path: &Path, root: &Path) -> String {
    let common = path.components().zip(root.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(common).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(path.components().skip(common)).collect();
    if path == Path::new("") { ".".into() } else { path.to_string_lossy().into_owned() }
}

/// A word of a command, with an absolute path in it made relative. One that is far from the root keeps only its end.
pub(crate) fn portable_word(word: &str, root: &Path) -> String {
    let start = if word.starts_with('/') { Some(0) } else { word.find("=/").map(|at| at + 1) };
    let Some((head, path)) = start.map(|start| word.split_at(start)) else { return word.to_owned() };
    let path = Path::new(path);
    match path.file_name() {
        Some(name) if path.components().nth(1) != root.components().nth(1) => {
            format!("{head}{}", name.display())
        }
        _ => format!("{head}{}", relative(path, root)),
    }
}

/// Of a file's bytes, or of the names in a folder. `None` if it is neither.
pub(crate) fn digest(path: &Path) -> Option<String> {
    let mut hasher = Xxh3Default::new();
    if path.is_file() {
        let mut file = BufReader::with_capacity(1 << 16, std::fs::File::open(path).ok()?);
        while let bytes @ [_, ..] = file.fill_buf().ok()? {
            let length = bytes.len();
            hasher.update(bytes);
            file.consume(length);
        }
    } else {
        let mut names: Vec<_> = path.read_dir().ok()?.flatten().map(|entry| entry.file_name()).collect();
        names.retain(|name| !is_leftover(name.as_ref()));
        names.sort();
        names.iter().for_each(|name| hasher.update(&[name.as_encoded_bytes(), b"/"].concat()));
    }
    Some(format!("{:032x}", hasher.digest128()))
}

/// What `--source` or `whytest.toml` names, from `folder`.
pub(crate) fn sources(folder: &Path, names: &[impl AsRef<Path>]) -> anyhow::Result<Vec<PathBuf>> {
    let find = |name: &Path| {
        folder.join(name).canonicalize().map_err(|_| {
            let name = crate::text::quoted(&name.to_string_lossy());
            anyhow::anyhow!(
                "--source {name} is not there.\n  Give the path of a folder or a file, such as src/shop."
            )
        })
    };
    names.iter().map(|name| find(name.as_ref())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn letters_of_latin_1_stay_apart() {
        assert_eq!(super::decode(b"\xef\xbb\xbf\xe9\xe8\r\n\xc3\xa9"), "éè\né");
    }
}
