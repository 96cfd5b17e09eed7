//! The impact set, grouped by how the change reaches each method.

use ratatui::layout::Rect;

use crate::page::{CardSubject, Column, Styled, phrase_of};
use crate::tui::model::Model;
use crate::tui::widgets::{Canvas, List, Node, Pane, Tree};
use crate::util::lists::gathered;
use crate::util::text::{counted, thousands};

pub(super) fn new(pane: Pane) -> List {
    List::sorted_by(pane, &["file", "name"])
}

pub(super) fn refresh(list: &mut List, model: &mut Model) {
    list.fill(model, (), |explainer, arrangement| {
        let (suite, mut methods, mut tree) = (explainer.suite, explainer.impact_order(), Tree::default());
        methods.retain(|&method| arrangement.admits(suite.method_id(method)));
        for mut group in gathered(methods, |&method| {
            explainer.answer.witness(method).map(|witness| witness.reach as usize)
        }) {
            if arrangement.sort == 1 {
                group.sort_by_key(|&method| suite.method_name(method));
            }
            tree.group(Node::heading(&explainer.reach(group[0]).plain(), true), |tree| {
                for &method in &group {
                    tree.leaf(Node::of(CardSubject::Method(method), suite.method_id(method)));
                }
            });
        }
        tree
    });
}

pub(super) fn draw(canvas: &mut Canvas<'_>, [area, inside]: [Rect; 2], list: &List) {
    let explainer = canvas.explainer();
    let if_empty = "No method has changed, so none is impacted. Space marks one in the list of methods.";
    canvas.tree(inside, list, vec![Column::name("method"), Column::remark("shown by")], if_empty, |node| {
        let Some(CardSubject::Method(method)) = node.subject else {
            return vec![
                format!("{}{} · {}", list.fold_mark(node), node.label, thousands(node.leaves)).bold(),
            ];
        };
        let shown_by = explainer.answer.witness(method).map(|witness| explainer.test(witness.test));
        vec![phrase_of!["  ", explainer.method(method)], shown_by.dim()]
    });
    let about = explainer.answer.is_approximate().then_some("about ");
    let count = phrase_of![about, counted(explainer.impacted_count(), "method")];
    canvas.footnote(area, [phrase_of![count.clone(), " · p plays the search"].dim(), count.dim()]);
}
