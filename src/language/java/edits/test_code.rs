//! Edits to tests themselves: which are new, which are gone, and which may have other cases.

use super::compare::Finding;
use crate::language::java::syntax::{self, Member, Outline};
use crate::workspace::edits::{Finder, Kind, Link, is_under};

/// As the agent names it: `file::Outer::Inner::test(int)`, with no brackets if it has no parameters.
fn id_of(path: &str, member: &Member) -> String {
    format!("{path}::{}", member.name.trim_end_matches("()").replace('.', "::"))
}

fn is_known(finder: &Finder<'_>, id: &str) -> bool {
    finder.suite.tests.iter().any(|test| is_under(&test.id, id))
}

/// Tells whether nothing but the test itself can notice the finding.
pub(super) fn edited(finder: &mut Finder<'_>, path: &str, finding: &Finding<'_>, outline: &Outline) -> bool {
    let (member, suite) = (finding.member(), finder.suite);
    let id = id_of(path, member);
    let is_test = finding.members.iter().flatten().any(|side| side.is_test) || is_known(finder, &id);
    if finding.kind == Kind::Removed && member.kind != syntax::Kind::Field {
        finder.edits.gone.extend(suite.all_tests().filter(|&test| is_under(suite.test_id(test), &id)));
    }
    match member.kind {
        syntax::Kind::Class if finding.kind == Kind::Added => add_class(finder, path, member, outline),
        syntax::Kind::Class
            if finding.kind == Kind::Class
                && !member.is_abstract
                && (is_test || has_tests(member, outline)) =>
        {
            finder.edits.reshaped.insert(id);
        }
        syntax::Kind::Method if is_test => {
            // Its heirs in other classes have its name.
            let (own, importers) = (id.rsplit("::").next().unwrap_or_default(), finder.importers(path));
            let is_it =
                |other: &str| other.match_indices("::").any(|(at, _)| is_under(&other[at + 2..], own));
            let class = outline.class(member.holder());
            let heirs =
                class.map(|class| finder.names.subclassing_files(class.own_name())).unwrap_or_default();
            finder.mark_tests(Link::Is, |test, other| {
                is_under(other, &id)
                    || (!heirs.is_empty() && importers.contains(test.0 as usize) && is_it(other))
            });
            let may_have_cases =
                finding.kind == Kind::Signature && member.annotations.iter().any(|name| name != "Test");
            if finding.kind != Kind::Removed
                && member.is_test
                && finding.members[0].is_none_or(|old| !old.is_test)
            {
                finder
                    .edits
                    .reshaped
                    .extend(Vec::from_iter(heirs.into_iter().filter(|heir| is_known(finder, heir))));
                if class.is_some_and(|class| !class.is_abstract) && !is_known(finder, &id) {
                    finder.edits.new_tests.insert(id);
                }
            } else if may_have_cases && is_known(finder, &id) {
                finder.edits.reshaped.insert(id);
            }
            return true;
        }
        _ => {}
    }
    false
}

fn has_tests(class: &Member, outline: &Outline) -> bool {
    outline.members.iter().any(|member| member.is_test && member.holder() == class.name)
}

/// Where syntax cannot tell its tests, the class stands for them.
pub(super) fn add_class(finder: &mut Finder<'_>, path: &str, class: &Member, outline: &Outline) {
    let inside = || outline.members.iter().filter(|member| member.holder() == class.name);
    let is_marked = class.own_name().contains("Test") || !class.annotations.is_empty();
    let may_have_more =
        !class.names.is_empty() || !class.annotations.is_empty() || !has_tests(class, outline);
    let is_suspect =
        is_marked || has_tests(class, outline) || class.names.iter().any(|base| base.contains("Test"));
    if class.is_abstract {
    } else if may_have_more && is_suspect {
        finder.edits.new_tests.insert(id_of(path, class));
    } else {
        finder.edits.new_tests.extend(inside().filter(|member| member.is_test).map(|test| id_of(path, test)));
        inside()
            .filter(|member| member.kind == syntax::Kind::Class)
            .for_each(|inner| add_class(finder, path, inner, outline));
    }
}
