//! Finds outliers: columns of a matrix that look like yes and no, but hold a count of retries or a sum.

use rustc_hash::FxHashMap;

use super::cells::{is_plain_words, label_stem};
use super::numbers::figure;
use super::roles::{ColumnRole, role, role_of_label};
use super::sheet::Row;
use super::totals::value;

/// Those of `columns` that are like the others, by their labels and by their cells.
pub(super) fn without_outliers(mut columns: Vec<usize>, header: &Row, body: &[&Row]) -> Vec<usize> {
    let mut stems: FxHashMap<String, usize> = FxHashMap::default();
    for stem in columns.iter().filter_map(|&column| label_stem(header.cell(column))) {
        *stems.entry(stem).or_default() += 1;
    }
    let is_known = |label: &str| label_stem(label).is_some() && role_of_label(label).is_some();
    let is_in_a_series = |label: &str| {
        is_known(label) || label_stem(label).is_some_and(|stem| stem.len() == 1 || stems[&stem] > 1)
    };
    let labels = || columns.iter().map(|&column| header.cell(column));
    let in_series = labels().filter(|label| is_in_a_series(label) || label.parse::<u32>().is_ok()).count();
    let is_numbered = labels().any(is_known) || (in_series > 1 && in_series * 2 >= columns.len());
    let is_suspect = |label: &str| !is_in_a_series(label) && label.parse::<u32>().is_err();
    // `Cart.add` and `a.c:12` are names of code, and `F2b` is one of its series.
    let is_code =
        |label: &str| label.contains(['.', ':']) && !label.contains(' ') && !label.ends_with(['.', ':']);
    let is_odd_member =
        |label: &str| label.contains(char::is_numeric) && label_stem(label).is_none() && !label.contains(' ');
    if is_numbered {
        columns.retain(|&column| {
            let label = header.cell(column);
            !is_suspect(label) || is_code(label) || is_odd_member(label)
        });
    } else if labels().filter(|label| is_code(label)).count() * 2 > columns.len() {
        columns.retain(|&column| !is_plain_words(header.cell(column)));
    }
    let has_figures_only = |row: &Row| {
        row.cells.iter().filter(|cell| cell.len() > 2).any(|cell| {
            matches!(role(cell), Some(ColumnRole::Total | ColumnRole::Time(_) | ColumnRole::Annotation))
        })
    };
    let rows: Vec<&Row> = body.iter().copied().filter(|row| !has_figures_only(row)).collect();
    let has_figures = |column: usize, is_odd: fn(f64) -> bool| {
        rows.iter().any(|row| figure(row.cell(column)).is_some_and(is_odd))
    };
    let counted: Vec<usize> = columns
        .iter()
        .copied()
        .filter(|&column| has_figures(column, |value| value != 0.0 && value != 1.0))
        .collect();
    let sums: Vec<f64> =
        rows.iter().map(|row| columns.iter().map(|&column| value(row.cell(column))).sum()).collect();
    let plain = columns.len() - counted.len();
    let is_an_outlier = |column: usize| {
        let is_a_sum = columns.len() > 2
            && rows.iter().zip(&sums).all(|(row, sum)| value(row.cell(column)) * 2.0 == *sum);
        is_suspect(header.cell(column))
            && (is_a_sum || plain > counted.len() || has_figures(column, |value| value.fract() != 0.0))
    };
    let outliers: Vec<usize> = counted.iter().copied().filter(|&column| is_an_outlier(column)).collect();
    columns.retain(|column| outliers.binary_search(column).is_err());
    columns
}
