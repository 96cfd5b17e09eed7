//! JSON as a stream: one entry of an object or a list is in memory at a time.

use std::cell::Cell;
use std::fmt;
use std::io::BufReader;
use std::marker::PhantomData;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::error::Category;

use super::{malformed, not_utf8};
use crate::import::input::{Head, Text, unreadable};
use crate::store::Problem;
use crate::util::bounded::{Allowance, BoundedJson};
use crate::util::limits::MAX_REPORT_VALUES;

/// The keys of the outermost object, as far as the head goes.
pub(super) fn top_keys(head: &Head) -> Vec<String> {
    struct Keys<'a>(&'a mut Vec<String>);
    impl<'de> Visitor<'de> for Keys<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some(key) = map.next_key()? {
                self.0.push(key);
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }
    let mut keys = Vec::new();
    _ = serde_json::Deserializer::from_str(&head.text).deserialize_map(Keys(&mut keys));
    keys
}

/// The state of one parse. It keeps a reader's `Problem`, as serde's errors carry only text.
pub(super) struct ParseState {
    problem: Cell<Option<Problem>>,
    pub allowance: Allowance,
}

impl ParseState {
    /// `most_values` limits the keys and values of one entry.
    pub fn new(most_values: usize) -> Self {
        Self { problem: Cell::default(), allowance: Allowance::new(most_values) }
    }

    /// Passes over the next value, which takes no memory however large it is.
    pub fn skip<'de, A: MapAccess<'de>>(&self, map: &mut A) -> Result<(), A::Error> {
        self.allowance.waived(|| map.next_value::<IgnoredAny>()).map(drop)
    }

    /// Hands `take` each item of the next value, a list.
    pub fn each_item<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
        &self,
        map: &mut A,
        mut take: impl FnMut(T) -> Result<(), Problem>,
    ) -> Result<(), A::Error> {
        map.next_value_seed(Each {
            state: self,
            is_a_list: true,
            take: |_, item| take(item),
            item: PhantomData,
        })
    }

    /// Hands `take` each key of the next value, an object, and what is under it.
    pub fn each_entry<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
        &self,
        map: &mut A,
        take: impl FnMut(String, T) -> Result<(), Problem>,
    ) -> Result<(), A::Error> {
        map.next_value_seed(Each { state: self, is_a_list: false, take, item: PhantomData })
    }

    pub fn pass<T, E: de::Error>(&self, result: Result<T, Problem>) -> Result<T, E> {
        result.map_err(|problem| {
            self.problem.set(Some(problem));
            E::custom("")
        })
    }

    pub fn problem(&self, error: serde_json::Error) -> Problem {
        let (place, what) = Problem::place_and_text(&error);
        let problem = self.problem.take().unwrap_or_else(|| match error.classify() {
            Category::Io => unreadable(&error.into()),
            Category::Eof => malformed("the JSON ends too soon"),
            Category::Syntax if what.contains("unicode") => not_utf8(),
            Category::Syntax => malformed(format!("not valid JSON: {what}")),
            Category::Data => malformed(what),
        });
        problem.at(place)
    }
}

pub(super) fn parse<'de, V: Visitor<'de>>(
    text: Text,
    state: &ParseState,
    visitor: V,
) -> serde_json::Result<V::Value> {
    // serde_json takes a byte at a time, which only a concrete reader makes cheap.
    let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(
        1 << 16,
        BoundedJson::new(text, &state.allowance),
    ));
    let value = json.deserialize_any(visitor)?;
    json.end().map(|()| value)
}

/// A report that is one object.
pub(super) trait Report {
    /// Reads or skips the value under `key`.
    fn take<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        state: &ParseState,
    ) -> Result<(), A::Error>;
}

pub(super) fn read_report(text: Text, report: &mut impl Report) -> Result<(), Problem> {
    let state = ParseState::new(MAX_REPORT_VALUES);
    parse(text, &state, Outermost(report, &state)).map_err(|error| state.problem(error))
}

struct Outermost<'a, R>(&'a mut R, &'a ParseState);

impl<'de, R: Report> Visitor<'de> for Outermost<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a report")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.1.allowance.renew();
            self.0.take(&key, &mut map, self.1)?;
        }
        Ok(())
    }
}

struct Each<'a, T, F> {
    state: &'a ParseState,
    is_a_list: bool,
    take: F,
    item: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T) -> Result<(), Problem>> DeserializeSeed<'de>
    for Each<'_, T, F>
{
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.is_a_list { deserializer.deserialize_seq(self) } else { deserializer.deserialize_map(self) }
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T) -> Result<(), Problem>> Visitor<'de> for Each<'_, T, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_a_list { "a list" } else { "an object with a key for each file" })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.state.pass((self.take)(String::new(), item))?;
            self.state.allowance.renew();
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, item)) = map.next_entry()? {
            self.state.pass((self.take)(key, item))?;
            self.state.allowance.renew();
        }
        Ok(())
    }
}
