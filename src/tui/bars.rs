//! The lines around every view: the tabs and the summary above, notes on the whole, and the keys below.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::commands::keys_at_hand;
use super::keys::Key;
use super::prompt::Asks;
use super::save::endings;
use super::tabs::Tab;
use super::tour::STOPS;
use super::views::Views;
use super::widgets::{Canvas, Target, below, indented, key_word, row};
use crate::page::{CardSubject, Phrase, Styled, Tone, phrase_of, warning_lines};
use crate::report::explain::four_decimals;
use crate::util::choice::Choice;

/// A label, and the key that a click on it presses.
type Button = (Phrase, &'static str);

/// The footer keeps these for last, and drops the others from its end.
const KEPT_HINTS: [&str; 4] = ["o", ":", "?", "q"];

fn span(buttons: &[Button], gap: usize) -> usize {
    buttons.iter().map(|(label, _)| label.width() + gap).sum::<usize>().saturating_sub(gap)
}

/// Returns the room that is left.
fn buttons(canvas: &mut Canvas<'_>, mut area: Rect, buttons: Vec<Button>, gap: usize) -> Rect {
    for (label, key) in buttons {
        if label.width() > area.width.into() {
            break;
        }
        let used = canvas.text(area, label);
        canvas.target(used, Target::Key(key));
        area = indented(area, usize::from(used.width) + gap);
    }
    area
}

pub(super) fn header(canvas: &mut Canvas<'_>, area: Rect, views: &Views, is_working: bool) {
    let model = canvas.model;
    let tab = |tab: Tab| match tab {
        _ if tab == views.tab => {
            format!("[{} {}]", tab.key(), tab.meaning()).tone(Tone::Accent).bold().inverse()
        }
        _ => phrase_of![" ", tab.key().tone(Tone::Accent), " ", tab.meaning(), " "],
    };
    let shown =
        Tab::all().filter(|&tab| tab != Tab::Run || tab == views.tab || views.tabs.run.has_use(model));
    let mut tabs = Vec::from_iter(shown.map(|own| (tab(own), own.key())));
    // On a screen too narrow for all, the row scrolls to the open tab.
    let hidden =
        (0..views.tab.place()).find(|&first| span(&tabs[first..=views.tab.place()], 0) <= area.width.into());
    tabs.drain(..hidden.unwrap_or(views.tab.place()));
    let rest = buttons(canvas, row(area, 0), tabs, 0).inner(Margin::new(1, 0));
    let state = (is_working || model.question != model.answer.question).then_some("working…");
    let state = state.or(views.tabs.run.is_running().then_some("running…")).tone(Tone::Warning);
    canvas.text_right(rest, if state.is_empty() { model.suite.name.as_str().bold() } else { state });

    let line = row(area, 1).inner(Margin::new(1, 0));
    let settings = model
        .changed_settings()
        .map(|setting| format!("{} {}", setting.key(), setting.value(&model.question)));
    let settings = Phrase::join(settings, " · ").tone(Tone::Warning).cut(usize::from(line.width) / 2);
    let room =
        usize::from(line.width).saturating_sub(if settings.is_empty() { 0 } else { settings.width() + 2 });
    canvas.text(line, model.explainer().summary(room).cut(room));
    let used = canvas.text_right(line, settings);
    canvas.target(used, Target::Key("o"));
}

/// Shows an unreadable save and the what-ifs above the area, and the tour below. Returns the rest.
pub(super) fn notes(canvas: &mut Canvas<'_>, area: Rect, views: &Views) -> Rect {
    let width = usize::from(area.width).saturating_sub(2);
    let error =
        canvas.model.load_error.as_ref().map(|error| Phrase::join(error.lines().map(str::trim), ". "));
    let error =
        error.map(|error| warning_lines(&phrase_of![error, " The last good data stays on screen."], width));
    let lines = error.into_iter().flatten().chain(what_ifs(canvas, width));
    let lines = Vec::from_iter(lines.take(usize::from(area.height) / 3));
    let rest = below(area, lines.len());
    canvas.lines(area.inner(Margin::new(1, 0)), lines);
    let Some(stop) = views.tour else { return rest };
    let label = format!(" Tour {}/{} ", stop + 1, STOPS.len()).tone(Tone::Warning).bold().inverse();
    let lines = phrase_of![label, " ", STOPS[stop].words()].wrapped(width);
    let rows = (if width < 120 { 3 } else { 2 }).max(lines.len() as u16).min(rest.height / 2);
    let [rest, note] = Layout::vertical([Fill(1), Length(rows)]).areas(rest);
    canvas.lines(note.inner(Margin::new(1, 0)), lines);
    rest
}

fn what_ifs(canvas: &Canvas<'_>, width: usize) -> Option<Phrase> {
    let (plain, answer) = (canvas.model.plain_answer.as_ref()?, &canvas.model.answer);
    let change = |name: &str, then: Option<f64>, now: Option<f64>| {
        let (then, now) = then.zip(now)?;
        let tone = [Tone::Bad, Tone::Plain, Tone::Good][(now.total_cmp(&then) as isize + 1) as usize];
        Some(phrase_of![
            format!(" · {name} {} → ", four_decimals(then)),
            four_decimals(now).tone(tone).bold()
        ])
    };
    let apfdc = if width > 110 { change("APFDc", plain.apfdc(), answer.apfdc()) } else { None };
    let effect = phrase_of![change("APFD", plain.apfd(), answer.apfd()), apfdc, " · u undo".dim()];
    let label = phrase_of![" What if ".tone(Tone::Warning).bold().inverse(), " "];
    let words =
        canvas.explainer().what_if_words()?.shortened(width.saturating_sub(label.width() + effect.width()));
    Some(phrase_of![label, words, effect])
}

pub(super) fn footer(canvas: &mut Canvas<'_>, area: Rect, views: &Views) {
    let (model, area) = (canvas.model, area.inner(Margin::new(1, 0)));
    if let Some(prompt) = &views.prompt {
        let invitation = match prompt.asks {
            Asks::Filter => "words that a row must hold; enter keeps them, esc clears them".into(),
            Asks::Number(..) => "a whole number, or nothing for the dataset's own".into(),
            Asks::FileName => {
                format!("a name that ends in {}", endings(&views.main().content(model)).join(" "))
            }
        };
        return canvas.input(area, prompt.label(model, area.width.into()), &prompt.input, &invitation);
    } else if let Some(notice) = &model.outbox.notice {
        let used = canvas.text(area, notice.clone().tone(Tone::Warning).bold());
        let rest = indented(area, usize::from(used.width) + 2);
        let hints = ["? help", "q quit"].map(|hint| button(hint, &hint[..1])).to_vec();
        if span(&hints, 2) <= rest.width.into() {
            buttons(canvas, indented(rest, usize::from(rest.width) - span(&hints, 2)), hints, 2);
        }
        return;
    }
    let mut hints = hints(canvas, views);
    while span(&hints, 2) > area.width.into() && hints.len() > 2 {
        hints.remove(hints.iter().rposition(|(_, key)| !KEPT_HINTS.contains(key)).unwrap_or(0));
    }
    let gap = if span(&hints, 3) <= area.width.into() { 3 } else { 2 };
    buttons(canvas, area, hints, gap);
}

fn button(hint: &str, key: &'static str) -> Button {
    let (keys, word) = hint.split_once(' ').unwrap_or_default();
    (phrase_of![key_word(keys), " ", word.dim()], key)
}

fn hints(canvas: &Canvas<'_>, views: &Views) -> Vec<Button> {
    let mut hints = Vec::new();
    if views.tour.is_some() {
        hints.extend([button(". show me", "."), button("T end tour", "T")]);
    }
    let is_filtered = !views.active().panes().focused().arrangement.filter.is_empty();
    if views.popup.is_some() || !views.covers.is_empty() || views.is_zoomed || is_filtered {
        hints.push(button("esc back", "Esc"));
    }
    if is_filtered && views.are_methods_focused() {
        hints.push(button("a mark all", "a"));
    }
    let keys = keys_at_hand(views)
        .into_iter()
        .filter_map(|key| Some(button(hint(canvas, views, key)?, key.first_name())));
    hints.extend(keys);
    hints
}

/// A key's hint, in the words that fit now. `None` if it has none, or no use now.
fn hint(canvas: &Canvas<'_>, views: &Views, key: &Key) -> Option<&'static str> {
    let (main, list) = (views.main(), views.active().panes().focused());
    let is_of_use = match key.first_name() {
        name if views.popup.is_some() => ["?", "q"].contains(&name) && canvas.map.text_cursor.is_none(),
        "Right" | "p" | "n" | "Enter" | "Q" if views.quiz.is_some() => false,
        "r" if views.tabs.run.is_running() => return Some("r stop"),
        "p" if main.timeline().is_some_and(|timeline| timeline.is_playing) => return Some("p pause"),
        "Enter" if matches!(canvas.map.subject, Some(CardSubject::Test(_))) && views.tab != Tab::Why => {
            return Some("enter why");
        }
        "r" => canvas.model.root.is_some(),
        "Space" => main.has_methods(),
        "]" => !main.panes().sections.is_empty(),
        "Tab" => main.has_methods() || main.focus_order().len() > 1,
        "f" | "b" => !list.sorts.is_empty(),
        _ => true,
    };
    Some(key.hint).filter(|hint| is_of_use && !hint.is_empty())
}
