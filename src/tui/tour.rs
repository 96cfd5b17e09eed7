//! The guided tour. Each stop waits until the learner has brought the explorer into a given state.

use super::lessons::{SearchLesson, SequiturLesson};
use super::model::Model;
use super::tabs::Tab;
use super::views::Views;
use super::widgets::key_word;
use crate::analysis::impact::Reach;
use crate::grammar::Move;
use crate::page::{Page, Phrase, Styled, phrase_of};

pub(super) struct Stop {
    /// Keys stand in backticks.
    text: &'static str,
    /// The keys that complete this stop. A last `Right` is pressed until it is complete.
    pub keys: &'static str,
    pub is_reached: fn(&Views, &Model) -> bool,
}

fn last_move(views: &Views) -> Option<Move> {
    views.cover::<SequiturLesson>()?.last_move()
}

fn ranking_step(views: &Views) -> Option<usize> {
    if views.tab == Tab::Ranking { Some(views.main().timeline()?.step) } else { None }
}

pub(super) const STOPS: [Stop; 12] = [
    Stop {
        text: "This project has 9 methods and 6 tests. Suppose that you have just edited the method B. The cursor is on it: press `Space` to mark it as changed.",
        keys: "Space",
        is_reached: |_, model| !model.answer.impact().is_empty(),
    },
    Stop {
        text: "Only the tests that run the change must run. The methods that it can affect are its impact set. Press `p` to watch that set being found, and `→` until it holds B's caller.",
        keys: "p Right",
        is_reached: |views, _| {
            let lesson = views.cover::<SearchLesson>();
            lesson.is_some_and(|lesson| {
                lesson.done().iter().any(|visit| visit.reach == Some(Reach::ReturnedInto))
            })
        },
    },
    Stop {
        text: "The search went forward for what runs after the change, and backward for the callers that it returns into. It read a compressed form of the traces. Press `2` to see that.",
        keys: "2",
        is_reached: |views, _| views.tab == Tab::Grammar,
    },
    Stop {
        text: "Each stretch that repeats has become a rule, and the rules form this graph. The arrow keys walk it. Press `p` to watch SEQUITUR build it, and `→` until the first rule is made.",
        keys: "p Right",
        is_reached: |views, _| matches!(last_move(views), Some(Move::Made(_))),
    },
    Stop {
        text: "That keeps SEQUITUR's first property, digram uniqueness: a pair that occurs twice becomes a rule. It has a second. Go on with `→`, or skip with `n`, until a rule is inlined.",
        keys: "Right",
        is_reached: |views, _| matches!(last_move(views), Some(Move::Inlined(_))),
    },
    Stop {
        text: "That keeps rule utility: a rule that is used only once gives way to its body. Next, in what order should the tests run? Press `3`, and then `→` to make the first pick.",
        keys: "3 Right",
        is_reached: |views, _| ranking_step(views) > Some(0),
    },
    Stop {
        text: "A chain leads from a variable's definition to a use. Covering many, or risky ones, gives priority. The pick took its chains from the others, so theirs moved. Press `End`.",
        keys: "End",
        is_reached: |views, model| ranking_step(views) == Some(model.answer.steps().len()),
    },
    Stop {
        text: "APFD is the shaded share: the sooner faults are found, the higher. Ordering has raised it above the line of the unordered tests. Why is the last test last? Press `4` to ask.",
        keys: "4",
        is_reached: |views, _| views.tab == Tab::Why,
    },
    Stop {
        text: "Two sentences give the verdict, and the folds below them hold the numbers. What if this test ran first? Press `P` to pin it.",
        keys: "P",
        is_reached: |_, model| model.plain_answer.is_some(),
    },
    Stop {
        text: "The order and APFD now stand beside what they were. Press `u` to undo that, `c` to unmark the change and rank the whole suite, and `5` to compare strategies.",
        keys: "u c 5",
        is_reached: |views, model| views.tab == Tab::Compare && model.question.changes.is_empty(),
    },
    Stop {
        text: "The sentence on top says which strategy finds faults soonest here. The paper's does not always win: mark H instead of B, and ordering gains nothing. Press `6` to see who covers what.",
        keys: "6",
        is_reached: |views, _| views.tab == Tab::Suite,
    },
    Stop {
        text: "That was the tour. `?` lists every key and has a glossary. For a real project, quit and run: whytest demo toolz. Press `T` to close this note.",
        keys: "T",
        is_reached: |_, _| false,
    },
];

impl Stop {
    pub fn words(&self) -> Phrase {
        let styled =
            |(index, part)| if index % 2 == 1 { key_word(part).underlined() } else { Phrase::from(part) };
        Phrase::join(self.text.split('`').enumerate().map(styled), "")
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
