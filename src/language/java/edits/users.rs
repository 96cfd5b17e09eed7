//! Finds the Java code that may compile differently after an edit to another declaration, which no trace
//! shows. For example, the compiler copies a constant's value into each method that uses it.
//!
//! An *outline* lists a file's declarations, each with digests that show whether it has changed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::language::index::{SourceIndex, SourceText};
use crate::language::java::syntax::{Member, MemberKind, Outline};
use crate::language::syntax::{Mention, Role, own_name};
use crate::model::edit::Target;

/// Types of the JDK whose methods are all in `CALLED_BY_JDK`.
const PLAIN_BASES: &str = "Object Serializable Cloneable Comparable Iterable AutoCloseable Closeable Flushable Runnable \
    RandomAccess Supplier Callable";
const CALLED_BY_JDK: &str = "toString equals hashCode clone finalize compareTo iterator forEach spliterator close flush \
    run get call readObject writeObject readResolve writeReplace readObjectNoData";

pub(super) struct Users<'a> {
    pub index: &'a SourceIndex<'a>,
    /// The path of the edited file.
    pub path: &'a str,
    /// The outlines of the files that have been parsed so far, by path.
    outlines: RefCell<FxHashMap<String, Rc<Outline>>>,
}

impl<'a> Users<'a> {
    pub fn new(index: &'a SourceIndex<'a>, path: &'a str) -> Self {
        Self { index, path, outlines: RefCell::default() }
    }

    fn outline(&self, source: &SourceText<'_>) -> Rc<Outline> {
        let mut outlines = self.outlines.borrow_mut();
        Rc::clone(outlines.entry(source.path.into()).or_insert_with(|| Rc::new(Outline::new(source.text))))
    }

    /// The code around each mention of `name` that `is_wanted` accepts. Also returns the constants that are
    /// computed from such a mention.
    fn of(
        &self,
        name: &str,
        is_wanted: &dyn Fn(&SourceText<'_>, &Mention) -> bool,
    ) -> (Vec<Target>, Vec<MemberName>) {
        let (mut users, mut constants) = (BTreeSet::new(), Vec::new());
        for source in self.index.sources.iter().filter(|source| source.text.contains(name)) {
            for mention in source
                .mentions()
                .iter()
                .filter(|mention| mention.refers_to(name) && is_wanted(source, mention))
            {
                let holds = |member: &&Member| {
                    !matches!(member.kind, MemberKind::Class | MemberKind::Implicit)
                        && (member.lines.0..=member.lines.1).contains(&mention.line)
                };
                let outline = self.outline(source);
                let around = Vec::from_iter(outline.members.iter().filter(holds));
                let is_in_methods =
                    !around.is_empty() && around.iter().all(|member| member.kind == MemberKind::Method);
                for member in &around {
                    users.extend(self.index.method(source.path, &member.name).map(Target::Method));
                    if member.is_constant {
                        constants.extend(MemberName::all(source.path, member));
                    }
                }
                let is_inlined =
                    around.iter().all(|member| member.is_constant && member.is_static) && !around.is_empty();
                if mention.role == Role::Annotation || !(is_in_methods || is_inlined) {
                    users.insert(Target::ModuleCode(source.path.into()));
                }
            }
        }
        (Vec::from_iter(users), constants)
    }

    /// The code that names a class or a member, also by way of constants.
    pub fn naming(&self, member: &Member) -> Vec<Target> {
        let mut to_visit = match member.kind {
            MemberKind::Class => return self.of(member.own_name(), &|_, _| true).0,
            MemberKind::Initialiser | MemberKind::Implicit => return Vec::new(),
            _ => Vec::from_iter(MemberName::all(self.path, member)),
        };
        let (mut targets, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(named) = to_visit.pop() {
            if !seen.insert(named.clone()) {
                continue;
            }
            let family = self.index.family(&named.class);
            let is_in_reach =
                |source: &SourceText<'_>| source.path == named.path || !member.is_private || seen.len() > 1;
            // A mention through an object may mean this member only in a test that uses its class.
            let (near, _) = self.of(&named.name, &|source, mention| {
                is_in_reach(source) && (mention.role != Role::Text || source.path == named.path)
            });
            targets.push(Target::AmongImporters(named.path.clone(), near));
            let is_meant = |source: &SourceText<'_>, mention: &Mention| match &mention.role {
                Role::Attribute(owner) => family.contains(owner),
                Role::Text => false,
                _ => is_in_reach(source) && family.iter().any(|class| source.text.contains(class)),
            };
            if member.is_static || member.kind == MemberKind::Field {
                let (users, constants) = self.of(&named.name, &is_meant);
                targets.extend(users);
                to_visit.extend(constants);
            }
        }
        targets
    }

    pub fn annotated_with(&self, class: &Member) -> Vec<Target> {
        self.of(class.own_name(), &|_, mention| mention.role == Role::Annotation).0
    }

    /// Whether calls to another method may now end in this one. `outline` is that of its file.
    pub fn may_override(&self, method: &Member, outline: &Outline) -> bool {
        let (name, class) = (method.own_name(), own_name(method.enclosing_class()));
        if CALLED_BY_JDK.split_whitespace().any(|known| known == name) {
            return true;
        } else if method.is_static || method.is_private {
            return false;
        }
        // A subclass's other supertypes count too: this method may now stand in for one of theirs.
        let mut to_visit = self.index.family(class);
        to_visit
            .extend(outline.class(method.enclosing_class()).into_iter().flat_map(|own| own.names.clone()));
        let mut seen = BTreeSet::from_iter(PLAIN_BASES.split_whitespace().map(String::from));
        while let Some(next) = to_visit.pop() {
            if !seen.insert(next.clone()) {
                continue;
            }
            let mut is_known = next == class;
            for source in self.index.sources.iter().filter(|source| source.text.contains(&next)) {
                for member in &self.outline(source).members {
                    if member.kind == MemberKind::Class && member.own_name() == next {
                        is_known = true;
                        to_visit.extend(member.names.clone());
                    } else if next != class
                        && member.own_name() == name
                        && own_name(member.enclosing_class()) == next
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
struct MemberName {
    path: String,
    class: String,
    name: String,
}

impl MemberName {
    fn all(path: &str, member: &Member) -> impl Iterator<Item = Self> {
        let names = if member.kind == MemberKind::Field {
            member.names.clone()
        } else {
            vec![member.own_name().into()]
        };
        let class = own_name(member.enclosing_class());
        names.into_iter().map(move |name| Self { path: path.into(), class: class.into(), name })
    }
}
