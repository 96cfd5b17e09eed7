//! Turns two texts of a Java file into edits, and finds the code that each edit touches.
//!
//! A test *uses* a file if it runs its code, code that names one of its classes, or a subclass.
//!
//! An *outline* lists a file's declarations, each with digests that show whether it has changed.

mod compare;
mod fields;
mod users;

use std::cell::OnceCell;
use std::collections::BTreeSet;

pub(crate) use self::compare::Difference;
use self::users::Users;
use super::Java;
use super::syntax::{Bodies, Member, MemberKind, Outline};
use crate::language::ParseFailure;
use crate::language::index::SourceIndex;
use crate::language::syntax::Syntax;
use crate::model::diff;
use crate::model::edit::{Edit, EditKind, Relation, Target};
use crate::model::suite::WorkKind;
use crate::util::ids::MethodId;

/// A file's earlier and later text, parsed.
pub(crate) struct FileComparison<'a> {
    users: Users<'a>,
    texts: [&'a str; 2],
    outlines: [Outline; 2],
    bodies: OnceCell<[Bodies; 2]>,
}

impl<'a> FileComparison<'a> {
    pub fn new(index: &'a SourceIndex<'a>, path: &'a str, texts: [&'a str; 2]) -> Result<Self, ParseFailure> {
        let outlines = texts.map(Outline::new);
        match [outlines[0].error, outlines[1].error] {
            [Some(_), _] => Err(ParseFailure::Earlier),
            [_, Some(line)] => Err(ParseFailure::Later(line)),
            _ => Ok(Self { users: Users::new(index, path), texts, outlines, bodies: OnceCell::new() }),
        }
    }

    pub fn later(&self) -> &Outline {
        &self.outlines[1]
    }

    /// For another package or other wildcard imports, which may change the meaning of any name in the file.
    pub fn edit_of_header(&self) -> Option<Edit> {
        if self.outlines[0].package_and_wildcards == self.outlines[1].package_and_wildcards {
            return None;
        }
        let is_header = |(_, line): &(u32, &str)| line.starts_with("import ") || line.starts_with("package ");
        let [from, to] = self.texts.map(|text| (1..).zip(text.lines()).filter(is_header).collect());
        let edit = Edit { diff: diff::between(&from, &to), ..Edit::new(EditKind::Class, self.users.path) };
        Some(
            edit.with_detail("has another package, or other wildcard imports")
                .with_target(Target::Module(self.users.path.into())),
        )
    }

    pub fn differences(&self) -> Vec<Difference<'_>> {
        compare::differences(&self.outlines[0], &self.outlines[1])
    }

    /// The edit with its method and its diff, and as yet no targets.
    pub fn edit(&self, difference: &Difference<'_>) -> Edit {
        let Users { index, path, .. } = self.users;
        let (suite, member) = (index.suite, difference.member());
        let method = index.method(path, &member.name).filter(|&method| {
            let is_own_code = difference.kind != EditKind::Removed && !suite.methods[method].is_test_code;
            member.is_function() && (suite.is_tested(method) || is_own_code)
        });
        let [from, to] =
            [0, 1].map(|side| diff::numbered(self.texts[side], |line| difference.shows(side, line)));
        Edit {
            name: Some(difference.title()),
            method,
            reach: method.and_then(|method| self.edited_lines(difference, method)),
            diff: diff::between(&from, &to),
            ..Edit::new(difference.kind, path)
        }
    }

    /// `None` if it is enough to run the method, or the recording does not know its lines.
    fn edited_lines(&self, difference: &Difference<'_>, method: MethodId) -> Option<BTreeSet<u32>> {
        let recording = &self.users.index.suite.recording;
        let is_recorded = recording.source(self.users.path) == Some(self.texts[0])
            && recording.routes.contains_key(&method);
        if difference.kind != EditKind::Body || !is_recorded {
            return None;
        }
        let [old, new] = self.bodies.get_or_init(|| self.texts.map(Bodies::new));
        let name = &difference.member().name;
        old.get(name)?.edited_lines(new.get(name)?).filter(|lines| !lines.is_empty())
    }

    /// Adds the code that may be compiled or run differently without calling the edited method.
    pub fn add_targets(&self, difference: &Difference<'_>, edit: &mut Edit) {
        if difference.kind == EditKind::Body {
            return;
        }
        let [old, new] = [0, 1].map(|side| {
            difference.members[side].map(|member| self.users.naming(member, &self.outlines[side]))
        });
        if self.bears_on_all_users(difference, old.iter().chain(&new).all(|side| side.is_followed)) {
            edit.targets.push(Target::Module(self.users.path.into()));
        }
        edit.targets.extend(old.into_iter().flat_map(|old| old.targets));
        if let Some(new) = new {
            edit.targets.extend(new.targets.into_iter().chain(new.broken));
            for path in new.to_load {
                if !edit.targets.contains(&Target::Module(path.clone())) {
                    edit.targets.extend(fields::to_load(self.users.index, &path, &edit.targets));
                    edit.to_import.push(path);
                }
            }
        }
        // An annotation's default counts wherever the annotation stands.
        if difference.member().kind == MemberKind::Abstract
            && let Some(class) = self.later().class(difference.member().enclosing_class())
        {
            edit.targets.extend(self.users.annotated_with(class));
        }
    }

    /// `is_followed` says that it only changes fields, all of whose readers name them.
    fn bears_on_all_users(&self, difference: &Difference<'_>, is_followed: bool) -> bool {
        let (member, kind) = (difference.member(), difference.kind);
        let mut sides = difference.members.iter().flatten();
        let is_reflected_on =
            self.users.index.suite.recording.find_work(WorkKind::Reflection, self.users.path).is_some();
        let [annotations_before, annotations_after] = difference
            .members
            .map(|side| side.filter(|side| !side.annotations.is_empty()).map(|side| side.annotations_digest));
        match member.kind {
            _ if is_reflected_on || annotations_before != annotations_after || kind == EditKind::Moved => {
                true
            }
            _ if is_followed => false,
            MemberKind::Field => !sides.all(|side| side.is_constant && side.is_static),
            MemberKind::Class => kind != EditKind::Added,
            MemberKind::Method if member.own_name() != Java.constructor() => {
                let has_other_visibility =
                    kind == EditKind::Signature && sides.any(|side| side.is_private != member.is_private);
                (kind == EditKind::Added || has_other_visibility)
                    && self.users.may_override(member, self.later())
            }
            _ => true,
        }
    }
}

/// For a file that is gone or cannot be compared. `outline` is that of its recorded text.
pub(crate) fn targets_of_whole_file(index: &SourceIndex<'_>, path: &str, outline: &Outline) -> Vec<Target> {
    let (users, mut targets) = (Users::new(index, path), vec![Target::Module(path.into())]);
    for member in
        outline.members.iter().filter(|member| member.kind == MemberKind::Class || member.is_constant)
    {
        targets.extend(users.naming(member, outline).all());
    }
    targets
}

/// A new class may hide another of its name, or answer a lookup that used to fail.
pub(crate) fn targets_of_new_file(index: &SourceIndex<'_>, path: &str, outline: &Outline) -> Vec<Target> {
    let (users, mut targets) = (Users::new(index, path), Vec::new());
    if outline.error.is_some() || path.ends_with("package-info.java") {
        targets.push(Target::AllTests(Relation::BuiltWith));
    }
    for class in top_classes(outline) {
        targets.extend(users.naming(class, outline).all());
    }
    targets
}

/// Whether the file lies among the sources of an annotation processor. That runs in the compiler and not in a test,
/// and may write any class.
pub(crate) fn is_part_of_compiler(index: &SourceIndex<'_>, path: &str) -> bool {
    let source_root = |path: &str| path.find("/java/").map_or(0, |end| end + 1);
    let own = &path[..source_root(path)];
    index.sources.iter().any(|source| {
        source.path[..source_root(source.path)] == *own
            && source.text.contains("javax.annotation.processing")
            && source.text.contains("RoundEnvironment")
    })
}

pub(crate) fn top_classes(outline: &Outline) -> impl Iterator<Item = &Member> {
    outline
        .members
        .iter()
        .filter(|member| member.kind == MemberKind::Class && member.enclosing_class().is_empty())
}
