//! Paths that hold on another machine, and digests of the files that tests read.

use std::io::{BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

/// Running tests makes these, so they are no part of a folder's listing.
const LEFTOVERS: [&str; 4] = ["__pycache__", ".pytest_cache", ".coverage", crate::dataset::store::FOLDER];

/// Both are absolute.
pub(super) fn relative(path: &Path, root: &Path) -> String {
    let common = path.components().zip(root.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(common).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(path.components().skip(common)).collect();
    if path == Path::new("") { ".".into() } else { path.to_string_lossy().into_owned() }
}

/// A word of a command, with an absolute path in it made relative. One that is far from the root keeps only its end.
pub(super) fn portable_word(word: &str, root: &Path) -> String {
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
pub(super) fn digest(path: &Path) -> Option<String> {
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
        names.retain(|name| !LEFTOVERS.iter().any(|leftover| name == leftover));
        names.sort();
        names.iter().for_each(|name| hasher.update(&[name.as_encoded_bytes(), b"/"].concat()));
    }
    Some(format!("{:032x}", hasher.digest128()))
}
