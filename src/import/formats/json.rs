//! JSON as a stream: one entry of an object or a list is in memory at a time.

use std::cell::Cell;
use std::fmt;
use std::io::BufReader;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;

use super::{malformed, not_utf8};
use crate::bounded::BoundedJson;
use crate::dataset::Problem;
use crate::import::input::{Head, Text, unreadable};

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

/// Carries a reader's own problem past serde, which adds the place.
#[derive(Default)]
pub(super) struct Relay(Cell<Option<Problem>>);

impl Relay {
    pub fn pass<T, E: de::Error>(&self, result: Result<T, Problem>) -> Result<T, E> {
        result.map_err(|problem| {
            self.0.set(Some(problem));
            E::custom("")
        })
    }

    pub fn problem(&self, error: serde_json::Error) -> Problem {
        let (place, what) = Problem::place_and_text(&error);
        let problem = self.0.take().unwrap_or_else(|| match error.classify() {
            Category::Io => unreadable(&error.into()),
            Category::Eof => malformed("the JSON ends too soon"),
            Category::Syntax if what.contains("unicode") => not_utf8(),
            Category::Syntax => malformed(format!("not valid JSON: {what}")),
            Category::Data => malformed(what),
        });
        problem.at(place)
    }
}

pub(super) fn parse<'de, V: Visitor<'de>>(text: Text, visitor: V) -> serde_json::Result<V::Value> {
    // serde_json takes a byte at a time, which only a concrete reader makes cheap.
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, BoundedJson::new(text)));
    let value = json.deserialize_any(visitor)?;
    json.end().map(|()| value)
}

/// Reads a report whose `files` are many. Each goes to `take` in turn, and the `wanted` keys are returned.
pub(super) fn read_report<T: de::DeserializeOwned, Rest: de::DeserializeOwned>(
    text: Text,
    wanted: &[&str],
    take: impl FnMut(String, T) -> Result<(), Problem>,
) -> Result<Rest, Problem> {
    let relay = Relay::default();
    let rest = parse(text, Report(Files { take, relay: &relay, file: PhantomData }, wanted));
    let rest = rest.map_err(|error| relay.problem(error))?;
    Rest::deserialize(serde_json::Value::Object(rest))
        .map_err(|error| malformed(Problem::place_and_text(&error).1))
}

struct Files<'a, T, F> {
    take: F,
    relay: &'a Relay,
    file: PhantomData<T>,
}

struct Report<'a, T, F>(Files<'a, T, F>, &'a [&'a str]);

impl<'de, T: Deserialize<'de>, F: FnMut(String, T) -> Result<(), Problem>> Visitor<'de> for Report<'_, T, F> {
    type Value = serde_json::Map<String, serde_json::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a report")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut rest = serde_json::Map::new();
        while let Some(key) = map.next_key::<String>()? {
            if key == "files" {
                map.next_value_seed(&mut self.0)?;
            } else if self.1.contains(&key.as_str()) {
                rest.insert(key, map.next_value()?);
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(rest)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T) -> Result<(), Problem>> DeserializeSeed<'de>
    for &mut Files<'_, T, F>
{
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T) -> Result<(), Problem>> Visitor<'de>
    for &mut Files<'_, T, F>
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a key for each file")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((path, file)) = map.next_entry()? {
            self.relay.pass((self.take)(path, file))?;
        }
        Ok(())
    }
}
