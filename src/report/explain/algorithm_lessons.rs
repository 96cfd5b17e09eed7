//! Describes each move of SEQUITUR and of WPDAGImpact, for the lessons.
//!
//! WPDAGImpact is the impact analysis of Liu and Yao 2007. It searches the whole-path DAG: all traces as one
//! grammar. A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's
//! keys.

use super::{Explainer, rule_name};
use crate::analysis::impact::{Phase, Visit};
use crate::grammar::{Move, Stage, Symbol, Violation};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::util::ids::{Id, RuleId};
use crate::util::text::{agree, counted};

impl Explainer<'_> {
    /// A symbol of a grammar that is still growing.
    pub fn stage_symbol(self, stage: &Stage, symbol: Symbol) -> Phrase {
        match symbol {
            Symbol::Rule(rule) => rule_name(stage.numbers[rule]).tone(Tone::Accent),
            terminal => self.symbol(terminal),
        }
    }

    pub fn stage_sentence(self, stage: &Stage, events: usize) -> Phrase {
        let name = |number| rule_name(number).tone(Tone::Accent).bold();
        let spell = |symbols: Vec<Symbol>| {
            Phrase::join(symbols.into_iter().map(|symbol| self.stage_symbol(stage, symbol)), " ").bold()
        };
        let body = |number| {
            spell(
                stage
                    .numbers
                    .binary_search(&number)
                    .map(|index| stage.grammar.body(RuleId::new(index)).collect())
                    .unwrap_or_default(),
            )
        };
        let done = match stage.last_move {
            None => return "SEQUITUR reads one event at a time and keeps two properties. Digram uniqueness: no pair of neighbours occurs twice. Rule utility: every rule is used at least twice.".into(),
            Some(Move::Read(event)) => phrase_of!["Read ".bold(), self.symbol(event.into()), " and put it at the end of T."],
            Some(Move::Made(rule)) => phrase_of!["Made ".bold(), name(rule), " → ", body(rule), ", and put it in both places."],
            Some(Move::Reused(rule)) => phrase_of!["Reused ".bold(), name(rule), " in place of ", body(rule), "."],
            Some(Move::Inlined(rule)) => phrase_of!["Inlined ".bold(), name(rule), ": its body took its place."],
        };
        let digram =
            || spell(stage.marked.iter().take(2).map(|&position| stage.grammar.symbol(position)).collect());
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
        phrase_of![done, next]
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
