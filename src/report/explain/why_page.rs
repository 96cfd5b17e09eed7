//! The page on one test: its verdict, and then sections with the numbers behind that and with what would move it.

use super::why_sentences::decider_label;
use super::{Explainer, four_decimals, significant};
use crate::analysis::compare::Comparison;
use crate::analysis::head_to_head::Decider;
use crate::analysis::rank::{Cause, Measure, Step, Strategy};
use crate::analysis::why::{ScoredChain, WhatIf, Why};
use crate::page::{
    Axis, Block, Column, Mark, NO_BREAK, Page, Phrase, Plot, Scale, Series, Styled, Tone, phrase_of,
};
use crate::util::choice::Choice;
use crate::util::ids::TestId;
use crate::util::text::{counted, ordinal, thousands};

/// The section that needs the what-ifs and a comparison.
pub(crate) const MOVES_HEADING: &str = "What would move it";
const CHART_ROWS: usize = 8;
/// Scores that differ by more than this factor are charted by their logarithm.
const LINEAR_RANGE: f64 = 20.0;

impl Explainer<'_> {
    /// Without a comparison, the section on what would move the test says only that it is being worked out.
    /// `movement` says why it has moved since a baseline.
    pub fn why_page(self, why: &Why, comparison: Option<&Comparison>, movement: Option<Phrase>) -> Page {
        let mut page = self.verdict_page(why, movement);
        page.append(self.details_page(why, comparison));
        page
    }

    /// The first part, which needs neither what-ifs nor a comparison.
    pub fn verdict_page(self, why: &Why, movement: Option<Phrase>) -> Page {
        let mut page = Page::default();
        page.text(self.verdict_sentences(why));
        page.text(movement);
        if let Some((other, head_to_head)) = why.versus {
            self.versus_table(&mut page, [why.test, other], head_to_head);
            page.text(self.versus_sentence([why.test, other], head_to_head));
        }
        self.story_section(&mut page, why, self.is_movable(why.test));
        if self.answer.ranking.place(why.test).is_some() {
            self.losses_section(&mut page, why);
        }
        page
    }

    fn is_movable(self, test: TestId) -> bool {
        self.answer.ranking.place(test).is_some_and(|place| !self.answer.steps()[place].cause.skips_scoring())
    }

    /// The rest, from what would move the test on.
    pub fn details_page(self, why: &Why, comparison: Option<&Comparison>) -> Page {
        let mut page = Page::default();
        self.moves_section(&mut page, why, comparison, self.is_movable(why.test));
        if let Some(step) = self.answer.ranking.place(why.test).map(|place| &self.answer.steps()[place]) {
            self.covered_earlier_section(&mut page, why);
            self.scores_section(&mut page, why, step);
            self.scored_chains_section(&mut page, why, step);
        }
        let title = "Past faults of the methods that it runs";
        self.past_faults_section(&mut page, title, &self.methods_with_history(why), true);
        self.recorded_section(&mut page, why.test);
        page.heading(format!("It runs {}", counted(why.runs.len(), "method")));
        let rows = why.runs.iter().map(|&method| {
            vec![self.method(method), self.answer.witness(method).map(|_| self.reach(method)).into()]
        });
        page.table([Column::name(""), Column::text("")], rows);
        page
    }

    fn story_section(self, page: &mut Page, why: &Why, is_movable: bool) {
        let path = (!why.path.is_empty()).then(|| phrase_of![self.call_path(why.test, &why.path), "."]);
        let paragraphs = Vec::from_iter(path.into_iter().chain(self.story(why)));
        if !paragraphs.is_empty() {
            page.heading("How that comes about");
            for paragraph in paragraphs {
                page.text(paragraph);
            }
            if is_movable && let Some(rule) = self.rule_of_strategy() {
                page.blocks.push(Block::Note(rule));
            }
        }
    }

    /// The strategy in one sentence, for a reader who has not seen the papers.
    fn rule_of_strategy(self) -> Option<Phrase> {
        let (unit, units) = (self.unit(), self.units());
        let rule = match self.strategy() {
            Strategy::Dynamic => {
                format!("Priority grows with a test's uncovered {units} and their methods' past faults.")
            }
            Strategy::Static => {
                format!("Priority grows with a test's {units} and their methods' past faults.")
            }
            Strategy::Timed => self.timed_rule(),
            _ => return None,
        };
        let term = (unit == "chain").then_some(" A chain links a variable's definition to a use.");
        Some(phrase_of![rule, term])
    }

    /// Charts the test's score at each greedy step, against the score of that step's winner.
    fn scores_section(self, page: &mut Page, why: &Why, step: &Step) {
        let (ranking, candidates) = (&self.answer.ranking, &self.answer.ranking.candidates);
        let greedy = why
            .losses
            .iter()
            .take(ranking.tail_start().unwrap_or(usize::MAX))
            .map(|head_to_head| [head_to_head.winner, head_to_head.loser]);
        let scores = greedy.chain((step.cause != Cause::Tail).then_some([step.score; 2]));
        let values: Vec<_> =
            scores.map(|pair| pair.map(|score| candidates.value(score).unwrap_or(0.0))).collect();
        let positive = values.iter().flatten().copied().filter(|&value| value > 0.0);
        let (least, most) = (positive.clone().fold(f64::INFINITY, f64::min), positive.fold(0.0, f64::max));
        if !self.strategy().is_greedy() || values.len() < 2 || most == 0.0 {
            return;
        }
        let is_logarithmic = most > least * LINEAR_RANGE;
        let y = if is_logarithmic {
            Axis::new(least.log10().floor(), most.log10(), Scale::Logarithm)
        } else {
            Axis::new(0.0, most, Scale::Decimal)
        };
        let height = |value: f64| {
            (if is_logarithmic { value.max(1e-300).log10() } else { value } - y.from) / (y.to - y.from)
        };
        let series = |side: usize, mark, tone| Series {
            mark,
            tone,
            values: values.iter().map(|pair| height(pair[side]).max(0.0) as f32).collect(),
        };
        let scale = is_logarithmic.then_some("  log scale");
        page.heading(format!("Its {} at each step", self.measure_name()));
        let plot = Plot {
            series: vec![series(0, Mark::Line, Tone::Dim), series(1, Mark::Heavy, Tone::Coverage)],
            last_point: values.len() - 1,
            x: Axis { from: 1.0, ..Axis::counting(values.len(), "steps") },
            y,
            legend: phrase_of![
                "━ this test".tone(Tone::Coverage),
                "  ─ the step's winner".dim(),
                scale.dim()
            ],
        };
        page.plot(plot, CHART_ROWS);
    }

    pub fn what_if_label(self, what_if: WhatIf) -> Phrase {
        match what_if {
            WhatIf::Exclude(test) => phrase_of!["without ", self.test(test)],
            WhatIf::PastFaults(method, count) => {
                phrase_of![format!("with {} in ", counted(count, "past fault")), self.method(method)]
            }
            WhatIf::Reset => "with reset, which leaves no tail".into(),
            WhatIf::Select(select) => format!("with select {}", select.key()).into(),
        }
    }

    /// Where the test would be, marked by whether that is sooner or later than now.
    fn would_be(self, test: TestId, place: Option<usize>) -> Phrase {
        let tone = match (place, self.answer.ranking.place(test)) {
            (Some(then), now) if now.is_none_or(|now| then < now) => Tone::Good,
            (then, now) if then == now => Tone::Plain,
            _ => Tone::Bad,
        };
        place.map_or("skipped".into(), |place| ordinal(place + 1)).tone(tone).bold()
    }

    fn moves_section(self, page: &mut Page, why: &Why, comparison: Option<&Comparison>, is_movable: bool) {
        let (test, mut terms) = (why.test, Vec::new());
        page.heading(MOVES_HEADING);
        let Some(Comparison { strategies, phis, .. }) = comparison else {
            return page.text("Trying every strategy…".dim());
        };
        if is_movable {
            let others = strategies.iter().filter(|other| other.ordering.strategy != self.strategy());
            let others = others.map(|other| {
                phrase_of![other.ordering.strategy.key(), NO_BREAK, self.would_be(test, other.place(test))]
            });
            terms.push(("strategy".dim(), Phrase::join(others, ", ")));
            let runs = phis.chunk_by(|low, high| low.place(test) == high.place(test)).map(|run| {
                let (from, to) = (run[0].ordering.phi1, run[run.len() - 1].ordering.phi1);
                let range = if from == to { from.to_string() } else { format!("{from}-{to}") };
                phrase_of![self.would_be(test, run[0].place(test)), NO_BREAK, "at", NO_BREAK, range]
            });
            let swept = phis[0].ordering.strategy;
            terms.push((
                "φ1".dim(),
                phrase_of![
                    (swept != self.strategy()).then(|| format!("under {}: ", swept.key())),
                    Phrase::join(runs, ", ")
                ],
            ));
        }
        let what_ifs = why.what_ifs.iter().map(|&(edit, place)| {
            let still = (place == self.answer.ranking.place(test)).then_some("still ");
            phrase_of![still, self.would_be(test, place), " ", self.what_if_label(edit)]
        });
        terms.extend(what_ifs.map(|what_if| ("what if".dim(), what_if)));
        if terms.is_empty() { page.text("No setting would.") } else { page.terms(terms) }
    }

    fn covered_earlier_section(self, page: &mut Page, why: &Why) {
        if why.covered_earlier.is_empty() || !self.strategy().is_greedy() {
            return;
        }
        page.heading(format!("Who covered its {} first", self.units()));
        let rows = why.covered_earlier.iter().map(|(step, chains)| {
            let which = Phrase::list(
                chains.iter().map(|&chain| self.chain(chain)),
                if self.suite.chains.len() > 40 { 1 } else { 6 },
            );
            vec![
                thousands(step + 1).dim(),
                thousands(chains.len()).into(),
                self.test(self.answer.steps()[*step].test()),
                which.dim(),
            ]
        });
        page.table(
            [Column::number("step"), Column::number("took"), Column::name("test"), Column::name("which")],
            rows,
        );
    }

    fn scored_chains_section(self, page: &mut Page, why: &Why, step: &Step) {
        let (candidates, measure) = (&self.answer.ranking.candidates, self.strategy().measure());
        if matches!(measure, Measure::Time | Measure::FixedOrder) || why.scored_chains.is_empty() {
            return;
        }
        let when = if step.cause == Cause::Tail || !self.strategy().is_greedy() {
            "at the start"
        } else {
            "when it was picked"
        };
        page.heading(format!("Its numbers {when}"));
        let (count, most, weights) = (step.score.tally.chains, step.score.most_chains, &candidates.weights);
        let sum: f64 = why.scored_chains.iter().map(|scored| scored.weight).sum();
        if let Some(priority) = self.answer.priority(step) {
            let (phi, coverage, risk) = (
                candidates.ordering.phi1,
                four_decimals(priority.coverage).tone(Tone::Coverage),
                four_decimals(priority.risk).tone(Tone::Risk),
            );
            let weight = match weights.most_past_faults {
                0 => "0 for all, as no method has a past fault".to_owned(),
                most => format!("past faults / {most} × fan-in / {}", weights.most_fan_in),
            };
            page.terms([
                (
                    "priority".dim(),
                    phrase_of![
                        four_decimals(priority.value).bold(),
                        format!(" = {phi} × "),
                        coverage.clone(),
                        format!(" + {} × ", phi.rest()),
                        risk.clone()
                    ],
                ),
                (
                    "coverage".dim(),
                    phrase_of![
                        coverage,
                        format!(" = {} / {}, the most of any test", self.chains(count), thousands(most))
                    ],
                ),
                (
                    "risk".dim(),
                    phrase_of![
                        risk,
                        format!(" = weights of {} / {}", four_decimals(sum), self.chains(count))
                    ],
                ),
                ("weight".dim(), weight.into()),
            ]);
        } else if measure == Measure::FaultScorePerSecond {
            page.terms([
                (
                    "score/s".dim(),
                    phrase_of![
                        self.score_text(step.score).bold(),
                        format!(" = fault scores of {} / time ", significant(sum)),
                        self.cost_words(step.score)
                    ],
                ),
                ("fault score".dim(), self.fault_score_shares().into()),
            ]);
        }
        let numbers = ["faults", "fan-in", "weight", "covered", "fault score"].map(Column::number);
        let names = [Column::name(self.unit()), Column::name("method").optional()];
        page.table(
            [&names[..], &numbers].concat(),
            why.scored_chains.iter().map(|scored| self.scored_chain_row(scored)),
        );
    }

    fn scored_chain_row(self, scored: &ScoredChain) -> Vec<Phrase> {
        let weights = &self.answer.ranking.candidates.weights;
        let (is_priority, is_timed) =
            (self.strategy().measure() == Measure::Priority, self.strategy() == Strategy::Timed);
        let weighed = if is_priority { scored.method } else { None };
        let chain = match (scored.chain, scored.edit.zip(self.edits())) {
            (Some(chain), _) => self.chain(chain),
            (None, Some((edit, edits))) => phrase_of!["the edit to ", self.edited(&edits.list[edit])],
            (None, None) => phrase_of!["running ", scored.method.map(|method| self.method(method))],
        };
        let owner = scored
            .method
            .map(|method| self.method(method))
            .filter(|owner| !chain.plain().contains(&owner.plain()) || chain.width() < 8);
        vec![
            chain,
            owner.into(),
            weighed.map(|method| thousands(weights.past_faults[method])).into(),
            weighed.map(|method| thousands(weights.fan_in[method])).into(),
            is_priority.then(|| four_decimals(scored.weight)).tone(if scored.weight > 0.0 {
                Tone::Risk
            } else {
                Tone::Dim
            }),
            is_timed.then(|| format!("{}×", scored.times_covered)).into(),
            is_timed.then(|| significant(scored.weight)).tone(Tone::Coverage),
        ]
    }

    fn losses_section(self, page: &mut Page, why: &Why) {
        if why.losses.is_empty() || self.strategy().measure() == Measure::FixedOrder {
            return;
        }
        page.heading(format!("Who beat it: {}, the last first", counted(why.losses.len(), "test")));
        let rows = why.losses.iter().rev().map(|head_to_head| {
            let decider = match head_to_head.decider {
                Decider::NoChainLeft => "none left".to_owned(),
                Decider::Chains => self.units(),
                other => decider_label(other).to_owned(),
            };
            vec![
                thousands(head_to_head.step + 1).dim(),
                self.test(head_to_head.winner.test),
                head_to_head.margin.map(|margin| self.amount(margin)).into(),
                decider.dim(),
                self.score_text(head_to_head.winner).into(),
                self.score_text(head_to_head.loser).into(),
            ]
        });
        let columns =
            [Column::number("step"), Column::name("winner"), Column::number("by"), Column::text("on")];
        page.table(
            [&columns[..], &["it had", "this test"].map(|title| Column::number(title).optional())].concat(),
            rows,
        );
        if let Some(start) = self.answer.ranking.tail_start().filter(|&start| start < why.losses.len()) {
            page.blocks.push(Block::Note(
                format!("From step {}, the tail compares what the tests had at first.", thousands(start + 1))
                    .into(),
            ));
        }
    }

    /// The pins, exclusions and edited values of the question, if it has any.
    pub fn what_if_words(self) -> Option<Phrase> {
        let question = &self.answer.question;
        let pins = (!question.pins.is_empty()).then(|| phrase_of![self.tests(&question.pins, 2), " pinned"]);
        let exclusions = (!question.exclusions.is_empty())
            .then(|| phrase_of![self.tests(&question.exclusions, 2), " left out"]);
        let faults = question.past_faults.iter().map(|(&method, count)| {
            phrase_of![self.method(method), format!(" with {}", counted(count, "past fault"))]
        });
        let fan_in = question
            .fan_in
            .iter()
            .map(|(&method, count)| phrase_of![self.method(method), format!(" with fan-in {count}")]);
        let words = Phrase::join(pins.into_iter().chain(exclusions).chain(faults).chain(fan_in), "; ");
        (!words.is_empty()).then_some(words)
    }
}
