//! The input line: searches, numbers and file names.

use crossterm::event::Event;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::analysis::question::Change;
use crate::page::phrase_of;
use crate::tui::commands::{Motion, View};
use crate::tui::state::{App, Job, MethodRow, Pane, Prompt, PromptKind, Search, SearchIn};
use crate::util::ids::{Id, TestId};
use crate::util::text::{is_unprintable, quoted, thousands};

/// No more of a paste is taken than this.
const LONGEST_PASTE: usize = 1000;

impl App {
    pub(super) fn begin_prompt(&mut self, kind: PromptKind) {
        self.is_playing = false;
        self.prompt = Some(Prompt { kind, input: Input::default() });
    }

    pub(super) fn begin_search(&mut self) {
        self.end_search();
        if matches!(self.focus, Pane::Tests | Pane::Steps | Pane::Why) {
            self.begin_prompt(PromptKind::Search(SearchIn::Tests));
            self.search_for_input();
        } else {
            self.focus = Pane::Methods;
            self.begin_prompt(PromptKind::Search(SearchIn::Methods));
        }
    }

    /// Shows the whole list again, with the cursor still on its method.
    pub(super) fn end_search(&mut self) {
        let row = self.method_row();
        if self.search.take().is_some_and(|search| search.search_in == SearchIn::Methods) {
            self.methods.show_all();
            if let Some(row) = row {
                self.point_at(row);
            }
        }
    }

    pub(super) fn key_in_prompt(&mut self, name: &str, event: &Event) {
        match name {
            "Enter" => self.accept(),
            "Esc" => {
                if self.prompt.take().is_some_and(|prompt| prompt.kind.search_in().is_some()) {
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
    fn typed_search(&self) -> Option<(SearchIn, &str)> {
        let prompt = self.prompt.as_ref()?;
        Some((prompt.kind.search_in()?, prompt.input.value()))
    }

    fn search_for_input(&mut self) {
        match self.typed_search() {
            Some((SearchIn::Methods, query)) if query.trim().is_empty() => self.end_search(),
            Some((search_in, query)) => self.jobs.push(Job::Search(search_in, query.to_owned())),
            None => {}
        }
    }

    /// The search that is typed, if its matches have yet to come.
    fn pending_search(&self) -> Option<(SearchIn, &str)> {
        self.typed_search().filter(|&(search_in, query)| match self.search_of(search_in) {
            Some(search) => search.query != query,
            None => search_in == SearchIn::Tests || !query.trim().is_empty(),
        })
    }

    pub(super) fn receive_matches(&mut self, search_in: SearchIn, query: String, matches: Vec<usize>) {
        if self.pending_search() != Some((search_in, &query)) {
            return;
        }
        if search_in == SearchIn::Methods {
            self.methods.show_only(&matches);
        }
        self.search = Some(Search { search_in, query, matches });
        self.cursors.remove(&self.active_pane());
        self.follow_cursor(self.active_pane());
    }

    pub(super) fn accept(&mut self) {
        if let Some((search_in, query)) = self.pending_search() {
            let job = Job::Search(search_in, query.to_owned());
            self.run_now(job);
        }
        let Some(Prompt { kind, input }) = self.prompt.take() else { return };
        let (text, steps) = (input.value().trim(), self.progress().1);
        let number = text.replace(',', "").parse::<usize>();
        match kind {
            PromptKind::Versus
                if let Ok(position @ 1..) = number
                    && position <= self.answer.steps().len() =>
            {
                self.end_search();
                self.set_against(self.answer.steps()[position - 1].test());
            }
            PromptKind::Search(_) | PromptKind::Versus
                if self.search.as_ref().is_some_and(|search| search.matches.is_empty()) =>
            {
                self.end_search();
                self.notify(format!("Nothing matches {}.", quoted(input.value())));
            }
            PromptKind::Search(SearchIn::Methods) => {}
            PromptKind::Search(SearchIn::Tests) => self.go_to_matched_test(),
            PromptKind::Versus => {
                if let Some(other) = self.matched_test() {
                    self.set_against(other);
                }
            }
            PromptKind::Number(number, method) => self.set_number(number, method, text),
            PromptKind::FileName if text.is_empty() => {}
            PromptKind::FileName => self.save(text),
            PromptKind::Position => match number {
                Ok(position @ 1..) if position <= steps => self.choose_row(position - 1),
                _ => self.notify(format!("Give a position from 1 to {}.", thousands(steps))),
            },
            PromptKind::Step => match number {
                Ok(step) if step <= steps => self.go_to_step(step),
                _ => self.notify(format!("Give a step from 0 to {}.", thousands(steps))),
            },
        }
    }

    fn matched_test(&self) -> Option<TestId> {
        self.search_of(SearchIn::Tests)?
            .matches
            .get(self.cursor(Pane::Matches).index)
            .copied()
            .map(TestId::new)
    }

    fn go_to_matched_test(&mut self) {
        let Some(test) = self.matched_test() else { return };
        self.point_at_test(test);
        self.follow_cursor(Pane::Tests);
        self.follow_cursor(Pane::Steps);
        if self.view == View::Ranking && self.answer.ranking.place(test).is_none() {
            self.notify(phrase_of![self.explainer().test_sentence(test)]);
        }
    }

    pub(super) fn next_match(&mut self, by: isize) {
        let around = |from: usize, len: usize| {
            (1..=len as isize)
                .map(move |steps| (from as isize + by * steps).rem_euclid(len as isize) as usize)
        };
        match (self.focus, self.search_of(SearchIn::Tests)) {
            (Pane::Graph, _) => self.next_marked_node(by),
            (Pane::Trace, _) => self.next_changed_call(),
            (Pane::Tests | Pane::Steps | Pane::Why, Some(search)) => {
                self.cursor_mut(Pane::Matches).index =
                    around(self.cursor(Pane::Matches).index, search.matches.len()).next().unwrap_or(0);
                self.go_to_matched_test();
            }
            _ => {
                let is_searching = self.search_of(SearchIn::Methods).is_some();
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
