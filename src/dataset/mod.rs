//! The JSON dataset: read as a stream, so that no list of events is ever held whole, and written back.

mod demo;
mod document;
mod fields;
#[cfg(test)]
#[path = "../../tests/generated/mod.rs"]
pub(crate) mod generated;
mod link;
pub(crate) mod lock;
pub(crate) mod output;
mod problem;
mod recorded;
pub(crate) mod store;
#[cfg(test)]
mod tests;
mod tests_list;
mod write;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::de::IoRead;

pub(crate) use demo::{DEMOS, Demo};
pub(crate) use link::require_spaces;
pub use problem::DatasetError;
pub(crate) use problem::Problem;
pub(crate) use write::{Traces, write, write_traced};

use crate::bounded::{Allowance, BoundedJson};
use crate::budget::Budget;
use crate::limits::MAX_ENTRY_VALUES;
use crate::suite::Suite;
use crate::text::printable;

/// The newest format that this release reads, and the one that it writes.
const VERSION: u32 = 1;

/// A dataset that was read, and what looked odd in it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// What the dataset describes.
    pub suite: Suite,
    /// Printable sentences, each naming the file and the place.
    pub warnings: Vec<String>,
}

/// Reads the dataset or the recording in a file.
pub fn open(path: impl AsRef<Path>) -> Result<Dataset, DatasetError> {
    let name = path.as_ref().display().to_string();
    let is_stored = path.as_ref().ends_with(store::FILE);
    match File::open(path) {
        Ok(file) if is_stored => read_recording(&name, BufReader::with_capacity(1 << 16, file)),
        Err(error) if is_stored => {
            Err(Problem::new(format!("cannot be read: {error}"), "Record first: whytest record -- COMMAND")
                .in_file(&name))
        }
        Ok(file) => read(&name, file),
        Err(error) => Err(Problem::unreadable(&error).in_file(&name)),
    }
}

/// Reads a dataset. Messages call it `name`, and so does the screen if it has no name of its own.
pub fn read(name: &str, reader: impl Read) -> Result<Dataset, DatasetError> {
    let mut reader = BufReader::with_capacity(1 << 16, reader);
    if reader
        .fill_buf()
        .map_err(|error| Problem::unreadable(&error).in_file(name))?
        .starts_with(&store::MAGIC)
    {
        return read_recording(name, reader);
    }
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let allowance = Allowance::new(MAX_ENTRY_VALUES);
    let json = IoRead::new(BufReader::with_capacity(1 << 16, BoundedJson::new(text, &allowance)));
    let mut document = document::parse_within(json, Budget::default(), &allowance)
        .map_err(|problem| problem.in_file(name))?;
    let warnings =
        document.take_warnings().map(|warning| format!("{}: {warning}", printable(name))).collect();
    let stem = Path::new(name).file_stem().map_or(name.into(), |stem| stem.to_string_lossy());
    let parts = link::link(document, &stem).map_err(|problem| problem.in_file(name))?;
    Ok(Dataset { suite: Suite::new(parts), warnings })
}

fn read_recording(name: &str, reader: impl BufRead) -> Result<Dataset, DatasetError> {
    let suite = store::read(reader).map_err(|problem| problem.in_file(name))?;
    Ok(Dataset { suite, warnings: Vec::new() })
}
