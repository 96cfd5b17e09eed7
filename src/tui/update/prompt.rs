//! The input line: searches, numbers and file names.

use crossterm::event::Event;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::analysis::question::Change;
use crate::page::say;
use crate::tui::commands::{Motion, View};
use crate::tui::state::{App, Asking, Job, MethodRow, Pane, Prompt, Search, Sought};
use crate::util::ids::{Id, TestId};
use crate::util::text::{is_unprintable, quoted, thousands};

/// No more of a paste is taken than this.
const LONGEST_PASTE: usize = 1000;

impl App {
    pub(super) fn begin_prompt(&mut self, asking: Asking) {
        self.is_playing = false;
        self.prompt = Some(Prompt { asking, input: Input::default() });
    }

    pub(super) fn begin_search(&mut self) {
        self.end_search();
        if matches!(self.focus, Pane::Tests | Pane::Steps | Pane::Why) {
            self.begin_prompt(Asking::Search(Sought::Tests));
            self.search_for_input();
        } else {
            self.focus = Pane::Methods;
            self.begin_prompt(Asking::Search(Sought::Methods));
        }
    }

    /// The cursor stays on its method.
    pub(super) fn end_search(&mut self) {
        let row = self.method_row();
        if self.search.take().is_some_and(|search| search.sought == Sought::Methods) {
            self.methods.show_all();
            row.into_iter().for_each(|row| self.point_at(row));
        }
    }

    pub(super) fn key_in_prompt(&mut self, name: &str, event: &Event) {
        match name {
            "Enter" => self.accept(),
            "Esc" => {
                if self.prompt.take().is_some_and(|prompt| prompt.asking.sought().is_some()) {
                    self.end_search();
                }
            }
            "Up" | "Ctrl-P" | "Shift-Tab" => self.move_in(self.active_pane(), Motion::Up),
            "Down" | "Ctrl-N" | "Tab" => self.move_in(self.active_pane(), Motion::Down),
            "PageUp" => self.move_in(self.active_pane(), Motion::PageUp),
            "PageDown" => self.move_in(self.active_pane(), Motion::PageDown),
            _ => {
                if self
                    .prompt
                    .as_mut()
                    .and_then(|prompt| prompt.input.handle_event(event))
                    .is_some_and(|change| change.value)
                {
                    self.search_for_input();
                }
            }
        }
    }

    /// Outside the input line a paste is dropped, so that it cannot act as keys.
    pub(super) fn paste(&mut self, text: &str) {
        let Some(prompt) = &mut self.prompt else { return };
        for letter in text.chars().filter(|&letter| !is_unprintable(letter)).take(LONGEST_PASTE) {
            prompt.input.handle(InputRequest::InsertChar(letter));
        }
        self.search_for_input();
    }

    /// What is being searched for, and the query so far.
    fn typed_search(&self) -> Option<(Sought, &str)> {
        let prompt = self.prompt.as_ref()?;
        Some((prompt.asking.sought()?, prompt.input.value()))
    }

    fn search_for_input(&mut self) {
        match self.typed_search() {
            Some((Sought::Methods, query)) if query.trim().is_empty() => self.end_search(),
            Some((sought, query)) => self.jobs.push(Job::Search(sought, query.to_owned())),
            None => {}
        }
    }

    /// The search that is typed, if its matches have yet to come.
    fn pending_search(&self) -> Option<(Sought, &str)> {
        self.typed_search().filter(|&(sought, query)| match self.search_of(sought) {
            Some(search) => search.query != query,
            None => sought == Sought::Tests || !query.trim().is_empty(),
        })
    }

    pub(super) fn receive_matches(&mut self, sought: Sought, query: String, matches: Vec<usize>) {
        if self.pending_search() != Some((sought, &query)) {
            return;
        }
        if sought == Sought::Methods {
            self.methods.show_only(&matches);
        }
        self.search = Some(Search { sought, query, matches });
        self.cursors.remove(&self.active_pane());
        self.follow_cursor(self.active_pane());
    }

    pub(super) fn accept(&mut self) {
        let overdue = self.pending_search().map(|(sought, query)| Job::Search(sought, query.to_owned()));
        overdue.into_iter().for_each(|job| self.run_now(job));
        let Some(Prompt { asking, input }) = self.prompt.take() else { return };
        let (text, steps) = (input.value().trim(), self.progress().1);
        let number = text.replace(',', "").parse::<usize>();
        match asking {
            Asking::Versus
                if let Ok(position @ 1..) = number
                    && position <= self.answer.steps().len() =>
            {
                self.end_search();
                self.set_against(self.answer.steps()[position - 1].test());
            }
            Asking::Search(_) | Asking::Versus
                if self.search.as_ref().is_some_and(|search| search.matches.is_empty()) =>
            {
                self.end_search();
                self.notify(format!("Nothing matches {}.", quoted(input.value())));
            }
            Asking::Search(Sought::Methods) => {}
            Asking::Search(Sought::Tests) => self.go_to_matched_test(),
            Asking::Versus => self.matched_test().into_iter().for_each(|other| self.set_against(other)),
            Asking::Number(number, method) => self.set_number(number, method, text),
            Asking::FileName if text.is_empty() => {}
            Asking::FileName => self.save(text),
            Asking::Position => match number {
                Ok(position @ 1..) if position <= steps => self.choose_row(position - 1),
                _ => self.notify(format!("Give a position from 1 to {}.", thousands(steps))),
            },
            Asking::Step => match number {
                Ok(step) if step <= steps => self.go_to_step(step),
                _ => self.notify(format!("Give a step from 0 to {}.", thousands(steps))),
            },
        }
    }

    fn matched_test(&self) -> Option<TestId> {
        self.search_of(Sought::Tests)?.matches.get(self.cursor(Pane::Matches).index).copied().map(TestId::new)
    }

    fn go_to_matched_test(&mut self) {
        let Some(test) = self.matched_test() else { return };
        self.point_at_test(test);
        self.follow_cursor(Pane::Tests);
        self.follow_cursor(Pane::Steps);
        if self.view == View::Ranking && self.answer.ranking.place(test).is_none() {
            self.notify(say![self.explainer().test_sentence(test)]);
        }
    }

    pub(super) fn next_match(&mut self, by: isize) {
        let around = |from: usize, len: usize| {
            (1..=len as isize)
                .map(move |steps| (from as isize + by * steps).rem_euclid(len as isize) as usize)
        };
        match (self.focus, self.search_of(Sought::Tests)) {
            (Pane::Graph, _) => self.next_marked_node(by),
            (Pane::Trace, _) => self.next_changed_call(),
            (Pane::Tests | Pane::Steps | Pane::Why, Some(search)) => {
                self.cursor_mut(Pane::Matches).index =
                    around(self.cursor(Pane::Matches).index, search.matches.len()).next().unwrap_or(0);
                self.go_to_matched_test();
            }
            _ => {
                let is_searching = self.search_of(Sought::Methods).is_some();
                let is_changed = |row| matches!(row, MethodRow::Method(method) if self.question.changes.contains(&Change::Method(method)));
                let rows = &self.methods.rows;
                match around(self.cursor(Pane::Methods).index, rows.len())
                    .find(|&index| is_searching || is_changed(rows[index]))
                {
                    Some(index) => {
                        (self.focus, self.cursor_mut(Pane::Methods).index) = (Pane::Methods, index);
                        self.follow_cursor(Pane::Methods);
                    }
                    None => self.notify("Search with / first."),
                }
            }
        }
    }
}
