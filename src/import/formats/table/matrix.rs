//! A matrix of tests against chains or faults, either way round.

use rustc_hash::FxHashSet;

use super::cells::{self, Role, is_a_total, role_of_label, roles_in};
use super::layout::Grid;
use super::list::{Item, read_time};
use super::sheet::{Row, Sheet};
use crate::dataset::Problem;
use crate::import::facts::{Facts, Style, TestRef};
use crate::import::input::stem;
use crate::suite::Unit;
use crate::text::{counted, quoted};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Test(TestRef),
    Item(Item),
}

/// What most of an axis's labels look like.
fn role_of_axis<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Option<Role> {
    let roles = labels.clone().filter_map(role_of_label);
    roles.clone().next().filter(|&first| roles.filter(|&role| role == first).count() * 2 > labels.count())
}

/// Whether the rows are the tests, and the unit of the other axis, which is none for faults.
fn axes(above: &[Row], header: &Row, grid: &Grid, sheet: &Sheet, file: &str) -> (bool, Option<Unit>) {
    let is_an_item = |role: &Role| matches!(role, Role::Fault | Role::Covered(_));
    let corner: Vec<Role> =
        roles_in(header.cell(grid.labels)).filter(|role| is_an_item(role) || *role == Role::Test).collect();
    let across = role_of_axis(grid.marks.iter().map(|&column| header.cell(column)));
    let down = role_of_axis(sheet.sample.iter().map(|row| row.cell(grid.labels)));
    let are_rows_tests = match (down, across) {
        (Some(Role::Test), other) if other != down => true,
        (other, Some(Role::Test)) if other != across && corner != [Role::Test] => false,
        _ => corner.first().or(down.as_ref()).is_none_or(|&role| role == Role::Test),
    };
    let titles = above.iter().flat_map(|row| &row.cells).flat_map(|cell| roles_in(cell));
    let labelled = if are_rows_tests { across } else { down };
    // `f1` is a function where the file says so, and else a fault.
    let is_coverage = file.to_lowercase().contains("cover");
    let named = roles_in(file).filter(is_an_item).last();
    let clues = corner
        .into_iter()
        .chain(labelled.filter(|&role| role != Role::Fault))
        .chain(named)
        .chain(labelled.filter(|_| !is_coverage));
    match clues.chain(titles).find(is_an_item) {
        Some(Role::Fault) => (are_rows_tests, None),
        Some(Role::Covered(unit)) => (are_rows_tests, Some(unit)),
        _ => (are_rows_tests, Some(Unit::DuChain)),
    }
}

fn refuse_two_kinds(header: &Row, grid: &Grid) -> Result<(), Problem> {
    let label = |column: usize| header.cell(column);
    let is_a_fault =
        |&column: &usize| label(column).starts_with('F') && role_of_label(label(column)) == Some(Role::Fault);
    let is_a_chain = |&column: &usize| {
        matches!(role_of_label(label(column)), Some(Role::Covered(_)))
            || label(column).strip_prefix('c').is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    match (grid.marks.iter().copied().find(is_a_fault), grid.marks.iter().copied().find(is_a_chain)) {
        (Some(fault), Some(chain)) => {
            let what = format!(
                "{} looks like a fault, and {} like a chain",
                quoted(label(fault)),
                quoted(label(chain))
            );
            Err(header
                .place(fault.max(chain), Problem::new(what, "Save the faults and the chains as two files.")))
        }
        _ => Ok(()),
    }
}

pub(super) fn read(
    above: &[Row],
    header: &Row,
    grid: &Grid,
    mut sheet: Sheet,
    facts: &mut Facts,
) -> Result<Vec<String>, Problem> {
    let (are_rows_tests, unit) = axes(above, header, grid, &sheet, stem(facts.input_name()));
    refuse_two_kinds(header, grid)?;
    let mut seen = FxHashSet::default();
    let mut entry = |row: &Row, column: usize, is_test: bool, facts: &mut Facts| {
        let name = row.cell(column);
        let entry = match is_test {
            _ if name.is_empty() => {
                Err(Problem::new("this row has no name", "Name it, or remove it if it holds units or notes."))
            }
            true => cells::name(name).and_then(|name| facts.test(Style::Label, &name)).map(Entry::Test),
            false => Item::named(unit, name, facts).map(Entry::Item),
        };
        let once = |entry| match seen.insert(entry) {
            true => Ok(entry),
            false => {
                Err(Problem::new(format!("{} comes twice", quoted(name)), "Rename or remove one of the two."))
            }
        };
        entry.and_then(once).map_err(|problem| row.place(column, problem))
    };
    let across: Vec<Entry> = grid
        .marks
        .iter()
        .map(|&column| entry(header, column, !are_rows_tests, facts))
        .collect::<Result<_, _>>()?;
    let (mut rows, mut marks, mut totals) = (0, 0, Vec::new());
    while let Some(row) = sheet.next_row(header)? {
        if is_a_total(row.cell(grid.labels)) {
            totals.push(format!("row {} left out", quoted(row.cell(grid.labels))));
            continue;
        }
        let down = entry(&row, grid.labels, are_rows_tests, facts)?;
        match down {
            Entry::Test(test) => read_time(&row, &grid.others, test, facts)?,
            Entry::Item(item) => item.describe(&row, &grid.others, facts)?,
        }
        for (&column, &other) in grid.marks.iter().zip(&across) {
            let is_marked =
                cells::require_mark(row.cell(column)).map_err(|problem| row.place(column, problem))?;
            if let ((Entry::Test(test), Entry::Item(item)) | (Entry::Item(item), Entry::Test(test)), true) =
                ((down, other), is_marked)
            {
                item.pair_with(test, facts);
                marks += 1;
            }
        }
        rows += 1;
    }
    let (tests, items) = if are_rows_tests { (rows, across.len()) } else { (across.len(), rows) };
    let mut gave = vec![
        format!("{} by {}", counted(tests, "test"), counted(items, unit.map_or("fault", Unit::noun))),
        counted(marks, "mark"),
    ];
    let is_used = |column: &usize| {
        *column == grid.labels
            || grid.marks.binary_search(column).is_ok()
            || grid
                .others
                .0
                .iter()
                .any(|other| other.0 == *column && !matches!(other.1, Role::Remark | Role::Total))
    };
    let unused =
        (0..header.cells.len()).filter(|column| !is_used(column) && !header.cell(*column).is_empty());
    gave.extend(unused.take(3).map(|column| format!("column {} left out", quoted(header.cell(column)))));
    gave.extend(totals.into_iter().take(3));
    Ok(gave)
}
