//! How events change the state.
//!
//! A *card* is the page of one method, test, chain, rule or fault.

mod cards;
mod dag_cursor;
mod export;
mod mouse;
mod navigate;
mod prompt;
mod question;
mod reload;
mod running;
mod steps;
mod what_if;
mod why_compare_matrix;

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::commands::{self, Action, View};
use super::help;
use super::state::{App, Cursor, Job, JobResult, MethodRow, Pane, PromptKind, ScreenMap, SearchIn, Start};
use super::tour::STOPS;
use crate::model::suite::Suite;
use crate::page::{CardSubject, Phrase};
use crate::store::Dataset;
use crate::util::choice::Choice;
use crate::workspace::origin::Origin;

/// A side effect that an update asks the event loop to perform.
#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Quit,
    Suspend,
    Redraw,
    CaptureMouse(bool),
    Copy(String),
    OpenEditor(PathBuf, u32),
    /// Starts `whytest run` with these arguments.
    Run(Vec<String>),
    StopRun,
}

impl App {
    pub fn new(start: Start) -> Self {
        let place = start.place;
        let mut app = Self::blank(start);
        let suggested = match app.origin {
            Origin::Demo(demo) => app.suite.find_method(demo.change).ok(),
            _ => None,
        };
        if let Some(method) = app.answer.impact.changed.first().copied().or(suggested) {
            app.point_at(MethodRow::Method(method));
        }
        app.reset_cursors_to_answer(None);
        app.show(place.view);
        if let Some(test) = place.test {
            app.point_at_test(test);
            app.follow_cursor(Pane::Tests);
        }
        app.catch_up();
        app
    }

    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let effect = self.react(event);
        self.catch_up();
        effect
    }

    /// Requests missing details and advances the tour. Runs after every change of state.
    fn catch_up(&mut self) {
        self.request_details();
        self.tour = self.tour.map(|stop| stop + usize::from((STOPS[stop].is_reached)(self)));
    }

    fn react(&mut self, event: &Event) -> Option<Effect> {
        match event {
            // A terminal sends Esc with a key right behind it as it sends Alt and that key.
            Event::Key(key) if commands::is_esc_and_key(*key, self.prompt.is_some()) => {
                self.handle(&Event::Key(KeyCode::Esc.into()));
                self.react(&Event::Key(KeyEvent { modifiers: key.modifiers - KeyModifiers::ALT, ..*key }))
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.notice = None;
                let name = commands::key_name(*key).unwrap_or_default();
                if self.prompt.is_some() && !matches!(name.as_str(), "Ctrl-C" | "Ctrl-Z") {
                    self.key_in_prompt(&name, event);
                    return None;
                }
                self.act(commands::action(&name, self.visible_view())?)
            }
            Event::Paste(text) => {
                self.paste(text);
                None
            }
            Event::Mouse(mouse) if self.has_mouse => self.point(*mouse),
            _ => None,
        }
    }

    /// Applies a job's result, unless the suite that it was computed for has been replaced.
    pub fn receive(&mut self, suite: &Arc<Suite>, result: JobResult) {
        match result {
            JobResult::Loaded(loaded) => self.receive_dataset(loaded),
            _ if !Arc::ptr_eq(suite, &self.suite) => {}
            JobResult::Switched(suite, edits) => self.receive_dataset(Ok((
                Box::new(Dataset { suite: *suite, warnings: Vec::new() }),
                Some(edits),
            ))),
            JobResult::Scanned(edits) => self.receive_edits(edits),
            JobResult::Answer(answer, answer_without_what_ifs, lists) => {
                self.receive_answer(answer, answer_without_what_ifs, *lists)
            }
            JobResult::Matches(search_in, query, matches) => self.receive_matches(search_in, query, matches),
            JobResult::Detail(answer, detail) if Arc::ptr_eq(&answer, &self.answer) => {
                self.receive_detail(detail)
            }
            JobResult::Detail(answer, detail) => self.discard((answer, detail)),
        }
        self.catch_up();
    }

    /// Drops a value on a worker thread. Freeing a long page or an answer could delay a frame.
    fn discard(&mut self, garbage: impl Send + 'static) {
        self.jobs.push(Job::Discard(Box::new(garbage)));
    }

    pub fn run_now(&mut self, job: Job) {
        let suite = Arc::clone(&self.suite);
        if let Some(result) = job.run(&suite, &|| true) {
            self.receive(&suite, result);
        }
    }

    /// Presses the keys that the tour asks for, so that its next note fits the screen.
    fn do_stop(&mut self) {
        let Some(stop) = self.tour else { return };
        for key in STOPS[stop].keys.split_whitespace() {
            if let Some(action) = commands::action(key, self.visible_view()) {
                self.act(action);
            }
        }
        self.tour = (stop + 1 < STOPS.len()).then_some(stop + 1);
    }

    /// Keeps what a frame found out: how far each list is scrolled, and how long it is.
    pub fn remember_screen(&mut self, screen: ScreenMap) {
        for (&pane, list) in &screen.lists {
            let cursor = self.cursor_mut(pane);
            *cursor = Cursor { index: cursor.index.min(list.len.saturating_sub(1)), top: list.top };
        }
        if let Some((tree, row)) = self.tree.as_mut().zip(screen.call_row) {
            tree.row = row;
        }
        self.screen = screen;
    }

    fn act(&mut self, action: Action) -> Option<Effect> {
        if !matches!(action, Action::Move(_) | Action::Back | Action::Help | Action::Redraw | Action::Suspend)
        {
            self.help = None;
        }
        match action {
            Action::Show(view) => self.show(view),
            Action::Move(motion) => self.move_in(self.active_pane(), motion),
            Action::NextPane => self.shift_focus(1),
            Action::PreviousPane => self.shift_focus(-1),
            Action::Open if self.active_pane() == Pane::Strategies => {
                let strategy = self.chosen_strategy();
                self.edit_question(|question| question.ordering.strategy = strategy);
            }
            Action::Open | Action::Toggle
                if self.focus == Pane::Methods && self.method_row() == Some(MethodRow::TestCode) =>
            {
                self.methods.fold_test_code(!self.methods.is_folded);
            }
            Action::Open => self.open(self.screen.subject?),
            Action::Back => self.back(),
            Action::Toggle => self.toggle_under_cursor(),
            Action::ToggleMatches => self.toggle_matches(),
            Action::ClearChanges => {
                self.edit_question(|question| (question.changes, question.edits) = (Vec::new(), None))
            }
            Action::RunOrStop => return self.run_or_stop(),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Find => self.begin_search(),
            Action::NextMatch => self.next_match(1),
            Action::PreviousMatch => self.next_match(-1),
            Action::Change(setting) => self.change(setting),
            Action::Step(motion) => self.step(motion),
            Action::GoToTail => self.go_to_tail(),
            Action::GoToStep => self.begin_prompt(PromptKind::Step),
            Action::Play => self.play_or_pause(),
            Action::StartRule => self.go_to_start_rule(),
            Action::Teach => self.resume_lesson(0),
            Action::NextEvent => self.next_event_of_lesson(1),
            Action::PreviousEvent => self.next_event_of_lesson(-1),
            Action::Choose(motion) => self.choose(motion),
            Action::GoToPosition => self.begin_prompt(PromptKind::Position),
            Action::Versus => self.set_versus(),
            Action::SwitchAxis => self.chart.by_time = !self.chart.by_time,
            Action::Zoom => self.chart.is_zoomed = !self.chart.is_zoomed,
            Action::Column(motion) => self.move_column(motion),
            Action::SwitchColumns => self.switch_columns(),
            Action::Survivors => {
                self.lists_only_survivors = !self.lists_only_survivors;
                self.cursors.retain(|pane, _| !matches!(pane, Pane::Faults | Pane::Detectors));
            }
            Action::Pin => self.pin(),
            Action::Exclude => self.exclude(),
            Action::EditNumber(number) => self.begin_number(number),
            Action::ClearWhatIfs => self.clear_what_ifs(),
            Action::CopyList => return Some(self.copy_list()),
            Action::CopyCommand => return Some(self.copy_command_line()),
            Action::Save => self.begin_prompt(PromptKind::FileName),
            Action::NextStop => self.do_stop(),
            Action::EndTour => self.tour = None,
            Action::Help => self.help = self.help.is_none().then(help::page),
            Action::OpenEditor => return self.edit(),
            Action::Copy => return self.copy(),
            Action::Mouse => {
                self.has_mouse = !self.has_mouse;
                self.notify(if self.has_mouse {
                    "The mouse is back."
                } else {
                    "The mouse is released: select text as usual."
                });
                return Some(Effect::CaptureMouse(self.has_mouse));
            }
            Action::Redraw => return Some(Effect::Redraw),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Quit => return Some(Effect::Quit),
        }
        None
    }

    pub fn notify(&mut self, notice: impl Into<Phrase>) {
        self.notice = Some(notice.into());
    }

    fn show(&mut self, view: View) {
        let is_new_view = view != self.view;
        let test = if is_new_view && view == View::Why { self.current_test() } else { None };
        let subject = if is_new_view && view == View::Source { self.subject() } else { None };
        while !self.cards.is_empty() {
            self.close_card();
        }
        if let Some(test) = test {
            self.point_at_test(test);
            self.follow_cursor(Pane::Tests);
        }
        if view == View::Compare {
            self.cursor_mut(Pane::Strategies).index = self.question.ordering.strategy.place();
        }
        self.is_playing = false;
        if self.lesson.take().is_none() {
            self.focus_of_view.insert(self.view, self.focus);
        }
        (self.view, self.focus) = (view, self.focus_of_view.get(&view).copied().unwrap_or(Pane::Methods));
        if view == View::Source {
            self.open_source(subject);
        }
    }

    fn back(&mut self) {
        if self.help.is_some() {
            self.help = None;
        } else if !self.cards.is_empty() {
            self.close_card();
        } else if self.lesson.is_some() {
            self.show(self.view);
        } else if self.is_playing {
            self.is_playing = false;
        } else if self.search_of(SearchIn::Methods).is_some() {
            self.end_search();
        } else {
            self.focus = Pane::Methods;
        }
    }

    /// What is under the cursor, or else the page that is open.
    fn subject(&self) -> Option<CardSubject> {
        self.screen.subject.or(self.cards.last().map(|card| card.subject))
    }
}
