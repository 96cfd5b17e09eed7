//! Describes the known faults: what each changes, and which tests detect it.

use super::Explainer;
use crate::model::diff::{DiffLine, mutation_diff};
use crate::model::suite::Mutation;
use crate::page::{CardSubject, Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::ids::{FaultId, Id};
use crate::util::text::{agree, counted, ordinal, thousands};

const CHANGE_CELLS: usize = 24;

/// The words that a mutation changes, before and after. A pure addition or removal keeps one neighbour.
pub(super) fn change_words(mutation: &Mutation) -> [Phrase; 2] {
    let [old, new] = [&mutation.before, &mutation.after].map(|text| Vec::from_iter(text.split_whitespace()));
    let shorter = old.len().min(new.len());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count().min(shorter.saturating_sub(1));
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let tail = tail.min(shorter.saturating_sub(head + 1));
    let [old, new] = [old, new].map(|words| words[head..words.len() - tail].join(" "));
    let is_closing = |&(a, b): &(char, char)| a == b && "),:]".contains(a);
    let closing = old.chars().rev().zip(new.chars().rev()).take_while(is_closing).count();
    let [old, new] = [&old, &new].map(|text| &text[..text.len() - closing]);
    // The difference must not lie beyond the cut.
    let shared: Vec<_> =
        old.char_indices().zip(new.chars()).take_while(|((_, a), b)| a == b).map(|((at, _), _)| at).collect();
    let from = shared
        .len()
        .checked_sub(CHANGE_CELLS / 3)
        .filter(|&spare| spare > CHANGE_CELLS / 3)
        .map(|spare| shared[spare]);
    let [old, new] =
        [old, new].map(|text| from.map_or(text.to_owned(), |from| format!("…{}", &text[from..])));
    [old.tone(Tone::Bad).cut(CHANGE_CELLS), new.tone(Tone::Good).cut(CHANGE_CELLS)]
}

impl Explainer<'_> {
    /// A fault's name. A seeded fault is named by its method and its line.
    pub fn fault(self, id: FaultId) -> Phrase {
        let fault = &self.suite.faults[id];
        match (fault.method, &fault.mutation) {
            (Some(method), Some(mutation)) if !self.whole_ids => {
                phrase_of![self.method(method), format!(":{}", mutation.line).dim()]
            }
            _ => fault.id.as_str().into(),
        }
        .link(CardSubject::Fault(id))
    }

    pub fn first_detection(self, id: FaultId) -> Option<usize> {
        self.suite.faults[id].detected_by.iter().filter_map(|&test| self.answer.ranking.place(test)).min()
    }

    fn is_dropped(self, id: FaultId) -> bool {
        self.edits().is_some_and(|edits| edits.drops(&self.suite.faults[id]))
    }

    /// A table row: when the fault is found, its name, how many tests detect it, and its change or method.
    pub fn fault_row(self, id: FaultId) -> Vec<Phrase> {
        let fault = &self.suite.faults[id];
        let found = match self.first_detection(id) {
            _ if self.is_dropped(id) => "dropped".dim(),
            Some(place) => ordinal(place + 1).tone(Tone::Good),
            None if fault.detected_by.is_empty() => "survives".tone(Tone::Bad).bold(),
            None => "not run".dim(),
        };
        let place = || {
            [
                fault.method.map(|method| phrase_of!["in ".dim(), self.method(method)]).into(),
                Phrase::default(),
            ]
        };
        let [old, new] = fault.mutation.as_ref().map_or_else(place, change_words);
        vec![found, self.fault(id), thousands(fault.detected_by.len()).dim(), old, new]
    }

    pub fn faults_summary(self) -> Phrase {
        let faults = &self.suite.faults;
        let survivors = faults.iter().filter(|fault| fault.detected_by.is_empty()).count();
        let all = FaultId::all(faults.len());
        let found =
            all.clone().filter(|&id| !self.is_dropped(id) && self.first_detection(id).is_some()).count();
        let dropped = all.filter(|&id| self.is_dropped(id)).count();
        let stale = faults.iter().filter(|fault| fault.is_stale).count();
        let noun = if faults.iter().all(|fault| fault.mutation.is_some()) { "seeded fault" } else { "fault" };
        phrase_of![
            "The suite detects ",
            thousands(faults.len() - survivors).bold(),
            format!(" of {}", counted(faults.len(), noun)),
            (survivors > 0).then(|| phrase_of![
                "; ",
                format!("{} {}", thousands(survivors), agree(survivors, "survives", "survive"))
                    .tone(Tone::Bad)
                    .bold()
            ]),
            ".",
            self.has_change().then(|| format!(" The selection finds {}.", thousands(found))),
            (dropped > 0).then(|| format!(" Your edits drop {}.", thousands(dropped))),
            (stale > 0).then(|| format!(
                " For {}, code that their tests run has changed; `whytest seed` or a new report updates them.",
                thousands(stale)
            ))
        ]
    }

    pub fn fault_sentence(self, id: FaultId) -> Phrase {
        let (fault, count) = (&self.suite.faults[id], self.suite.faults[id].detected_by.len());
        let hangs = (fault.hangs > 0).then(|| format!(", {} by never ending", thousands(fault.hangs)));
        let detect = phrase_of![counted(count, "test"), agree(count, " detects it", " detect it"), hangs];
        let verdict = match self.first_detection(id) {
            _ if self.is_dropped(id) => {
                "You have edited its method, so it no longer counts, and the next run drops it.".into()
            }
            Some(place) => phrase_of![
                detect,
                ". ",
                self.test(self.answer.steps()[place].test()),
                format!(" finds it at step {}.", thousands(place + 1))
            ],
            None if count > 0 => {
                phrase_of![detect, agree(count, ", and is not selected.", ", and none is selected.")]
            }
            None => phrase_of!["It survives".tone(Tone::Bad).bold(), ": ", self.survival(id)],
        };
        phrase_of![verdict, fault.is_stale.then_some(" Code that its tests run has changed since.")]
    }

    fn survival(self, id: FaultId) -> Phrase {
        let fault = &self.suite.faults[id];
        let Some((method, mutation)) = fault.method.zip(fault.mutation.as_ref()) else {
            return "no test detects it.".into();
        };
        let lines = mutation.line..mutation.line.saturating_add(mutation.before.lines().count() as u32);
        let uses = self.suite.chains_of[method]
            .iter()
            .filter(|&&chain| self.suite.chains[chain].use_line.is_some_and(|line| lines.contains(&line)));
        let reached: Vec<_> = uses.map(|&chain| !self.suite.covered_by[chain].is_empty()).collect();
        if !reached.is_empty() && !reached.contains(&true) {
            return format!("no test covers a {} on its line.", self.unit()).into();
        }
        phrase_of![
            "no test that runs ",
            self.method(method),
            " notices it. Either a check is missing, or it makes no difference."
        ]
    }

    /// The fault as a diff. Empty unless it was seeded.
    pub fn fault_diff(self, id: FaultId) -> Vec<DiffLine> {
        let fault = &self.suite.faults[id];
        let lines = fault.method.and_then(|method| self.suite.lines_of(method));
        fault
            .mutation
            .as_ref()
            .map(|mutation| mutation_diff(mutation, lines.unwrap_or_default()))
            .unwrap_or_default()
    }

    pub fn fault_card(self, id: FaultId) -> Page {
        let (mut page, fault) = (Page::default(), &self.suite.faults[id]);
        let kind = if fault.mutation.is_some() { " is a seeded fault" } else { " is a fault" };
        page.text(phrase_of![
            fault.id.as_str().bold(),
            kind,
            fault.method.map(|method| phrase_of![" in ", self.method(method)]),
            "."
        ]);
        page.text(self.fault_sentence(id));
        page.code(super::diff_lines(&self.fault_diff(id)));
        if !fault.detected_by.is_empty() {
            self.tests_section(&mut page, "Detected by", fault.detected_by.clone());
        }
        page
    }

    pub fn faults_section(self, page: &mut Page, title: &str, is_listed: impl Fn(FaultId) -> bool) {
        let faults: Vec<_> = FaultId::all(self.suite.faults.len()).filter(|&id| is_listed(id)).collect();
        if !faults.is_empty() {
            page.heading(format!("{title} {}", counted(faults.len(), "known fault")));
            page.table(self.fault_columns(), faults.into_iter().map(|id| self.fault_row(id)));
        }
    }

    pub fn fault_columns(self) -> Vec<Column> {
        let has_seeded = self.suite.faults.iter().any(|fault| fault.mutation.is_some());
        let [old, new] = ["was", "becomes"].map(|title| Column::name(has_seeded.then_some(title)));
        vec![Column::number("found").at_least(8), Column::name("fault"), Column::number("tests"), old, new]
    }
}
