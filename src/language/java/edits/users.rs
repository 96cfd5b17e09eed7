//! Finds the Java code that may compile differently after an edit to another declaration, which no trace
//! shows. For example, the compiler copies a constant's value into each method that uses it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fields::Fields;
use crate::language::index::{SourceIndex, SourceText};
use crate::language::java::syntax::{Bodies, Member, MemberKind, Outline};
use crate::language::syntax::{Mention, Role, own_name};
use crate::model::edit::{Reading, Target};
use crate::util::ids::MethodId;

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
    bodies: RefCell<FxHashMap<String, Bodies>>,
}

/// What kind of name a mention reads. Only a field's is followed to its statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    Field,
    Other,
}

impl<'a> Users<'a> {
    pub fn new(index: &'a SourceIndex<'a>, path: &'a str) -> Self {
        Self { index, path, outlines: RefCell::default(), bodies: RefCell::default() }
    }

    fn outline(&self, source: &SourceText<'_>) -> Rc<Outline> {
        let mut outlines = self.outlines.borrow_mut();
        Rc::clone(outlines.entry(source.path.into()).or_insert_with(|| Rc::new(Outline::new(source.text))))
    }

    /// The code around each mention of `name` that `is_wanted` accepts. With `made`, a field that is made from such a
    /// mention goes there, and its class need not count as changed.
    fn of(
        &self,
        (name, reads): (&str, Reads),
        is_wanted: &dyn Fn(&SourceText<'_>, &Mention) -> bool,
        mut made: Option<&mut Made>,
    ) -> Vec<Target> {
        let mut users = BTreeSet::new();
        for source in self.index.sources.iter().filter(|source| source.text.contains(name)) {
            let mentions = source.mentions().iter();
            for mention in mentions.filter(|mention| mention.refers_to(name) && is_wanted(source, mention)) {
                let holds = |member: &&Member| {
                    !matches!(member.kind, MemberKind::Class | MemberKind::Implicit)
                        && (member.lines.0..=member.lines.1).contains(&mention.line)
                };
                let outline = self.outline(source);
                let file = Fields { index: self.index, path: source.path, outline: &outline };
                let around = Vec::from_iter(outline.members.iter().filter(holds));
                let mut is_followed = !around.is_empty() && mention.role != Role::Annotation;
                for member in around {
                    let method = self.index.method(source.path, &member.name);
                    users.extend(method.map(|method| match reads {
                        Reads::Field => self.reading(source, method, member, mention),
                        Reads::Other => Target::Method(method),
                    }));
                    let is_inlined = member.is_constant && member.is_static;
                    is_followed &= match made.as_deref_mut() {
                        _ if member.kind == MemberKind::Method => true,
                        Some(made) => made.add(file, member) || is_inlined,
                        None => is_inlined,
                    };
                }
                if !is_followed {
                    users.insert(Target::ModuleCode(source.path.into()));
                }
            }
        }
        Vec::from_iter(users)
    }

    fn reading(
        &self,
        source: &SourceText<'_>,
        method: MethodId,
        member: &Member,
        mention: &Mention,
    ) -> Target {
        let mut all = self.bodies.borrow_mut();
        let bodies = all.entry(source.path.into()).or_insert_with(|| Bodies::new(source.text));
        let own = if mention.role == Role::Text {
            None
        } else {
            bodies.statement_naming(&member.name, mention.line)
        };
        let mention = Some((mention.word.clone(), mention.line));
        Target::Reading(Reading { method, statement: own.unwrap_or(member.lines), mention })
    }

    /// The code that names a class or a member, or a field that is made from it. `outline` is that of the member's text.
    pub fn naming(&self, member: &Member, outline: &Outline) -> Naming {
        let mut made = Made::default();
        let is_followed = match member.kind {
            MemberKind::Class => {
                let targets = self.of((member.own_name(), Reads::Other), &|_, _| true, None);
                return Naming { targets, ..Naming::default() };
            }
            MemberKind::Implicit => false,
            MemberKind::Field | MemberKind::Initialiser => {
                made.add(Fields { index: self.index, path: self.path, outline }, member)
            }
            MemberKind::Method | MemberKind::Abstract => {
                made.ahead.extend(MemberName::all(self.path, member));
                false
            }
        };
        let (mut targets, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(named) = made.ahead.pop() {
            if !seen.insert(named.clone()) {
                continue;
            }
            let family = self.index.family(&named.class);
            let is_in_reach = |source: &SourceText<'_>| source.path == named.path || !named.is_private;
            let is_meant = |source: &SourceText<'_>, mention: &Mention| match &mention.role {
                _ if !named.is_bound_early => false,
                Role::Attribute(owner) => family.contains(owner),
                Role::Text => false,
                _ => is_in_reach(source) && family.iter().any(|class| source.text.contains(class)),
            };
            // A mention through an object may mean this member only in a test that uses its class.
            let is_near = |source: &SourceText<'_>, mention: &Mention| match mention.role {
                Role::Text => source.path == named.path || named.is_variable,
                _ => is_in_reach(source) && !is_meant(source, mention),
            };
            targets.push(Target::AmongImporters(
                named.path.clone(),
                self.of((&named.name, named.reads), &is_near, None),
            ));
            targets.extend(self.of((&named.name, named.reads), &is_meant, Some(&mut made)));
        }
        Naming { targets, is_followed, broken: made.broken, to_load: made.to_load }
    }

    pub fn annotated_with(&self, class: &Member) -> Vec<Target> {
        self.of((class.own_name(), Reads::Other), &|_, mention| mention.role == Role::Annotation, None)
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

#[derive(Default)]
pub(super) struct Naming {
    pub targets: Vec<Target>,
    /// Whether no other code can notice an edit to the member, unless that makes it throw.
    pub is_followed: bool,
    /// The code that fails if the member throws, or a field that is made from it does.
    pub broken: BTreeSet<Target>,
    /// The files for which it is enough to see that they load.
    pub to_load: BTreeSet<String>,
}

impl Naming {
    /// All the code that may notice, where no run will show whether the classes load.
    pub fn all(self) -> impl Iterator<Item = Target> {
        self.targets.into_iter().chain(self.broken).chain(self.to_load.into_iter().map(Target::Module))
    }
}

/// The members that an edit changes.
#[derive(Default)]
struct Made {
    /// Those whose users have yet to be found.
    ahead: Vec<MemberName>,
    /// Whether any of them may throw or be `null`.
    may_throw: bool,
    broken: BTreeSet<Target>,
    to_load: BTreeSet<String>,
}

impl Made {
    /// Adds what a field or an initialiser sets. Returns whether that is all that it can change.
    fn add(&mut self, file: Fields<'_>, member: &Member) -> bool {
        let Some(fields) = file.set_by(member) else {
            if member.kind == MemberKind::Field {
                self.ahead.extend(MemberName::all(file.path, member));
            }
            return false;
        };
        self.ahead.extend(fields.iter().flat_map(|field| MemberName::all(file.path, field)));
        if !member.is_constant {
            self.may_throw |= member.effects.as_ref().is_some_and(|effects| effects.may_throw);
            if self.may_throw && file.is_checked_by_loading(member) {
                self.to_load.insert(file.path.into());
            } else if self.may_throw {
                self.broken.extend(file.broken_by(member));
            }
        }
        true
    }
}

/// A member's name, with its class and its file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct MemberName {
    path: String,
    class: String,
    name: String,
    reads: Reads,
    is_private: bool,
    /// It is a field or a static method, so the compiler decides what a mention means.
    is_bound_early: bool,
    /// It is a field that is read as the program runs, perhaps through a handle that a string names.
    is_variable: bool,
}

impl MemberName {
    fn all(path: &str, member: &Member) -> impl Iterator<Item = Self> {
        let is_field = member.kind == MemberKind::Field;
        let names = if is_field { member.names.clone() } else { vec![member.own_name().into()] };
        names.into_iter().map(move |name| Self {
            path: path.into(),
            class: own_name(member.enclosing_class()).into(),
            name,
            reads: if is_field { Reads::Field } else { Reads::Other },
            is_private: member.is_private,
            is_bound_early: is_field || member.is_static,
            is_variable: is_field && !member.is_constant,
        })
    }
}
