//! The ways in which Python code comes upon a name.

use std::ops::Deref;

use crate::language::syntax::{Mention, Role};
use crate::workspace::edits::{Names, Source, User};

/// With these, code reaches names that it does not spell.
const REFLECTION: [&str; 6] = ["getattr", "dir", "vars", "getmembers", "__dict__", "globals"];
const CLASS_REGISTRIES: [&str; 3] = ["__subclasses__", "__init_subclass__", "metaclass"];

pub(super) struct Lookup<'n, 'a>(pub &'n Names<'a>);

impl<'a> Deref for Lookup<'_, 'a> {
    type Target = Names<'a>;

    fn deref(&self) -> &Names<'a> {
        self.0
    }
}

/// What an import calls the file.
pub(super) fn module_name(path: &str) -> &str {
    let plain = path.trim_end_matches(".py").trim_end_matches("/__init__");
    crate::language::file_name(plain)
}

impl Lookup<'_, '_> {
    /// It may hide a builtin or an import, or answer a lookup that used to fail.
    pub fn users_of_new(&self, path: &str, name: &str) -> Vec<User> {
        let (module, is_conftest) = (module_name(path), path.ends_with("conftest.py"));
        let mut users = self.users(name, |source, mention| {
            mention.spells(name)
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
        let mut users = self.users(name, |_, mention| mention.spells(name));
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
                mention.spells(name)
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
            Role::Text => mention.spells(name) && source.line(mention).contains("import"),
            _ => false,
        })
    }
}
