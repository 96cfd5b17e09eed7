//! What the two lessons share.

use std::ops::Range;

use ratatui::layout::Rect;

use crate::grammar::Symbol;
use crate::model::suite::Suite;
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::tui::dag::{DagCursor, Picture, Scene};
use crate::tui::model::Model;
use crate::tui::widgets::dag_picture::{Highlight, paint, room};
use crate::tui::widgets::{Canvas, List, Timeline};
use crate::util::ids::TestId;

/// The fewest rows in which a picture and its border fit.
pub(super) const LEAST_PICTURE: u16 = 9;
pub(super) const PLAY_MILLIS: usize = 60_000;
/// If all traces together have up to this many events, all are played. Otherwise one test is.
const SMALL_DATA: u64 = 400;

/// The offsets to play, with the test if they are only its own.
pub(super) fn extent(suite: &Suite, test: TestId) -> (Option<TestId>, Range<u64>) {
    match suite.grammar.whole().len {
        len @ ..=SMALL_DATA => (None, 0..len),
        _ => (Some(test), suite.grammar.span(test)),
    }
}

/// Goes to the next or the previous step at which something happens.
pub(super) fn skip(
    timeline: &mut Timeline,
    model: &mut Model,
    is_forward: bool,
    happens: impl Fn(&usize) -> bool,
) {
    let (step, steps) = (timeline.step, timeline.steps);
    match if is_forward { (step + 1..=steps).find(happens) } else { (0..step).rfind(happens) } {
        Some(step) => timeline.go_to(step),
        None => model.notify("Nothing new happens that way."),
    }
}

/// A line of tokens that keeps `here` in view. `before` runs backward from it.
pub(super) fn tape(
    before: impl Iterator<Item = Phrase>,
    here: Phrase,
    after: impl Iterator<Item = Phrase>,
    width: usize,
) -> Phrase {
    let most = width / 2 + 1;
    let left = Phrase::join(before.take(most).collect::<Vec<_>>().into_iter().rev(), " ");
    let right = Phrase::join(after.take(most), " ");
    let spare = width.saturating_sub(here.width() + 2);
    let share = (spare / 2).max(spare.saturating_sub(right.width()));
    let left = if left.width() > share {
        phrase_of!["…".dim(), left.slice(left.width() + 1 - share.max(1)..usize::MAX)]
    } else {
        left
    };
    Phrase::join([left, here, right], " ").cut(width)
}

/// Highlights the current token. The brackets show it where there is no colour.
pub(super) fn current(token: Phrase) -> Phrase {
    phrase_of!["[", token, "]"].tone(Tone::Accent).bold().inverse()
}

/// The whole DAG if it fits, or else the part around the edge from `parent` to `child`.
pub(super) fn picture(
    canvas: &mut Canvas<'_>,
    (area, list): (Rect, &List),
    scene: Scene<'_>,
    (parent, child): (Symbol, Option<Symbol>),
    lit: &Highlight,
) {
    let mut cursor = DagCursor::at(scene.grammar, parent);
    cursor.child = cursor.children.iter().position(|&symbol| Some(symbol) == child).unwrap_or(0);
    let whole = Picture::whole(scene, room(area));
    canvas.pane(
        area,
        list,
        if whole.is_some() {
            "DAG".into()
        } else {
            phrase_of!["DAG around ", (scene.label)(parent, usize::MAX)]
        },
    );
    if let Some(picture) = whole.or_else(|| Picture::around(scene, &cursor, room(area))) {
        paint(canvas, area, &picture, lit);
    }
}
