//! Filters out the rows that are not data: totals, notes and repeated headers.

use super::cells::{SUMS, is_a_total_label, label_stem};
use super::marks::mark;
use super::numbers::figure;
use super::roles::{ColumnRole, METHOD, role};
use super::sheet::Row;
use crate::import::name_lists::LeftOut;
use crate::import::reports::Reports;
use crate::util::text::quoted;

fn is_a_word(label: &str) -> bool {
    label.len() > 1 && label.chars().all(|c| c.is_alphabetic() || c == '_')
}

/// Decides, row by row, whether a row is data.
pub(super) struct RowFilter {
    label: usize,
    /// Each column that a total may add up, and its sum so far.
    sums: Vec<(usize, f64)>,
    are_methods: bool,
    /// Each row names a pair, so that a total can only be told by its label.
    are_pairs: bool,
    seen: Seen,
    totals: LeftOut,
    others: LeftOut,
}

/// What the data rows so far looked like.
#[derive(Default)]
struct Seen {
    rows: usize,
    lower_case_word: bool,
    capitalised_word: bool,
    spaced_label: bool,
    unnumbered_label: bool,
    /// A figure other than 0 and 1.
    count: bool,
}

impl RowFilter {
    /// `label` is the column that names the rows, and `of` what it names.
    pub fn new(label: usize, of: ColumnRole, figures: impl Iterator<Item = usize>, are_pairs: bool) -> Self {
        Self {
            label,
            sums: figures.filter(|&column| column != label).map(|column| (column, 0.0)).collect(),
            are_methods: of == METHOD,
            are_pairs,
            seen: Seen::default(),
            totals: LeftOut::default(),
            others: LeftOut::default(),
        }
    }

    pub fn is_data(&mut self, row: &Row, header: &Row, reports: &mut Reports) -> bool {
        let own = row.cell(self.label);
        let first = row.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
        // A total's label may stand in any column, even in one of figures.
        let label =
            if own.is_empty() || is_a_total_label(first) && figure(own).is_some() { first } else { own };
        let name = || format!("row {} ({})", row.number, quoted(label));
        if self.is_total(row, label, reports) {
            self.totals.add(name);
            return false;
        }
        if row.cells == header.cells || self.is_an_outlier(row, own) {
            self.others.add(name);
            return false;
        }
        let seen = &mut self.seen;
        seen.rows += 1;
        seen.lower_case_word |= is_a_word(own) && own.starts_with(char::is_lowercase);
        seen.capitalised_word |= is_a_word(own) && own.starts_with(char::is_uppercase);
        seen.spaced_label |= own.contains(' ');
        if !self.are_pairs {
            seen.unnumbered_label = seen.unnumbered_label || label_stem(own).is_none();
            for (column, sum) in &mut self.sums {
                let value = value(row.cell(*column));
                *sum += value;
                seen.count |= value != 0.0 && value != 1.0;
            }
        }
        true
    }

    /// Notes a row that the caller cannot use, for the warning.
    pub fn leave_out(&mut self, row: &Row) {
        self.others.add(|| format!("row {}", row.number));
    }

    fn is_total(&self, row: &Row, label: &str, reports: &mut Reports) -> bool {
        let mut cells = self.sums.iter().map(|sum| row.cell(sum.0));
        if !cells.all(|cell| {
            cell == label || cell.starts_with(|c: char| c.is_numeric() || "=-".contains(c)) || cell.is_empty()
        }) {
            return false;
        }
        let is_lower_case = label.starts_with(char::is_lowercase);
        let is_like_the_others = is_a_word(label)
            && if is_lower_case {
                self.seen.lower_case_word || self.seen.rows == 0
            } else {
                self.seen.capitalised_word && (self.are_methods || !label.eq_ignore_ascii_case("total"))
            };
        if !is_a_total_label(label) {
            // `Cart Total` is a spreadsheet's subtotal. In other languages, only the figures tell.
            let stands_out =
                !is_like_the_others && !is_lower_case && label.chars().all(|c| c.is_alphabetic() || c == ' ');
            let has_no_name = row.cell(self.label).is_empty();
            return label.ends_with(" Total")
                || ((has_no_name || stands_out && label.len() > 2) && self.adds_up(row));
        }
        let is_a_sum = SUMS.contains(&label.to_lowercase().as_str());
        let is_a_mean = matches!(label.to_lowercase().as_str(), "average" | "avg" | "mean");
        if (is_a_sum && self.adds_up(row)) || (is_a_mean && self.is_the_mean(row)) {
            return true;
        }
        if is_like_the_others && (is_a_sum || is_a_mean) && !self.are_pairs {
            reports.note(format!(
                "row {} ({}) is read as data, as it does not sum up the rows above.",
                row.number,
                quoted(label)
            ));
        }
        !is_like_the_others
    }

    fn adds_up(&self, row: &Row) -> bool {
        let mut filled = self.sums.iter().filter(|sum| !row.cell(sum.0).is_empty());
        self.seen.rows > 1
            && filled.clone().any(|sum| sum.1 > 1.0)
            && filled.all(|&(column, sum)| (value(row.cell(column)) - sum).abs() <= sum * 1e-6)
    }

    /// A mean is mostly rounded.
    fn is_the_mean(&self, row: &Row) -> bool {
        let is_near = |&(column, sum): &(usize, f64)| {
            (value(row.cell(column)) * self.seen.rows as f64 - sum).abs() <= sum * 0.05
        };
        self.seen.rows > 1 && self.sums.iter().any(|sum| sum.1 > 0.0) && self.sums.iter().all(is_near)
    }

    /// A note under the table, or a row such as `Weight` with figures where the others have marks.
    fn is_an_outlier(&self, row: &Row, label: &str) -> bool {
        if self.seen.rows == 0 || label.is_empty() {
            return false;
        }
        if row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1 {
            return label.starts_with('#')
                || label.ends_with(':')
                || (label.contains(' ') && !self.seen.spaced_label);
        }
        if self.are_pairs || self.seen.count || self.sums.len() < 2 || label_stem(label).is_some() {
            return false;
        }
        let has_figures = self
            .sums
            .iter()
            .any(|sum| figure(row.cell(sum.0)).is_some_and(|value| value != 0.0 && value != 1.0));
        has_figures && (!self.seen.unnumbered_label || role(label).is_some())
    }

    pub fn finish(self, reports: &mut Reports) {
        if let Some(rows) = self.totals.sentence() {
            reports.note(format!("left out as totals: {rows}."));
        }
        if let Some(rows) = self.others.sentence() {
            reports.warn(
                format!("not understood, and left out: {rows}."),
                "If that is data, name and fill it like the other rows.",
            );
        }
    }
}

/// What a cell adds to a total.
pub(super) fn value(cell: &str) -> f64 {
    match cell {
        "" | "0" => 0.0,
        "1" => 1.0,
        _ => figure(cell).unwrap_or_else(|| f64::from(mark(cell) == Some(true))),
    }
}
