//! A table's items: the faults, chains, lines, branches and methods that its tests detect or cover.

use super::kinds::ItemKind;
use super::layout::Columns;
use super::numbers::count;
use super::qualifiers::QualifierColumns;
use super::roles::{ColumnRole, METHOD};
use super::sheet::Row;
use crate::import::reports::{MethodRef, NameForm, Reports, TestRef};
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::counted;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Fault(usize),
    CoveragePoint(u32),
    Method(MethodRef),
}

impl Item {
    pub fn named(kind: ItemKind, name: &str, reports: &mut Reports) -> Result<Self, Problem> {
        let name = &*super::cells::name(name)?;
        match kind {
            None => reports.fault(name, name).map(Self::Fault),
            Some(Unit::Method) => reports.method(NameForm::Label, None, name).map(Self::Method),
            Some(unit) => reports.named_point(unit, name).map(Self::CoveragePoint),
        }
    }

    pub fn pair_with(self, test: TestRef, reports: &mut Reports) {
        match self {
            Self::Fault(fault) => reports.faults[fault].detected_by.push(test),
            Self::CoveragePoint(point) => reports.tests[test].covers.push(point),
            Self::Method(method) => reports.tests[test].calls.push(method),
        }
    }
}

/// `4 chains and 2 faults`.
pub(super) fn tally(kinds: impl Iterator<Item = ItemKind> + Clone, usual: ItemKind) -> String {
    let mut counts = Vec::new();
    for kind in Unit::ALL.map(Some).into_iter().chain([None]) {
        let count = kinds.clone().filter(|&other| other == kind).count();
        if count > 0 || (kind == usual && kinds.clone().next().is_none()) {
            counts.push(counted(count, kind.map_or("fault", Unit::noun)));
        }
    }
    counts.join(" and ")
}

/// The columns that say where a row's items lie.
pub(super) struct Places<'a> {
    pub columns: &'a Columns,
    pub path: &'a QualifierColumns,
}

impl Places<'_> {
    /// The columns that are read for items of a kind.
    pub fn used(&self, kind: ItemKind) -> impl Iterator<Item = usize> {
        let roles: &[ColumnRole] = match kind {
            None | Some(Unit::Method) => &[METHOD],
            Some(_) => &[METHOD, ColumnRole::Var, ColumnRole::Def, ColumnRole::Use],
        };
        roles.iter().filter_map(|&role| self.columns.of(role)).chain(self.path.columns())
    }

    pub fn item(
        &self,
        row: &Row,
        kind: ItemKind,
        name: &str,
        reports: &mut Reports,
    ) -> Result<Item, Problem> {
        let file = self.path.file().map(|column| row.cell(column)).filter(|path| !path.is_empty());
        match (kind, file) {
            (Some(Unit::Method), _) => {
                self.method_named(row, name, NameForm::Label, reports).map(Item::Method)
            }
            (Some(Unit::Line), Some(path)) => {
                let file = reports.file(path)?;
                reports.line(file, count(name)?).map(Item::CoveragePoint)
            }
            // The class is then the method's, unless the item is only a number within it.
            _ if self.columns.of(METHOD).is_some() && kind != Some(Unit::Line) => {
                Item::named(kind, name, reports)
            }
            _ => Item::named(kind, &self.path.name(row, name)?, reports),
        }
    }

    /// Sets an item's method, variable and lines from the row.
    pub fn describe(&self, item: Item, row: &Row, reports: &mut Reports) -> Result<(), Problem> {
        match item {
            Item::Fault(fault) => {
                reports.faults[fault].method =
                    self.method(row, NameForm::Label, reports)?.or(reports.faults[fault].method);
            }
            Item::CoveragePoint(point) => {
                let method = self.method(row, NameForm::Label, reports)?;
                let line = |role| row.read(self.columns.of(role), count);
                let point = &mut reports.points[point as usize];
                point.method = method.or(point.method);
                point.var = row
                    .read(self.columns.of(ColumnRole::Var), |name| Ok(name.to_owned()))?
                    .or(point.var.take());
                (point.def_line, point.line) =
                    (line(ColumnRole::Def)?.or(point.def_line), line(ColumnRole::Use)?.or(point.line));
            }
            Item::Method(_) => {}
        }
        Ok(())
    }

    pub fn method(
        &self,
        row: &Row,
        form: NameForm,
        reports: &mut Reports,
    ) -> Result<Option<MethodRef>, Problem> {
        row.read(self.columns.of(METHOD), |name| self.method_named(row, name, form, reports))
    }

    fn method_named(
        &self,
        row: &Row,
        name: &str,
        form: NameForm,
        reports: &mut Reports,
    ) -> Result<MethodRef, Problem> {
        let file = row.read(self.path.file(), |path| reports.file(path))?;
        reports.method(form, file, &self.path.name_in_file(row, name)?)
    }
}
