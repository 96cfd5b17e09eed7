//! Text, borders and charts. All colours and glyphs reach the screen through here.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use tui_input::Input;

use super::list::List;
use super::panes::Panes;
use super::screen_map::{Pane, ScreenMap, Target};
use crate::page::{Charset, Look, Phrase, Plot, Styled, Tone, ascii, phrase_of};
use crate::report::explain::Explainer;
use crate::tui::model::Model;

pub(in crate::tui) struct Canvas<'a> {
    pub model: &'a Model,
    pub charset: Charset,
    /// The pane that keys go to.
    pub active: Pane,
    pub map: ScreenMap,
    buffer: &'a mut Buffer,
}

/// A key's name, as it stands in a sentence.
pub(in crate::tui) fn key_word(name: &str) -> Phrase {
    name.tone(Tone::Accent).bold()
}

/// One row of an area, which is empty if the area has no such row.
pub(in crate::tui) fn row(area: Rect, index: usize) -> Rect {
    area.rows().nth(index).unwrap_or_default()
}

/// The area without its first rows.
pub(in crate::tui) fn below(area: Rect, rows: usize) -> Rect {
    Layout::vertical([Length(rows.min(area.height.into()) as u16), Fill(1)]).areas::<2>(area)[1]
}

/// The area without its first columns.
pub(in crate::tui) fn indented(area: Rect, columns: usize) -> Rect {
    let columns = columns.min(area.width.into()) as u16;
    Rect { x: area.x + columns, width: area.width - columns, ..area }
}

impl<'a> Canvas<'a> {
    pub fn new(model: &'a Model, charset: Charset, active: Pane, buffer: &'a mut Buffer) -> Self {
        Self { model, charset, active, map: ScreenMap { area: buffer.area, ..ScreenMap::default() }, buffer }
    }

    pub fn explainer(&self) -> Explainer<'a> {
        self.model.explainer()
    }

    pub fn finish(self, has_colour: bool) -> ScreenMap {
        for cell in &mut self.buffer.content {
            if !has_colour {
                cell.fg = Color::Reset;
            }
            if let (Charset::Ascii, Ok(glyph)) = (self.charset, cell.symbol().parse()) {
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
        let mut lines = text
            .into()
            .with_bold_names()
            .with_names_within(usize::from(area.width) * 3 / 5)
            .wrapped(area.width.into());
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

    /// A border with a title, and with how the list is sorted and filtered. Returns the inside, whose first column
    /// is for the cursor's marker.
    pub fn pane(&mut self, area: Rect, list: &List, title: impl Into<Phrase>) -> Rect {
        let is_active = list.pane == self.active;
        let title = if is_active { title.into().tone(Tone::Accent).bold() } else { title.into() };
        self.border(area, list, title)
    }

    /// As `pane`, for the section whose turn it is. The title names all sections.
    pub fn section(&mut self, area: Rect, panes: &Panes) -> Rect {
        let name = |&section: &Pane| match section {
            _ if section == panes.section => format!("[{}]", section.0).tone(Tone::Accent).bold(),
            _ => format!(" {} ", section.0).dim(),
        };
        let names = Vec::from_iter(panes.sections.iter().map(name));
        let all = Phrase::join(names.clone(), "");
        if all.width() + 4 > area.width.into() {
            return self.border(area, &panes[panes.section], name(&panes.section));
        }
        let (inside, mut rest) = (self.border(area, &panes[panes.section], all), indented(row(area, 0), 2));
        for (name, &section) in names.iter().zip(panes.sections) {
            self.target(Rect { width: name.width() as u16, ..rest }, Target::Section(section));
            rest = indented(rest, name.width());
        }
        inside
    }

    fn border(&mut self, area: Rect, list: &List, title: Phrase) -> Rect {
        self.outline(area, if list.pane == self.active { Tone::Accent } else { Tone::Dim });
        self.target(area, Target::Pane(list.pane));
        let sort = (list.arrangement.sort > 0).then(|| format!("by {}", list.sorts[list.arrangement.sort]));
        let filter =
            (!list.arrangement.filter.is_empty()).then(|| format!("filter: {}", list.arrangement.filter));
        let (note, room) = (Phrase::join([filter, sort], ", "), usize::from(area.width).saturating_sub(4));
        let note =
            if note.is_empty() { note } else { phrase_of![" ", note.tone(Tone::Warning).bold()].cut(room) };
        let title = title.cut(room - note.width());
        self.text(area.inner(Margin::new(1, 0)), phrase_of![" ", title, note, " "]);
        area.inner(Margin::new(1, 1))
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
            plot.lines(usize::from(inside.width).saturating_sub(1), inside.height.into(), self.charset),
        );
    }

    /// A line to type in, with the terminal's cursor. `invitation` shows while it is empty.
    pub fn input(&mut self, area: Rect, label: Phrase, input: &Input, invitation: &str) {
        let used = self.text(area, label.tone(Tone::Accent).bold());
        let field = indented(area, used.width.into());
        let scroll = input.visual_scroll(usize::from(field.width).saturating_sub(1));
        let typed = Phrase::from(input.value()).slice(scroll..scroll + usize::from(field.width));
        self.text(field, if typed.is_empty() { invitation.dim() } else { typed });
        let caret = indented(field, input.visual_cursor().saturating_sub(scroll));
        self.map.text_cursor = (!caret.is_empty()).then_some(Position::new(caret.x, caret.y));
    }

    /// Says why a pane is empty.
    pub fn placeholder(&mut self, inside: Rect, why: impl Into<Phrase>) {
        self.prose(inside.inner(Margin::new(1, 0)), why);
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
