//! Readers that stop at a limit, for parsers that would gather an endless string, row or nesting in memory.

use std::io::{self, ErrorKind, Read};

use crate::limits::{MAX_NESTING, MAX_TEXT_BYTES};
use crate::text::thousands;

/// The kind of error that tells a limit from a fault of the disk.
pub(crate) const PAST_LIMIT: ErrorKind = ErrorKind::FileTooLarge;

pub(crate) fn too_long(what: &str, limit: usize) -> io::Error {
    io::Error::new(PAST_LIMIT, format!("{what} is longer than {} bytes", thousands(limit)))
}

/// Gives only so many bytes between two calls of `renew`.
pub(crate) struct Rationed<R> {
    input: R,
    piece: &'static str,
    limit: usize,
    given: usize,
}

impl<R> Rationed<R> {
    pub fn new(input: R, piece: &'static str, limit: usize) -> Self {
        Self { input, piece, limit, given: 0 }
    }

    pub fn renew(&mut self) {
        self.given = 0;
    }
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.given > self.limit {
            return Err(too_long(self.piece, self.limit));
        }
        self.input.read(into).inspect(|count| self.given += count)
    }
}

/// Passes JSON on, up to the byte that makes it too deep or a value too long.
pub(crate) struct BoundedJson<R> {
    input: R,
    at: JsonPlace,
}

#[derive(Clone, Copy, Default)]
struct JsonPlace {
    in_string: bool,
    is_escaped: bool,
    depth: isize,
    value_bytes: usize,
}

impl JsonPlace {
    /// Without branches, as JSON's bytes follow no pattern.
    fn pass(&mut self, byte: u8) {
        self.in_string ^= (byte == b'"') & !self.is_escaped;
        self.is_escaped = (byte == b'\\') & !self.is_escaped;
        // Square and curly brackets differ in one bit.
        let step = isize::from(byte | 0x20 == b'{') - isize::from(byte | 0x20 == b'}');
        self.depth += step * isize::from(!self.in_string);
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

impl<R> BoundedJson<R> {
    pub fn new(input: R) -> Self {
        Self { input, at: JsonPlace::default() }
    }
}

impl<R: Read> Read for BoundedJson<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.at.check()?;
        let (count, mut at) = (self.input.read(into)?, self.at);
        let last = into[..count].iter().position(|&byte| {
            at.pass(byte);
            at.depth > MAX_NESTING as isize
        });
        self.at = at;
        Ok(last.map_or(count, |last| last + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(json: &str) -> io::Result<u64> {
        io::copy(&mut BoundedJson::new(json.as_bytes()), &mut io::sink())
    }

    #[test]
    fn only_brackets_outside_strings_nest() {
        let deepest = "[".repeat(MAX_NESTING);
        assert!(passed(&format!(r#"{deepest}"[{{\"[", "\\"]{{"#)).is_ok());
        assert!(passed(&format!(r#"{deepest}"]\\"{{"#)).is_err_and(|error| error.kind() == PAST_LIMIT));
    }
}
