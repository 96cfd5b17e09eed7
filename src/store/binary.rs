//! A suite in one compact file.
//!
//! It starts with the byte 0x89, `whytest`, and the format number 3. Then follow:
//!
//! 1. Three zstd frames with the lists, which `tables` describes: a head in JSON, and two of MessagePack.
//!    Formats 1 and 2 have one frame instead, with the JSON dataset less `trace` and `covers`.
//! 2. A zstd frame with, for each test, the number of chains that it covers and the gap before each.
//! 3. The grammar.
//! 4. Optionally, a zstd frame that saves reading the traces: the direct callees of each method and then of the
//!    tests, and for each test the methods that it runs without a traced call. Each list is its length and its
//!    indices.
//!
//! The stores that `tests/data/README.md` names must open in every release.

use std::io::{self, Read, Write};
use std::path::Path;

use serde_json::de::SliceRead;

use super::json::{document, link};
use super::problem::{DatasetError, Problem};
use super::tables::{self, Tables};
use crate::grammar::{GrammarError, Stored};
use crate::model::suite::{Parts, Suite};
use crate::util::ids::{ChainId, Id, MethodId, TestId};
use crate::util::limits::MAX_ENTRIES;
use crate::util::lists::Lists;
use crate::util::packed::{Packer, Unpacker, next_part};
use crate::util::parallel::both;

/// The folder that holds a project's recording, and the recording's name in it.
pub(crate) const FOLDER: &str = ".whytest";
pub(crate) const FILE: &str = "recording";
pub(crate) const MAGIC: [u8; 8] = *b"\x89whytest";
const FORMAT: u32 = 3;
/// Up to this format, a store's lists were a JSON dataset.
const LAST_JSON_FORMAT: u32 = 2;

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

pub(crate) fn write(suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
    both(|| suite.prepare(), || write_content(suite, out)).1?;
    Packer::part(out, |out| {
        let callees = |caller| Vec::from_iter(suite.call_graph().callees(caller).map(|callee| callee.0));
        for caller in MethodId::all(suite.methods.len() + 1) {
            out.list(callees(caller).into_iter())?;
        }
        for test in suite.all_tests() {
            out.list(suite.untraced_methods(test).iter().map(|method| method.0))?;
        }
        Ok(())
    })
}

fn write_content(suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&MAGIC)?;
    out.write_all(&FORMAT.to_le_bytes())?;
    tables::write(suite, out)?;
    Packer::part(&mut *out, |out| {
        for test in suite.all_tests() {
            // Each chain is written as its gap from the one before.
            let mut next = 0;
            out.list(
                suite.covers[test].iter().map(|chain| chain.0 - std::mem::replace(&mut next, chain.0 + 1)),
            )?;
        }
        Ok(())
    })?;
    suite.grammar.write_to(out)
}

fn read_format(mut input: impl Read) -> Option<u32> {
    let mut header = [0; MAGIC.len() + 4];
    input.read_exact(&mut header).ok()?;
    let [magic @ .., a, b, c, d] = header;
    (magic == MAGIC).then(|| u32::from_le_bytes([a, b, c, d]))
}

/// Fails if the file is a store that only a newer whytest can read.
pub(crate) fn refuse_newer(file: &Path) -> Result<(), DatasetError> {
    let opened = if file.is_file() { std::fs::File::open(file).ok() } else { None };
    match opened.and_then(read_format) {
        Some(format) if format > FORMAT => Err(too_new(format).in_file(&file.to_string_lossy())),
        _ => Ok(()),
    }
}

pub(super) fn read(mut input: impl Read) -> Result<Suite, Problem> {
    let format = match read_format(&mut input) {
        None => return Err(damaged("it does not start as a recording does")),
        Some(0) => return Err(damaged("it names no format")),
        Some(format @ 1..=FORMAT) => format,
        Some(newer) => return Err(too_new(newer)),
    };
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| Problem::unreadable(&error))?;
    let mut rest = &bytes[..];
    let lists = if format <= LAST_JSON_FORMAT {
        next_part(&mut rest).map(PackedLists::Dataset)
    } else {
        Tables::next(&mut rest).map(PackedLists::Tables)
    };
    let (lists, covers) = (lists.map_err(damaged)?, next_part(&mut rest).map_err(damaged)?);
    let grammar = Stored::next(&mut rest).map_err(of_grammar)?;
    let ((grammar, covers), parts) =
        both(|| both(|| grammar.unpack(), || read_covers(covers)), || lists.unpack());
    let parts = Parts { covers: covers.map_err(damaged)?, grammar: grammar.map_err(of_grammar)?, ..parts? };
    let is_known = |chain: &ChainId| chain.index() < parts.chains.len();
    if parts.covers.len() != parts.tests.len()
        || !TestId::all(parts.tests.len()).all(|test| parts.covers[test].last().is_none_or(is_known))
    {
        return Err(damaged("its coverage does not fit its lists"));
    }
    if parts.grammar.test_count() != parts.tests.len() || parts.grammar.method_limit() > parts.methods.len() {
        return Err(damaged("its traces do not fit its lists"));
    }
    let suite = Suite::new(parts);
    if !rest.is_empty() {
        read_call_graph(&suite, rest).map_err(damaged)?;
    }
    Ok(suite)
}

enum PackedLists<'a> {
    Dataset(&'a [u8]),
    Tables(Tables<'a>),
}

impl PackedLists<'_> {
    fn unpack(&self) -> Result<Parts, Problem> {
        let part = match self {
            Self::Tables(tables) => return tables.unpack().map_err(damaged),
            Self::Dataset(part) => part,
        };
        let json = Unpacker::new(part).and_then(Unpacker::into_bytes).map_err(damaged)?;
        let document =
            document::parse(SliceRead::new(&json)).map_err(|_| damaged("its lists cannot be read"))?;
        link::link(document, "").map_err(|_| damaged("its lists do not agree"))
    }
}

fn read_covers(part: &[u8]) -> io::Result<Lists<TestId, ChainId>> {
    let (mut input, mut covers) = (Unpacker::new(part)?, Lists::default());
    while !input.is_at_end()? && covers.len() <= MAX_ENTRIES {
        let mut next = 0_u32;
        let chain = |gap: u32| {
            next = next.saturating_add(gap).saturating_add(1);
            ChainId(next - 1)
        };
        covers.push_with(|chains| input.list(chains, chains.len() + MAX_ENTRIES, chain))?;
    }
    Ok(covers)
}

/// Reads the last part, which holds the call graph. It only saves time, and older stores lack it.
fn read_call_graph(suite: &Suite, part: &[u8]) -> io::Result<()> {
    let (mut input, methods) = (Unpacker::new(part)?, suite.methods.len());
    let (mut calls, mut untraced) = (Vec::new(), Lists::default());
    for caller in MethodId::all(methods + 1) {
        let most = calls.len() + methods;
        input.list(&mut calls, most, |callee| (caller, MethodId(callee)))?;
    }
    for _ in &suite.tests {
        untraced.push_with(|all| input.list(all, all.len() + methods, MethodId))?;
    }
    let mut named = calls.iter().map(|(_, callee)| callee).chain(untraced.items());
    if !input.is_at_end()? || named.any(|method| method.index() >= methods) {
        return Err(io::Error::other("its index does not fit its lists"));
    }
    suite.recall(calls, &untraced);
    Ok(())
}

fn of_grammar(error: GrammarError) -> Problem {
    match error {
        GrammarError::Newer(format) => too_new(format),
        GrammarError::Damaged(why) => damaged(why),
        other => damaged(other),
    }
}

fn damaged(why: impl ToString) -> Problem {
    Problem::damaged_recording(why.to_string())
}

fn too_new(format: u32) -> Problem {
    let what = format!("the recording has format {format}, and this whytest reads up to format {FORMAT}");
    Problem::new(what, "Install a newer whytest, or remove the file and record again.")
}
