//! The list of rules, with those that hold the change first.

use std::cmp::Reverse;

use ratatui::layout::Rect;

use crate::grammar::Symbol;
use crate::page::{CardSubject, Column, Styled, phrase_of};
use crate::report::explain::Explainer;
use crate::tui::model::Model;
use crate::tui::widgets::{Arrangement, Canvas, List, Node, Pane, Tree};
use crate::util::ids::{Id, RuleId};
use crate::util::text::thousands;

/// A grammar may have millions. The filter reaches the rest.
const MOST_RULES: usize = 5_000;
/// A grammar of so many rules is listed as the papers print it: in order, and by the rules' bodies.
const FEW_RULES: usize = 12;
/// The filter looks at so many cells of what a rule stands for.
const FILTERED: usize = 200;

pub(super) fn new(pane: Pane) -> List {
    List::sorted_by(pane, &["uses", "length", "number"])
}

pub(super) fn refresh(list: &mut List, model: &mut Model) {
    list.fill(model, (), tree);
}

/// A group's `number` counts all its rules, listed or not.
fn tree(explainer: Explainer<'_>, arrangement: &Arrangement) -> Tree {
    let (grammar, mut tree) = (&explainer.suite.grammar, Tree::default());
    let weight = |rule: RuleId| match arrangement.sort {
        0 if grammar.rule_count() > FEW_RULES => grammar.uses(Symbol::Rule(rule)).len() as u64,
        1 => grammar.shape(Symbol::Rule(rule)).len,
        _ => 0,
    };
    let words =
        |rule| phrase_of![explainer.symbol(Symbol::Rule(rule)), " ", explainer.rule_meaning(rule, FILTERED)];
    let add = |tree: &mut Tree, mut rules: Vec<RuleId>| {
        rules.sort_by_cached_key(|&rule| Reverse(weight(rule)));
        let is_admitted =
            |rule: &RuleId| arrangement.filter.is_empty() || arrangement.admits(&words(*rule).plain());
        for rule in rules.into_iter().filter(is_admitted).take(MOST_RULES) {
            tree.leaf(Node::of(CardSubject::Rule(rule), rule));
        }
    };
    let all = RuleId::all(if grammar.symbol_count() == 0 { 0 } else { grammar.rule_count() });
    let (marked, others): (Vec<_>, Vec<_>) =
        all.partition(|&rule| explainer.holds_change(Symbol::Rule(rule)));
    if marked.is_empty() {
        add(&mut tree, others);
    } else {
        for (label, rules) in [("Hold a change", marked), ("Other rules", others)] {
            tree.group(Node { number: rules.len(), ..Node::heading(label, true) }, |tree| add(tree, rules));
        }
    }
    tree
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List) {
    let (explainer, grammar) = (canvas.explainer(), &canvas.model.suite.grammar);
    let inside = canvas.pane(area, list, format!("Rules · {}", thousands(grammar.rule_count())));
    let (room, shows_bodies) = (usize::from(inside.width), grammar.rule_count() <= FEW_RULES);
    let columns = vec![
        Column::text("rule"),
        Column::number("used"),
        Column::text(if shows_bodies { "body" } else { "stands for" }),
    ];
    canvas.tree(inside, list, columns, "There is no rule without traces.", |node| match node.subject {
        Some(CardSubject::Rule(rule)) => {
            let meaning = match rule {
                _ if shows_bodies => explainer.symbols(grammar.body(rule), room),
                RuleId::START => "all traces, one after another".dim(),
                _ => explainer.rule_meaning(rule, room),
            };
            vec![explainer.symbol(Symbol::Rule(rule)), explainer.rule_uses(rule), meaning]
        }
        _ => vec![format!("{}{} · {}", list.fold_mark(node), node.label, thousands(node.number)).bold()],
    });
    let cut =
        (grammar.rule_count() > MOST_RULES).then(|| format!("each group's first {}", thousands(MOST_RULES)));
    canvas.footnote(area, [cut.or((!shows_bodies).then(|| "a → b: a calls b".into())).dim()]);
}
