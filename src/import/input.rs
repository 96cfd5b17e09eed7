//! The files to import: found in folders, unpacked, and opened as text whose start can be looked at.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};

use crate::store::{DatasetError, Problem};
use crate::util::bounded::PAST_LIMIT;

/// A format is recognised from this much of a file.
const HEAD_BYTES: u64 = 1 << 17;
const GZIP: [u8; 2] = [0x1f, 0x8b];

pub(super) type Text = Box<dyn BufRead>;

pub(super) struct InputFile {
    pub path: PathBuf,
    /// The user named the file itself, not a folder that holds it.
    pub is_named: bool,
}

impl InputFile {
    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn open(&self) -> io::Result<(Head, Text)> {
        let raw: Box<dyn Read> =
            if self.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) };
        let (head, text) = open(&self.name(), raw)?;
        Ok((Head { is_named: self.is_named, ..head }, text))
    }
}

/// Each file once, in the order given. A folder's files come as a person would sort them.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<InputFile>, DatasetError> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(InputFile { path: path.clone(), is_named: true });
            continue;
        }
        let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
        let is_wanted = |entry: &DirEntry| {
            let is_aside = name(entry).starts_with('.') || name(entry) == "node_modules";
            entry.depth() == 0 || !(is_aside && entry.file_type().is_dir())
        };
        let walk = WalkDir::new(path).sort_by(move |a, b| natural_order(&name(a), &name(b)));
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(|error| unreadable(&error.into()).in_file(&path.to_string_lossy()))?;
            if entry.path().is_file() {
                found.push(InputFile { path: entry.into_path(), is_named: false });
            }
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    Ok(found)
}

/// `t2` comes before `t10`.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    pieces(a).cmp(pieces(b))
}

/// The start of a file, and its name.
pub(super) struct Head {
    pub bytes: Vec<u8>,
    pub text: String,
    /// In lower case, without `.gz`.
    pub extension: String,
    /// Whether the user named the file. A file that was only found in a folder must be clearer about its format.
    pub is_named: bool,
}

impl Head {
    /// Whether the file is neither empty nor binary, JSON or XML.
    pub fn is_plain_text(&self) -> bool {
        self.lines().next().is_some()
            && !self.bytes.contains(&0)
            && !self.text.trim_start().starts_with(['{', '[', '<'])
    }

    /// The lines that hold something, trimmed.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
    }
}

pub(super) fn open(name: &str, raw: Box<dyn Read>) -> io::Result<(Head, Text)> {
    let (magic, raw) = peek(raw, GZIP.len() as u64)?;
    let plain: Box<dyn Read> = if magic == GZIP { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
    let (bytes, text) = peek(text, HEAD_BYTES)?;
    let extension = Path::new(without_gz(name)).extension().unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    let head = Head { text: String::from_utf8_lossy(&bytes).into_owned(), bytes, extension, is_named: true };
    Ok((head, Box::new(BufReader::with_capacity(1 << 16, text))))
}

fn peek(mut reader: impl Read, count: u64) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}

fn without_gz(name: &str) -> &str {
    name.strip_suffix(".gz").or_else(|| name.strip_suffix(".GZ")).unwrap_or(name)
}

/// A file's name without its folder and its endings.
pub(super) fn stem(name: &str) -> &str {
    Path::new(without_gz(name)).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

pub(super) fn unreadable(error: &io::Error) -> Problem {
    let remedy = match error.kind() {
        PAST_LIMIT => return Problem::past_limit(error),
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            "The packed file is cut short or damaged: pack or copy it again."
        }
        _ => "Name a report, a folder of reports or a dataset, or try `whytest demo`.",
    };
    Problem::new(format!("cannot be read: {error}"), remedy)
}
