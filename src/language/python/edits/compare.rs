//! Compares two outlines of one Python file, and lists the functions, classes and module code that differ.

use rustc_hash::FxHashMap;

use crate::language::python::syntax::{Item, ItemKind, Outline};
use crate::language::syntax::Lines;
use crate::model::edit::EditKind;

/// Decorators without side effects: they wrap a function, and register it nowhere.
const PLAIN_DECORATORS: [&str; 16] = [
    "staticmethod",
    "classmethod",
    "property",
    "setter",
    "getter",
    "deleter",
    "cached_property",
    "lru_cache",
    "cache",
    "contextmanager",
    "asynccontextmanager",
    "abstractmethod",
    "overload",
    "override",
    "final",
    "dataclass",
];
const GENERICS: [&str; 6] = ["list", "dict", "set", "frozenset", "tuple", "type"];
const BUILTINS: &str = "bool bytes complex dict float frozenset int list object set str tuple type range slice \
    bytearray len min max staticmethod classmethod property Exception ValueError TypeError KeyError RuntimeError";

pub(crate) struct Difference<'a> {
    pub kind: EditKind,
    /// Empty for the module.
    pub name: &'a str,
    /// The item before and after, if it is directly in a module or a class.
    pub items: [Option<&'a Item>; 2],
    pub class: Option<&'a Item>,
    pub lines: [Option<Lines>; 2],
    /// Whether importing the file may now differ by more than the binding of a name.
    pub affects_import: bool,
}

impl<'a> Difference<'a> {
    fn new(kind: EditKind, name: &'a str) -> Self {
        Self {
            kind,
            name,
            items: [None; 2],
            class: None,
            lines: [None; 2],
            affects_import: kind == EditKind::Module,
        }
    }

    pub fn item(&self) -> Option<&'a Item> {
        self.items[1].or(self.items[0])
    }
}

pub(crate) fn differences<'a>(old: &'a Outline, new: &'a Outline, old_source: &str) -> Vec<Difference<'a>> {
    let mut differ = Differ { module: &new.items, old_source, found: Vec::new(), module_code_changed: false };
    let earlier: FxHashMap<_, _> = old.functions.iter().map(|function| (&function.name, function)).collect();
    for after in &new.functions {
        let Some(before) = earlier.get(&after.name) else { continue };
        let lines = [Some(before.lines), Some(after.lines)];
        if before.body != after.body {
            differ.found.push(Difference { lines, ..Difference::new(EditKind::Body, &after.name) });
        }
        if before.docstring != after.docstring {
            differ.found.push(Difference { lines, ..Difference::new(EditKind::Docstring, &after.name) });
        }
    }
    differ.scope(&old.items, &new.items, None);
    let Differ { mut found, module_code_changed, .. } = differ;
    if module_code_changed {
        found.push(Difference::new(EditKind::Module, ""));
    }
    if old.docstring != new.docstring {
        found.push(Difference::new(EditKind::Docstring, ""));
    }
    found.sort_by_key(|difference| difference.lines[1].or(difference.lines[0]));
    found
}

struct Differ<'a, 's> {
    module: &'a [Item],
    old_source: &'s str,
    found: Vec<Difference<'a>>,
    module_code_changed: bool,
}

/// Identifies an item in its scope: a definition's name and kind or a statement's digest, and how many equal
/// ones precede it.
type Key<'a> = (&'a str, u64, usize);

fn keyed(items: &[Item]) -> Vec<(Key<'_>, &Item)> {
    let mut counts = FxHashMap::default();
    let keys = items.iter().map(|item| {
        let (name, digest) = match item.kind {
            ItemKind::Statement => ("", item.digest),
            kind => (item.name.as_str(), kind as u64),
        };
        ((name, digest, *counts.entry((name, digest)).and_modify(|count| *count += 1).or_insert(0)), item)
    });
    keys.collect()
}

impl<'a> Differ<'a, '_> {
    fn scope(&mut self, old: &'a [Item], new: &'a [Item], class: Option<&'a Item>) {
        let statements = |items: &'a [Item]| {
            items.iter().filter(|item| item.kind == ItemKind::Statement).map(|item| item.digest)
        };
        self.module_code_changed |= !statements(old).eq(statements(new));
        let mut earlier: FxHashMap<_, _> =
            keyed(old).into_iter().enumerate().map(|(place, (key, item))| (key, (place, item))).collect();
        let mut common = Vec::new();
        for (key, after) in keyed(new) {
            let before = earlier.remove(&key);
            if let Some((place, before)) = before {
                common.push((place, before, after));
            }
            match (before.map(|(_, item)| item), after.kind) {
                (_, ItemKind::Statement) => {}
                (None, _) => self.add(EditKind::Added, [None, Some(after)], class),
                (Some(before), ItemKind::Class) => {
                    self.module_code_changed |= before.digest != after.digest;
                    if before.docstring != after.docstring {
                        self.add(EditKind::Docstring, [Some(before), Some(after)], class);
                    }
                    self.scope(&before.members, &after.members, Some(after));
                }
                (Some(before), _) if before.digest != after.digest => {
                    self.add(EditKind::Signature, [Some(before), Some(after)], class)
                }
                _ => {}
            }
        }
        let removed = earlier.into_values().filter(|(_, item)| item.kind != ItemKind::Statement);
        for (_, before) in removed {
            self.add(EditKind::Removed, [Some(before), None], class);
        }
        self.moves(&common, class);
    }

    /// Finds the definitions whose move past other items may matter at import: one uses the other, or has
    /// side effects. `common` has the items of both versions in their new order, each with its old place.
    fn moves(&mut self, common: &[(usize, &'a Item, &'a Item)], class: Option<&'a Item>) {
        if common.is_sorted_by_key(|&(place, ..)| place) {
            return;
        }
        let uses = |user: &Item, used: &Item| {
            let mut roots =
                user.all().into_iter().flat_map(|item| &item.uses).filter_map(|name| name.split('.').next());
            roots.any(|root| used.binds.iter().any(|name| name == root))
        };
        for (now, &(then, before, after)) in common.iter().enumerate() {
            let crossed = common
                .iter()
                .enumerate()
                .filter(|&(other_now, &(other_then, ..))| (other_now < now) != (other_then < then));
            let crossed: Vec<_> = crossed.map(|(_, &(_, _, item))| item).collect();
            if after.kind != ItemKind::Statement && !crossed.is_empty() {
                let is_tied = |other: &&Item| {
                    let both_have_side_effects = !has_no_side_effects(after) && !has_no_side_effects(other);
                    uses(other, after)
                        || uses(after, other)
                        || both_have_side_effects
                        || other.binds.contains(&after.own_name().into())
                };
                // A side effect may call the moved definition. Only the recording can tell whether it did.
                if crossed.iter().any(|other| is_tied(other) || !has_no_side_effects(other)) {
                    self.add(EditKind::Moved, [Some(before), Some(after)], class);
                    if let Some(moved) = self.found.last_mut() {
                        moved.affects_import = crossed.iter().any(is_tied);
                    }
                }
            }
        }
    }

    fn add(&mut self, kind: EditKind, items: [Option<&'a Item>; 2], class: Option<&'a Item>) {
        let Some(item) = items[1].or(items[0]) else { return };
        let is_special = class.is_none() && (item.name.contains('#') || item.name.starts_with("__"));
        let only_binds_names = items.iter().flatten().all(|item| has_no_side_effects(item))
            && items[1].is_none_or(|new| self.cannot_raise(new, class));
        self.found.push(Difference {
            items,
            class,
            lines: items.map(|item| Some(item?.lines)),
            affects_import: kind != EditKind::Docstring && (is_special || !only_binds_names),
            ..Difference::new(kind, &item.name)
        });
    }

    /// Whether an item's `def` or `class` statement is sure not to raise: every name in it is bound earlier,
    /// and every operation in it is known to work.
    fn cannot_raise(&self, item: &Item, class: Option<&Item>) -> bool {
        item.all().iter().all(|part| {
            let scopes = [self.module, class.map_or(&[][..], |class| &class.members), &item.members];
            let earlier = scopes.into_iter().flatten().filter(|other| other.lines.1 < part.lines.0);
            let bound: Vec<_> = earlier
                .flat_map(|other| &other.binds)
                .map(String::as_str)
                .chain(BUILTINS.split(' '))
                .collect();
            let is_plain = |operation: &String| {
                let is_subscript = operation.ends_with(']') && !operation.contains("] |");
                let head = if is_subscript { operation.split_once('[').map(|(head, _)| head) } else { None };
                // Safe are `X[...]` if `X` was subscripted before, a union of classes, arithmetic on numbers,
                // and what the old source already had.
                head.is_some_and(|head| {
                    GENERICS.contains(&head) || self.old_source.contains(&format!("{head}["))
                }) || (operation.contains('|') && !operation.contains(['"', '\'']))
                    || operation
                        .split([' ', '*', '+', '-'])
                        .all(|word| word.is_empty() || word.parse::<f64>().is_ok())
                    || self.old_source.contains(operation)
            };
            part.operations.iter().all(is_plain)
                && part.uses.iter().all(|name| {
                    let is_known = !name.contains('.')
                        || self.old_source.contains(name)
                        || part.decorators.contains(name);
                    is_known && name.split('.').next().is_some_and(|root| bound.contains(&root))
                })
        })
    }
}

/// Whether running an item only binds names. A base class counts as a side effect, as it may register its
/// subclasses.
fn has_no_side_effects(item: &Item) -> bool {
    item.all().iter().all(|part| {
        let is_plain = |name: &String| {
            let last = name.rsplit('.').next().unwrap_or(name);
            let is_asked_for =
                last == "fixture" && !part.arguments.iter().any(|word| word == "autouse" || word == "name");
            PLAIN_DECORATORS.contains(&last) || is_asked_for
        };
        let is_builtin = |base: &String| BUILTINS.split(' ').any(|name| name == base);
        let has_plain_bases = part.kind != ItemKind::Class || part.arguments.iter().all(is_builtin);
        !part.calls && part.decorators.iter().all(is_plain) && has_plain_bases
    })
}
