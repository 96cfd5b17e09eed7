//! A table with named columns, in any order: pairs, places, times or past faults.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Places, tally};
use super::kinds::ItemKind;
use super::layout::Columns;
use super::marks::{Marks, is_an_outcome, mark};
use super::numbers::count;
use super::roles::{ColumnRole, METHOD, role_of_label};
use super::sheet::Row;
use super::totals::RowFilter;
use super::{Table, TimeColumn, cells, qualifiers};
use crate::import::reports::{NameForm, Reports};
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::{counted, quoted};

/// A column of names.
#[derive(Clone, Copy)]
struct Names {
    column: usize,
    /// Under a header in the plural, a cell may list several.
    is_plural: bool,
}

impl Names {
    fn new(header: &Row, column: usize) -> Self {
        let title = cells::normalized(header.cell(column));
        Self { column, is_plural: title.ends_with('s') || title.ends_with("by") }
    }

    fn read<T>(self, row: &Row, read: impl FnMut(&str) -> Result<T, Problem>) -> Result<Vec<T>, Problem> {
        let (cell, mut depth) = (row.cell(self.column), 0_usize);
        let pieces = || cell.split([',', ';', ' ']).filter(|piece| !piece.is_empty());
        let is_of_labels = if self.is_plural {
            pieces().all(|piece| piece.ends_with(|c: char| c.is_ascii_digit()))
        } else {
            pieces().nth(1).is_some()
                && pieces().all(|piece| piece.len() < 8 && role_of_label(piece).is_some())
        };
        let is_between = move |c: char| {
            depth = if "([".contains(c) {
                depth + 1
            } else {
                depth.saturating_sub(usize::from(")]".contains(c)))
            };
            (self.is_plural || is_of_labels)
                && depth == 0
                && (",;\n".contains(c) || (c == ' ' && is_of_labels))
        };
        let names =
            cell.split(is_between).map(str::trim).filter(|name| !matches!(*name, "" | "-" | "none" | "None"));
        names.map(read).collect::<Result<_, _>>().map_err(|problem| row.place(self.column, problem))
    }
}

/// The columns of what the tests detect or cover.
fn subjects(header: &Row, columns: &Columns) -> Vec<(Names, ItemKind)> {
    let faults = columns.of(ColumnRole::Fault).map(|column| (Names::new(header, column), None));
    let covered = columns.covered().map(|(column, unit)| (Names::new(header, column), Some(unit)));
    // Beside a fault, one method or line is where the fault lies.
    faults.into_iter().chain(covered.filter(|covered| faults.is_none() || covered.0.is_plural)).collect()
}

/// The column that says whether a row's pair holds.
fn mark_column(columns: &Columns, sample: &[&Row], are_faults: bool) -> Option<usize> {
    let is_a_mark =
        |cell: &str| !cell.is_empty() && mark(cell).is_some() && (are_faults || !is_an_outcome(cell));
    let has_marks = |&column: &usize| sample.iter().any(|row| is_a_mark(row.cell(column)));
    let others = [ColumnRole::Status, ColumnRole::Total].map(|role| columns.of(role));
    columns.of(ColumnRole::Mark).or(others.into_iter().flatten().find(has_marks))
}

fn next_row(
    table: &mut Table,
    row_filter: &mut RowFilter,
    reports: &mut Reports,
) -> Result<Option<Row>, Problem> {
    while let Some(row) = table.sheet.next_row(&table.header)? {
        if row.cells.len() > table.header.cells.len() {
            let remedy = "Put quotes round a name that holds the separator, or head the column.";
            return Err(row.place(table.header.cells.len(), Problem::new("this cell has no header", remedy)));
        }
        if row_filter.is_data(&row, &table.header, reports) {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

pub(super) fn read(
    mut table: Table,
    columns: &Columns,
    reports: &mut Reports,
) -> Result<Vec<String>, Problem> {
    let test_names = columns.of(ColumnRole::Test).map(|column| Names::new(&table.header, column));
    if let (None, Some(methods)) = (test_names, columns.of(METHOD))
        && columns.of(ColumnRole::PastFaults).or(columns.of(ColumnRole::FanIn)).is_some()
    {
        return read_history(table, columns, methods, reports);
    }
    let subjects = subjects(&table.header, columns);
    let first = subjects.first().map(|(names, kind)| (names.column, *kind));
    let code = columns.of(METHOD).map(|column| (column, Some(Unit::Method))).or(first);
    let tests_column = test_names.map(|names| names.column);
    let paths = qualifiers::assign(&table.header, columns, &table.sample(), tests_column, code, reports)?;
    let places = Places { columns, path: &paths.of_code };
    let are_pairs = test_names.is_some() && first.is_some();
    let are_faults = matches!(first, Some((_, None)));
    let marked = if are_pairs { mark_column(columns, &table.sample(), are_faults) } else { None };
    let times = if test_names.is_some() { TimeColumn::new(&table, columns, reports) } else { None };

    let mut names: Vec<usize> = subjects.iter().map(|subject| subject.0.column).chain(tests_column).collect();
    names.sort_unstable();
    let mut used: Vec<usize> = names.iter().copied().chain(marked).chain(paths.of_tests.columns()).collect();
    used.extend(subjects.iter().flat_map(|subject| places.used(subject.1)));
    used.extend(times.iter().flat_map(TimeColumn::columns));
    table.name_unused_columns(used, reports);

    let label = names.first().copied().unwrap_or_default();
    let figures =
        names.iter().copied().chain(columns.of(METHOD)).chain(times.as_ref().map(|times| times.column));
    let of_rows =
        columns.0.iter().find(|column| column.0 == label).map_or(ColumnRole::Test, |column| column.1);
    let mut row_filter = RowFilter::new(label, of_rows, figures, first.is_some());
    let form = if subjects.iter().any(|subject| subject.1.is_some()) {
        NameForm::Label
    } else {
        NameForm::ListedElsewhere
    };
    let (mut tests, mut items, mut pairs) = (FxHashSet::default(), FxHashMap::default(), 0);
    let (mut marks, mut have_paths) = (Marks::new(are_faults), (false, false));
    while let Some(row) = next_row(&mut table, &mut row_filter, reports)? {
        if row.cell(label).is_empty() {
            require_a_nameless_row(&row, &names, times.as_ref())?;
            row_filter.leave_out(&row);
            continue;
        }
        let mut named = Vec::new();
        for &(names, kind) in &subjects {
            for item in names.read(&row, |name| places.item(&row, kind, name, reports))? {
                places.describe(item, &row, reports)?;
                items.insert(item, kind);
                named.push(item);
            }
        }
        if code.is_some_and(|code| !row.cell(code.0).is_empty()) && !named.is_empty() {
            paths.of_code.require_filled(&row, &mut have_paths.1)?;
        }
        if let Some(column) = marked
            && !marks.read(&row, column)?
        {
            named.clear();
        }
        let Some(test_names) = test_names else { continue };
        for test in test_names.read(&row, |name| reports.test(form, &paths.of_tests.name(&row, name)?))? {
            paths.of_tests.require_filled(&row, &mut have_paths.0)?;
            if let Some(times) = &times {
                times.read(&row, test, reports)?;
            }
            for item in &named {
                item.pair_with(test, reports);
            }
            pairs += named.len();
            tests.insert(test);
        }
    }
    marks.finish(reports)?;
    row_filter.finish(reports);
    let (tests, items) =
        (counted(tests.len(), "test"), first.map(|first| tally(items.values().copied(), first.1)));
    Ok(match (items, test_names) {
        (None, _) => vec![format!("the times of {tests}")],
        (Some(items), None) => vec![format!("the methods of {items}")],
        (Some(items), Some(_)) => vec![tests, items, counted(pairs, "pair")],
    })
}

/// A row whose first name is missing can be left out only if that changes how no other row is read.
fn require_a_nameless_row(row: &Row, names: &[usize], times: Option<&TimeColumn>) -> Result<(), Problem> {
    if names.iter().any(|&column| !row.cell(column).is_empty()) {
        let remedy = "If it is merged with the one above, repeat the name. For none, write -.";
        return Err(row.place(names[0], Problem::new("this cell is empty", remedy)));
    }
    match times {
        Some(times) if row.cell(times.column).contains(char::is_alphabetic) => {
            let remedy = "If it holds units, move them into the header, as in `time (ms)`.";
            Err(row.place(times.column, Problem::new("this row has no name", remedy)))
        }
        _ => Ok(()),
    }
}

fn read_history(
    mut table: Table,
    columns: &Columns,
    methods: usize,
    reports: &mut Reports,
) -> Result<Vec<String>, Problem> {
    let code = Some((methods, Some(Unit::Method)));
    let path = qualifiers::assign(&table.header, columns, &table.sample(), None, code, reports)?.of_code;
    let places = Places { columns, path: &path };
    let (past_faults, fan_in) = (columns.of(ColumnRole::PastFaults), columns.of(ColumnRole::FanIn));
    let figures = past_faults.into_iter().chain(fan_in);
    table.name_unused_columns(places.used(Some(Unit::Method)).chain(figures.clone()).collect(), reports);
    let (mut row_filter, mut seen, mut has_path) =
        (RowFilter::new(methods, METHOD, figures, false), FxHashSet::default(), false);
    while let Some(row) = next_row(&mut table, &mut row_filter, reports)? {
        let Some(method) = places.method(&row, NameForm::ListedElsewhere, reports)? else {
            row_filter.leave_out(&row);
            continue;
        };
        path.require_filled(&row, &mut has_path)?;
        let entry = &mut reports.methods[method];
        if !seen.insert(method) {
            let remedy = "Join the two rows. If these are two methods, tell them apart in a column headed class or file.";
            return Err(row
                .place(methods, Problem::new(format!("{} has a row already", quoted(&entry.name)), remedy)));
        }
        entry.past_faults = row.read(past_faults, count)?;
        entry.fan_in = row.read(fan_in, count)?.map(|count| count.max(1));
    }
    row_filter.finish(reports);
    Ok(vec![format!("the history of {}", counted(seen.len(), "method"))])
}
