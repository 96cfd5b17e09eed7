//! GZoltar's folder `sfl/txt`. Row N of `matrix.txt` is test N of `tests.csv`, and column N is probe N of `spectra.csv`.

use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::scanner::Scanner;
use super::{Format, ReadResult, count_if_any, jvm, malformed, part_of};
use crate::import::input::{Head, Text};
use crate::import::reports::{
    GzoltarFolder, GzoltarMatrix, GzoltarProbe, MethodRef, NameForm, Reports, TestRef,
};
use crate::model::suite::Outcome;
use crate::store::{DatasetError, Problem};
use crate::util::limits::MAX_SECONDS;
use crate::util::text::{counted, quoted};

const NAME: &str = "GZoltar";

pub(super) const MATRIX: Format = Format { name: NAME, recognises: is_a_matrix, read: read_matrix };

pub(super) const SPECTRA: Format = Format {
    name: NAME,
    recognises: |head| {
        has_header(head, "name") && head.lines().nth(1).is_some_and(|line| line.contains(['$', '#']))
    },
    read: read_spectra,
};

pub(super) const TESTS: Format = Format {
    name: NAME,
    recognises: |head| has_header(head, "name,outcome,runtime,stacktrace"),
    read: read_tests,
};

pub(super) const SCORES: Format = Format {
    name: NAME,
    recognises: |head| {
        has_header(head, "name;suspiciousness_value") || has_header(head, "formula,metric_name,metric_value")
    },
    read: |_, _, _| Ok(vec!["nothing: its scores are left out".into()]),
};

fn has_header(head: &Head, header: &str) -> bool {
    head.lines().next() == Some(header)
}

fn is_a_matrix(head: &Head) -> bool {
    let Some(row) = head.lines().next() else { return false };
    // A row may be longer than the head.
    let is_cut = row.len() > 100_000 && head.lines().nth(1).is_none();
    let bits = row.strip_suffix(['+', '-']).or(is_cut.then_some(row));
    bits.is_some_and(|bits| {
        !bits.is_empty() && bits.split_ascii_whitespace().all(|bit| matches!(bit, "0" | "1"))
    })
}

fn read_matrix(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (mut scanner, mut matrix) = (Scanner::new(text), GzoltarMatrix { width: 0, rows: Vec::new() });
    let (mut hits, mut column, mut hit) = (Vec::new(), 0, FxHashSet::default());
    while let Some((_, word)) = scanner.next_word()? {
        match word {
            "" => {}
            "0" => column += 1,
            "1" => {
                hits.push(column as u32);
                hit.insert(column);
                column += 1;
            }
            "+" | "-" if matrix.rows.is_empty() || column == matrix.width => {
                matrix.width = std::mem::take(&mut column);
                matrix.rows.push((std::mem::take(&mut hits), word == "-"));
            }
            "+" | "-" => {
                let what =
                    format!("this row has {}, and the first has {}", counted(column, "column"), matrix.width);
                return Err(scanner.place(malformed(what)).into());
            }
            other => {
                let what = format!("{} is not 0, 1, + or -", quoted(other));
                return Err(scanner.place(malformed(what)).into());
            }
        }
    }
    if column > 0 {
        return Err(scanner.place(malformed("the last row does not end in + or -")).into());
    }
    let contents = vec![counted(matrix.rows.len(), "test"), part_of(hit.len(), matrix.width, "probe")];
    add(reports, |parts| parts.matrix.replace(matrix).is_some())?;
    Ok(contents)
}

/// Hands `take` each line under the header.
fn read_lines(text: Text, mut take: impl FnMut(&str) -> Result<(), Problem>) -> Result<(), Problem> {
    let (mut scanner, mut is_header) = (Scanner::new(text), true);
    while let Some(line) = scanner.next_line()? {
        if !line.is_empty() && !std::mem::take(&mut is_header) {
            take(line).map_err(|problem| scanner.place(problem))?;
        }
    }
    Ok(())
}

fn read_spectra(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut places = Vec::new();
    read_lines(text, |name| {
        places.push(place(name, reports)?);
        Ok(())
    })?;
    let methods = places.iter().map(|place| place.0).collect::<FxHashSet<_>>().len();
    let mut probes = Vec::new();
    for &(method, line) in &places {
        let mut point = None;
        if let (Some(file), Some(line)) = (reports.methods[method].file, line) {
            reports.methods[method].starts_by(line);
            if places.len() > methods {
                let found = reports.line(file, line)?;
                reports.points[found as usize].method.get_or_insert(method);
                point = Some(found);
            }
        }
        probes.push(GzoltarProbe { method, line: point });
    }
    add(reports, |parts| parts.probes.replace(probes).is_some())?;
    Ok(vec![counted(methods, "method"), counted(places.len(), "probe")])
}

/// The method and line of `shop$Cart$Item#add(int,java.lang.String):12`. The package may be empty.
fn place(name: &str, reports: &mut Reports) -> Result<(MethodRef, Option<u32>), Problem> {
    let parts = || {
        let (package, rest) = name.split_once('$')?;
        let (class, rest) = rest.split_once('#')?;
        let (method, rest) = rest.split_once('(')?;
        let (parameters, line) = rest.split_once("):")?;
        Some((package, class, method, parameters, line.parse::<i64>().ok()?))
    };
    let (package, class, method, parameters, line) = parts().ok_or_else(|| {
        let what = format!("{} is not like package$Class#method(int):12", quoted(name));
        Problem::new(what, "Write the report again with GZoltar 1.7 or later.")
    })?;
    let method = if method == class { "<init>" } else { method };
    let class = if package.is_empty() { class.to_owned() } else { format!("{package}.{class}") };
    let file = jvm::source_file(reports, &class, None)?;
    let method = jvm::method_with(reports, file, &class, method, &parameters.replace(',', ", "))?;
    Ok((method, u32::try_from(line).ok().filter(|&line| line > 0)))
}

fn read_tests(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let mut tests = Vec::new();
    read_lines(text, |line| {
        // Nothing is quoted, and a name or a stack trace may hold commas.
        let outcomes = [",PASS,", ",FAIL,"].into_iter().filter_map(|outcome| line.split_once(outcome));
        let (name, rest) = outcomes
            .min_by_key(|parts| parts.0.len())
            .ok_or_else(|| malformed("this row has no PASS or FAIL"))?;
        let has_failed = line[name.len()..].starts_with(",FAIL");
        let test =
            reports.test(NameForm::FullyQualified, name.replacen('#', ".", 1).trim_end_matches("()"))?;
        let runtime = rest.split(',').next().unwrap_or(rest);
        let time =
            runtime.parse().ok().map(Duration::from_nanos).filter(|time| time.as_secs_f64() <= MAX_SECONDS);
        if time.is_none() && !runtime.is_empty() {
            return Err(malformed(format!("{} is no number of nanoseconds", quoted(runtime))));
        }
        let entry = &mut reports.tests[test];
        entry.time = time.or(entry.time);
        if has_failed || entry.outcome.is_none() {
            entry.outcome = Some(if has_failed { Outcome::Failed } else { Outcome::Passed });
        }
        tests.push((test, has_failed));
        Ok(())
    })?;
    let failed = count_if_any(tests.iter().filter(|test| test.1).count(), "failed");
    let contents = [counted(tests.len(), "test")].into_iter().chain(failed).collect();
    add(reports, |parts| parts.tests.replace(tests).is_some())?;
    Ok(contents)
}

/// Adds the current file to its folder. `put` stores it, and returns whether the folder had such a file.
fn add(reports: &mut Reports, put: impl FnOnce(&mut GzoltarFolder) -> bool) -> Result<(), Problem> {
    let folder = Path::new(reports.input_name()).parent().unwrap_or(Path::new("")).to_owned();
    let mut parts = reports
        .gzoltar
        .remove(&folder)
        .unwrap_or(GzoltarFolder { input: reports.input(), ..GzoltarFolder::default() });
    if put(&mut parts) {
        return Err(Problem::new(
            "its folder has two GZoltar files of this kind",
            "Keep each run in a folder of its own.",
        ));
    }
    match parts {
        GzoltarFolder { matrix: Some(matrix), probes: Some(probes), tests: Some(tests), .. } => {
            join(matrix, &probes, &tests, reports)
        }
        parts => {
            reports.gzoltar.insert(folder, parts);
            Ok(())
        }
    }
}

fn join(
    matrix: GzoltarMatrix,
    probes: &[GzoltarProbe],
    tests: &[(TestRef, bool)],
    reports: &mut Reports,
) -> Result<(), Problem> {
    const REMEDY: &str = "The three files must be of one run: have GZoltar write the report again.";
    if (matrix.rows.len(), matrix.width) != (tests.len(), probes.len()) {
        let what = format!(
            "matrix.txt has {} and {}, but tests.csv has {} and spectra.csv {}",
            counted(matrix.rows.len(), "row"),
            counted(matrix.width, "column"),
            counted(tests.len(), "test"),
            counted(probes.len(), "probe")
        );
        return Err(Problem::new(what, REMEDY));
    }
    for ((hits, has_failed), &(test, is_listed_as_failed)) in matrix.rows.into_iter().zip(tests) {
        let test = &mut reports.tests[test];
        if has_failed != is_listed_as_failed {
            return Err(Problem::new(
                format!("matrix.txt and tests.csv differ on whether {} failed", quoted(&test.name)),
                REMEDY,
            ));
        }
        let hit = hits.iter().map(|&column| &probes[column as usize]);
        test.lists_calls = true;
        test.covers.extend(hit.clone().filter_map(|probe| probe.line));
        crate::util::lists::unite(&mut test.calls, hit.map(|probe| probe.method));
    }
    Ok(())
}

/// Refuses a matrix that lacks its names, and names that lack their matrix. `tests.csv` alone gives results.
pub(in crate::import) fn require_whole_folders(reports: &Reports) -> Result<(), DatasetError> {
    let Some(parts) = reports.gzoltar.values().find(|parts| parts.matrix.is_some() || parts.probes.is_some())
    else {
        return Ok(());
    };
    let files = [
        ("matrix.txt", parts.matrix.is_none()),
        ("spectra.csv", parts.probes.is_none()),
        ("tests.csv", parts.tests.is_none()),
    ];
    let missing: Vec<&str> = files.iter().filter(|file| file.1).map(|file| file.0).collect();
    let what = format!("this GZoltar file cannot be read without {}", missing.join(" and "));
    Err(Problem::new(what, "Import the whole folder sfl/txt, as GZoltar 1.7 or later writes it.")
        .in_file(&reports.inputs[parts.input]))
}
