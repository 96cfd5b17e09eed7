//! Java as a `Language`: its functions, its imports, and how compiled methods map to the source.

pub(crate) mod edits;
pub(crate) mod syntax;

use super::syntax::own_name;
use super::{Imported, Language, LanguageWords, Span};

/// The Java in these folders is part of the build, or a template for it.
pub(crate) const BUILD_FOLDERS: [&str; 4] = [".mvn", "buildSrc", "build-logic", "java-templates"];

pub(crate) struct Java;

impl Language for Java {
    fn words(&self) -> &'static LanguageWords {
        &LanguageWords { name: "Java", imports: "uses", import: "loading" }
    }

    fn functions(&self, source: &str, _: &[Span]) -> Vec<(Span, bool)> {
        let functions = syntax::Outline::new(source).members.into_iter().filter(syntax::Member::is_function);
        functions
            .map(|function| ((function.name, function.line, function.lines.1), function.is_test))
            .collect()
    }

    /// The compiler adds parameters to some constructors, and numbers anonymous classes, so lines count most.
    fn function_of(&self, described: &[Span], place: usize, functions: &[Span]) -> Option<usize> {
        let (name, line, _) = &described[place];
        let tail =
            |name: &str| name.rsplit('.').next().and_then(|last| last.split('#').next()).map(str::to_owned);
        let scored = functions.iter().enumerate().filter(|(_, span)| own_name(&span.0) == own_name(name));
        let scored = scored.filter_map(|(place, (other, first, last))| {
            let (is_same, holds) = (other.split('#').next() == Some(name), (first..=last).contains(&line));
            // An anonymous class's own constructor lies within that of another class.
            let is_alike = tail(other) == tail(name) && !other.contains("<init>");
            let is_member =
                other.rsplit_once('.').map(|parts| parts.0) == name.rsplit_once('.').map(|parts| parts.0);
            let fits = is_same || (holds && (is_member || other.contains("<locals>")));
            fits.then_some(((holds, is_same, is_alike, *first), place))
        });
        scored.max().map(|found| found.1)
    }

    fn imported(&self, name: &str, _: &str) -> Vec<Imported> {
        match name.strip_prefix("jar ") {
            Some(library) => vec![Imported::Library(library.into())],
            None => vec![Imported::Module(name.into())],
        }
    }
}

/// `main` and `java`, for a file in `src/main/java`.
pub(crate) fn source_set(path: &str) -> Option<(&str, &str)> {
    let mut folders = path.rsplit_once('/')?.0.split('/').skip_while(|&folder| folder != "src").skip(1);
    Some((folders.next()?, folders.next().unwrap_or_default()))
}

pub(crate) fn is_resource(path: &str) -> bool {
    source_set(path).is_some_and(|(_, kind)| kind == "resources")
}
