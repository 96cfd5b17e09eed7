//! Pages of sentences, tables and charts. The command line prints them and the explorer scrolls them.

mod charset;
mod fit;
mod markdown;
mod phrase;
mod plot;
mod table;

use std::ops::Range;

pub(crate) use charset::{Charset, ascii};
pub(crate) use fit::{NO_BREAK, shortened_apart};
pub(crate) use phrase::{CardSubject, Look, Phrase, Styled, Tone, phrase_of};
pub(crate) use plot::{Mark, Plot, Series, stacked_bar};
pub(crate) use table::{Column, Table};

/// Longer lines of prose are hard to follow.
const WIDEST_PROSE: usize = 110;

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Heading(Phrase),
    Text(Phrase),
    Warning(Phrase),
    /// A dim remark on the block before it.
    Note(Phrase),
    Table(Table),
    /// Terms, each with a meaning that wraps beside it.
    Terms(Vec<(Phrase, Phrase)>),
    /// A chart and its height in rows.
    Plot(Plot, usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    pub blocks: Vec<Block>,
}

impl Page {
    pub fn heading(&mut self, title: impl Into<Phrase>) {
        self.blocks.push(Block::Heading(title.into()));
    }

    /// Empty text is left out.
    pub fn text(&mut self, text: impl Into<Phrase>) {
        let text = text.into();
        if !text.is_empty() {
            self.blocks.push(Block::Text(text));
        }
    }

    pub fn warnings(&mut self, warnings: impl IntoIterator<Item = Phrase>) {
        self.blocks.extend(warnings.into_iter().map(Block::Warning));
    }

    /// Columns with nothing in them are left out, and so is a table with no rows.
    pub fn table(&mut self, columns: impl Into<Vec<Column>>, rows: impl IntoIterator<Item = Vec<Phrase>>) {
        let table = Table::new(columns, rows);
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table.without_blanks()));
        }
    }

    pub fn terms(&mut self, terms: impl IntoIterator<Item = (Phrase, Phrase)>) {
        self.blocks.push(Block::Terms(terms.into_iter().collect()));
    }

    pub fn plot(&mut self, plot: Plot, height: usize) {
        self.blocks.push(Block::Plot(plot, height));
    }

    /// Cuts each table to `most` rows. A note with `remedy` says how to see the others.
    pub fn abridged(self, most: usize, remedy: &str) -> Self {
        let blocks = self.blocks.into_iter().flat_map(|block| match block {
            Block::Table(table) if table.rows.len() > most + 1 => {
                let note = format!(
                    "… and {} more; {remedy}.",
                    crate::util::text::thousands(table.rows.len() - most)
                );
                vec![Block::Table(table.first_rows(most)), Block::Note(note.into())]
            }
            other => vec![other],
        });
        Self { blocks: blocks.collect() }
    }

    pub fn append(&mut self, other: Page) {
        self.blocks.extend(other.blocks);
    }

    /// Prose wraps at `width`. Tables fit it too, unless they are to stay whole.
    pub fn lay_out(&self, width: usize, whole_tables: bool, charset: Charset) -> Layout<'_> {
        let room = (!whole_tables).then_some(width);
        let prose = width.min(WIDEST_PROSE);
        let mut lines = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let follows_closely = matches!(
                (index.checked_sub(1).map(|before| &self.blocks[before]), block),
                (None | Some(Block::Heading(_)), _)
                    | (_, Block::Note(_))
                    | (Some(Block::Text(_)), Block::Terms(_) | Block::Plot(..))
                    | (Some(Block::Text(_) | Block::Warning(_)), Block::Text(_) | Block::Warning(_))
            );
            if !follows_closely {
                lines.push(Line::Ready(Phrase::default()));
            }
            let ready = match block {
                Block::Heading(title) => title.clone().tone(Tone::Accent).bold().wrapped(prose),
                Block::Text(text) => text.clone().with_bold_names().wrapped(prose),
                Block::Warning(text) => warning_lines(text, prose),
                Block::Terms(terms) => term_lines(terms, prose),
                Block::Note(text) => text.clone().dim().wrapped(prose),
                Block::Plot(plot, height) => plot.lines(prose, *height, charset),
                Block::Table(table) => Vec::from_iter(table.has_header().then(|| table.header(room))),
            };
            lines.extend(ready.into_iter().map(Line::Ready));
            if let Block::Table(table) = block {
                lines.extend((0..table.rows.len()).map(|row| Line::Row(table, row)));
            }
        }
        Layout { lines, room }
    }
}

pub(crate) fn warning_lines(text: &Phrase, width: usize) -> Vec<Phrase> {
    let lines = text.clone().with_bold_names().wrapped(width.saturating_sub(2)).into_iter().enumerate();
    lines
        .map(|(index, line)| phrase_of![if index == 0 { "! " } else { "  " }.bold(), line].tone(Tone::Bad))
        .collect()
}

fn term_lines(terms: &[(Phrase, Phrase)], width: usize) -> Vec<Phrase> {
    let indent = terms.iter().map(|(term, _)| term.width() + 2).max().unwrap_or(0).min(width / 2);
    let lines = terms.iter().flat_map(|(term, meaning)| {
        let lines = meaning.clone().with_bold_names().wrapped(width - indent).into_iter().enumerate();
        lines.map(move |(index, line)| {
            phrase_of![Phrase::from((index == 0).then(|| term.clone().cut(indent))).padded(indent), line]
        })
    });
    lines.collect()
}

enum Line<'a> {
    Ready(Phrase),
    /// A table's row, which is aligned only when it is shown.
    Row(&'a Table, usize),
}

/// A page at one width.
pub(crate) struct Layout<'a> {
    lines: Vec<Line<'a>>,
    room: Option<usize>,
}

impl Layout<'_> {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// What the line leads to, if it is a row of a table.
    pub fn link(&self, line: usize) -> Option<CardSubject> {
        match self.lines.get(line)? {
            Line::Row(table, row) => table.rows[*row].iter().find_map(Phrase::first_link),
            Line::Ready(_) => None,
        }
    }

    pub fn lines(&self, range: Range<usize>) -> Vec<Phrase> {
        let runs = self.lines[range]
            .chunk_by(|above, below| matches!((above, below), (Line::Row(..), Line::Row(_, 1..))));
        runs.flat_map(|run| match &run[0] {
            Line::Ready(line) => vec![line.clone()],
            Line::Row(table, first) => table.align(&table.rows[*first..first + run.len()], self.room),
        })
        .collect()
    }
}
