//! Who uses a name in the recorded source. A trace cannot show that for a name that is new, gone or never called.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ids::MethodId;
use crate::suite::Suite;
use crate::syntax::{self, Mention, Role};

/// With these, code reaches names that it does not spell.
const REFLECTION: [&str; 6] = ["getattr", "dir", "vars", "getmembers", "__dict__", "globals"];
const CLASS_REGISTRIES: [&str; 3] = ["__subclasses__", "__init_subclass__", "metaclass"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum User {
    Method(MethodId),
    /// The code of this file that runs at import.
    Module(String),
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    mentions: OnceCell<Vec<Mention>>,
}

pub(super) struct Names<'a> {
    suite: &'a Suite,
    sources: Vec<Source<'a>>,
    by_file: FxHashMap<&'a str, Vec<MethodId>>,
}

/// What an import calls the file.
pub(super) fn module_name(path: &str) -> &str {
    let plain = path.trim_end_matches(".py").trim_end_matches("/__init__");
    plain.rsplit('/').next().unwrap_or(plain)
}

impl Source<'_> {
    fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| syntax::mentions(self.text))
    }

    fn line(&self, mention: &Mention) -> &str {
        self.text.lines().nth(mention.line as usize - 1).unwrap_or_default()
    }
}

/// `name`, or a dotted path to it as a patch or a registry would spell it.
fn spells(mention: &Mention, name: &str) -> bool {
    let is_path = || mention.word.split(['.', ':']).any(|part| part == name);
    mention.word == name || (mention.role == Role::Text && is_path())
}

impl<'a> Names<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        let mut by_file: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for method in suite.all_methods() {
            suite.methods[method]
                .file
                .iter()
                .for_each(|file| by_file.entry(file.as_str()).or_default().push(method));
        }
        let sources = suite.recording.files.iter().filter_map(|file| {
            Some(Source { path: &file.id, text: file.source.as_ref()?, mentions: OnceCell::new() })
        });
        Self { suite, sources: sources.collect(), by_file }
    }

    pub fn methods_in(&self, path: &str) -> &[MethodId] {
        self.by_file.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn method(&self, path: &str, name: &str) -> Option<MethodId> {
        let is_it = |id: &str| id.strip_prefix(path).and_then(|rest| rest.strip_prefix("::")) == Some(name);
        self.methods_in(path).iter().copied().find(|&method| is_it(self.suite.method_id(method)))
    }

    /// The innermost.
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

    /// Whether the file is recorded, so that its methods have the ids that its syntax gives.
    pub fn are_by_syntax(&self, path: &str) -> bool {
        self.sources.iter().any(|source| source.path == path)
    }

    /// The dataset's own spelling of a path, which may start higher or lower, if only one fits.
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
        let (wanted, is_recording) = (normal(path), self.suite.recording.provenance.is_some());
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

    /// Only files that hold `word` are parsed.
    fn users(&self, word: &str, is_use: impl Fn(&Source<'_>, &Mention) -> bool) -> Vec<User> {
        let sources = self.sources.iter().filter(|source| source.text.contains(word));
        let uses = sources.flat_map(|source| source.mentions().iter().map(move |mention| (source, mention)));
        let users = uses
            .filter(|(source, mention)| is_use(source, mention))
            .map(|(source, mention)| self.user(source, mention));
        Vec::from_iter(BTreeSet::from_iter(users))
    }

    fn user(&self, source: &Source<'_>, mention: &Mention) -> User {
        self.method_at(source.path, mention.line)
            .map_or_else(|| User::Module(source.path.into()), User::Method)
    }

    /// It may hide a builtin or an import, or answer a lookup that used to fail.
    pub fn users_of_new(&self, path: &str, name: &str) -> Vec<User> {
        let (module, is_conftest) = (module_name(path), path.ends_with("conftest.py"));
        let mut users = self.users(name, |source, mention| {
            spells(mention, name)
                && match &mention.role {
                    Role::Attribute(owner) => owner == module,
                    Role::Import(statement, _) => source.path == path || statement.contains(module),
                    Role::Text => true,
                    _ => source.path == path || is_conftest || source.text.contains("import *"),
                }
        });
        if let Some((start, _)) = name.trim_start_matches('_').split_once('_') {
            let is_start = |word: &str| {
                word.contains('_')
                    && word.len() > 2
                    && name.starts_with(word.split(['%', '{']).next().unwrap_or(word))
                    && word.contains(start)
            };
            users.extend(self.users(&format!("{start}_"), |_, mention| {
                mention.role == Role::Text && is_start(&mention.word)
            }));
        }
        users.extend(self.reflecting_on(path));
        users
    }

    /// Code that may list a module's names, or look up one that it computes.
    fn reflecting_on(&self, path: &str) -> Vec<User> {
        let module = module_name(path);
        let is_aimed = |source: &Source<'_>, mention: &Mention| {
            let (line, word) = (source.line(mention).replace(' ', ""), &mention.word);
            let argument =
                line.split_once(&format!("{word}(")).and_then(|parts| parts.1.split([',', ')']).next());
            let is_own = source.path == path && (word == "globals" || line.contains("__name__"));
            is_own
                || argument.is_some_and(|argument| argument.rsplit('.').next() == Some(module))
                || mention.role == Role::Attribute(module.into())
        };
        let holds = |source: &&Source<'_>| {
            (source.path == path || source.text.contains(module))
                && REFLECTION.iter().any(|word| source.text.contains(word))
        };
        let uses = self
            .sources
            .iter()
            .filter(holds)
            .flat_map(|source| source.mentions().iter().map(move |mention| (source, mention)));
        let uses = uses.filter(|(source, mention)| {
            REFLECTION.contains(&mention.word.as_str()) && is_aimed(source, mention)
        });
        uses.map(|(source, mention)| self.user(source, mention)).collect()
    }

    pub fn users_of_gone(&self, path: &str, name: &str) -> Vec<User> {
        let mut users = self.users(name, |_, mention| spells(mention, name));
        users.extend(self.reflecting_on(path));
        users
    }

    /// A test may inspect it or expect a call to fail, and module code may wrap it. Neither need run it.
    /// Where mocks copy signatures, any caller may meet it so.
    pub fn users_of_signature(&self, name: &str) -> Vec<User> {
        let has_mocks = self.sources.iter().any(|source| source.text.contains("autospec"));
        let users = self.users(name, |_, mention| {
            mention.word == name
                && !name.starts_with("__")
                && matches!(mention.role, Role::Name | Role::Attribute(_))
        });
        users
            .into_iter()
            .filter(|user| {
                has_mocks
                    || !matches!(user, User::Method(method) if !self.suite.methods[*method].is_test_code)
            })
            .collect()
    }

    /// The class, its aliases and its heirs, by their own names.
    fn family(&self, class: &str) -> Vec<String> {
        let (mut family, mut next) = (vec![class.to_owned()], 0);
        while let Some(name) = family.get(next).cloned() {
            let sources = self.sources.iter().filter(|source| source.text.contains(&name));
            for mention in sources.flat_map(Source::mentions).filter(|mention| mention.word == name) {
                if let Role::Base(other) | Role::Import(_, Some(other)) = &mention.role
                    && !family.contains(other)
                {
                    family.push(other.clone());
                }
            }
            next += 1;
        }
        family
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

    /// Its methods, and whatever names it. If it can be found without its name, all that import it.
    pub fn users_of_class(&self, path: &str, class: &str) -> Vec<User> {
        let (family, mut users) = (self.family(class), self.reflecting_on(path));
        let is_decorated = |source: &Source<'_>, name: &str| {
            let lines: Vec<_> = source.text.lines().map(str::trim).collect();
            let is_class = |line: &str| {
                line.strip_prefix("class ")
                    .is_some_and(|rest| rest.split(['(', ':', '[']).next() == Some(name))
            };
            lines.windows(2).any(|pair| {
                is_class(pair[1])
                    && !pair[0].contains("dataclass")
                    && (pair[0].starts_with('@') || pair[0] == ")")
            })
        };
        for name in &family {
            let is_listed = |source: &Source<'_>, mention: &Mention| {
                mention.role == Role::Text
                    && mention.word == *name
                    && source.text.contains("__all__")
                    && self.method_at(source.path, mention.line).is_none()
            };
            users.extend(self.users(name, |source, mention| {
                spells(mention, name)
                    && !matches!(mention.role, Role::Import(..) | Role::Base(_))
                    && !is_listed(source, mention)
            }));
            let is_member = |id: &str| {
                id.split_once("::").is_some_and(|parts| parts.1.split('.').any(|part| part == name))
            };
            users.extend(
                self.suite
                    .all_methods()
                    .filter(|&method| is_member(self.suite.method_id(method)))
                    .map(User::Method),
            );
            let homes =
                self.sources.iter().filter(|source| source.text.contains(name) && is_decorated(source, name));
            users.extend(homes.map(|source| User::Module(source.path.into())));
        }
        let has_registry =
            self.sources.iter().any(|source| CLASS_REGISTRIES.iter().any(|word| source.text.contains(word)));
        let has_base = |source: &Source<'_>| {
            source.mentions().iter().any(|mention| mention.role == Role::Base(class.into()))
        };
        let is_registered =
            has_registry && self.sources.iter().any(|source| source.path == path && has_base(source));
        users.extend(is_registered.then(|| User::Module(path.into())));
        users
    }

    pub fn are_docstrings_read(&self) -> bool {
        self.sources.iter().any(|source| source.text.contains("__doc__") || source.text.contains("getdoc"))
    }

    pub fn users_of_docstring(&self, path: &str, name: &str, is_module: bool) -> Vec<User> {
        self.users("doc", |source, mention| match (mention.word.as_str(), &mention.role) {
            ("__doc__", Role::Attribute(owner)) => owner == name,
            ("__doc__", _) => is_module && source.path == path,
            ("getdoc" | "testmod" | "run_docstring_examples" | "DocTestSuite", _) => {
                let line = source.line(mention);
                line.contains(name) || line.contains(module_name(path))
            }
            _ => false,
        })
    }

    /// A new module may hide another, or answer an import that used to fail.
    pub fn users_of_module(&self, name: &str) -> Vec<User> {
        self.users(name, |source, mention| match &mention.role {
            Role::Import(..) => mention.word == name,
            Role::Text => spells(mention, name) && source.line(mention).contains("import"),
            _ => false,
        })
    }
}
