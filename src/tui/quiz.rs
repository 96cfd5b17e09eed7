//! The quiz: a player hides what comes next, and asks for it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::keys::{Group, on};
use super::model::{Model, Version};
use super::view::View;
use super::widgets::{Canvas, Target, key_word, row};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::QuizQuestion;

/// With its border. One more is taken where each choice needs a row.
const ROWS: u16 = 5;
const CHOICE_KEYS: [&str; 4] = ["1", "2", "3", "4"];

#[derive(Default)]
pub(super) struct Quiz {
    /// `None` once none is left.
    question: Option<QuizQuestion>,
    /// A place among the choices.
    guess: Option<usize>,
    /// The data and the player's step when it last looked. Once either is another, it asks anew.
    seen: Option<(Version, usize)>,
    right: usize,
    asked: usize,
}

impl Quiz {
    #[rustfmt::skip]
    pub const KEYS: Group<Self> = Group("In a quiz", &[
        on("1", "", "the first choice", |quiz, _| quiz.guess(0)),
        on("2", "", "the second", |quiz, _| quiz.guess(1)),
        on("3", "", "the third", |quiz, _| quiz.guess(2)),
        on("4", "", "the fourth", |quiz, _| quiz.guess(3)),
        on("Enter Right l", "", "after a guess, the next question", |quiz, model| quiz.go_on(model)),
    ]);

    fn guess(&mut self, choice: usize) {
        if self.guess.is_none()
            && let Some(question) = &self.question
            && let Some(guessed) = question.choices.get(choice)
        {
            self.guess = Some(choice);
            self.asked += 1;
            self.right += usize::from(guessed.why_not.is_none());
        }
    }

    fn go_on(&mut self, model: &mut Model) {
        match (&self.question, self.guess) {
            (Some(_), None) => model.notify("Guess with a number first. Q ends the quiz."),
            _ => self.seen = None,
        }
    }

    /// Moves the player to the question, or after a guess to its answer.
    pub fn refresh(&mut self, player: &mut dyn View, model: &Model) {
        let Some(step) = player.timeline().map(|timeline| timeline.step) else { return };
        if self.seen != Some((model.version, step)) {
            (self.question, self.guess) = (player.quiz_question(model, step), None);
        }
        let steps = self.question.as_ref().map_or(step..step, |question| question.steps.clone());
        let Some(timeline) = player.timeline_mut() else { return };
        timeline.go_to(if self.guess.is_some() { steps.end } else { steps.start });
        // A player whose steps have yet to come is asked again.
        self.seen = (timeline.steps > 0).then_some((model.version, timeline.step));
    }

    /// Draws it at the bottom, and returns the area above.
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) -> Rect {
        let is_tall = self
            .question
            .as_ref()
            .is_some_and(|question| columns(question, area.width.saturating_sub(4)) == 1);
        let [rest, area] = Layout::vertical([Fill(1), Length(ROWS + u16::from(is_tall))]).areas(area);
        let prompt = self.question.as_ref().map_or("No question is left", |question| &question.prompt);
        canvas.outline(area, Tone::Warning);
        canvas.text(area.inner(Margin::new(1, 0)), format!(" Quiz: {prompt} ").tone(Tone::Warning).bold());
        let score = (self.asked > 0).then(|| format!("{} of {} right · ", self.right, self.asked));
        let keys = if self.guess.is_some() {
            "enter goes on · Q ends the quiz"
        } else {
            "type a number · Q ends the quiz"
        };
        canvas.footnote(area, [phrase_of![score, keys.dim()]]);
        let inside = area.inner(Margin::new(2, 1));
        match (&self.question, self.guess) {
            (None, _) => canvas.prose(inside, phrase_of![key_word("Home"), " starts again."]),
            (Some(question), None) => draw_choices(canvas, inside, question),
            (Some(question), Some(guess)) => canvas.prose(inside, verdict(question, guess)),
        }
        rest
    }
}

/// The choices stand two to a row if they fit.
fn columns(question: &QuizQuestion, width: u16) -> usize {
    let needs = question
        .choices
        .iter()
        .map(|choice| choice.label.width() + choice.hint.as_ref().map_or(0, String::len));
    if 2 * (needs.max().unwrap_or(0) + 5) <= width.into() { 2 } else { 1 }
}

fn draw_choices(canvas: &mut Canvas<'_>, inside: Rect, question: &QuizQuestion) {
    let columns = columns(question, inside.width);
    for (index, (choice, key)) in question.choices.iter().zip(CHOICE_KEYS).enumerate() {
        let cell = Layout::horizontal(vec![Fill(1); columns]).spacing(2).split(row(inside, index / columns))
            [index % columns];
        let hint = choice.hint.as_ref().map(|hint| format!("  {hint}")).dim();
        let room = usize::from(cell.width).saturating_sub(hint.width() + 2);
        let used =
            canvas.text(cell, phrase_of![key_word(key), " ", choice.label.clone().shortened(room), hint]);
        canvas.target(used, Target::Key(key));
    }
}

fn verdict(question: &QuizQuestion, guess: usize) -> Phrase {
    let right =
        question.choices.iter().find(|choice| choice.why_not.is_none()).map(|choice| choice.label.clone());
    match &question.choices[guess].why_not {
        None => phrase_of!["Right: ".tone(Tone::Good).bold(), right, "."],
        Some(why_not) => {
            phrase_of!["No. ".tone(Tone::Bad).bold(), why_not.clone(), " The answer is ", right, "."]
        }
    }
}
