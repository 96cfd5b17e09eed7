//! A method's source, with how many tests reach each line.

use std::collections::BTreeSet;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

use super::{Explainer, suspect_rank};
use crate::model::names::without_file;
use crate::model::suite::{Suite, Unit};
use crate::model::suspect::Suspect;
use crate::page::{CardSubject, Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::report::highlight::highlight;
use crate::report::lines::{LineReach, line_reach};
use crate::util::ids::{ChainId, MethodId};
use crate::util::text::{agree, counted, thousands};

/// No more of a file is read than this.
const MOST_BYTES: u64 = 1 << 24;

pub(crate) struct SourceLine {
    pub number: u32,
    code: Phrase,
    /// `None` where no statement starts, or where the data cannot tell.
    reach: Option<LineReach>,
    is_edited: bool,
    /// Says that the last run points to it.
    suspicion: Phrase,
}

pub(crate) struct MethodSource {
    pub method: MethodId,
    /// Empty if the source is not available.
    pub lines: Vec<SourceLine>,
    /// The widths of a line's count and of its number.
    widths: [usize; 2],
}

impl Explainer<'_> {
    /// As it was recorded, or else as `file` has it.
    pub fn source(self, method: MethodId, file: Option<impl Read>) -> MethodSource {
        let (suite, path) = (self.suite, self.suite.methods[method].file.as_deref().unwrap_or_default());
        let text = suite.source_of(method).map(str::to_owned).or_else(|| decoded(file?)).unwrap_or_default();
        let bodies =
            crate::language::of_path(path).map(|language| language.bodies(&text)).unwrap_or_default();
        let body = bodies.iter().find(|body| body.name == without_file(suite.method_id(method)));
        let edits = self.edits().into_iter().flat_map(|edits| &edits.list);
        let edited = BTreeSet::from_iter(
            edits.filter(|edit| edit.method == Some(method)).flat_map(|edit| edit.lines()),
        );
        let line = |(number, code)| SourceLine {
            number,
            code,
            reach: line_reach(suite, method, body, number),
            is_edited: edited.contains(&number),
            suspicion: Phrase::default(),
        };
        let lines =
            Vec::from_iter(highlighted(path, &text, suite.methods[method].lines).into_iter().map(line));
        let widest = |width: fn(&SourceLine) -> usize| lines.iter().map(width).max().unwrap_or(0);
        let widths = [widest(|line| line.count().width()), widest(|line| line.number.to_string().len())];
        MethodSource { method, lines, widths }
    }

    /// The page on one line of a method.
    pub fn line_page(self, source: &MethodSource, number: u32) -> Page {
        let (mut page, method) = (Page::default(), self.method(source.method));
        let Some(line) = source.lines.iter().find(|line| line.number == number) else { return page };
        let place = phrase_of![format!("line {number} of "), method];
        let Some(LineReach { tests, shared_work }) = &line.reach else {
            page.text(phrase_of!["The data does not tell which tests reach ", place, "."]);
            page.code(vec![source.line(line)]);
            self.tests_section(&mut page, "The method is run by", self.suite.tests_running(&[source.method]));
            return page;
        };
        let count =
            if tests.is_empty() { "No test".tone(Tone::Bad) } else { counted(tests.len(), "test").bold() };
        let by_itself = (!shared_work.is_empty()).then_some(" directly");
        page.text(phrase_of![
            count,
            agree(tests.len().max(1), " reaches ", " reach "),
            place,
            by_itself,
            "."
        ]);
        page.code(vec![source.line(line)]);
        let rows = self
            .in_ranked_order(Vec::from_iter(tests.iter().copied()))
            .into_iter()
            .map(|test| self.test_row(test));
        page.table([Column::number(""), Column::name(""), Column::number("")], rows);
        if !shared_work.is_empty() {
            page.heading("Also reached, for the tests that rely on it, by");
            page.table([Column::name("")], shared_work.iter().map(|&work| vec![self.work(work)]));
        }
        page
    }

    /// The source with the two ends of a chain marked.
    pub fn chain_lines(self, source: &MethodSource, chain: ChainId) -> Vec<Phrase> {
        let chain = &self.suite.chains[chain];
        let line = |line: &SourceLine| {
            let role = match [chain.def_line, chain.use_line].map(|end| end == Some(line.number)) {
                [true, true] => "both",
                [true, false] => "def",
                [false, true] if self.suite.unit == Unit::Line => "line",
                [false, true] => "use",
                [false, false] => {
                    return phrase_of![
                        line.number.to_string().dim().right_aligned(4),
                        " ",
                        line.code.clone()
                    ];
                }
            };
            let code =
                chain.var.as_deref().map_or_else(|| line.code.clone(), |name| with_marked(&line.code, name));
            phrase_of![role.tone(Tone::Changed).bold().right_aligned(4), " ", code]
        };
        source.lines.iter().map(line).collect()
    }
}

impl SourceLine {
    pub fn is_marked(&self) -> bool {
        self.is_edited || !self.suspicion.is_empty()
    }

    fn count(&self) -> Phrase {
        let Some(LineReach { tests, shared_work }) = &self.reach else { return Phrase::default() };
        let tone = if tests.is_empty() && shared_work.is_empty() { Tone::Bad } else { Tone::Coverage };
        phrase_of![thousands(tests.len()), (!shared_work.is_empty()).then_some("+"), "×"].tone(tone)
    }
}

impl MethodSource {
    /// A line behind its margin.
    pub fn line(&self, line: &SourceLine) -> Phrase {
        let number = Phrase::from(line.number.to_string()).right_aligned(self.widths[1]);
        let number = if !line.suspicion.is_empty() {
            phrase_of![number, "!"].tone(Tone::Bad).bold()
        } else if line.is_edited {
            phrase_of![number, "●"].tone(Tone::Changed).bold()
        } else {
            phrase_of![number.dim(), " "]
        };
        let count = (self.widths[0] > 0).then(|| phrase_of![line.count().right_aligned(self.widths[0]), " "]);
        phrase_of![
            count,
            number.link(CardSubject::Line(self.method, line.number)),
            " ",
            line.code.clone(),
            line.suspicion.clone()
        ]
    }

    /// Marks the lines that are still as they were in the run that has found the suspects.
    pub fn mark(&mut self, suite: &Suite, suspects: &[Suspect]) {
        let file = suite.methods[self.method].file.as_ref();
        for suspect in suspects.iter().filter(|suspect| file == Some(&suspect.place)) {
            let is_its_line = |line: &&mut SourceLine| {
                Some(line.number) == suspect.line
                    && (suspect.is_removed || line.code.plain().trim() == suspect.code)
            };
            if let Some(line) =
                self.lines.iter_mut().find(is_its_line).filter(|line| line.suspicion.is_empty())
            {
                let what = if suspect.is_removed { ", removed above" } else { "" };
                let rank = suspect_rank(suspects, suspect);
                line.suspicion =
                    format!("  ← suspect {rank}{what}, {:.2}", suspect.score).tone(Tone::Bad).bold();
            }
        }
    }

    pub fn add_to(&self, page: &mut Page) {
        page.table([Column::text("")], self.lines.iter().map(|line| vec![self.line(line)]));
    }

    pub fn has_shared_work(&self) -> bool {
        self.lines.iter().any(|line| line.reach.as_ref().is_some_and(|reach| !reach.shared_work.is_empty()))
    }
}

fn decoded(file: impl Read) -> Option<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(file.take(MOST_BYTES)).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Some lines of a file, each with its number, less the indent of the first.
fn highlighted(path: &str, text: &str, span: Option<(u32, u32)>) -> Vec<(u32, Phrase)> {
    let (first, last) = span.unwrap_or_default();
    let numbered =
        (1..=last).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(number, _)| *number >= first);
    let (numbers, lines): (Vec<_>, Vec<_>) =
        numbered.map(|(number, line)| (number, line.trim_end().replace('\t', "    "))).unzip();
    let indent = " ".repeat(lines.first().map_or(0, |line| line.len() - line.trim_start_matches(' ').len()));
    let code = Vec::from_iter(lines.iter().map(|line| line.strip_prefix(&indent).unwrap_or(line)));
    numbers.into_iter().zip(highlight(path, &code.join("\n"))).collect()
}

fn with_marked(code: &Phrase, variable: &str) -> Phrase {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut marked = Phrase::default();
    for piece in &code.0 {
        let (text, mut done) = (piece.text.as_str(), 0);
        let is_code = !matches!(piece.look.tone, Tone::Dim | Tone::Literal);
        for (at, _) in text.match_indices(variable) {
            let end = at + variable.len();
            let is_whole_name =
                !text[..at].ends_with(|c| is_letter(c) || c == '.') && !text[end..].starts_with(is_letter);
            if is_code && is_whole_name {
                marked.push(phrase_of![
                    text[done..at].tone(piece.look.tone),
                    variable.tone(Tone::Changed).bold().inverse()
                ]);
                done = end;
            }
        }
        marked.push(text[done..].tone(piece.look.tone));
    }
    marked
}
