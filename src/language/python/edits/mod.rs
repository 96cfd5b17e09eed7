//! Turns two texts of a Python file into edits, and finds the code that each edit touches.
//!
//! An *outline* lists a file's declarations, each with digests that show whether it has changed.

mod compare;
pub(crate) mod users;

pub(crate) use self::compare::Difference;
use super::names::{Affected, File, Names};
use super::syntax::{Item, ItemKind, Outline};
use crate::language::ParseFailure;
use crate::language::index::SourceIndex;
use crate::model::diff;
use crate::model::edit::{Edit, EditKind, Target};

/// A file's earlier and later text, parsed.
pub(crate) struct FileComparison<'a> {
    index: &'a SourceIndex<'a>,
    path: &'a str,
    texts: [&'a str; 2],
    outlines: [Outline; 2],
}

impl<'a> FileComparison<'a> {
    pub fn new(index: &'a SourceIndex<'a>, path: &'a str, texts: [&'a str; 2]) -> Result<Self, ParseFailure> {
        let before = Outline::new(texts[0]).map_err(|_| ParseFailure::Earlier)?;
        let after = Outline::new(texts[1]).map_err(ParseFailure::Later)?;
        Ok(Self { index, path, texts, outlines: [before, after] })
    }

    pub fn differences(&self) -> Vec<Difference<'_>> {
        compare::differences(&self.outlines[0], &self.outlines[1])
    }

    /// The edit with its method and its diff, and as yet no targets.
    pub fn edit(&self, difference: &Difference<'_>) -> Edit {
        let (suite, kind) = (self.index.suite, difference.kind);
        let method = self.index.method(self.path, difference.name).filter(|&method| match kind {
            EditKind::Moved | EditKind::Docstring => false,
            // A file with no probes may have been given checks of its types instead.
            EditKind::Signature if difference.is_of_annotations() => {
                suite.is_tested(method) && !suite.recording.routes.contains_key(&method)
            }
            _ => {
                suite.is_tested(method) || (kind != EditKind::Removed && !suite.methods[method].is_test_code)
            }
        });
        let reach = method.and_then(|method| {
            if !suite.recording.routes.contains_key(&method) {
                return None;
            }
            let is_recorded = suite.recording.source(self.path) == Some(self.texts[0]);
            let by_statement = match difference.functions {
                Some([old, new]) if is_recorded => old.body.edited_lines(&new.body),
                _ => None,
            };
            // An edit that changes no statement may change a declaration.
            let whole = || suite.methods[method].lines.map(|(first, last)| (first..=last).collect());
            by_statement.filter(|lines| !lines.is_empty()).or_else(whole)
        });
        let detail = match difference.items {
            [None, Some(item)] if !item.is_definition() => Some("is new".into()),
            [Some(item), None] if !item.is_definition() => Some("was removed".into()),
            _ => None,
        };
        let diff = diff::between(&self.lines(difference, 0), &self.lines(difference, 1));
        Edit { name: name_of(difference), method, reach, detail, diff, ..Edit::new(kind, self.path) }
    }

    /// The lines of one side that belong in the diff.
    fn lines(&self, difference: &Difference<'_>, side: usize) -> diff::Numbered<'a> {
        let before_code = self.outlines[side].items.iter().find(|item| item.kind != ItemKind::Compilation);
        let span = match (difference.lines, difference.items[side]) {
            ([None, None], _) => Some((1, before_code.map_or(u32::MAX, |item| item.lines.0 - 1))),
            (_, Some(item)) if item.kind == ItemKind::Condition => Some((item.lines.0, item.lines.0)),
            (_, Some(item)) if item.kind == ItemKind::Import => {
                item.uses.imports.first().map(|&(_, line)| (line, line))
            }
            (_, Some(class)) if difference.kind == EditKind::Class => Some((
                class.lines.0,
                class.members.first().map_or(class.lines.1, |first| class.lines.0.max(first.lines.0 - 1)),
            )),
            (lines, _) => lines[side],
        };
        diff::numbered(self.texts[side], |line| {
            span.is_some_and(|(first, last)| (first..=last).contains(&line))
        })
    }

    fn files(&'a self) -> [File<'a>; 2] {
        self.outlines.each_ref().map(|outline| File { path: self.path, outline })
    }

    /// All that may notice a difference without reaching the edited statements of a function. `edit` is its own.
    pub fn affected(&'a self, names: &Names<'a>, difference: &Difference<'a>, edit: &Edit) -> Affected<'a> {
        let (mut spread, files) = (names.spread(), self.files());
        if let Some((method, lines)) = edit.method.zip(edit.reach.as_ref()) {
            spread.ran_at_import(method, lines);
        }
        let sides = difference.items.into_iter().enumerate().filter_map(|(side, item)| Some((side, item?)));
        let mut targets = Vec::new();
        if let (EditKind::Signature, [Some(before), Some(after)]) = (difference.kind, difference.items)
            && (before.annotations != after.annotations || difference.is_of_annotations())
        {
            spread.annotated(files[1], after);
        }
        match (difference.kind, difference.items) {
            (EditKind::Body, _) => {}
            (EditKind::Signature, _) if difference.is_of_annotations() => {}
            (EditKind::Module, [Some(_), Some(after)]) if difference.is_of_annotations() => {
                spread.annotated_variable(files[1], after);
            }
            (EditKind::Docstring, _) => {
                let name = documented_name(self.path, difference).rsplit('.').next().unwrap_or_default();
                targets = users::users_of_docstring(self.index, self.path, name, difference.name.is_empty());
                spread.documented(files[1], difference.name);
            }
            (EditKind::Moved, [_, Some(item)]) => {
                if difference.crossed.iter().any(|&other| names.are_tied(files[1], [item, other])) {
                    spread.moved(files[1], item);
                } else if difference.crossed.iter().chain([&item]).any(|one| one.kind != ItemKind::Function) {
                    spread.must_import(self.path);
                }
            }
            (EditKind::Signature, [Some(before), Some(after)])
                if difference.class.is_some()
                    && before.decorators == after.decorators
                    && before.branch == after.branch =>
            {
                for (side, item) in sides {
                    spread.signature(files[side], item, side);
                }
                targets = users::users_of_signature(
                    self.index,
                    after.own_name(),
                    before.is_deferred || after.is_deferred,
                );
            }
            _ => {
                for (side, item) in sides {
                    spread.edited(files, side, item);
                }
            }
        }
        let mut affected = spread.finish();
        affected.targets.push(Target::AmongImporters(self.path.into(), targets));
        affected
    }
}

/// A statement goes by the names that it binds.
fn name_of(difference: &Difference<'_>) -> Option<String> {
    let item: Option<&Item> = difference.item();
    match item.filter(|item| !item.is_definition()) {
        Some(item) if matches!(&item.binds[..], [_] | [_, _]) => {
            Some(format!("{}{}", item.name, item.binds.join(", ")))
        }
        _ => Some(difference.name.to_owned()).filter(|name| !name.is_empty()),
    }
}

/// The dotted name of the function, class or module whose docstring differs.
pub(crate) fn documented_name<'a>(path: &'a str, difference: &Difference<'a>) -> &'a str {
    match difference.name.split('#').next() {
        Some("") | None => users::module_name(path),
        Some(name) => name,
    }
}

/// The code that may come upon a new module.
pub(crate) fn targets_of_new_file(index: &SourceIndex<'_>, path: &str) -> Vec<Target> {
    let name = users::module_name(path);
    // The recorder takes a module that was sought in vain for a library.
    let sought = Target::Library { provides: [name.to_owned()].into(), is_loaded: false };
    [users::users_of_module(index, name), vec![sought]].concat()
}
