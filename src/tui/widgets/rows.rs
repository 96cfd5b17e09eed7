//! Draws lists, tables and pages. Only the rows on screen are made.

use std::ops::Range;

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, indented, row};
use super::list::List;
use super::screen_map::{Pane, Shown, Target};
use super::tree::{Node, key_of};
use crate::page::{Column, Fit, Page, Phrase, Styled, Table, Tone, phrase_of};

/// A section's key comes from the first words of its heading, as the rest may count things.
pub(super) fn section_key(title: &str) -> u64 {
    key_of(Vec::from_iter(title.split([' ', ':', ',']).take(2)))
}

impl Canvas<'_> {
    /// The rows of a list that are to be shown, so that the cursor's is among them.
    pub fn window(&mut self, inside: Rect, list: &List, len: usize) -> Range<usize> {
        let (height, index) = (usize::from(inside.height), list.index.min(len.saturating_sub(1)));
        let top = list.top.max((index + 1).saturating_sub(height)).min(index).min(len.saturating_sub(height));
        self.map.lists.push((list.pane, Shown { len, top, height, index, ..Shown::default() }));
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

    /// A list with a cursor. `rows` makes those that are on screen, for a given width.
    pub fn list(
        &mut self,
        inside: Rect,
        list: &List,
        len: usize,
        rows: impl FnOnce(Range<usize>, usize) -> Vec<Phrase>,
    ) -> Range<usize> {
        let shown = self.window(inside, list, len);
        let lines = rows(shown.clone(), usize::from(inside.width).saturating_sub(2));
        for ((area, index), line) in inside.rows().zip(shown.clone()).zip(lines) {
            self.target(area, Target::Row(list.pane, index));
            self.list_row(area, list.pane, line, index == list.index.min(len - 1));
        }
        shown
    }

    pub fn list_row(&mut self, area: Rect, pane: Pane, line: Phrase, has_cursor: bool) {
        if has_cursor && pane == self.active {
            self.map.subject = line.first_link();
            self.text(area, phrase_of!["▶", line].padded(area.width.into()).tone(Tone::Plain).inverse());
        } else {
            self.text(area, phrase_of![if has_cursor { "›" } else { " " }.tone(Tone::Accent), line]);
        }
    }

    /// A list in columns, under their titles if there is room for them. A row with one cell spans all columns.
    pub fn table(
        &mut self,
        inside: Rect,
        list: &List,
        len: usize,
        columns: Vec<Column>,
        cells: impl Fn(usize) -> Vec<Phrase>,
    ) {
        let has_header = inside.height > 3 && columns.iter().any(|column| !column.title.is_empty());
        let (mut header, count) = (Phrase::default(), columns.len());
        self.list(below(inside, has_header.into()), list, len, |shown, width| {
            let rows = Vec::from_iter(shown.map(cells));
            let table = Table::new(columns, rows.iter().filter(|row| row.len() == count).cloned());
            let mut aligned = table.align(&table.rows, Some(width)).into_iter();
            header = if table.rows.is_empty() { Phrase::default() } else { table.header(Some(width)) };
            let line =
                |row: Vec<Phrase>| if row.len() == count { aligned.next() } else { row.into_iter().next() };
            rows.into_iter().map(line).map(Phrase::from).collect()
        });
        if has_header {
            self.text(indented(inside, 1), header);
        }
    }

    /// A list's tree as a table. If it has no rows, it says why: `if_empty`, unless the filter is the cause.
    pub fn tree(
        &mut self,
        inside: Rect,
        list: &List,
        columns: Vec<Column>,
        if_empty: &str,
        cells: impl Fn(&Node) -> Vec<Phrase>,
    ) {
        if self.has_rows(inside, list, if_empty) {
            self.table(inside, list, list.len(), columns, |index| cells(list.node(index)));
            self.set_subject(list);
        }
    }

    /// If a tree has none, it says why.
    pub fn has_rows(&mut self, inside: Rect, list: &List, if_empty: &str) -> bool {
        match list.len() {
            1.. => return true,
            _ if list.is_loading() => {}
            _ if list.arrangement.filter.is_empty() => self.placeholder(inside, if_empty),
            _ => self.placeholder(inside, "Nothing matches the filter. Esc clears it."),
        }
        false
    }

    pub fn set_subject(&mut self, list: &List) {
        if list.pane == self.active {
            self.map.subject = list.chosen().and_then(|node| node.subject);
        }
    }

    /// The cursor stops at headings, which fold, and at rows that lead somewhere. Past those, the page scrolls.
    pub fn page(&mut self, inside: Rect, list: &List, page: &Page, starts_open: bool) {
        let is_open = |title: &Phrase| list.is_open(section_key(&title.plain()), starts_open);
        let layout =
            page.lay_out(usize::from(inside.width).saturating_sub(2), Fit::Screen(&is_open), self.charset);
        let is_stop = |line: &usize| layout.link(*line).is_some() || layout.heading(*line).is_some();
        let (shown, last) = (self.window(inside, list, layout.len()), layout.len().saturating_sub(1));
        let cursor =
            if list.index == 0 { shown.clone().find(is_stop).unwrap_or(0) } else { list.index.min(last) };
        let above =
            (shown.start.saturating_sub(1)..cursor).rfind(is_stop).unwrap_or(shown.start.saturating_sub(1));
        let below = (cursor + 1..=shown.end).find(is_stop);
        let below = below.unwrap_or(if shown.end > last { cursor } else { shown.end });
        if let Some((_, known)) = self.map.lists.last_mut() {
            known.stops = Some([above, below]);
            known.fold =
                layout.heading(cursor).map(|(title, is_open)| (section_key(&title.plain()), is_open));
        }
        for ((area, index), line) in inside.rows().zip(shown.clone()).zip(layout.lines(shown.clone())) {
            if is_stop(&index) {
                self.target(area, Target::Row(list.pane, index));
                self.list_row(area, list.pane, line, index == cursor && list.pane == self.active);
            } else {
                self.links(indented(area, 1), &line);
                self.text(indented(area, 1), line);
            }
        }
    }
}
