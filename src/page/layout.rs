//! A page at one width, as lines.

use std::ops::Range;

use super::charset::Charset;
use super::phrase::{CardSubject, Phrase, Styled, Tone, phrase_of};
use super::table::Table;
use super::{Block, Page};

/// Longer lines of prose are hard to follow.
const WIDEST_PROSE: usize = 110;

/// How a page is made to fit.
#[derive(Clone, Copy)]
pub(crate) enum Fit<'a> {
    /// Prose wraps, and all else stays whole.
    Stream,
    /// Names are shortened and tables lose columns, so that no line is wider. The function tells from a heading
    /// whether its section is open.
    Screen(&'a dyn Fn(&Phrase) -> bool),
}

enum Line<'a> {
    Ready(Phrase),
    /// A heading that folds, and whether it is open.
    Heading(&'a Phrase, bool),
    /// A table's row, which is aligned only when it is shown.
    Row(&'a Table, usize),
}

pub(crate) struct Layout<'a> {
    lines: Vec<Line<'a>>,
    room: Option<usize>,
}

impl Page {
    pub fn lay_out(&self, width: usize, fit: Fit<'_>, charset: Charset) -> Layout<'_> {
        let room = matches!(fit, Fit::Screen(_)).then_some(width);
        let (mut layout, mut previous, mut is_open) = (Layout { lines: Vec::new(), room }, None, true);
        for block in &self.blocks {
            let is_heading = matches!(block, Block::Heading(_));
            if !is_open && !is_heading {
                continue;
            }
            if !follows_closely(previous.replace(block), block) {
                layout.lines.push(Line::Ready(Phrase::default()));
            }
            if let (Block::Heading(title), Fit::Screen(opens)) = (block, fit) {
                is_open = opens(title);
                layout.lines.push(Line::Heading(title, is_open));
            } else {
                layout.add(block, width.min(WIDEST_PROSE), charset);
            }
        }
        layout
    }
}

fn follows_closely(previous: Option<&Block>, block: &Block) -> bool {
    matches!(
        (previous, block),
        (None | Some(Block::Heading(_)), _)
            | (_, Block::Note(_))
            | (Some(Block::Text(_) | Block::Note(_) | Block::Code(_)), Block::Code(_))
            | (Some(Block::Text(_)), Block::Terms(_) | Block::Plot(..))
            | (Some(Block::Text(_) | Block::Warning(_)), Block::Text(_) | Block::Warning(_))
    )
}

pub(crate) fn warning_lines(text: &Phrase, width: usize) -> Vec<Phrase> {
    let lines = text.clone().with_bold_names().wrapped(width.saturating_sub(2)).into_iter().enumerate();
    lines
        .map(|(index, line)| phrase_of![if index == 0 { "! " } else { "  " }.bold(), line].tone(Tone::Bad))
        .collect()
}

impl<'a> Layout<'a> {
    fn add(&mut self, block: &'a Block, prose: usize, charset: Charset) {
        let ready = match block {
            Block::Heading(title) => title.clone().tone(Tone::Accent).bold().wrapped(prose),
            Block::Text(text) => self.wrapped(text, prose),
            Block::Warning(text) => warning_lines(text, prose),
            Block::Terms(terms) => self.term_lines(terms, prose),
            Block::Note(text) => text.clone().dim().wrapped(prose),
            Block::Code(lines) => lines.iter().flat_map(|line| self.code_lines(line)).collect(),
            Block::Plot(plot, height) => {
                [plot.lines(prose, *height, charset), plot.legend.wrapped(prose)].concat()
            }
            Block::Table(table) => Vec::from_iter(table.has_header().then(|| table.header(self.room))),
        };
        self.lines.extend(ready.into_iter().map(Line::Ready));
        if let Block::Table(table) = block {
            self.lines.extend((0..table.rows.len()).map(|row| Line::Row(table, row)));
        }
    }

    fn wrapped(&self, text: &Phrase, width: usize) -> Vec<Phrase> {
        let text = text.clone().with_bold_names();
        if self.room.is_some() { text.with_names_within(width.saturating_sub(2)) } else { text }
            .wrapped(width)
    }

    /// What does not fit goes on below, indented, as that may be the very part which has changed.
    fn code_lines(&self, line: &Phrase) -> Vec<Phrase> {
        const INDENT: usize = 8;
        let Some(room) = self.room.filter(|&room| line.width() > room && room > 2 * INDENT) else {
            return vec![line.clone()];
        };
        let first = line.wrapped(room).swap_remove(0);
        let rest = line.slice(first.width()..usize::MAX).wrapped(room - INDENT);
        [first].into_iter().chain(rest.into_iter().map(|part| phrase_of![" ".repeat(INDENT), part])).collect()
    }

    fn term_lines(&self, terms: &[(Phrase, Phrase)], width: usize) -> Vec<Phrase> {
        let indent = terms.iter().map(|(term, _)| term.width() + 2).max().unwrap_or(0).min(width / 2);
        let lines = terms.iter().flat_map(|(term, meaning)| {
            self.wrapped(meaning, width - indent).into_iter().enumerate().map(move |(index, line)| {
                phrase_of![Phrase::from((index == 0).then(|| term.clone().cut(indent))).padded(indent), line]
            })
        });
        lines.collect()
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// What the line leads to, if it is a row of a table.
    pub fn link(&self, line: usize) -> Option<CardSubject> {
        match self.lines.get(line)? {
            Line::Row(table, row) => table.rows[*row].iter().find_map(Phrase::first_link),
            _ => None,
        }
    }

    /// If the line is a heading that folds, its title and whether it is open.
    pub fn heading(&self, line: usize) -> Option<(&Phrase, bool)> {
        if let Line::Heading(title, is_open) = self.lines.get(line)? { Some((title, *is_open)) } else { None }
    }

    pub fn lines(&self, range: Range<usize>) -> Vec<Phrase> {
        let runs = self.lines[range]
            .chunk_by(|above, below| matches!((above, below), (Line::Row(..), Line::Row(_, 1..))));
        runs.flat_map(|run| match run[0] {
            Line::Ready(ref line) => vec![line.clone()],
            Line::Heading(title, is_open) => {
                vec![phrase_of![if is_open { "▾ " } else { "▸ " }, title.clone()].tone(Tone::Accent).bold()]
            }
            Line::Row(table, first) => table.align(&table.rows[first..first + run.len()], self.room),
        })
        .collect()
    }
}
