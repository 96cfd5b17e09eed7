//! How a test got its place, in plain sentences that go beyond its verdict.

use super::{Explainer, significant};
use crate::analysis::head_to_head::{Decider, HeadToHead};
use crate::analysis::impact::Reach;
use crate::analysis::rank::{Cause, Measure, Step, Strategy, as_fault_score};
use crate::analysis::why::Why;
use crate::model::options::Select;
use crate::page::{Phrase, Styled, phrase_of};
use crate::util::ids::TestId;
use crate::util::text::{agree, counted, duration, ordinal, thousands};

/// A decider's name in JSON.
pub(crate) fn decider_key(decider: Decider) -> &'static str {
    match decider {
        Decider::Pinned => "pinned",
        Decider::Urgent => "urgent",
        Decider::NoChainLeft => "no-chain-left",
        Decider::Tie => "tie",
        Decider::Coverage => "coverage",
        Decider::Risk => "risk",
        Decider::Chains => "chains",
        Decider::Time => "time",
        Decider::FaultScore => "stake",
        Decider::Order => "order",
    }
}

/// A decider's name on screen.
pub(super) fn decider_label(decider: Decider) -> &'static str {
    match decider {
        Decider::FaultScore => "fault score",
        other => decider_key(other),
    }
}

impl Explainer<'_> {
    /// The whole explanation, a few sentences to a paragraph.
    pub fn why_paragraphs(self, why: &Why) -> Vec<Phrase> {
        let versus = why.versus.map(|(other, step)| self.versus_sentence([why.test, other], step));
        [self.verdict_sentences(why)].into_iter().chain(versus).chain(self.story(why)).collect()
    }

    /// How a test got its place, or what would select it. Empty if the verdict says it all.
    pub(super) fn story(self, why: &Why) -> Vec<Phrase> {
        let Some(place) = self.answer.ranking.place(why.test) else {
            return Vec::from_iter(self.impacted_aside(why));
        };
        let last = why.losses.last().filter(|loss| loss.decider != Decider::Tie);
        let last = last.map(|loss| phrase_of!["One step earlier, ", self.head_to_head_sentence(loss)]);
        self.place_paragraph(why, place, &self.answer.steps()[place]).into_iter().chain(last).collect()
    }

    pub fn urgency(self, test: TestId) -> &'static str {
        if self.suite.tests[test].has_failed() { " failed last time" } else { " has never run" }
    }

    fn impacted_aside(self, why: &Why) -> Option<Phrase> {
        let is_impacted =
            |&method: &_| self.answer.witness(method).is_some_and(|witness| witness.reach != Reach::Changed);
        let impacted = Vec::from_iter(why.runs.iter().copied().filter(is_impacted));
        (self.answer.question.select == Select::Changed && !impacted.is_empty()).then(|| {
            let are = agree(impacted.len(), ", which is", ", which are");
            phrase_of![
                "It runs ",
                self.methods(&impacted, 2),
                are,
                " impacted, but only in tests that run the change."
            ]
        })
    }

    fn place_paragraph(self, why: &Why, place: usize, step: &Step) -> Option<Phrase> {
        Some(match step.cause {
            Cause::Pinned | Cause::Urgent | Cause::Order => return None,
            _ if self.nothing_to_rank_by().is_some() => return self.nothing_to_rank_by(),
            Cause::Tail => self.tail_sentences(why, place, step),
            _ if self.strategy().is_greedy() && place > 0 => phrase_of![
                self.initial_score_sentences(why, step),
                self.winning_step_sentence(place, step),
                self.lost_ties(why)
            ],
            _ => phrase_of![
                "It has ",
                self.score_phrase(step.score),
                self.source_of_score(step),
                ".",
                self.ties(why, step)
            ],
        })
    }

    /// The test's initial score, and how much of its coverage earlier tests took.
    fn initial_score_sentences(self, why: &Why, step: &Step) -> Phrase {
        if self.strategy() == Strategy::Timed {
            return self.timed_start_sentences(why, step);
        }
        let ranking = &self.answer.ranking;
        let first = ranking.candidates.initial_score(why.test);
        let best = if why.better_at_first == 0 {
            "the best".to_owned()
        } else {
            format!("the {} best", ordinal(why.better_at_first + 1))
        };
        let score_phrase = (self.strategy().measure() != Measure::Chains)
            .then(|| phrase_of![" and ", self.score_phrase(first)]);
        let started = phrase_of![
            format!("It started with {}", self.chains(first.tally.chains)),
            score_phrase,
            format!(", {best}. ")
        ];
        let round = ranking.round_start(ranking.place(why.test).unwrap_or(0));
        let restored = (round > 0)
            .then(|| format!("All {} were restored at step {}. ", self.units(), thousands(round + 1)));
        let taken = match first.tally.chains - step.score.tally.chains {
            0 if round > 0 => "No test has covered any of its own since. ".into(),
            0 => "No earlier test covers any of them. ".into(),
            count => {
                phrase_of![
                    format!("Earlier tests covered {} of them", thousands(count)),
                    self.earlier_coverage_words(why),
                    ". "
                ]
            }
        };
        phrase_of![started, restored, taken]
    }

    fn earlier_coverage_words(self, why: &Why) -> Phrase {
        let earlier_test = |(step, _): &(usize, _)| {
            phrase_of![self.test(self.answer.steps()[*step].test()), format!(" ({})", ordinal(step + 1))]
        };
        match why.covered_earlier.as_slice() {
            [] => Phrase::default(),
            [only] => phrase_of![", all in ", earlier_test(only)],
            [most, ..] => {
                phrase_of![format!(", {} in ", thousands(most.1.len())), earlier_test(most), " alone"]
            }
        }
    }

    /// The score with which the test was picked, and the runner-up.
    fn winning_step_sentence(self, place: usize, step: &Step) -> Phrase {
        let gave = match self.strategy().measure() {
            Measure::Priority => phrase_of![
                format!("the {} left gave it ", self.chains(step.score.tally.chains)),
                self.score_phrase(step.score)
            ],
            _ => phrase_of!["it had ", self.score_phrase(step.score)],
        };
        let against = match step.runner_up {
            Some(runner_up) if step.cause == Cause::Tie => {
                phrase_of![
                    ": a tie with ",
                    self.test(runner_up.test),
                    ", won by coming earlier in the dataset."
                ]
            }
            Some(runner_up) => {
                phrase_of![
                    format!(", ahead of {} for ", self.score_text(runner_up)),
                    self.test(runner_up.test),
                    "."
                ]
            }
            None => ", and no other test had anything left.".into(),
        };
        phrase_of![format!("At step {}, ", thousands(place + 1)), gave, self.source_of_score(step), against]
    }

    fn source_of_score(self, step: &Step) -> Option<String> {
        let candidates = &self.answer.ranking.candidates;
        if self.strategy() == Strategy::Timed {
            return Some(format!(
                " ({} in {})",
                significant(as_fault_score(step.score.tally.weight)),
                duration(candidates.cost(step.score))
            ));
        }
        let priority = self.answer.priority(step).filter(|priority| priority.value > 0.0)?;
        let share = candidates.ordering.phi1.value() * priority.coverage / priority.value;
        let (share, term) = if share >= 0.5 { (share, "coverage") } else { (1.0 - share, "risk") };
        Some(if share > 0.995 {
            format!(" (all from {term})")
        } else {
            format!(" ({:.0}% from {term})", share * 100.0)
        })
    }

    fn tail_sentences(self, why: &Why, place: usize, step: &Step) -> Phrase {
        let start = self.answer.ranking.tail_start().unwrap_or(0);
        let (length, unit) = (self.answer.steps().len() - start, self.unit());
        let last = why.covered_earlier.iter().map(|earlier| earlier.0).max().unwrap_or(0);
        let emptied = match step.score.tally.chains {
            0 => format!("It covers no {unit} in scope. ").into(),
            1 => {
                phrase_of![format!(
                    "By step {} an earlier test had covered its one {unit}. ",
                    thousands(last + 1)
                )]
            }
            count => phrase_of![
                format!(
                    "By step {}, earlier tests had covered its {}",
                    thousands(last + 1),
                    self.chains(count)
                ),
                self.earlier_coverage_words(why),
                ". "
            ],
        };
        let (sorted_by, score_phrase) = match self.strategy().measure() {
            Measure::FaultScorePerSecond => ("quickest first", self.cost_words(step.score).bold()),
            Measure::Priority => ("by first priority", self.score_text(step.score).bold()),
            _ => ("in the dataset's order", Phrase::default()),
        };
        let within = format!("{} of {} there", ordinal(place - start + 1), thousands(length));
        let within = if score_phrase.is_empty() {
            phrase_of!["it is ", within]
        } else {
            phrase_of!["its ", score_phrase, " is ", within]
        };
        let waits = format!(
            "Such tests wait for the {} that {} something, and follow {sorted_by}: ",
            thousands(start),
            agree(start, "adds", "add")
        );
        phrase_of![emptied, waits, within, ".", self.ties(why, step)]
    }

    fn lost_ties(self, why: &Why) -> Option<String> {
        let count = why.lost_ties();
        (count > 0).then(|| {
            format!(" It had just lost {} to tests that the dataset lists first.", counted(count, "tie"))
        })
    }

    /// Names the ties of a test that was placed by one sort, and not by greedy picks.
    fn ties(self, why: &Why, step: &Step) -> Option<Phrase> {
        let equals = why.lost_ties();
        let next = step.runner_up.filter(|&runner_up| {
            self.answer.ranking.candidates.sort_key(runner_up)
                == self.answer.ranking.candidates.sort_key(step.score)
        });
        match (equals, next) {
            (0, None) => None,
            (0, Some(next)) => {
                Some(phrase_of![" It ties with ", self.test(next.test), ", and is earlier in the dataset."])
            }
            (count, _) => Some(
                format!(
                    " It ties with {} that {} earlier in the dataset.",
                    counted(count, "test"),
                    agree(count, "is", "are")
                )
                .into(),
            ),
        }
    }

    /// What put the winner of a step before a test that waited.
    pub fn head_to_head_sentence(self, head_to_head: &HeadToHead) -> Phrase {
        let (winner, candidates) = (self.test(head_to_head.winner.test), &self.answer.ranking.candidates);
        let is_tail = self.answer.steps()[head_to_head.step].cause == Cause::Tail;
        let measure = format!("{}{}", if is_tail { "first " } else { "" }, self.measure_name());
        let scores = format!(
            "{measure} {} to {}",
            self.score_text(head_to_head.winner),
            self.score_text(head_to_head.loser)
        );
        let both = |of: &dyn Fn(crate::analysis::rank::Score) -> String| {
            format!("{} to {}", of(head_to_head.winner), of(head_to_head.loser))
        };
        let signed = |term: f64| format!("{}{}", if term < 0.0 { "−" } else { "+" }, self.amount(term.abs()));
        let terms = head_to_head
            .terms
            .map(|[coverage, risk]| format!(" (coverage {}, risk {})", signed(coverage), signed(risk)));
        let how = match head_to_head.decider {
            Decider::Pinned => " is pinned".into(),
            Decider::Urgent => self.urgency(head_to_head.winner.test).into(),
            Decider::Order if self.strategy() == Strategy::Random => " came first in the shuffle".into(),
            Decider::Order => " is earlier in the dataset".into(),
            Decider::NoChainLeft => phrase_of![
                " still had something to add, and ",
                self.test(head_to_head.loser.test),
                format!(" had no {} left", self.unit())
            ],
            Decider::Tie => phrase_of![
                " won a ",
                "tie".bold(),
                format!(
                    " at {measure} {} by being earlier in the dataset",
                    self.score_text(head_to_head.winner)
                )
            ],
            Decider::Coverage | Decider::Risk => {
                phrase_of![" won on ", decider_key(head_to_head.decider).bold(), ", with ", scores, terms]
            }
            Decider::Chains => {
                phrase_of![" won on ", self.units().bold(), ", ", both(&|score| self.score_text(score))]
            }
            Decider::Time if self.strategy() != Strategy::Timed => {
                phrase_of![" won on ", "time".bold(), ", ", both(&|score| self.score_text(score))]
            }
            Decider::Time | Decider::FaultScore => {
                let fault_scores = both(&|score| significant(as_fault_score(score.tally.weight)));
                let times = both(&|score| duration(candidates.cost(score)));
                phrase_of![
                    " won on ",
                    decider_label(head_to_head.decider).bold(),
                    format!(", with {scores} (fault score {fault_scores}, time {times})")
                ]
            }
        };
        phrase_of![winner, how, "."]
    }
}
