//! What stands before a trace on its line: a number, a bullet or the test's name.

use rustc_hash::FxHashSet;

use crate::import::input::Head;

/// A label has at most so many words.
pub(super) const MOST_WORDS: usize = 12;

pub(super) enum Label {
    None,
    /// From `3.` or `(3)`.
    Number(u64),
    Name(String),
}

/// `#1` is a number.
pub(super) fn is_a_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub(super) fn is_an_end(word: &str) -> bool {
    matches!(word, "r" | "x")
}

/// The events of a word such as `ACGrrrx`, in which each method is a capital and perhaps a number.
pub(super) fn unspaced(word: &str) -> Option<Vec<&str>> {
    let is_unspaced = word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(['r', 'x'])
        && word.len() > 2
        && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'r' | b'x'));
    if !is_unspaced {
        return None;
    }
    let starts: Vec<usize> =
        word.match_indices(char::is_alphabetic).map(|found| found.0).chain([word.len()]).collect();
    Some(starts.windows(2).map(|pair| &word[pair[0]..pair[1]]).collect())
}

/// `1.`, `(2)`, `[3]`, `b)`, `iv.`, `⑤` or a bullet, and what follows it in the same word.
fn numbering(word: &str) -> Option<(Label, &str)> {
    if matches!(word, "-" | "*" | "+" | "•" | "–") {
        return Some((Label::None, ""));
    }
    if let Some(circled @ '①'..='⑳') = word.chars().next() {
        return Some((Label::Number(u64::from(circled) - u64::from('①') + 1), &word[circled.len_utf8()..]));
    }
    let inner = word.trim_start_matches(['(', '[', '（']);
    let (mark, rest) = inner.split_once(['.', ')', ']', '、', '）', '．'])?;
    let rest = rest.trim_start_matches([')', ':', '.']);
    let is_a_letter = mark.len() == 1 || mark.chars().all(|c| "ivxIVX".contains(c));
    match mark.parse() {
        // `1.2` and `1.2.` number a section's traces.
        Ok(_) if !rest.is_empty() && rest.chars().all(|c| c.is_ascii_digit() || c == '.') => {
            Some((Label::None, ""))
        }
        Ok(number) if !rest.starts_with(char::is_numeric) => Some((Label::Number(number), rest)),
        Err(_) if is_a_letter && !mark.is_empty() && rest.is_empty() => Some((Label::None, "")),
        _ => None,
    }
}

/// `t1`, `TC-2`, `trace3` or a bare number.
pub(super) fn is_numbered(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let known = ["", "t", "tc", "tr", "test", "testcase", "case", "trace", "run"];
    stem.len() < word.len() && known.contains(&stem.trim_end_matches(['_', '-', ' ']).to_lowercase().as_str())
}

/// How a file labels its lines when no sign, such as a colon, ends the label.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LabelLayout {
    Unlabelled,
    /// The words before the line's one tab.
    BeforeTab,
    /// So many words, as in `t1 A r` and `Test 1 A r`.
    Words(usize),
    /// Each line starts with a word of its own that no `r` ends, which may be a label or a call.
    Ambiguous,
}

impl LabelLayout {
    pub fn of(head: &Head) -> Self {
        let is_a_run = |line: &&str| {
            !is_a_comment(line)
                && line.split_whitespace().any(|word| is_an_end(word) || unspaced(word).is_some())
        };
        let lines: Vec<&str> = head.lines().filter(is_a_run).take(100).collect();
        let has_one_tab = |line: &&str| {
            line.split_once('\t')
                .is_some_and(|(_, rest)| !rest.trim().contains('\t') && rest.trim().len() > 1)
        };
        let runs: Vec<Vec<&str>> = lines.iter().map(|line| line.split_whitespace().collect()).collect();
        let is_never_ended = |words: &[&str]| {
            let mut depth = 0;
            words.iter().take_while(|&&word| word != "x").all(|&word| {
                depth += if word == "r" { -1 } else { 1 };
                depth > 0
            })
        };
        if lines.iter().all(has_one_tab) && runs.iter().all(|words| is_never_ended(words)) {
            return Self::BeforeTab;
        }
        if runs.iter().all(|words| {
            words.len() > 2
                && words[1].parse::<u32>().is_ok()
                && is_numbered(&words[..2].concat())
                && is_never_ended(&words[1..])
                && words[0].starts_with(char::is_alphabetic)
        }) {
            return Self::Words(2);
        }
        if !runs.iter().all(|words| is_never_ended(words)) {
            return Self::Unlabelled;
        }
        let firsts: FxHashSet<&str> = runs.iter().map(|words| words[0]).collect();
        let is_called = runs.iter().flat_map(|words| &words[1..]).any(|word| firsts.contains(word));
        // Numbers may be the methods themselves.
        let are_numbers =
            runs.iter().all(|words| words.iter().take(2).all(|word| word.parse::<u32>().is_ok()));
        if is_called {
            Self::Unlabelled
        } else if !are_numbers && firsts.iter().all(|word| is_numbered(word)) {
            Self::Words(1)
        } else if firsts.len() == runs.len() && runs.len() > 1 {
            Self::Ambiguous
        } else {
            Self::Unlabelled
        }
    }
}

/// Takes the label off the first words of a line. `tab` counts those before a tab.
pub(super) fn take_label(words: &mut Vec<String>, tab: Option<usize>, layout: LabelLayout) -> Label {
    let (mut label, mut has_numbering) = (Label::None, false);
    if let Some((number, rest)) = words.first().and_then(|word| numbering(word)) {
        (label, has_numbering) = (number, true);
        words[0] = rest.to_owned();
    }
    let mut length = match layout {
        LabelLayout::BeforeTab => tab.unwrap_or(0),
        LabelLayout::Words(count) if !has_numbering => count.min(words.len()),
        _ => 0,
    };
    let mut after = String::new();
    for (index, word) in
        words.iter_mut().enumerate().take_while(|(index, word)| *index == 0 || !is_an_end(word))
    {
        let is_a_sign = index > 0 && matches!(&**word, "=" | "->" | "=>" | "→" | "-" | "–" | "|" | ":=");
        let split = word
            .split_once([':', '=', '：', ',', ';'])
            .filter(|parts| is_numbered(parts.0) && !parts.1.starts_with(':'));
        let (name, rest) = match (word.strip_suffix([':', '：']), split) {
            _ if is_a_sign => ("", ""),
            (Some(name), _) => (name, ""),
            (None, Some(parts)) if index == 0 => parts,
            _ => continue,
        };
        (*word, after, length) = (name.to_owned(), rest.to_owned(), index + 1);
        break;
    }
    let name = words.drain(..length).collect::<Vec<_>>().join(" ").trim().to_owned();
    words.insert(0, after);
    words.retain(|word| !word.is_empty());
    match name.parse() {
        _ if name.is_empty() => label,
        Ok(number)
            if layout != LabelLayout::Unlabelled
                && layout != LabelLayout::Ambiguous
                && !has_numbering
                && !name.starts_with('0') =>
        {
            Label::Number(number)
        }
        _ => Label::Name(name),
    }
}
