//! Decides whether a table's labels, other than the tests', name faults, chains, lines, branches or methods.

use rustc_hash::FxHashSet;

use super::cells::{is_plain_words, label_stem};
use super::roles::{ColumnRole, role_of_label, roles_in};
use crate::import::input::stem;
use crate::import::name_lists::some_of;
use crate::import::reports::Reports;
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::{agree, quoted};

/// The unit that tests cover, or `None` for faults.
pub(super) type ItemKind = Option<Unit>;

fn kind_of(role: ColumnRole) -> Option<ItemKind> {
    match role {
        ColumnRole::Fault => Some(None),
        ColumnRole::Covered(unit) => Some(Some(unit)),
        _ => None,
    }
}

pub(super) fn kinds_in(text: &str) -> impl Iterator<Item = ItemKind> + use<> {
    roles_in(text).filter_map(kind_of)
}

/// What most of an axis's labels look like.
pub(super) fn role_of_axis(labels: &[&str]) -> Option<ColumnRole> {
    let roles: Vec<ColumnRole> = labels.iter().filter_map(|label| role_of_label(label)).collect();
    let first = *roles.first()?;
    (roles.iter().filter(|&&role| role == first).count() * 2 > labels.len()).then_some(first)
}

/// A label's kind in a table that also has faults, where one letter is enough: `c1` is a chain.
fn kind_beside_faults(label: &str) -> Option<ItemKind> {
    role_of_label(label).and_then(kind_of).or_else(|| match label_stem(label)?.as_str() {
        "c" => Some(Some(Unit::DuChain)),
        "l" | "s" => Some(Some(Unit::Line)),
        "br" => Some(Some(Unit::Branch)),
        _ => None,
    })
}

/// A label's kind, if there is no doubt. `f1` may be a fault or a function.
fn surest_kind(label: &str) -> Option<ItemKind> {
    if label.starts_with('f') && !label.starts_with("fault") {
        return None;
    }
    role_of_label(label).and_then(kind_of)
}

pub(super) struct ItemKinds {
    usual: ItemKind,
    /// One sheet holds both faults and coverage.
    are_mixed: bool,
    /// The stems of the first labels: `du` for `du1`.
    stems: FxHashSet<Option<String>>,
}

/// What a file says of its labels.
pub(super) struct LabelContext<'a> {
    /// The first labels, without totals and the like.
    pub labels: &'a [&'a str],
    pub corner: Option<ItemKind>,
    pub title: &'a str,
    /// The table is laid out like coverage, and may be taken for it with a warning.
    pub may_be_chains: bool,
    /// Advice on how to state the kind in this layout.
    pub remedy: &'a str,
}

impl ItemKinds {
    pub fn new(context: &LabelContext<'_>, reports: &mut Reports) -> Result<Self, Problem> {
        let stems = context.labels.iter().map(|label| label_stem(label)).collect();
        let find = |fits: &dyn Fn(&str) -> bool| context.labels.iter().copied().find(|label| fits(label));
        let covered = find(&|label| matches!(role_of_label(label), Some(ColumnRole::Covered(_))));
        let fault = find(&|label| match covered {
            Some(_) => role_of_label(label) == Some(ColumnRole::Fault),
            None => surest_kind(label) == Some(None),
        });
        let unknown = find(&|label| kind_beside_faults(label).is_none());
        if let Some((known, unknown)) = fault.or(covered).zip(unknown)
            && context.corner.is_none()
            && (fault.is_some() || label_stem(unknown).is_some())
        {
            let what = format!(
                "the labels are of two kinds, {} and {}, and the second is not understood",
                quoted(known),
                quoted(unknown)
            );
            return Err(Problem::new(
                what,
                format!(
                    "Label faults F1, F2 and chains du1, du2. If all are of one kind: {}",
                    context.remedy
                ),
            ));
        }
        let has_coverage = find(&|label| matches!(kind_beside_faults(label), Some(Some(_)))).is_some();
        if fault.is_some() && has_coverage && unknown.is_none() {
            return Ok(Self { usual: Some(Unit::DuChain), are_mixed: true, stems });
        }
        let file = stem(reports.input_name());
        let says_coverage = |text: &str| text.to_lowercase().contains("cover");
        let labelled = role_of_axis(context.labels).and_then(kind_of);
        // `f1` is a function where the file says so, and else a fault.
        let stated = (context.corner)
            .or(labelled.filter(Option::is_some))
            .or(kinds_in(file).last())
            .or(if says_coverage(file) { None } else { labelled })
            .or(kinds_in(context.title).next())
            .or((says_coverage(file) || says_coverage(context.title)).then_some(Some(Unit::DuChain)));
        if stated.is_none() {
            let what = format!(
                "nothing says whether {} {} for coverage or for faults",
                some_of(context.labels.iter().copied()),
                agree(context.labels.len(), "stands", "stand")
            );
            // `Fehler1` names its kind, and `M1` is a mutant as often as a method.
            let names_a_kind = |stem: &String| stem.len() > 1 || matches!(&**stem, "m" | "b" | "e");
            let is_of_unknown_kind =
                context.labels.iter().all(|label| label_stem(label).is_some_and(|stem| names_a_kind(&stem)));
            let are_words = context.labels.iter().all(|label| is_plain_words(label));
            if !context.may_be_chains || is_of_unknown_kind || are_words || context.labels.len() < 2 {
                return Err(Problem::new(what, context.remedy));
            }
            reports.warn(format!("{what}, so they are read as chains."), context.remedy);
        }
        Ok(Self { usual: stated.unwrap_or(Some(Unit::DuChain)), are_mixed: false, stems })
    }

    pub fn usual(&self) -> ItemKind {
        self.usual
    }

    pub fn of(&self, label: &str) -> ItemKind {
        let own = if self.are_mixed {
            kind_beside_faults(label)
        } else if self.stems.contains(&label_stem(label)) {
            None
        } else {
            surest_kind(label)
        };
        own.unwrap_or(self.usual)
    }
}
