//! The pieces that every view is made of. All colours and glyphs reach the screen through here.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use crate::page::{
    Charset, Column, Look, Phrase, Plot, Styled, Table, Tone, ascii, phrase_of, warning_lines,
};
use crate::tui::state::{App, Pane, ScreenMap, ShownList, Target};

pub(super) struct Canvas<'a> {
    pub app: &'a App,
    pub map: ScreenMap,
    buffer: &'a mut Buffer,
}

/// One row of an area, which is empty if the area has no such row.
pub(super) fn row(area: Rect, index: usize) -> Rect {
    area.rows().nth(index).unwrap_or_default()
}

/// Draws the warnings at the top of the area, and returns the rest of it.
pub(super) fn warnings(canvas: &mut Canvas<'_>, area: Rect, warnings: Vec<Phrase>) -> Rect {
    let (inner, most) = (area.inner(Margin::new(1, 0)), usize::from(area.height / 4));
    let lines = warnings.into_iter().flat_map(|text| warning_lines(&text, inner.width.into()));
    let lines: Vec<_> = lines.take(most).collect();
    let rest = below(area, lines.len());
    canvas.lines(inner, lines);
    rest
}

/// The area without its first rows.
pub(super) fn below(area: Rect, rows: usize) -> Rect {
    Layout::vertical([Length(rows.min(area.height.into()) as u16), Fill(1)]).areas::<2>(area)[1]
}

/// The area without its first columns.
pub(super) fn indented(area: Rect, columns: usize) -> Rect {
    let columns = columns.min(area.width.into()) as u16;
    Rect { x: area.x + columns, width: area.width - columns, ..area }
}

impl<'a> Canvas<'a> {
    pub fn new(app: &'a App, buffer: &'a mut Buffer) -> Self {
        Self { app, map: ScreenMap::default(), buffer }
    }

    pub fn finish(self, has_colour: bool) -> ScreenMap {
        for cell in &mut self.buffer.content {
            if !has_colour {
                cell.fg = Color::Reset;
            }
            if let (Charset::Ascii, Ok(glyph)) = (self.app.charset, cell.symbol().parse()) {
                cell.set_char(ascii(glyph));
            }
        }
        self.map
    }

    /// Writes on the area's first row, and returns the cells that were used.
    pub fn text(&mut self, area: Rect, text: impl Into<Phrase>) -> Rect {
        let area = area.intersection(self.buffer.area);
        let mut x = area.x;
        if !area.is_empty() {
            for piece in &text.into().cut(area.width.into()).0 {
                let room = (area.right() - x).into();
                (x, _) = self.buffer.set_stringn(x, area.y, &piece.text, room, style(piece.look));
            }
        }
        Rect { width: x - area.x, height: area.height.min(1), ..area }
    }

    pub fn text_right(&mut self, area: Rect, text: impl Into<Phrase>) -> Rect {
        let text = text.into();
        self.text(indented(area, usize::from(area.width).saturating_sub(text.width())), text)
    }

    pub fn lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Phrase>) {
        for (row, line) in area.rows().zip(lines) {
            self.text(row, line);
        }
    }

    /// Wrapped text, whose names can be clicked.
    pub fn prose(&mut self, area: Rect, text: impl Into<Phrase>) {
        let mut lines = text.into().with_bold_names().wrapped(area.width.into());
        let overflow = lines.split_off(lines.len().min(usize::from(area.height).saturating_sub(1)));
        lines.push(Phrase::join(overflow, " "));
        for (row, line) in area.rows().zip(lines) {
            self.links(row, &line);
            self.text(row, line);
        }
    }

    pub fn links(&mut self, row: Rect, line: &Phrase) {
        let mut rest = row;
        for piece in &line.0 {
            let width = unicode_width::UnicodeWidthStr::width(piece.text.as_str());
            if let Some(subject) = piece.link {
                self.target(Rect { width: rest.width.min(width as u16), ..rest }, Target::Link(subject));
            }
            rest = indented(rest, width);
        }
    }

    /// Draws a view's opening sentence at a fixed height, so that panes stay still. Returns the area below.
    pub fn lead(&mut self, area: Rect, text: Phrase) -> Rect {
        let rows = (if area.width >= 110 { 2 } else { 3 }).min(area.height / 5);
        self.prose(Rect { height: rows, ..area }.inner(Margin::new(1, 0)), text);
        below(area, rows.into())
    }

    pub fn target(&mut self, area: Rect, target: Target) {
        self.map.targets.push((area, target));
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
    }

    pub fn outline(&mut self, area: Rect, tone: Tone) {
        let border = style(Look { tone, ..Look::default() });
        Block::bordered().border_type(BorderType::Rounded).border_style(border).render(area, self.buffer);
    }

    /// A border with a title. Returns the inside, whose first column is for the cursor's marker.
    pub fn pane(&mut self, area: Rect, pane: Option<Pane>, title: impl Into<Phrase>) -> Rect {
        let is_active = pane == Some(self.app.active_pane());
        self.outline(area, if is_active { Tone::Accent } else { Tone::Dim });
        let title = if is_active { title.into().tone(Tone::Accent).bold() } else { title.into() };
        let room = usize::from(area.width).saturating_sub(4);
        self.text(area.inner(Margin::new(1, 0)), phrase_of![" ", title.cut(room), " "]);
        if let Some(pane) = pane {
            self.target(area, Target::Pane(pane));
        }
        area.inner(Margin::new(1, 1))
    }

    /// A border with a title and no cursor. Returns the inside, less a margin.
    pub fn panel(&mut self, area: Rect, title: impl Into<Phrase>) -> Rect {
        self.pane(area, None, title).inner(Margin::new(1, 0))
    }

    /// The first of these notes that fits, on the lower border.
    pub fn footnote<const N: usize>(&mut self, area: Rect, notes: [Phrase; N]) {
        let note = notes
            .into_iter()
            .find(|note| note.width() + 4 <= area.width.into())
            .filter(|note| !note.is_empty());
        if area.height > 1
            && let Some(note) = note
        {
            self.text_right(
                row(area, usize::from(area.height) - 1).inner(Margin::new(1, 0)),
                phrase_of![" ", note, " "],
            );
        }
    }

    pub fn plot(&mut self, inside: Rect, plot: &Plot) {
        self.lines(
            inside,
            plot.lines(usize::from(inside.width).saturating_sub(1), inside.height.into(), self.app.charset),
        );
    }

    /// Says why a pane is empty.
    pub fn placeholder(&mut self, inside: Rect, why: impl Into<Phrase>) {
        self.prose(inside.inner(Margin::new(1, 0)), why);
    }

    /// The rows of a list that are to be shown, so that the cursor's is among them.
    pub fn window(&mut self, inside: Rect, pane: Pane, len: usize) -> Range<usize> {
        let (cursor, height) = (self.app.cursor(pane), usize::from(inside.height));
        let index = cursor.index.min(len.saturating_sub(1));
        let nearest = if pane == Pane::Help {
            index
        } else {
            cursor.top.max((index + 1).saturating_sub(height)).min(index)
        };
        let top = nearest.min(len.saturating_sub(height));
        self.map.lists.insert(pane, ShownList { len, top, height });
        if len > height && height > 0 {
            let size = (height * height / len).max(1);
            let start = (top * (height - size)).div_ceil(len - height);
            let edge = Rect { x: inside.right(), width: 1, ..inside };
            for place in start..start + size {
                self.text(row(edge, place), "┃");
            }
        }
        top..len.min(top + height)
    }

    /// A list with a cursor. `rows` makes only those that are on screen, for a given width.
    pub fn list(
        &mut self,
        inside: Rect,
        pane: Pane,
        len: usize,
        rows: impl FnOnce(Range<usize>, usize) -> Vec<Phrase>,
    ) -> Range<usize> {
        let shown = self.window(inside, pane, len);
        let cursor = self.app.cursor(pane).index.min(len.saturating_sub(1));
        let lines = rows(shown.clone(), usize::from(inside.width).saturating_sub(2));
        for ((area, index), line) in inside.rows().zip(shown.clone()).zip(lines) {
            self.target(area, Target::Row(pane, index));
            self.list_row(area, pane, line, index == cursor);
        }
        shown
    }

    pub fn list_row(&mut self, area: Rect, pane: Pane, line: Phrase, has_cursor: bool) {
        if has_cursor && pane == self.app.active_pane() {
            self.map.subject = line.first_link();
            self.text(area, phrase_of!["▶", line].padded(area.width.into()).tone(Tone::Plain).inverse());
        } else {
            self.text(area, phrase_of![if has_cursor { "›" } else { " " }.tone(Tone::Accent), line]);
        }
    }

    /// A list in columns, under their titles if there is room for them.
    pub fn table(
        &mut self,
        inside: Rect,
        pane: Pane,
        len: usize,
        columns: Vec<Column>,
        cells: impl Fn(usize) -> Vec<Phrase>,
    ) {
        let has_header = inside.height > 3 && columns.iter().any(|column| !column.title.is_empty());
        let mut header = Phrase::default();
        self.list(below(inside, has_header.into()), pane, len, |shown, width| {
            let table = Table::new(columns, shown.map(cells));
            header = table.header(Some(width));
            table.align(&table.rows, Some(width))
        });
        if has_header {
            self.text(indented(inside, 1), header);
        }
    }
}

/// The terminal keeps its own text and background colours.
fn style(look: Look) -> Style {
    let mut modifiers = Modifier::empty();
    modifiers.set(Modifier::BOLD, look.bold);
    modifiers.set(Modifier::CROSSED_OUT, look.struck);
    modifiers.set(Modifier::UNDERLINED, look.underlined);
    modifiers.set(Modifier::REVERSED, look.inverse);
    Style::reset().fg(look.tone.colour().map_or(Color::Reset, Color::Indexed)).add_modifier(modifiers)
}
