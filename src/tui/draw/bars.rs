//! The lines above and below every view: tabs, summary, settings, and hints or the input line.

use ratatui::layout::{Margin, Position, Rect};

use super::canvas::{Canvas, indented, row};
use crate::analysis::rank::{Measure, Strategy};
use crate::model::options::Faults;
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::tui::commands::{self, Action, Number, Setting, View};
use crate::tui::state::{App, Pane, Prompt, PromptKind, SearchIn, Target};
use crate::util::choice::Choice;
use crate::util::text::thousands;

type Button = (Phrase, Action);

const NAME: &str = "whytest";
const SHORT_NAMES: [(View, &str); 4] =
    [(View::Grammar, "DAG"), (View::Ranking, "Rank"), (View::Source, "Code"), (View::Matrix, "Map")];
const FIRST_UNNAMED: [View; View::ALL.len()] = {
    use View::*;
    [Matrix, Grammar, Compare, Source, Faults, Run, Edits, Ranking, Impact, Why]
};

pub(super) fn header(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, area) = (canvas.app, area.inner(Margin::new(1, 0)));
    let width = usize::from(area.width);
    let tight = (0..=SHORT_NAMES.len() + View::ALL.len()).map(|cuts| tabs(app, Some(cuts)));
    let roomy = tabs(app, None);
    let tabs = if span(&roomy, 0) + NAME.len() <= width {
        roomy
    } else {
        let fitting = tight.clone().find(|tabs| span(tabs, 0) <= width);
        fitting.or_else(|| tight.clone().next_back()).unwrap_or_default()
    };
    let title_room = width.saturating_sub(span(&tabs, 0));
    let name = (title_room > 16).then_some(app.suite.name.as_str());
    canvas.text(
        area,
        phrase_of![
            (title_room >= NAME.len()).then_some(NAME).tone(Tone::Accent).bold(),
            name.map(|name| phrase_of!["  ", name].cut(title_room - 8))
        ]
        .cut(title_room),
    );
    buttons(canvas, indented(row(area, 0), title_room), tabs, 0);

    let working = (app.is_working || !app.is_answered())
        .then_some("  working…")
        .or(app.is_running().then_some("  running…"))
        .tone(Tone::Warning);
    let summary = |terse| phrase_of![app.explainer().summary(terse), working.clone()];
    let full = summary(false);
    canvas.text(row(area, 1), if full.width() <= width { full } else { summary(true) });

    let mut settings = settings(app);
    if span(&settings, 2) > width && app.question.faults == Faults::All {
        settings.pop();
    }
    let gap = (2..=3).rev().find(|&gap| span(&settings, gap) <= width).unwrap_or(2);
    let settings = if span(&settings, gap) <= width { settings } else { terse_settings(settings) };
    buttons(canvas, row(area, 2), settings, gap);
}

/// The tabs. With `cuts`, they have no gaps, and that many names are first shortened and then left out.
fn tabs(app: &App, cuts: Option<usize>) -> Vec<Button> {
    let (gap, cuts) = (cuts.is_none().then_some(" "), cuts.unwrap_or(0));
    let tab = |&(view, _, name): &(View, &str, &str)| {
        let key = commands::key_of(Action::Show(view));
        let is_named = !FIRST_UNNAMED[..cuts.saturating_sub(SHORT_NAMES.len())].contains(&view);
        let short = SHORT_NAMES.iter().take(cuts).find(|short| short.0 == view).map_or(name, |short| short.1);
        let label = if view == app.view {
            format!(" {key} {name} ").tone(Tone::Accent).bold().inverse()
        } else {
            phrase_of![" ", key.tone(Tone::Accent), is_named.then(|| format!(" {short}")), gap]
        };
        (label, Action::Show(view))
    };
    let has_use = |view: View| match view {
        View::Edits => app.root.is_some() || app.edits.is_some(),
        View::Run => app.root.is_some() || app.run.is_some(),
        View::Faults => app.root.is_some() || !app.suite.faults.is_empty(),
        _ => true,
    };
    View::ALL.iter().filter(|entry| has_use(entry.0) || entry.0 == app.view).map(tab).collect()
}

/// A button for each setting, with its key, name and value. A setting that has no effect now is dim.
fn settings(app: &App) -> Vec<Button> {
    let (question, ordering) = (&app.question, app.question.ordering);
    let (is_dynamic, has_change) = (ordering.strategy == Strategy::Dynamic, question.has_change());
    let chip = |key: &str, name: &str, value: String, is_heeded: bool, setting| {
        let value = if is_heeded { value.into() } else { value.dim() };
        (phrase_of![key.tone(Tone::Accent).bold(), " ", name.dim(), value], Action::Change(setting))
    };
    let switch = |is_on: bool, name: &str| format!("{} {name}", if is_on { "●" } else { "○" });
    let counts_faults = !app.suite.faults.is_empty() || question.faults != Faults::All;
    vec![
        chip("s", "", ordering.strategy.key().into(), true, Setting::Strategy),
        chip(
            "+-",
            "",
            format!("φ1 {}", ordering.phi1),
            ordering.strategy.measure() == Measure::Priority,
            Setting::MoreCoverage,
        ),
        chip("S", "select ", question.select.key().into(), has_change, Setting::Select),
        chip("O", "scope ", question.scope.key().into(), has_change, Setting::Scope),
        chip("M", "", switch(ordering.rescale, "rescale"), is_dynamic, Setting::Rescale),
        chip("R", "", switch(ordering.reset, "reset"), is_dynamic, Setting::Reset),
        chip("F", "faults ", question.faults.key().into(), counts_faults, Setting::Faults),
    ]
}

fn terse_settings(mut settings: Vec<Button>) -> Vec<Button> {
    for piece in settings.iter_mut().flat_map(|(label, _)| &mut label.0) {
        piece.text = ["select ", "scope ", "faults "]
            .iter()
            .fold(piece.text.clone(), |text, name| text.replace(name, ""));
    }
    settings
}

fn span(buttons: &[Button], gap: usize) -> usize {
    buttons.iter().map(|(label, _)| label.width() + gap).sum::<usize>().saturating_sub(gap)
}

fn buttons(canvas: &mut Canvas<'_>, mut area: Rect, buttons: Vec<Button>, gap: usize) {
    for (label, action) in buttons {
        if label.width() > area.width.into() {
            return;
        }
        let used = canvas.text(area, label);
        canvas.target(used, Target::Action(action));
        area = indented(area, usize::from(used.width) + gap);
    }
}

pub(super) fn footer(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, area) = (canvas.app, area.inner(Margin::new(1, 0)));
    if let Some(prompt) = &app.prompt {
        return input_line(canvas, area, prompt);
    }
    if let Some(notice) = &app.notice {
        let used = canvas.text(area, notice.clone().tone(Tone::Warning).bold());
        let rest = usize::from(area.width - used.width).saturating_sub(2);
        for (label, action) in hints(app) {
            if action == Action::Help && rest > label.width() {
                canvas.text_right(area, label);
            }
        }
        return;
    }
    let mut hints = hints(app);
    // Help and quit come last, and are the last to go.
    while span(&hints, 2) > area.width.into() && hints.len() > 2 {
        hints.remove(hints.len() - 3);
    }
    let gap = if span(&hints, 3) <= area.width.into() { 3 } else { 2 };
    buttons(canvas, area, hints, gap);
}

fn hints(app: &App) -> Vec<Button> {
    let button = |keys: &str, word: &str, action| {
        (phrase_of![keys.tone(Tone::Accent).bold(), " ", word.dim()], action)
    };
    let mut hints = Vec::new();
    if app.tour.is_some() {
        hints.extend([button("]", "show me", Action::NextStop), button("T", "end tour", Action::EndTour)]);
    }
    if app.visible_view().is_none_or(|view| view == View::Lesson) {
        hints.push(button("esc", "back", Action::Back));
    } else if app.search_of(SearchIn::Methods).is_some() {
        hints.extend([
            button("esc", "end search", Action::Back),
            button("a", "toggle all", Action::ToggleMatches),
        ]);
    }
    let mut groups: Vec<_> = commands::groups_in(app.visible_view()).collect();
    groups.sort_by_key(|group| {
        group.view.is_none()
            && !matches!(app.visible_view(), Some(View::Impact | View::Grammar | View::Ranking))
    });
    let commands = groups.into_iter().flat_map(|group| group.commands);
    for (command, (keys, word)) in commands.filter_map(|command| Some((command, command.hint?))) {
        let is_idle = (app.active_pane() == Pane::Help
            && !matches!(command.action, Action::Help | Action::Quit))
            || (command.action == Action::RunOrStop && app.root.is_none());
        let word = if command.action == Action::RunOrStop && app.is_running() { "stop" } else { word };
        let word = if command.action == Action::Play && app.is_playing { "pause" } else { word };
        if !is_idle {
            hints.push(button(keys, word, command.action));
        }
    }
    hints
}

fn input_line(canvas: &mut Canvas<'_>, area: Rect, prompt: &Prompt) {
    let (app, weights) = (canvas.app, &canvas.app.answer.ranking.candidates.weights);
    let label = match prompt.kind {
        PromptKind::Search(SearchIn::Methods) => "Find a method: ".into(),
        PromptKind::Search(SearchIn::Tests) => "Find a test: ".into(),
        PromptKind::Versus => "Set it against the test or position: ".into(),
        PromptKind::Step => format!("Go to step, 0 to {}: ", thousands(app.progress().1)).into(),
        PromptKind::Position => {
            format!("Explain the test at position, 1 to {}: ", thousands(app.answer.steps().len())).into()
        }
        PromptKind::Number(number, method) => {
            let (noun, now) = if number == Number::FanIn {
                ("Fan-in", &weights.fan_in)
            } else {
                ("Past faults", &weights.past_faults)
            };
            phrase_of![
                noun,
                " of ",
                app.explainer().method(method).shortened(usize::from(area.width) / 3),
                format!(", now {}: ", now[method])
            ]
        }
        PromptKind::FileName => phrase_of!["Save as (.txt .csv .md .json, or .sh for the command): "],
    };
    let used = canvas.text(area, label.tone(Tone::Accent).bold());
    let field = indented(area, used.width.into());
    let scroll = prompt.input.visual_scroll(usize::from(field.width).saturating_sub(1));
    let typed = canvas
        .text(field, Phrase::from(prompt.input.value()).slice(scroll..scroll + usize::from(field.width)));
    let keys = phrase_of![
        "enter".tone(Tone::Accent).bold(),
        " accept  ".dim(),
        "esc".tone(Tone::Accent).bold(),
        " cancel".dim()
    ];
    if usize::from(field.width - typed.width) > keys.width() + 2 {
        canvas.text_right(field, keys);
    }
    let caret = indented(field, prompt.input.visual_cursor().saturating_sub(scroll));
    canvas.map.text_cursor = (!caret.is_empty()).then_some(Position::new(caret.x, caret.y));
}
