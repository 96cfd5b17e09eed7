//! Plain text, a line or a word at a time. Lines end with LF, CRLF or CR.

use super::not_utf8;
use crate::import::input::{Text, unreadable};
use crate::store::Problem;
use crate::util::limits::MAX_ID_BYTES;
use crate::util::text::thousands;

pub(super) struct Scanner {
    text: Text,
    piece: Vec<u8>,
    /// The line of the last word or line that was read, from 1.
    pub line: usize,
    /// What ended the last piece.
    end: Option<u8>,
    is_done: bool,
}

impl Scanner {
    pub fn new(text: Text) -> Self {
        Self { text, piece: Vec::new(), line: 1, end: None, is_done: false }
    }

    pub fn next_line(&mut self) -> Result<Option<&str>, Problem> {
        Ok(self.next(|byte| matches!(byte, b'\n' | b'\r'))?.map(|piece| piece.1))
    }

    /// A word, which may be empty, and its line.
    pub fn next_word(&mut self) -> Result<Option<(usize, &str)>, Problem> {
        self.next(|byte| byte.is_ascii_whitespace())
    }

    /// Whether a tab ended the last word.
    pub fn is_at_a_tab(&self) -> bool {
        self.end == Some(b'\t')
    }

    pub fn place(&self, problem: Problem) -> Problem {
        problem.at(format_args!("line {}", self.line))
    }

    fn next(&mut self, is_end: impl Fn(u8) -> bool) -> Result<Option<(usize, &str)>, Problem> {
        self.piece.clear();
        let previous = self.end.take();
        self.line += usize::from(matches!(previous, Some(b'\n' | b'\r')));
        let mut may_skip = previous == Some(b'\r');
        while self.end.is_none() && !self.is_done {
            let buffer = match self.text.fill_buf() {
                Ok(buffer) => buffer,
                Err(error) => return Err(self.place(unreadable(&error))),
            };
            if std::mem::take(&mut may_skip) && buffer.first() == Some(&b'\n') {
                self.text.consume(1);
                continue;
            }
            let length = buffer.iter().position(|&byte| is_end(byte)).unwrap_or(buffer.len());
            (self.end, self.is_done) = (buffer.get(length).copied(), buffer.is_empty());
            self.piece.extend_from_slice(&buffer[..length]);
            self.text.consume(length + usize::from(self.end.is_some()));
            if self.piece.len() > MAX_ID_BYTES {
                let what = format!("more than {} bytes without a break", thousands(MAX_ID_BYTES));
                return Err(self.place(super::malformed(what)));
            }
        }
        if self.end.is_none() && self.piece.is_empty() {
            return Ok(None);
        }
        match std::str::from_utf8(&self.piece) {
            Ok(piece) => Ok(Some((self.line, piece.trim()))),
            Err(_) => Err(self.place(not_utf8())),
        }
    }
}
