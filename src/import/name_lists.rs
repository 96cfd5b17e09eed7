//! Lists of names in a message, cut short if they are long: `"a", "b", "c" and 4 more`.

use crate::model::suite::short_names;
use crate::util::text::{quoted, thousands};

/// The most names in one message, and the most messages of one kind.
pub(super) const MOST: usize = 3;

/// The most left-out columns, rows or files that are named.
pub(super) const MOST_LEFT_OUT: usize = 25;

fn listed(first: &[String], more: usize) -> String {
    match (more, first.split_last()) {
        (0, Some((last, others @ [_, ..]))) => format!("{} and {last}", others.join(", ")),
        (0, _) => first.concat(),
        _ => format!("{} and {} more", first.join(", "), thousands(more)),
    }
}

fn first_of<'a>(most: usize, mut names: impl Iterator<Item = &'a str>) -> String {
    let first: Vec<String> = names.by_ref().take(most).map(quoted).collect();
    listed(&first, names.count())
}

/// `"a", "b", "c" and 4 more`.
pub(super) fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    first_of(MOST, names.into_iter())
}

/// As `some_of`, for names that the user should see all of.
pub(super) fn all_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    first_of(MOST_LEFT_OUT, names.into_iter())
}

/// The parts of a file that are left out, which may be very many.
#[derive(Default)]
pub(super) struct LeftOut {
    first: Vec<String>,
    more: usize,
}

impl LeftOut {
    pub fn add(&mut self, name: impl FnOnce() -> String) {
        if self.first.len() < MOST_LEFT_OUT { self.first.push(name()) } else { self.more += 1 }
    }

    pub fn sentence(&self) -> Option<String> {
        (!self.first.is_empty()).then(|| listed(&self.first, self.more))
    }
}

/// As `some_of`, each by the end of its name.
pub(super) fn some_briefly<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    some_of(short_names::of(names.into_iter()).iter().map(String::as_str))
}
