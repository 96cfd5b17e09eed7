//! Standard output. A page is wrapped and coloured for a terminal, and plain for a pipe.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};
use crossterm::style::{Attribute, Color, ContentStyle};
use serde_json::Value;

use crate::model::suite::Suite;
use crate::page::{Charset, Fit, Look, Page, Phrase, ascii};
use crate::store;
use crate::tui::wants_colour;
use crate::util::choice::Choice;
use crate::util::json::write_report;

/// Prose in a pipe wraps here.
const PIPE_WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Text,
    Json,
    Ids,
    Dot,
    Markdown,
    Csv,
    JsonLines,
    Lcov,
    Svg,
}

impl Choice for Format {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Text, "text", "for people"),
        (Self::Json, "json", "for scripts"),
        (Self::Ids, "ids", "one test id to a line"),
        (Self::Dot, "dot", "for Graphviz"),
        (Self::Markdown, "markdown", "for a pull request"),
        (Self::Csv, "csv", "for a spreadsheet"),
        (Self::JsonLines, "jsonl", "one JSON object to a line, as things happen"),
        (Self::Lcov, "lcov", "line coverage, for a coverage service"),
        (Self::Svg, "svg", "a figure, for a slide"),
    ];
}

/// What a command has to say.
pub(super) enum Output<'a> {
    Page(Page),
    /// The second page takes long to work out, so the first is written meanwhile.
    TwoPages(Page, Box<dyn FnOnce() -> Page + 'a>),
    Json(Value),
    Bytes(Vec<u8>),
    /// A dataset may be too large to hold as text.
    Dataset(&'a Suite),
}

impl Output<'_> {
    pub fn write(self, charset: Charset) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self {
            Self::Page(page) => write_page(&mut out, &page, charset),
            Self::TwoPages(first, second) => {
                write_page(&mut out, &first, charset)?;
                writeln!(out)?;
                out.flush()?;
                write_page(&mut out, &second(), charset)
            }
            Self::Json(value) => write_report(&mut out, &value),
            Self::Bytes(bytes) => out.write_all(&bytes),
            Self::Dataset(suite) => store::write(suite, &mut out),
        }?;
        Ok(out.flush()?)
    }

    pub fn of_page(page: Page, format: Format) -> Self {
        if format == Format::Markdown { Self::Bytes(page.markdown().into()) } else { Self::Page(page) }
    }

    pub fn written_by(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        Ok(Self::Bytes(bytes))
    }

    pub fn of_figure(svg: Option<String>, why_none: &str) -> Result<Self> {
        Ok(Self::Bytes(svg.with_context(|| format!("there is nothing to draw.\n  {why_none}"))?.into()))
    }
}

pub(super) fn write_page(out: &mut dyn Write, page: &Page, charset: Charset) -> io::Result<()> {
    write_to(out, io::stdout().is_terminal(), page, charset)
}

pub(super) fn write_page_to_stderr(page: &Page, charset: Charset) -> io::Result<()> {
    write_to(&mut io::stderr(), io::stderr().is_terminal(), page, charset)
}

/// Writes one line, without wrapping it.
pub(super) fn write_line(out: &mut dyn Write, line: &Phrase) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        if io::stdout().is_terminal() && wants_colour() { styled(line) } else { line.plain() }
    )
}

fn write_to(out: &mut dyn Write, is_terminal: bool, page: &Page, charset: Charset) -> io::Result<()> {
    let size = is_terminal.then(crossterm::terminal::size).and_then(Result::ok).filter(|size| size.0 > 0);
    let layout = page.lay_out(size.map_or(PIPE_WIDTH, |(columns, _)| columns.into()), Fit::Stream, charset);
    let is_styled = is_terminal && wants_colour();
    for line in layout.lines(0..layout.len()) {
        let text = if is_styled { styled(&line) } else { line.plain() };
        let text = if charset == Charset::Ascii { text.chars().map(ascii).collect() } else { text };
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}

fn styled(line: &Phrase) -> String {
    line.0.iter().map(|piece| style(piece.look).apply(&piece.text).to_string()).collect()
}

fn style(look: Look) -> ContentStyle {
    let mut style =
        ContentStyle { foreground_color: look.tone.colour().map(Color::AnsiValue), ..ContentStyle::new() };
    let attributes = [
        (look.bold, Attribute::Bold),
        (look.struck, Attribute::CrossedOut),
        (look.underlined, Attribute::Underlined),
        (look.inverse, Attribute::Reverse),
    ];
    for (is_on, attribute) in attributes {
        if is_on {
            style.attributes.set(attribute);
        }
    }
    style
}
