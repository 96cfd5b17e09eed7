//! Opens and closes cards (the page of one method, test, chain, rule or fault), the source and the editor.

use super::Effect;
use crate::model::diff::Sign;
use crate::page::{CardSubject, Page};
use crate::tui::state::{App, Card, MethodRow, Pane};
use crate::workspace::origin::Origin;

impl App {
    pub(super) fn open(&mut self, subject: CardSubject) {
        let from = (self.focus, std::mem::take(self.cursor_mut(Pane::Card)));
        let page =
            if let CardSubject::Test(_) = subject { self.explainer().card(subject) } else { Page::default() };
        self.cards.push(Card { subject, page, is_asked: false, from });
        self.is_playing = false;
        self.on_demand.asked_why = None;
        self.focus = Pane::Card;
    }

    /// Starts the Source view on what was under the cursor, or else on the list's method.
    pub(super) fn open_source(&mut self, subject: Option<CardSubject>) {
        let (method, chain) = self.explainer().method_and_chain(subject);
        let next = self.methods.rows.iter().skip(self.cursor(Pane::Methods).index);
        let listed = next
            .filter_map(|row| if let MethodRow::Method(method) = row { Some(*method) } else { None })
            .next();
        let Some(method) = method.or(listed) else { return };
        if self.method_row() != Some(MethodRow::Method(method)) {
            self.point_at(MethodRow::Method(method));
        }
        self.show_source(method);
        if let Some(index) =
            self.source.iter().flat_map(|source| &source.chains).position(|&own| Some(own) == chain)
        {
            (self.focus, self.cursor_mut(Pane::Flows).index) = (Pane::Flows, index);
        }
    }

    pub(super) fn close_card(&mut self) {
        if let Some(Card { from: (pane, cursor), page, .. }) = self.cards.pop() {
            self.focus = pane;
            *self.cursor_mut(Pane::Card) = cursor;
            self.discard(page);
            // What was requested for the page below may have come while it was covered.
            self.on_demand.asked_why = None;
            if let Some(card) = self.cards.last_mut() {
                card.is_asked = false;
            }
        }
    }

    /// In the Edits view, the file as it is now, at the first changed line.
    fn place_of_edit(&self) -> Option<Effect> {
        if !matches!(self.focus, Pane::Edits | Pane::Diff) {
            return None;
        }
        let edits = self.explainer().edits()?;
        let edit = edits.list.get(self.cursor(Pane::Edits).index)?;
        let line = edit
            .diff
            .iter()
            .find(|line| line.sign != Sign::Kept)
            .map(|line| line.new + u32::from(line.sign == Sign::Removed));
        Some(Effect::OpenEditor(self.origin.source_file(&edit.place)?, line.unwrap_or(1)))
    }

    pub(super) fn edit(&mut self) -> Option<Effect> {
        if let Some(effect) = self.place_of_edit() {
            return Some(effect);
        }
        let (method, chain) = self.explainer().method_and_chain(self.subject());
        let code = if self.focus == Pane::Code { self.source.as_ref() } else { None };
        let line = code.and_then(|source| source.lines.get(self.cursor(Pane::Code).index)).map(|line| line.0);
        let line = chain.map_or(line, |chain| self.suite.chains[chain].use_line);
        let line = match self.subject() {
            Some(CardSubject::Fault(fault)) => {
                self.suite.faults[fault].mutation.as_ref().map(|mutation| mutation.line)
            }
            _ => line,
        };
        let method = method.map(|method| &self.suite.methods[method]);
        let problem = match method.map(|method| (method, &method.file)) {
            None => "Move to a method or a chain to edit it.".to_owned(),
            Some((_, None)) => "The dataset gives no \"file\" for this method.".to_owned(),
            Some((method, Some(file))) => match self.origin.source_file(file) {
                Some(path) => {
                    return Some(Effect::OpenEditor(
                        path,
                        line.or(method.lines.map(|lines| lines.0)).unwrap_or(1),
                    ));
                }
                None if matches!(self.origin, Origin::Demo(_)) => "A demo has no files to edit.".to_owned(),
                None => format!("{file} is not here. Start whytest in the project's folder."),
            },
        };
        self.notify(problem);
        None
    }
}
