//! Turns two texts of a Python file into edits, and finds the code that each edit touches.
//!
//! An *outline* lists a file's declarations, each with digests that show whether it has changed.

mod compare;
mod handed;
pub(crate) mod users;

pub(crate) use self::compare::Difference;
use super::syntax::{Item, ItemKind, Outline};
use crate::language::ParseFailure;
use crate::language::index::SourceIndex;
use crate::model::diff;
use crate::model::edit::{Edit, EditKind, Target};
use crate::model::suite::WorkKind;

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
        compare::differences(&self.outlines[0], &self.outlines[1], self.texts[0])
    }

    /// The edit with its method and its diff, and as yet no targets.
    pub fn edit(&self, difference: &Difference<'_>) -> Edit {
        let (suite, kind) = (self.index.suite, difference.kind);
        let method = self.index.method(self.path, difference.name).filter(|&method| match kind {
            EditKind::Moved => false,
            EditKind::Docstring => users::are_docstrings_read(self.index) && suite.is_tested(method),
            _ => {
                suite.is_tested(method) || (kind != EditKind::Removed && !suite.methods[method].is_test_code)
            }
        });
        let name = if difference.name.is_empty() { None } else { Some(difference.name.to_owned()) };
        let diff = diff::between(&self.lines(difference, 0), &self.lines(difference, 1));
        Edit { name, method, diff, ..Edit::new(kind, self.path) }
    }

    /// The lines of one side that belong in the diff. For the module, they are those outside all functions.
    fn lines(&self, difference: &Difference<'_>, side: usize) -> diff::Numbered<'a> {
        let text = self.texts[side];
        if !difference.name.is_empty() {
            let span = difference.lines[side];
            return diff::numbered(text, |line| {
                span.is_some_and(|(first, last)| (first..=last).contains(&line))
            });
        }
        let mut lines = diff::numbered(text, |_| true);
        let items = self.outlines[side].items.iter().flat_map(|item| item.all());
        for function in items.filter(|item| item.kind == ItemKind::Function) {
            for line in lines.iter_mut().take(function.lines.1 as usize).skip(function.lines.0 as usize - 1) {
                line.1 = "";
            }
        }
        lines.retain(|(_, line)| !line.trim().is_empty());
        lines
    }

    /// Whether importing the file may now do something else, so that all its importers are touched.
    pub fn affects_import(&self, difference: &Difference<'_>) -> bool {
        difference.affects_import || (difference.kind == EditKind::Moved && self.ran_at_import(difference))
    }

    fn ran_at_import(&self, difference: &Difference<'_>) -> bool {
        let recording = &self.index.suite.recording;
        let Some(import) = recording.find_work(WorkKind::Import, self.path) else { return false };
        let parts = difference.item().into_iter().flat_map(|item| item.all());
        let mut methods = parts.filter_map(|part| self.index.method(self.path, &part.name));
        methods.any(|method| recording.shared_work[import].runs.contains(&method))
    }

    fn earlier_item(&self, name: &str) -> Option<&Item> {
        let mut items = self.outlines[0].items.iter().flat_map(Item::all);
        items.find(|item| item.name == name && item.kind != ItemKind::Statement)
    }

    /// The code that may notice a difference without running the edited function. `is_visible_everywhere` says
    /// that other files get this one's functions without importing it.
    pub fn targets(&self, difference: &Difference<'_>, is_visible_everywhere: bool) -> Vec<Target> {
        let Self { index, path, .. } = *self;
        let own_name = difference.item().map(Item::own_name);
        let users = match (difference.kind, own_name, reshaped_class(difference)) {
            (EditKind::Docstring, ..) => {
                let name = documented_name(path, difference);
                users::users_of_docstring(
                    index,
                    path,
                    name.rsplit('.').next().unwrap_or(name),
                    difference.name.is_empty(),
                )
            }
            (_, _, Some(class)) => users::users_of_class(index, path, class.own_name()),
            (EditKind::Added, Some(name), _) => users::users_of_new(index, path, name, is_visible_everywhere),
            (EditKind::Removed, Some(name), _) => users::users_of_removed(index, path, name),
            (EditKind::Signature, Some(name), _) => {
                let is_deferred = difference.items.iter().flatten().any(|item| item.is_deferred);
                users::users_of_signature(index, name, is_deferred)
            }
            _ => Vec::new(),
        };
        let mut targets = vec![Target::AmongImporters(path.into(), users)];
        if matches!(difference.kind, EditKind::Docstring | EditKind::Signature)
            && let Some(item) = self.earlier_item(difference.name)
        {
            let class = difference.name.rsplit_once('.').and_then(|(class, _)| self.earlier_item(class));
            let mut found = handed::targets(index, path, item, class);
            // A library that has a class reads the signature of a method only to call it.
            found.retain(|target| {
                difference.kind == EditKind::Docstring || !matches!(target, Target::Module(_))
            });
            targets.push(Target::AmongImporters(path.into(), found));
        }
        if let (EditKind::Removed, Some(item)) = (difference.kind, difference.item()) {
            let members = item.all().into_iter().skip(1);
            targets.extend(members.filter_map(|member| index.method(path, &member.name)).map(Target::Method));
        }
        targets
    }
}

/// The class that has gained or lost a method, or whose method has other decorators.
pub(crate) fn reshaped_class<'a>(difference: &Difference<'a>) -> Option<&'a Item> {
    let [before, after] = difference.items.map(|item| item.map(|item| &item.decorators));
    match difference.kind {
        EditKind::Added | EditKind::Removed => difference.class,
        EditKind::Signature if before != after => difference.class,
        _ => None,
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
