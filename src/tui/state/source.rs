//! A method's source: as it was recorded, or else as the file that the dataset names has it.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

use crate::model::suite::{Suite, Unit};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::highlight::highlight;
use crate::util::ids::{ChainId, MethodId};
use crate::workspace::origin::Origin;

/// No more of a file is read than this.
const MOST_BYTES: u64 = 1 << 24;

pub(in crate::tui) struct MethodSource {
    pub method: MethodId,
    /// Each line with its number. Empty if the source is not available.
    pub lines: Vec<(u32, Phrase)>,
    /// The method's chains, with the uncovered ones first.
    pub chains: Vec<ChainId>,
}

impl MethodSource {
    pub fn load(suite: &Suite, origin: &Origin, method: MethodId) -> Self {
        let mut chains = suite.chains_of[method].to_vec();
        chains.sort_by_key(|&chain| !suite.covered_by[chain].is_empty());
        Self { method, lines: read(suite, origin, method).unwrap_or_default(), chains }
    }

    /// A line behind its gutter, which marks the ends of the chosen chain, and the uses that no test reaches.
    pub fn line(&self, suite: &Suite, index: usize, chosen: Option<ChainId>) -> Phrase {
        let ((number, code), chosen) = (&self.lines[index], chosen.map(|chain| &suite.chains[chain]));
        let ends = chosen
            .map_or([false; 2], |chain| [chain.def_line, chain.use_line].map(|line| line == Some(*number)));
        let role = match ends {
            [true, true] => "both",
            [true, false] => "def",
            [false, true] if suite.unit == Unit::Line => "line",
            [false, true] => "use",
            [false, false] => "",
        };
        let mut uncovered = self.chains.iter().take_while(|&&chain| suite.covered_by[chain].is_empty());
        let gap =
            if uncovered.any(|&chain| suite.chains[chain].use_line == Some(*number)) { "×" } else { " " };
        let variable = if role.is_empty() { None } else { chosen.and_then(|chain| chain.var.as_deref()) };
        let digits = self.lines[self.lines.len() - 1].0.to_string().len();
        let label = match role {
            "" => number.to_string().dim(),
            role => role.tone(Tone::Changed).bold(),
        };
        let code = variable.map_or_else(|| code.clone(), |variable| with_marked(code, variable));
        phrase_of![label.right_aligned(digits.max(4)), gap.tone(Tone::Bad).bold(), " ", code]
    }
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

fn read(suite: &Suite, origin: &Origin, method: MethodId) -> Option<Vec<(u32, Phrase)>> {
    let method = &suite.methods[method];
    let ((first, last), path, mut bytes) = (method.lines?, method.file.as_ref()?, Vec::new());
    let text = match suite.recording.source(path) {
        Some(text) => text.into(),
        None => {
            let file = std::fs::File::open(origin.source_file(path)?).ok()?;
            DecodeReaderBytes::new(file.take(MOST_BYTES)).read_to_end(&mut bytes).ok()?;
            String::from_utf8_lossy(&bytes)
        }
    };
    let numbered =
        (1..=last).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(number, _)| *number >= first);
    let (numbers, lines): (Vec<_>, Vec<_>) =
        numbered.map(|(number, line)| (number, line.trim_end().replace('\t', "    "))).unzip();
    let indent = " ".repeat(lines.first()?.len() - lines[0].trim_start_matches(' ').len());
    let code: Vec<_> = lines.iter().map(|line| line.strip_prefix(&indent).unwrap_or(line)).collect();
    Some(numbers.into_iter().zip(highlight(path, &code.join("\n"))).collect())
}
