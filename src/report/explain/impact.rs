//! What `whytest impact` says: the methods that a change reaches, and how it reaches each.

use super::Explainer;
use crate::analysis::impact::{Estimate, Reach};
use crate::page::{Column, Page, Phrase, Styled, Table, Tone, phrase_of};
use crate::util::choice::Choice;
use crate::util::ids::MethodId;
use crate::util::text::{agree, counted, thousands};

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
        let ways =
            [Reach::ReturnedInto, Reach::CalledAfter, Reach::Unordered].into_iter().filter_map(|reach| {
                let count = count(reach);
                if count == 0 {
                    return None;
                }
                let how = if reach == Reach::Unordered { "in an unknown order" } else { reach_words(reach) };
                Some(format!("{} {how}", thousands(count)).tone(reach_tone(reach)))
            });
        let changed = match count(Reach::Changed) {
            0 => None,
            1 if impact.changed.len() == 1 => Some("itself".into()),
            count => Some(format!("{} changed", thousands(count)).into()),
        };
        let parts = Vec::from_iter(changed.into_iter().chain(ways));
        let parts = (!parts.is_empty()).then(|| phrase_of![": ", Phrase::list(parts.into_iter(), 4)]);
        let all = counted(self.impacted_count(), "method");
        phrase_of!["A change to ", self.methods(&impact.changed, 2), " impacts ", all, parts, "."]
    }

    /// All warnings about the answer, the most serious first.
    pub fn warnings(self) -> Vec<Phrase> {
        let (impact, mut warnings) = (&self.answer.impact, self.safety_warnings());
        if self.answer.is_approximate() {
            warnings.push(phrase_of![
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

    fn impact_paragraph(self) -> Phrase {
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
            count => phrase_of![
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
}
