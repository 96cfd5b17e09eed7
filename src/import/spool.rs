//! The spool: a temporary file that holds traces until their tests and methods have been joined.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use crate::grammar::Event;
use crate::store::Problem;
use crate::util::ids::MethodId;

/// Up to this much stays in memory.
const IN_MEMORY: usize = 1 << 22;
const RETURN: u32 = u32::MAX;
const EXIT: u32 = u32::MAX - 1;

/// Records of one size, written in order and read back in stretches.
pub(super) struct Spool<const SIZE: usize> {
    file: BufWriter<SpooledTempFile>,
    len: u64,
}

impl<const SIZE: usize> Default for Spool<SIZE> {
    fn default() -> Self {
        Self { file: BufWriter::with_capacity(1 << 16, SpooledTempFile::new(IN_MEMORY)), len: 0 }
    }
}

impl<const SIZE: usize> Spool<SIZE> {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn push(&mut self, record: [u8; SIZE]) -> Result<(), Problem> {
        self.len += 1;
        self.file.write_all(&record).map_err(no_room)
    }

    /// Nothing may be pushed after this.
    pub fn read(&mut self, records: Range<u64>) -> io::Result<impl Iterator<Item = io::Result<[u8; SIZE]>>> {
        self.file.seek(SeekFrom::Start(records.start * SIZE as u64))?;
        let bytes = (records.end - records.start) * SIZE as u64;
        let mut reader = BufReader::new(self.file.get_mut().take(bytes));
        Ok(records.map(move |_| {
            let mut record = [0; SIZE];
            reader.read_exact(&mut record).map(|()| record)
        }))
    }
}

pub(super) fn no_room(error: io::Error) -> Problem {
    Problem::new(
        format!("a temporary file cannot be used: {error}"),
        "Free some space, or set TMPDIR to a folder with as much room as the trace takes.",
    )
}

pub(super) fn packed(event: Event) -> [u8; 4] {
    u32::to_le_bytes(match event {
        Event::Call(method) => method.0,
        Event::Return => RETURN,
        Event::Exit => EXIT,
    })
}

pub(super) fn unpacked(record: [u8; 4]) -> Event {
    match u32::from_le_bytes(record) {
        RETURN => Event::Return,
        EXIT => Event::Exit,
        method => Event::Call(MethodId(method)),
    }
}
