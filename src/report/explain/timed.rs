//! The `timed` strategy in words: its rule, what a test's fault score comes from, and what the test costs.

use super::Explainer;
use crate::analysis::rank::{Score, Step, WorkSet, members};
use crate::analysis::why::Why;
use crate::page::{Phrase, phrase_of};
use crate::util::text::{counted, duration, ordinal};

impl Explainer<'_> {
    /// For a reader who has never heard of it.
    pub fn timed_rule(self) -> String {
        let (units, has_edits) = (self.units(), self.edits().is_some_and(|edits| !edits.list.is_empty()));
        let earns = match (has_edits, self.has_change()) {
            (true, _) => {
                format!("for each edit that it reaches, and for the {units} that it covers near them")
            }
            (false, true) => format!("for the {units} that it covers, most of all in a changed method"),
            (false, false) => format!("for the {units} that it covers"),
        };
        format!(
            "Likely failures and quick tests go first. A test earns its fault score {earns}, \
             and less for what earlier tests have tried. That is divided by its time."
        )
    }

    /// How fault score is dealt out, in numbers.
    pub fn fault_score_shares(self) -> String {
        let units = self.units();
        let edits = (self.edits().is_some_and(|edits| !edits.list.is_empty()))
            .then_some("An edit gives each of the n tests that reach it 1 + 1/n. ");
        let methods = match (self.has_change(), edits) {
            (false, _) => format!("Each method has 1, split among its {units}."),
            (true, None) => {
                format!("A changed method has 1, split among its {units}; the others share a tenth as much.")
            }
            (true, Some(_)) => format!(
                "A changed method has 1, which goes mostly to its {units} at edited lines; the others share a tenth as much."
            ),
        };
        format!(
            "{}{methods} Each falls to 1/3, 1/6, 1/10 … as earlier tests try it.",
            edits.unwrap_or_default()
        )
    }

    /// The time that `timed` divides by, and why if it is not the test's own.
    pub fn cost_words(self, score: Score) -> Phrase {
        let candidates = &self.answer.ranking.candidates;
        let cost = candidates.own_cost(score.test);
        let own = match self.suite.tests[score.test].time {
            Some(time) if time == cost => duration(cost),
            Some(_) => format!("0, taken as {}", duration(cost)),
            None => format!("unknown, taken as {}", duration(cost)),
        };
        let shared = (score.unpaid != 0).then(|| {
            let time = duration(candidates.shared_costs.time(score.unpaid));
            phrase_of![format!(" + {time} for "), self.shared_work_names(score.unpaid)]
        });
        phrase_of![own, shared]
    }

    fn shared_work_names(self, set: WorkSet) -> Phrase {
        let work = &self.answer.ranking.candidates.shared_costs.work;
        Phrase::list(Vec::from_iter(members(set).map(|place| self.work(work[place].0))).into_iter(), 1)
    }

    /// What the test had at first, and how earlier tests changed that.
    pub(super) fn timed_start_sentences(self, why: &Why, step: &Step) -> Phrase {
        let first = self.answer.ranking.candidates.initial_score(why.test);
        let edits = why.scored_chains.iter().filter(|scored| scored.edit.is_some()).count();
        let reaches = (edits > 0).then(|| format!("reaches {} and ", counted(edits, "edit")));
        let best = match why.better_at_first {
            0 => "the best".to_owned(),
            better => format!("the {} best", ordinal(better + 1)),
        };
        let tried = if step.score.tally.weight == first.tally.weight {
            "No earlier test tries the same code. ".into()
        } else {
            let most = why.covered_earlier.first().map(|&(step, _)| {
                phrase_of![
                    ", such as ",
                    self.test(self.answer.steps()[step].test()),
                    format!(" ({}),", ordinal(step + 1))
                ]
            });
            phrase_of![
                "Earlier tests",
                most,
                " tried some of the same code, so it is less likely to fail first. "
            ]
        };
        let paid = first.unpaid & !step.score.unpaid;
        phrase_of![
            "It ",
            reaches,
            format!("covers {}, and started with ", self.chains(first.tally.chains)),
            self.score_phrase(first),
            format!(", {best}. "),
            tried,
            (paid != 0).then(|| phrase_of![
                "An earlier test has paid for ",
                self.shared_work_names(paid),
                ". "
            ])
        ]
    }
}
