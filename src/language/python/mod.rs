//! Python as a `Language`: its functions, its imports and its mutations.

pub(crate) mod edits;
pub(crate) mod names;
pub(crate) mod syntax;

use super::syntax::own_name;
use super::{Imported, Language, LanguageWords, Span};
use crate::model::suite::Mutation;

pub(crate) struct Python;

impl Language for Python {
    fn words(&self) -> &'static LanguageWords {
        &LanguageWords { name: "Python", imports: "imports", import: "import" }
    }

    fn mutations(&self, source: &str) -> Vec<(String, Vec<Mutation>)> {
        syntax::mutations(source)
    }

    fn functions(&self, _: &str, described: &[Span]) -> Vec<(Span, bool)> {
        described.iter().map(|span| (span.clone(), own_name(&span.0).starts_with("test"))).collect()
    }

    fn function_of(&self, _: &[Span], place: usize, _: &[Span]) -> Option<usize> {
        Some(place)
    }

    /// `a.b.c` imports those of `a`, `a.b` and `a.b.c` that are modules.
    fn imported(&self, name: &str, importer: &str) -> Vec<Imported> {
        let parts = name.trim_start_matches('.');
        let levels = name.len() - parts.len();
        if levels == 0 {
            let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
            let library = Imported::Library(name.split('.').next().unwrap_or(name).into());
            return ends.map(|end| Imported::Module(name[..end].into())).chain([library]).collect();
        }
        let (mut path, mut found) = (Vec::from_iter(importer.split('/')), Vec::new());
        path.truncate(path.len().saturating_sub(levels));
        for part in [None].into_iter().chain(parts.split('.').map(Some)) {
            path.extend(part);
            let files = [format!("{}.py", path.join("/")), [&path[..], &["__init__.py"]].concat().join("/")];
            found.extend(files.map(Imported::File));
        }
        found
    }
}
