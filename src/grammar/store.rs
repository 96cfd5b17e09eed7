//! The stored form of a grammar: `WPDG`, the format number 1, and one zstd frame with a checksum.
//!
//! Numbers are little-endian `u32` unless noted. The frame holds:
//!
//! 1. The number of rules. For each, the start rule first: its length, then its symbols. 0 returns, 1 exits,
//!    2 + n calls method n, and 2^30 + n is rule n.
//! 2. The number of tests. For each, the `u64` offset at which its trace ends.

use std::io::{self, Read, Write};

use super::symbol::Packed;
use super::{Event, Grammar, GrammarError};
use crate::util::ids::{Id, RuleId, TestId};
use crate::util::limits::MAX_ENTRIES;
use crate::util::lists::Lists;
use crate::util::packed::{Packer, Unpacker, next_part};

const MAGIC: [u8; 4] = *b"WPDG";
const FORMAT: u32 = 1;
/// No digram repeats, so a real grammar compresses little. This limit refuses a decompression bomb.
const MOST_SYMBOLS_A_BYTE: usize = 256;

/// A stored grammar that is still compressed.
pub(crate) struct Stored<'a>(&'a [u8]);

impl<'a> Stored<'a> {
    /// Splits a stored grammar off the front of `bytes`.
    pub fn next(bytes: &mut &'a [u8]) -> Result<Self, GrammarError> {
        require(bytes.split_off(..MAGIC.len()) == Some(&MAGIC), "it does not start as a grammar does")?;
        match bytes.split_off(..4).and_then(<[u8]>::as_array).map(|&bytes| u32::from_le_bytes(bytes)) {
            Some(FORMAT) => Ok(Self(next_part(bytes).map_err(damaged)?)),
            Some(0) | None => Err(GrammarError::Damaged("it names no format".into())),
            Some(newer) => Err(GrammarError::Newer(newer)),
        }
    }

    pub fn unpack(self) -> Result<Grammar, GrammarError> {
        let (mut input, mut bodies) = (Unpacker::new(self.0).map_err(damaged)?, Lists::default());
        let most = self.0.len().saturating_mul(MOST_SYMBOLS_A_BYTE);
        for rule in RuleId::all(input.number().map_err(damaged)? as usize) {
            bodies.push_with(|symbols| input.list(symbols, most, Packed)).map_err(damaged)?;
            require(rule == RuleId::START || bodies[rule].len() >= 2, "a rule has fewer than two symbols")?;
        }
        require(bodies.len() > 0, "it has no start rule")?;
        let (mut bounds, tests) = (vec![0], input.number().map_err(damaged)? as usize);
        require(tests <= MAX_ENTRIES, "it is larger than the limit")?;
        for _ in 0..tests {
            let mut half = || input.number().map(u64::from).map_err(damaged);
            bounds.push(half()? | half()? << 32);
        }
        require(input.is_at_end().map_err(damaged)?, "it goes on past its end")?;
        let grammar = Grammar::assemble(bodies, bounds)?;
        grammar.check_traces().map(|()| grammar)
    }
}

impl Grammar {
    /// Writes the grammar in a compact, versioned form with a checksum.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(&MAGIC)?;
        writer.write_all(&FORMAT.to_le_bytes())?;
        Packer::part(writer, |out| {
            out.number(self.rule_count() as u32)?;
            for rule in RuleId::all(self.rule_count()) {
                out.list(self.bodies[rule].iter().map(|packed| packed.0))?;
            }
            out.number(self.test_count() as u32)?;
            for end in &self.bounds[1..] {
                out.write_all(&end.to_le_bytes())?;
            }
            Ok(())
        })
    }

    /// Reads what [`Grammar::write_to`] wrote, in this release or an earlier one.
    pub fn read_from(mut reader: impl Read) -> Result<Self, GrammarError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(damaged)?;
        Stored::next(&mut &bytes[..])?.unpack()
    }

    fn check_traces(&self) -> Result<(), GrammarError> {
        if self.whole().returns > 0 {
            return Err(GrammarError::UnmatchedReturn);
        }
        let tiled = self.bounds.is_sorted() && self.bounds.last() == Some(&self.whole().len);
        require(tiled, "its tests do not add up to its traces")?;
        let mut spans = TestId::all(self.test_count()).map(|test| self.span(test));
        let exits_last = |end: u64| self.events_in(RuleId::START, end - 1..end).eq([Event::Exit]);
        require(spans.all(|span| span.is_empty() || exits_last(span.end)), "a trace ends without an exit")
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), GrammarError> {
    if holds { Ok(()) } else { Err(GrammarError::Damaged(otherwise.to_owned())) }
}

fn damaged(error: io::Error) -> GrammarError {
    GrammarError::Damaged(error.to_string())
}
