//! Edits to tests themselves: which are new, which are gone, and which may have other cases.

use crate::language::java::edits::Difference;
use crate::language::java::syntax::{Member, MemberKind, Outline};
use crate::model::edit::{Edit, EditKind, Target};
use crate::model::names::{self, TestName};
use crate::workspace::edits::RuleContext;

/// As the agent names it: `file::Outer::Inner::test(int)`, with no brackets if it has no parameters.
fn id_of(path: &str, member: &Member) -> String {
    names::test_id(path, member.name.trim_end_matches("()"))
}

fn has_tests(class: &Member, outline: &Outline) -> bool {
    outline.members.iter().any(|member| member.is_test && member.enclosing_class() == class.name)
}

/// Completes the edit if the difference is in a test or a class of tests. Tells whether nothing else can notice it.
/// `outline` is that of the later text.
pub(super) fn add_if_test(
    context: &RuleContext<'_>,
    difference: &Difference<'_>,
    outline: &Outline,
    edit: &mut Edit,
) -> bool {
    let member = difference.member();
    let id = id_of(&edit.place, member);
    let is_test = difference.members.iter().flatten().any(|side| side.is_test) || context.has_test(&id);
    if difference.kind == EditKind::Removed && member.kind != MemberKind::Field {
        edit.removed_tests.push(id.clone());
    }
    match (member.kind, difference.kind) {
        (MemberKind::Class, EditKind::Added) => {
            let is_inherited = outline.class(member.enclosing_class()).is_some_and(|outer| outer.is_abstract);
            if !is_inherited {
                edit.new_tests.extend(in_new_class(&edit.place, member, outline));
            }
            if has_tests(member, outline) {
                edit.new_tests.extend(in_subclasses(context, &edit.place, member, outline));
            }
        }
        (MemberKind::Class, EditKind::Class)
            if !member.is_abstract && (is_test || has_tests(member, outline)) =>
        {
            edit.to_collect.push(id);
        }
        (MemberKind::Method, _) if is_test => {
            add_test_method(context, difference, outline, id, edit);
            return true;
        }
        _ => {}
    }
    false
}

fn add_test_method(
    context: &RuleContext<'_>,
    difference: &Difference<'_>,
    outline: &Outline,
    id: String,
    edit: &mut Edit,
) {
    let member = difference.member();
    let class = outline.class(member.enclosing_class());
    let has_subclasses =
        class.is_some_and(|class| !context.index.subclassing_files(class.own_name()).is_empty());
    edit.targets.push(Target::Test(id.clone()));
    if has_subclasses {
        // Subclasses inherit the test, under its own name.
        let inherited = Target::TestsNamed(TestName::of(&id).function.into());
        edit.targets.push(Target::AmongImporters(edit.place.clone(), vec![inherited]));
    }
    let was_test = difference.members[0].is_some_and(|old| old.is_test);
    let may_have_cases =
        difference.kind == EditKind::Signature && member.annotations.iter().any(|name| name != "Test");
    if difference.kind != EditKind::Removed && member.is_test && !was_test {
        edit.new_tests.extend(in_subclasses(context, &edit.place, member, outline));
        if class.is_some_and(|class| !class.is_abstract) && !context.has_test(&id) {
            edit.new_tests.push(id);
        }
    } else if may_have_cases && context.has_test(&id) {
        edit.to_collect.push(id);
    }
}

/// The ids under which subclasses inherit a new test, or a new nested class. `outline` is the later text of `path`.
fn in_subclasses(context: &RuleContext<'_>, path: &str, member: &Member, outline: &Outline) -> Vec<String> {
    let Some(base) = outline.class(member.enclosing_class()) else { return Vec::new() };
    let (family, own_part) = (context.index.family(base.own_name()), &member.name[base.name.len()..]);
    let mut ids = Vec::new();
    for file in context.index.subclassing_files(base.own_name()) {
        let recorded = Outline::new(context.suite.recording.source(&file).unwrap_or_default());
        let members = if file == path { &outline.members } else { &recorded.members };
        for class in members.iter().filter(|class| class.kind == MemberKind::Class && !class.is_local) {
            let name = format!("{}{own_part}", class.name);
            let inherits = class.names.iter().any(|base| family.contains(base))
                && !members.iter().any(|own| own.name == name);
            if inherits && !class.is_abstract {
                ids.push(names::test_id(&file, name.trim_end_matches("()")));
            }
        }
    }
    ids
}

/// The ids of the tests in a new class. Where syntax cannot tell them, the class stands for them.
pub(super) fn in_new_class(path: &str, class: &Member, outline: &Outline) -> Vec<String> {
    if class.is_abstract {
        return Vec::new();
    }
    let (bases, is_annotated, has_own_tests) =
        (&class.names, !class.annotations.is_empty(), has_tests(class, outline));
    let looks_like_tests = has_own_tests
        || is_annotated
        || class.own_name().contains("Test")
        || bases.iter().any(|base| base.contains("Test"));
    let may_have_unseen_tests = !has_own_tests || is_annotated || !bases.is_empty();
    if looks_like_tests && may_have_unseen_tests {
        return vec![id_of(path, class)];
    }
    let mut ids = Vec::new();
    for member in outline.members.iter().filter(|member| member.enclosing_class() == class.name) {
        if member.is_test {
            ids.push(id_of(path, member));
        } else if member.kind == MemberKind::Class {
            ids.extend(in_new_class(path, member, outline));
        }
    }
    ids
}
