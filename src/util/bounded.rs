//! Readers that stop at a limit, for parsers that would gather an endless string, row or nesting in memory.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};

use super::limits::{MAX_ENTRY_BYTES, MAX_NESTING, MAX_TEXT_BYTES};
use super::text::thousands;

/// The kind of error that tells a limit from a fault of the disk.
pub(crate) const PAST_LIMIT: ErrorKind = ErrorKind::FileTooLarge;

pub(crate) fn too_long(what: &str, limit: usize) -> io::Error {
    io::Error::new(PAST_LIMIT, format!("{what} is longer than {} bytes", thousands(limit)))
}

/// A reader that fails after `limit` bytes. `renew` starts the count again.
pub(crate) struct LimitedReader<R> {
    input: R,
    piece: &'static str,
    limit: usize,
    given: usize,
}

impl<R> LimitedReader<R> {
    pub fn new(input: R, piece: &'static str, limit: usize) -> Self {
        Self { input, piece, limit, given: 0 }
    }

    pub fn renew(&mut self) {
        self.given = 0;
    }
}

impl<R: Read> Read for LimitedReader<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.given > self.limit {
            return Err(too_long(self.piece, self.limit));
        }
        let count = self.input.read(into)?;
        self.given += count;
        Ok(count)
    }
}

/// How much JSON a parser may hold in memory as one entry. The parser calls `renew` after each entry.
pub(crate) struct Allowance {
    most_values: usize,
    values: Cell<usize>,
    bytes: Cell<usize>,
    is_waived: Cell<bool>,
}

impl Allowance {
    pub fn new(most_values: usize) -> Self {
        Self { most_values, values: Cell::new(0), bytes: Cell::new(0), is_waived: Cell::new(false) }
    }

    pub fn renew(&self) {
        self.values.set(0);
        self.bytes.set(0);
    }

    /// Runs `read` without counting, for a part that is streamed or skipped.
    pub fn waived<T>(&self, read: impl FnOnce() -> T) -> T {
        self.is_waived.set(true);
        let outcome = read();
        self.is_waived.set(false);
        outcome
    }

    fn spend(&self, values: usize, bytes: usize) {
        if !self.is_waived.get() {
            self.values.set(self.values.get() + values);
            self.bytes.set(self.bytes.get() + bytes);
        }
    }

    fn check(&self) -> io::Result<()> {
        if self.values.get() > self.most_values {
            let what = format!("one entry holds more than {} keys and values", thousands(self.most_values));
            Err(io::Error::new(PAST_LIMIT, what))
        } else if self.bytes.get() > MAX_ENTRY_BYTES {
            Err(too_long("one entry", MAX_ENTRY_BYTES))
        } else {
            Ok(())
        }
    }
}

/// Passes JSON on, up to the byte that makes it too deep, a value too long or an entry too large.
pub(crate) struct BoundedJson<'a, R> {
    input: R,
    allowance: &'a Allowance,
    at: JsonPlace,
}

#[derive(Clone, Copy, Default)]
struct JsonPlace {
    in_string: bool,
    is_escaped: bool,
    depth: isize,
    value_bytes: usize,
    /// The keys and values seen since the last read.
    values: usize,
}

impl JsonPlace {
    /// Advances by one byte. It has no branches, as the processor could not predict them.
    fn pass(&mut self, byte: u8) {
        self.in_string ^= (byte == b'"') & !self.is_escaped;
        self.is_escaped = (byte == b'\\') & !self.is_escaped;
        // Square and curly brackets differ in one bit.
        let step = isize::from(byte | 0x20 == b'{') - isize::from(byte | 0x20 == b'}');
        self.depth += step * isize::from(!self.in_string);
        self.values += usize::from(!self.in_string & ((step > 0) | (byte == b',') | (byte == b':')));
        let goes_on = self.in_string | (byte > b' ') & (byte != b',') & (byte != b':');
        self.value_bytes = (self.value_bytes + 1) * usize::from(goes_on);
    }

    fn check(&self) -> io::Result<()> {
        if self.depth > MAX_NESTING as isize {
            Err(io::Error::new(PAST_LIMIT, format!("values nest more than {} deep", thousands(MAX_NESTING))))
        } else if self.value_bytes > MAX_TEXT_BYTES {
            Err(too_long("a value", MAX_TEXT_BYTES))
        } else {
            Ok(())
        }
    }
}

impl<'a, R> BoundedJson<'a, R> {
    pub fn new(input: R, allowance: &'a Allowance) -> Self {
        Self { input, allowance, at: JsonPlace::default() }
    }
}

impl<R: Read> Read for BoundedJson<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.at.check()?;
        self.allowance.check()?;
        let (count, mut at) = (self.input.read(into)?, self.at);
        let last = into[..count].iter().position(|&byte| {
            at.pass(byte);
            at.depth > MAX_NESTING as isize
        });
        self.allowance.spend(std::mem::take(&mut at.values), count);
        self.at = at;
        Ok(last.map_or(count, |last| last + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(json: &str) -> io::Result<u64> {
        io::copy(&mut BoundedJson::new(json.as_bytes(), &Allowance::new(usize::MAX)), &mut io::sink())
    }

    #[test]
    fn only_brackets_outside_strings_nest() {
        let deepest = "[".repeat(MAX_NESTING);
        assert!(passed(&format!(r#"{deepest}"[{{\"[", "\\"]{{"#)).is_ok());
        assert!(passed(&format!(r#"{deepest}"]\\"{{"#)).is_err_and(|error| error.kind() == PAST_LIMIT));
    }
}
