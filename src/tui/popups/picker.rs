//! What the search and the palette share: a line to type in, above the matches.

use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use tui_input::Input;
use unicode_segmentation::UnicodeSegmentation;

use crate::page::{Phrase, Styled};
use crate::tui::widgets::{Canvas, List, below, row};
use crate::util::fuzzy;

pub(super) fn centred(area: Rect, width: u16, height: u16) -> Rect {
    area.centered_horizontally(Length(width)).centered_vertically(Length(height))
}

pub(super) fn area_in(area: Rect) -> Rect {
    centred(area, (area.width * 3 / 5).max(72), (area.height * 3 / 4).max(18))
}

/// Returns the room for the matches. `invitation` shows while nothing is typed.
pub(super) fn frame(
    canvas: &mut Canvas<'_>,
    area: Rect,
    list: &List,
    [title, invitation]: [&str; 2],
    input: &Input,
) -> Rect {
    let inside = canvas.pane(area, list, title);
    canvas.input(row(inside, 0).inner(Margin::new(1, 0)), "› ".into(), input, invitation);
    canvas.footnote(area, ["↑↓ choose · enter accept · esc close".dim()]);
    below(inside, 2)
}

/// The name, with the letters that the query matches underlined.
pub(super) fn matched(name: &str, query: &str) -> Phrase {
    let (hits, mut letters) = (fuzzy::matched_chars(query, name), 0);
    if hits.is_empty() {
        return name.into();
    }
    let glyphs = name.graphemes(true).map(|glyph| {
        let is_hit = hits.contains(&letters);
        letters += glyph.chars().count();
        if is_hit { glyph.underlined().bold() } else { glyph.into() }
    });
    Phrase::join(glyphs, "")
}
