//! Compares the working tree with the recording, file by file.

use std::collections::BTreeSet;

use super::rules::{EditRules, RuleContext};
use super::unreached;
use crate::language::ParseFailure;
use crate::model::diff;
use crate::model::edit::{Edit, EditKind, Relation, Target};
use crate::model::suite::{File, Input, UNSETTLED, WorkKind};
use crate::workspace::file_index::steering_digest;
use crate::workspace::{Environment, Settings, Tree};

pub(super) const CHANGED_DURING_RUN: &str = "changed while the tests ran";

pub(super) struct Finder<'a> {
    pub context: RuleContext<'a>,
    pub settings: &'a Settings,
    pub rules: &'a dyn EditRules,
}

impl Finder<'_> {
    pub fn in_tree(&self, tree: &Tree) -> Vec<Edit> {
        let mut edits = Vec::new();
        for old in &self.context.suite.recording.files {
            if let Some(new) = tree.files.get(&old.id)
                && new != old
                && !self.settings.ignore.matches(&old.id)
            {
                edits.extend(self.recorded_file(old, new, tree.syntax_errors.get(&old.id).copied()));
            }
        }
        for (path, text) in &tree.new_texts {
            edits.push(self.new_file(path, text));
        }
        edits.extend(self.changed_configuration(tree));
        if let Some(environment) = &tree.environment {
            edits.extend(self.changed_environment(environment));
        }
        edits
    }

    fn recorded_file(&self, old: &File, new: &File, syntax_error: Option<u32>) -> Vec<Edit> {
        let (path, is_unsettled) = (&old.id, old.is_unsettled || new.is_unsettled);
        if old.source.is_none() {
            let edit = self.data(path, old.digest.is_some(), new.digest.is_some());
            let edit = edit.with_target(self.context.other_readers(path));
            let has_same_content = old.digest == new.digest;
            return vec![if has_same_content { edit.with_detail(CHANGED_DURING_RUN) } else { edit }];
        }
        let has_same_bytes = new.digest.is_some() && new.digest == old.digest;
        if !is_unsettled && (has_same_bytes || old.has_text(new.source.as_deref())) {
            return Vec::new();
        }
        match (old.text(), new.source.as_deref()) {
            (_, None) => self.source(path, "", None, None),
            (Some(old), Some(new)) if !is_unsettled => self.source(path, old, Some(new), syntax_error),
            (_, Some(new)) => vec![self.uncomparable_source(path, new, is_unsettled)],
        }
    }

    /// `syntax_error` is a line that the language's own tools have refused.
    pub fn source(&self, path: &str, old: &str, new: Option<&str>, syntax_error: Option<u32>) -> Vec<Edit> {
        if new == Some(old) {
            return Vec::new();
        }
        // A test may also read the source as data.
        let mut edits = vec![self.data(path, true, new.is_some())];
        let mut whole_file = match new {
            None => Edit::new(EditKind::DeletedFile, path),
            Some(new) => {
                let compared = match syntax_error {
                    Some(line) => Err(ParseFailure::Later(line)),
                    None => self.rules.compare(&self.context, path, [old, new]),
                };
                let edit = match compared {
                    Ok(differences) => {
                        edits.extend(one_for_each_name(differences));
                        unreached::mark(self.context.suite, self.rules.language(), old, &mut edits);
                        return edits;
                    }
                    Err(ParseFailure::Earlier) => Edit::new(EditKind::Module, path),
                    Err(ParseFailure::Later(line)) => Edit::new(EditKind::Broken, path)
                        .with_detail(format!("has a syntax error on line {line}")),
                };
                Edit { diff: diff::whole(old, new), ..edit }
            }
        };
        self.rules.add_whole_file(&self.context, &mut whole_file);
        edits.push(whole_file);
        edits
    }

    /// For a source whose earlier text is private, or is not known to be what the tests saw.
    fn uncomparable_source(&self, path: &str, text: &str, is_unsettled: bool) -> Edit {
        let detail = if is_unsettled { CHANGED_DURING_RUN } else { "changed, and git ignores it" };
        let mut edit = self.data(path, true, true).with_detail(detail);
        self.rules.add_whole_file(&self.context, &mut edit);
        if is_unsettled && self.context.suite.recording.find_work(WorkKind::Import, path).is_none() {
            // It may have appeared only after the tests had looked for it.
            self.rules.add_new_file(&self.context, &mut edit, text);
        }
        edit
    }

    pub fn new_file(&self, path: &str, text: &str) -> Edit {
        let mut edit = Edit { diff: diff::whole("", text), ..Edit::new(EditKind::NewFile, path) };
        self.rules.add_new_file(&self.context, &mut edit, text);
        edit
    }

    /// A file or a folder, for the tests that read or list it.
    pub fn data(&self, path: &str, existed: bool, exists: bool) -> Edit {
        let detail = match (existed, exists) {
            (false, _) => "is new",
            (_, false) => "was deleted",
            _ if path.ends_with('/') => "holds other files",
            _ => "changed",
        };
        let mut edit =
            Edit::new(EditKind::Data, path).with_detail(detail).with_target(Target::File(path.into()));
        if existed != exists {
            let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            edit.targets.push(Target::File(format!("{folder}/")));
        }
        if !exists {
            edit.removed_tests.push(self.context.id_of_file(path));
        }
        edit
    }

    fn changed_configuration(&self, tree: &Tree) -> Vec<Edit> {
        let (old, new) = (&self.context.provenance.configuration, &tree.configuration);
        let mut edits = Vec::new();
        for path in old.keys().chain(new.keys().filter(|path| !old.contains_key(*path))) {
            // A file that was one of `triggers` and no longer is has not been deleted.
            let still_counts = new.contains_key(path)
                || self.rules.is_configuration(path)
                || self.settings.triggers.matches(path)
                || self.context.provenance.settings_file.as_ref() == Some(path);
            if old.get(path) != new.get(path) && still_counts && !self.settings.ignore.matches(path) {
                let (edit, is_unsettled) =
                    (self.configuration(path), old.get(path).is_some_and(|digest| digest == UNSETTLED));
                let [before, after] = [old, new].map(|all| all.get(path).map(|state| steering_digest(state)));
                edits.push(match edit {
                    _ if is_unsettled => edit.with_detail(CHANGED_DURING_RUN),
                    _ if before == after => self.description(path),
                    _ => edit,
                });
            }
        }
        edits
    }

    pub fn configuration(&self, path: &str) -> Edit {
        let target = if self.settings.triggers.matches(path) {
            Target::AllTests(Relation::Below)
        } else {
            self.rules.configuration(&self.context, path)
        };
        Edit::new(EditKind::Configuration, path).with_target(target)
    }

    /// For a file of configuration that steers the tests as before.
    pub fn description(&self, path: &str) -> Edit {
        let edit = Edit::new(EditKind::Configuration, path).with_target(Target::Input(Input::build_output()));
        edit.with_detail("changed, though not in what steers all tests")
    }

    fn changed_environment(&self, now: &Environment) -> Vec<Edit> {
        let then = self.context.provenance;
        if then.runtime != now.runtime && !then.runtime.is_empty() && !now.runtime.is_empty() {
            let edit = Edit::new(EditKind::Runtime, self.rules.language().words().name);
            let detail = format!("went from {} to {}", then.runtime, now.runtime);
            return vec![edit.with_detail(detail).with_target(Target::AllTests(Relation::Uses))];
        }
        let mut edits = Vec::new();
        for name in BTreeSet::from_iter(then.packages.keys().chain(now.libraries.keys())) {
            let detail =
                match (then.packages.get(name), now.libraries.get(name).map(|library| &library.version)) {
                    (Some(old), Some(new)) if old != new => format!("went from {old} to {new}"),
                    (None, Some(new)) if !Environment::is_unseen(name, &then.runtime, &then.packages) => {
                        format!("is new, at {new}")
                    }
                    (Some(_), None) if !Environment::is_unseen(name, &now.runtime, &now.libraries) => {
                        "was removed".to_owned()
                    }
                    _ => continue,
                };
            let target = self.rules.library(&self.context, name, now);
            edits.push(Edit::new(EditKind::Library, name).with_detail(detail).with_target(target));
        }
        edits
    }
}

/// Makes one edit of those to a function's signature, body and docstring. The first of these kinds names it.
fn one_for_each_name(edits: Vec<Edit>) -> Vec<Edit> {
    let rank = |edit: &Edit| {
        [EditKind::Signature, EditKind::Body, EditKind::Docstring].iter().position(|&kind| kind == edit.kind)
    };
    let mut joined: Vec<Edit> = Vec::new();
    for edit in edits {
        let can_join = |edit: &Edit| edit.name.is_some() && rank(edit).is_some();
        let is_of_same = |other: &&mut Edit| other.name == edit.name && can_join(&edit) && can_join(other);
        let Some(other) = joined.iter_mut().rfind(is_of_same) else {
            joined.push(edit);
            continue;
        };
        if rank(&edit) < rank(other) {
            other.kind = edit.kind;
        }
        if edit.diff.len() > other.diff.len() {
            other.diff = edit.diff;
        }
        other.reach = match (other.method, edit.method) {
            (Some(_), Some(_)) => other.reach.take().zip(edit.reach).map(|(own, more)| &own | &more),
            _ => other.reach.take().or(edit.reach),
        };
        other.method = other.method.or(edit.method);
        other.to_import.extend(edit.to_import);
        other.why_wide = other.why_wide.take().or(edit.why_wide);
        other.targets.extend(edit.targets);
        other.new_tests.extend(edit.new_tests);
        other.to_collect.extend(edit.to_collect);
    }
    joined
}
