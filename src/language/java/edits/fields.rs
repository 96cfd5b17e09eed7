//! Which names change with a field or an initialiser, where only the code that names those can notice.

use crate::analysis::select::tests_of;
use crate::language::file_name;
use crate::language::index::SourceIndex;
use crate::language::java::Java;
use crate::language::java::syntax::{Member, MemberKind, Outline};
use crate::language::syntax::{Syntax, own_name};
use crate::model::edit::Target;
use crate::model::names::without_file;
use crate::model::suite::WorkKind;
use crate::util::ids::MethodId;

/// One text of a file.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub index: &'a SourceIndex<'a>,
    pub path: &'a str,
    pub outline: &'a Outline,
}

impl<'a> Fields<'a> {
    /// The fields that a member sets or fills. `None` if it may do more, or one of them may be read unseen.
    pub fn set_by(self, member: &'a Member) -> Option<Vec<&'a Member>> {
        let (effects, class) = (member.effects.as_ref()?, member.enclosing_class());
        let is_projects = |name: &String| {
            self.outline.members.iter().any(|own| own.kind == MemberKind::Class && own.own_name() == name)
                || self.index.sources.iter().any(|source| main_class(source.path) == name)
        };
        if effects.classes.iter().any(is_projects) || self.is_read_unseen(class) {
            return None;
        }
        let mut fields = Vec::from_iter(Some(member).filter(|member| member.kind == MemberKind::Field));
        for name in &effects.changed {
            let declares = |field: &&Member| {
                field.kind == MemberKind::Field
                    && field.enclosing_class() == class
                    && field.names.contains(name)
            };
            match self.outline.members.iter().find(declares) {
                Some(field) if !effects.mutated.contains(name) || field.effects.as_ref()?.owns_object => {
                    fields.push(field);
                }
                None if effects.locals.contains(name) => {}
                _ => return None,
            }
        }
        fields.iter().all(|field| field.annotations.is_empty()).then_some(fields)
    }

    /// An annotation may have a library or a generator read a class's fields. JUnit reads those of test classes.
    fn is_read_unseen(self, class: &str) -> bool {
        let recording = &self.index.suite.recording;
        let is_plain = |class: &Member| class.annotations.iter().all(|name| name == "Deprecated");
        !self.outline.class(class).is_some_and(is_plain)
            || self.outline.members.iter().any(|member| member.is_native)
            || Java.is_test_code(self.path)
            || recording.find_work(WorkKind::Reflection, self.path).is_some()
    }

    /// Whether a member is a part of the loading of the file's main class. The agent shows if that goes well.
    pub fn is_checked_by_loading(self, member: &Member) -> bool {
        member.is_static && main_class(self.path) == member.enclosing_class()
    }

    /// The code that fails if a member throws.
    pub fn broken_by(self, member: &Member) -> Vec<Target> {
        if member.is_static {
            return vec![Target::Module(self.path.into())];
        }
        let is_constructor = |&method: &MethodId| {
            own_name(without_file(self.index.suite.method_id(method))) == Java.constructor()
        };
        methods_of(self.index, self.path, member.enclosing_class())
            .filter(is_constructor)
            .map(Target::Method)
            .collect()
    }
}

/// A target whose tests load a file's main class, unless some test of `targets` does.
pub(super) fn to_load(index: &SourceIndex<'_>, path: &str, targets: &[Target]) -> Option<Target> {
    let (selected, mut fewest) = (tests_of(index.suite, targets), None);
    for method in methods_of(index, path, main_class(path)) {
        let tests = index.suite.tests_running(&[method]);
        if tests.iter().any(|test| selected.binary_search(test).is_ok()) {
            return None;
        } else if !tests.is_empty() && fewest.is_none_or(|(count, _)| tests.len() < count) {
            fewest = Some((tests.len(), method));
        }
    }
    Some(fewest.map_or_else(|| Target::Module(path.into()), |(_, method)| Target::Method(method)))
}

fn main_class(path: &str) -> &str {
    file_name(path).trim_end_matches(".java")
}

fn methods_of(index: &SourceIndex<'_>, path: &str, class: &str) -> impl Iterator<Item = MethodId> {
    let is_own = move |&method: &MethodId| {
        without_file(index.suite.method_id(method)).rsplit_once('.').is_some_and(|(own, _)| own == class)
    };
    index.methods_in(path).iter().copied().filter(is_own)
}
