//! Tables from a spreadsheet: a matrix of tests against chains or faults, or a list with named columns.
//!
//! An *item* is what a test covers or detects. A *mark* is a cell that says yes or no, such as `x` or `0`.
//! The *corner* is the header of a matrix's column of row names. A column or a row that is not understood is
//! left out, with a warning.

mod cells;
mod items;
mod kinds;
mod labelled;
mod layout;
mod list;
mod marks;
mod matrix;
mod numbers;
mod outliers;
mod qualifiers;
mod roles;
mod sheet;
mod times;
mod totals;

pub(super) use labelled::FORMAT as LISTS;
pub(super) use roles::unit_named_in;

use self::layout::{Columns, Layout};
use self::roles::{ColumnRole, role};
use self::sheet::{Row, Sheet};
use self::times::{TimeUnit, Times, unit_named_by};
use super::{Format, ReadResult, Refusal};
use crate::import::input::{Head, Text, stem};
use crate::import::name_lists::LeftOut;
use crate::import::reports::{Reports, TestRef};
use crate::store::Problem;
use crate::util::text::quoted;

pub(super) const FORMAT: Format = Format { name: "table", recognises, read };

fn recognises(head: &Head) -> bool {
    let has_a_layout = || {
        let sheet = Sheet::open(head, Box::new(std::io::Cursor::new(head.text.clone())));
        sheet.is_ok_and(|sheet| layout::find(&sheet.sample).is_some())
    };
    // A folder's README may show a table as an example.
    let is_a_page = !head.is_named
        && head.extension == "md"
        && head.lines().filter(|line| !line.contains('|')).count() > 2;
    let is_named_so = matches!(&*head.extension, "csv" | "tsv") || (head.is_named && head.extension == "md");
    head.is_plain_text() && !is_a_page && (is_named_so || has_a_layout())
}

struct Table {
    /// What stands above the header.
    title: String,
    header: Row,
    sheet: Sheet,
    /// The user named the file itself.
    is_named: bool,
}

fn read(head: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut sheet = Sheet::open(head, text)?;
    layout::restore_corner(&mut sheet.sample);
    let Some((place, layout)) = layout::find(&sheet.sample) else {
        let problem = Problem::new(
            "no header row says what this table holds, or no row follows it",
            "Head its columns `fault,test`, `test,chain`, `test,seconds` or `method,past faults`. For a matrix, name the tests in the first column and the chains or faults in the first row, and mark cells with 1 or x.",
        );
        return Err(Refusal::Unknown(problem.at("row 1")));
    };
    let mut above: Vec<_> = sheet.sample.drain(..=place).collect();
    let header = above.remove(place);
    let titles: Vec<String> = above.iter().map(|row| row.cells.join(" ")).collect();
    let table = Table { title: titles.join(" "), header, sheet, is_named: head.is_named };
    reports.use_own_namespace();
    let contents = match layout {
        Layout::List(columns) => list::read(table, &columns, reports)?,
        Layout::Matrix(grid) => match matrix::axes(&table, &grid, reports) {
            Ok(axes) => matrix::read(table, &grid, &axes, reports)?,
            Err(problem) if head.is_named => return Err(Refusal::Broken(problem)),
            Err(problem) => return Err(Refusal::Unusable(problem)),
        },
    };
    if !titles.is_empty() {
        let titles = crate::import::name_lists::all_of(titles.iter().map(String::as_str));
        reports.note(format!("above the header, and read as a title: {titles}."));
    }
    Ok(contents)
}

impl Table {
    fn sample(&self) -> Vec<&Row> {
        self.sheet.sample.iter().collect()
    }

    fn unit_of_time(&self, reports: &Reports) -> Option<TimeUnit> {
        unit_named_by(&self.title).or_else(|| unit_named_by(stem(reports.input_name())))
    }

    fn name_unused_columns(&self, mut used: Vec<usize>, reports: &mut Reports) {
        used.sort_unstable();
        let (mut bookkeeping, mut unknown) = (LeftOut::default(), LeftOut::default());
        for (column, title) in self.header.cells.iter().enumerate() {
            let is_empty =
                title.is_empty() && self.sheet.sample.iter().all(|row| row.cell(column).is_empty());
            if is_empty || used.binary_search(&column).is_ok() {
                continue;
            }
            match role(title) {
                Some(ColumnRole::Annotation | ColumnRole::Total) => {
                    bookkeeping.add(|| format!("column {}", quoted(title)))
                }
                _ if title.is_empty() => {
                    unknown.add(|| format!("column {}, which has no header", column + 1))
                }
                _ => unknown.add(|| format!("column {}", quoted(title))),
            }
        }
        if let Some(columns) = bookkeeping.sentence() {
            reports.note(format!("left out as totals or remarks: {columns}."));
        }
        if let Some(columns) = unknown.sentence() {
            let remedy =
                "If that is data, label it like the columns beside it, or give it a table of its own.";
            reports.warn(format!("not understood here, and left out: {columns}."), remedy);
        }
    }
}

/// The tests' times, and perhaps a column with the unit of each.
struct TimeColumn {
    column: usize,
    units: Option<usize>,
    times: Times,
}

impl TimeColumn {
    fn new(table: &Table, columns: &Columns, reports: &mut Reports) -> Option<Self> {
        let (column, ColumnRole::Time(named)) = columns.time()? else { return None };
        let units = if named.is_none() { columns.of(ColumnRole::UnitOfTime) } else { None };
        let cell = |row: &Row| format!("{} {}", row.cell(column), units.map_or("", |units| row.cell(units)));
        let sample: Vec<String> = table.sheet.sample.iter().map(cell).collect();
        let unit = named.or(table.unit_of_time(reports));
        let times = Times::new(table.header.cell(column), unit, sample.iter().map(String::as_str), reports);
        Some(Self { column, units, times })
    }

    fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        self.units.into_iter().chain([self.column])
    }

    fn read(&self, row: &Row, test: TestRef, reports: &mut Reports) -> Result<(), Problem> {
        self.times.read(row, self.column, self.units.map_or("", |units| row.cell(units)), test, reports)
    }
}
