//! Lists of what each test covers, as prioritization studies publish them: row N is test N.

use rustc_hash::FxHashMap;

use super::scanner::Scanner;
use super::table::unit_named_in;
use super::{Format, ReadResult, Refusal};
use crate::import::input::{Head, Text, stem};
use crate::import::reports::{NameForm, Reports};
use crate::model::suite::Unit;
use crate::store::Problem;
use crate::util::text::{counted, printable, quoted};

pub(super) const FORMAT: Format = Format { name: "row lists", recognises, read };

fn recognises(head: &Head) -> bool {
    let is_numbers =
        |line: &str| line.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    let start = head.lines().take(3);
    start.clone().all(is_numbers)
        && (start.clone().count() > 1 || start.take(1).any(|line| line.contains(' ')))
}

fn read(head: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    refuse_a_matrix(head)?;
    let name = stem(reports.input_name());
    let named = unit_named_in(name).or(name.to_lowercase().contains("cov").then_some(Unit::Line));
    if named.is_none() {
        const REMEDY: &str =
            "If row N lists what test N covers, put line, function or branch in the file's name.";
        if !head.is_named {
            return Err(Refusal::Unusable(Problem::new("nothing says what these numbers are", REMEDY)));
        }
        reports.warn("nothing says what these numbers are, so they are read as lines.".into(), REMEDY);
    }
    let unit = named.unwrap_or(Unit::Line);
    let (mut scanner, mut tests) = (Scanner::new(text), Vec::new());
    // Each id's place, and the last row that has it.
    let mut entities: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    while let Some((row, word)) = scanner.next_word()? {
        if word.is_empty() {
            continue;
        }
        let Ok(id) = word.parse() else {
            let problem = Problem::new(
                format!("{} is no number", quoted(word)),
                "A row lists the numbers of what one test covers.",
            );
            return Err(scanner.place(problem).into());
        };
        // An empty row is a test that covers nothing.
        for number in tests.len() + 1..=row {
            tests.push(reports.test(NameForm::Label, &number.to_string())?);
        }
        let place = match entities.get(&id) {
            Some(&(_, last)) if last == row => continue,
            Some(&(place, _)) => place,
            None if unit == Unit::Method => reports.method(NameForm::Label, None, &id.to_string())?,
            None => reports.named_point(unit, &id.to_string())? as usize,
        };
        entities.insert(id, (place, row));
        let test = &mut reports.tests[tests[row - 1]];
        if unit == Unit::Method { test.calls.push(place) } else { test.covers.push(place as u32) }
    }
    if let Some(&(.., other)) = reports.row_lists.iter().find(|list| list.0 == unit || list.1 != tests.len())
    {
        let what = format!(
            "its rows are other tests than those of {}, with the same numbers",
            printable(&reports.inputs[other])
        );
        return Err(Problem::new(what, "Import one program's files at a time.").into());
    }
    reports.row_lists.push((unit, tests.len(), reports.input()));
    Ok(vec![counted(tests.len(), "test"), counted(entities.len(), unit.noun())])
}

fn refuse_a_matrix(head: &Head) -> Result<(), Problem> {
    let rows = head.lines().take(20).map(str::split_ascii_whitespace);
    let is_wide = rows.clone().all(|row| row.count() > 2);
    if is_wide && rows.flatten().all(|cell| matches!(cell, "0" | "1")) {
        let remedy =
            "Add a first row that names the chains or faults, and a first column that names the tests.";
        return Err(Problem::new("this looks like a matrix of 0 and 1 with no header", remedy).at("line 1"));
    }
    Ok(())
}
