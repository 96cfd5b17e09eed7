//! The rows of a CSV file or a Markdown table that hold something, whatever separates its cells.

use std::collections::VecDeque;
use std::io::Read;

use csv::{ErrorKind, ReaderBuilder, StringRecordsIntoIter};

use crate::import::formats::malformed;
use crate::import::input::{Head, Text, unreadable};
use crate::store::Problem;
use crate::util::bounded::LimitedReader;

/// The layout is decided from this many rows.
const SAMPLE_ROWS: usize = 40;
const MAX_ROW_BYTES: usize = 1 << 25;

pub(super) struct Row {
    /// From 1.
    pub number: u64,
    /// Trimmed, and without empty ones at the end.
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Parses a cell. Gives `None` if the column is missing or the cell is empty.
    pub fn read<T>(
        &self,
        column: Option<usize>,
        read: impl FnOnce(&str) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        match column {
            Some(column) if !self.cell(column).is_empty() => {
                read(self.cell(column)).map(Some).map_err(|problem| self.place(column, problem))
            }
            _ => Ok(None),
        }
    }

    /// Gives a problem the cell's place, as a spreadsheet shows it.
    pub fn place(&self, column: usize, problem: Problem) -> Problem {
        let numbers = std::iter::successors(Some(column), |number| (number / 26).checked_sub(1));
        let letters: Vec<char> = numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
        problem.at(format_args!("row {}, column {}", self.number, letters.iter().rev().collect::<String>()))
    }
}

pub(super) struct Sheet {
    /// The first rows, which `next_row` has yet to give.
    pub sample: VecDeque<Row>,
    records: StringRecordsIntoIter<LimitedReader<Text>>,
    is_markdown: bool,
    /// How many lines such as `|---|` were read. Markdown has one under each table's header.
    rules: usize,
}

impl Sheet {
    pub fn open(head: &Head, text: Text) -> Result<Self, Problem> {
        let text = LimitedReader::new(text, "this row", MAX_ROW_BYTES);
        let is_markdown = head.lines().take(SAMPLE_ROWS).any(|line| line.contains('|') && is_a_rule(line));
        let records = records(if is_markdown { b'|' } else { separator(head) }, text);
        let mut sheet = Self { sample: VecDeque::new(), records, is_markdown, rules: 0 };
        while sheet.sample.len() < SAMPLE_ROWS
            && let Some(row) = sheet.read_row()?
        {
            sheet.sample.push_back(row);
        }
        Ok(sheet)
    }

    /// A row below `header`.
    pub fn next_row(&mut self, header: &Row) -> Result<Option<Row>, Problem> {
        let row = self.sample.pop_front().map_or_else(|| self.read_row(), |row| Ok(Some(row)))?;
        match row {
            Some(row)
                if row.cells.len() > header.cells.len() + 1
                    || row.cells.iter().any(|cell| cell.contains('\n'))
                        && row.cells.len() < header.cells.len() =>
            {
                let problem = Problem::new(
                    format!("this row's cells do not line up with the header in row {}", header.number),
                    "Put quotes round a name that holds the separator, and close each quote.",
                );
                Err(row.place(row.cells.len() - 1, problem))
            }
            row => Ok(row),
        }
    }

    fn read_row(&mut self) -> Result<Option<Row>, Problem> {
        while let (start, Some(record)) = (self.records.reader().position().line(), self.records.next()) {
            self.records.reader_mut().get_mut().renew();
            let record = record.map_err(|error| match error.kind() {
                ErrorKind::Io(error) => unreadable(error).at(format_args!("row {start}")),
                ErrorKind::Utf8 { pos: Some(position), .. } => {
                    Problem::new("this text is not UTF-8", "Save the file as CSV UTF-8.")
                        .at(format_args!("row {}", position.line()))
                }
                _ => malformed(error.to_string()),
            })?;
            let mut cells: Vec<String> = record.iter().map(|cell| unquoted(cell).to_owned()).collect();
            let number = record.position().map_or(0, |position| position.line().max(position.record() + 1));
            if self.is_markdown {
                if cells.len() > 1 && is_a_rule(&cells.concat()) {
                    self.rules += 1;
                    if self.rules > 1 {
                        let problem =
                            Problem::new("a second table starts here", "Give each table a file of its own.");
                        return Err(problem.at(format_args!("row {number}")));
                    }
                    continue;
                }
                cells = markdown_cells(&cells);
            }
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
            if cells.first().is_some_and(|first| !first.starts_with("```")) {
                return Ok(Some(Row { number, cells }));
            }
        }
        Ok(None)
    }
}

/// Such as `|---|:-:|`.
fn is_a_rule(text: &str) -> bool {
    text.contains('-') && text.chars().all(|c| "|-: ".contains(c))
}

/// Without the bar that opens the row, and without bold or code marks.
fn markdown_cells(cells: &[String]) -> Vec<String> {
    let plain = |cell: &String| {
        let inner = ["**", "`"].iter().find_map(|mark| cell.strip_prefix(mark)?.strip_suffix(mark));
        inner.unwrap_or(cell).replace("\\_", "_")
    };
    cells.iter().skip(usize::from(cells.first().is_some_and(String::is_empty))).map(plain).collect()
}

/// After a separator and a space, quotes reach us as text.
fn unquoted(cell: &str) -> &str {
    let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner {
        Some(inner) if cell.starts_with(' ') => inner.trim(),
        _ => cell.trim(),
    }
}

fn records<R: Read>(separator: u8, text: R) -> StringRecordsIntoIter<R> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
        .into_records()
}

/// The separator that splits the most rows, and among those the one that gives the most cells.
fn separator(head: &Head) -> u8 {
    let score = |&separator: &u8| {
        let widths =
            records(separator, head.text.as_bytes()).flatten().take(SAMPLE_ROWS).map(|row| row.len());
        widths.fold((0, 0), |(rows, cells), width| (rows + usize::from(width > 1), cells + width))
    };
    [b'|', b'\t', b';', b','].into_iter().max_by_key(score).unwrap_or(b',')
}
