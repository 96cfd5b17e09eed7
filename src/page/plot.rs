//! Charts, drawn as lines of text.

use super::axis::Axis;
use super::charset::Charset;
use super::phrase::{Look, Phrase, Styled, Tone, phrase_of};

/// A lower chart has its x axis in the row of its labels.
const ROOM_FOR_AXIS: usize = 8;
const COLUMNS_FOR_TICK: usize = 9;
/// A column's height is the mean of so many samples.
const SAMPLES: usize = 8;

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line,
    /// A line that stands out among others, with or without colour.
    Heavy,
    /// Filled from the bottom, and dim from this point on.
    Area(usize),
    /// Shaded down to these heights.
    Band(Vec<f32>),
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub mark: Mark,
    pub tone: Tone,
    /// Heights from 0 to 1 at evenly spaced points, the first on the y axis. Straight lines join them.
    pub values: Vec<f32>,
}

/// Later series are drawn over earlier ones.
#[derive(Clone, Debug)]
pub(crate) struct Plot {
    pub series: Vec<Series>,
    /// The number of the point at the right edge. A series may stop short of it.
    pub last_point: usize,
    pub x: Axis,
    pub y: Axis,
    pub legend: Phrase,
}

impl Plot {
    /// `height` lines, the last of which labels the x axis. The legend is not among them.
    pub fn lines(&self, width: usize, height: usize, charset: Charset) -> Vec<Phrase> {
        let has_axis = height >= ROOM_FOR_AXIS;
        let rows = height.saturating_sub(1 + usize::from(has_axis));
        let y_ticks = self.y.ticks(rows / 2);
        let margin = y_ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);
        let columns = width.saturating_sub(margin + 1);
        if columns == 0 || rows == 0 || self.last_point == 0 {
            return Vec::new();
        }
        let mut labels = vec![None; rows];
        // The two ends come last, and so win a row that they share.
        for (place, label) in y_ticks[1..].iter().chain(&y_ticks[..1]) {
            labels[cell_at(*place, rows)] = Some(label.as_str());
        }
        let mut lines = Vec::new();
        for (cells, label) in self.grid(columns, rows, charset).cells.iter().zip(labels).rev() {
            let axis = if label.is_some() { "┤" } else { "│" };
            let mut line = phrase_of![Phrase::from(label).right_aligned(margin), axis].dim();
            for &(glyph, look) in cells {
                line.append(glyph.encode_utf8(&mut [0; 4]), look, None);
            }
            lines.push(line);
        }
        let [axis, labels] = self.x_axis(columns + 1).map(|line| phrase_of![" ".repeat(margin), line].dim());
        lines.extend(has_axis.then_some(axis));
        lines.push(labels.cut(width));
        lines
    }

    fn grid(&self, columns: usize, rows: usize, charset: Charset) -> Grid {
        let cells = vec![vec![(' ', Look::default()); columns]; rows];
        let mut grid = Grid { cells, last_point: self.last_point };
        for series in &self.series {
            match (&series.mark, charset) {
                (Mark::Area(dim_from), _) => grid.fill(series, *dim_from),
                (Mark::Band(lower), _) => grid.shade(series, lower),
                (Mark::Line, Charset::Braille) => grid.dot(series),
                (Mark::Line, _) => grid.trace(series, ['─', '╯', '╮', '╭', '╰', '│']),
                (Mark::Heavy, _) => grid.trace(series, ['━', '┛', '┓', '┏', '┗', '┃']),
            }
        }
        grid
    }

    /// The line with its ticks, and their labels. A tick whose label would touch another is left out.
    fn x_axis(&self, width: usize) -> [Phrase; 2] {
        let mut ticks = self.x.ticks(width / COLUMNS_FOR_TICK);
        let last = ticks.pop().map(|(_, label)| Phrase::join([label.as_str(), &self.x.noun], " "));
        let last = last.unwrap_or_default();
        let (mut line, mut labels) = (vec!['─'; width], Phrase::default());
        for (place, label) in ticks {
            let (column, label) = ((place * (width - 1) as f64).round() as usize, Phrase::from(label));
            let start = column.saturating_sub(label.width() / 2);
            if (labels.is_empty() || start > labels.width() + 1)
                && start + label.width() + last.width() + 1 < width
            {
                (line[column], labels) = ('┬', phrase_of![labels.padded(start), label]);
            }
        }
        (line[0], line[width - 1]) = ('├', '╮');
        [String::from_iter(line).into(), phrase_of![labels.padded(width.saturating_sub(last.width())), last]]
    }
}

/// The cell, of so many in a line, in which a place from 0 to 1 lies.
fn cell_at(place: f64, cells: usize) -> usize {
    ((place * cells as f64) as usize).min(cells - 1)
}

/// Rows count from the bottom.
struct Grid {
    cells: Vec<Vec<(char, Look)>>,
    last_point: usize,
}

impl Grid {
    /// The mean height of a series in each of `columns`, as far as it goes.
    fn heights(&self, values: &[f32], columns: usize) -> Vec<f64> {
        let Some(end) = values.len().checked_sub(1) else { return Vec::new() };
        let height_at = |sample: usize| {
            let x = (sample as f64 + 0.5) * self.last_point as f64 / (columns * SAMPLES) as f64;
            let [left, right] = [x as usize, x as usize + 1].map(|point| f64::from(values[point.min(end)]));
            (left + (right - left) * x.fract()).clamp(0.0, 1.0)
        };
        let reached = (0..columns).take_while(|column| column * self.last_point < end * columns);
        let samples = reached.map(|column| column * SAMPLES..(column + 1) * SAMPLES);
        samples.map(|samples| samples.map(height_at).sum::<f64>() / SAMPLES as f64).collect()
    }

    fn rows_of(&self, values: &[f32]) -> Vec<usize> {
        let heights = self.heights(values, self.cells[0].len());
        heights.into_iter().map(|height| cell_at(height, self.cells.len())).collect()
    }

    fn fill(&mut self, series: &Series, dim_from: usize) {
        let (columns, rows) = (self.cells[0].len(), self.cells.len());
        for (column, height) in self.heights(&series.values, columns).into_iter().enumerate() {
            let eighths = (height * (rows * 8) as f64).round() as usize;
            let is_dim = (2 * column + 1) * self.last_point / (2 * columns) >= dim_from;
            let look = Look { tone: if is_dim { Tone::Dim } else { series.tone }, ..Look::default() };
            for row in 0..eighths.div_ceil(8) {
                let glyph = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(eighths - row * 8).min(8) - 1];
                self.cells[row][column] = (glyph, look);
            }
        }
    }

    fn shade(&mut self, series: &Series, lower: &[f32]) {
        let [tops, bottoms] = [&series.values[..], lower].map(|values| self.rows_of(values));
        for (column, (top, bottom)) in tops.into_iter().zip(bottoms).enumerate() {
            for row in bottom..=top {
                self.cells[row][column] = ('·', Look { tone: series.tone, ..Look::default() });
            }
        }
    }

    fn trace(&mut self, series: &Series, glyphs: [char; 6]) {
        let rows = self.rows_of(&series.values);
        for (column, &to) in rows.iter().enumerate() {
            let from = rows[column.saturating_sub(1)];
            for row in from.min(to)..=from.max(to) {
                let glyph = match (row == from, row == to, to > from) {
                    (true, true, _) => glyphs[0],
                    (true, _, true) => glyphs[1],
                    (true, _, false) => glyphs[2],
                    (_, true, true) => glyphs[3],
                    (_, true, false) => glyphs[4],
                    _ => glyphs[5],
                };
                self.stroke(row, column, glyph, series.tone);
            }
        }
    }

    fn dot(&mut self, series: &Series) {
        const DOTS: [[u32; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];
        let heights = self.heights(&series.values, self.cells[0].len() * 2).into_iter();
        let heights = Vec::from_iter(heights.map(|height| cell_at(height, self.cells.len() * 4)));
        for (x, &to) in heights.iter().enumerate() {
            let from = heights[x.saturating_sub(1)];
            for y in from.min(to)..=from.max(to) {
                let old = self.cells[y / 4][x / 2].0 as u32;
                let braille = if old >> 8 == 0x28 { old } else { 0x2800 };
                let glyph = char::from_u32(braille | DOTS[x % 2][y % 4]).unwrap_or('.');
                self.stroke(y / 4, x / 2, glyph, series.tone);
            }
        }
    }

    /// A line is cut out of a full cell. It leaves the edge of an area as it is, which would else seem to dip.
    fn stroke(&mut self, row: usize, column: usize, glyph: char, tone: Tone) {
        let (old, look) = self.cells[row][column];
        self.cells[row][column] = match old {
            _ if look.inverse => (glyph, look),
            '█' => (glyph, Look { inverse: true, ..look }),
            '▁'..='▇' => (old, look),
            _ => (joined(old, glyph), Look { tone, ..Look::default() }),
        };
    }
}

/// The box-drawing character for two thin lines that meet in one cell.
fn joined(under: char, over: char) -> char {
    // The index holds a bit for each arm: left, right, up, down.
    const BY_ARMS: [char; 16] =
        [' ', ' ', ' ', '─', ' ', '╯', '╰', '┴', ' ', '╮', '╭', '┬', '│', '┤', '├', '┼'];
    let arms = |glyph| BY_ARMS.iter().position(|&known| known == glyph);
    arms(under).zip(arms(over)).map_or(over, |(under, over)| BY_ARMS[under | over])
}

/// The two terms of a sum, as one bar in which 1 takes `width` cells.
pub(crate) fn stacked_bar(coverage: f64, risk: f64, width: usize) -> Phrase {
    let cells = |share: f64| ((share * width as f64).round() as usize).min(width);
    let (first, both) = (cells(coverage), cells(coverage + risk));
    phrase_of![
        "■".repeat(first).tone(Tone::Coverage),
        "□".repeat(both.saturating_sub(first)).tone(Tone::Risk)
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn cumulative(finds: &[u8]) -> Vec<f32> {
        let total = finds.iter().copied().map(f32::from).sum::<f32>();
        let sums = (0..=finds.len()).map(|tests| finds[..tests].iter().copied().map(f32::from).sum::<f32>());
        sums.map(|sum| sum / total).collect()
    }

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_shaded_share_is_the_apfd_and_its_edge_never_falls(
            mut finds in prop::collection::vec(0..4_u8, 1..60),
            columns in 20..120_usize,
            rows in 4..30_usize,
        ) {
            finds[0] += 1;
            let (n, m) = (finds.len() as f64, finds.iter().copied().map(f64::from).sum::<f64>());
            let positions: f64 = finds.iter().zip(1..).map(|(&found, place)| f64::from(found) * f64::from(place)).sum();
            let apfd = 1.0 - positions / (n * m) + 1.0 / (2.0 * n);
            let area = Series { mark: Mark::Area(finds.len() / 2), tone: Tone::Good, values: cumulative(&finds) };
            finds.reverse();
            let line = Series { mark: Mark::Line, tone: Tone::Dim, values: cumulative(&finds) };
            let axis = Axis::counting(finds.len(), "");
            let plot = Plot { series: vec![area, line], last_point: finds.len(), x: axis.clone(), y: axis, legend: Phrase::default() };
            let grid = plot.grid(columns, rows, Charset::Blocks);
            let eighths = |(glyph, look): (char, Look)| match glyph {
                '▁'..='█' => glyph as usize - '▁' as usize + 1,
                _ => 8 * usize::from(look.inverse),
            };
            let heights = Vec::from_iter((0..columns).map(|x| grid.cells.iter().map(|row| eighths(row[x])).sum::<usize>()));
            prop_assert!(heights.is_sorted());
            let shaded = heights.iter().sum::<usize>() as f64 / (8 * rows * columns) as f64;
            prop_assert!((shaded - apfd).abs() <= 0.5 / (8 * rows) as f64 + 0.002, "{shaded} for {apfd}");
        }
    }
}
