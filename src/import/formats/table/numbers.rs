//! Numbers as people write them, with a decimal point or a decimal comma.

use crate::store::Problem;
use crate::util::text::quoted;

/// Parses a number that is 0 or more and has no thousands separator.
pub(super) fn plain_number(cell: &str) -> Option<f64> {
    let plain = |c: char| match c {
        ',' => '.',
        '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
        _ => c,
    };
    let number: f64 = cell.chars().map(plain).collect::<String>().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// The number, if `text` has its thousands grouped by `separator`.
fn grouped(text: &str, separator: char) -> Option<f64> {
    let decimal = |c| matches!(c, '.' | ',') && c != separator;
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, "0"));
    let (first, rest) = whole.split_once(separator)?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(separator).all(|group| group.len() == 3);
    let digits = whole.replace(separator, "");
    if !is_grouped || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    plain_number(&format!("{digits}.{fraction}"))
}

fn any_grouped(text: &str) -> Option<f64> {
    [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']
        .into_iter()
        .find_map(|separator| grouped(text, separator))
}

/// Whether a number can only be read with a decimal comma, as `20,5` can and `1,500` cannot.
pub(super) fn has_decimal_comma(text: &str) -> bool {
    text.contains(',') && grouped(text, ',').is_none() && plain_number(text).or(any_grouped(text)).is_some()
}

fn ambiguous(text: &str, fraction: f64, whole: f64) -> Problem {
    Problem::new(
        format!("{} is ambiguous: it is {whole} with a thousands separator, or {fraction}", quoted(text)),
        format!("Write {whole} or {fraction}."),
    )
}

/// `is_decimal_comma` is what the rest of the column shows.
pub(super) fn number(text: &str, is_decimal_comma: bool) -> Result<Option<f64>, Problem> {
    match (plain_number(text), any_grouped(text)) {
        (Some(fraction), Some(whole)) if text.contains(',') != is_decimal_comma => {
            Err(ambiguous(text, fraction, whole))
        }
        (plain, grouped) => Ok(plain.or(grouped)),
    }
}

/// The value of a cell in a row or column of totals, such as `1,204`, `3.5 s` or `80%`.
pub(super) fn figure(cell: &str) -> Option<f64> {
    let text = cell.trim_end_matches(|c: char| !c.is_numeric());
    grouped(text, ',').or_else(|| plain_number(text)).or_else(|| any_grouped(text))
}

pub(super) fn count(cell: &str) -> Result<u32, Problem> {
    let is_whole = |number: &f64| f64::from(*number as u32) == *number;
    match (plain_number(cell).filter(is_whole), any_grouped(cell).filter(is_whole)) {
        (Some(small), Some(large)) => Err(ambiguous(cell, small, large)),
        (Some(count), None) => Ok(count as u32),
        (None, Some(count)) if !cell.contains('.') => Ok(count as u32),
        _ => Err(Problem::new(format!("{} is no count", quoted(cell)), "Write a whole number, 0 or more.")),
    }
}
