//! A test's verdict in two sentences: why it is selected, and why it has its place.

use super::Explainer;
use crate::analysis::rank::{Cause, Measure, Step, Strategy};
use crate::analysis::select::Reason;
use crate::analysis::why::Why;
use crate::language::syntax::own_name;
use crate::model::names::without_file;
use crate::page::{Phrase, Styled, phrase_of};
use crate::util::ids::{MethodId, TestId};
use crate::util::text::{agree, counted, ordinal, thousands};

/// A call path of more methods loses its middle.
const LONGEST_PATH: usize = 8;

impl Explainer<'_> {
    pub fn verdict_sentences(self, why: &Why) -> Phrase {
        phrase_of![self.selected_sentence(why.test), " ", self.place_sentence(why)]
    }

    /// Why a test is selected, or that it is skipped.
    pub fn selected_sentence(self, test: TestId) -> Phrase {
        let (name, reasons) = (self.test(test), self.answer.reasons(self.suite, test));
        let is_gone = self.edits().is_some_and(|edits| edits.gone.contains(&test));
        let skipped = |why: Phrase| phrase_of![name.clone(), " is ", "skipped".bold(), " because ", why, "."];
        match reasons[..] {
            _ if self.answer.question.exclusions.contains(&test) => skipped("you left it out".into()),
            [] if is_gone => skipped("the source no longer has it".into()),
            [] => skipped(phrase_of!["it ", self.verdict(test)]),
            [Reason::NoChange] => {
                phrase_of![name, " is selected, as all tests are while nothing has changed."]
            }
            [Reason::All] => phrase_of![name, " is selected because you asked for all tests."],
            _ => {
                let caller = match reasons[..] {
                    [Reason::Calls(_)] => {
                        self.outermost_caller(&self.answer.path_to_change(self.suite, test))
                    }
                    _ => None,
                };
                let through = caller.map(|caller| phrase_of![" through ", self.method(caller)]);
                phrase_of![name, " is selected because it ", self.verdict(test), through, "."]
            }
        }
    }

    /// Why a test is selected, for a narrow column.
    pub fn short_reason(self, test: TestId) -> Phrase {
        let path = self.answer.ranking.place(test).map(|_| self.answer.path_to_change(self.suite, test));
        let Some((path, &changed)) = path.as_ref().and_then(|path| Some((path, path.last()?))) else {
            return self.verdict(test);
        };
        let is_only_change =
            self.answer.impact.changed.len() == 1 && self.edits().is_none_or(|edits| edits.list.len() <= 1);
        let bare = |method| self.named_method(method, own_name(without_file(self.suite.method_id(method))));
        match (self.outermost_caller(path), is_only_change) {
            (Some(caller), true) => phrase_of!["via ", bare(caller)],
            (None, true) => "calls it".into(),
            (_, false) => phrase_of!["calls ", bare(changed)],
        }
    }

    /// The first method of the project on the way to the last.
    fn outermost_caller(self, path: &[MethodId]) -> Option<MethodId> {
        path.split_last()?.1.iter().copied().find(|&method| !self.suite.methods[method].is_test_code)
    }

    /// `test_receipt → order → checkout → ● Coupon.discount`
    pub fn call_path(self, test: TestId, path: &[MethodId]) -> Phrase {
        let is_own_body = |method: &MethodId| {
            let body = own_name(without_file(self.suite.method_id(*method)));
            self.suite.methods[*method].is_test_code && self.suite.test_id(test).contains(body)
        };
        let path = if path.len() > 1 && is_own_body(&path[0]) { &path[1..] } else { path };
        let hidden = path.len().saturating_sub(LONGEST_PATH);
        let calls = path.iter().enumerate().filter_map(|(depth, &method)| {
            match depth.checked_sub(LONGEST_PATH / 2) {
                Some(0) if hidden > 0 => Some(format!("{} more", thousands(hidden)).dim()),
                Some(into) if into < hidden => None,
                _ => Some(self.method(method)),
            }
        });
        Phrase::join([self.test(test)].into_iter().chain(calls), " → ".dim())
    }

    fn place_sentence(self, why: &Why) -> Phrase {
        let Some(place) = self.answer.ranking.place(why.test) else { return self.skipped_sentence(why) };
        let step = &self.answer.steps()[place];
        let cause = match step.cause {
            Cause::Pinned => " because you pinned it".into(),
            Cause::Urgent => format!(" because it{}, and such tests go first", self.urgency(why.test)),
            Cause::Order if self.strategy() == Strategy::Random => {
                " by chance, as the tests are shuffled".into()
            }
            Cause::Order => " because the tests keep the dataset's order".into(),
            _ if self.nothing_to_rank_by().is_some() => {
                " in the dataset's order, with nothing to rank by".into()
            }
            Cause::Tail => format!(", in the tail: {}", self.tail_clause(step)),
            Cause::Priority | Cause::Tie => {
                format!(": {}{}", self.start_clause(why), self.loss_clause(why, place, step))
            }
        };
        let position = format!("{} of {}", ordinal(place + 1), thousands(self.answer.steps().len()));
        phrase_of!["It runs ", position.bold(), cause, "."]
    }

    fn tail_clause(self, step: &Step) -> String {
        match step.score.tally.chains {
            0 => format!("it covers no {} in scope", self.unit()),
            1 => format!("an earlier test covers its one {}", self.unit()),
            count => format!("earlier tests cover all its {}", self.chains(count)),
        }
    }

    /// How it compares with the other tests before any is picked.
    fn start_clause(self, why: &Why) -> String {
        let (count, more) = (why.better_at_first, format!("more {}", self.units()));
        let [one, many, what] = match self.strategy().measure() {
            Measure::Priority => ["has", "have", "a higher priority"],
            Measure::Chains => ["covers", "cover", &more],
            Measure::FaultScorePerSecond => ["is", "are", "likelier to fail for the time taken"],
            Measure::Time | Measure::FixedOrder => ["is", "are", "quicker"],
        };
        let tests = if count == 0 { "no test".into() } else { counted(count, "test") };
        let at_first =
            if self.strategy().is_greedy() && !why.losses.is_empty() { "at the start " } else { "" };
        format!("{at_first}{tests} {} {what}", agree(count.max(1), one, many))
    }

    /// What has moved it from there.
    fn loss_clause(self, why: &Why, place: usize, step: &Step) -> String {
        let first = self.answer.ranking.candidates.initial_score(why.test).tally;
        let (now, ahead) = (step.score.tally, why.better_at_first);
        let ties = why.lost_ties();
        match () {
            _ if place < ahead && self.strategy() == Strategy::Timed => {
                ", but some fall behind it once earlier tests have tried their code".into()
            }
            _ if place < ahead => {
                format!(", but it still adds {} that no earlier test covers", self.chains(now.chains))
            }
            _ if now != first && self.strategy() == Strategy::Timed => {
                ", and earlier tests try some of the same code".into()
            }
            _ if now != first => {
                format!(
                    ", and earlier tests cover {} of its {}",
                    first.chains - now.chains,
                    self.chains(first.chains)
                )
            }
            _ if ties > 0 => {
                format!(", and it loses {} by coming later in the dataset", counted(ties, "tie"))
            }
            _ => String::new(),
        }
    }

    fn skipped_sentence(self, why: &Why) -> Phrase {
        let is_changed = |method: &MethodId| self.answer.impact.is_changed(*method);
        let changed = Vec::from_iter(why.runs.iter().copied().filter(is_changed));
        let is_left_out = self.answer.question.exclusions.contains(&why.test)
            || self.edits().is_some_and(|edits| edits.gone.contains(&why.test));
        let others = self.edits().map(|_| ", nor has anything that it imports, reads or shares");
        match why.runs.len() {
            _ if is_left_out => Phrase::default(),
            _ if !changed.is_empty() => {
                phrase_of!["It runs ", self.methods(&changed, 2), ", but not as far as your edit."]
            }
            0 => "It runs no method of the dataset.".into(),
            1 => phrase_of![
                "It runs only ",
                self.methods(&why.runs, 1),
                ", which has not changed",
                others,
                "."
            ],
            count => phrase_of![format!("None of its {} has changed", counted(count, "method")), others, "."],
        }
    }
}
