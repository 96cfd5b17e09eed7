//! Finds a table's header row, and decides whether the table is a list or a matrix.

use std::collections::VecDeque;

use super::cells::{is_plain_words, label_stem};
use super::marks::mark;
use super::numbers::count;
use super::outliers::without_outliers;
use super::roles::{ColumnRole, METHOD, role, role_of_label, roles_in};
use super::sheet::Row;

pub(super) enum Layout {
    List(Columns),
    Matrix(Grid),
}

/// The columns whose headers have a meaning. Of two with the same, the first counts.
pub(super) struct Columns(pub Vec<(usize, ColumnRole)>);

impl Columns {
    pub fn of(&self, wanted: ColumnRole) -> Option<usize> {
        self.0.iter().find(|column| column.1 == wanted).map(|column| column.0)
    }

    fn has(&self, wanted: ColumnRole) -> bool {
        self.of(wanted).is_some()
    }

    /// The finest thing that a test may cover here.
    pub fn covered(&self) -> Option<(usize, crate::model::suite::Unit)> {
        crate::model::suite::Unit::ALL
            .into_iter()
            .find_map(|unit| Some((self.of(ColumnRole::Covered(unit))?, unit)))
    }

    pub fn time(&self) -> Option<(usize, ColumnRole)> {
        self.0.iter().copied().find(|column| matches!(column.1, ColumnRole::Time(_)))
    }
}

pub(super) struct Grid {
    /// The column that names the rows.
    pub labels: usize,
    pub marks: Vec<usize>,
    /// The other columns, such as times.
    pub others: Columns,
}

/// R leaves out the corner of a matrix, so that its header is a cell short.
pub(super) fn restore_corner(rows: &mut VecDeque<Row>) {
    let Some(place) = rows.iter().position(|row| row.cells.len() > 1) else { return };
    let (header, body) = (&rows[place], rows.range(place + 1..));
    let is_shifted =
        |row: &Row| mark(row.cell(0)).is_none() && row.cells[1..].iter().all(|cell| mark(cell).is_some());
    let has_labels = header.cells.iter().all(|cell| !cell.is_empty() && role(cell).is_none());
    if has_labels
        && body.clone().all(is_shifted)
        && body.map(|row| row.cells.len()).max() == Some(header.cells.len() + 1)
    {
        rows[place].cells.insert(0, String::new());
    }
}

/// The header's place in `rows`. What stands above it is a title.
pub(super) fn find(rows: &VecDeque<Row>) -> Option<(usize, Layout)> {
    let rows: Vec<&Row> = rows.iter().collect();
    let layouts = || (0..rows.len()).filter(|&place| rows[place].cells.len() > 1);
    let list = layouts().find_map(|place| Some((place, list_of_pairs(rows[place], &rows[place + 1..])?)));
    list.or_else(|| layouts().find_map(|place| Some((place, other_layout(rows[place], &rows[place + 1..])?))))
}

fn columns(header: &Row, body: &[&Row]) -> Columns {
    let all = |column, fits: fn(&str) -> bool| {
        body.iter().all(|row| row.cell(column).is_empty() || fits(row.cell(column)))
    };
    let mut columns = Columns(
        header.cells.iter().enumerate().filter_map(|(column, cell)| Some((column, role(cell)?))).collect(),
    );
    let has_max = header.cells.iter().any(|cell| cell.eq_ignore_ascii_case("max"));
    // Under `lines` or `faults`, beside other columns, a lone number says how many and not which.
    let is_a_tally = |column: usize| {
        header.cells.len() > 2
            && header.cell(column).ends_with(['s', 'S'])
            && all(column, |cell| count(cell).is_ok())
    };
    let has_tests = columns.has(ColumnRole::Test);
    columns.0.retain(|&(column, role)| match role {
        ColumnRole::Time(_) => !(has_max && header.cell(column).eq_ignore_ascii_case("min")),
        ColumnRole::Test | ColumnRole::Fault | ColumnRole::Covered(_) => {
            !(has_tests && column > 0 && is_a_tally(column))
        }
        _ => true,
    });
    if columns.has(METHOD) && !columns.has(ColumnRole::Test) && !columns.has(ColumnRole::PastFaults) {
        // `method,faults` and `method,count` count past faults, while `method,fault` says where one lies.
        let is_a_count = |&&mut (column, role): &&mut (usize, ColumnRole)| {
            let is_plural = role == ColumnRole::Fault && header.cell(column).ends_with(['s', 'S']);
            (is_plural || role == ColumnRole::Total) && body.iter().any(|row| count(row.cell(column)).is_ok())
        };
        if let Some(column) = columns.0.iter_mut().find(is_a_count) {
            column.1 = ColumnRole::PastFaults;
        }
    }
    columns
}

fn list_of_pairs(header: &Row, body: &[&Row]) -> Option<Layout> {
    let columns = columns(header, body);
    let is_of_tests =
        columns.has(ColumnRole::Test) && (columns.has(ColumnRole::Fault) || columns.covered().is_some());
    let is_of_methods =
        columns.has(METHOD) && (columns.has(ColumnRole::PastFaults) || columns.has(ColumnRole::FanIn));
    ((is_of_tests || is_of_methods) && !body.is_empty()).then_some(Layout::List(columns))
}

fn other_layout(header: &Row, body: &[&Row]) -> Option<Layout> {
    let columns = columns(header, body);
    let has_places = columns.has(METHOD)
        && (columns.has(ColumnRole::Fault) || columns.covered()?.1 != crate::model::suite::Unit::Method);
    let is_a_list =
        !body.is_empty() && (has_places || (columns.has(ColumnRole::Test) && columns.time().is_some()));
    // Beside a list, columns such as `flaky` and `retries` make no matrix.
    let has_marks = |grid: &Grid| {
        let labels = || grid.marks.iter().map(|&column| header.cell(column));
        labels().any(|label| label_stem(label).is_some() || role_of_label(label).is_some())
            || (grid.marks.len() > 1 && !labels().all(is_plain_words))
    };
    match grid(header, body) {
        Some(grid) if !is_a_list || has_marks(&grid) => Some(Layout::Matrix(grid)),
        _ => is_a_list.then_some(Layout::List(columns)),
    }
}

fn grid(header: &Row, body: &[&Row]) -> Option<Grid> {
    let (first, width) = (body.first()?, header.cells.len());
    // A column of names may come last under an empty corner.
    let all = 0..width + usize::from(first.cells.len() > width);
    let filled = |column: usize| body.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty());
    let is_text = |&column: &usize| {
        filled(column).filter(|cell| mark(cell).is_none()).count() * 2 > filled(column).count()
    };
    let is_corner = |&column: &usize| {
        let cell = header.cell(column);
        let names_an_axis =
            |role| matches!(role, ColumnRole::Test | ColumnRole::Fault | ColumnRole::Covered(_));
        let is_split =
            cell.contains(['\\', '/']) && roles_in(cell).filter(|&role| names_an_axis(role)).count() == 2;
        is_split || role(cell).is_some_and(|role| role != METHOD && names_an_axis(role))
    };
    let is_unheaded = |&column: &usize| header.cell(column).is_empty() && filled(column).count() > 0;
    let is_a_qualifier = |column: usize| matches!(role(header.cell(column)), Some(ColumnRole::Qualifier(_)));
    let labels = (all.clone().find(is_corner))
        .or_else(|| all.clone().filter(is_unheaded).find(is_text))
        .or_else(|| all.clone().take(1).find(is_unheaded))
        .or_else(|| all.clone().filter(|&column| !is_a_qualifier(column)).find(is_text))
        .or_else(|| all.clone().find(is_text))
        .or_else(|| all.clone().find(is_unheaded))?;
    let has_corner = is_corner(&labels) || header.cell(labels).is_empty();
    let mut others = columns(header, body);
    // A method may be called `path` or `min`, or a test `test_time`, and then has marks under it.
    let has_only_marks = |column| {
        filled(column).all(|cell| {
            matches!(cell, "0" | "1")
                || (mark(cell).is_some() && count(cell).is_err() && !cell.starts_with(char::is_numeric))
        })
    };
    others.0.retain(|&(column, role)| {
        let may_be_code = matches!(role, ColumnRole::Qualifier(_) | ColumnRole::UnitOfTime)
            || matches!(header.cell(column), "min" | "total")
            || (matches!(role, ColumnRole::Time(_)) && header.cell(column).starts_with("test"));
        column != labels && !(may_be_code && has_only_marks(column))
    });
    let is_in_a_series =
        |label: &str| label_stem(label).is_some_and(|stem| stem.len() == 1 || role_of_label(label).is_some());
    let is_of_marks = |&column: &usize| {
        column != labels
            && (!is_text(&column) || (has_corner && is_in_a_series(header.cell(column))))
            && !header.cell(column).is_empty()
            && others.0.iter().all(|other| other.0 != column)
    };
    let marks: Vec<usize> = (0..width).filter(is_of_marks).collect();
    let is_unexplained =
        |column: usize| column != labels && header.cell(column).is_empty() && filled(column).count() > 0;
    let titles = || marks.iter().map(|&column| header.cell(column));
    let is_counting = titles()
        .map(count)
        .collect::<Result<Vec<_>, _>>()
        .is_ok_and(|numbers| numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b));
    let is_data = !has_corner && !is_counting && titles().any(|title| mark(title).is_some());
    let starts_well =
        marks.iter().filter(|&&column| mark(first.cell(column)).is_some()).count() * 2 > marks.len();
    let is_mostly_marks = marks.len() * 2 + others.0.len() + 1 >= width;
    // Without this, any table of figures would pass, such as `jacoco.csv`.
    let has_tests =
        titles().chain(filled(labels).take(1)).any(|label| role_of_label(label) == Some(ColumnRole::Test));
    let has_counts =
        marks.iter().flat_map(|&column| filled(column)).any(|cell| count(cell).is_ok_and(|n| n > 1));
    let looks_like_one = has_corner || (starts_well && (has_tests || !has_counts));
    let is_matrix = looks_like_one && is_mostly_marks && !is_data && !(0..=width).any(is_unexplained);
    if !is_matrix {
        return None;
    }
    let marks = without_outliers(marks, header, body);
    marks.iter().any(|&column| filled(column).count() > 0).then_some(Grid { labels, marks, others })
}
