//! Who uses a name in the recorded source. A trace cannot show that for a name that is new, gone or never called.

use std::any::Any;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::language::syntax::{Lines, Mention, Role, Syntax};
use crate::model::edit::Target;
use crate::model::names::split_file;
use crate::model::suite::Suite;
use crate::util::ids::MethodId;

pub(crate) struct SourceText<'a> {
    pub path: &'a str,
    pub text: &'a str,
    syntax: &'a dyn Syntax,
    mentions: OnceCell<Vec<Mention>>,
    assignments: OnceCell<Vec<(Lines, String)>>,
    parsed: OnceCell<Box<dyn Any>>,
}

pub(crate) struct SourceIndex<'a> {
    pub suite: &'a Suite,
    pub sources: Vec<SourceText<'a>>,
    /// The sources that differ since the recording, as they are now. `None` for one that is gone.
    pub edited: BTreeMap<&'a str, Option<SourceText<'a>>>,
    by_file: FxHashMap<&'a str, Vec<MethodId>>,
}

impl<'a> SourceText<'a> {
    pub fn new(path: &'a str, text: &'a str, syntax: &'a dyn Syntax) -> Self {
        Self {
            path,
            text,
            syntax,
            mentions: OnceCell::new(),
            assignments: OnceCell::new(),
            parsed: OnceCell::new(),
        }
    }

    /// What its language makes of the text, which is worked out once.
    pub fn parsed<T: Any>(&self, parse: impl FnOnce(&str) -> T) -> &T {
        let parsed = self.parsed.get_or_init(|| Box::new(parse(self.text)));
        parsed.downcast_ref().expect("a language parses a text in one way")
    }

    pub fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| self.syntax.mentions(self.text))
    }

    pub fn line(&self, mention: &Mention) -> &str {
        self.text.lines().nth(mention.line as usize - 1).unwrap_or_default()
    }

    /// The names that are assigned, outside functions, by the statement in which a mention lies.
    pub fn assigned_names(&self, mention: &Mention) -> Vec<String> {
        let all = self.assignments.get_or_init(|| self.syntax.assignments(self.text)).iter();
        let around = all.filter(|((first, last), _)| (*first..=*last).contains(&mention.line));
        around.map(|(_, name)| name.clone()).collect()
    }
}

impl<'a> SourceIndex<'a> {
    pub fn new(suite: &'a Suite, syntax: &'a dyn Syntax) -> Self {
        let mut by_file: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for method in suite.all_methods() {
            if let Some(file) = &suite.methods[method].file {
                by_file.entry(file.as_str()).or_default().push(method);
            }
        }
        let files = suite.recording.files.iter();
        let sources = files.filter_map(|file| Some(SourceText::new(&file.id, file.source.as_ref()?, syntax)));
        Self { suite, sources: sources.collect(), edited: BTreeMap::new(), by_file }
    }

    pub fn methods_in(&self, path: &str) -> &[MethodId] {
        self.by_file.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn method(&self, path: &str, name: &str) -> Option<MethodId> {
        let is_it = |id: &str| split_file(id) == Some((path, name));
        self.methods_in(path).iter().copied().find(|&method| is_it(self.suite.method_id(method)))
    }

    /// The innermost method around a line.
    pub fn method_at(&self, path: &str, line: u32) -> Option<MethodId> {
        let spans = self
            .methods_in(path)
            .iter()
            .filter_map(|&method| Some((self.suite.methods[method].lines?, method)));
        spans
            .filter(|((first, last), _)| (*first..=*last).contains(&line))
            .min_by_key(|((first, last), _)| last - first)
            .map(|found| found.1)
    }

    /// Whether the file's text is recorded, so that its methods have the ids that its syntax gives.
    pub fn has_source(&self, path: &str) -> bool {
        self.sources.iter().any(|source| source.path == path)
    }

    /// The dataset's form of a path, which may have more or fewer leading folders, if only one fits.
    pub fn known_path(&self, path: &str) -> Option<&'a str> {
        let all = BTreeSet::from_iter(
            self.by_file
                .keys()
                .copied()
                .chain(self.suite.recording.files.iter().map(|file| file.id.as_str())),
        );
        let normal = |path: &str| {
            format!("/{}", path.replace('\\', "/").trim_start_matches("./").trim_start_matches('/'))
        };
        let (wanted, is_recording) = (normal(path), self.suite.is_recording());
        let is_a_copy = |path: &str| {
            path.split('/').any(|folder| {
                matches!(folder, "node_modules" | "vendor")
                    || (folder.starts_with('.') && !folder.ends_with('.'))
            })
        };
        let is_copy = is_a_copy(path);
        let is_close = |known: &&str| {
            !is_recording
                && (is_copy == is_a_copy(known))
                && (normal(known).ends_with(&wanted) || wanted.ends_with(&normal(known)))
        };
        let close: Vec<_> = all.iter().copied().filter(is_close).collect();
        all.get(path).copied().or(if let [only] = close[..] { Some(only) } else { None })
    }

    /// The code around each mention that `is_use` accepts. Only files that contain `word` are parsed.
    pub fn users(&self, word: &str, is_use: impl Fn(&SourceText<'_>, &Mention) -> bool) -> Vec<Target> {
        let sources = self.sources.iter().filter(|source| source.text.contains(word));
        let uses = sources.flat_map(|source| source.mentions().iter().map(move |mention| (source, mention)));
        let users = uses
            .filter(|(source, mention)| is_use(source, mention))
            .map(|(source, mention)| self.user(source, mention));
        Vec::from_iter(BTreeSet::from_iter(users))
    }

    pub fn user(&self, source: &SourceText<'_>, mention: &Mention) -> Target {
        self.method_at(source.path, mention.line)
            .map_or_else(|| Target::ModuleCode(source.path.into()), Target::Method)
    }

    /// Some names, their aliases, and all that `leads_to` gives for a mention of any of them.
    pub fn related_names(
        &self,
        mut names: Vec<String>,
        leads_to: impl Fn(&SourceText<'_>, &Mention) -> Vec<String>,
    ) -> Vec<String> {
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            for source in self.sources.iter().filter(|source| source.text.contains(&name)) {
                for mention in source.mentions().iter().filter(|mention| mention.word == name) {
                    let mut others = match &mention.role {
                        Role::Import(_, alias) => Vec::from_iter(alias.clone()),
                        _ => leads_to(source, mention),
                    };
                    others.retain(|other| !names.contains(other));
                    names.append(&mut others);
                }
            }
            next += 1;
        }
        names
    }

    /// The class, its aliases and its subclasses, by their own names.
    pub fn family(&self, class: &str) -> Vec<String> {
        self.related_names(vec![class.to_owned()], |_, mention| match &mention.role {
            Role::Base(subclass) => vec![subclass.clone()],
            _ => Vec::new(),
        })
    }

    pub fn subclassing_files(&self, class: &str) -> BTreeSet<String> {
        let family = self.family(class);
        let subclasses =
            |mention: &Mention| matches!(mention.role, Role::Base(_)) && family.contains(&mention.word);
        let sources =
            self.sources.iter().filter(|source| family.iter().any(|name| source.text.contains(name)));
        sources
            .filter(|source| source.mentions().iter().any(subclasses))
            .map(|source| source.path.to_owned())
            .collect()
    }
}
