//! One fuzzy search for methods and tests.

use ratatui::layout::Rect;
use tui_input::Input;

use super::picker;
use crate::analysis::impact::Reach;
use crate::model::names::split_file;
use crate::page::{CardSubject, Column, Phrase, Styled, Tone};
use crate::report::explain::Explainer;
use crate::tui::model::{Detail, Model, Request};
use crate::tui::view::View;
use crate::tui::widgets::{Canvas, List, Pane, Panes};
use crate::util::fuzzy;
use crate::util::text::{ordinal, quoted};

const MATCHES: Pane = Pane("Matches");

#[derive(Clone, Copy, PartialEq)]
pub(in crate::tui) enum Purpose {
    GoTo,
    /// Choosing the test to set against another.
    Versus,
}

pub(in crate::tui) struct Search {
    panes: Panes,
    purpose: Purpose,
    input: Input,
    /// By the query.
    matches: Detail<String, Vec<CardSubject>>,
}

fn id_and_name(explainer: Explainer<'_>, subject: CardSubject) -> [&str; 2] {
    match subject {
        CardSubject::Method(method) => {
            [explainer.suite.method_id(method), explainer.suite.method_name(method)]
        }
        CardSubject::Test(test) => [explainer.suite.test_id(test), explainer.suite.test_name(test)],
        _ => [""; 2],
    }
}

/// Short names are tried first, since almost any few letters occur somewhere in a long path. A number finds the
/// test at that position too.
fn search(explainer: Explainer<'_>, purpose: Purpose, query: &str) -> Vec<CardSubject> {
    let (suite, ranking) = (explainer.suite, &explainer.answer.ranking);
    let mut all = Vec::new();
    if purpose == Purpose::GoTo {
        all.extend(suite.all_methods().map(CardSubject::Method));
    }
    let tests = ranking.order().chain(suite.all_tests().filter(|&test| ranking.place(test).is_none()));
    all.extend(tests.map(CardSubject::Test));
    let by =
        |form: usize| fuzzy::search(query, all.iter().map(|&subject| id_and_name(explainer, subject)[form]));
    let mut found = Some(by(1)).filter(|found| !found.is_empty()).unwrap_or_else(|| by(0));
    // Test code comes last, as most of it only repeats a test's name.
    found.sort_by_key(
        |&index| matches!(all[index], CardSubject::Method(method) if suite.methods[method].is_test_code),
    );
    let position =
        query.trim().parse::<usize>().ok().and_then(|position| ranking.steps.get(position.checked_sub(1)?));
    let by_position = position.map(|step| CardSubject::Test(step.test()));
    by_position
        .into_iter()
        .chain(found.into_iter().map(|index| all[index]).filter(|&found| Some(found) != by_position))
        .collect()
}

fn state(explainer: Explainer<'_>, subject: CardSubject) -> [Phrase; 2] {
    match subject {
        CardSubject::Method(method) => {
            let reach = explainer.answer.witness(method).map(|witness| match witness.reach {
                Reach::Changed => "changed".tone(Tone::Changed),
                _ => "impacted".tone(Tone::CalledAfter),
            });
            ["method".dim(), reach.into()]
        }
        CardSubject::Test(test) => {
            let place = explainer.answer.ranking.place(test);
            ["test".dim(), place.map_or("skipped".dim(), |place| ordinal(place + 1).tone(Tone::Good))]
        }
        _ => Default::default(),
    }
}

impl Search {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            panes: Panes::new([List::new(MATCHES)]),
            purpose,
            input: Input::default(),
            matches: Detail::default(),
        }
    }
}

impl View for Search {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn refresh(&mut self, model: &mut Model) {
        let (purpose, query) = (self.purpose, self.input.value().to_owned());
        if self
            .matches
            .update(model, query.clone(), move |explainer, _| Some(search(explainer, purpose, &query)))
        {
            self.panes[MATCHES].rewind();
        }
    }

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        vec![(MATCHES, picker::area_in(area))]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, _: Pane, area: Rect) {
        let (explainer, list) = (canvas.explainer(), &self.panes[MATCHES]);
        let words = match self.purpose {
            Purpose::GoTo => ["Find", "a method, a test, or a test's position"],
            Purpose::Versus => ["Set it against", "another test, or its position"],
        };
        let inside = picker::frame(canvas, area, list, words, &self.input);
        let Some((matches, query)) = self.matches.get().zip(self.matches.key()) else { return };
        if matches.is_empty() {
            return canvas.placeholder(inside, format!("Nothing matches {}.", quoted(query)));
        }
        let columns = vec![
            Column::text("").at_least(6),
            Column::name(""),
            Column::number("").at_least(8),
            Column::remark(""),
        ];
        canvas.table(inside, list, matches.len(), columns, |index| {
            let ([id, name], [kind, state]) =
                (id_and_name(explainer, matches[index]), state(explainer, matches[index]));
            let file = split_file(id).map(|(file, _)| crate::language::file_name(file));
            vec![kind, picker::matched(name, query), state, file.dim()]
        });
    }

    fn enter(&mut self, model: &mut Model) -> bool {
        model.request(Request::ClosePopup);
        match (self.matches.get().and_then(|matches| matches.get(self.panes[MATCHES].index)), self.purpose) {
            (Some(&CardSubject::Test(test)), Purpose::Versus) => model.chosen.versus = Some(test),
            (Some(&subject), _) => model.request(Request::GoTo(subject)),
            (None, _) => model.notify(format!("Nothing matches {}.", quoted(self.input.value()))),
        }
        true
    }

    fn input_mut(&mut self) -> Option<&mut Input> {
        Some(&mut self.input)
    }

    fn is_waiting(&self) -> bool {
        self.matches.is_pending()
    }
}
