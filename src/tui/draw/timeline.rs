//! All steps as a line that can be clicked.
//!
//! The *tail* is the last tests of a ranking, which add no coverage to the earlier ones.

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, indented};
use crate::page::{Phrase, Styled, Tone};
use crate::tui::state::Target;

/// The line is dashed from the tail on.
pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, tail: Option<usize>, note: impl Into<Phrase>) {
    let ((done, steps), note, area) = (canvas.app.progress(), note.dim(), area.inner(Margin::new(1, 0)));
    let cells = usize::from(area.width).saturating_sub(note.width()).max(2);
    let cell_of = |done: usize| done * (cells - 1) / steps;
    for cell in 0..cells {
        let is_tail = tail.is_some_and(|start| cell > cell_of(start));
        let glyph = match cell.cmp(&cell_of(done)) {
            std::cmp::Ordering::Equal => "●".tone(Tone::Accent),
            std::cmp::Ordering::Less => if is_tail { "┄" } else { "━" }.tone(Tone::Accent),
            std::cmp::Ordering::Greater => if is_tail { "┄" } else { "─" }.dim(),
        };
        let used = canvas.text(indented(area, cell), glyph);
        canvas.target(used, Target::Step((cell * steps + (cells - 1) / 2) / (cells - 1)));
    }
    canvas.text(indented(area, cells), note);
}
