//! The user's own order, which can be rearranged.

use ratatui::layout::Rect;

use crate::analysis::own_order::OwnOrder;
use crate::page::{CardSubject, Column, Phrase, Styled, Tone, phrase_of};
use crate::tui::model::{Detail, Model};
use crate::tui::widgets::{Canvas, List, Node, Tree};
use crate::util::ids::FaultId;
use crate::util::text::thousands;

/// A row names no more faults than this.
const FEW_FAULTS: usize = 8;

#[derive(Default)]
pub(super) struct OwnOrderPane {
    /// With the faults that each test is the first to detect.
    scored: Detail<(), (OwnOrder, Vec<Vec<FaultId>>)>,
    /// Counts the orders so far.
    received: usize,
}

impl OwnOrderPane {
    /// A row's `number` is its place in the order.
    pub fn refresh(&mut self, list: &mut List, model: &mut Model) {
        let has_come = self.scored.update(model, (), |explainer, _| {
            let own = OwnOrder::new(explainer.suite, explainer.answer);
            let finds = explainer.first_finds(&own);
            Some((own, finds))
        });
        self.received += usize::from(has_come);
        let order = self.scored.get().map_or(&[][..], |scored| &scored.0.order);
        list.fill_now(model, self.received, |_| {
            let mut tree = Tree::default();
            for (number, &test) in order.iter().enumerate() {
                tree.leaf(Node { number, ..Node::of(CardSubject::Test(test), test) });
            }
            tree
        });
    }

    pub fn formula(&self, model: &Model) -> Phrase {
        self.scored.get().map(|scored| model.explainer().own_formula(&scored.0)).into()
    }

    /// Swaps the test under the cursor with a neighbour. The cursor goes with it.
    pub fn shift(&self, list: &mut List, model: &mut Model, by: isize) {
        let Some(CardSubject::Test(test)) = list.chosen().and_then(|node| node.subject) else { return };
        list.go_to(list.index);
        // The question may be ahead of the screen, if keys come quickly.
        let mut order = OwnOrder::tests(&model.suite, &model.question.own_order, &model.answer);
        let Some(from) = order.iter().position(|&other| other == test) else { return };
        if let Some(to) = from.checked_add_signed(by).filter(|&to| to < order.len()) {
            order.swap(from, to);
            order.truncate(model.question.own_order.len().max(from.max(to) + 1));
            model.edit_question(|question| question.own_order = order);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, [area, inside]: [Rect; 2], list: &List) {
        let (explainer, Some((_, finds))) = (canvas.explainer(), self.scored.get()) else {
            return;
        };
        let columns = vec![Column::number("#"), Column::name("test"), Column::remark("first to detect")];
        canvas.tree(inside, list, columns, "No test is selected.", |node| {
            let faults = finds[node.number].iter().map(|&fault| explainer.fault(fault));
            let name = node.subject.map(|test| explainer.name(test));
            vec![thousands(node.number + 1).tone(Tone::Good), name.into(), Phrase::list(faults, FEW_FAULTS)]
        });
        canvas.footnote(area, [phrase_of!["< > move the test up or down"].dim()]);
    }
}
