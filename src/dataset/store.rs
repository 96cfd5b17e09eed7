//! A suite in one compact file. `docs/architecture.md` gives the layout.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use super::problem::Problem;
use super::write::{Bulk, write_with};
use super::{document, link};
use crate::grammar::{Grammar, GrammarError};
use crate::ids::{ChainId, Id};
use crate::lists::Lists;
use crate::suite::{Parts, Suite};

/// The folder that holds a project's recording, and the recording's name in it.
pub(crate) const FOLDER: &str = ".whytest";
pub(crate) const FILE: &str = "recording";
pub(crate) const MAGIC: [u8; 8] = *b"\x89whytest";
const FORMAT: u32 = 1;

/// Replaces the recording in `folder` at one stroke, or not at all.
fn save(suite: &Suite, folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        std::fs::write(ignore, "*\n")?;
    }
    replace_file(&folder.join(FILE), |out| write(suite, out))
}

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// In the form that the file's name calls for.
pub(crate) fn save_as(suite: &Suite, file: &Path) -> io::Result<()> {
    match file.parent().filter(|_| file.ends_with(FILE)) {
        Some(folder) => save(suite, folder),
        None if is_json(file) => replace_file(file, |out| super::write(suite, out)),
        None => replace_file(file, |out| write(suite, out)),
    }
}

/// As `save_as`, with a message for the user.
pub(crate) fn update(suite: &Suite, file: &Path) -> anyhow::Result<()> {
    let place = crate::text::quoted(&file.to_string_lossy());
    save_as(suite, file)
        .map_err(|error| anyhow::anyhow!("{place} cannot be written, and stays as it was: {error}"))
}

pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut out = BufWriter::new(draft.as_file_mut());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

fn write(suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&MAGIC)?;
    out.write_all(&FORMAT.to_le_bytes())?;
    write_frame(out, |frame| write_with(suite, frame, Bulk::LeftOut))?;
    write_frame(out, |frame| {
        for test in suite.all_tests() {
            frame.write_all(&(suite.covers[test].len() as u32).to_le_bytes())?;
            let mut next = 0;
            for chain in &suite.covers[test] {
                frame.write_all(&(chain.0 - std::mem::replace(&mut next, chain.0 + 1)).to_le_bytes())?;
            }
        }
        Ok(())
    })?;
    suite.grammar.write_to(out)
}

fn write_frame(out: &mut dyn Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut frame = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    frame.include_checksum(true)?;
    let mut frame = BufWriter::with_capacity(1 << 16, frame);
    fill(&mut frame)?;
    frame.into_inner()?.finish().map(drop)
}

pub(super) fn read(mut input: impl BufRead) -> Result<Parts, Problem> {
    let mut magic = [0; MAGIC.len()];
    if input.read_exact(&mut magic).is_err() || magic != MAGIC {
        return Err(damaged("it does not start as a recording does"));
    }
    match number(&mut input)? {
        FORMAT => {}
        0 => return Err(damaged("it names no format")),
        newer => return Err(too_new(newer)),
    }
    let document = document::parse(frame(&mut input)?).map_err(|_| damaged("its lists cannot be read"))?;
    let mut parts = link::link(document, "").map_err(|_| damaged("its lists do not agree"))?;
    parts.covers = Lists::default();
    let mut covers = frame(&mut input)?;
    for _ in &parts.tests {
        let (mut chains, mut next) = (Vec::new(), 0);
        for _ in 0..number(&mut covers)? {
            next += number(&mut covers)? as usize + 1;
            if next > parts.chains.len() {
                return Err(damaged("a test covers a chain that is not there"));
            }
            chains.push(ChainId::new(next - 1));
        }
        parts.covers.push(chains);
    }
    // Reading to the end is what makes zstd verify the checksum.
    if !covers.fill_buf().map_err(damaged)?.is_empty() {
        return Err(damaged("it has coverage for more tests than it lists"));
    }
    drop(covers);
    parts.grammar = Grammar::read_from(input).map_err(|error| match error {
        GrammarError::Newer(format) => too_new(format),
        GrammarError::Damaged(why) => damaged(why),
        other => damaged(other),
    })?;
    let fits = parts.grammar.test_count() == parts.tests.len()
        && parts.grammar.method_limit() <= parts.methods.len();
    if fits { Ok(parts) } else { Err(damaged("its traces do not fit its lists")) }
}

fn frame(input: &mut impl BufRead) -> Result<impl BufRead, Problem> {
    Ok(BufReader::with_capacity(1 << 16, zstd::Decoder::with_buffer(input).map_err(damaged)?.single_frame()))
}

fn number(input: &mut impl Read) -> Result<u32, Problem> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).map_err(|_| damaged("it is cut short or altered"))?;
    Ok(u32::from_le_bytes(bytes))
}

fn damaged(why: impl ToString) -> Problem {
    Problem::new(
        format!("the recording is damaged: {}", why.to_string()),
        "Record again: whytest record -- pytest",
    )
}

fn too_new(format: u32) -> Problem {
    let what = format!("the recording has format {format}, and this whytest reads format {FORMAT}");
    Problem::new(what, "Install a newer whytest, or record again.")
}
