//! Traces in the papers' notation, a run to a line: `A C G r r r x`, or `t1: A C G r r r x`.

use rustc_hash::FxHashMap;

use super::scanner::Scanner;
use super::{Format, Reading};
use crate::dataset::Problem;
use crate::grammar::{Event, GrammarError};
use crate::ids::{Id, MethodId};
use crate::import::facts::{Facts, MethodRef, Style, TestRef};
use crate::import::input::{Head, Text};
use crate::import::spool::packed;
use crate::limits::MAX_CALL_DEPTH;
use crate::text::{counted, thousands};

pub(super) const FORMAT: Format = Format { name: "traces", recognises, read };

/// Prose and code have an `r` or an `x` here and there. Traces are full of them.
fn recognises(head: &Head) -> bool {
    let runs = head.lines().filter(|line| !line.starts_with('#'));
    let words = runs.clone().flat_map(str::split_ascii_whitespace);
    let ends = words.clone().filter(|word| matches!(*word, "r" | "x")).count();
    let is_a_name = |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || "_<~$/".contains(c));
    let closed = runs.clone().filter(|run| run.ends_with(" x") || run.ends_with(" r")).count();
    let is_a_document = head.text.trim_start().starts_with(['<', '{', '[']) || head.bytes.contains(&0);
    ends > 0
        && !is_a_document
        && words.clone().take(1).all(is_a_name)
        && (ends * 4 >= words.count() || closed * 2 >= runs.count())
}

struct Run {
    test: TestRef,
    line: usize,
    start: u64,
    depth: u32,
    last: Option<Event>,
}

struct Reader<'a> {
    facts: &'a mut Facts,
    methods: FxHashMap<String, MethodRef>,
    run: Option<Run>,
    runs: usize,
}

fn read(_: &Head, text: Text, facts: &mut Facts) -> Reading {
    let (mut scanner, mut comment, start) = (Scanner::new(text), 0, facts.events.len());
    let mut reader = Reader { facts, methods: FxHashMap::default(), run: None, runs: 0 };
    while let Some((line, word)) = scanner.next_word()? {
        if word.starts_with('#') {
            comment = line;
        } else if !word.is_empty() && line != comment {
            reader.word(line, word).map_err(|problem| scanner.place(problem))?;
        }
    }
    reader.end_run()?;
    let events = reader.facts.events.len() - start;
    Ok(vec![counted(reader.runs, "run"), counted(reader.methods.len(), "method"), counted(events, "event")])
}

impl Reader<'_> {
    fn word(&mut self, line: usize, word: &str) -> Result<(), Problem> {
        if self.run.as_ref().is_none_or(|run| run.line != line) {
            self.end_run()?;
            self.runs += 1;
            let label = word.strip_suffix(':').filter(|label| !label.is_empty());
            let test = match label {
                Some(label) => self.facts.test(Style::Label, label)?,
                None => self.facts.test(Style::Line, &format!("t{}", self.runs))?,
            };
            self.run = Some(Run { test, line, start: self.facts.events.len(), depth: 0, last: None });
            if label.is_some() {
                return Ok(());
            }
        }
        let event = match word {
            "r" => Event::Return,
            "x" => Event::Exit,
            "=" | ":" | "->" => {
                return Err(Problem::new(
                    format!("{word} is no method"),
                    "To name a line's test, start it like `t1: A r`.",
                ));
            }
            name => Event::Call(MethodId::new(self.method(name)?)),
        };
        let Some(run) = &mut self.run else { return Ok(()) };
        let position = self.facts.events.len() - run.start + 1;
        let refuse = |error: GrammarError, remedy| {
            Problem::new(error.to_string(), remedy).at(format_args!("position {}", thousands(position)))
        };
        run.depth = match event {
            Event::Return if run.depth == 0 => {
                return Err(refuse(
                    GrammarError::UnmatchedReturn,
                    "Remove this return, or add the call that it ends.",
                ));
            }
            Event::Call(_) if run.depth == MAX_CALL_DEPTH => {
                return Err(refuse(GrammarError::TooDeep, "Check that the trace holds its returns."));
            }
            Event::Call(_) => run.depth + 1,
            Event::Return => run.depth - 1,
            Event::Exit => 0,
        };
        run.last = Some(event);
        self.facts.events.push(packed(event))
    }

    fn method(&mut self, name: &str) -> Result<MethodRef, Problem> {
        if let Some(&method) = self.methods.get(name) {
            return Ok(method);
        }
        crate::dataset::require_spaces(name)?;
        let method = self.facts.method(Style::Label, None, name)?;
        self.methods.insert(name.into(), method);
        Ok(method)
    }

    fn end_run(&mut self) -> Result<(), Problem> {
        let Some(run) = self.run.take() else { return Ok(()) };
        if run.last != Some(Event::Exit) {
            self.facts.events.push(packed(Event::Exit))?;
        }
        let events = run.start..self.facts.events.len();
        self.facts.tests[run.test].runs.push((0.0, events));
        Ok(())
    }
}
