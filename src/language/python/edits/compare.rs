//! Compares two outlines of one Python file, and lists the functions, classes and statements that differ.

use rustc_hash::FxHashMap;

use crate::language::python::syntax::{Function, Item, ItemKind, Outline};
use crate::language::syntax::Lines;
use crate::model::edit::EditKind;

pub(crate) struct Difference<'a> {
    pub kind: EditKind,
    /// Of a definition. Empty for the module and for other statements.
    pub name: &'a str,
    /// The item before and after, if it is directly in a module or a class.
    pub items: [Option<&'a Item>; 2],
    /// For a body, the function before and after.
    pub functions: Option<[&'a Function; 2]>,
    pub class: Option<&'a Item>,
    pub lines: [Option<Lines>; 2],
    /// For a move, the items that it has passed.
    pub crossed: Vec<&'a Item>,
}

impl<'a> Difference<'a> {
    fn new(kind: EditKind, name: &'a str) -> Self {
        Self {
            kind,
            name,
            items: [None; 2],
            functions: None,
            class: None,
            lines: [None; 2],
            crossed: Vec::new(),
        }
    }

    fn of_items(kind: EditKind, items: [Option<&'a Item>; 2], class: Option<&'a Item>) -> Self {
        let name = items[1].or(items[0]).filter(|item| item.is_definition()).map_or("", |item| &item.name);
        Self { items, class, lines: items.map(|item| Some(item?.lines)), ..Self::new(kind, name) }
    }

    /// Whether a function's header or an assignment differs in nothing but annotations.
    pub fn is_of_annotations(&self) -> bool {
        matches!(self.items, [Some(before), Some(after)] if before.bare_digest == after.bare_digest)
    }

    pub fn item(&self) -> Option<&'a Item> {
        self.items[1].or(self.items[0])
    }
}

pub(crate) fn differences<'a>(old: &'a Outline, new: &'a Outline) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    let earlier: FxHashMap<_, _> = old.functions.iter().map(|function| (&function.name, function)).collect();
    for after in &new.functions {
        let Some(&before) = earlier.get(&after.name) else { continue };
        let (lines, functions) = ([Some(before.lines), Some(after.lines)], Some([before, after]));
        if before.digest != after.digest {
            found.push(Difference { lines, functions, ..Difference::new(EditKind::Body, &after.name) });
        }
        if before.docstring != after.docstring {
            found.push(Difference { lines, ..Difference::new(EditKind::Docstring, &after.name) });
        }
    }
    compare_scope(&old.items, &new.items, None, &mut found);
    if old.docstring != new.docstring {
        found.push(Difference::new(EditKind::Docstring, ""));
    }
    found.sort_by_key(|difference| difference.lines[1].or(difference.lines[0]));
    found
}

/// Identifies an item in its scope: a definition's name and kind or a statement's digest, and how many equal
/// ones precede it.
type Key<'a> = (&'a str, u64, usize);

fn keyed(items: &[Item]) -> Vec<(Key<'_>, &Item)> {
    let mut counts = FxHashMap::default();
    let keys = items.iter().map(|item| {
        let (name, digest) = if item.is_definition() {
            (item.name.as_str(), item.kind as u64)
        } else {
            ("", item.bare_digest)
        };
        ((name, digest, *counts.entry((name, digest)).and_modify(|count| *count += 1).or_insert(0)), item)
    });
    keys.collect()
}

fn compare_scope<'a>(
    old: &'a [Item],
    new: &'a [Item],
    class: Option<&'a Item>,
    found: &mut Vec<Difference<'a>>,
) {
    let mut earlier: FxHashMap<_, _> =
        keyed(old).into_iter().enumerate().map(|(place, (key, item))| (key, (place, item))).collect();
    let (mut common, mut added) = (Vec::new(), Vec::new());
    for (key, after) in keyed(new) {
        let Some((place, before)) = earlier.remove(&key) else {
            added.push(after);
            continue;
        };
        let (items, is_class) = ([Some(before), Some(after)], after.kind == ItemKind::Class);
        common.push((place, before, after));
        if before.digest != after.digest {
            let kind = kind_of(after, if is_class { EditKind::Class } else { EditKind::Signature });
            found.push(Difference::of_items(kind, items, class));
        }
        if is_class && before.docstring != after.docstring {
            found.push(Difference::of_items(EditKind::Docstring, items, class));
        }
        compare_scope(&before.members, &after.members, Some(after), found);
    }
    let mut removed = Vec::from_iter(earlier.into_values());
    removed.sort_by_key(|&(place, _)| place);
    for after in added {
        // A statement that binds the same names is taken for its earlier form.
        let is_earlier =
            |(_, before): &(usize, &Item)| before.kind == after.kind && before.binds == after.binds;
        let before = match removed.iter().position(is_earlier) {
            Some(at) if !after.is_definition() => Some(removed.remove(at).1),
            _ => None,
        };
        let kind = kind_of(after, EditKind::Added);
        found.push(Difference::of_items(kind, [before, Some(after)], class));
    }
    for (_, before) in removed {
        let kind = kind_of(before, EditKind::Removed);
        found.push(Difference::of_items(kind, [Some(before), None], class));
    }
    found.extend(moves(&common, class));
}

fn kind_of(item: &Item, of_definition: EditKind) -> EditKind {
    match item.kind {
        ItemKind::Function | ItemKind::Class => of_definition,
        ItemKind::Import => EditKind::Import,
        _ => EditKind::Module,
    }
}

/// Each two items that have changed places are listed once, under the one that now comes first. `common` has the items
/// of both versions in their new order, each with its old place.
fn moves<'a>(common: &[(usize, &'a Item, &'a Item)], class: Option<&'a Item>) -> Vec<Difference<'a>> {
    if common.is_sorted_by_key(|&(place, ..)| place) {
        return Vec::new();
    }
    let moves = common.iter().enumerate().map(|(now, &(then, before, after))| {
        let crossed = common[now..].iter().filter(|other| other.0 < then).map(|other| other.2).collect();
        Difference { crossed, ..Difference::of_items(EditKind::Moved, [Some(before), Some(after)], class) }
    });
    moves.filter(|moved| !moved.crossed.is_empty()).collect()
}
