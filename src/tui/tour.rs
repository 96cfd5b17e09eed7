//! The guided tour. Each stop waits until the learner has brought the explorer into a given state.
//!
//! A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's keys.

use super::commands::View;
use super::state::{App, Lesson, Topic};
use crate::grammar::Move;
use crate::page::{Page, Phrase, Styled, Tone, phrase_of};

pub(super) struct Stop {
    /// Keys stand in backticks.
    text: &'static str,
    /// The keys that complete this stop.
    pub keys: &'static str,
    pub is_reached: fn(&App) -> bool,
}

fn lesson(app: &App) -> Option<(&Topic, usize)> {
    app.lesson.as_ref().map(|Lesson { topic, step, .. }| (topic, *step))
}

pub(super) const STOPS: [Stop; 11] = [
    Stop {
        text: "This project has 9 methods and 6 tests. Suppose that you have just edited the method H. The cursor is on it: press `Space` to mark it as changed.",
        keys: "Space",
        is_reached: |app| !app.answer.impact().is_empty(),
    },
    Stop {
        text: "Only the tests that run the change are selected. The methods that it can affect are its impact set. Press `p` to watch that set being found, and `→` until it holds A, or `End`.",
        keys: "p End",
        is_reached: |app| matches!(lesson(app), Some((Topic::Search { visits, .. }, step)) if visits[..step].iter().any(|visit| visit.symbol == crate::grammar::Symbol::Call(crate::util::ids::MethodId(0)))),
    },
    Stop {
        text: "The search went forward for what runs after the change, and backward for the callers that it returns into. It read a compressed form of the traces. Press `2` to see that.",
        keys: "2",
        is_reached: |app| app.view == View::Grammar,
    },
    Stop {
        text: "Each stretch that repeats has become a rule, and the rules form this graph. The arrow keys walk it. Press `p` to watch it being built, and `→` until the first rule is made.",
        keys: "p End",
        is_reached: |app| matches!(lesson(app), Some((Topic::Sequitur { stage, .. }, _)) if stage.grammar.rule_count() > 1 || matches!(stage.last_move, Some(Move::Made(_)))),
    },
    Stop {
        text: "That is all SEQUITUR does: a pair that repeats becomes a rule. Next, in what order should the tests run? Press `3`, and then `→` to make the first pick.",
        keys: "3 Right",
        is_reached: |app| app.view == View::Ranking && app.player.done > 0,
    },
    Stop {
        text: "A chain leads from a variable's definition to a use. Covering many, or risky ones, gives priority. The pick took its chains from the others, so theirs moved. Press `End`.",
        keys: "End",
        is_reached: |app| app.view == View::Ranking && app.player.done == app.answer.steps().len(),
    },
    Stop {
        text: "APFD is the area under the curve: the sooner faults are found, the higher. Why did the last test come last? Press `4` to ask; `←` and `→` go to other tests.",
        keys: "4",
        is_reached: |app| app.view == View::Why,
    },
    Stop {
        text: "The sentences give the reason, and the numbers below them add up to it. What if this test ran first? Press `P` to pin it.",
        keys: "P",
        is_reached: |app| app.answer_without_what_ifs.is_some(),
    },
    Stop {
        text: "The order and APFD now stand beside what they were. Press `u` to undo that, `c` to unmark the change and rank the whole suite, and `5` to compare strategies.",
        keys: "u c 5",
        is_reached: |app| app.view == View::Compare && app.question.changes.is_empty(),
    },
    Stop {
        text: "The sentence on top says which strategy finds faults soonest here. On other data, others win. All of it comes from who covers what. Press `6` to see that.",
        keys: "6",
        is_reached: |app| app.view == View::Matrix,
    },
    Stop {
        text: "That was the tour. `?` lists every key and has a glossary. For a real project, quit and run: whytest demo toolz. Press `T` to close this note.",
        keys: "",
        is_reached: |_| false,
    },
];

impl Stop {
    pub fn words(&self) -> Phrase {
        let parts = self.text.split('`').enumerate();
        Phrase::join(
            parts.map(
                |(index, part)| {
                    if index % 2 == 1 { part.tone(Tone::Accent).bold().underlined() } else { part.into() }
                },
            ),
            "",
        )
    }
}

/// The tour as text, for where there is no terminal.
pub(crate) fn page() -> Page {
    let mut page = Page::default();
    page.heading("The tour");
    page.text("Run this in a terminal to take it inside the explorer. These are its stops.");
    page.terms(STOPS.iter().zip(1..).map(|(stop, number)| (phrase_of![format!("{number}.")], stop.words())));
    page
}
