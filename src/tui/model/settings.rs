//! The settings of the question: their names, their values and what each value means.

use super::Model;
use crate::analysis::question::Question;
use crate::analysis::rank::{Measure, Phi, Strategy};
use crate::page::{Styled, phrase_of};
use crate::util::choice::Choice;

/// How far one key press moves φ1, in thousandths.
const PHI_STEP: u16 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Setting {
    Strategy,
    Select,
    Scope,
    Phi,
    Rescale,
    Reset,
    Faults,
}

impl Choice for Setting {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Strategy, "strategy", "How the tests are ordered"),
        (Self::Select, "select", "Which tests are selected"),
        (Self::Scope, "scope", "What the order tries to cover"),
        (Self::Phi, "φ1", "How much coverage counts against risk"),
        (Self::Rescale, "rescale", "What a test's coverage is measured against"),
        (Self::Reset, "reset", "What follows once all is covered"),
        (Self::Faults, "faults", "Which faults APFD counts"),
    ];
}

fn turned<T: Choice>(value: T, is_forward: bool) -> T {
    let steps = if is_forward { 1 } else { T::ALL.len() - 1 };
    T::ALL[(value.place() + steps) % T::ALL.len()].0
}

impl Setting {
    pub fn value(self, question: &Question) -> String {
        let switch = |is_on| if is_on { "on" } else { "off" };
        match self {
            Self::Strategy => question.ordering.strategy.key(),
            Self::Select => question.select.key(),
            Self::Scope => question.scope.key(),
            Self::Phi => return question.ordering.phi1.to_string(),
            Self::Rescale => switch(question.ordering.rescale),
            Self::Reset => switch(question.ordering.reset),
            Self::Faults => question.faults.key(),
        }
        .into()
    }

    /// What its value does, in a line.
    pub fn effect(self, question: &Question) -> String {
        let ordering = question.ordering;
        match self {
            Self::Strategy => format!("order {}", ordering.strategy.meaning()),
            Self::Select => format!("select {}", question.select.meaning()),
            Self::Scope => question.scope.meaning().into(),
            Self::Phi => format!("priority = {} × coverage + {} × risk", ordering.phi1, ordering.phi1.rest()),
            Self::Rescale if ordering.rescale => "measure coverage against the best test that waits".into(),
            Self::Rescale => "measure coverage against the best test at the start".into(),
            Self::Reset if ordering.reset => "once all is covered, start to cover it again".into(),
            Self::Reset => "once all is covered, the other tests form the tail".into(),
            Self::Faults => question.faults.meaning().into(),
        }
    }

    /// Why it has no effect now, if it has none.
    pub fn why_idle(self, question: &Question) -> Option<String> {
        let strategy = question.ordering.strategy;
        let is_heeded = match self {
            Self::Select | Self::Scope if !question.has_change() => {
                return Some("It takes effect once a method is marked as changed.".into());
            }
            Self::Phi => strategy.measure() == Measure::Priority,
            Self::Rescale | Self::Reset => strategy == Strategy::Dynamic,
            _ => true,
        };
        (!is_heeded).then(|| format!("{} does not use it. D goes to dynamic, which does.", strategy.key()))
    }
}

impl Model {
    /// Gives a setting its next value, or its previous one.
    pub fn turn(&mut self, setting: Setting, is_forward: bool) {
        self.edit_question(|question| {
            let (ordering, phi) = (question.ordering, question.ordering.phi1.thousandths());
            let phi = if is_forward { phi + PHI_STEP } else { phi.saturating_sub(PHI_STEP) };
            match setting {
                Setting::Strategy => question.ordering.strategy = turned(ordering.strategy, is_forward),
                Setting::Select => question.select = turned(question.select, is_forward),
                Setting::Scope => question.scope = turned(question.scope, is_forward),
                Setting::Phi => question.ordering.phi1 = Phi::from_thousandths(phi),
                Setting::Rescale => question.ordering.rescale = !ordering.rescale,
                Setting::Reset => question.ordering.reset = !ordering.reset,
                Setting::Faults => question.faults = turned(question.faults, is_forward),
            }
        });
        self.tell(setting);
    }

    pub fn use_strategy(&mut self, strategy: Strategy) {
        self.edit_question(|question| question.ordering.strategy = strategy);
        self.tell(Setting::Strategy);
    }

    pub fn switch_dynamic_and_timed(&mut self) {
        let is_dynamic = self.question.ordering.strategy == Strategy::Dynamic;
        self.use_strategy(if is_dynamic { Strategy::Timed } else { Strategy::Dynamic });
    }

    fn tell(&mut self, setting: Setting) {
        let question = &self.question;
        let effect = setting.why_idle(question).unwrap_or_else(|| setting.effect(question) + ".");
        self.notify(phrase_of![setting.key(), " ", setting.value(question).bold(), ": ", effect]);
    }

    /// The settings that differ from their defaults.
    pub fn changed_settings(&self) -> impl Iterator<Item = Setting> {
        Setting::all().filter(|setting| setting.value(&self.question) != setting.value(&self.defaults))
    }
}
