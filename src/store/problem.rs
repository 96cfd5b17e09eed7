//! What is wrong with a dataset, where, and what to do about it.

use std::fmt::{self, Display};
use std::io;

use serde_json::error::Category;

use crate::util::bounded::PAST_LIMIT;
use crate::util::text::{printable, quoted};

/// A dataset that cannot be used. Its text gives the file, the place and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct DatasetError {
    text: String,
    /// What is wrong, if it is a recording that was cut short or altered.
    pub(crate) damage: Option<String>,
}

/// An entry of one of the dataset's lists.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub list: &'static str,
    pub index: usize,
    pub id: Option<&'a str>,
}

impl<'a> Place<'a> {
    pub fn new(list: &'static str, index: usize, id: &'a str) -> Self {
        Self { list, index, id: Some(id) }
    }
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.list, self.index)?;
        self.id.map_or(Ok(()), |id| write!(f, " ({})", quoted(id)))
    }
}

#[derive(Debug)]
pub(crate) struct Problem {
    place: Vec<String>,
    what: String,
    remedy: String,
    damage: Option<String>,
}

impl Problem {
    pub fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { place: Vec::new(), what: what.into(), remedy: remedy.into(), damage: None }
    }

    pub(super) fn damaged_recording(why: String) -> Self {
        let problem =
            Self::new(format!("the recording is damaged: {why}"), "Record again: whytest run -- COMMAND");
        Self { damage: Some(why), ..problem }
    }

    /// Adds a place that holds those given so far, such as the entry around a key.
    pub fn at(mut self, place: impl Display) -> Self {
        self.place.insert(0, place.to_string());
        self
    }

    pub(super) fn unreadable(error: &io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"), "Name a dataset in JSON, or try `whytest demo`.")
    }

    pub fn past_limit(error: &io::Error) -> Self {
        Self::new(error.to_string(), "Look for a quote or a bracket that is not closed, or split the file.")
    }

    pub fn place_and_text(error: &serde_json::Error) -> (String, String) {
        let text = error.to_string();
        let what: String =
            text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0).chars().take(300).collect();
        (format!("line {}, column {}", error.line(), error.column()), printable(&what).into_owned())
    }

    pub(super) fn from_json(error: serde_json::Error) -> Self {
        let (place, what) = Self::place_and_text(&error);
        let problem = match error.classify() {
            Category::Io if error.io_error_kind() == Some(PAST_LIMIT) => Self::past_limit(&error.into()),
            Category::Io => return Self::unreadable(&error.into()),
            Category::Eof => Self::new(
                "the JSON ends too soon",
                "The file is empty or cut short: save or export it again.",
            ),
            Category::Data => {
                Self::new(what, "Compare it with what `whytest export -d demo:worked-example` writes.")
            }
            Category::Syntax if what.contains("unicode") => {
                Self::new("this text is not UTF-8", "Save the file as UTF-8.")
            }
            Category::Syntax => Self::new(
                format!("not valid JSON: {what}"),
                "A dataset is one JSON object, with double quotes, and with no comments or trailing commas.",
            ),
        };
        problem.at(place)
    }

    pub fn in_file(self, file: &str) -> DatasetError {
        let place =
            if self.place.is_empty() { String::new() } else { format!("{}: ", self.place.join(", ")) };
        let text = format!("{}: {place}{}\n  {}", printable(file), self.what, self.remedy);
        DatasetError { text, damage: self.damage }
    }
}
