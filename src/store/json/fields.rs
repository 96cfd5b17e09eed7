//! The keys of one JSON object, taken out one by one with a check of each value.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::model::suite::nearest;
use crate::store::problem::Problem;
use crate::util::limits::{MAX_ID_BYTES, MAX_SECONDS};
use crate::util::text::{quoted, thousands};

const MOST_WARNINGS: usize = 20;

/// Unlike a map, this keeps a key that comes twice, so that it can be refused.
#[derive(Default)]
pub(in crate::store) struct Fields(pub Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"id": "name"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl Fields {
    /// `null` counts as absent.
    pub fn take<T>(
        &mut self,
        key: &str,
        wanted: impl Display,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let mut values = self.0.iter().filter(|(name, _)| name.eq_ignore_ascii_case(key));
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(repeated_key(key)),
            (None | Some((_, Value::Null)), _) => Ok(None),
            (Some((_, value)), _) => convert(value).map(Some).ok_or_else(|| {
                Problem::new(format!("\"{key}\" is {}", describe(value)), format!("Make it {wanted}."))
            }),
        }
    }

    /// About how much memory the values of the `known` keys take once they are read.
    pub fn kept_bytes(&self, known: &[&str]) -> usize {
        let is_known = |key: &str| known.iter().any(|known| known.eq_ignore_ascii_case(key));
        self.0.iter().filter(|field| is_known(&field.0)).map(|field| kept_bytes(&field.1)).sum()
    }

    /// The id, for a message about this entry.
    pub fn peek_id(&self) -> Option<String> {
        self.0
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case("id"))
            .and_then(|(_, id)| id.as_str().map(str::to_owned))
    }

    pub fn id(&mut self) -> Result<String, Problem> {
        let wanted = fmt::from_fn(|f| write!(f, "text in quotes, of 1 to {} bytes", thousands(MAX_ID_BYTES)));
        let id =
            self.take("id", wanted, |value| text(value).filter(|id| (1..=MAX_ID_BYTES).contains(&id.len())))?;
        id.ok_or_else(|| Problem::new("\"id\" is missing", "Give each entry an id of its own."))
    }

    pub fn text(&mut self, key: &str) -> Result<Option<String>, Problem> {
        self.take(key, "text in quotes", text)
    }

    pub fn switch(&mut self, key: &str) -> Result<bool, Problem> {
        Ok(self.take(key, "true or false", Value::as_bool)?.unwrap_or(false))
    }

    pub fn ids(&mut self, key: &str) -> Result<Vec<String>, Problem> {
        let list = |value: &Value| value.as_array()?.iter().map(text).collect();
        Ok(self.take(key, r#"a list of ids, such as ["a", "b"]"#, list)?.unwrap_or_default())
    }

    pub fn count(&mut self, key: &str) -> Result<Option<u32>, Problem> {
        self.take(key, "a whole number from 0 to 4,294,967,295, without quotes", count)
    }

    pub fn lines(&mut self, key: &str) -> Result<Option<(u32, u32)>, Problem> {
        self.take(key, "the first and the last line, such as [10, 18]", |value| {
            match value.as_array()?.as_slice() {
                [first, last] => {
                    let (first, last) = (count(first)?, count(last)?);
                    (first <= last).then_some((first, last))
                }
                _ => None,
            }
        })
    }

    pub fn seconds(&mut self, key: &str) -> Result<Option<Duration>, Problem> {
        let wanted = fmt::from_fn(|f| {
            write!(
                f,
                "a number from 0 to {}, without quotes: a time cannot be negative",
                thousands(MAX_SECONDS)
            )
        });
        let in_range = |seconds: &f64| (0.0..=MAX_SECONDS).contains(seconds);
        self.take(key, wanted, |value| {
            value.as_f64().filter(in_range).map(|seconds| Duration::from_secs_f64(seconds.abs()))
        })
    }
}

fn kept_bytes(value: &Value) -> usize {
    const ITEM_BYTES: usize = 40;
    match value {
        // The allocator rounds up, and an id is copied into an index.
        Value::String(text) => 24 + text.len() + text.len().min(1 << 10) / 2,
        Value::Array(items) => items.iter().map(|item| ITEM_BYTES + kept_bytes(item)).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(key, item)| 2 * ITEM_BYTES + key.len() + kept_bytes(item)).sum()
        }
        _ => 0,
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Spreadsheets and data frames write 2 as `2.0`.
fn count(value: &Value) -> Option<u32> {
    value.as_f64().filter(|number| f64::from(*number as u32) == *number).map(|number| number as u32)
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Object(_) => "an object".to_owned(),
        Value::Array(items) if items.len() > 3 => format!("a list of {}", thousands(items.len())),
        Value::Array(items) => format!("[{}]", items.iter().map(describe).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

pub(super) fn repeated_key(key: &str) -> Problem {
    Problem::new(format!("the key \"{key}\" comes twice"), "Keep one.")
}

/// Keys that are not spelled as known ones are, each reported where it first comes.
#[derive(Default)]
pub(in crate::store) struct OddKeys {
    seen: Vec<(&'static [&'static str], String)>,
    pub warnings: Vec<String>,
}

impl OddKeys {
    pub fn check(&mut self, key: &str, known: &'static [&'static str], place: impl Display) {
        let reported = |(keys, odd): &(&[&str], String)| *keys == known && odd == key;
        if known.contains(&key) || self.seen.len() == MOST_WARNINGS || self.seen.iter().any(reported) {
            return;
        }
        self.seen.push((known, key.to_owned()));
        let meant = nearest(key, known.iter().copied()).unwrap_or_default();
        self.warnings.push(if meant.eq_ignore_ascii_case(key) {
            format!("{place}: the key {} is read as \"{meant}\".", quoted(key))
        } else {
            format!("{place}: the unknown key {} is ignored. Did you mean \"{meant}\"?", quoted(key))
        });
    }
}
