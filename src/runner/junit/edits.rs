//! What an edit means under JUnit and its build, on top of what it means in Java.

use super::{JUnit, edited_tests};
use crate::language::ParseFailure;
use crate::language::java::Java;
use crate::language::java::edits::{self as java, FileComparison};
use crate::language::java::syntax::Outline;
use crate::language::syntax::Syntax;
use crate::model::edit::{Edit, EditKind, Relation, Target};
use crate::workspace::Environment;
use crate::workspace::edits::{EditRules, RuleContext};

/// A test that starts a program is taken to use this, which stands for all jars.
const ANY_LIBRARY: &str = "*";

impl EditRules for JUnit {
    fn compare(
        &self,
        context: &RuleContext<'_>,
        path: &str,
        texts: [&str; 2],
    ) -> Result<Vec<Edit>, ParseFailure> {
        let comparison = FileComparison::new(&context.index, path, texts)?;
        let mut edits = Vec::from_iter(comparison.edit_of_header());
        for difference in comparison.differences() {
            let mut edit = comparison.edit(&difference);
            let is_test = Java.is_test_code(path)
                && edited_tests::add_if_test(context, &difference, comparison.later(), &mut edit);
            if !is_test {
                comparison.add_targets(&difference, &mut edit);
            }
            edits.push(edit);
        }
        if java::is_part_of_compiler(&context.index, path) && !Java.is_test_code(path) {
            for edit in &mut edits {
                edit.targets.push(Target::AllTests(Relation::BuiltWith));
            }
        }
        Ok(edits)
    }

    fn add_whole_file(&self, context: &RuleContext<'_>, edit: &mut Edit) {
        let path = &edit.place;
        if edit.kind == EditKind::Broken {
            edit.targets.extend([Target::Module(path.clone()), Target::AllTests(Relation::BuiltWith)]);
            return;
        }
        let outline = Outline::new(context.suite.recording.source(path).unwrap_or_default());
        edit.targets.extend(java::targets_of_whole_file(&context.index, path, &outline));
        let has_tests = outline.members.iter().any(|member| member.is_test) || context.has_test(path);
        if edit.kind != EditKind::DeletedFile && has_tests {
            edit.to_collect.push(path.clone());
        }
    }

    fn add_new_file(&self, context: &RuleContext<'_>, edit: &mut Edit, text: &str) {
        let (path, outline) = (&edit.place, Outline::new(text));
        edit.targets.extend(java::targets_of_new_file(&context.index, path, &outline));
        if Java.is_test_code(path) {
            for class in java::top_classes(&outline) {
                edit.new_tests.extend(edited_tests::in_new_class(path, class, &outline));
            }
        }
    }

    /// A new version may bring other versions of the libraries that it needs. Only the build can tell, so those are
    /// found on the class path of the run, and get a second pass.
    fn library(&self, context: &RuleContext<'_>, name: &str, _: &Environment) -> Target {
        let jar = Environment::own_name(name).to_owned();
        let is_used = context.suite.all_dependencies().any(|on| on.libraries.contains(&jar));
        if is_used && context.provenance.packages.contains_key(name) {
            Target::Library { provides: [jar, ANY_LIBRARY.into()].into(), is_loaded: true }
        } else {
            Target::AllTests(Relation::BuiltWith)
        }
    }

    fn configuration(&self, _: &RuleContext<'_>, _: &str) -> Target {
        Target::AllTests(Relation::Below)
    }
}
