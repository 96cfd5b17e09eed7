//! The matrix of tests against methods, chains or faults. A small one has all its names, and a large one shows its pattern.

use std::fmt::Write;

use super::drawing::{Align, Drawing, MARGIN, Point, SLIDE, TOP, colour, text_width};
use crate::page::{Phrase, Styled, Tone};
use crate::report::explain::Explainer;
use crate::report::matrix_columns::{ColumnKind, FEW_COLUMNS, MatrixColumn, MatrixColumns};
use crate::util::ids::TestId;
use crate::util::text::{counted, thousands};

const FEW_ROWS: usize = 32;
/// Of more rows or columns than this, an even sample is drawn.
const MOST: usize = 600;
const LARGEST_CELL: f64 = 80.0;
const LONGEST_NAME: usize = 32;
/// A column's name of up to so many letters is not slanted.
const SHORT_NAME: usize = 4;

/// Where the cells lie.
struct Grid {
    corner: Point,
    cell: [f64; 2],
}

impl Grid {
    fn at(&self, column: f64, row: f64) -> Point {
        [self.corner[0] + column * self.cell[0], self.corner[1] + row * self.cell[1]]
    }
}

fn sample<T: Copy>(all: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let step = all.len().div_ceil(MOST).max(1);
    all.step_by(step).collect()
}

/// `None` if it has no row or no column.
pub(crate) fn matrix(explainer: Explainer<'_>, all: &MatrixColumns) -> Option<String> {
    let (mut tests, columns) = (sample(explainer.answer.ranking.order()), sample(all.list.iter()));
    tests.first().and(columns.first())?;
    let (names_rows, names_columns) = (tests.len() <= FEW_ROWS, columns.len() <= FEW_COLUMNS);
    if !names_rows {
        tests.sort_by_cached_key(|&test| all.likeness(explainer.suite, test));
    }
    let named = if names_rows { &tests[..] } else { &[] };
    let row_names = Vec::from_iter(named.iter().map(|&test| explainer.test(test).shortened(LONGEST_NAME)));
    let titles = titles(explainer, all, &columns, names_columns);
    let font = if tests.len() > 16 || columns.len() > 24 { 13.0 } else { 19.0 };
    let widest = |names: &mut dyn Iterator<Item = &Phrase>| {
        names.map(|name| text_width(name, font)).fold(0.0, f64::max)
    };
    let is_level = columns.len() <= 20 && titles.iter().all(|title| title.1.width() <= SHORT_NAME);
    let slant = if is_level { font } else { widest(&mut titles.iter().map(|title| &title.1)) * 0.71 };
    let corner = [MARGIN + widest(&mut row_names.iter()) + 12.0, TOP + slant + 14.0];
    let room = [SLIDE[0] - corner[0] - MARGIN.max(slant), SLIDE[1] - corner[1] - 32.0];
    let least_height = if names_rows { font + 3.0 } else { 0.0 };
    let cell = [
        (room[0] / columns.len() as f64).min(LARGEST_CELL),
        (room[1] / tests.len() as f64).clamp(least_height, LARGEST_CELL),
    ];
    let grid = Grid { corner, cell };
    let height = SLIDE[1].max(grid.at(0.0, tests.len() as f64)[1] + 32.0);
    let subtitle = subtitle(explainer, all, [tests.len(), columns.len()], names_rows);
    let mut drawing = Drawing::new([SLIDE[0], height], all.title(explainer), subtitle);
    draw_cells(&mut drawing, explainer, all, (&tests, &columns), &grid);
    for (row, name) in row_names.into_iter().enumerate() {
        let [x, y] = grid.at(0.0, row as f64 + 0.5);
        drawing.text([x - 10.0, y], Align::End, font, name);
    }
    let mut free_from = 0.0;
    for (middle, title) in titles {
        let [x, y] = grid.at(middle, 0.0);
        if x >= free_from {
            let (align, gap) = if is_level { (Align::Middle, font) } else { (Align::Slanted(45), 8.0) };
            drawing.text([x, y - gap], align, font, title);
            free_from = x + if names_columns { 0.0 } else { 1.6 * font };
        }
    }
    Some(drawing.finish())
}

/// The name of each column, or else of each group, with the place of its middle.
fn titles(
    explainer: Explainer<'_>,
    all: &MatrixColumns,
    columns: &[&MatrixColumn],
    names_columns: bool,
) -> Vec<(f64, Phrase)> {
    let (mut titles, mut start) = (Vec::new(), 0.0);
    for run in columns.chunk_by(|a, b| !names_columns && a.group == b.group) {
        let name = if names_columns {
            all.label(explainer, run[0])
        } else {
            all.groups[run[0].group].as_str().into()
        };
        titles.push((start + run.len() as f64 / 2.0, name.shortened(LONGEST_NAME * 3 / 4)));
        start += run.len() as f64;
    }
    titles
}

fn subtitle(
    explainer: Explainer<'_>,
    all: &MatrixColumns,
    [rows, columns]: [usize; 2],
    is_ranked: bool,
) -> Phrase {
    let tests = explainer.answer.steps().len();
    let order = if is_ranked { "in ranked order" } else { "with like ones together" };
    let mut text = format!(
        "{}: {} {order}, and {}.",
        explainer.suite.name,
        counted(tests, "test"),
        counted(all.count, all.kind.noun(explainer))
    );
    if rows < tests || columns < all.list.len() {
        text += &format!(" A sample of {} by {}.", thousands(rows), thousands(columns));
    } else if all.list.iter().any(|column| column.is_common) {
        text += " Grey: most tests have it.";
    }
    text.dim()
}

fn draw_cells(
    drawing: &mut Drawing,
    explainer: Explainer<'_>,
    all: &MatrixColumns,
    (tests, columns): (&[TestId], &[&MatrixColumn]),
    grid: &Grid,
) {
    let (rows, [width, height]) = (tests.len() as f64, grid.cell);
    let gap = if width.min(height) >= 10.0 { width.min(height) / 8.0 } else { 0.0 };
    let tone = if all.kind == ColumnKind::Faults { Tone::Bad } else { Tone::Coverage };
    for (place, column) in columns.iter().enumerate() {
        let (mut path, mut row) = (String::new(), 0.0);
        let marks =
            Vec::from_iter(tests.iter().map(|&test| all.has(explainer.suite, test, column.members[0])));
        // Where cells are too small for gaps, a run of them is one shape.
        for run in marks.chunk_by(|a, b| gap == 0.0 && a == b) {
            let ([x, y], length) = (grid.at(place as f64, row), run.len() as f64);
            if run[0] {
                let [inner_width, inner_height] = [width - 2.0 * gap, height * length - 2.0 * gap];
                _ = write!(
                    path,
                    "M{:.1} {:.2}h{inner_width:.2}v{inner_height:.2}h-{inner_width:.2}z",
                    x + gap,
                    y + gap
                );
            }
            row += length;
        }
        let fill = if column.is_common { "#b8bcc2".into() } else { colour(tone) };
        drawing.path(&path, &format!(r#"fill="{fill}""#));
    }
    for row in (0..=tests.len()).filter(|&row| gap > 0.0 || row % tests.len() == 0) {
        drawing.line(&[grid.at(0.0, row as f64), grid.at(columns.len() as f64, row as f64)], "#d8d8d8", 1.0);
    }
    for place in 0..=columns.len() {
        let starts_group = place % columns.len() == 0 || columns[place - 1].group != columns[place].group;
        if starts_group || gap > 0.0 {
            let stroke = if starts_group && gap > 0.0 { "#8a8a8a" } else { "#d8d8d8" };
            drawing.line(&[grid.at(place as f64, 0.0), grid.at(place as f64, rows)], stroke, 1.0);
        }
    }
}
