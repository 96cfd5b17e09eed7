//! Finds the code that reads a global: by its name, through its module, or by a name that is computed.

use super::harmless::is_mutator;
use super::program::{File, Meaning, Program, is_module, stem};
use crate::language::file_name;
use crate::language::python::syntax::{Function, How, Import, Item, Root, SOME_MODULE, Use, Uses};

/// With these, code reaches any name of its own module.
const OWN_NAMES: [&str; 3] = ["globals", "eval", "exec"];
/// Outside a function, these do too.
const LOCAL_NAMES: [&str; 2] = ["locals", "vars"];
/// With these, a function reaches any name of any module.
const ALL_NAMES: [&str; 3] = [SOME_MODULE, "eval", "exec"];
const ANNOTATIONS: [&str; 3] = ["get_type_hints", "get_annotations", "__annotations__"];

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Item(&'a Item),
    Function(&'a Function),
}

pub(super) struct Reader<'a> {
    pub file: File<'a>,
    pub code: Code<'a>,
    pub line: u32,
    pub how: How,
    /// Whether it only puts something into the value, or takes something out.
    pub is_store: bool,
    /// For an import, the name that it binds.
    pub alias: Option<String>,
}

/// What to look for.
pub(super) enum Wanted<'w> {
    /// A global, with the path of its file.
    Global(&'w str, &'w str),
    /// Any global of the file, by a name that the code does not spell.
    AnyGlobal(&'w str),
    /// A name that the file does not bind, for which its `__getattr__` is asked.
    Unbound(&'w str),
    /// Any global of any file.
    AnyModule,
    Annotations,
    /// The docstring of something that the code does not name.
    Docstrings,
    Subclasses,
    /// An attribute of anything.
    Attribute(&'w str),
}

/// The items of the module and its classes, or else the functions. Files that cannot be parsed are given by their paths.
pub(super) fn find<'a>(
    program: &Program<'a>,
    wanted: &Wanted<'_>,
    in_functions: bool,
) -> Vec<Result<Reader<'a>, &'a str>> {
    let aliases = if let Wanted::AnyGlobal(path) | Wanted::Unbound(path) = wanted {
        aliases(program, stem(path))
    } else {
        Vec::new()
    };
    let words = match *wanted {
        Wanted::Global(_, name) => vec![name, "import *"],
        Wanted::Attribute(name) => vec![name],
        Wanted::AnyGlobal(_) => aliases.iter().map(String::as_str).collect(),
        Wanted::Unbound(_) => aliases.iter().map(String::as_str).chain(["from ."]).collect(),
        Wanted::AnyModule => vec!["sys.modules", "__import__", "eval(", "exec(", "importorskip"],
        Wanted::Annotations => vec!["get_type_hints", "annotation"],
        Wanted::Docstrings => vec!["__doc__", "getdoc"],
        Wanted::Subclasses => vec!["__subclasses__"],
    };
    let mut files = program.files_with(&words);
    if let Wanted::AnyGlobal(path) = *wanted {
        files.retain(|file| !file.is_ok_and(|file| file.path == path));
        files.extend(program.file(path).map(Ok));
    }
    let mut found = Vec::new();
    for file in files {
        let search = match file {
            Ok(file) => Search { program, wanted, file, aliases: &aliases },
            Err(path) => {
                found.push(Err(path));
                continue;
            }
        };
        let functions = search.file.outline.functions.iter().map(|one| (Code::Function(one), &one.uses));
        let items = search.file.items().map(|item| (Code::Item(item), &item.uses));
        let all: Vec<_> = if in_functions { functions.collect() } else { items.collect() };
        found.extend(all.into_iter().flat_map(|(code, uses)| search.readers(code, uses)).map(Ok));
    }
    found
}

/// The names by which files know a module.
fn aliases(program: &Program<'_>, stem: &str) -> Vec<String> {
    let (mut names, mut next) = (vec![file_name(stem).to_owned()], 0);
    while let Some(name) = names.get(next).cloned() {
        for file in program.files_with(&[&format!("{name} as ")]).into_iter().flatten() {
            for import in file.imports() {
                if !names.contains(&import.bound)
                    && is_module(&program.imported(file.path, import, "", 0), stem)
                {
                    names.push(import.bound.clone());
                }
            }
        }
        next += 1;
    }
    names
}

fn is_store(used: &Use) -> bool {
    let gives_nothing =
        is_mutator(used.last()) && !used.last().starts_with("pop") && used.last() != "setdefault";
    used.how == How::Filled || (used.how == How::Called && gives_nothing)
}

struct Search<'s, 'a> {
    program: &'s Program<'a>,
    wanted: &'s Wanted<'s>,
    file: File<'a>,
    aliases: &'s [String],
}

impl<'a> Search<'_, 'a> {
    fn readers(&self, code: Code<'a>, uses: &'a Uses) -> Vec<Reader<'a>> {
        let reader =
            |line, how, is_store, alias| Reader { file: self.file, code, line, how, is_store, alias };
        let by_use = uses
            .all
            .iter()
            .filter(|used| self.reads(code, used))
            .map(|used| reader(used.line, used.how, is_store(used), None));
        let by_import = uses
            .imports
            .iter()
            .filter_map(|(import, line)| Some(reader(*line, How::Read, false, Some(self.alias(import)?))));
        by_use.chain(by_import).collect()
    }

    fn alias(&self, import: &Import) -> Option<String> {
        let (path, name) = match *self.wanted {
            Wanted::Global(path, name) => (path, name),
            Wanted::Unbound(path) => {
                (path, import.name.as_deref().filter(|name| self.is_unbound(path, name))?)
            }
            _ => return None,
        };
        let alias = match import.name.as_deref()? {
            "*" => name,
            own if own == name => &import.bound,
            _ => return None,
        };
        self.program.takes_from(self.file.path, import, stem(path)).then(|| alias.to_owned())
    }

    fn is_unbound(&self, path: &str, name: &str) -> bool {
        let Some(file) = self.program.file(path) else { return true };
        // One that raises for a name which it does not know lets Python go on to the submodule.
        let raises = file.outline.functions.iter().all(|one| one.name != "__getattr__" || one.ends_in_raise);
        file.binders(name).is_empty()
            && !(raises && self.program.path_of(&format!("{}/{name}", stem(path))).is_some())
    }

    /// Whether a dotted name takes an attribute that `fits` out of a module.
    fn takes(&self, dotted: &str, path: &str, fits: impl Fn(&str) -> bool) -> bool {
        dotted.match_indices('.').any(|(at, _)| {
            dotted[at + 1..].split('.').next().is_some_and(&fits) && self.is_module(&dotted[..at], path)
        })
    }

    fn is_module(&self, dotted: &str, path: &str) -> bool {
        dotted == SOME_MODULE || is_module(&self.program.meanings(self.file, dotted), stem(path))
    }

    /// Whether the start of a use is the name under which a function, a class or a module was defined.
    fn is_definition(&self, used: &Use, start: &str) -> bool {
        let is_own_name = |meaning: &Meaning<'_>| match meaning {
            Meaning::Item(_, item, _) => {
                item.is_definition() && start.split('.').any(|part| part == item.name)
            }
            Meaning::Missing => false,
            Meaning::Module(_) | Meaning::Library(_) => true,
        };
        used.root == Root::Global && self.program.meanings(self.file, start).iter().all(is_own_name)
    }

    fn reads(&self, code: Code<'_>, used: &Use) -> bool {
        let is_item = matches!(code, Code::Item(_));
        let has_part = |name: &str| used.path.split('.').skip(1).any(|part| part == name);
        match *self.wanted {
            Wanted::Global(path, name) if used.how == How::Text => {
                let is_exported =
                    matches!(code, Code::Item(item) if item.binds.iter().any(|own| own == "__all__"));
                let is_dotted =
                    has_part(name) && used.path.split('.').any(|part| part == file_name(stem(path)));
                is_dotted || (self.file.path == path && used.path == name && !is_exported)
            }
            Wanted::Attribute(name) => {
                has_part(name) || (used.path == name && (is_item || used.how == How::Text))
            }
            Wanted::Docstrings => match used.path.split_once(".__doc__") {
                Some((owner, _)) => used.how != How::Assigned && !self.is_definition(used, owner),
                None => used.last() == "getdoc" || (used.how == How::Text && used.path == "__doc__"),
            },
            _ if used.how == How::Text => {
                matches!(self.wanted, Wanted::Annotations) && used.path == "__annotations__"
            }
            Wanted::Global(path, name) => {
                used.may_be_global()
                    && ((self.file.path == path && used.first() == name)
                        || self.takes(&used.path, path, |own| own == name))
            }
            Wanted::Unbound(path) => {
                used.may_be_global() && self.takes(&used.path, path, |name| self.is_unbound(path, name))
            }
            Wanted::AnyGlobal(path) => {
                let whole = used.path.split(".__dict__").next().unwrap_or_default();
                let is_alias = self.aliases.iter().any(|alias| whole.rsplit('.').next() == Some(alias));
                let is_own = OWN_NAMES.contains(&used.path.as_str())
                    || (is_item && LOCAL_NAMES.contains(&used.path.as_str()));
                used.may_be_global()
                    && ((is_own && self.file.path == path) || (is_alias && self.is_module(whole, path)))
            }
            Wanted::AnyModule => {
                let whole = used.path.split(".__dict__").next().unwrap_or_default();
                !matches!(used.how, How::Assigned | How::Filled)
                    && if is_item { whole == SOME_MODULE } else { ALL_NAMES.contains(&whole) }
            }
            Wanted::Annotations => {
                used.path.split('.').any(|part| ANNOTATIONS.contains(&part))
                    || has_part("annotation")
                    || has_part("return_annotation")
            }
            Wanted::Subclasses => has_part("__subclasses__"),
        }
    }
}
