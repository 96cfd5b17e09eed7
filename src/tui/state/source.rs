//! A method's source, where the dataset names a file that exists.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;

use crate::ids::MethodId;
use crate::origin::Origin;
use crate::suite::Suite;

/// No more of a file is read than this.
const MOST_BYTES: u64 = 1 << 24;

pub(in crate::tui) struct Source {
    pub method: MethodId,
    /// Each with its number. Empty if the file is not there.
    pub lines: Vec<(u32, String)>,
}

impl Source {
    pub fn load(suite: &Suite, origin: &Origin, method: MethodId) -> Self {
        Self { method, lines: read(suite, origin, method).unwrap_or_default() }
    }
}

fn read(suite: &Suite, origin: &Origin, method: MethodId) -> Option<Vec<(u32, String)>> {
    let method = &suite.methods[method];
    let ((first, last), path) = (method.lines?, origin.source_file(method.file.as_ref()?)?);
    let text = BufReader::new(DecodeReaderBytes::new(std::fs::File::open(path).ok()?.take(MOST_BYTES)));
    let lines =
        (1..=last).zip(text.split(b'\n').map_while(Result::ok)).filter(|(number, _)| *number >= first);
    let tidy = |line: &[u8]| {
        String::from_utf8_lossy(line).trim_start_matches('\u{feff}').trim_end().replace('\t', "    ")
    };
    Some(lines.map(|(number, line)| (number, tidy(&line))).collect())
}
