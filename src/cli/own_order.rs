//! An order of the user's own, from names on the command line or in a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use rustc_hash::FxHashSet;

use crate::analysis::answer::Answer;
use crate::model::suite::Suite;
use crate::util::ids::TestId;
use crate::util::text::quoted;

const MOST_MEGABYTES: u64 = 64;

pub(super) fn named(suite: &Suite, names: &[String]) -> Result<Vec<TestId>> {
    let order = names.iter().map(|name| suite.find_test(name)).collect::<Result<Vec<_>, _>>()?;
    without_repeats(suite, order)
}

/// A line names one test, or else several with commas, semicolons or spaces between.
pub(super) fn read(suite: &Suite, path: &Path) -> Result<Vec<TestId>> {
    let (file, mut text) = (quoted(&path.to_string_lossy()), String::new());
    let most = MOST_MEGABYTES << 20;
    File::open(path)
        .and_then(|opened| DecodeReaderBytes::new(opened).take(most + 1).read_to_string(&mut text))
        .with_context(|| format!("{file} cannot be read as UTF-8 text"))?;
    ensure!(
        text.len() as u64 <= most,
        "{file} has more than {MOST_MEGABYTES} MiB.\n  Name only the first tests."
    );
    let (ids, mut order) = (suite.tests_by_id(), Vec::new());
    let find = |name: &str| ids.get(name).copied().map_or_else(|| suite.find_test(name), Ok);
    for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
        let words =
            line.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty());
        let tests: Result<Vec<_>, _> = match find(line) {
            Ok(test) if !line.is_empty() => Ok(vec![test]),
            _ => words.map(find).collect(),
        };
        order.extend(tests.with_context(|| format!("{file}, line {number}, must hold only names of tests"))?);
    }
    ensure!(!order.is_empty(), "{file} names no test.\n  Give one test to a line.");
    without_repeats(suite, order).with_context(|| file)
}

fn without_repeats(suite: &Suite, order: Vec<TestId>) -> Result<Vec<TestId>> {
    let mut seen = FxHashSet::default();
    match order.iter().find(|&&test| !seen.insert(test)) {
        Some(&test) => {
            bail!("{} comes twice in your order.\n  Name each test once.", quoted(suite.test_id(test)))
        }
        None => Ok(order),
    }
}

/// APFD would silently be that of fewer tests than the user has named.
pub(super) fn ensure_selected(suite: &Suite, answer: &Answer) -> Result<()> {
    match answer.question.own_order.iter().find(|&&test| answer.ranking.place(test).is_none()) {
        Some(&test) => bail!(
            "{} is in your order, but is not selected.\n  Leave it out, or score the whole suite with --select all.",
            quoted(suite.test_id(test))
        ),
        None => Ok(()),
    }
}
