//! The method list, which stays on the left.

use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::canvas::Canvas;
use crate::analysis::impact::Reach;
use crate::model::suite::short_names::past_class_of;
use crate::page::{CardSubject, Phrase, Styled, Tone, phrase_of, shortened_apart};
use crate::report::explain::reach_tone;
use crate::tui::state::{App, MethodRow, Pane, SearchIn, Target};
use crate::util::fuzzy;
use crate::util::ids::MethodId;
use crate::util::text::{counted, thousands};

/// The width of a space and the longest word for a method's state.
const TAG: usize = 8;
/// Below this width, a class name would leave too little room for the method's name.
const NARROW: usize = 26;

pub(super) fn width(app: &App, screen: u16) -> u16 {
    let wanted = app.methods.widest_name + TAG + 7;
    let tenths = if app.prompt.is_some() && app.search_of(SearchIn::Methods).is_some() { 5 } else { 3 };
    wanted.min(usize::from(screen) * tenths / 10).clamp(18, 52) as u16
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    let search = app.search_of(SearchIn::Methods);
    let title = match search {
        Some(search) => format!("{} for {}", counted(search.matches.len(), "match"), search.query),
        None => format!("Methods · {}", thousands(app.suite.own_method_count())),
    };
    let inside = canvas.pane(area, Some(Pane::Methods), title);
    if app.methods.rows.is_empty() {
        let why = if search.is_some() {
            "No method matches. Press Esc to see them all."
        } else {
            "The dataset names no method."
        };
        return canvas.placeholder(inside, why);
    }
    let changed = app.question.changed_methods();
    let is_changed = |method: &MethodId| changed.binary_search(method).is_ok();
    let indent = (search.is_none() && app.methods.has_files()).then_some(" ");
    let room = usize::from(inside.width).saturating_sub(4 + usize::from(indent.is_some()));
    let has_tags = room >= app.methods.widest_name.min(28) + TAG;
    let shown = canvas.list(inside, Pane::Methods, app.methods.rows.len(), |shown, width| {
        let (rows, room) = (&app.methods.rows[shown], if has_tags { room - TAG } else { room });
        let names: Vec<_> = (rows.iter())
            .map(|&row| match row {
                MethodRow::File(_) | MethodRow::TestCode => Phrase::default(),
                MethodRow::Method(method) => {
                    let name = under_its_file(app, method, room);
                    matched(name, search.map_or("", |search| &search.query)).link(CardSubject::Method(method))
                }
            })
            .collect();
        let lines = rows.iter().zip(shortened_apart(&names, room)).map(|(&row, name)| match row {
            MethodRow::TestCode => {
                let count = thousands(app.suite.methods.len() - app.suite.own_method_count());
                format!("{} Test code · {count}", if app.methods.is_folded { "▸" } else { "▾" }).dim()
            }
            MethodRow::File(index) => {
                let (file, methods) = &app.methods.files[index];
                file_row(file, methods.iter().filter(|method| is_changed(method)).count(), width)
            }
            MethodRow::Method(method) => {
                let (mark, tag, tone) = state(app, method, is_changed(&method));
                let name = if is_changed(&method) { name.tone(tone).bold() } else { name };
                phrase_of![
                    indent,
                    mark.tone(tone),
                    " ",
                    name.padded(room),
                    has_tags.then(|| tag.tone(tone).right_aligned(TAG))
                ]
            }
        });
        lines.collect()
    });
    for (area, index) in
        inside.rows().zip(shown).filter(|(_, index)| matches!(app.methods.rows[*index], MethodRow::Method(_)))
    {
        canvas.target(Rect { width: area.width.min(3), ..area }, Target::Checkbox(index));
    }
    if !has_tags {
        let key = |mark: &str, tone, word: &str| phrase_of![mark.tone(tone), word.dim()];
        let rest = phrase_of![key("◐", Tone::CalledAfter, " impacted "), key("×", Tone::Dim, " no test")];
        canvas.footnote(area, [phrase_of![key("●", Tone::Changed, " changed "), rest.clone()], rest]);
    }
}

/// A method's name. In a narrow list, it omits a class that only repeats the file's name.
fn under_its_file(app: &App, method: MethodId, room: usize) -> &str {
    let name = app.suite.method_name(method);
    let file = if room < NARROW { app.suite.methods[method].file.as_deref() } else { None };
    file.and_then(|file| past_class_of(file, name))
        .filter(|rest| !rest.contains(crate::model::names::SEPARATOR))
        .unwrap_or(name)
}

/// The mark, the word and the colour that show a method's state.
fn state(app: &App, method: MethodId, is_changed: bool) -> (&'static str, &'static str, Tone) {
    match (is_changed, app.suite.is_tested(method), app.answer.witness(method).map(|witness| witness.reach)) {
        (true, false, _) => ("!", "no test", Tone::Bad),
        (true, true, _) => ("●", "changed", Tone::Changed),
        (false, false, _) => ("×", "no test", Tone::Dim),
        (false, true, Some(reach @ Reach::ReturnedInto)) => ("◐", "returns", reach_tone(reach)),
        (false, true, Some(reach @ Reach::CalledAfter)) => ("◐", "after", reach_tone(reach)),
        (false, true, Some(reach @ Reach::Unordered)) => ("◐", "maybe", reach_tone(reach)),
        (false, true, _) => ("○", "", Tone::Dim),
    }
}

/// A file's row. A long path loses its start, which its neighbours share.
fn file_row(file: &str, changed: usize, width: usize) -> Phrase {
    let count = Phrase::from((changed > 0).then(|| format!(" ●{changed}"))).tone(Tone::Changed);
    let (path, room) =
        (Phrase::from(if file.is_empty() { "(no file)" } else { file }), width.saturating_sub(count.width()));
    let path = if path.width() > room {
        phrase_of!["…", path.slice(path.width() + 1 - room..usize::MAX)]
    } else {
        path
    };
    phrase_of![path.tone(Tone::Accent), count]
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
