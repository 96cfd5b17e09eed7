//! Drilling down to a page of its own, or out to the editor.

use super::Effect;
use crate::page::{Column, Page, Styled, Subject, Tone};
use crate::tui::state::{App, Card, Pane, Source};

impl App {
    pub(super) fn open(&mut self, subject: Subject) {
        let from = (self.focus, std::mem::take(self.cursor_mut(Pane::Card)));
        self.cards.push(Card { subject, page: self.card_page(subject), from });
        self.is_playing = false;
        self.studies.asked_why = None;
        self.focus = Pane::Card;
    }

    pub(super) fn card_page(&self, subject: Subject) -> Page {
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

    pub(super) fn close_card(&mut self) {
        if let Some(Card { from: (pane, cursor), .. }) = self.cards.pop() {
            self.focus = pane;
            *self.cursor_mut(Pane::Card) = cursor;
        }
    }

    pub(super) fn edit(&mut self) -> Option<Effect> {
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
}
