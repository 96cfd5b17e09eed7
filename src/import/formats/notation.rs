//! Traces as text, one run to a line: `A C G r r r x`, or `t1: A C G r r r x`.
//!
//! A name is a call, `r` is a return, and `x` is the program's exit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{
    Label, LabelLayout, MOST_WORDS, is_a_comment, is_an_end, is_numbered, take_label, unspaced,
};
use super::scanner::Scanner;
use super::{Format, ReadResult};
use crate::grammar::{Event, GrammarError};
use crate::import::input::{Head, Text};
use crate::import::name_lists::LeftOut;
use crate::import::reports::{MethodRef, NameForm, Reports, TestRef};
use crate::import::spool::packed;
use crate::store::Problem;
use crate::util::ids::{Id, MethodId};
use crate::util::limits::MAX_CALL_DEPTH;
use crate::util::text::{counted, quoted, thousands};

pub(super) const FORMAT: Format = Format { name: "traces", recognises, read };

/// Prose and code have an `r` or an `x` here and there. Traces are full of them.
fn recognises(head: &Head) -> bool {
    let runs = head.lines().filter(|line| !is_a_comment(line));
    let words = runs.clone().flat_map(str::split_ascii_whitespace);
    let ends = words.clone().filter(|word| is_an_end(word)).count();
    let is_closed = |run: &&str| {
        let last = run.rsplit([' ', '\t', ':']).next().unwrap_or(run);
        (is_an_end(last) && last != *run) || unspaced(last).is_some_and(|events| events.contains(&"r"))
    };
    let closed = runs.clone().filter(is_closed).count();
    let start = head.text.trim_start();
    let is_numbered = start
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .is_some_and(|parts| parts.0.parse::<u32>().is_ok());
    let starts_well =
        |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || "_<~$/#([（-*+•–".contains(c));
    (head.is_plain_text() || is_numbered)
        && ends + closed > 0
        && words.clone().take(1).all(starts_well)
        && (ends * 4 >= words.count() || closed * 2 >= runs.count())
}

struct Run {
    test: TestRef,
    line: usize,
    start: u64,
    depth: u32,
    last: Option<Event>,
    /// A call right after an exit. If no return or exit follows, it was a stray word and is refused.
    trailing: Option<MethodId>,
}

struct Reader<'a> {
    reports: &'a mut Reports,
    methods: FxHashMap<String, MethodRef>,
    run: Option<Run>,
    runs: usize,
    layout: LabelLayout,
    /// The words of the first lines that return or exit, which tell a trace with neither from a heading.
    known: FxHashSet<&'a str>,
    /// A label with no trace after it. It may be that of the next line.
    lone: Option<Label>,
    left_out: LeftOut,
}

/// A line's first words, among which its label is.
#[derive(Default)]
struct Start {
    line: usize,
    words: Vec<String>,
    /// How many stand before a tab.
    tab: Option<usize>,
}

impl Start {
    fn note_tab(&mut self, scanner: &Scanner) {
        if scanner.is_at_a_tab() && !self.words.is_empty() {
            self.tab.get_or_insert(self.words.len());
        }
    }
}

fn read(head: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (mut scanner, mut comment, first_event) = (Scanner::new(text), 0, reports.events.len());
    let runs = head.lines().map(str::split_ascii_whitespace).filter(|words| words.clone().any(is_an_end));
    let mut reader = Reader {
        reports,
        methods: FxHashMap::default(),
        run: None,
        runs: 0,
        layout: LabelLayout::of(head),
        known: runs.flatten().collect(),
        lone: None,
        left_out: LeftOut::default(),
    };
    let mut start = Start::default();
    while let Some((line, word)) = scanner.next_word()? {
        if line != start.line {
            reader.start_run(std::mem::replace(&mut start, Start { line, ..Start::default() }))?;
        }
        if word.is_empty() || line == comment {
            start.note_tab(&scanner);
            continue;
        }
        let number = word.strip_prefix('#').map(|rest| rest.trim_end_matches([':', '.']));
        if let Some(number) = number.filter(|number| start.words.is_empty() && number.parse::<u32>().is_ok())
        {
            start.words.push(format!("{number}."));
        } else if number.is_some() {
            comment = line;
        } else if reader.run.as_ref().is_some_and(|run| run.line == line) {
            reader.event(word).map_err(|problem| scanner.place(problem))?;
        } else {
            start.words.push(word.to_owned());
            start.note_tab(&scanner);
            if start.words.len() > MOST_WORDS {
                reader.start_run(std::mem::replace(&mut start, Start { line, ..Start::default() }))?;
            }
        }
    }
    reader.start_run(start)?;
    reader.end_lone_label()?;
    reader.end_run()?;
    if let Some(lines) = reader.left_out.sentence() {
        reader.reports.warn(
            format!("not understood, and left out: {lines}."),
            "End a trace with x, and start a comment with #.",
        );
    }
    let events = reader.reports.events.len() - first_event;
    Ok(vec![counted(reader.runs, "run"), counted(reader.methods.len(), "method"), counted(events, "event")])
}

impl Reader<'_> {
    fn start_run(&mut self, start: Start) -> Result<(), Problem> {
        let line = start.line;
        if !start.words.is_empty() {
            self.end_run()?;
        }
        self.read_start(start).map_err(|problem| problem.at(format_args!("line {line}")))
    }

    fn read_start(&mut self, Start { line, mut words, tab }: Start) -> Result<(), Problem> {
        if words.is_empty() {
            return Ok(());
        }
        let (is_whole, text) = (words.len() <= MOST_WORDS, words.join(" "));
        let has_events = words.iter().any(|word| is_an_end(word) || unspaced(word).is_some());
        let mut label = take_label(
            &mut words,
            tab,
            if has_events || !is_whole { self.layout } else { LabelLayout::Unlabelled },
        );
        if words.is_empty() {
            self.end_lone_label()?;
            self.lone = Some(label);
            return Ok(());
        }
        let is_a_tests = matches!(&label, Label::Name(name) if is_numbered(name) || name.starts_with("test"));
        if is_whole
            && !has_events
            && !is_a_tests
            && !words.iter().all(|word| self.known.contains(word.as_str()))
        {
            self.left_out.add(|| format!("line {line} ({})", quoted(&text)));
            return Ok(());
        }
        match (&label, self.lone.take()) {
            (Label::None, Some(Label::Name(heading))) if heading.ends_with('s') => {
                self.left_out.add(|| quoted(&heading))
            }
            (Label::None, Some(above)) => label = above,
            (Label::None, None)
                if self.layout == LabelLayout::Ambiguous && self.runs == 0 && text == words.join(" ") =>
            {
                let what = format!(
                    "each line's first word, such as {}, is read as a call that never returns.",
                    quoted(&words[0])
                );
                self.reports.warn(what, "If it names the test, put a colon after it.");
            }
            (_, above) => {
                self.lone = above;
                self.end_lone_label()?;
            }
        }
        self.open_run(line, &label)?;
        let Some(pieces) = words.iter().map(|word| unspaced(word)).collect::<Option<Vec<_>>>() else {
            for word in &words {
                self.event(word)?;
            }
            return Ok(());
        };
        // The papers print all traces as one word.
        for event in pieces.into_iter().flatten() {
            if matches!(label, Label::None)
                && self.run.as_ref().is_some_and(|run| run.last == Some(Event::Exit))
            {
                self.open_run(line, &label)?;
            }
            self.event(event)?;
        }
        Ok(())
    }

    /// Ends a label that no trace followed: it names a test that calls nothing.
    fn end_lone_label(&mut self) -> Result<(), Problem> {
        match self.lone.take() {
            Some(Label::Name(heading)) if self.runs == 0 && !is_numbered(&heading) => {
                self.left_out.add(|| quoted(&heading))
            }
            Some(Label::None) | None => {}
            Some(label) => self.open_run(0, &label)?,
        }
        Ok(())
    }

    fn open_run(&mut self, line: usize, label: &Label) -> Result<(), Problem> {
        self.end_run()?;
        self.runs += 1;
        let test = match label {
            Label::Name(name) => self.reports.test(NameForm::Label, name)?,
            Label::Number(number) => self.reports.test(NameForm::Line, &format!("t{number}"))?,
            Label::None => self.reports.test(NameForm::Line, &format!("t{}", self.runs))?,
        };
        self.run =
            Some(Run { test, line, start: self.reports.events.len(), depth: 0, last: None, trailing: None });
        Ok(())
    }

    fn event(&mut self, word: &str) -> Result<(), Problem> {
        let event = match word {
            "r" => Event::Return,
            "x" => Event::Exit,
            "=" | ":" | "->" | "=>" | "→" | "-" | "–" | "..." | "…" => {
                return Err(Problem::new(
                    format!("{word} is no method"),
                    "To name a line's test, start it like `t1: A r`.",
                ));
            }
            name => Event::Call(MethodId::new(self.method(name)?)),
        };
        let Some(run) = &mut self.run else { return Ok(()) };
        let position = self.reports.events.len() - run.start + 1;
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
        run.trailing = match (run.last, event) {
            (Some(Event::Exit), Event::Call(method)) => Some(method),
            (_, Event::Call(_)) => run.trailing,
            _ => None,
        };
        run.last = Some(event);
        self.reports.events.push(packed(event))
    }

    fn method(&mut self, name: &str) -> Result<MethodRef, Problem> {
        if let Some(&method) = self.methods.get(name) {
            return Ok(method);
        }
        crate::store::require_spaces(name)?;
        let method = self.reports.method(NameForm::Label, None, name)?;
        self.methods.insert(name.into(), method);
        Ok(method)
    }

    fn end_run(&mut self) -> Result<(), Problem> {
        let Some(run) = self.run.take() else { return Ok(()) };
        if let Some(method) = run.trailing {
            let what = format!(
                "{} follows the last x, and nothing ends it",
                quoted(&self.reports.methods[method.index()].name)
            );
            let remedy = "Put a test's name first and a remark after #, or end the run with x.";
            return Err(Problem::new(what, remedy).at(format_args!("line {}", run.line)));
        }
        if run.last != Some(Event::Exit) {
            self.reports.events.push(packed(Event::Exit))?;
        }
        let events = run.start..self.reports.events.len();
        self.reports.tests[run.test].traced_runs.push((0.0, events));
        Ok(())
    }
}
