//! The list of known faults: those in changed methods, the survivors, and the rest.

use std::cmp::Reverse;

use ratatui::layout::Rect;

use crate::page::{CardSubject, Styled};
use crate::tui::model::Model;
use crate::tui::widgets::{Canvas, List, Node, Pane, Tree};
use crate::util::ids::{FaultId, Id};
use crate::util::text::thousands;

const GROUPS: [&str; 3] = ["In changed methods", "Survivors, which no test detects", "Detected"];

pub(super) fn new(pane: Pane) -> List {
    List::sorted_by(pane, &["method", "when found", "tests"])
}

pub(super) fn refresh(list: &mut List, model: &mut Model) {
    list.fill(model, (), |explainer, arrangement| {
        let (suite, mut tree) = (explainer.suite, Tree::default());
        let group_of = |fault: FaultId| match &suite.faults[fault] {
            fault if fault.method.is_some_and(|method| explainer.answer.impact.is_changed(method)) => 0,
            fault if fault.detected_by.is_empty() => 1,
            _ => 2,
        };
        let mut faults = Vec::from_iter(FaultId::all(suite.faults.len()));
        faults.retain(|&fault| arrangement.admits(&explainer.fault(fault).plain()));
        match arrangement.sort {
            1 => faults.sort_by_cached_key(|&fault| explainer.first_detection(fault).unwrap_or(usize::MAX)),
            2 => faults.sort_by_key(|&fault| Reverse(suite.faults[fault].detected_by.len())),
            _ => {}
        }
        for (group, label) in GROUPS.into_iter().enumerate() {
            tree.group(Node::heading(label, true), |tree| {
                for &fault in faults.iter().filter(|&&fault| group_of(fault) == group) {
                    tree.leaf(Node::of(CardSubject::Fault(fault), &suite.faults[fault].id));
                }
            });
        }
        tree
    });
    if list.is_untouched() && list.len() > 1 {
        list.go_to(1);
    }
}

pub(super) fn draw(canvas: &mut Canvas<'_>, inside: Rect, list: &List) {
    let explainer = canvas.explainer();
    let if_empty = format!("No fault is known, and so there is no APFD. {}", explainer.why_no_apfd());
    canvas.tree(inside, list, explainer.fault_columns(), &if_empty, |node| match node.subject {
        Some(CardSubject::Fault(fault)) => explainer.fault_row(fault),
        _ => vec![format!("{}{} · {}", list.fold_mark(node), node.label, thousands(node.leaves)).bold()],
    });
}
