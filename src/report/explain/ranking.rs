//! Describes the steps of a ranking, and its APFD.

use std::time::Duration;

use super::Explainer;
use crate::analysis::rank::{Cause, Curve, Measure, Score, Step, Strategy, as_fault_score};
use crate::model::options::Faults;
use crate::page::{Axis, Column, Mark, Page, Phrase, Plot, Series, Styled, Tone, phrase_of};
use crate::util::choice::Choice;
use crate::util::text::{agree, counted, duration, ordinal, thousands};

/// A priority or an APFD, to four places.
pub(crate) fn four_decimals(value: f64) -> String {
    format!("{value:.4}")
}

/// A number that may be large or tiny, to four significant digits.
pub(crate) fn significant(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..0.001 => format!("{value:.1e}"),
        999.95.. => thousands(value.round()),
        _ => format!("{value:.*}", (3.0 - value.log10().floor()).min(4.0) as usize),
    }
}

impl<'a> Explainer<'a> {
    pub fn strategy(self) -> Strategy {
        self.answer.question.ordering.strategy
    }

    /// What the strategy compares tests by, as the title of a column.
    pub fn measure_name(self) -> String {
        match self.strategy().measure() {
            Measure::Priority => "priority".into(),
            Measure::Chains => self.units(),
            Measure::Time => "time".into(),
            Measure::FaultScorePerSecond => "score/s".into(),
            Measure::FixedOrder => String::new(),
        }
    }

    /// A value of that measure.
    pub fn amount(self, value: f64) -> String {
        match self.strategy().measure() {
            Measure::Priority if value > 0.0 && value < 0.00005 => significant(value),
            Measure::Priority => four_decimals(value),
            Measure::Chains => thousands(value),
            Measure::Time => duration(Duration::from_secs_f64(value)),
            Measure::FaultScorePerSecond | Measure::FixedOrder => significant(value),
        }
    }

    pub fn score_text(self, score: Score) -> String {
        self.answer.ranking.candidates.value(score).map(|value| self.amount(value)).unwrap_or_default()
    }

    /// A score as part of a sentence: `priority 0.6250`, `5 chains`, `2 s`.
    pub fn score_phrase(self, score: Score) -> Phrase {
        match self.strategy().measure() {
            Measure::Priority => phrase_of!["priority ", self.score_text(score).bold()],
            Measure::Chains => self.chains(score.tally.chains).bold(),
            Measure::FaultScorePerSecond => {
                phrase_of!["a fault score per second of ", self.score_text(score).bold()]
            }
            Measure::Time | Measure::FixedOrder => self.score_text(score).bold(),
        }
    }

    /// Why the order is meaningless, if the strategy has no data to rank by.
    pub fn nothing_to_rank_by(self) -> Option<Phrase> {
        let candidates = &self.answer.ranking.candidates;
        let unit = self.unit();
        let why = match self.strategy().measure() {
            _ if candidates.tests.is_empty() => {
                return Some("No test is selected, so there is nothing to rank.".into());
            }
            Measure::Time | Measure::FaultScorePerSecond | Measure::FixedOrder => return None,
            _ if self.suite.chains.is_empty() => format!("The dataset has no {}", self.units()),
            _ if candidates.chains_in_scope == 0 => format!("No {unit} is in scope"),
            _ if candidates.most_chains == 0 => format!("No selected test covers a {unit} in scope"),
            _ => return None,
        };
        Some(format!("{why}, so there is nothing to rank by: the tests keep the dataset's order.").into())
    }

    /// What happened at step `done`, which changed the scores of `moved` waiting tests.
    pub fn step_sentence(self, done: usize, moved: usize) -> Phrase {
        if let Some(nothing) = self.nothing_to_rank_by() {
            return nothing;
        }
        let Some(step) = done.checked_sub(1).map(|index| &self.answer.steps()[index]) else {
            return self.opening_sentence();
        };
        let ripple = match self.strategy().measure() {
            _ if moved == 0 => None,
            Measure::Priority => {
                Some(format!(" {} {}.", counted(moved, "priority"), agree(moved, "changes", "change")))
            }
            Measure::FaultScorePerSecond => {
                Some(format!(" {} {}.", counted(moved, "score"), agree(moved, "changes", "change")))
            }
            _ => Some(format!(" {} {} some.", counted(moved, "test"), agree(moved, "loses", "lose"))),
        };
        phrase_of![self.pick_sentence(done - 1, step), ripple]
    }

    fn opening_sentence(self) -> Phrase {
        let candidates = &self.answer.ranking.candidates;
        let count = candidates.tests.len();
        let covered = self.answer.totals.covered;
        let part = (covered < candidates.chains_in_scope).then(|| format!("{} of ", thousands(covered)));
        phrase_of![
            format!("{} {} to cover ", counted(count, "test"), agree(count, "waits", "wait")),
            part,
            self.chains(candidates.chains_in_scope),
            format!(". They go {}.", self.strategy().meaning()),
        ]
    }

    fn pick_sentence(self, index: usize, step: &Step) -> Phrase {
        let goes = phrase_of![self.test(step.test()), format!(" goes {}", ordinal(index + 1))];
        let runner_up = step.runner_up.map(|runner_up| self.test(runner_up.test));
        let why = match step.cause {
            Cause::Priority => phrase_of![" with ", self.score_phrase(step.score)],
            Cause::Tie => phrase_of![
                " with ",
                self.score_phrase(step.score),
                ", tied with ",
                runner_up,
                " but earlier in the dataset"
            ],
            Cause::Pinned => " because it is pinned".into(),
            Cause::Urgent => phrase_of![" because it", self.urgency(step.test())],
            Cause::Order if self.strategy() == Strategy::Random => " by the shuffle".into(),
            Cause::Order => " by the dataset's order".into(),
            Cause::Tail => {
                let starts = (self.answer.ranking.tail_start() == Some(index)).then_some("The tail starts. ");
                if self.strategy() == Strategy::Timed {
                    return phrase_of![
                        starts.bold(),
                        goes,
                        ": its fault score is 0, so the quickest such test goes first."
                    ];
                }
                let left =
                    format!(": it has no {} left, so it is placed by what it had at first, ", self.unit());
                return phrase_of![starts.bold(), goes, left, self.score_phrase(step.score), "."];
            }
        };
        let restored =
            step.restored.then(|| format!("No test had a {} left, so all are restored. ", self.unit()));
        let all = self.chains(self.answer.ranking.candidates.chains_in_scope);
        let removes =
            match (step.removed.len(), self.strategy().is_greedy() && self.strategy() != Strategy::Timed) {
                (0, _) => format!(", and covers no new {}.", self.unit()),
                (count, true) => format!(", and removes {} of {all}.", thousands(count)),
                (count, false) => format!(", and is the first to cover {} of {all}.", thousands(count)),
            };
        phrase_of![restored, goes, why, removes]
    }

    /// A score worked out with the test's own numbers, in a long and a short form.
    pub fn formula(self, score: Score) -> [Phrase; 2] {
        let (candidates, value) = (&self.answer.ranking.candidates, self.score_text(score).bold());
        if self.strategy() == Strategy::Timed {
            let fault_score = significant(as_fault_score(score.tally.weight)).tone(Tone::Coverage);
            let sum = phrase_of![value, " = fault score ", fault_score, " / "];
            return [self.cost_words(score), duration(candidates.cost(score)).into()]
                .map(|time| phrase_of![sum.clone(), time]);
        }
        let (Some(priority), 1..) = (candidates.priority(score), candidates.most_chains) else {
            return Default::default();
        };
        let (phi, risk) = (candidates.ordering.phi1, four_decimals(priority.risk));
        let coverage = format!("{}/{}", score.tally.chains, score.most_chains);
        [("priority ", "coverage", " × "), ("", "cover", "×")].map(|(name, covers, times)| {
            phrase_of![
                name,
                value.clone(),
                format!(" = {phi}{times}"),
                format!("{covers} {coverage}").tone(Tone::Coverage),
                format!(" + {}{times}", phi.rest()),
                format!("risk {risk}").tone(Tone::Risk)
            ]
        })
    }

    /// The curve of faults found, or of chains covered where there is no fault to count.
    pub fn curve(self) -> Option<&'a Curve> {
        self.answer.fault_curve.as_ref().or(self.answer.chain_curve.as_ref())
    }

    /// The curve whose area is the live APFD, beside that of the dataset's order. `found` is `Curve::live_found`.
    pub fn curve_plot(self, curve: &Curve, found: &[u32], done: usize) -> Plot {
        let shares = |found: &[u32]| found.iter().map(|&found| found as f32 / curve.targets as f32).collect();
        let waiting = (done < curve.tests()).then_some(" █ waiting");
        Plot {
            series: vec![
                Series { mark: Mark::Area(done), tone: Tone::Good, values: shares(found) },
                Series { mark: Mark::Line, tone: Tone::Plain, values: shares(&curve.found_unordered) },
            ],
            last_point: curve.tests(),
            x: Axis::counting(curve.tests(), agree(curve.tests(), "test", "tests")),
            y: Axis::counting(curve.targets, ""),
            legend: phrase_of!["█ picked".tone(Tone::Good), waiting.dim(), " ─ unordered"],
        }
    }

    /// APFD's n and m, and the faults that no ranked test detects: `7 tests find 34 faults and miss 14`.
    pub fn fault_counts(self) -> String {
        let found = self.answer.fault_curve.as_ref().map_or(0, |curve| curve.targets);
        let (tests, missed) = (self.answer.steps().len(), self.answer.undetected);
        let missed = if missed == 0 { "none".into() } else { thousands(missed) };
        let (find, miss) = (agree(tests, "finds", "find"), agree(tests, "misses", "miss"));
        format!("{} {find} {} and {miss} {missed}", counted(tests, "test"), counted(found, "fault"))
    }

    pub fn apfd_sentence(self) -> Phrase {
        let answer = self.answer;
        let Some(curve) = &answer.fault_curve else {
            let instead = answer.chain_curve.as_ref().map(|curve| {
                let (ranked, unordered) = (four_decimals(curve.apfd()), four_decimals(curve.live_apfd(0)));
                format!(
                    " The same measure for {} covered is {ranked}, against {unordered} unordered.",
                    self.units()
                )
            });
            return phrase_of!["There is no APFD. ", self.why_no_apfd(), instead];
        };
        let apfdc = answer.apfdc().map(|apfdc| phrase_of![", and APFDc ", four_decimals(apfdc).bold()]);
        let place = if answer.question.faults == Faults::Changed { " in changed methods" } else { "" };
        let missed = match answer.undetected {
            0 => "none goes undetected".to_owned(),
            count => format!("{} more {} undetected", thousands(count), agree(count, "goes", "go")),
        };
        phrase_of![
            "APFD is ",
            four_decimals(curve.apfd()).bold(),
            format!(" ({} unordered)", four_decimals(curve.live_apfd(0))),
            apfdc,
            format!(
                ", over {} and {}{place}; {missed}.",
                counted(curve.tests(), "test"),
                counted(curve.targets, "fault")
            ),
        ]
    }

    pub fn why_no_apfd(self) -> String {
        let recording = &self.suite.recording;
        let can_seed = self.suite.is_recording() && crate::runner::of(recording).seeder().is_some();
        match self.answer.undetected {
            _ if self.suite.faults.is_empty() && can_seed => "To get one, plant faults: whytest seed".into(),
            _ if self.suite.faults.is_empty() => {
                "To get one, import faults: a mutation report, or a table of fault,test.".into()
            }
            0 if self.suite.faults.iter().any(|fault| self.answer.question.drops(fault)) => {
                "A seeded fault is dropped when its method is edited, and no other one counts.".into()
            }
            0 => "No known fault is in a changed method, and only those are counted.".into(),
            count => format!("No ranked test detects any of the {} that count.", counted(count, "fault")),
        }
    }

    fn uncovered_warning(self) -> Option<Phrase> {
        let chains = self.answer.uncovered();
        if chains.is_empty() {
            return None;
        }
        let names = Phrase::list(chains.iter().map(|&chain| self.chain(chain)), 3);
        Some(phrase_of![
            format!("No selected test covers {} in scope: ", self.chains(chains.len())),
            names,
            "."
        ])
    }

    /// The strategy, with the settings that bear on it.
    pub fn settings(self) -> String {
        let ordering = self.answer.question.ordering;
        let parts = [
            Some(ordering.strategy.key().to_owned()),
            (ordering.strategy.measure() == Measure::Priority).then(|| format!("φ1 {}", ordering.phi1)),
            ordering.rescales().then(|| "rescale".to_owned()),
            (ordering.restores() && ordering.strategy == Strategy::Dynamic).then(|| "reset".to_owned()),
            (ordering.strategy == Strategy::Random).then(|| format!("seed {}", ordering.seed)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub fn ranking_page(self) -> Page {
        let (mut page, steps) = (Page::default(), self.answer.steps());
        page.heading(format!("Order: {}", self.settings()));
        let nothing = self.nothing_to_rank_by();
        let is_measured = nothing.is_none();
        let tail = match self.answer.ranking.tail_start() {
            Some(start) if is_measured => start,
            _ => steps.len(),
        };
        let is_timed = self.strategy() == Strategy::Timed;
        page.text(nothing.or_else(|| is_timed.then(|| self.timed_rule().into())));
        self.steps_table(&mut page, 0..tail, is_measured);
        if tail < steps.len() {
            page.heading(format!("The tail: {}", counted(steps.len() - tail, "test")));
            page.text(if is_timed {
                format!(
                    "These reach no edit and cover no {} in scope, so the quickest goes first.",
                    self.unit()
                )
            } else {
                format!("These have no {} left to add, and follow by what they had at first.", self.unit())
            });
            self.steps_table(&mut page, tail..steps.len(), true);
        }
        if !steps.is_empty() {
            page.text(self.apfd_sentence());
        }
        page.warnings(self.uncovered_warning());
        page
    }

    fn steps_table(self, page: &mut Page, steps: std::ops::Range<usize>, is_measured: bool) {
        let rows = steps.map(|index| {
            let step = &self.answer.steps()[index];
            let priority = if is_measured { self.answer.priority(step) } else { None };
            let note = match step.cause {
                Cause::Pinned => "pinned",
                Cause::Urgent => self.urgency(step.test()).trim_start(),
                _ if step.restored => "restored",
                Cause::Tie if is_measured => "tie",
                _ => "",
            };
            vec![
                thousands(index + 1).dim(),
                is_measured.then(|| self.score_text(step.score)).bold(),
                priority.map(|priority| four_decimals(priority.coverage)).tone(Tone::Coverage),
                priority.map(|priority| four_decimals(priority.risk)).tone(Tone::Risk),
                (!step.removed.is_empty()).then(|| thousands(step.removed.len())).into(),
                self.answer.live_apfd(index + 1).map(four_decimals).into(),
                note.dim(),
                self.listed_test(step.test()),
            ]
        });
        let new = format!("new {}", self.units());
        let numbers = ["#", &self.measure_name(), "coverage", "risk", &new, "live APFD"].map(Column::number);
        page.table([&numbers[..], &[Column::text(""), Column::name("test")]].concat(), rows);
    }
}
