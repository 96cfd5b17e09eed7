//! What `whytest select` says: which tests are selected, for what reason, and what they could miss.

use super::Explainer;
use crate::analysis::select::{Companion, Reason, judges};
use crate::model::edit::Relation;
use crate::model::options::Select;
use crate::page::{Column, Page, Phrase, Styled, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::TestId;
use crate::util::text::{agree, counted, quoted, thousands};

/// A reason's name in JSON.
pub(crate) fn reason_kind(reason: Reason) -> &'static str {
    match reason {
        Reason::Pinned => "pinned",
        Reason::Calls(_) => "calls",
        Reason::Covers(_) => "covers",
        Reason::ReliesOn(..) => "inherits",
        Reason::Incomplete(..) => "incomplete",
        Reason::Edit(edit_reason) => match edit_reason.relation {
            Relation::Imports | Relation::Opens(_) | Relation::Loads(_) => "imports",
            Relation::Reaches(_) => "inherits",
            Relation::Runs(_) | Relation::ReadsName(..) | Relation::ImportsUser(_) => "names",
            Relation::Reads | Relation::MayRead => "reads",
            Relation::SharesState(_) => "state",
            Relation::Uses | Relation::BuiltWith | Relation::Asks(_) => "environment",
            Relation::Below => "configuration",
            Relation::Is => "edited",
        },
        Reason::Failed => "failed",
        Reason::New => "new",
        Reason::Pending(_) => "due",
        Reason::Expired => "expired",
        Reason::Companion(Companion::Prepares(..)) => "state",
        Reason::Companion(Companion::Precedes(_)) => "order",
        Reason::Companion(Companion::Judged(_)) => "judged",
        Reason::Always => "always",
        Reason::RunsImpacted(..) => "impacted",
        Reason::All => "all",
        Reason::NoChange => "no-change",
    }
}

impl Explainer<'_> {
    pub fn selection_sentence(self) -> Phrase {
        let question = &self.answer.question;
        let (count, all) = (self.answer.selected().len(), self.suite.tests.len());
        let it = agree(self.answer.impact.changed.len(), "it", "a changed method");
        let tests = if count == 0 { "No test".to_owned() } else { counted(count, "test") };
        let (runs, is) = if count <= 1 { ("runs", "is") } else { ("run", "are") };
        let selected = match question.select {
            _ if !question.pins.is_empty() || !question.exclusions.is_empty() => {
                format!("With your pins and exclusions, {} {is} selected", tests.to_lowercase())
            }
            _ if !self.has_change() => return Phrase::default(),
            Select::Changed
                if self.answer.selected() != self.answer.impact.tests
                    || self.answer.impact.changed.is_empty()
                    || (self.suite.is_recording() && !self.answer.impact.unordered_tests.is_empty()) =>
            {
                let known =
                    if count == 0 && self.new_tests_sentence().is_some() { "No other test" } else { &tests };
                format!("{known} {}", if count == 0 { "needs to run" } else { "must run" })
            }
            Select::Changed => format!("{tests} {runs} {it}"),
            Select::Impacted => format!("{tests} {runs} an impacted method"),
            Select::All => "Every test is selected".to_owned(),
        };
        let left_out =
            self.answer.selected().iter().filter(|&&test| self.suite.is_usually_left_out(test)).count();
        phrase_of![
            self.reach_sentence().map(|reach| reach + " "),
            self.new_tests_sentence().map(|new| phrase_of![new, " "]),
            selected,
            (0 < count && count < all).then(|| format!("; {} can be skipped", thousands(all - count))),
            ".",
            (left_out > 0).then(|| format!(" Your test command leaves out {}.", thousands(left_out)))
        ]
    }

    /// Warns of ways in which the selected tests could miss a fault.
    pub fn safety_warnings(self) -> Vec<Phrase> {
        let impact = &self.answer.impact;
        let mut warnings = Vec::new();
        if !impact.untested.is_empty() {
            let it = agree(impact.untested.len(), "it", "them");
            let names = self.methods(&impact.untested, 3);
            warnings.push(phrase_of!["No test runs ", names, format!(": a fault in {it} would go unseen.")]);
        }
        if let Some((fault, tests)) = self.answer.escapes.first() {
            let fault = &self.suite.faults[*fault];
            let more = self.answer.escapes.len() - 1;
            warnings.push(phrase_of![
                format!("Fault {} in ", quoted(&fault.id)),
                fault.method.map(|method| self.method(method)),
                " is detected by ",
                self.tests(tests, 2),
                agree(tests.len(), ", which is not selected.", ", which are not selected."),
                (more > 0).then(|| format!(" The same holds for {}.", counted(more, "more fault"))),
            ]);
        }
        warnings.extend(
            self.unreached_lines_warning()
                .into_iter()
                .chain(self.unseen_edits_warning())
                .chain(self.loose_lines_warning())
                .chain(self.unknown_code_warning()),
        );
        warnings
    }

    pub fn reason(self, reason: Reason) -> Phrase {
        match reason {
            Reason::Pinned => "is pinned".into(),
            Reason::Calls(method) => phrase_of!["calls ", self.method(method)],
            Reason::Covers(method) => phrase_of!["covers ", self.method(method)],
            Reason::ReliesOn(work, method) => self.through(work, ["runs ", "ran "], self.method(method)),
            Reason::Incomplete(test, None) => {
                phrase_of![
                    "has an incomplete trace, as ",
                    self.suite.tests[test].dependencies.incomplete.as_deref()
                ]
            }
            Reason::Incomplete(_, Some(work)) => {
                let why = self.suite.recording.shared_work[work].dependencies.incomplete.as_deref();
                phrase_of!["relies on ", self.work(work), ", whose trace is incomplete, as ", why]
            }
            Reason::RunsImpacted(method, count) => {
                let more = (count > 1).then(|| format!(" and {} more", thousands(count - 1)));
                phrase_of!["runs the impacted ", self.method(method), more]
            }
            Reason::Edit(edit_reason) => self.edit_reason(edit_reason),
            Reason::Failed => "failed last time".into(),
            Reason::New => "has never run".into(),
            Reason::Pending(pending) => pending.meaning().into(),
            Reason::Expired => "has no result from within max_age".into(),
            Reason::Companion(Companion::Prepares(state, reader)) => {
                phrase_of!["changes ", self.state(state), ", which ", self.test(reader), " reads"]
            }
            Reason::Companion(Companion::Precedes(test)) => {
                phrase_of!["comes before ", self.test(test), ", which depends on order"]
            }
            Reason::Companion(Companion::Judged(judge)) => {
                phrase_of!["is needed for the verdict of ", judges(self.suite)[judge].name.as_str()]
            }
            Reason::Always => "is always run, by whytest.toml".into(),
            Reason::All => "every test is selected".into(),
            Reason::NoChange => "no change is named".into(),
        }
    }

    /// Why a test is selected or skipped, in a few words.
    pub fn verdict(self, test: TestId) -> Phrase {
        let reasons = self.answer.reasons(self.suite, test);
        match self.answer.question.select {
            _ if self.answer.question.exclusions.contains(&test) => "left out".into(),
            _ if !reasons.is_empty() => {
                let called = reasons.iter().filter_map(|reason| {
                    if let Reason::Calls(method) = reason { Some(*method) } else { None }
                });
                let called: Vec<_> = called.collect();
                let parts = reasons.into_iter().filter_map(|reason| match reason {
                    Reason::Calls(method) => {
                        (method == called[0]).then(|| phrase_of!["calls ", self.methods(&called, 2)])
                    }
                    other => Some(self.reason(other)),
                });
                Phrase::list(Vec::from_iter(parts).into_iter(), 2)
            }
            Select::Impacted => "runs nothing impacted".into(),
            _ if self.answer.impact.tests.binary_search(&test).is_ok() => "reaches no edited line".into(),
            _ => "runs nothing changed".into(),
        }
    }

    /// The selected tests in their order, each with why it is selected.
    pub fn selection_page(self) -> Page {
        let mut page = Page::default();
        let new = self
            .new_tests()
            .into_iter()
            .map(|id| vec!["new".dim(), Phrase::default(), "is new".into(), id.into()]);
        let rows = new.chain(self.chosen().into_iter().map(|test| {
            let (place, why) =
                (self.answer.ranking.place(test).unwrap_or(0), self.has_change().then(|| self.verdict(test)));
            vec![thousands(place + 1).dim(), self.time(test), why.into(), self.listed_test(test)]
        }));
        page.table(
            [Column::number("#"), Column::number("time"), Column::name("because it"), Column::name("test")],
            rows,
        );
        page
    }
}
