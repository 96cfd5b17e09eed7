//! Reads the text of one cell: its words, the stem of a label such as `t3`, and words for totals.

use std::borrow::Cow;

use super::numbers::plain_number;
use crate::store::Problem;

/// The text in lower case, with letters and digits only.
pub(super) fn normalized(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a text, in lower case. `runTime_ms` has three.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in text.chars() {
        if c.is_alphabetic() {
            match words.last_mut() {
                Some(word) if last.is_alphabetic() && !(last.is_lowercase() && c.is_uppercase()) => {
                    word.extend(c.to_lowercase());
                }
                _ => words.push(c.to_lowercase().collect()),
            }
        }
        last = c;
    }
    words
}

/// What stands before the number in a label such as `t3`, `F12` or `DU 4`, as `normalized` gives it.
pub(super) fn label_stem(label: &str) -> Option<String> {
    let stem = label.trim_end_matches(char::is_numeric);
    let is_plain = stem.chars().all(|c| c.is_alphabetic() || " _-#".contains(c));
    (is_plain && stem.len() < label.len()).then(|| normalized(stem)).filter(|stem| !stem.is_empty())
}

/// Whether a label is ordinary words, such as `flaky` or `Lines hit`, and unlike `a`, `du1` or `Cart.add`.
pub(super) fn is_plain_words(label: &str) -> bool {
    label.len() > 2 && label.chars().all(|c| c.is_alphabetic() || " ?".contains(c))
}

/// A spreadsheet may save the name `3` as `3.0` or `3.00E+00`.
pub(super) fn name(cell: &str) -> Result<Cow<'_, str>, Problem> {
    if ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].contains(&cell) {
        return Err(Problem::new(
            format!("{cell} is a spreadsheet's error, not a name"),
            "Correct the formula.",
        ));
    }
    let is_formatted = cell.starts_with(char::is_numeric) && (cell.contains(['.', '+']) || !cell.is_ascii());
    if is_formatted
        && let Some(number) = plain_number(cell)
        && number.fract() == 0.0
        && number < 1e15
    {
        return Ok(number.to_string().into());
    }
    Ok(cell.into())
}

pub(super) const SUMS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "σ",
    "∑",
    "gesamt",
    "summe",
    "totale",
    "totaal",
    "somme",
    "suma",
    "итого",
    "всего",
    "合计",
    "总计",
    "小计",
    "总数",
    "合計",
    "합계",
];
const STATISTICS: &[&str] = &[
    "average",
    "avg",
    "mean",
    "median",
    "min",
    "minimum",
    "max",
    "maximum",
    "count",
    "all",
    "overall",
    "stdev",
    "stddev",
    "std",
    "percent",
    "percentage",
    "coverage",
    "score",
    "平均",
    "平均值",
];

/// Whether a label is a word for a total, or a phrase such as `Total faults` or `No. of tests`.
/// `sum adds` and `test_total` may well be tests.
pub(super) fn is_a_total_label(label: &str) -> bool {
    if label.len() > 40 || label.contains("()") {
        return false;
    }
    let label = label.to_lowercase();
    let trimmed = label.split_whitespace().map(|word| word.trim_matches(|c| "():.%*=,".contains(c)));
    let words: Vec<&str> = trimmed.filter(|word| !word.is_empty()).collect();
    let is_counted = |word: &&str| {
        const OTHERS: &[&str] = &[
            "of", "per", "by", "tests", "faults", "mutants", "chains", "lines", "branches", "methods",
            "covered", "detected", "killed", "time", "dev", "row", "hits",
        ];
        [OTHERS, SUMS, STATISTICS].iter().any(|known| known.contains(word)) || word.parse::<u32>().is_ok()
    };
    match words[..] {
        ["grand" | "sub", "total"] => true,
        ["no" | "number" | "#", "of", ref rest @ ..] => rest.iter().all(is_counted),
        [first, ref rest @ ..] => {
            (SUMS.contains(&first) || STATISTICS.contains(&first)) && rest.iter().all(is_counted)
        }
        [] => false,
    }
}

/// Unlike `sum` or `max`, which may be methods, such a header is that of totals whatever is under it.
pub(super) fn is_a_total(header: &str) -> bool {
    is_a_total_label(header) && (header == "total" || !header.bytes().all(|byte| byte.is_ascii_lowercase()))
}
