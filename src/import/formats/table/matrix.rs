//! A matrix of tests against chains, faults or both, either way round.

use rustc_hash::FxHashSet;

use super::cells::{self, is_a_total};
use super::items::{Item, Places, tally};
use super::kinds::{Clues, Kind, Kinds, kinds_in, role_of_axis};
use super::layout::Grid;
use super::marks::Marks;
use super::numbers::figure;
use super::roles::{Role, role, roles_in};
use super::sheet::Row;
use super::times::Times;
use super::totals::Sieve;
use super::{Table, TimeColumn, qualifiers};
use crate::import::facts::{Facts, Style, TestRef};
use crate::store::Problem;
use crate::util::text::{counted, quoted};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Test(TestRef),
    Item(Item, Kind),
}

pub(super) struct Axes {
    are_rows_tests: bool,
    kinds: Kinds,
}

pub(super) fn axes(table: &Table, grid: &Grid, facts: &mut Facts) -> Result<Axes, Problem> {
    let Table { header, sheet, .. } = table;
    let corner = header.cell(grid.labels);
    let is_an_axis = |role: &Role| matches!(role, Role::Test | Role::Fault | Role::Covered(_));
    let said: Vec<Role> = match role(corner) {
        Some(Role::Test) => vec![Role::Test],
        _ => roles_in(corner).filter(is_an_axis).collect(),
    };
    let across: Vec<&str> = grid.marks.iter().map(|&column| header.cell(column)).collect();
    let data = sheet.sample.iter().filter(|row| !is_a_total(row.cell(grid.labels)));
    let is_a_label = |label: &&str| !label.is_empty() && role(label).is_none();
    let down: Vec<&str> = data.clone().map(|row| row.cell(grid.labels)).filter(is_a_label).collect();
    let are_rows_tests = match (role_of_axis(&down), role_of_axis(&across)) {
        (Some(Role::Test), other) if other != Some(Role::Test) => true,
        (other, Some(Role::Test)) if other != Some(Role::Test) && said != [Role::Test] => false,
        (down, _) => said.first().or(down.as_ref()).is_none_or(|&role| role == Role::Test),
    };
    let mut cells = data.flat_map(|row| grid.marks.iter().map(|&column| row.cell(column)));
    let clues = Clues {
        labels: if are_rows_tests { &across } else { &down },
        corner: if said == [Role::Test] { None } else { kinds_in(corner).next() },
        title: &table.title,
        may_be_chains: table.is_named
            && (corner.is_empty() || !said.is_empty())
            && !cells.any(|cell| figure(cell).is_some_and(|count| count != 0.0 && count != 1.0)),
        remedy: if are_rows_tests {
            "Head the column of tests `test\\fault` or `test\\chain`. Times go under `seconds`."
        } else {
            "Head the first column `fault`, `chain`, `line` or `method`."
        },
    };
    let kinds = Kinds::new(&clues, facts).map_err(|problem| header.place(grid.labels, problem))?;
    Ok(Axes { are_rows_tests, kinds })
}

pub(super) fn read(
    mut table: Table,
    grid: &Grid,
    axes: &Axes,
    facts: &mut Facts,
) -> Result<Vec<String>, Problem> {
    let &Axes { are_rows_tests, ref kinds } = axes;
    let (tests, code) =
        if are_rows_tests { (Some(grid.labels), None) } else { (None, Some((grid.labels, kinds.usual()))) };
    let paths = qualifiers::assign(&table.header, &grid.others, &table.sample(), tests, code, facts)?;
    let places = Places { columns: &grid.others, path: &paths.of_code };
    let times = if are_rows_tests { TimeColumn::new(&table, &grid.others, facts) } else { None };
    let mut used: Vec<usize> = grid.marks.iter().copied().chain([grid.labels]).collect();
    if are_rows_tests {
        used.extend(paths.of_tests.columns().chain(times.iter().flat_map(TimeColumn::columns)));
    } else {
        used.extend(places.used(kinds.usual()));
    }
    table.name_unused_columns(used, facts);

    let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
    let mut entry = |row: &Row, column: usize, is_header: bool, facts: &mut Facts| {
        let name = row.cell(column);
        if name.is_empty() {
            return Err(Problem::new(
                "this row has no name",
                "Name it, or remove it if it holds units or notes.",
            ));
        }
        let kind = kinds.of(name);
        let entry = match (is_header, are_rows_tests) {
            (true, true) => Entry::Item(Item::named(kind, name, facts)?, kind),
            (true, false) => Entry::Test(facts.test(Style::Label, &cells::name(name)?)?),
            (false, true) => Entry::Test(facts.test(Style::Label, &paths.of_tests.name(row, name)?)?),
            (false, false) => Entry::Item(places.item(row, kind, name, facts)?, kind),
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
            entry(&table.header, column, true, facts)
                .map_err(|problem| table.header.place(column, problem))?,
        );
    }
    let of_rows = if are_rows_tests { Role::Test } else { kinds.usual().map_or(Role::Fault, Role::Covered) };
    let mut sieve = Sieve::new(grid.labels, of_rows, grid.marks.iter().copied(), false);
    let (mut of_faults, mut of_coverage, mut marks) = (Marks::new(true), Marks::new(false), 0);
    let (path, mut has_path) = (if are_rows_tests { &paths.of_tests } else { &paths.of_code }, false);
    while let Some(row) = table.sheet.next_row(&table.header)? {
        if !are_rows_tests && read_row_of_times(&row, grid, &across, &table, facts)? {
            continue;
        }
        if !sieve.is_data(&row, &table.header, facts) {
            continue;
        }
        let down =
            entry(&row, grid.labels, false, facts).map_err(|problem| row.place(grid.labels, problem))?;
        path.require_filled(&row, &mut has_path)?;
        match (down, &times) {
            (Entry::Test(test), Some(times)) => times.read(&row, test, facts)?,
            (Entry::Test(_), None) => {}
            (Entry::Item(item, _), _) => places.describe(item, &row, facts)?,
        }
        for (&column, &other) in grid.marks.iter().zip(&across) {
            let ((Entry::Test(test), Entry::Item(item, kind)) | (Entry::Item(item, kind), Entry::Test(test))) =
                (down, other)
            else {
                continue;
            };
            let reader = if kind.is_none() { &mut of_faults } else { &mut of_coverage };
            if reader.read(&row, column)? {
                item.pair_with(test, facts);
                marks += 1;
            }
        }
    }
    of_faults.finish_matrix(facts)?;
    of_coverage.finish_matrix(facts)?;
    sieve.finish(facts);
    let tests = counted(seen.len() - items.len(), "test");
    let mut gave =
        vec![format!("{tests} by {}", tally(items.iter().copied(), kinds.usual())), counted(marks, "mark")];
    if times.is_some() {
        gave.push("times".into());
    }
    Ok(gave)
}

/// Whether it is one. Where the tests are the columns, their times are a row.
fn read_row_of_times(
    row: &Row,
    grid: &Grid,
    tests: &[Entry],
    table: &Table,
    facts: &mut Facts,
) -> Result<bool, Problem> {
    let label = row.cell(grid.labels);
    let Some(Role::Time(unit)) = role(label) else { return Ok(false) };
    let cells = grid.marks.iter().map(|&column| row.cell(column));
    // A method may be called `time` or `min`.
    if cells.clone().all(|cell| matches!(cell, "0" | "1") || !cell.starts_with(char::is_numeric)) {
        return Ok(false);
    }
    let times = Times::new(label, unit.or(table.unit_of_time(facts)), cells, facts);
    for (&column, entry) in grid.marks.iter().zip(tests) {
        if let &Entry::Test(test) = entry {
            times.read(row, column, "", test, facts)?;
        }
    }
    Ok(true)
}
