//! Two tests side by side, at the step that put one before the other.

use super::{Explainer, four_decimals, significant};
use crate::analysis::head_to_head::HeadToHead;
use crate::analysis::rank::{Measure, Score, as_fault_score};
use crate::page::{Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::ids::TestId;
use crate::util::text::{duration, ordinal, thousands};

impl Explainer<'_> {
    pub(super) fn versus_sentence(self, [test, other]: [TestId; 2], step: Option<HeadToHead>) -> Phrase {
        match step {
            Some(step) => phrase_of![
                format!("At step {}, ", thousands(step.step + 1)),
                self.head_to_head_sentence(&step)
            ],
            None if test == other => {
                "A test cannot come before itself: choose another to set against it.".into()
            }
            None => "No step decides between the two, as they are not both selected.".into(),
        }
    }

    pub(super) fn versus_table(self, page: &mut Page, tests: [TestId; 2], step: Option<HeadToHead>) {
        let row = |label: &str, cells: [Phrase; 2]| [vec![label.dim()], cells.into()].concat();
        let position =
            |test| self.answer.ranking.place(test).map_or("skipped".into(), |place| ordinal(place + 1));
        let mut rows = vec![
            row("position", tests.map(|test| position(test).bold())),
            row("because it", tests.map(|test| self.verdict(test))),
            row("time", tests.map(|test| self.time(test))),
        ];
        if let Some(step) = step.filter(|step| step.margin.is_some()) {
            let scores = tests.map(|test| if test == step.winner.test { step.winner } else { step.loser });
            let first = tests.map(|test| self.answer.ranking.candidates.initial_score(test));
            let (measure, at) = (self.measure_name(), format!("at step {}", thousands(step.step + 1)));
            if self.strategy().is_greedy() && step.step > 0 {
                rows.push(row(
                    &format!("{measure} at first"),
                    first.map(|score| self.score_text(score).into()),
                ));
            }
            let tone = |score: Score| if score.test == step.winner.test { Tone::Good } else { Tone::Plain };
            rows.push(row(
                &format!("{measure} {at}"),
                scores.map(|score| self.score_text(score).tone(tone(score)).bold()),
            ));
            let [own, theirs] = scores.map(|score| self.terms_of_score(score));
            for ((label, own), (_, theirs)) in own.into_iter().zip(theirs) {
                rows.push(row(&format!("  {label}"), [own.into(), theirs.into()]));
            }
        }
        rows.retain(|row| !row[1].is_empty() || !row[2].is_empty());
        // The cells are figures, and lead nowhere.
        let rows = rows.into_iter().map(|row| Vec::from_iter(row.into_iter().map(Phrase::without_links)));
        let [own, theirs] = tests.map(|test| Column::name(self.test(test).tone(Tone::Accent).bold()));
        page.table([Column::text(""), own, theirs], rows);
    }

    fn terms_of_score(self, score: Score) -> Vec<(String, String)> {
        let candidates = &self.answer.ranking.candidates;
        match (candidates.priority(score), self.strategy().measure()) {
            (Some(priority), _) => vec![
                (self.units(), thousands(score.tally.chains)),
                ("coverage".into(), four_decimals(priority.coverage)),
                ("risk".into(), four_decimals(priority.risk)),
            ],
            (None, Measure::FaultScorePerSecond) => vec![
                ("fault score".into(), significant(as_fault_score(score.tally.weight))),
                ("time to pay".into(), duration(candidates.cost(score))),
            ],
            _ => Vec::new(),
        }
    }
}
