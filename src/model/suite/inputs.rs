//! An *input* is something that a test asks of its surroundings, other than a file's content or a library.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::util::choice::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum InputKind {
    Variable,
    Option,
    Path,
    Program,
    File,
    Unseen,
    Judge,
    State,
    Names,
}

impl Choice for InputKind {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Variable, "variable", "reads the variable"),
        (Self::Option, "option", "runs with the option"),
        (Self::Path, "path", "looks for"),
        (Self::Program, "program", "looks for the program"),
        (Self::File, "file", "may read"),
        (Self::Unseen, "unseen", "may read files unseen, by"),
        (Self::Judge, "judge", "is judged with other tests by"),
        (Self::State, "state", "shares"),
        (Self::Names, "names", "may read any name of"),
    ];
}

/// Its text is the kind and the name: `variable TZ`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Input {
    pub kind: InputKind,
    pub name: String,
}

impl Input {
    pub fn new(kind: InputKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into() }
    }

    /// That of code which lists the whole environment.
    pub fn all_variables() -> Self {
        Self::new(InputKind::Variable, "*")
    }

    /// That of code which starts a program that no recorder follows.
    pub fn unseen_program() -> Self {
        Self::new(InputKind::Unseen, "program")
    }

    /// That of code which takes something from the build, such as a resource with the project's version in it.
    pub fn build_output() -> Self {
        Self::new(InputKind::Unseen, "build")
    }

    pub fn native_code() -> Self {
        Self::new(InputKind::Unseen, "native")
    }
}

impl TryFrom<String> for Input {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parts = text.split_once(' ').and_then(|(word, name)| Some((InputKind::from_key(word)?, name)));
        parts.map(|(kind, name)| Self::new(kind, name)).ok_or("an input is a kind and a name")
    }
}

impl From<Input> for String {
    fn from(input: Input) -> Self {
        input.to_string()
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.key(), self.name)
    }
}
