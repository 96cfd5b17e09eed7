//! The code that may be compiled differently after an edit to another declaration, which no trace shows.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::language::java::syntax::{Kind, Member, Outline};
use crate::language::syntax::{Mention, Role};
use crate::workspace::edits::{Finder, Names, Source, User};

/// Types of the JDK whose methods are all in `CALLED_BY_JDK`.
const PLAIN_BASES: &str = "Object Serializable Cloneable Comparable Iterable AutoCloseable Closeable Flushable Runnable \
    RandomAccess Supplier Callable";
const CALLED_BY_JDK: &str = "toString equals hashCode clone finalize compareTo iterator forEach spliterator close flush \
    run get call readObject writeObject readResolve writeReplace readObjectNoData";

pub(super) struct Users<'p> {
    /// Of the edited file.
    pub path: &'p str,
    outlines: FxHashMap<String, Outline>,
}

impl<'p> Users<'p> {
    pub fn new(path: &'p str) -> Self {
        Self { path, outlines: FxHashMap::default() }
    }

    fn outline(&mut self, source: &Source<'_>) -> &Outline {
        self.outlines.entry(source.path.into()).or_insert_with(|| Outline::new(source.text))
    }

    /// Each place that holds a wanted mention of a name. A constant that is made of it is such a name too.
    fn of(
        &mut self,
        names: &Names<'_>,
        name: &str,
        is_wanted: &dyn Fn(&Source<'_>, &Mention) -> bool,
    ) -> (Vec<User>, Vec<Named>) {
        let (mut users, mut constants) = (BTreeSet::new(), Vec::new());
        for source in names.sources.iter().filter(|source| source.text.contains(name)) {
            for mention in
                source.mentions().iter().filter(|mention| mention.spells(name) && is_wanted(source, mention))
            {
                let holds = |member: &&Member| {
                    !matches!(member.kind, Kind::Class | Kind::Implicit)
                        && (member.lines.0..=member.lines.1).contains(&mention.line)
                };
                let around = Vec::from_iter(self.outline(source).members.iter().filter(holds));
                let is_in_methods =
                    !around.is_empty() && around.iter().all(|member| member.kind == Kind::Method);
                for member in &around {
                    users.extend(names.method(source.path, &member.name).map(User::Method));
                    constants.extend(Named::all(source.path, member).filter(|_| member.is_constant));
                }
                let is_inlined =
                    around.iter().all(|member| member.is_constant && member.is_static) && !around.is_empty();
                if mention.role == Role::Annotation || !(is_in_methods || is_inlined) {
                    users.insert(User::Module(source.path.into()));
                }
            }
        }
        (Vec::from_iter(users), constants)
    }

    /// The tests that run code which names a class or a member.
    pub fn mark_namers(&mut self, finder: &mut Finder<'_>, member: &Member) {
        let mut ahead = match member.kind {
            Kind::Class => {
                let (users, _) = self.of(&finder.names, member.own_name(), &|_, _| true);
                return finder.mark_users(&users, None);
            }
            Kind::Initialiser | Kind::Implicit => return,
            _ => Vec::from_iter(Named::all(self.path, member)),
        };
        let mut seen = BTreeSet::new();
        while let Some(named) = ahead.pop() {
            if !seen.insert(named.clone()) {
                continue;
            }
            let family = finder.names.family(&named.class);
            let is_in_reach =
                |source: &Source<'_>| source.path == named.path || !member.is_private || seen.len() > 1;
            // Through an object, only a test that uses the class can get at it.
            let (near, _) = self.of(&finder.names, &named.name, &|source, mention| {
                is_in_reach(source) && (mention.role != Role::Text || source.path == named.path)
            });
            finder.mark_users(&near, Some(&named.path));
            let is_meant = |source: &Source<'_>, mention: &Mention| match &mention.role {
                Role::Attribute(owner) => family.contains(owner),
                Role::Text => false,
                _ => is_in_reach(source) && family.iter().any(|class| source.text.contains(class)),
            };
            if member.is_static || member.kind == Kind::Field {
                let (users, constants) = self.of(&finder.names, &named.name, &is_meant);
                finder.mark_users(&users, None);
                ahead.extend(constants);
            }
        }
    }

    pub fn mark_annotated(&mut self, finder: &mut Finder<'_>, class: &Member) {
        let (users, _) =
            self.of(&finder.names, class.own_name(), &|_, mention| mention.role == Role::Annotation);
        finder.mark_users(&users, None);
    }

    /// Whether calls to another method may now end in this one. `outline` is that of its file.
    pub fn may_override(&mut self, finder: &Finder<'_>, method: &Member, outline: &Outline) -> bool {
        let (name, class) = (method.own_name(), crate::language::syntax::own_name(method.holder()));
        if CALLED_BY_JDK.split_whitespace().any(|known| known == name) {
            return true;
        } else if method.is_static || method.is_private {
            return false;
        }
        // A subclass's other supertypes count too: this method may now stand in for one of theirs.
        let mut ahead = finder.names.family(class);
        ahead.extend(outline.class(method.holder()).into_iter().flat_map(|own| own.names.clone()));
        let mut seen = BTreeSet::from_iter(PLAIN_BASES.split_whitespace().map(String::from));
        while let Some(next) = ahead.pop() {
            if !seen.insert(next.clone()) {
                continue;
            }
            let mut is_known = next == class;
            for source in finder.names.sources.iter().filter(|source| source.text.contains(&next)) {
                for member in &self.outline(source).members {
                    if member.kind == Kind::Class && member.own_name() == next {
                        is_known = true;
                        ahead.extend(member.names.clone());
                    } else if next != class
                        && member.own_name() == name
                        && crate::language::syntax::own_name(member.holder()) == next
                    {
                        return true;
                    }
                }
            }
            if !is_known {
                return true;
            }
        }
        false
    }
}

/// A member's name, with its class and its file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Named {
    path: String,
    class: String,
    name: String,
}

impl Named {
    fn all(path: &str, member: &Member) -> impl Iterator<Item = Self> {
        let names =
            if member.kind == Kind::Field { member.names.clone() } else { vec![member.own_name().into()] };
        let class = crate::language::syntax::own_name(member.holder());
        names.into_iter().map(move |name| Self { path: path.into(), class: class.into(), name })
    }
}
