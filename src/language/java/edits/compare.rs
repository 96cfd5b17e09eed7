//! Compares two outlines of one Java file, and lists the members that differ.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::java::syntax::{Member, MemberKind, Outline};
use crate::model::edit::EditKind;

pub(crate) struct Difference<'a> {
    pub kind: EditKind,
    /// Before and after. At least one is there.
    pub members: [Option<&'a Member>; 2],
}

impl<'a> Difference<'a> {
    pub fn member(&self) -> &'a Member {
        self.members[1].or(self.members[0]).expect("a difference has a side")
    }

    pub fn title(&self) -> String {
        match self.member() {
            member if member.kind == MemberKind::Initialiser => {
                format!("an initialiser of {}", member.enclosing_class())
            }
            member => member.name.clone(),
        }
    }

    /// Whether a line belongs in this difference's diff. `side` is 0 for before and 1 for after. For a class
    /// that is in both, only its header does.
    pub fn shows(&self, side: usize, line: u32) -> bool {
        self.members[side].is_some_and(|member| {
            let (first, last) = member.lines;
            let last = if self.kind == EditKind::Class { member.line + 1 } else { last };
            (first..=last).contains(&line)
        })
    }
}

/// A field and a class may have one name.
fn key(member: &Member) -> (&str, bool) {
    (&member.name, member.kind == MemberKind::Class)
}

pub(crate) fn differences<'a>(old: &'a Outline, new: &'a Outline) -> Vec<Difference<'a>> {
    let written =
        |outline: &'a Outline| outline.members.iter().filter(|member| member.kind != MemberKind::Implicit);
    let [earlier, later] =
        [old, new].map(|side| FxHashMap::from_iter(written(side).map(|member| (key(member), member))));
    // A member that is local, or whose class is new or gone, is part of the difference around it.
    let stands_alone = |member: &Member, other: &Outline| {
        !member.is_local
            && (member.enclosing_class().is_empty() || other.class(member.enclosing_class()).is_some())
    };
    let mut found = Vec::new();
    for after in written(new) {
        let before = earlier.get(&key(after)).copied();
        let mut add = |kind| found.push(Difference { kind, members: [before, Some(after)] });
        let Some(before) = before else {
            if stands_alone(after, old) {
                add(EditKind::Added);
            }
            continue;
        };
        if before.body != after.body {
            add(EditKind::Body);
        }
        let has_other_head = before.head != after.head || before.kind != after.kind;
        if has_other_head && !after.is_local {
            add(match after.kind {
                MemberKind::Class => EditKind::Class,
                MemberKind::Field | MemberKind::Initialiser => EditKind::Field,
                _ => EditKind::Signature,
            });
        }
    }
    let removed =
        written(old).filter(|before| !later.contains_key(&key(before)) && stands_alone(before, new));
    found.extend(removed.map(|before| Difference { kind: EditKind::Removed, members: [Some(before), None] }));
    // Order matters for these: fields are initialised, and enum constants numbered, in the order of the
    // source.
    let [then, now] = [(old, &later), (new, &earlier)].map(|(side, other)| {
        let is_ordered = |member: &&Member| {
            matches!(member.kind, MemberKind::Field | MemberKind::Initialiser)
                && other.contains_key(&key(member))
        };
        let mut ordered = Vec::from_iter(written(side).filter(is_ordered));
        ordered.sort_by_key(|member| member.enclosing_class());
        ordered
    });
    let mut classes = FxHashSet::default();
    let moved = then
        .iter()
        .zip(now)
        .filter(|(before, after)| before.name != after.name && classes.insert(after.enclosing_class()));
    found.extend(moved.map(|(_, after)| Difference {
        kind: EditKind::Moved,
        members: [earlier.get(&key(after)).copied(), Some(after)],
    }));
    found.sort_by_key(|difference| difference.member().lines);
    found
}
