//! What a table's rows say of the things that tests cover or detect.

use super::kinds::Kind;
use super::layout::Columns;
use super::numbers::count;
use super::qualifiers::Path;
use super::roles::{METHOD, Role};
use super::sheet::Row;
use crate::import::facts::{Facts, MethodRef, Style, TestRef};
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::counted;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Fault(usize),
    Spot(u32),
    Method(MethodRef),
}

impl Item {
    pub fn named(kind: Kind, name: &str, facts: &mut Facts) -> Result<Self, Problem> {
        let name = &*super::cells::name(name)?;
        match kind {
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
}

/// `4 chains and 2 faults`.
pub(super) fn tally(kinds: impl Iterator<Item = Kind> + Clone, usual: Kind) -> String {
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
    pub path: &'a Path,
}

impl Places<'_> {
    /// Those that are read for items of a kind.
    pub fn used(&self, kind: Kind) -> impl Iterator<Item = usize> {
        let roles: &[Role] = match kind {
            None | Some(Unit::Method) => &[METHOD],
            Some(_) => &[METHOD, Role::Var, Role::Def, Role::Use],
        };
        roles.iter().filter_map(|&role| self.columns.of(role)).chain(self.path.columns())
    }

    pub fn item(&self, row: &Row, kind: Kind, name: &str, facts: &mut Facts) -> Result<Item, Problem> {
        let file = self.path.file().map(|column| row.cell(column)).filter(|path| !path.is_empty());
        match (kind, file) {
            (Some(Unit::Method), _) => self.method_named(row, name, Style::Label, facts).map(Item::Method),
            (Some(Unit::Line), Some(path)) => {
                let file = facts.file(path)?;
                facts.line(file, count(name)?).map(Item::Spot)
            }
            // The class is then the method's, unless the item is only a number within it.
            _ if self.columns.of(METHOD).is_some() && kind != Some(Unit::Line) => {
                Item::named(kind, name, facts)
            }
            _ => Item::named(kind, &self.path.name(row, name)?, facts),
        }
    }

    /// Takes its method, variable and lines from the row.
    pub fn describe(&self, item: Item, row: &Row, facts: &mut Facts) -> Result<(), Problem> {
        match item {
            Item::Fault(fault) => {
                facts.faults[fault].method =
                    self.method(row, Style::Label, facts)?.or(facts.faults[fault].method);
            }
            Item::Spot(spot) => {
                let method = self.method(row, Style::Label, facts)?;
                let line = |role| row.read(self.columns.of(role), count);
                let spot = &mut facts.spots[spot as usize];
                spot.method = method.or(spot.method);
                spot.var =
                    row.read(self.columns.of(Role::Var), |name| Ok(name.to_owned()))?.or(spot.var.take());
                (spot.def_line, spot.line) =
                    (line(Role::Def)?.or(spot.def_line), line(Role::Use)?.or(spot.line));
            }
            Item::Method(_) => {}
        }
        Ok(())
    }

    pub fn method(&self, row: &Row, style: Style, facts: &mut Facts) -> Result<Option<MethodRef>, Problem> {
        row.read(self.columns.of(METHOD), |name| self.method_named(row, name, style, facts))
    }

    fn method_named(
        &self,
        row: &Row,
        name: &str,
        style: Style,
        facts: &mut Facts,
    ) -> Result<MethodRef, Problem> {
        let file = row.read(self.path.file(), |path| facts.file(path))?;
        facts.method(style, file, &self.path.name_in_file(row, name)?)
    }
}
