//! Qualifiers: columns such as `class` or `file`, which distinguish two tests or methods of one name.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cells::{self, label_stem};
use super::layout::Columns;
use super::roles::{ColumnRole, Level, Qualifier};
use super::sheet::Row;
use crate::import::reports::Reports;
use crate::model::names::SEPARATOR;
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::quoted;

/// The columns that go before one kind of name, the widest first.
#[derive(Default)]
pub(super) struct QualifierColumns(Vec<(Level, usize)>);

impl QualifierColumns {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|part| part.1)
    }

    pub fn file(&self) -> Option<usize> {
        self.0.iter().find(|part| part.0 == Level::File).map(|part| part.1)
    }

    /// `CartTest.testAdd`, or `tests/test_cart.py::test_add`.
    pub fn name<'a>(&self, row: &Row, name: &'a str) -> Result<Cow<'a, str>, Problem> {
        self.name_from(Level::Project, row, name)
    }

    /// The qualified name without its file, for a method whose file is stored apart.
    pub fn name_in_file<'a>(&self, row: &Row, name: &'a str) -> Result<Cow<'a, str>, Problem> {
        self.name_from(if self.file().is_some() { Level::Suite } else { Level::Project }, row, name)
    }

    fn name_from<'a>(&self, widest: Level, row: &Row, name: &'a str) -> Result<Cow<'a, str>, Problem> {
        let mut name = cells::name(name)?;
        for &(level, column) in self.0.iter().rev().filter(|part| part.0 >= widest) {
            let part = row.cell(column);
            let is_there = name.strip_prefix(part).is_some_and(|rest| rest.starts_with(['.', ':', '#', '/']));
            if !part.is_empty() && !is_there {
                name = format!("{part}{}{name}", if level == Level::File { SEPARATOR } else { "." }).into();
            }
        }
        Ok(name)
    }

    /// An empty cell under a filled one is more likely merged with it than meant to be empty.
    pub fn require_filled(&self, row: &Row, has_been_filled: &mut bool) -> Result<(), Problem> {
        let Some(first) = self.columns().next() else { return Ok(()) };
        let is_filled = self.columns().any(|column| !row.cell(column).is_empty());
        if *has_been_filled && !is_filled {
            let remedy = "If it is merged with the one above, repeat the name. Or put such rows first.";
            return Err(row.place(first, Problem::new("this cell is empty", remedy)));
        }
        *has_been_filled |= is_filled;
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Qualifiers {
    pub of_tests: QualifierColumns,
    pub of_code: QualifierColumns,
}

/// Assigns each qualifier to the column of `tests` or to that of `code`, whose unit is `None` for faults.
pub(super) fn assign(
    header: &Row,
    columns: &Columns,
    sample: &[&Row],
    tests: Option<usize>,
    code: Option<(usize, Option<Unit>)>,
    reports: &mut Reports,
) -> Result<Qualifiers, Problem> {
    let mut paths = Qualifiers::default();
    for &(column, role) in &columns.0 {
        let ColumnRole::Qualifier(Qualifier { level, is_of_tests }) = role else { continue };
        let is_of_tests = match (is_of_tests, tests, code) {
            (Some(stated), ..) => stated,
            (None, Some(tests), Some(code)) => guess(header, sample, column, tests, code)?,
            (None, tests, _) => tests.is_some(),
        };
        let (path, named) = if is_of_tests {
            (&mut paths.of_tests, tests)
        } else {
            (&mut paths.of_code, code.map(|code| code.0))
        };
        let Some(named) = named else { continue };
        path.0.push((level, column));
        path.0.sort();
        if tests.is_some() && code.is_some() {
            reports.note(format!(
                "{} is read as that of the {}.",
                quoted(header.cell(column)),
                quoted(header.cell(named))
            ));
        }
    }
    Ok(paths)
}

/// Whether a qualifier that may belong to the test or to the code belongs to the test.
fn guess(
    header: &Row,
    sample: &[&Row],
    column: usize,
    tests: usize,
    (code, unit): (usize, Option<Unit>),
) -> Result<bool, Problem> {
    let is_named_for_tests = |row: &&&Row| {
        let name = row.cell(column);
        name.contains("Test")
            || cells::words(name).iter().any(|word| matches!(&**word, "test" | "tests" | "spec" | "it"))
    };
    if sample.iter().filter(is_named_for_tests).count() * 2 > sample.len() {
        return Ok(true);
    }
    let mut homes = FxHashMap::default();
    let has_namesakes = sample
        .iter()
        .any(|row| *homes.entry(row.cell(tests)).or_insert(row.cell(column)) != row.cell(column));
    // `t1` is the same test wherever it comes.
    let are_numbered =
        sample.iter().all(|row| label_stem(row.cell(tests)).is_some_and(|stem| stem.len() < 3));
    let is_nearer = column.abs_diff(tests) < column.abs_diff(code);
    if has_namesakes && !are_numbered && (is_nearer || unit.is_none()) {
        let title = header.cell(column);
        let what =
            format!("{} may be that of the test or of the {}", quoted(title), quoted(header.cell(code)));
        let remedy = format!(
            "Head it {} or {}.",
            quoted(&format!("test {title}")),
            quoted(&format!("source {title}"))
        );
        return Err(header.place(column, Problem::new(what, remedy)));
    }
    Ok(is_nearer && !are_numbered && !matches!(unit, Some(Unit::Method | Unit::Line)))
}
