//! Whether the labels beside the tests are of faults, or of chains, lines, branches or methods.

use rustc_hash::FxHashSet;

use super::cells::{is_plain_words, label_stem};
use super::roles::{Role, role_of_label, roles_in};
use crate::import::facts::Facts;
use crate::import::input::stem;
use crate::import::listing::some_of;
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::{agree, quoted};

/// None for faults.
pub(super) type Kind = Option<Unit>;

fn kind_of(role: Role) -> Option<Kind> {
    match role {
        Role::Fault => Some(None),
        Role::Covered(unit) => Some(Some(unit)),
        _ => None,
    }
}

pub(super) fn kinds_in(text: &str) -> impl Iterator<Item = Kind> + use<> {
    roles_in(text).filter_map(kind_of)
}

/// What most of an axis's labels look like.
pub(super) fn role_of_axis(labels: &[&str]) -> Option<Role> {
    let roles: Vec<Role> = labels.iter().filter_map(|label| role_of_label(label)).collect();
    let first = *roles.first()?;
    (roles.iter().filter(|&&role| role == first).count() * 2 > labels.len()).then_some(first)
}

/// Beside faults, even a letter tells.
fn kind_beside_faults(label: &str) -> Option<Kind> {
    role_of_label(label).and_then(kind_of).or_else(|| match label_stem(label)?.as_str() {
        "c" => Some(Some(Unit::DuChain)),
        "l" | "s" => Some(Some(Unit::Line)),
        "br" => Some(Some(Unit::Branch)),
        _ => None,
    })
}

/// `f1` may as well be a function.
fn surest_kind(label: &str) -> Option<Kind> {
    if label.starts_with('f') && !label.starts_with("fault") {
        return None;
    }
    role_of_label(label).and_then(kind_of)
}

pub(super) struct Kinds {
    usual: Kind,
    /// One sheet holds both faults and coverage.
    are_mixed: bool,
    /// Those of the first labels.
    stems: FxHashSet<Option<String>>,
}

/// What a file says of its labels.
pub(super) struct Clues<'a> {
    /// The first ones, without totals and the like.
    pub labels: &'a [&'a str],
    pub corner: Option<Kind>,
    pub title: &'a str,
    /// The table is laid out like coverage, and may be taken for it with a warning.
    pub may_be_chains: bool,
    /// How to say it in this layout.
    pub remedy: &'a str,
}

impl Kinds {
    pub fn new(clues: &Clues<'_>, facts: &mut Facts) -> Result<Self, Problem> {
        let stems = clues.labels.iter().map(|label| label_stem(label)).collect();
        let find = |fits: &dyn Fn(&str) -> bool| clues.labels.iter().copied().find(|label| fits(label));
        let covered = find(&|label| matches!(role_of_label(label), Some(Role::Covered(_))));
        let fault = find(&|label| match covered {
            Some(_) => role_of_label(label) == Some(Role::Fault),
            None => surest_kind(label) == Some(None),
        });
        let unknown = find(&|label| kind_beside_faults(label).is_none());
        if let Some((known, unknown)) = fault.or(covered).zip(unknown)
            && clues.corner.is_none()
            && (fault.is_some() || label_stem(unknown).is_some())
        {
            let what = format!(
                "the labels are of two kinds, {} and {}, and the second is not understood",
                quoted(known),
                quoted(unknown)
            );
            return Err(Problem::new(
                what,
                format!("Label faults F1, F2 and chains du1, du2. If all are of one kind: {}", clues.remedy),
            ));
        }
        let has_coverage = find(&|label| matches!(kind_beside_faults(label), Some(Some(_)))).is_some();
        if fault.is_some() && has_coverage && unknown.is_none() {
            return Ok(Self { usual: Some(Unit::DuChain), are_mixed: true, stems });
        }
        let file = stem(facts.input_name());
        let says_coverage = |text: &str| text.to_lowercase().contains("cover");
        let labelled = role_of_axis(clues.labels).and_then(kind_of);
        // `f1` is a function where the file says so, and else a fault.
        let said = (clues.corner)
            .or(labelled.filter(Option::is_some))
            .or(kinds_in(file).last())
            .or(if says_coverage(file) { None } else { labelled })
            .or(kinds_in(clues.title).next())
            .or((says_coverage(file) || says_coverage(clues.title)).then_some(Some(Unit::DuChain)));
        if said.is_none() {
            let what = format!(
                "nothing says whether {} {} for coverage or for faults",
                some_of(clues.labels.iter().copied()),
                agree(clues.labels.len(), "stands", "stand")
            );
            // `Fehler1` names its kind, and `M1` is a mutant as often as a method.
            let names_a_kind = |stem: &String| stem.len() > 1 || matches!(&**stem, "m" | "b" | "e");
            let is_of_unknown_kind =
                clues.labels.iter().all(|label| label_stem(label).is_some_and(|stem| names_a_kind(&stem)));
            let are_words = clues.labels.iter().all(|label| is_plain_words(label));
            if !clues.may_be_chains || is_of_unknown_kind || are_words || clues.labels.len() < 2 {
                return Err(Problem::new(what, clues.remedy));
            }
            facts.warn(format!("{what}, so they are read as chains."), clues.remedy);
        }
        Ok(Self { usual: said.unwrap_or(Some(Unit::DuChain)), are_mixed: false, stems })
    }

    pub fn usual(&self) -> Kind {
        self.usual
    }

    pub fn of(&self, label: &str) -> Kind {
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
