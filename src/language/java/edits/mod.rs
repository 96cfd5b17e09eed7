//! The tests that an edit to Java source calls for, beyond those that run an edited method.
//!
//! A test *uses* a file if it runs its code, code that names one of its classes, or a subclass.

mod compare;
mod test_code;
mod users;

use self::compare::{Finding, findings};
use self::users::Users;
use super::Java;
use super::syntax::{self, Member, Outline};
use crate::language::syntax::Syntax;
use crate::model::diff;
use crate::workspace::Environment;
use crate::workspace::edits::{Edit, Finder, Flaw, Kind, Link, Rules};

impl Rules for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn compare(&self, finder: &mut Finder<'_>, path: &str, texts: [&str; 2]) -> Result<(), Flaw> {
        let outlines = texts.map(Outline::new);
        outlines[0].error.map_or(Ok(()), |_| Err(Flaw::Unreadable))?;
        outlines[1].error.map_or(Ok(()), |line| Err(Flaw::Error(line)))?;
        if outlines[0].surroundings != outlines[1].surroundings {
            let is_head =
                |line: &(u32, &str)| ["import ", "package "].iter().any(|word| line.1.starts_with(word));
            let [from, to] = texts.map(|text| (1..).zip(text.lines()).filter(is_head).collect());
            let detail = Some("has another package, or other wildcard imports".into());
            finder.begin(Edit { detail, diff: diff::between(&from, &to), ..Edit::new(Kind::Class, path) });
            finder.mark_importers(path);
        }
        let mut users = Users::new(path);
        for finding in findings(&outlines[0], &outlines[1]) {
            let [from, to] = [0, 1].map(|side| diff::numbered(texts[side], |line| finding.shows(side, line)));
            let (suite, name) = (finder.suite, &finding.member().name);
            let method = finder.names.method(path, name).filter(|&method| {
                finding.member().is_function()
                    && (suite.is_tested(method)
                        || (finding.kind != Kind::Removed && !suite.methods[method].is_test_code))
            });
            let (name, diff) = (Some(finding.title()), diff::between(&from, &to));
            finder.begin(Edit { name, method, diff, ..Edit::new(finding.kind, path) });
            if !(self.is_test_code(path) && test_code::edited(finder, path, &finding, &outlines[1])) {
                mark(finder, &mut users, &finding, &outlines[1]);
            }
        }
        Ok(())
    }

    fn whole_file(&self, finder: &mut Finder<'_>, path: &str) {
        let (kind, mut users) = (finder.edits.list.last().map(|edit| edit.kind), Users::new(path));
        finder.mark_importers(path);
        if kind == Some(Kind::Broken) {
            return finder.mark_tests(Link::BuiltWith, |_, _| true);
        }
        let outline = Outline::new(finder.suite.recording.source(path).unwrap_or_default());
        let shown =
            outline.members.iter().filter(|member| member.kind == syntax::Kind::Class || member.is_constant);
        shown.for_each(|member| users.mark_namers(finder, member));
        if kind != Some(Kind::DeletedFile) && outline.members.iter().any(|member| member.is_test) {
            finder.edits.reshaped.insert(path.into());
        }
    }

    fn new_file(&self, finder: &mut Finder<'_>, path: &str, text: &str) {
        let (outline, mut users) = (Outline::new(text), Users::new(path));
        if outline.error.is_some() || path.ends_with("package-info.java") {
            finder.mark_tests(Link::BuiltWith, |_, _| true);
        }
        // A class may hide another of its name, or answer a lookup that used to fail.
        for class in outline
            .members
            .iter()
            .filter(|member| member.kind == syntax::Kind::Class && member.holder().is_empty())
        {
            users.mark_namers(finder, class);
            if self.is_test_code(path) {
                test_code::add_class(finder, path, class, &outline);
            }
        }
    }

    /// It may bring other versions of any library that it needs, which only the build can tell.
    fn library(&self, finder: &mut Finder<'_>, _: &str, _: &Environment) {
        finder.mark_tests(Link::BuiltWith, |_, _| true);
    }

    fn configures_only_below(&self, _: &Finder<'_>, _: &str) -> bool {
        false
    }
}

fn mark(finder: &mut Finder<'_>, users: &mut Users<'_>, finding: &Finding<'_>, outline: &Outline) {
    if finding.kind == Kind::Body {
        return;
    }
    let (member, path) = (finding.member(), users.path);
    let sides = || finding.members.iter().flatten();
    let is_listed = finder
        .suite
        .recording
        .shared_work
        .iter()
        .any(|work| work.id.strip_prefix("reflection ") == Some(path));
    let [then, now] = finding
        .members
        .map(|side| side.filter(|side| !side.annotations.is_empty()).map(|side| side.annotated));
    let bears_on_all = match member.kind {
        _ if is_listed || then != now || finding.kind == Kind::Moved => true,
        syntax::Kind::Field => !sides().all(|side| side.is_constant && side.is_static),
        syntax::Kind::Class => finding.kind != Kind::Added,
        syntax::Kind::Method if !is_constructor(member) => {
            let is_reshaped =
                finding.kind == Kind::Signature && sides().any(|side| side.is_private != member.is_private);
            (finding.kind == Kind::Added || is_reshaped) && users.may_override(finder, member, outline)
        }
        _ => true,
    };
    if bears_on_all {
        finder.mark_importers(path);
    }
    sides().for_each(|side| users.mark_namers(finder, side));
    // An annotation's default counts wherever the annotation stands.
    if let Some(class) = outline.class(member.holder()).filter(|_| member.kind == syntax::Kind::Abstract) {
        users.mark_annotated(finder, class);
    }
}

fn is_constructor(member: &Member) -> bool {
    member.own_name() == Java.constructor()
}
