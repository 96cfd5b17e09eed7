//! XML as a stream of elements. A DOCTYPE is passed over, and only XML's own five entities are known.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Error, Reader, XmlVersion};

use super::{line_number, malformed, not_utf8};
use crate::import::input::{Head, Text, unreadable};
use crate::store::Problem;
use crate::util::bounded::LimitedReader;
use crate::util::limits::{MAX_NESTING, MAX_TEXT_BYTES};
use crate::util::text::{printable, quoted};

pub(super) enum Node<'a> {
    Open(Element<'a>),
    /// An element's name, and the text since its last child.
    Close(&'a str, &'a str),
}

pub(super) struct Element<'a> {
    pub name: &'a str,
    pub parent: &'a str,
    tag: &'a BytesStart<'a>,
}

impl Element<'_> {
    pub fn get(&self, key: &str) -> Result<Option<Cow<'_, str>>, Problem> {
        let attribute = self.tag.try_get_attribute(key).map_err(|error| problem(&error.into()))?;
        let value = attribute.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0));
        value.transpose().map_err(|error| problem(&error))
    }

    pub fn require(&self, key: &str) -> Result<Cow<'_, str>, Problem> {
        self.get(key)?.ok_or_else(|| malformed(format!("<{}> has no \"{key}\"", self.name)))
    }

    pub fn line(&self, key: &str) -> Result<Option<u32>, Problem> {
        self.get(key)?.map(|text| line_number(&text)).transpose()
    }

    /// Whether a count is there and above 0.
    pub fn counts(&self, key: &str) -> Result<bool, Problem> {
        let Some(text) = self.get(key)? else { return Ok(false) };
        let count: Result<u64, _> = text.trim().parse();
        count.map(|count| count > 0).map_err(|_| malformed(format!("{key}={} is no count", quoted(&text))))
    }
}

/// The names of the first elements, as far as the head is sound.
pub(super) fn first_elements(head: &Head) -> impl Iterator<Item = String> {
    let is_xml = head.text.trim_start().starts_with('<');
    let mut reader = Reader::from_str(if is_xml { &head.text } else { "" });
    std::iter::from_fn(move || {
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) | Event::Empty(tag) => {
                    return Some(tag.local_name().into_inner().to_owned());
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}

pub(super) fn root(head: &Head) -> Option<String> {
    first_elements(head).next()
}

/// Visits each opening and closing tag. A problem from `visit` gets its line and column.
pub(super) fn walk(
    text: Text,
    mut visit: impl FnMut(Node<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let text = BufReader::with_capacity(1 << 16, LimitedReader::new(text, "a tag or a text", MAX_TEXT_BYTES));
    let mut reader = Reader::from_reader(Placed { text, line: 1, column: 0 });
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut path, mut content) = (Vec::new(), Vec::<String>::new(), String::new());
    let mut step = |reader: &mut Reader<Placed>| {
        buffer.clear();
        reader.get_mut().text.get_mut().renew();
        match reader.read_event_into(&mut buffer).map_err(|error| problem(&error))? {
            Event::Start(_) if path.len() == MAX_NESTING => {
                return Err(malformed(format!("elements nest more than {MAX_NESTING} deep")));
            }
            Event::Start(tag) => {
                let (name, parent) = (tag.local_name().into_inner(), path.last().map_or("", String::as_str));
                visit(Node::Open(Element { name, parent, tag: &tag }))?;
                path.push(name.to_owned());
                content.clear();
            }
            Event::End(_) => {
                visit(Node::Close(&path.pop().unwrap_or_default(), content.trim()))?;
                content.clear();
            }
            // Only what a test prints is so long, and nothing reads that.
            _ if content.len() > MAX_TEXT_BYTES => content.clear(),
            Event::Text(text) => content.push_str(&text.xml10_content()),
            Event::CData(text) => content.push_str(&text.xml10_content()),
            Event::GeneralRef(reference) => content.push_str(&resolved(&reference)?),
            Event::Eof => {
                let unclosed =
                    |open: &String| Err(malformed(format!("the file ends inside <{}>", printable(open))));
                return path.last().map_or(Ok(false), unclosed);
            }
            _ => {}
        }
        Ok(true)
    };
    loop {
        match step(&mut reader) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(problem) => {
                let Placed { line, column, .. } = reader.get_ref();
                return Err(problem.at(format_args!("line {line}, column {column}")));
            }
        }
    }
}

fn resolved(reference: &BytesRef<'_>) -> Result<String, Problem> {
    let name = reference.xml10_content();
    match reference.resolve_char_ref() {
        Ok(None) => resolve_xml_entity(&name).map(str::to_owned).ok_or_else(|| unknown_entity(&name)),
        // Runners write what a test prints, whether or not XML allows it.
        character => Ok(character.ok().flatten().unwrap_or(char::REPLACEMENT_CHARACTER).into()),
    }
}

fn unknown_entity(name: &str) -> Problem {
    Problem::new(
        format!("the entity {} is not XML's own, and whytest loads no DTD", quoted(name)),
        "Put its text in its place.",
    )
}

fn problem(error: &Error) -> Problem {
    match error {
        Error::Io(error) => unreadable(error),
        Error::Encoding(_) => not_utf8(),
        Error::Escape(quick_xml::escape::EscapeError::UnrecognizedEntity(_, name)) => unknown_entity(name),
        _ => malformed(format!(
            "not valid XML: {}",
            printable(&error.to_string()).chars().take(300).collect::<String>()
        )),
    }
}

/// Text that knows how far it has been read.
struct Placed {
    text: BufReader<LimitedReader<Text>>,
    line: usize,
    column: usize,
}

impl Read for Placed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Placed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        for &byte in self.text.buffer().iter().take(count) {
            self.line += usize::from(byte == b'\n');
            self.column = if byte == b'\n' { 0 } else { self.column + 1 };
        }
        self.text.consume(count);
    }
}
