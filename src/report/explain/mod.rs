//! An answer put into words. The command line and the explorer both take their sentences from here.

mod algorithm_lessons;
mod cards;
mod check;
mod comparison;
mod coverage_and_dependencies;
mod diff;
mod edits;
mod faults;
mod glossary;
mod grammar;
mod health;
mod history;
mod impact;
mod movers;
mod own_order;
mod quiz;
mod ranking;
mod reach;
mod run;
#[cfg(unix)]
mod seeding;
mod selection;
mod source;
mod summary;
mod suspects;
mod timed;
mod verdict;
mod versus;
mod why_page;
mod why_sentences;

pub(crate) use check::check_page;
pub(crate) use comparison::{contender_label, contender_tone};
pub(crate) use diff::diff_lines;
pub(crate) use glossary::GLOSSARY;
pub(crate) use grammar::rule_name;
pub(crate) use history::history_page;
pub(crate) use impact::{reach_tone, reach_words};
pub(crate) use movers::MoversExplainer;
pub(crate) use quiz::QuizQuestion;
pub(crate) use ranking::{four_decimals, significant};
pub(crate) use run::{closing_line, dropped_faults, fault_notes, rerun_note};
#[cfg(unix)]
pub(crate) use seeding::seeding_page;
pub(crate) use selection::reason_kind;
pub(crate) use source::MethodSource;
pub(crate) use suspects::{suspect_code, suspect_evidence, suspect_place, suspect_rank, suspects_page};
pub(crate) use why_page::MOVES_HEADING;
pub(crate) use why_sentences::decider_key;

use std::time::Duration;

use crate::analysis::answer::Answer;
use crate::analysis::rank::Shard;
use crate::language::LanguageWords;
use crate::model::suite::short_names::for_lists;
use crate::model::suite::{Suite, Unit};
use crate::page::{CardSubject, Phrase, Styled, Tone};
use crate::util::ids::{ChainId, MethodId, TestId};
use crate::util::text::{counted, duration, plural};

/// Puts one answer into words.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    pub suite: &'a Suite,
    pub answer: &'a Answer,
    whole_ids: bool,
    shard: Shard,
}

impl<'a> Explainer<'a> {
    pub fn new(suite: &'a Suite, answer: &'a Answer) -> Self {
        Self { suite, answer, whole_ids: false, shard: Shard::default() }
    }

    /// The terms that differ between programming languages.
    pub fn words(self) -> &'static LanguageWords {
        crate::language::of(&self.suite.recording).words()
    }

    /// Names methods and tests by their full ids, for output that is read away from the dataset.
    pub fn with_whole_ids(self) -> Self {
        Self { whole_ids: true, ..self }
    }

    /// Limits the lists of selected tests to one shard.
    pub fn for_shard(self, shard: Shard) -> Self {
        Self { shard: shard.on(self.suite), ..self }
    }

    pub fn method(self, method: MethodId) -> Phrase {
        let name = if self.whole_ids { self.suite.method_id(method) } else { self.suite.method_name(method) };
        self.named_method(method, name)
    }

    fn named_method(self, method: MethodId, name: &str) -> Phrase {
        let tone = if self.answer.impact.is_changed(method) { Tone::Changed } else { Tone::Plain };
        name.tone(tone).link(CardSubject::Method(method))
    }

    pub fn test(self, test: TestId) -> Phrase {
        if self.whole_ids { self.suite.test_id(test) } else { self.suite.test_name(test) }
            .link(CardSubject::Test(test))
    }

    fn listed_method(self, method: MethodId) -> Phrase {
        self.named_method(method, for_lists(self.suite.method_id(method), self.suite.method_name(method)))
    }

    fn listed_test(self, test: TestId) -> Phrase {
        for_lists(self.suite.test_id(test), self.suite.test_name(test)).link(CardSubject::Test(test))
    }

    /// A chain's name: its id in a small dataset, or else a description such as `Cart.total tax 11→15`.
    pub fn chain(self, id: ChainId) -> Phrase {
        let chain = &self.suite.chains[id];
        let name = match (chain.method, self.flow(id)) {
            (Some(method), Some(flow)) if !self.whole_ids && self.suite.chains.len() > 40 => {
                format!("{} {flow}", self.suite.method_name(method))
            }
            _ if self.whole_ids => chain.id.clone(),
            (Some(method), None)
                if self.suite.unit == Unit::Method && chain.id == self.suite.method_id(method) =>
            {
                self.suite.method_name(method).to_owned()
            }
            (Some(method), None) if let (Unit::Line, Some(line)) = (self.suite.unit, chain.use_line) => {
                format!("{}:{line}", self.suite.method_name(method))
            }
            _ => chain.id.clone(),
        };
        name.link(CardSubject::Chain(id))
    }

    /// A chain's variable and its def and use lines, such as `tax 11→15`, if the dataset has them.
    pub fn flow(self, chain: ChainId) -> Option<String> {
        let chain = &self.suite.chains[chain];
        Some(format!("{} {}→{}", chain.var.as_ref()?, chain.def_line?, chain.use_line?))
    }

    pub fn methods(self, methods: &[MethodId], most: usize) -> Phrase {
        Phrase::list(methods.iter().map(|&method| self.method(method)), most)
    }

    pub fn tests(self, tests: &[TestId], most: usize) -> Phrase {
        Phrase::list(tests.iter().map(|&test| self.test(test)), most)
    }

    /// What this dataset's unit of coverage is called, such as "chain" or "line".
    pub fn unit(self) -> &'static str {
        self.suite.unit.noun()
    }

    pub fn units(self) -> String {
        plural(self.unit())
    }

    /// `3 chains`.
    pub fn chains(self, count: impl ToString) -> String {
        counted(count, self.unit())
    }

    /// With that of the shared work which it is the first in the ranking to need.
    pub fn time_taken(self, test: TestId) -> Option<Duration> {
        let shared = self.answer.ranking.place(test).map(|place| self.answer.totals.shared_times[place]);
        self.suite.tests[test].time.map(|own| own + shared.unwrap_or_default())
    }

    pub fn time(self, test: TestId) -> Phrase {
        self.time_taken(test).map(duration).into()
    }

    pub fn has_change(self) -> bool {
        self.answer.question.has_change()
    }
}
