//! A matrix of tests against chains, faults or both, either way round.

use rustc_hash::FxHashSet;

use super::cells::{self, is_a_total};
use super::items::{Item, Places, tally};
use super::kinds::{ItemKind, ItemKinds, LabelContext, kinds_in, role_of_axis};
use super::layout::Grid;
use super::marks::Marks;
use super::numbers::figure;
use super::roles::{ColumnRole, role, roles_in};
use super::sheet::Row;
use super::times::Times;
use super::totals::RowFilter;
use super::{Table, TimeColumn, qualifiers};
use crate::import::reports::{NameForm, Reports, TestRef};
use crate::store::Problem;
use crate::util::text::{counted, quoted};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Test(TestRef),
    Item(Item, ItemKind),
}

pub(super) struct Axes {
    are_rows_tests: bool,
    kinds: ItemKinds,
}

pub(super) fn axes(table: &Table, grid: &Grid, reports: &mut Reports) -> Result<Axes, Problem> {
    let Table { header, sheet, .. } = table;
    let corner = header.cell(grid.labels);
    let is_an_axis =
        |role: &ColumnRole| matches!(role, ColumnRole::Test | ColumnRole::Fault | ColumnRole::Covered(_));
    let stated: Vec<ColumnRole> = match role(corner) {
        Some(ColumnRole::Test) => vec![ColumnRole::Test],
        _ => roles_in(corner).filter(is_an_axis).collect(),
    };
    let across: Vec<&str> = grid.marks.iter().map(|&column| header.cell(column)).collect();
    let data = sheet.sample.iter().filter(|row| !is_a_total(row.cell(grid.labels)));
    let is_a_label = |label: &&str| !label.is_empty() && role(label).is_none();
    let down: Vec<&str> = data.clone().map(|row| row.cell(grid.labels)).filter(is_a_label).collect();
    let are_rows_tests = match (role_of_axis(&down), role_of_axis(&across)) {
        (Some(ColumnRole::Test), other) if other != Some(ColumnRole::Test) => true,
        (other, Some(ColumnRole::Test))
            if other != Some(ColumnRole::Test) && stated != [ColumnRole::Test] =>
        {
            false
        }
        (down, _) => stated.first().or(down.as_ref()).is_none_or(|&role| role == ColumnRole::Test),
    };
    let mut cells = data.flat_map(|row| grid.marks.iter().map(|&column| row.cell(column)));
    let context = LabelContext {
        labels: if are_rows_tests { &across } else { &down },
        corner: if stated == [ColumnRole::Test] { None } else { kinds_in(corner).next() },
        title: &table.title,
        may_be_chains: table.is_named
            && (corner.is_empty() || !stated.is_empty())
            && !cells.any(|cell| figure(cell).is_some_and(|count| count != 0.0 && count != 1.0)),
        remedy: if are_rows_tests {
            "Head the column of tests `test\\fault` or `test\\chain`. Times go under `seconds`."
        } else {
            "Head the first column `fault`, `chain`, `line` or `method`."
        },
    };
    let kinds = ItemKinds::new(&context, reports).map_err(|problem| header.place(grid.labels, problem))?;
    Ok(Axes { are_rows_tests, kinds })
}

pub(super) fn read(
    mut table: Table,
    grid: &Grid,
    axes: &Axes,
    reports: &mut Reports,
) -> Result<Vec<String>, Problem> {
    let &Axes { are_rows_tests, ref kinds } = axes;
    let (tests, code) =
        if are_rows_tests { (Some(grid.labels), None) } else { (None, Some((grid.labels, kinds.usual()))) };
    let paths = qualifiers::assign(&table.header, &grid.others, &table.sample(), tests, code, reports)?;
    let places = Places { columns: &grid.others, path: &paths.of_code };
    let times = if are_rows_tests { TimeColumn::new(&table, &grid.others, reports) } else { None };
    let mut used: Vec<usize> = grid.marks.iter().copied().chain([grid.labels]).collect();
    if are_rows_tests {
        used.extend(paths.of_tests.columns().chain(times.iter().flat_map(TimeColumn::columns)));
    } else {
        used.extend(places.used(kinds.usual()));
    }
    table.name_unused_columns(used, reports);

    let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
    let mut entry = |row: &Row, column: usize, is_header: bool, reports: &mut Reports| {
        let name = row.cell(column);
        if name.is_empty() {
            return Err(Problem::new(
                "this row has no name",
                "Name it, or remove it if it holds units or notes.",
            ));
        }
        let kind = kinds.of(name);
        let entry = match (is_header, are_rows_tests) {
            (true, true) => Entry::Item(Item::named(kind, name, reports)?, kind),
            (true, false) => Entry::Test(reports.test(NameForm::Label, &cells::name(name)?)?),
            (false, true) => Entry::Test(reports.test(NameForm::Label, &paths.of_tests.name(row, name)?)?),
            (false, false) => Entry::Item(places.item(row, kind, name, reports)?, kind),
        };
        if !seen.insert(entry) {
            return Err(Problem::new(
                format!("{} comes twice", quoted(name)),
                "Rename or remove one of the two.",
            ));
        }
        if let Entry::Item(..) = entry {
            items.push(kind);
        }
        Ok(entry)
    };
    let mut across = Vec::new();
    for &column in &grid.marks {
        across.push(
            entry(&table.header, column, true, reports)
                .map_err(|problem| table.header.place(column, problem))?,
        );
    }
    let of_rows = if are_rows_tests {
        ColumnRole::Test
    } else {
        kinds.usual().map_or(ColumnRole::Fault, ColumnRole::Covered)
    };
    let mut row_filter = RowFilter::new(grid.labels, of_rows, grid.marks.iter().copied(), false);
    let (mut of_faults, mut of_coverage, mut marks) = (Marks::new(true), Marks::new(false), 0);
    let (path, mut has_path) = (if are_rows_tests { &paths.of_tests } else { &paths.of_code }, false);
    while let Some(row) = table.sheet.next_row(&table.header)? {
        if !are_rows_tests && read_row_of_times(&row, grid, &across, &table, reports)? {
            continue;
        }
        if !row_filter.is_data(&row, &table.header, reports) {
            continue;
        }
        let down =
            entry(&row, grid.labels, false, reports).map_err(|problem| row.place(grid.labels, problem))?;
        path.require_filled(&row, &mut has_path)?;
        match (down, &times) {
            (Entry::Test(test), Some(times)) => times.read(&row, test, reports)?,
            (Entry::Test(_), None) => {}
            (Entry::Item(item, _), _) => places.describe(item, &row, reports)?,
        }
        for (&column, &other) in grid.marks.iter().zip(&across) {
            let ((Entry::Test(test), Entry::Item(item, kind)) | (Entry::Item(item, kind), Entry::Test(test))) =
                (down, other)
            else {
                continue;
            };
            let reader = if kind.is_none() { &mut of_faults } else { &mut of_coverage };
            if reader.read(&row, column)? {
                item.pair_with(test, reports);
                marks += 1;
            }
        }
    }
    of_faults.finish_matrix(reports)?;
    of_coverage.finish_matrix(reports)?;
    row_filter.finish(reports);
    let tests = counted(seen.len() - items.len(), "test");
    let mut contents =
        vec![format!("{tests} by {}", tally(items.iter().copied(), kinds.usual())), counted(marks, "mark")];
    if times.is_some() {
        contents.push("times".into());
    }
    Ok(contents)
}

/// Reads a row of times, as a matrix with tests for columns may have. Returns whether the row was one.
fn read_row_of_times(
    row: &Row,
    grid: &Grid,
    tests: &[Entry],
    table: &Table,
    reports: &mut Reports,
) -> Result<bool, Problem> {
    let label = row.cell(grid.labels);
    let Some(ColumnRole::Time(unit)) = role(label) else { return Ok(false) };
    let cells = grid.marks.iter().map(|&column| row.cell(column));
    // A method may be called `time` or `min`.
    if cells.clone().all(|cell| matches!(cell, "0" | "1") || !cell.starts_with(char::is_numeric)) {
        return Ok(false);
    }
    let times = Times::new(label, unit.or(table.unit_of_time(reports)), cells, reports);
    for (&column, entry) in grid.marks.iter().zip(tests) {
        if let &Entry::Test(test) = entry {
            times.read(row, column, "", test, reports)?;
        }
    }
    Ok(true)
}
