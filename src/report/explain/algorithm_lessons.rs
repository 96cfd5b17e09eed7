//! Describes each move of SEQUITUR and of WPDAGImpact, for the lessons.
//!
//! A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's keys.

use super::{Explainer, rule_name};
use crate::analysis::impact::{Phase, Visit};
use crate::grammar::{Move, Replay, Stage, Symbol, Violation};
use crate::page::{Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::ids::{Id, RuleId};
use crate::util::text::{agree, counted, thousands};

impl Explainer<'_> {
    /// A symbol of a grammar that is still growing.
    pub fn stage_symbol(self, stage: &Stage, symbol: Symbol) -> Phrase {
        match symbol {
            Symbol::Rule(rule) => rule_name(stage.numbers[rule]).tone(Tone::Accent),
            terminal => self.symbol(terminal),
        }
    }

    pub(super) fn stage_symbols(self, stage: &Stage, symbols: impl IntoIterator<Item = Symbol>) -> Phrase {
        Phrase::join(symbols.into_iter().map(|symbol| self.stage_symbol(stage, symbol)), " ")
    }

    /// The body of the rule that was made with this number.
    fn stage_body(self, stage: &Stage, number: RuleId) -> Phrase {
        let rule = stage.numbers.binary_search(&number).ok().map(RuleId::new);
        self.stage_symbols(stage, rule.into_iter().flat_map(|rule| stage.grammar.body(rule)))
    }

    /// The last move and, unless a quiz asks for that, what it calls for.
    pub fn stage_sentence(self, stage: &Stage, events: usize, hides_next: bool) -> Phrase {
        let name = |number| rule_name(number).tone(Tone::Accent).bold();
        let body = |number| self.stage_body(stage, number).bold();
        let done = match stage.last_move {
            None => return "SEQUITUR reads one event at a time and keeps two properties. Digram uniqueness: no pair of neighbours occurs twice. Rule utility: every rule is used at least twice.".into(),
            Some(Move::Read(event)) => phrase_of!["Read ".bold(), self.symbol(event.into()), " and put it at the end of T."],
            Some(Move::Made(rule)) => phrase_of!["Made ".bold(), name(rule), " → ", body(rule), ", and put it in both places."],
            Some(Move::Reused(rule)) => phrase_of!["Reused ".bold(), name(rule), " in place of ", body(rule), "."],
            Some(Move::Inlined(rule)) => phrase_of!["Inlined ".bold(), name(rule), ": its body took its place."],
        };
        let digram = || {
            self.stage_symbols(
                stage,
                stage.marked.iter().take(2).map(|&position| stage.grammar.symbol(position)),
            )
            .bold()
        };
        let next = match stage.violation {
            Some(Violation::Repeated) => {
                phrase_of![
                    " Now the digram ",
                    digram(),
                    " occurs twice, against digram uniqueness, so it needs a rule."
                ]
            }
            Some(Violation::Known(rule)) => phrase_of![
                " Now the digram ",
                digram(),
                " occurs twice, and ",
                name(rule),
                " stands for it already."
            ],
            Some(Violation::UsedOnce(rule)) => {
                phrase_of![" Now ", name(rule), " is used only once, against rule utility, so it must go."]
            }
            None if stage.events_read == events => format!(
                " That is all: {} became {}. The Grammar view renumbers the rules by first use.",
                counted(events, "event"),
                counted(stage.grammar.symbol_count(), "symbol")
            )
            .into(),
            None => " No digram repeats.".into(),
        };
        phrase_of![done, (!hides_next).then_some(next)]
    }

    /// Each move of SEQUITUR that makes, reuses or inlines a rule, and then the grammar.
    pub fn sequitur_page(self) -> Page {
        /// The table has the grammar after each move, if the input is no longer than this.
        const SHORT_INPUT: usize = 40;
        let (mut page, replay) =
            (Page::default(), Replay::new(self.suite.grammar.events_in(RuleId::START, 0..u64::MAX)));
        let is_short = replay.events.len() <= SHORT_INPUT;
        let stages = (1..=replay.moves()).filter(|&moves| is_short || replay.has_violation[moves - 1]);
        let rows = stages.map(|moves| replay.stage(moves)).map(|stage| {
            let rules = RuleId::all(if is_short { stage.grammar.rule_count() } else { 0 }).map(|rule| {
                phrase_of![
                    self.stage_symbol(&stage, Symbol::Rule(rule)),
                    " → ".dim(),
                    self.stage_symbols(&stage, stage.grammar.body(rule))
                ]
            });
            vec![thousands(stage.events_read).dim(), self.move_words(&stage), Phrase::join(rules, ";  ")]
        });
        page.table([Column::number("read"), Column::text("move"), Column::text("grammar")], rows);
        page.heading("The grammar, with its rules numbered by first use");
        page.append(self.grammar_page());
        page
    }

    fn move_words(self, stage: &Stage) -> Phrase {
        let (verb, number) = match stage.last_move {
            None => return Phrase::default(),
            Some(Move::Read(event)) => return phrase_of!["read ", self.symbol(event.into())],
            Some(Move::Inlined(rule)) => return format!("inline {}", rule_name(rule)).bold(),
            Some(Move::Made(rule)) => ("make", rule),
            Some(Move::Reused(rule)) => ("reuse", rule),
        };
        phrase_of![
            format!("{verb} {}", rule_name(number)).bold(),
            " → ".dim(),
            self.stage_body(stage, number)
        ]
    }

    pub fn visit_sentence(self, visit: &Visit) -> Phrase {
        let Visit { phase, symbol, counter: (before, after), .. } = *visit;
        let (name, shape) = (self.symbol(symbol), self.suite.grammar.shape(symbol));
        let joins =
            if visit.is_new { "it joins the impact set.".bold() } else { "it is in the set already.".into() };
        let what = match (phase, symbol) {
            (Phase::Start, _) => {
                let test = self.test(self.suite.grammar.test_at(visit.offset));
                return phrase_of!["In ", test, ", the first changed call is ", name, ": ", joins, " Both searches start here."];
            }
            (Phase::Forward, Symbol::Call(_)) => phrase_of![name, " is called after the change and may see what it did, so ", joins],
            (Phase::Forward, Symbol::Rule(_)) => phrase_of![name, format!(" was read before, so its {} are stepped over.", counted(shape.len, "event"))],
            (Phase::Forward, Symbol::Return) if after > before => format!("this return matches no call that was read, so it goes back into a caller. That makes {after}.").into(),
            (Phase::Forward, Symbol::Return) => "this return ends a call that was just read.".into(),
            (_, Symbol::Exit) => "the run ends at x. The backward search will name the callers.".into(),
            (Phase::Backward, Symbol::Return) => format!("a return, so the call before it is over. Skip rises to {after}.").into(),
            (Phase::Backward, Symbol::Call(_)) if before > 0 => phrase_of![name, format!(" had returned before the change, so it is skipped. Skip falls to {after}.")],
            (Phase::Backward, Symbol::Call(_)) => phrase_of![name, " is met at skip 0, so it is on the stack. The change returns into it, and ", joins],
            (Phase::Backward, Symbol::Rule(_)) => {
                let skip = if before == after { format!("stays {after}") } else { format!("goes from {before} to {after}") };
                let calls = format!("{} and {} {}", counted(shape.returns, "loose return"), shape.open, agree(shape.open as usize, "open call", "open calls"));
                phrase_of![name, format!(" has {calls}, none of them on the stack. It is stepped over unread, and skip {skip}.")]
            }
        };
        let heading = if phase == Phase::Forward {
            "Forward: ".tone(Tone::CalledAfter)
        } else {
            "Backward: ".tone(Tone::ReturnedInto)
        };
        phrase_of![heading.bold(), what]
    }
}
