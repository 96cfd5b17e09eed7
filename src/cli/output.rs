//! Pages on standard output: wrapped and coloured for a terminal, plain for a pipe.

use std::io::{self, IsTerminal, Write};

use crossterm::style::{Attribute, Color, ContentStyle};

use crate::page::{Charset, Fit, Look, Page, Phrase, ascii};
use crate::tui::wants_colour;
use crate::util::choice::Choice;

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
    ];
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
