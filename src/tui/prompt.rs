//! The line at the bottom in which a filter, a number or a file's name is typed.

use tui_input::Input;

use super::model::{Model, Number};
use crate::page::{Phrase, phrase_of};
use crate::util::ids::MethodId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asks {
    Filter,
    Number(Number, MethodId),
    FileName,
}

pub(super) struct Prompt {
    pub asks: Asks,
    pub input: Input,
}

impl Prompt {
    pub fn new(asks: Asks, text: &str) -> Self {
        Self { asks, input: text.into() }
    }

    pub fn label(&self, model: &Model, width: usize) -> Phrase {
        let weights = &model.answer.ranking.candidates.weights;
        match self.asks {
            Asks::Filter => "Filter: ".into(),
            Asks::FileName => "Save as: ".into(),
            Asks::Number(number, method) => {
                let (noun, now) = match number {
                    Number::FanIn => ("Fan-in of ", weights.fan_in[method]),
                    Number::PastFaults => ("Past faults of ", weights.past_faults[method]),
                };
                phrase_of![
                    noun,
                    model.explainer().method(method).shortened(width / 3),
                    format!(", now {now}: ")
                ]
            }
        }
    }
}
