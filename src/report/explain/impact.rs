//! What a change reaches, which tests that selects, and what could go wrong.

use super::Explainer;
use crate::analysis::impact::{Estimate, Reach};
use crate::analysis::select::Reason;
use crate::model::edit::Relation;
use crate::model::options::Select;
use crate::page::{Column, Page, Phrase, Styled, Table, Tone, say};
use crate::util::choice::Choice;
use crate::util::ids::{MethodId, TestId};
use crate::util::text::{agree, counted, quoted, thousands};

pub(crate) fn reach_words(reach: Reach) -> &'static str {
    match reach {
        Reach::Changed => "changed",
        Reach::ReturnedInto => "returned into",
        Reach::CalledAfter => "called after",
        Reach::Unordered => "order unknown",
    }
}

pub(crate) fn reach_tone(reach: Reach) -> Tone {
    match reach {
        Reach::Changed => Tone::Changed,
        Reach::ReturnedInto => Tone::ReturnedInto,
        Reach::CalledAfter => Tone::CalledAfter,
        Reach::Unordered => Tone::Warning,
    }
}

/// A reason's name in JSON.
pub(crate) fn reason_kind(reason: Reason) -> &'static str {
    match reason {
        Reason::Pinned => "pinned",
        Reason::Calls(_) => "calls",
        Reason::Covers(_) => "covers",
        Reason::ReliesOn(..) => "inherits",
        Reason::Incomplete(..) => "incomplete",
        Reason::Edit(edit_reason) => match edit_reason.relation {
            Relation::Imports => "imports",
            Relation::Runs(_) | Relation::ImportsUser(_) => "names",
            Relation::Reads => "reads",
            Relation::Uses | Relation::BuiltWith => "environment",
            Relation::Below => "configuration",
            Relation::Is => "edited",
        },
        Reason::Failed => "failed",
        Reason::New => "new",
        Reason::Pending(_) => "due",
        Reason::Always => "always",
        Reason::RunsImpacted(..) => "impacted",
        Reason::All => "all",
        Reason::NoChange => "no-change",
    }
}

impl Explainer<'_> {
    pub fn impacted_count(self) -> usize {
        self.answer.totals.reached.iter().sum()
    }

    pub fn impact_sentence(self) -> Phrase {
        let impact = &self.answer.impact;
        if !self.has_change() {
            return self
                .edits_sentence()
                .unwrap_or("No method is marked as changed, so the whole suite is ranked.".into());
        } else if impact.changed.is_empty() {
            return self.edits_sentence().into();
        }
        let count = |reach: Reach| self.answer.totals.reached[reach as usize];
        let others = self.impacted_count() - count(Reach::Changed);
        let ways =
            [Reach::ReturnedInto, Reach::CalledAfter, Reach::Unordered].into_iter().filter_map(|reach| {
                let count = count(reach);
                if count == 0 {
                    return None;
                }
                let how = if reach == Reach::Unordered { "in an unknown order" } else { reach_words(reach) };
                let count = (count < others).then(|| format!("{} ", thousands(count)));
                Some(say![count, how].tone(reach_tone(reach)))
            });
        let others = match others {
            0 => "no other method".into(),
            count => say![counted(count, "other method"), " (", Phrase::join(ways, ", "), ")"],
        };
        say!["A change to ", self.methods(&impact.changed, 2), " can affect ", others, "."]
    }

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
                    || self.answer.impact.changed.is_empty() =>
            {
                let known =
                    if count == 0 && self.new_tests_sentence().is_some() { "No other test" } else { &tests };
                format!("{known} {}", if count == 0 { "needs to run" } else { "must run" })
            }
            Select::Changed => format!("{tests} {runs} {it}"),
            Select::Impacted => format!("{tests} {runs} an impacted method"),
            Select::All => "Every test is selected".to_owned(),
        };
        say![
            self.new_tests_sentence().map(|new| say![new, " "]),
            selected,
            (0 < count && count < all).then(|| format!("; {} can be skipped", thousands(all - count))),
            "."
        ]
    }

    /// All warnings about the answer, the most serious first.
    pub fn warnings(self) -> Vec<Phrase> {
        let (impact, mut warnings) = (&self.answer.impact, self.safety_warnings());
        if self.answer.is_approximate() {
            warnings.push(say![
                "The impact set is approximate: no trace shows when ",
                self.tests(&impact.unordered_tests, 2),
                agree(
                    impact.unordered_tests.len(),
                    " runs the change, so all that it runs",
                    " run the change, so all that they run"
                ),
                " counts.",
            ]);
        }
        warnings
    }

    /// Warns of ways in which the selected tests could miss a fault.
    pub fn safety_warnings(self) -> Vec<Phrase> {
        let impact = &self.answer.impact;
        let mut warnings = Vec::new();
        if !impact.untested.is_empty() {
            let it = agree(impact.untested.len(), "it", "them");
            let names = self.methods(&impact.untested, 3);
            warnings.push(say!["No test runs ", names, format!(": a fault in {it} would go unseen.")]);
        }
        if let Some((fault, tests)) = self.answer.escapes.first() {
            let fault = &self.suite.faults[*fault];
            let more = self.answer.escapes.len() - 1;
            warnings.push(say![
                format!("Fault {} in ", quoted(&fault.id)),
                fault.method.map(|method| self.method(method)),
                " is detected by ",
                self.tests(tests, 2),
                agree(tests.len(), ", which is not selected.", ", which are not selected."),
                (more > 0).then(|| format!(" The same holds for {}.", counted(more, "more fault"))),
            ]);
        }
        warnings.extend(
            self.unseen_edits_warning()
                .into_iter()
                .chain(self.loose_lines_warning())
                .chain(self.unknown_code_warning()),
        );
        warnings
    }

    pub fn reason(self, reason: Reason) -> Phrase {
        match reason {
            Reason::Pinned => "is pinned".into(),
            Reason::Calls(method) => say!["calls ", self.method(method)],
            Reason::Covers(method) => say!["covers ", self.method(method)],
            Reason::ReliesOn(work, method) => {
                say!["relies on ", self.work(work), ", which runs ", self.method(method)]
            }
            Reason::Incomplete(test, None) => {
                say![
                    "has an incomplete trace, as ",
                    self.suite.tests[test].dependencies.incomplete.as_deref()
                ]
            }
            Reason::Incomplete(_, Some(work)) => {
                let why = self.suite.recording.shared_work[work].dependencies.incomplete.as_deref();
                say!["relies on ", self.work(work), ", whose trace is incomplete, as ", why]
            }
            Reason::RunsImpacted(method, count) => {
                let more = (count > 1).then(|| format!(" and {} more", thousands(count - 1)));
                say!["runs the impacted ", self.method(method), more]
            }
            Reason::Edit(edit_reason) => self.edit_reason(edit_reason),
            Reason::Failed => "failed last time".into(),
            Reason::New => "has never run".into(),
            Reason::Pending(pending) => pending.meaning().into(),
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
                        (method == called[0]).then(|| say!["calls ", self.methods(&called, 2)])
                    }
                    other => Some(self.reason(other)),
                });
                Phrase::list(Vec::from_iter(parts).into_iter(), 2)
            }
            Select::Impacted => "runs nothing impacted".into(),
            _ => "runs nothing changed".into(),
        }
    }

    /// The changed methods that no test runs, and then the impact set by how it is reached.
    pub fn impact_order(self) -> Vec<MethodId> {
        let impact = &self.answer.impact;
        let mut methods: Vec<_> =
            impact.untested.iter().copied().chain(impact.own_methods(self.suite)).collect();
        methods.sort_by_key(|&method| impact.witness(method).map(|witness| witness.reach));
        methods
    }

    /// How the change reaches a method of `impact_order`.
    pub fn reach(self, method: MethodId) -> Phrase {
        match self.answer.witness(method) {
            Some(witness) => reach_words(witness.reach).tone(reach_tone(witness.reach)),
            None => "untested".tone(Tone::Bad).bold(),
        }
    }

    pub fn impact_paragraph(self) -> Phrase {
        Phrase::join([self.impact_sentence(), self.selection_sentence(), self.gaps_sentence().into()], " ")
    }

    pub fn impact_page(self) -> Page {
        let mut page = Page::default();
        page.text(self.impact_paragraph());
        page.warnings(self.warnings());
        let rows = self.impact_order().into_iter().map(|method| {
            let shown_by = self.answer.witness(method).map(|witness| self.test(witness.test));
            vec![self.reach(method), self.listed_method(method), shown_by.dim()]
        });
        page.table([Column::text("reached"), Column::name("method"), Column::name("shown by")], rows);
        page
    }

    /// What simpler analyses give for the same change, beside the impact set.
    pub fn estimates_table(self, estimates: &[Estimate]) -> Table {
        let shown = |methods: &[MethodId]| {
            Vec::from_iter(
                methods
                    .iter()
                    .copied()
                    .filter(|&method| self.answer.impact.is_worth_showing(self.suite, method)),
            )
        };
        let differing = |methods: &[MethodId], tone| match shown(methods).len() {
            0 => "0".dim(),
            count => say![
                thousands(count).tone(tone).bold(),
                " ",
                Phrase::join(shown(methods).iter().take(3).map(|&method| self.method(method)), " ").dim(),
                (count > 3).then_some(" …").dim()
            ],
        };
        let own = vec![
            "WPDAGImpact".bold(),
            thousands(self.impacted_count()).bold(),
            Phrase::default(),
            Phrase::default(),
        ];
        let others = estimates.iter().map(|estimate| {
            let (missed, extra) =
                (differing(&estimate.missed, Tone::Bad), differing(&estimate.extra, Tone::Warning));
            vec![
                estimate.analysis.meaning().into(),
                thousands(shown(&estimate.methods).len()).into(),
                missed,
                extra,
            ]
        });
        Table::new(
            [Column::text("analysis"), Column::number("finds"), Column::name("misses"), Column::name("adds")],
            [own].into_iter().chain(others),
        )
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
