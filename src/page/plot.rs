//! Charts, drawn as lines of text.

use super::charset::Charset;
use super::phrase::{Look, Phrase, Styled, Tone, phrase_of};

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line,
    /// A line that stands out among others, with or without colour.
    Heavy,
    /// Filled from the bottom.
    Area,
    /// Shaded down to these heights.
    Band(Vec<f32>),
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub mark: Mark,
    pub tone: Tone,
    /// Heights from 0 to 1, at x = 0, 1, 2 and so on. They may stop short of the chart's right edge.
    pub values: Vec<f32>,
}

/// Later series are drawn over earlier ones.
#[derive(Clone, Debug)]
pub(crate) struct Plot {
    pub series: Vec<Series>,
    /// How many values span the whole width.
    pub points: usize,
    /// Top and bottom.
    pub y_labels: [String; 2],
    /// Left, middle and right.
    pub x_labels: [Phrase; 3],
}

impl Plot {
    /// `height` lines, the last of which labels the x axis.
    pub fn lines(&self, width: usize, height: usize, charset: Charset) -> Vec<Phrase> {
        let margin = self.y_labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let (columns, rows) = (width.saturating_sub(margin + 1), height.saturating_sub(1));
        if columns == 0 || rows == 0 || self.points == 0 {
            return Vec::new();
        }
        let mut grid = Grid { cells: vec![vec![(' ', Look::default()); columns]; rows], points: self.points };
        for series in &self.series {
            match (&series.mark, charset) {
                (Mark::Area, _) => grid.fill(series),
                (Mark::Band(lower), _) => grid.shade(series, lower),
                (Mark::Line, Charset::Braille) => grid.dot(series),
                (Mark::Line, _) => grid.trace(series, ['─', '╯', '╮', '╭', '╰', '│']),
                (Mark::Heavy, _) => grid.trace(series, ['━', '┛', '┓', '┏', '┗', '┃']),
            }
        }
        let mut lines = Vec::new();
        for (row, cells) in grid.cells.iter().rev().enumerate() {
            let label =
                [0, rows - 1].iter().position(|&end| end == row).map(|end| self.y_labels[end].as_str());
            let axis = if label.is_some() { "┤" } else { "│" };
            let mut line = phrase_of![Phrase::from(label).right_aligned(margin), axis].dim();
            for &(glyph, look) in cells {
                line.append(glyph.encode_utf8(&mut [0; 4]), look, None);
            }
            lines.push(line);
        }
        let [left, middle, right] = self.x_labels.clone();
        let between = columns.saturating_sub(left.width() + right.width());
        let middle = if middle.width() + 2 <= between { middle } else { Phrase::default() };
        let indent = " ".repeat((between - middle.width()) / 2);
        let labels = phrase_of![
            " ".repeat(margin + 1),
            left.dim(),
            phrase_of![indent, middle].padded(between),
            right.dim()
        ];
        lines.push(labels.cut(width));
        lines
    }
}

/// Rows count from the bottom.
struct Grid {
    cells: Vec<Vec<(char, Look)>>,
    points: usize,
}

impl Grid {
    /// For each of `columns`, the last value that falls into it, scaled to `top`.
    fn sample(&self, values: &[f32], columns: usize, top: usize) -> Vec<usize> {
        let started = (0..columns).take_while(|column| column * self.points / columns < values.len());
        let last_in = |column: usize| {
            ((column + 1) * self.points / columns).max(column * self.points / columns + 1) - 1
        };
        let value = |column| values[last_in(column).min(values.len() - 1)].clamp(0.0, 1.0);
        started.map(|column| (value(column) * top as f32).round() as usize).collect()
    }

    fn fill(&mut self, series: &Series) {
        let heights = self.sample(&series.values, self.cells[0].len(), (self.cells.len() - 1) * 8);
        for (column, height) in heights.into_iter().enumerate() {
            // Lines run through the middle of a cell, so that is where the scale starts.
            let eighths = if height == 0 { 1 } else { height + 4 };
            for row in 0..eighths.div_ceil(8) {
                let glyph = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(eighths - row * 8).min(8) - 1];
                self.cells[row][column] = (glyph, Look { tone: series.tone, ..Look::default() });
            }
        }
    }

    fn shade(&mut self, series: &Series, lower: &[f32]) {
        let [tops, bottoms] = [&series.values[..], lower]
            .map(|values| self.sample(values, self.cells[0].len(), self.cells.len() - 1));
        for (column, (top, bottom)) in tops.into_iter().zip(bottoms).enumerate() {
            for row in bottom..=top {
                self.cells[row][column] = ('·', Look { tone: series.tone, ..Look::default() });
            }
        }
    }

    fn trace(&mut self, series: &Series, glyphs: [char; 6]) {
        let rows = self.sample(&series.values, self.cells[0].len(), self.cells.len() - 1);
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
        let heights = self.sample(&series.values, self.cells[0].len() * 2, self.cells.len() * 4 - 1);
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

    /// Over a filled cell, the line is cut out of the fill.
    fn stroke(&mut self, row: usize, column: usize, glyph: char, tone: Tone) {
        let (old, look) = self.cells[row][column];
        self.cells[row][column] = match old {
            _ if look.inverse => (glyph, look),
            '▆'..='█' => (glyph, Look { inverse: true, ..look }),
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
