//! A table with named columns, in any order: pairs, places, times or past faults.

use rustc_hash::FxHashSet;

use super::cells::{self, METHOD, Role, is_a_total, role_of_label};
use super::layout::Columns;
use super::sheet::{Row, Sheet};
use crate::dataset::Problem;
use crate::import::facts::{Facts, MethodRef, Style, TestRef};
use crate::suite::Unit;
use crate::text::{counted, quoted};

/// Something that a test covers or detects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Fault(usize),
    Spot(u32),
    Method(MethodRef),
}

impl Item {
    /// A fault, if `unit` is none.
    pub fn named(unit: Option<Unit>, name: &str, facts: &mut Facts) -> Result<Self, Problem> {
        let name = &*cells::name(name)?;
        match unit {
            None => facts.fault(name, name).map(Self::Fault),
            Some(Unit::Method) => facts.method(Style::Label, None, name).map(Self::Method),
            Some(unit) => facts.named_spot(unit, name).map(Self::Spot),
        }
    }

    pub fn pair_with(self, test: TestRef, facts: &mut Facts) {
        match self {
            Self::Fault(fault) => facts.faults[fault].detected_by.push(test),
            Self::Spot(spot) => facts.tests[test].covers.push(spot),
            Self::Method(method) => facts.tests[test].calls.push(method),
        }
    }

    /// Takes its method, variable and lines from a row.
    pub fn describe(self, row: &Row, columns: &Columns, facts: &mut Facts) -> Result<(), Problem> {
        let line = |role| read_cell(row, columns.of(role), cells::count);
        match self {
            Self::Fault(fault) => {
                facts.faults[fault].method =
                    method(row, columns, Style::Label, facts)?.or(facts.faults[fault].method)
            }
            Self::Spot(spot) => {
                let method = method(row, columns, Style::Label, facts)?;
                let spot = &mut facts.spots[spot as usize];
                spot.method = method.or(spot.method);
                spot.var =
                    read_cell(row, columns.of(Role::Var), |name| Ok(name.to_owned()))?.or(spot.var.take());
                (spot.def_line, spot.line) =
                    (line(Role::Def)?.or(spot.def_line), line(Role::Use)?.or(spot.line));
            }
            Self::Method(_) => {}
        }
        Ok(())
    }
}

/// Nothing, if the column is missing or the cell is empty.
fn read_cell<T>(
    row: &Row,
    column: Option<usize>,
    read: impl FnOnce(&str) -> Result<T, Problem>,
) -> Result<Option<T>, Problem> {
    let column = column.filter(|&column| !row.cell(column).is_empty());
    column.map(|column| read(row.cell(column)).map_err(|problem| row.place(column, problem))).transpose()
}

fn method(
    row: &Row,
    columns: &Columns,
    style: Style,
    facts: &mut Facts,
) -> Result<Option<MethodRef>, Problem> {
    let file = read_cell(row, columns.of(Role::File), |path| facts.file(path))?;
    read_cell(row, columns.of(METHOD), |name| facts.method(style, file, &cells::name(name)?))
}

pub(super) fn read_time(
    row: &Row,
    columns: &Columns,
    test: TestRef,
    facts: &mut Facts,
) -> Result<(), Problem> {
    let Some((column, unit)) = columns.time() else { return Ok(()) };
    facts.tests[test].time =
        read_cell(row, Some(column), |cell| cells::time(cell, unit))?.or(facts.tests[test].time);
    Ok(())
}

/// A column of names.
#[derive(Clone, Copy)]
struct Names {
    column: usize,
    /// Under a header in the plural, a cell may list several.
    is_plural: bool,
}

impl Names {
    fn new(header: &Row, column: usize) -> Self {
        let title = cells::squeezed(header.cell(column));
        Self { column, is_plural: title.ends_with('s') || title.ends_with("by") }
    }

    fn read<T>(self, row: &Row, read: impl FnMut(&str) -> Result<T, Problem>) -> Result<Vec<T>, Problem> {
        let (cell, mut depth) = (row.cell(self.column), 0_usize);
        let pieces = || cell.split([',', ';', ' ']).filter(|piece| !piece.is_empty());
        let is_of_labels = match self.is_plural {
            true => pieces().all(|piece| piece.ends_with(|c: char| c.is_ascii_digit())),
            false => {
                pieces().nth(1).is_some()
                    && pieces().all(|piece| piece.len() < 8 && role_of_label(piece).is_some())
            }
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

pub(super) fn read(
    header: &Row,
    columns: &Columns,
    mut sheet: Sheet,
    facts: &mut Facts,
) -> Result<Vec<String>, Problem> {
    let testers = columns.of(Role::Test).map(|column| Names::new(header, column));
    let is_history = testers.is_none() && columns.of(Role::PastFaults).or(columns.of(Role::FanIn)).is_some();
    // With a fault beside it, a method is where the fault lies.
    let subject = columns
        .of(Role::Fault)
        .map(|column| (column, None))
        .or(columns.covered().map(|(column, unit)| (column, Some(unit))));
    let (subjects, unit) =
        (subject.map(|subject| Names::new(header, subject.0)), subject.and_then(|subject| subject.1));
    let style = if unit.is_some() { Style::Label } else { Style::Mention };
    let (mut tests, mut items, mut pairs) = (FxHashSet::default(), FxHashSet::default(), 0);
    while let Some(row) = sheet.next_row(header)? {
        if row.cells.len() > header.cells.len() {
            let remedy = "Put quotes round a name that holds the separator, or head the column.";
            return Err(row.place(header.cells.len(), Problem::new("this cell has no header", remedy)));
        }
        if is_history {
            items.extend(read_history(&row, columns, &items, facts)?);
            continue;
        }
        if is_a_total(row.cell(0)) && row.cells[1..].iter().all(|cell| cells::mark(cell).is_some()) {
            continue;
        }
        if let Some((one, other)) = testers.zip(subjects) {
            let (left, right) = (one.column.min(other.column), one.column.max(other.column));
            if row.cell(left).is_empty() && !row.cell(right).is_empty() {
                let remedy = "If it is merged with the one above, repeat the name. For none, write -.";
                return Err(row.place(left, Problem::new("this cell is empty", remedy)));
            }
        }
        let named = subjects.map_or(Ok(Vec::new()), |names| read_items(&row, columns, names, unit, facts))?;
        let mark = read_cell(&row, columns.of(Role::Mark), cells::require_mark)?;
        let holds = mark.unwrap_or(columns.of(Role::Mark).is_none());
        for test in testers
            .map_or(Ok(Vec::new()), |names| names.read(&row, |name| facts.test(style, &cells::name(name)?)))?
        {
            read_time(&row, columns, test, facts)?;
            named.iter().filter(|_| holds).for_each(|item| item.pair_with(test, facts));
            pairs += if holds { named.len() } else { 0 };
            tests.insert(test);
        }
        items.extend(named);
    }
    Ok(match (subjects.map(|_| unit.map_or("fault", Unit::noun)), testers) {
        _ if is_history => vec![format!("the history of {}", counted(items.len(), "method"))],
        (None, _) => vec![format!("the times of {}", counted(tests.len(), "test"))],
        (Some(noun), None) => vec![format!("the methods of {}", counted(items.len(), noun))],
        (Some(noun), _) => {
            vec![counted(tests.len(), "test"), counted(items.len(), noun), counted(pairs, "pair")]
        }
    })
}

fn read_items(
    row: &Row,
    columns: &Columns,
    names: Names,
    unit: Option<Unit>,
    facts: &mut Facts,
) -> Result<Vec<Item>, Problem> {
    let file = read_cell(row, columns.of(Role::File).filter(|_| unit.is_some()), |path| facts.file(path))?;
    let items = names.read(row, |name| match (unit, file) {
        (Some(Unit::Line), Some(file)) => facts.line(file, cells::count(name)?).map(Item::Spot),
        (Some(Unit::Method), Some(_)) => facts.method(Style::Label, file, name).map(Item::Method),
        _ => Item::named(unit, name, facts),
    })?;
    items.iter().try_for_each(|item| item.describe(row, columns, facts)).map(|()| items)
}

fn read_history(
    row: &Row,
    columns: &Columns,
    earlier: &FxHashSet<Item>,
    facts: &mut Facts,
) -> Result<Option<Item>, Problem> {
    let Some(found) = method(row, columns, Style::Mention, facts)? else { return Ok(None) };
    let entry = &mut facts.methods[found];
    if earlier.contains(&Item::Method(found)) {
        let problem =
            Problem::new(format!("{} has a row already", quoted(&entry.name)), "Join the two rows.");
        return Err(row.place(columns.of(METHOD).unwrap_or(0), problem));
    }
    entry.past_faults = read_cell(row, columns.of(Role::PastFaults), cells::count)?;
    entry.fan_in = read_cell(row, columns.of(Role::FanIn), cells::count)?.map(|count| count.max(1));
    Ok(Some(Item::Method(found)))
}
