//! Times, whose unit may be in the cell, a column beside it, the header, the title or the file's name.

use std::time::Duration;

use super::cells::words;
use super::numbers::{has_decimal_comma, number, plain_number};
use super::sheet::Row;
use crate::import::reports::{Reports, TestRef};
use crate::store::Problem;
use crate::util::limits::MAX_SECONDS;
use crate::util::text::quoted;

/// In nanoseconds.
pub(super) type TimeUnit = u64;

const SECOND: TimeUnit = 1_000_000_000;

fn unit(word: &str) -> Option<TimeUnit> {
    Some(match word {
        "ns" | "nsec" | "nanos" | "nanosecond" | "nanoseconds" => 1,
        "us" | "µs" | "μs" | "usec" | "micros" | "microsecond" | "microseconds" => 1_000,
        "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => 1_000_000,
        "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
        "m" | "min" | "mins" | "minute" | "minutes" => 60 * SECOND,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600 * SECOND,
        "d" | "day" | "days" => 86_400 * SECOND,
        _ => return None,
    })
}

/// Whether a header is that of times, such as `Run time`, `minutes` or `duration_ms`, and the unit that it names.
pub(super) fn unit_of_header(header: &str) -> Option<Option<TimeUnit>> {
    const TIMES: &[&str] =
        &["time", "times", "duration", "durations", "runtime", "elapsed", "walltime", "exectime", "took"];
    const FILLERS: &[&str] = &[
        "test",
        "run",
        "running",
        "exec",
        "execution",
        "wall",
        "clock",
        "cpu",
        "total",
        "avg",
        "average",
        "mean",
        "in",
        "cost",
        "taken",
        "t",
        "hh",
        "mm",
        "ss",
    ];
    if header.contains(|c: char| c.is_ascii_digit() || c == '.') && !header.ends_with(['.', ')']) {
        return None;
    }
    let mut words = words(header);
    // Alone, `h` is as likely the eighth column of a matrix.
    let is_a_letter = header.len() == 1;
    let named = match words.last() {
        Some(word) if !is_a_letter => {
            unit(word).or_else(|| TIMES.iter().find_map(|time| unit(word.strip_prefix(time)?)))
        }
        _ => None,
    };
    if named.is_some() {
        words.pop();
    }
    let has_time = words.iter().any(|word| TIMES.contains(&word.as_str()));
    let is_known = |word: &String| TIMES.contains(&word.as_str()) || FILLERS.contains(&word.as_str());
    ((has_time || named.is_some()) && words.iter().all(is_known)).then_some(named)
}

/// The unit in a title such as `Times in ms`, or in a file's name.
pub(super) fn unit_named_by(text: &str) -> Option<TimeUnit> {
    let words = words(text);
    let (last, others) = words.split_last()?;
    let is_of_times = others.iter().any(|word| word == "in" || unit_of_header(word).is_some());
    if is_of_times && last.len() > 1 { unit(last) } else { None }
}

/// `1h 30 min` as its numbers, each with the letters after it.
fn parts(cell: &str) -> Vec<(&str, &str)> {
    let (mut parts, mut rest) = (Vec::new(), cell);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (letters, after) =
            after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        parts.push((number.trim(), letters));
        rest = after;
    }
    parts
}

/// Reads the cells of one column or row of times.
pub(super) struct Times {
    /// The unit of a bare number. `None` if only some cells name a unit, and no header does.
    unit: Option<TimeUnit>,
    is_decimal_comma: bool,
}

impl Times {
    pub fn new<'a>(
        header: &str,
        named: Option<TimeUnit>,
        sample: impl Iterator<Item = &'a str>,
        reports: &mut Reports,
    ) -> Self {
        let parts: Vec<_> = sample.flat_map(parts).collect();
        let units: Vec<_> = parts.iter().filter_map(|part| unit(&part.1.to_lowercase())).collect();
        if named.is_none() && units.is_empty() && !parts.iter().any(|part| part.0.contains(':')) {
            reports.note(format!("{} names no unit, so it is read as seconds.", quoted(header)));
        }
        Self {
            unit: named.or(units.iter().all(|&unit| unit == SECOND).then_some(SECOND)),
            is_decimal_comma: parts.iter().any(|part| has_decimal_comma(part.0)),
        }
    }

    /// `unit` is the cell of a column of units, or empty.
    pub fn read(
        &self,
        row: &Row,
        column: usize,
        unit: &str,
        test: TestRef,
        reports: &mut Reports,
    ) -> Result<(), Problem> {
        let cell = row.cell(column);
        if matches!(cell, "" | "-") {
            return Ok(());
        }
        let time =
            self.parse(format!("{cell} {unit}").trim_end()).map_err(|problem| row.place(column, problem))?;
        let test = &mut reports.tests[test];
        if test.time.replace(time).is_some_and(|earlier| earlier != time) {
            let problem = Problem::new(
                format!("{} has another time in an earlier row", quoted(&test.name)),
                "Keep one time. If these are two tests, tell them apart in a column headed class, suite or file.",
            );
            return Err(row.place(column, problem));
        }
        Ok(())
    }

    fn parse(&self, cell: &str) -> Result<Duration, Problem> {
        let no_time = || {
            Problem::new(
                format!("{} is no time", quoted(cell)),
                "Write a number, 0 or more, such as 1.5, 200 ms or 3 min.",
            )
        };
        let mut seconds = 0.0;
        if cell.contains(':') {
            let fields: Option<Vec<f64>> = cell.split(':').map(plain_number).collect();
            seconds = match fields.as_deref() {
                Some([hours, minutes, seconds]) => hours * 3600.0 + minutes * 60.0 + seconds,
                Some([_, _]) => {
                    let what = format!(
                        "{} is ambiguous: it is hours and minutes, or minutes and seconds",
                        quoted(cell)
                    );
                    return Err(Problem::new(what, "Write all three, as in 0:01:30."));
                }
                _ => return Err(no_time()),
            };
        } else {
            // The `E` of `1.5E+03` is no unit.
            let parts = if plain_number(cell).is_some() { vec![(cell, "")] } else { parts(cell) };
            for &(text, letters) in &parts {
                let value = number(text, self.is_decimal_comma)?.ok_or_else(no_time)?;
                let unit = match letters {
                    "" if parts.len() == 1 => self.unit.ok_or_else(|| {
                        let what = format!("{} has no unit, though other times have one", quoted(cell));
                        Problem::new(what, "Add its unit, or name one in the header, as in `time (ms)`.")
                    })?,
                    _ => unit(&letters.to_lowercase()).ok_or_else(no_time)?,
                };
                seconds += value * unit as f64 / SECOND as f64;
            }
        }
        if seconds > MAX_SECONDS { Err(no_time()) } else { Ok(Duration::from_secs_f64(seconds)) }
    }
}
