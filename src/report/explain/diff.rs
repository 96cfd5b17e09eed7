//! A diff's lines, as the screen shows them.

use unicode_segmentation::UnicodeSegmentation;

use crate::model::diff::{DiffLine, Sign};
use crate::page::{Phrase, Styled, Tone, phrase_of};

pub(crate) fn diff_lines(diff: &[DiffLine]) -> Vec<Phrase> {
    let digits = diff.iter().map(|line| line.old.max(line.new)).max().unwrap_or(0).to_string().len().max(3);
    let indents = diff.iter().filter(|line| !line.text.trim().is_empty());
    let margin =
        indents.map(|line| line.text.len() - line.text.trim_start_matches(' ').len()).min().unwrap_or(0);
    let lines = diff.iter().enumerate().flat_map(|(index, line)| {
        let (number, sign, tone) = match line.sign {
            Sign::Kept => (line.new, " ", Tone::Plain),
            Sign::Removed => (line.old, "-", Tone::Bad),
            Sign::Added => (line.new, "+", Tone::Good),
        };
        let has_gap = index > 0
            && line.sign == Sign::Kept
            && diff[index - 1].sign == Sign::Kept
            && line.new > diff[index - 1].new + 1;
        let shown = |line: &DiffLine| line.text.get(margin..).unwrap_or("").replace('\t', "    ");
        let text = counterpart(diff, index)
            .map_or_else(|| shown(line).into(), |other| with_difference(&shown(line), &shown(other)));
        let row = phrase_of![
            number.to_string().dim().right_aligned(digits),
            " ",
            phrase_of![sign.bold(), " ", text].tone(tone)
        ];
        has_gap.then(|| "…".dim().right_aligned(digits)).into_iter().chain([row])
    });
    lines.collect()
}

/// The other half of a pair in which exactly one line replaces one line.
fn counterpart(diff: &[DiffLine], index: usize) -> Option<&DiffLine> {
    let sign =
        |index: Option<usize>| index.and_then(|index| diff.get(index)).map_or(Sign::Kept, |line| line.sign);
    let removed = if diff[index].sign == Sign::Added { index.checked_sub(1)? } else { index };
    let signs = [removed.checked_sub(1), Some(removed), Some(removed + 1), Some(removed + 2)].map(sign);
    (signs == [Sign::Kept, Sign::Removed, Sign::Added, Sign::Kept]).then(|| &diff[2 * removed + 1 - index])
}

/// Highlights the words of `text` that differ from `other`.
fn with_difference(text: &str, other: &str) -> Phrase {
    let shared = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum()
    };
    let start = shared(&mut text.split_word_bounds().zip(other.split_word_bounds()));
    let [own, theirs] = [text, other].map(|line| line[start..].split_word_bounds().rev());
    let end = text.len() - shared(&mut own.zip(theirs));
    phrase_of![&text[..start], text[start..end].bold().underlined(), &text[end..]]
}
