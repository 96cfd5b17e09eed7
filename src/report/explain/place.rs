//! Why a test is selected and why it has its place, in plain sentences.

use super::{Explainer, significant};
use crate::analysis::head_to_head::{Decider, Duel};
use crate::analysis::rank::{Cause, Measure, Step, Strategy, in_methods};
use crate::analysis::why::Why;
use crate::model::options::Select;
use crate::page::{Phrase, Styled, say};
use crate::util::ids::TestId;
use crate::util::text::{agree, counted, duration, ordinal, thousands};

/// A call path of more methods loses its middle.
const LONGEST_PATH: usize = 8;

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
        Decider::Stake => "stake",
        Decider::Order => "order",
    }
}

impl Explainer<'_> {
    /// The whole explanation, a few sentences to a paragraph.
    pub fn why_paragraphs(self, why: &Why) -> Vec<Phrase> {
        let mut paragraphs =
            Vec::from_iter(why.versus.map(|(other, duel)| self.versus_sentence(why.test, other, duel)));
        match self.answer.ranking.place(why.test) {
            Some(place) => {
                paragraphs.push(self.place_paragraph(why, place, &self.answer.steps()[place]));
                let last = why.duels.last().filter(|duel| duel.decider != Decider::Tie);
                paragraphs.extend(last.map(|duel| say!["One step earlier, ", self.duel_sentence(duel)]));
                paragraphs.push(self.selected_sentence(why));
            }
            None => paragraphs.push(self.skipped_paragraph(why)),
        }
        paragraphs
    }

    pub fn urgency(self, test: TestId) -> &'static str {
        if self.suite.tests[test].has_failed() { " failed last time" } else { " has never run" }
    }

    fn selected_sentence(self, why: &Why) -> Phrase {
        if !self.has_change() {
            return "It is selected, as all are with nothing changed.".into();
        }
        let hidden = why.path.len().saturating_sub(LONGEST_PATH);
        let calls = why.path.iter().enumerate().filter_map(|(depth, &method)| {
            match depth.checked_sub(LONGEST_PATH / 2) {
                Some(0) if hidden > 0 => Some(format!("{} more", thousands(hidden)).dim()),
                Some(into) if into < hidden => None,
                _ => Some(self.method(method)),
            }
        });
        let path = (!why.path.is_empty()).then(|| say![": the test → ", Phrase::join(calls, " → ")]);
        let is_by_default =
            self.answer.reasons(self.suite, why.test) == [crate::analysis::select::Reason::All];
        say!["It is selected because ", (!is_by_default).then_some("it "), self.verdict(why.test), path, "."]
    }

    fn skipped_paragraph(self, why: &Why) -> Phrase {
        let (question, test) = (&self.answer.question, self.test(why.test));
        if question.exclusions.contains(&why.test) {
            return say![test, " is ", "skipped".bold(), " because you left it out."];
        }
        if self.edits().is_some_and(|edits| edits.gone.contains(&why.test)) {
            return say![test, " is ", "skipped".bold(), ": the source no longer has it."];
        }
        let others =
            self.edits().map(|_| " Nor has anything that it imports, reads or shares with other tests.");
        let runs = match why.runs.len() {
            0 => "it runs no method of the dataset".into(),
            1 => say!["it runs only ", self.methods(&why.runs, 1), ", which has not changed"],
            count => say![
                format!("it runs {} (", counted(count, "method")),
                self.methods(&why.runs, 4),
                "), and none of them changed"
            ],
        };
        let impacted: Vec<_> =
            why.runs.iter().copied().filter(|&method| self.answer.witness(method).is_some()).collect();
        let aside = (question.select == Select::Changed && !impacted.is_empty()).then(|| {
            let are = agree(impacted.len(), " is", " are");
            say![" ", self.methods(&impacted, 2), are, " impacted, but only in tests that run the change."]
        });
        say![test, " is ", "skipped".bold(), ": ", runs, ".", others, aside]
    }

    fn place_paragraph(self, why: &Why, place: usize, step: &Step) -> Phrase {
        let (ranking, strategy) = (&self.answer.ranking, self.strategy());
        let runs = say![
            self.test(why.test),
            " runs ",
            format!("{} of {}", ordinal(place + 1), thousands(ranking.steps.len())).bold()
        ];
        let story = match step.cause {
            Cause::Pinned => " because you pinned it.".into(),
            Cause::Urgent => say![" because it", self.urgency(why.test), ", and such tests go first."],
            Cause::Order if strategy == Strategy::Random => {
                format!(" by chance: the tests are shuffled with seed {}.", ranking.field.ordering.seed)
                    .into()
            }
            Cause::Order => " because the tests keep the dataset's order.".into(),
            _ if self.nothing_to_rank_by().is_some() => say![". ", self.nothing_to_rank_by()],
            Cause::Tail => self.tail_story(why, place, step),
            _ if strategy.is_greedy() && place > 0 => {
                say![". ", self.start_story(why, step), self.turn_story(place, step), self.lost_ties(why)]
            }
            _ => {
                let ahead = match why.better_at_first {
                    0 => "no test does better".to_owned(),
                    count => format!("{} {} better", counted(count, "test"), agree(count, "does", "do")),
                };
                say![
                    ". It has ",
                    self.merit(step.standing),
                    self.source_of_score(step),
                    format!(", and {ahead}."),
                    self.ties(why, step)
                ]
            }
        };
        say![runs, story]
    }

    /// How it started, and what earlier tests took from it.
    fn start_story(self, why: &Why, step: &Step) -> Phrase {
        let ranking = &self.answer.ranking;
        let first = ranking.field.first_standing(why.test);
        let best = if why.better_at_first == 0 {
            "the best".to_owned()
        } else {
            format!("the {} best", ordinal(why.better_at_first + 1))
        };
        let merit = (self.strategy().measure() != Measure::Chains).then(|| say![" and ", self.merit(first)]);
        let started = say![
            format!("It started with {}", self.chains(first.tally.chains)),
            merit,
            format!(", {best}. ")
        ];
        let round = ranking.round_start(ranking.place(why.test).unwrap_or(0));
        let restored = (round > 0)
            .then(|| format!("All {} were restored at step {}. ", self.units(), thousands(round + 1)));
        let taken = match first.tally.chains - step.standing.tally.chains {
            0 if round > 0 => "No test has covered any of its own since. ".into(),
            0 => "No earlier test covers any of them. ".into(),
            count if count == first.tally.chains => {
                say!["Earlier tests covered them too", self.takers(why), ", so their stakes faded. "]
            }
            count => {
                say![format!("Earlier tests covered {} of them", thousands(count)), self.takers(why), ". "]
            }
        };
        say![started, restored, taken]
    }

    fn takers(self, why: &Why) -> Phrase {
        let taker = |(step, _): &(usize, _)| {
            say![self.test(self.answer.steps()[*step].test()), format!(" ({})", ordinal(step + 1))]
        };
        match why.takings.as_slice() {
            [] => Phrase::default(),
            [only] => say![", all in ", taker(only)],
            [most, ..] => say![format!(", {} in ", thousands(most.1.len())), taker(most), " alone"],
        }
    }

    /// How it won at last.
    fn turn_story(self, place: usize, step: &Step) -> Phrase {
        let gave = match self.strategy().measure() {
            Measure::Priority => say![
                format!("the {} left gave it ", self.chains(step.standing.tally.chains)),
                self.merit(step.standing)
            ],
            _ => say!["it had ", self.merit(step.standing)],
        };
        let against = match step.rival {
            Some(rival) if step.cause == Cause::Tie => {
                say![": a tie with ", self.test(rival.test), ", won by coming earlier in the dataset."]
            }
            Some(rival) => {
                say![format!(", ahead of {} for ", self.measured(rival)), self.test(rival.test), "."]
            }
            None => ", and no other test had anything left.".into(),
        };
        say![format!("At step {}, ", thousands(place + 1)), gave, self.source_of_score(step), against]
    }

    fn source_of_score(self, step: &Step) -> Option<String> {
        let field = &self.answer.ranking.field;
        if self.strategy() == Strategy::Timed {
            return Some(format!(
                " ({} in {})",
                significant(in_methods(step.standing.tally.worth)),
                duration(field.cost(step.test()))
            ));
        }
        let priority = self.answer.priority(step).filter(|priority| priority.value > 0.0)?;
        let share = field.ordering.phi1.value() * priority.coverage / priority.value;
        let (share, term) = if share >= 0.5 { (share, "coverage") } else { (1.0 - share, "risk") };
        Some(if share > 0.995 {
            format!(" (all from {term})")
        } else {
            format!(" ({:.0}% from {term})", share * 100.0)
        })
    }

    fn tail_story(self, why: &Why, place: usize, step: &Step) -> Phrase {
        let start = self.answer.ranking.tail_start().unwrap_or(0);
        let (length, unit) = (self.answer.steps().len() - start, self.unit());
        let last = why.takings.iter().map(|taking| taking.0).max().unwrap_or(0);
        let emptied = match step.standing.tally.chains {
            0 => format!("it covers no {unit} in scope. ").into(),
            1 => {
                say![format!("by step {} an earlier test had covered its one {unit}. ", thousands(last + 1))]
            }
            count => say![
                format!(
                    "by step {}, earlier tests had covered its {}",
                    thousands(last + 1),
                    self.chains(count)
                ),
                self.takers(why),
                ". "
            ],
        };
        let (sorted_by, merit) = match self.strategy().measure() {
            Measure::Gain => ("quickest first", self.cost_words(why.test).bold()),
            Measure::Priority => ("by first priority", self.measured(step.standing).bold()),
            _ => ("in the dataset's order", Phrase::default()),
        };
        let within = format!("{} of {} there", ordinal(place - start + 1), thousands(length));
        let within =
            if merit.is_empty() { say!["it is ", within] } else { say!["its ", merit, " is ", within] };
        let waits = format!(
            "Such tests wait for the {} that {} something, and follow {sorted_by}: ",
            thousands(start),
            agree(start, "adds", "add")
        );
        say![", in the ", "tail".bold(), ": ", emptied, waits, within, ".", self.ties(why, step)]
    }

    fn lost_ties(self, why: &Why) -> Option<String> {
        let count = why.duels.iter().rev().take_while(|duel| duel.decider == Decider::Tie).count();
        (count > 0).then(|| {
            format!(" It had just lost {} to tests that the dataset lists first.", counted(count, "tie"))
        })
    }

    /// The equals that it is placed among, where the order is one sort.
    fn ties(self, why: &Why, step: &Step) -> Option<Phrase> {
        let equals = why.duels.iter().rev().take_while(|duel| duel.decider == Decider::Tie).count();
        let next = step.rival.filter(|&rival| {
            self.answer.ranking.field.score(rival) == self.answer.ranking.field.score(step.standing)
        });
        match (equals, next) {
            (0, None) => None,
            (0, Some(next)) => {
                Some(say![" It ties with ", self.test(next.test), ", and is earlier in the dataset."])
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
    pub fn duel_sentence(self, duel: &Duel) -> Phrase {
        let (winner, field) = (self.test(duel.winner.test), &self.answer.ranking.field);
        let is_tail = self.answer.steps()[duel.step].cause == Cause::Tail;
        let measure = format!("{}{}", if is_tail { "first " } else { "" }, self.measure_name());
        let scores = format!("{measure} {} to {}", self.measured(duel.winner), self.measured(duel.loser));
        let both = |of: &dyn Fn(crate::analysis::rank::Standing) -> String| {
            format!("{} to {}", of(duel.winner), of(duel.loser))
        };
        let signed = |term: f64| format!("{}{}", if term < 0.0 { "−" } else { "+" }, self.amount(term.abs()));
        let terms = duel
            .terms
            .map(|[coverage, risk]| format!(" (coverage {}, risk {})", signed(coverage), signed(risk)));
        let how = match duel.decider {
            Decider::Pinned => " is pinned".into(),
            Decider::Urgent => self.urgency(duel.winner.test).into(),
            Decider::Order if self.strategy() == Strategy::Random => " came first in the shuffle".into(),
            Decider::Order => " is earlier in the dataset".into(),
            Decider::NoChainLeft => say![
                " still had something to add, and ",
                self.test(duel.loser.test),
                format!(" had no {} left", self.unit())
            ],
            Decider::Tie => say![
                " won a ",
                "tie".bold(),
                format!(" at {measure} {} by being earlier in the dataset", self.measured(duel.winner))
            ],
            Decider::Coverage | Decider::Risk => {
                say![" won on ", decider_key(duel.decider).bold(), ", with ", scores, terms]
            }
            Decider::Chains => {
                say![" won on ", self.units().bold(), ", ", both(&|standing| self.measured(standing))]
            }
            Decider::Time if self.strategy() != Strategy::Timed => {
                say![" won on ", "time".bold(), ", ", both(&|standing| self.measured(standing))]
            }
            Decider::Time | Decider::Stake => {
                let stakes = both(&|standing| significant(in_methods(standing.tally.worth)));
                let times = both(&|standing| duration(field.cost(standing.test)));
                say![
                    " won on ",
                    decider_key(duel.decider).bold(),
                    format!(", with {scores} (stake {stakes}, time {times})")
                ]
            }
        };
        say![winner, how, "."]
    }

    fn versus_sentence(self, test: TestId, other: TestId, duel: Option<Duel>) -> Phrase {
        let placed = |test| {
            say![
                self.test(test),
                self.answer.ranking.place(test).map(|place| format!(" ({})", ordinal(place + 1)))
            ]
        };
        match duel {
            Some(duel) => {
                let step = format!("step {}", thousands(duel.step + 1)).bold();
                say![
                    placed(duel.winner.test),
                    " runs before ",
                    placed(duel.loser.test),
                    ". At ",
                    step,
                    ", ",
                    self.duel_sentence(&duel)
                ]
            }
            None if test == other => {
                "A test cannot come before itself: choose another to set against it.".into()
            }
            None => say![
                "No step decides between them. ",
                self.test_sentence(test),
                " ",
                self.test_sentence(other)
            ],
        }
    }
}
