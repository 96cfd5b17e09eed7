//! The commands that work in every tab, and the order in which a key is offered to the tables.

use super::command_line::command_line;
use super::keys::{Group, Key, Keys, on};
use super::lessons::{SearchLesson, SequiturLesson};
use super::model::{Effect, Model, Number, Request, Setting};
use super::movers::MoversView;
use super::popups::{Help, Palette, Purpose, Search, Settings};
use super::prompt::{Asks, Prompt};
use super::quiz::Quiz;
use super::start::{Place, ViewName};
use super::tabs::Tab;
use super::view::View;
use super::views::Views;
use super::widgets::{Motion, Timeline};
use crate::model::diff::Sign;
use crate::model::edit::Edit;
use crate::page::{CardSubject, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::TestId;
use crate::util::text::counted;
use crate::workspace::origin::Origin;

#[rustfmt::skip]
const CHANGE: Group<Views> = Group("Say what changed, and run the tests", &[
    on("Space", "space mark", "mark or unmark the method or file under the cursor as changed", toggle),
    on("/", "/ find", "find a method or a test", |views, _| views.popup = Some(Box::new(Search::new(Purpose::GoTo)))),
    on("r", "r run", "run the selected tests and update the recording, or stop that", run_or_stop),
    on("c", "", "unmark everything, edits too", |_, model| model.clear_changes()),
    on("u", "", "undo a mark, a setting or a what-if", |_, model| model.undo()),
    on("U Ctrl-R", "", "redo", |_, model| model.redo()),
]);

#[rustfmt::skip]
const TABS: Group<Views> = Group("Tabs", &[
    on("1", "", "Impact: the tests to run, and how each reaches the change", |views, model| views.show(model, Tab::Impact)),
    on("2", "", "Grammar: the traces as a DAG", |views, model| views.show(model, Tab::Grammar)),
    on("3", "", "Ranking: the order, step by step", |views, model| views.show(model, Tab::Ranking)),
    on("4", "", "Why: the reasons for one test's place", |views, model| views.show(model, Tab::Why)),
    on("5", "", "Compare: the strategies against each other", |views, model| views.show(model, Tab::Compare)),
    on("6", "", "Suite: the coverage matrix, the known faults, and its health", |views, model| views.show(model, Tab::Suite)),
    on("7", "", "Run: results as they arrive, and each failure's output", |views, model| views.show(model, Tab::Run)),
]);

/// These work in a popup too.
#[rustfmt::skip]
const MOVING: Group<Views> = Group("Move", &[
    on("Enter", "enter open", "open what is under the cursor, or fold it", Views::enter),
    on("Esc Backspace", "", "go back", |views, _| views.back()),
    on("Up k", "", "up", |views, model| views.move_cursor(model, Motion::Up)),
    on("Down j", "", "down", |views, model| views.move_cursor(model, Motion::Down)),
    on("Left h", "", "fold, or go to the previous pane", |views, model| views.move_cursor(model, Motion::Left)),
    on("Right l", "", "unfold, or go to the next pane", |views, model| views.move_cursor(model, Motion::Right)),
    on("PageUp Ctrl-B Ctrl-U", "", "a page up", |views, model| views.move_cursor(model, Motion::PageUp)),
    on("PageDown Ctrl-F Ctrl-D", "", "a page down", |views, model| views.move_cursor(model, Motion::PageDown)),
    on("g Home", "", "to the first row", |views, model| views.move_cursor(model, Motion::First)),
    on("G End", "", "to the last row", |views, model| views.move_cursor(model, Motion::Last)),
]);

#[rustfmt::skip]
const PANES: Group<Views> = Group("Panes and lists", &[
    on("]", "[] view", "next preview or section", |views, _| views.main_mut().panes_mut().turn_section(1)),
    on("[", "", "previous preview or section", |views, _| views.main_mut().panes_mut().turn_section(-1)),
    on("Tab", "tab pane", "next pane", |views, _| views.shift_focus(1)),
    on("Shift-Tab", "", "previous pane", |views, _| views.shift_focus(-1)),
    on("z", "z zoom", "zoom the pane to the whole screen, or back", |views, _| views.is_zoomed = !views.is_zoomed),
    on("f", "f filter", "filter the list", begin_filter),
    on("b", "b sort", "sort the list by something else", next_sort),
    on("Z", "", "fold all groups, or unfold all", |views, _| views.list_mut().fold_all()),
]);

/// These work in a popup too.
#[rustfmt::skip]
const SETTINGS: Group<Views> = Group("Change the question", &[
    on("o", "o options", "options: all settings, each explained", |views, _| toggle_popup(views, Settings::new())),
    on("s", "", "next strategy", |_, model| model.turn(Setting::Strategy, true)),
    on("D", "", "to the paper's strategy, dynamic, and from there to timed", |_, model| model.switch_dynamic_and_timed()),
    on("+ =", "", "raise φ1 by 0.05: coverage counts for more", |_, model| model.turn(Setting::Phi, true)),
    on("- _", "", "lower φ1 by 0.05: risk counts for more", |_, model| model.turn(Setting::Phi, false)),
    on("S", "", "select: changed, impacted or all", |_, model| model.turn(Setting::Select, true)),
    on("O", "", "scope: impact, changed or all", |_, model| model.turn(Setting::Scope, true)),
    on("M", "", "rescale: measure coverage anew before each pick", |_, model| model.turn(Setting::Rescale, true)),
    on("R", "", "reset: restore all chains instead of a tail", |_, model| model.turn(Setting::Reset, true)),
    on("F", "", "faults: count all, or those in changed methods", |_, model| model.turn(Setting::Faults, true)),
]);

#[rustfmt::skip]
const WHAT_IF: Group<Views> = Group("What if", &[
    on("P", "", "pin the test under the cursor first, or unpin it", |views, model| with_test(views, model, Model::pin)),
    on("X", "", "leave the test out, or take it back", |views, model| with_test(views, model, Model::exclude)),
    on("E", "", "edit the past faults of the method under the cursor", |views, model| begin_number(views, model, Number::PastFaults)),
    on("C", "", "edit the method's fan-in", |views, model| begin_number(views, model, Number::FanIn)),
    on("B", "", "list the tests that have moved since the baseline, the last reload or the previous run", open_movers),
    on("0", "", "clear all what-ifs", |_, model| model.clear_what_ifs()),
]);

#[rustfmt::skip]
const EXPORT: Group<Views> = Group("Copy, save and edit", &[
    on("y", "", "copy the id under the cursor", copy_id),
    on("L", "", "copy the ranked list", copy_list),
    on("Y", "", "copy the command line that reproduces the screen", copy_command_line),
    on("w", "", "save what is on screen, in the format that the file's name asks for", |views, _| ask(views, Asks::FileName, "")),
    on("e", "", "open the code under the cursor in $VISUAL or $EDITOR", open_editor),
]);

/// These leave a popup open, unless they open another.
#[rustfmt::skip]
const ANYWHERE: Group<Views> = Group("Anywhere", &[
    on(": #", ": commands", "commands: find one by what it does, or type a position or a step", open_palette),
    on(".", "", "in the tour, press the keys that this stop asks for", |_, model| model.request(Request::ShowMe)),
    on("T", "", "end the tour", |views, _| views.tour = None),
    on("m", "", "release the mouse, to select text, or take it again", toggle_mouse),
    on("Ctrl-L", "", "redraw", |_, model| model.perform(Effect::Redraw)),
    on("Ctrl-Z", "", "suspend", |_, model| model.perform(Effect::Suspend)),
    on("? F1", "? help", "help, with a glossary", |views, _| toggle_popup(views, Help::new(all_keys(views)))),
    on("q Ctrl-C", "q quit", "quit", |_, model| model.perform(Effect::Quit)),
]);

const GENERAL: [Group<Views>; 8] = [CHANGE, TABS, MOVING, PANES, SETTINGS, WHAT_IF, EXPORT, ANYWHERE];

/// Runs a key's command. A view's own keys come before the general ones.
pub(super) fn press(views: &mut Views, model: &mut Model, key: &str) {
    if let Some(popup) = &mut views.popup {
        if popup.press(key, model)
            || [MOVING, SETTINGS, ANYWHERE].iter().any(|group| group.press(key, views, model))
        {
            return;
        }
        views.popup = None;
    }
    let is_taken = views.quiz.as_mut().is_some_and(|quiz| Quiz::KEYS.press(key, quiz, model))
        || (views.main().has_methods() && views.methods.press(key, model))
        || views.main_mut().press(key, model)
        || views.main_mut().timeline_mut().is_some_and(|timeline| Timeline::KEYS.press(key, timeline, model));
    if !is_taken {
        GENERAL.iter().any(|group| group.press(key, views, model));
    }
}

/// Every group of keys, for the help.
pub(super) fn all_keys(views: &Views) -> Vec<Keys> {
    let tabs = Tab::all().map(|tab| views.tabs.get(tab).keys());
    let stepping =
        [Timeline::KEYS.keys(), SequiturLesson::KEYS.keys(), SearchLesson::KEYS.keys(), Quiz::KEYS.keys()];
    let all = GENERAL.iter().map(Group::keys).chain([views.methods.keys()]).chain(tabs).chain(stepping);
    all.filter(|group| !group.list.is_empty()).collect()
}

/// The keys that work now, with the view's own first.
pub(super) fn keys_at_hand(views: &Views) -> Vec<&'static Key> {
    let main = views.main();
    let own = [main.timeline().map(|_| Timeline::KEYS.keys()), Some(main.keys())].into_iter().flatten();
    let methods = main.has_methods().then(|| views.methods.keys());
    let mut keys: Vec<&Key> = Vec::new();
    for key in own.chain(GENERAL.iter().map(Group::keys)).chain(methods).flat_map(|group| group.list) {
        if !keys.iter().any(|earlier| earlier.has_name(key.first_name())) {
            keys.push(key);
        }
    }
    keys
}

fn toggle_popup(views: &mut Views, popup: impl View) {
    let is_open = views.popup.as_ref().is_some_and(|open| open.panes().focus == popup.panes().focus);
    views.popup = if is_open { None } else { Some(Box::new(popup)) };
}

fn open_palette(views: &mut Views, _: &mut Model) {
    let mut keys = keys_at_hand(views);
    keys.retain(|key| {
        !MOVING.has(key.first_name())
            || Timeline::KEYS.has(key.first_name()) && views.main().timeline().is_some()
    });
    keys.retain(|key| {
        key.first_name() != ":" && (views.tour.is_some() || ![".", "T"].contains(&key.first_name()))
    });
    views.popup = Some(Box::new(Palette::new(keys, views.main().timeline().is_some())));
}

fn ask(views: &mut Views, asks: Asks, text: &str) {
    views.prompt = Some(Prompt::new(asks, text));
}

/// Away from any method, it takes the one at the method list's cursor.
fn toggle(views: &mut Views, model: &mut Model) {
    let under_cursor = if views.are_methods_focused() {
        None
    } else {
        model.explainer().method_and_chain(views.subject()).0
    };
    let listed = || if views.main().has_methods() { views.methods.under_cursor(model) } else { Vec::new() };
    match under_cursor.map_or_else(listed, |method| vec![method])[..] {
        [] if views.main().has_methods() => model.notify("Only a method can be marked. c clears all edits."),
        [] => model.notify("Space marks a method. Press / to find one."),
        ref methods => model.toggle(methods),
    }
}

fn open_movers(views: &mut Views, _: &mut Model) {
    if views.cover::<MoversView>().is_none() {
        views.open(MoversView::new());
    }
}

fn run_or_stop(views: &mut Views, model: &mut Model) {
    if views.tabs.run.start_or_stop(model) {
        views.show(model, Tab::Run);
    }
}

fn begin_filter(views: &mut Views, model: &mut Model) {
    let list = views.active().panes().focused();
    if list.sorts.is_empty() {
        return model.notify("This pane has no list to filter. / finds a method or a test.");
    }
    let filter = list.arrangement.filter.clone();
    ask(views, Asks::Filter, &filter);
}

fn next_sort(views: &mut Views, model: &mut Model) {
    let list = views.list_mut();
    let Some(sort) = (list.arrangement.sort + 1).checked_rem(list.sorts.len()) else {
        return model.notify("This pane keeps its order.");
    };
    list.arrange(|arrangement| arrangement.sort = sort);
    model.notify(format!("Sorted by {}.", list.sorts[sort]));
}

fn with_test(views: &mut Views, model: &mut Model, change: fn(&mut Model, TestId)) {
    match views.test(model) {
        Some(test) => change(model, test),
        None => model.notify("Move to a test first."),
    }
}

fn begin_number(views: &mut Views, model: &mut Model, number: Number) {
    let listed = if views.main().has_methods() { model.method() } else { None };
    match model.explainer().method_and_chain(views.subject()).0.or(listed) {
        Some(method) => ask(views, Asks::Number(number, method), ""),
        None => model.notify("Move to a method, or to one of its chains, first."),
    }
}

fn toggle_mouse(views: &mut Views, model: &mut Model) {
    views.has_mouse = !views.has_mouse;
    model.notify(if views.has_mouse {
        "The mouse is back."
    } else {
        "The mouse is released: select text as usual."
    });
    model.perform(Effect::CaptureMouse(views.has_mouse));
}

fn copy_id(views: &mut Views, model: &mut Model) {
    let (suite, explainer) = (&model.suite, model.explainer().with_whole_ids());
    let text = match views.subject() {
        Some(CardSubject::Rule(rule)) => {
            Some(explainer.symbols(suite.grammar.body(rule), usize::MAX).plain())
        }
        Some(CardSubject::Method(method)) => Some(suite.method_id(method).to_owned()),
        Some(CardSubject::Test(test)) => Some(suite.test_id(test).to_owned()),
        Some(CardSubject::Chain(chain)) => Some(suite.chain_id(chain).to_owned()),
        Some(CardSubject::Fault(fault)) => Some(suite.faults[fault].id.clone()),
        Some(other) => Some(explainer.name(other).plain()),
        None if views.are_methods_focused() => views.methods.chosen_label().map(str::to_owned),
        None => None,
    };
    let Some(text) = text else { return model.notify("There is nothing under the cursor to copy.") };
    model.notify(phrase_of!["Copied ", text.as_str()]);
    model.perform(Effect::Copy(text));
}

fn copy_list(_: &mut Views, model: &mut Model) {
    model.notify(format!("Copied {}, one id to a line.", counted(model.answer.steps().len(), "test")));
    model.perform(Effect::Copy(model.explainer().runner_lines()));
}

/// The command line that reproduces the screen.
pub(super) fn line_of(views: &Views, model: &Model) -> String {
    let tab = views.tabs.get(views.tab);
    let view = views.main().name().or(tab.name()).unwrap_or_default();
    let test = match view {
        ViewName::Why => views.main().test(model),
        ViewName::Ranking => None,
        _ => tab.test(model).and(model.chosen.test),
    };
    let step = match tab.timeline() {
        Some(timeline) if view == ViewName::Ranking => timeline.step,
        _ => 0,
    };
    let versus = if view == ViewName::Why && views.covers.is_empty() { model.chosen.versus } else { None };
    command_line(model, Place { view, step, test, versus, is_tour: false })
}

fn copy_command_line(views: &mut Views, model: &mut Model) {
    let line = line_of(views, model);
    model.notify(phrase_of!["Copied: ", line.as_str()]);
    model.perform(Effect::Copy(line));
}

/// The file and the line of a subject. An edit's is the first changed line of the file as it is now.
fn place_of(model: &Model, subject: Option<CardSubject>) -> Option<(Option<&str>, Option<u32>)> {
    let (suite, explainer) = (&model.suite, model.explainer());
    let first_line = |edit: &Edit| {
        let first = edit.diff.iter().find(|line| line.sign != Sign::Kept);
        first.map(|line| line.new + u32::from(line.sign == Sign::Removed))
    };
    let line = match subject? {
        CardSubject::Edit(place) => {
            return explainer.edit(place).map(|edit| (Some(edit.place.as_str()), first_line(edit)));
        }
        CardSubject::Method(method) => explainer
            .edits()
            .and_then(|edits| edits.list.iter().find(|edit| edit.method == Some(method)))
            .and_then(first_line),
        CardSubject::Line(_, line) => Some(line),
        CardSubject::Chain(chain) => suite.chains[chain].use_line,
        CardSubject::Fault(fault) => suite.faults[fault].mutation.as_ref().map(|mutation| mutation.line),
        _ => None,
    };
    let method = &suite.methods[explainer.method_and_chain(subject).0?];
    Some((method.file.as_deref(), line.or(method.lines.map(|(first, _)| first))))
}

fn open_editor(views: &mut Views, model: &mut Model) {
    let listed = || if views.main().has_methods() { place_of(model, model.chosen.code) } else { None };
    let problem = match place_of(model, views.subject()).or_else(listed) {
        None => "Move to a method, an edit or a line to edit it.".to_owned(),
        Some((None, _)) => "The dataset gives no \"file\" for this method.".to_owned(),
        Some((Some(file), line)) => match model.origin.source_file(file) {
            Some(path) => return model.perform(Effect::OpenEditor(path, line.unwrap_or(1))),
            None if matches!(model.origin, Origin::Demo(_)) => "A demo has no files to edit.".to_owned(),
            None => format!("{file} is not here. Start whytest in the project's folder."),
        },
    };
    model.notify(problem);
}
