//! The stored form of a grammar. `docs/architecture.md` gives the layout.

use std::io::{self, BufReader, BufWriter, Read, Write};

use super::symbol::Packed;
use super::{Event, Grammar, GrammarError, Symbol};
use crate::ids::{Id, RuleId, TestId};
use crate::limits::{MAX_ENTRIES, MAX_SYMBOLS};
use crate::lists::Lists;

const MAGIC: [u8; 4] = *b"WPDG";
const FORMAT: u32 = 1;

impl Grammar {
    /// Writes the grammar in a compact, versioned form with a checksum.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(&MAGIC)?;
        writer.write_all(&FORMAT.to_le_bytes())?;
        let mut frame = zstd::Encoder::new(writer, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        frame.include_checksum(true)?;
        let mut out = BufWriter::new(frame);
        out.write_all(&(self.rule_count() as u32).to_le_bytes())?;
        for rule in RuleId::all(self.rule_count()) {
            out.write_all(&(self.bodies[rule].len() as u32).to_le_bytes())?;
            self.bodies[rule].iter().try_for_each(|packed| out.write_all(&packed.0.to_le_bytes()))?;
        }
        out.write_all(&(self.test_count() as u32).to_le_bytes())?;
        self.bounds[1..].iter().try_for_each(|end| out.write_all(&end.to_le_bytes()))?;
        out.into_inner()?.finish().map(drop)
    }

    /// Reads what [`Grammar::write_to`] wrote, in this release or an earlier one.
    pub fn read_from(mut reader: impl Read) -> Result<Self, GrammarError> {
        require(bytes(&mut reader)? == MAGIC, "it does not start as a grammar does")?;
        match u32::from_le_bytes(bytes(&mut reader)?) {
            FORMAT => {}
            0 => return Err(GrammarError::Damaged("it names no format".into())),
            newer => return Err(GrammarError::Newer(newer)),
        }
        let mut input = BufReader::new(zstd::Decoder::new(reader).map_err(damaged)?.single_frame());
        let mut bodies = Lists::default();
        let mut body = Vec::new();
        for rule in 0..count(&mut input, MAX_SYMBOLS / 2)? {
            for _ in 0..count(&mut input, MAX_SYMBOLS - bodies.items().len())? {
                body.push(Packed(u32::from_le_bytes(bytes(&mut input)?)));
            }
            require(rule == 0 || body.len() >= 2, "a rule has fewer than two symbols")?;
            bodies.push(body.drain(..));
        }
        require(bodies.len() > 0, "it has no start rule")?;
        let mut bounds = vec![0];
        for _ in 0..count(&mut input, MAX_ENTRIES)? {
            bounds.push(u64::from_le_bytes(bytes(&mut input)?));
        }
        // Reading to the end is what makes zstd verify the checksum.
        require(input.read(&mut [0]).map_err(damaged)? == 0, "it goes on past its end")?;
        let grammar = Self::assemble(bodies, bounds)?;
        grammar.check_traces()?;
        Ok(grammar)
    }

    fn check_traces(&self) -> Result<(), GrammarError> {
        if self.whole().returns > 0 {
            return Err(GrammarError::UnmatchedReturn);
        }
        let mut rules = RuleId::all(self.rule_count()).skip(1);
        require(rules.all(|rule| self.uses(Symbol::Rule(rule)).next().is_some()), "a rule is never used")?;
        let tiled = self.bounds.is_sorted() && self.bounds.last() == Some(&self.whole().len);
        require(tiled, "its tests do not add up to its traces")?;
        let mut spans = TestId::all(self.test_count()).map(|test| self.span(test));
        let exits_last = |end: u64| self.events_in(RuleId::START, end - 1..end).eq([Event::Exit]);
        require(spans.all(|span| span.is_empty() || exits_last(span.end)), "a trace ends without an exit")
    }
}

fn bytes<const N: usize>(input: &mut impl Read) -> Result<[u8; N], GrammarError> {
    let mut buffer = [0; N];
    input.read_exact(&mut buffer).map_err(damaged)?;
    Ok(buffer)
}

fn count(input: &mut impl Read, most: usize) -> Result<usize, GrammarError> {
    let count = u32::from_le_bytes(bytes(input)?) as usize;
    require(count <= most, "it is larger than the limit").map(|()| count)
}

fn require(holds: bool, otherwise: &str) -> Result<(), GrammarError> {
    if holds { Ok(()) } else { Err(GrammarError::Damaged(otherwise.to_owned())) }
}

fn damaged(error: io::Error) -> GrammarError {
    GrammarError::Damaged(error.to_string())
}
