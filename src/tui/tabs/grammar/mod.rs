//! The Grammar tab: the DAG around the change, and the rules with what they stand for.

mod picture;
mod rules;
mod walk;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::grammar::Symbol;
use crate::page::{CardSubject, Phrase};
use crate::tui::dag::DagCursor;
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Model, Request};
use crate::tui::start::ViewName;
use crate::tui::view::{Content, View};
use crate::tui::widgets::{Canvas, List, Motion, Pane, Panes, ScreenMap, Target};
use crate::util::ids::{MethodId, RuleId};

const DAG: Pane = Pane("DAG");
const RULES: Pane = Pane("Rules");
/// A grammar of so many rules is likely to be drawn whole, which takes height.
const FEW_RULES: usize = 12;
const WIDE: u16 = 140;

#[rustfmt::skip]
const KEYS: Group<Grammar> = Group("In Grammar", &[
    on("p", "p play SEQUITUR", "play SEQUITUR; on large data, for the chosen test", |_, model| model.request(Request::PlaySequitur)),
    on("t", "t top", "to the start rule, T", |grammar, model| grammar.centre_on(model, Symbol::Rule(RuleId::START))),
    on("n", "", "to the next neighbour that holds a change", |grammar, model| walk::to_next_marked(&mut grammar.cursor, model)),
]);

pub(in crate::tui) struct Grammar {
    panes: Panes,
    cursor: DagCursor,
    /// The suite and the change that the cursor has been put on, and the method that it has last followed.
    opened_on: Option<(u64, Option<MethodId>)>,
    followed: Option<MethodId>,
}

impl Grammar {
    pub fn new(model: &Model) -> Self {
        let panes = Panes::new([List::new(DAG), rules::new(RULES)]);
        Self { panes, cursor: DagCursor::start(&model.suite.grammar), opened_on: None, followed: None }
    }

    /// Does nothing for a method that no trace calls.
    fn centre_on(&mut self, model: &Model, symbol: Symbol) {
        if !model.suite.grammar.uses(symbol).is_empty() || matches!(symbol, Symbol::Rule(_)) {
            self.cursor.recentre(&model.suite.grammar, symbol);
        }
    }
}

impl View for Grammar {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn keys(&self) -> Keys {
        KEYS.keys()
    }

    fn press(&mut self, key: &str, model: &mut Model) -> bool {
        KEYS.press(key, self, model)
    }

    fn has_methods(&self) -> bool {
        true
    }

    fn refresh(&mut self, model: &mut Model) {
        let (suite, method) = (&model.suite, model.method());
        let is_shown =
            |method: &MethodId| model.answer.impact.is_changed(*method) && suite.grammar.is_called(*method);
        let change = model.answer.impact.changed.iter().copied().find(is_shown);
        if self.opened_on.replace((model.version.suite, change)) != Some((model.version.suite, change)) {
            let change = method.filter(is_shown).or(change).map(Symbol::Call);
            self.cursor = DagCursor::at(&suite.grammar, change.unwrap_or(Symbol::Rule(RuleId::START)));
        } else if self.followed != method
            && let Some(method) = method
        {
            self.centre_on(model, Symbol::Call(method));
        }
        self.followed = method;
        rules::refresh(&mut self.panes[RULES], model);
        if self.panes[RULES].take_move()
            && let Some(CardSubject::Rule(rule)) = self.panes[RULES].chosen().and_then(|node| node.subject)
        {
            self.centre_on(model, Symbol::Rule(rule));
        }
    }

    fn lead(&self, model: &Model, _: usize) -> Phrase {
        model.explainer().grammar_sentence()
    }

    fn layout(&self, model: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        let layout = match model.suite.grammar.rule_count() {
            _ if model.suite.grammar.symbol_count() == 0 => return vec![(DAG, area)],
            _ if area.width >= WIDE => Layout::horizontal([Fill(3), Fill(2)]),
            ..=FEW_RULES => Layout::horizontal([Fill(1), Length((area.width / 3).max(24))]),
            _ => Layout::vertical([Length((area.height * 3 / 5).min(18)), Fill(1)]),
        };
        [DAG, RULES].into_iter().zip(layout.areas::<2>(area)).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        match pane {
            DAG => picture::draw(canvas, area, &self.panes[DAG], &self.cursor),
            _ => rules::draw(canvas, area, &self.panes[RULES]),
        }
    }

    fn steer(&mut self, motion: Motion, model: &mut Model, screen: &ScreenMap) -> bool {
        self.panes.focus == DAG && walk::steer(&mut self.cursor, &model.suite.grammar, motion, screen)
    }

    fn click(&mut self, target: Target, model: &mut Model) {
        match target {
            Target::Node(symbol) => self.centre_on(model, symbol),
            Target::More(row, index) => {
                (self.cursor.neighbour_row, *self.cursor.neighbour_row_mut(row).1) = (row, index)
            }
            _ => {}
        }
    }

    fn content(&self, _: &Model) -> Content {
        Content::Grammar
    }

    fn name(&self) -> Option<ViewName> {
        Some(ViewName::Grammar)
    }
}
