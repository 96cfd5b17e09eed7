//! The whole answer in one line: what changed, what that impacts, what must run, and how good the order is.

use super::{Explainer, four_decimals};
use crate::model::suite::Unit;
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::util::text::{counted, duration, thousands};

/// What a summary leaves out when it is short of room. Each also leaves out what the earlier ones do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Omits {
    Nothing,
    Totals,
    Times,
    Nouns,
    Name,
    Impact,
}

impl Explainer<'_> {
    pub fn summary(self, width: usize) -> Phrase {
        let forms = [Omits::Nothing, Omits::Totals, Omits::Times, Omits::Nouns, Omits::Name];
        let fitting =
            forms.into_iter().map(|omits| self.summary_less(omits)).find(|line| line.width() <= width);
        fitting.unwrap_or_else(|| self.summary_less(Omits::Impact))
    }

    fn summary_less(self, omits: Omits) -> Phrase {
        let apfd = self.answer.apfd().map(|apfd| phrase_of!["APFD ", four_decimals(apfd).bold()]);
        let parts =
            [self.change_words(omits), self.impact_words(omits).into(), self.run_words(omits), apfd.into()];
        let unit = (self.suite.unit != Unit::DuChain && omits < Omits::Nouns)
            .then(|| format!(" · by {}", self.units()));
        phrase_of![Phrase::join(parts, " › ".dim()), unit.dim()]
    }

    fn change_words(self, omits: Omits) -> Phrase {
        let impact = &self.answer.impact;
        let others = Vec::from_iter(
            self.edits().iter().flat_map(|edits| &edits.list).filter(|edit| edit.method.is_none()),
        );
        let what = match (&impact.changed[..], &others[..]) {
            ([], []) => {
                let pending = self.failed_or_unreached_tests();
                let pending = (pending > 0).then(|| format!(", {} failed or pending", thousands(pending)));
                return phrase_of!["nothing changed", pending.tone(Tone::Bad)];
            }
            (&[method], []) if omits < Omits::Name => self.method(method),
            ([], [edit]) if omits < Omits::Name => self.edited(edit),
            (methods, []) => counted(methods.len(), "method").into(),
            ([], _) => return counted(others.len(), "edit").tone(Tone::Changed).bold(),
            (methods, _) => format!("{} and {} more", counted(methods.len(), "method"), others.len()).into(),
        };
        let untested = (!impact.untested.is_empty()).then(|| format!(", {} untested", impact.untested.len()));
        phrase_of![what.tone(Tone::Changed).bold(), " changed", untested.tone(Tone::Bad).bold()]
    }

    fn impact_words(self, omits: Omits) -> Option<Phrase> {
        let count = self.impacted_count();
        let amount = match omits {
            _ if self.answer.impact.changed.is_empty() => return None,
            Omits::Nothing => format!(" of {}", counted(self.suite.own_method_count(), "method")),
            Omits::Totals | Omits::Times => if count == 1 { " method" } else { " methods" }.into(),
            Omits::Nouns | Omits::Name => String::new(),
            Omits::Impact => return None,
        };
        let about = self.answer.is_approximate().then_some("about ");
        Some(phrase_of![about, thousands(count).bold(), amount, " impacted"])
    }

    fn run_words(self, omits: Omits) -> Phrase {
        let totals = &self.answer.totals;
        let times = totals.selected_time.zip(totals.skipped_time).and_then(|(part, rest)| match omits {
            Omits::Nothing if !rest.is_zero() => {
                Some(format!(", {} of {}", duration(part), duration(part + rest)))
            }
            Omits::Nothing | Omits::Totals => Some(format!(", {}", duration(part))),
            _ => None,
        });
        let new = self.edits().map(|edits| edits.new_tests.len()).filter(|&count| count > 0);
        phrase_of![
            self.has_change().then_some("run "),
            thousands(self.answer.selected().len()).bold(),
            format!(" of {}", counted(self.suite.tests.len(), "test")),
            new.map(|count| format!(" + {count} new")),
            times
        ]
    }
}
