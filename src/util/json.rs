//! JSON that is safe to show in a terminal. serde_json itself leaves DEL, C1 and bidi controls as they are.

use std::io::{self, Write};

use serde::Serialize;

use super::text::is_unprintable;

pub(crate) fn write_compact(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Escaping))?)
}

/// An object with one key to a line, and with one item to a line in the lists and objects under it.
pub(crate) fn write_report(out: &mut dyn Write, report: &serde_json::Value) -> io::Result<()> {
    write_nested(out, report, 0)?;
    writeln!(out)
}

fn write_nested(out: &mut dyn Write, value: &serde_json::Value, depth: usize) -> io::Result<()> {
    let (entries, brackets): (Vec<_>, _) = match value {
        serde_json::Value::Object(fields) => {
            (fields.iter().map(|(key, value)| (Some(key), value)).collect(), ['{', '}'])
        }
        serde_json::Value::Array(items) => (items.iter().map(|item| (None, item)).collect(), ['[', ']']),
        _ => (Vec::new(), [' '; 2]),
    };
    if entries.is_empty() || depth == 2 {
        return write_compact(out, value);
    }
    let indent = "  ".repeat(depth);
    for (index, (key, value)) in entries.into_iter().enumerate() {
        write!(out, "{}\n{indent}  ", if index == 0 { brackets[0] } else { ',' })?;
        if let Some(key) = key {
            write_compact(out, key)?;
            write!(out, ": ")?;
        }
        write_nested(out, value, depth + 1)?;
    }
    write!(out, "\n{indent}{}", brackets[1])
}

struct Escaping;

impl serde_json::ser::Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut rest = fragment;
        while let Some((at, c)) = rest.char_indices().find(|&(_, c)| is_unprintable(c)) {
            write!(out, "{}\\u{:04x}", &rest[..at], c as u32)?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}
