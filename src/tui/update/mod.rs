//! How events change the state.

mod graph;
mod mouse;
mod navigate;
mod prompt;
mod question;
mod steps;

use std::path::PathBuf;

use crossterm::event::{Event, KeyEventKind};

use super::commands::{self, Action, View};
use super::help;
use super::jobs::{Outcome, Sought};
use super::state::{App, Asking, Card, Cursor, MethodRow, Pane, ScreenMap, Source, Start};
use crate::origin::Origin;
use crate::page::{Column, Page, Phrase, Styled, Subject, Tone, say};

/// What only the terminal can do.
#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Quit,
    Suspend,
    Redraw,
    CaptureMouse(bool),
    Copy(String),
    Edit(PathBuf, u32),
}

impl App {
    pub fn new(start: Start) -> Self {
        let mut app = Self::blank(start);
        let suggested = match app.origin {
            Origin::Demo(demo) => app.suite.find_method(demo.change).ok(),
            _ => None,
        };
        if let Some(method) = app.answer.impact.changed.first().copied().or(suggested) {
            app.point_at(MethodRow::Method(method));
        }
        app.refresh(None);
        app
    }

    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        match event {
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

    pub fn receive(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Answer(answer) => self.receive_answer(*answer),
            Outcome::Matches(sought, query, matches) => self.receive_matches(sought, query, matches),
        }
    }

    /// Keeps what a frame found out: how far each list is scrolled, and how long it is.
    pub fn absorb(&mut self, screen: ScreenMap) {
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
            Action::Open => self.open(self.screen.subject?),
            Action::Back => self.back(),
            Action::Toggle => self.toggle_under_cursor(),
            Action::ToggleMatches => self.toggle_matches(),
            Action::ClearChanges => self.edit_question(|question| question.changes.clear()),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Find => self.begin_search(),
            Action::NextMatch => self.next_match(1),
            Action::PreviousMatch => self.next_match(-1),
            Action::Change(setting) => self.change(setting),
            Action::Step(motion) => self.step(motion),
            Action::GoToTail => self.go_to_tail(),
            Action::GoToStep => self.begin_prompt(Asking::Step),
            Action::Play => self.play_or_pause(),
            Action::StartRule => self.go_to_start_rule(),
            Action::Help => self.help = self.help.is_none().then(help::page),
            Action::Edit => return self.edit(),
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
        while !self.cards.is_empty() {
            self.close_card();
        }
        self.player.is_playing = false;
        self.focus_of_view.insert(self.view, self.focus);
        (self.view, self.focus) = (view, self.focus_of_view.get(&view).copied().unwrap_or(Pane::Methods));
    }

    fn open(&mut self, subject: Subject) {
        let from = (self.focus, std::mem::take(self.cursor_mut(Pane::Card)));
        self.cards.push(Card { subject, page: self.card_page(subject), from });
        self.player.is_playing = false;
        self.focus = Pane::Card;
    }

    fn card_page(&self, subject: Subject) -> Page {
        let mut page = self.teller().card(subject);
        let (method, marked) = match subject {
            Subject::Method(method) => (Some(method), [None; 2]),
            Subject::Chain(chain) => {
                let chain = &self.suite.chains[chain];
                (chain.method, [chain.def_line, chain.use_line])
            }
            Subject::Test(_) | Subject::Rule(_) => return page,
        };
        let lines =
            method.map(|method| Source::load(&self.suite, &self.origin, method).lines).unwrap_or_default();
        if !lines.is_empty() {
            page.heading("Source");
        }
        let rows = lines.into_iter().map(|(number, line)| {
            let role = marked.iter().position(|&mark| mark == Some(number)).map(|role| ["def", "use"][role]);
            vec![role.tone(Tone::Changed), number.to_string().dim(), line.into()]
        });
        page.table([Column::text(""), Column::number(""), Column::text("")], rows);
        page
    }

    fn close_card(&mut self) {
        if let Some(Card { from: (pane, cursor), .. }) = self.cards.pop() {
            self.focus = pane;
            *self.cursor_mut(Pane::Card) = cursor;
        }
    }

    fn back(&mut self) {
        if self.help.is_some() {
            self.help = None;
        } else if !self.cards.is_empty() {
            self.close_card();
        } else if self.player.is_playing {
            self.player.is_playing = false;
        } else if self.search_of(Sought::Methods).is_some() {
            self.end_search();
        } else {
            self.focus = Pane::Methods;
        }
    }

    /// What is under the cursor, or else the page that is open.
    fn subject(&self) -> Option<Subject> {
        self.screen.subject.or(self.cards.last().map(|card| card.subject))
    }

    fn edit(&mut self) -> Option<Effect> {
        let (method, line) = match self.subject() {
            Some(Subject::Method(method)) => (Some(method), None),
            Some(Subject::Chain(chain)) => {
                (self.suite.chains[chain].method, self.suite.chains[chain].use_line)
            }
            _ => (None, None),
        };
        let method = method.map(|method| &self.suite.methods[method]);
        let problem = match method.map(|method| (method, &method.file)) {
            None => "Move to a method or a chain to edit it.".to_owned(),
            Some((_, None)) => "The dataset gives no \"file\" for this method.".to_owned(),
            Some((method, Some(file))) => match self.origin.source_file(file) {
                Some(path) => {
                    return Some(Effect::Edit(path, line.or(method.lines.map(|lines| lines.0)).unwrap_or(1)));
                }
                None => format!("{file} is not here. Start whytest in the project's folder."),
            },
        };
        self.notify(problem);
        None
    }

    fn copy(&mut self) -> Option<Effect> {
        let text = match (self.subject(), self.method_row()) {
            (Some(Subject::Rule(rule)), _) => {
                self.teller().with_whole_ids().symbols(self.suite.grammar.body(rule), usize::MAX).plain()
            }
            (Some(Subject::Method(method)), _) => self.suite.method_id(method).to_owned(),
            (Some(Subject::Test(test)), _) => self.suite.test_id(test).to_owned(),
            (Some(Subject::Chain(chain)), _) => self.suite.chain_id(chain).to_owned(),
            (None, Some(MethodRow::File(file))) if self.focus == Pane::Methods => {
                self.methods.files[file].0.clone()
            }
            (None, _) => {
                self.notify("There is nothing under the cursor to copy.");
                return None;
            }
        };
        self.notify(say!["Copied ", text.as_str()]);
        Some(Effect::Copy(text))
    }
}
